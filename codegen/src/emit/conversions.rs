//! `From` into each union, and `TryFrom` out of those that hold payloads.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::tokens::{from_impl, ident, rust_type};
use crate::model::{Clue, Kind, Literal, Revision, Role, Struct, Type, Union};

pub fn emit(revision: &Revision) -> TokenStream {
    let impls = revision.generated().map(|definition| {
        let name = ident(&definition.rust_name);
        match &definition.kind {
            Kind::Union(union) if union.role == Role::Plain => into_union(revision, &name, union),
            Kind::Union(union) => [
                into_union(revision, &name, union),
                out_of_union(revision, &name, union),
            ]
            .into_iter()
            .collect(),
            Kind::Struct(body) => into_rpc_error(&name, body).unwrap_or_default(),
            _ => quote!(),
        }
    });
    quote! {
        //! `From` into each union, and `TryFrom` out of those that hold payloads.
        use super::*;
        #(#impls)*
    }
}

fn into_union(revision: &Revision, name: &Ident, union: &Union) -> TokenStream {
    let mut impls = TokenStream::new();
    for variant in &union.variants {
        let (variant_name, ty) = (ident(&variant.name), rust_type(revision, &variant.ty));
        impls.extend(from_impl(&ty, name, &quote!(Self::#variant_name(value))));
        let literal = match revision.resolve(&variant.ty) {
            Type::String(_) => quote!(&str),
            Type::Integer(_) => quote!(i32),
            _ => continue,
        };
        impls.extend(from_impl(
            &literal,
            name,
            &quote!(Self::#variant_name(value.into())),
        ));
    }
    impls.extend(
        union
            .custom()
            .map(ident)
            .map(|custom| from_impl(&custom, name, &quote!(Self::#custom(value)))),
    );
    impls
}

fn out_of_union(revision: &Revision, name: &Ident, union: &Union) -> TokenStream {
    let generic = union
        .variants
        .iter()
        .find(|variant| revision.is_generic_result(&variant.ty));
    let generic = generic.map(|variant| ident(&variant.name));
    let variants = union
        .variants
        .iter()
        .enumerate()
        .map(|(at, variant)| (&*variant.name, rust_type(revision, &variant.ty), Some(at)));
    let custom = union.custom().map(|custom| {
        (
            custom,
            quote::ToTokens::into_token_stream(ident(custom)),
            None,
        )
    });
    let variants: Vec<_> = variants.chain(custom).collect();
    // One variant could be taken out without fail, but callers of every revision ask for `TryFrom`.
    let is_single = variants.len() == 1;
    let other = |text| {
        (!is_single)
            .then(|| quote!(other => Err(RpcError::wrong_variant(#text, other.variant_name())),))
    };
    let impls = variants.iter().map(|(text, ty, at)| {
        let (variant, other) = (ident(text), other(*text));
        let retype = generic
            .as_ref()
            .zip(*at)
            .and_then(|(generic, at)| retype(name, generic, union.clues(at)));
        quote! {
            impl TryFrom<#name> for #ty {
                type Error = RpcError;
                #[inline]
                fn try_from(value: #name) -> Result<Self, RpcError> {
                    match value {
                        #name::#variant(value) => Ok(value),
                        #retype
                        #other
                    }
                }
            }
        }
    });
    let texts = variants.iter().map(|(text, ..)| text);
    let names = texts.clone().map(|text| ident(text));
    let variant_name = (!is_single).then(|| {
        quote! {
            impl #name {
                fn variant_name(&self) -> &'static str {
                    match self { #(Self::#names(_) => #texts,)* }
                }
            }
        }
    });
    quote!(#variant_name #(#impls)*)
}

/// Reads a generic result again as a variant that nothing tells, or whose telling member it has.
/// The latter fails, but with the path of what did not fit.
fn retype(name: &Ident, generic: &Ident, clues: Option<&[Clue]>) -> Option<TokenStream> {
    let keys = clues.into_iter().flatten().filter_map(|clue| match clue {
        Clue::Has(key) => Some(key),
        Clue::Is(..) | Clue::Within(..) => None,
    });
    let guard = match (clues, keys.collect::<Vec<_>>().as_slice()) {
        (None, _) => None,
        (_, []) => return None,
        (_, keys) => Some(quote!(if #(value.extra.contains_key(#keys))||*)),
    };
    Some(quote!(#name::#generic(value) #guard => crate::message::retype(&value),))
}

/// For an error whose code is fixed and whose data is free-form.
fn into_rpc_error(name: &Ident, body: &Struct) -> Option<TokenStream> {
    let Literal::Code(code) = body.constant("code")?.value else {
        return None;
    };
    let (data, message) = (body.field("data")?, body.field("message")?);
    let fits = data.ty == Type::Json
        && data.is_option()
        && matches!(message.ty, Type::String(_))
        && message.is_argument();
    let code = proc_macro2::Literal::i64_unsuffixed(code);
    let error =
        quote!(Self { code: #code, data: value.data, message: value.message, extra: value.extra });
    (fits && body.fields.len() == 2).then(|| from_impl(name, &quote!(RpcError), &error))
}

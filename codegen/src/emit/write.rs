//! `Serialize`.

use proc_macro2::{Literal as Token, TokenStream};
use quote::{ToTokens, quote};

use super::tokens::{ident, serialize_impl};
use crate::Error;
use crate::model::{
    ConstantPresence, Definition, Field, Kind, Literal, Revision, Struct, Type, Union,
};

pub fn emit(revision: &Revision, definition: &Definition) -> Result<TokenStream, Error> {
    let body = match &definition.kind {
        _ if definition.shared.is_some() => return Ok(quote!()),
        Kind::Alias(_) | Kind::Kept(_) => return Ok(quote!()),
        Kind::Struct(body) => structure(revision, body),
        Kind::Enum(_) => quote!(output.serialize_str(self.as_str())),
        Kind::Union(body) => union(revision, body),
    };
    Ok(serialize_impl(&ident(&definition.rust_name), &body))
}

/// serde_json would write a NaN as `null` and a whole number with `.0`.
fn holds_numbers(revision: &Revision, ty: &Type) -> bool {
    match revision.resolve(ty) {
        Type::Number(_) => true,
        Type::List(inner, _) | Type::Map(inner) | Type::Nullable(inner) => {
            holds_numbers(revision, inner)
        }
        _ => false,
    }
}

/// Writes `field` of `owner` to `object`.
pub fn member(revision: &Revision, owner: &TokenStream, field: &Field) -> TokenStream {
    let (key, name) = (&field.key, ident(&field.name));
    match (field.is_option(), holds_numbers(revision, &field.ty)) {
        (false, false) if matches!(revision.resolve(&field.ty), Type::String(_)) => {
            quote!(object.member(#key, &write::Text(&#owner.#name))?;)
        }
        (false, false) => quote!(object.member(#key, &#owner.#name)?;),
        (false, true) => quote!(object.member(#key, &write::Numbers(&#owner.#name))?;),
        (true, false) => quote!(object.optional(#key, #owner.#name.as_ref())?;),
        (true, true) => {
            quote!(object.optional(#key, #owner.#name.as_ref().map(write::Numbers).as_ref())?;)
        }
    }
}

fn structure(revision: &Revision, body: &Struct) -> TokenStream {
    let constants = body.constants.iter().map(|constant| {
        let (key, flag) = (&constant.key, ident(&constant.omit_flag));
        let value = match &constant.value {
            Literal::Text(text) => text.to_token_stream(),
            Literal::Code(code) => {
                let code = Token::i64_suffixed(*code);
                quote!(&#code)
            }
        };
        match constant.presence {
            ConstantPresence::Optional => {
                quote!(object.optional(#key, (!self.#flag).then_some(#value))?;)
            }
            _ => quote!(object.member(#key, #value)?;),
        }
    });
    let fields = body
        .wire_fields()
        .into_iter()
        .map(|field| member(revision, &quote!(self), field));
    let finish = match body.flattened() {
        Some(union) => super::flattened::finish(union),
        None if body.keeps_unknown => quote!(object.finish(&Self::LAYOUT, &self.extra)),
        None => quote!(object.end()),
    };
    quote! {
        let mut object = write::object(output)?;
        #(#constants)*
        #(#fields)*
        #finish
    }
}

fn union(revision: &Revision, body: &Union) -> TokenStream {
    let variants = body
        .variants
        .iter()
        .map(|variant| (&*variant.name, holds_numbers(revision, &variant.ty)));
    let catch_all = body.custom().or(body.has_unknown().then_some("Unknown"));
    let arms = variants
        .chain(catch_all.map(|name| (name, false)))
        .map(|(name, is_number)| {
            let name = ident(name);
            match is_number {
                true => quote!(Self::#name(value) => write::Numbers(value).serialize(output)),
                false => quote!(Self::#name(value) => value.serialize(output)),
            }
        });
    quote!(match self { #(#arms,)* })
}

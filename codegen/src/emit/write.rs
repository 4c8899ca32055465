//! `Write` and `Serialize`.

use proc_macro2::{Literal as Token, TokenStream};
use quote::quote;

use super::tokens::{ident, view_of_variant, write_impls};
use crate::Error;
use crate::model::{
    Constant, ConstantPresence, Definition, Field, Kind, Literal, Revision, Struct,
};

pub fn emit(_: &Revision, definition: &Definition) -> Result<TokenStream, Error> {
    let method = match &definition.kind {
        _ if definition.shared.is_some() => return Ok(quote!()),
        Kind::Alias(_) | Kind::Kept(_) => return Ok(quote!()),
        Kind::Struct(body) => structure(body),
        Kind::Enum(_) => quote! {
            #[inline]
            fn json_view(&self) -> write::View<'_> {
                write::View::String(self.as_str())
            }
        },
        Kind::Union(body) => {
            let variants = body.variants.iter().map(|variant| &*variant.name);
            view_of_variant(variants.chain(body.catch_all()).map(ident))
        }
    };
    Ok(write_impls(&ident(&definition.rust_name), &method))
}

/// The view of `owner`'s `field`.
pub fn member(owner: &TokenStream, field: &Field) -> TokenStream {
    let name = ident(&field.name);
    match field.is_option() {
        true => quote!(write::optional(&#owner.#name)),
        false => quote!(#owner.#name.json_view()),
    }
}

fn constant(constant: &Constant) -> TokenStream {
    let view = match &constant.value {
        Literal::Text(text) => quote!(write::View::String(#text)),
        Literal::Code(code) => {
            let code = Token::i64_unsuffixed(*code);
            quote!(write::View::Signed(#code))
        }
    };
    let flag = ident(&constant.omit_flag);
    match constant.presence {
        ConstantPresence::Optional => quote!(if self.#flag { write::View::Absent } else { #view }),
        _ => view,
    }
}

fn structure(body: &Struct) -> TokenStream {
    let fields = body.wire_fields().into_iter();
    let fields = fields.map(|field| member(&quote!(self), field));
    let views = body.constants.iter().map(constant).chain(fields);
    let declared = quote!(&Self::LAYOUT, &[#(#views),*]);
    let write = match body.flattened().map(super::flattened::members) {
        Some(union) => quote!(write::object(sink, #declared, &#union)),
        None if body.keeps_unknown => quote!(write::object(sink, #declared, &self.extra)),
        None => quote!(sink.declared(#declared)),
    };
    quote! {
        fn json_members(&self, sink: &mut dyn write::Sink) -> write::Step {
            #write
        }
    }
}

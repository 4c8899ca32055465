//! The fields that a capability check looks at, in capabilities and in requests.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

use super::methods::path;
use super::tokens::{ident, named, rust_type};
use crate::model::{
    Field, Kind, Literal, Method, Revision, Side, Type, capabilities_of, fields_along,
};

pub fn emit(revision: &Revision, methods: &[Method]) -> TokenStream {
    let declared = revision.sides.iter().filter_map(|side| {
        let root = capabilities_of(revision, side.sender)?;
        Some(capabilities(revision, root, methods))
    });
    let asked = revision
        .sides
        .iter()
        .map(|side| requests(revision, side, methods));
    quote! {
        //! The fields that a capability check looks at.
        #![allow(unused_variables, clippy::match_single_binding)]
        use super::*;
        use crate::protocol::capabilities::{Capabilities, Request};
        #(#declared)*
        #(#asked)*
    }
}

/// From an `Option` of a struct to an `Option` of its field.
fn step(field: &Field) -> TokenStream {
    let name = ident(&field.name);
    match field.is_option() {
        true => quote!(.and_then(|it| it.#name.as_ref())),
        false => quote!(.map(|it| &it.#name)),
    }
}

fn capabilities(revision: &Revision, root: &str, methods: &[Method]) -> TokenStream {
    let needed = methods
        .iter()
        .flat_map(|method| method.entry.capabilities());
    let needed: BTreeSet<_> = needed.collect();
    let arms = needed.into_iter().filter_map(|capability| {
        let fields = fields_along(revision, root, capability)?;
        let test = match revision.resolve(&fields.last()?.ty) {
            Type::Boolean => quote!(== Some(&true)),
            _ => quote!(.is_some()),
        };
        let (path, steps) = (path(capability), fields.into_iter().map(step));
        Some(quote!(#path => Some(Some(self) #(#steps)* #test)))
    });
    let name = named(revision, root);
    quote! {
        impl Capabilities for #name {
            #[inline]
            fn declares(&self, path: &[&str]) -> Option<bool> {
                match path {
                    #(#arms,)*
                    _ => None,
                }
            }
        }
    }
}

fn requests(revision: &Revision, side: &Side, methods: &[Method]) -> TokenStream {
    let mut arms = Vec::new();
    for variant in revision.variants(&side.requests) {
        let Some(call) = revision.struct_of(&variant.ty) else {
            continue;
        };
        let method = methods
            .iter()
            .filter(|method| call.method() == Some(&method.name));
        let options = method.flat_map(|method| &method.entry.options);
        for key in options
            .map(|option| &option.member)
            .collect::<BTreeSet<_>>()
        {
            arms.extend(call.field("params").and_then(|params| {
                let (name, step) = (ident(&variant.name), step(params));
                let text = member_text(revision, &params.ty, key)?;
                Some(quote!((Self::#name(call), #key) => Some(call) #step.and_then(|params| #text)))
            }));
        }
    }
    let name = named(revision, &side.requests);
    quote! {
        impl Request for #name {
            #[inline]
            fn method_name(&self) -> &str {
                self.method()
            }
            #[inline]
            fn option(&self, member: &str) -> Option<&str> {
                match (self, member) {
                    #(#arms,)*
                    _ => None,
                }
            }
        }
    }
}

/// What `Request::option` gives for the member `key` of `params`, which is a `ty`.
fn member_text(revision: &Revision, ty: &Type, key: &str) -> Option<TokenStream> {
    match revision.kind(ty)? {
        Kind::Union(union) => {
            let name = rust_type(revision, ty);
            let arms = union.variants.iter().map(|variant| {
                let text = member_text(revision, &variant.ty, key).unwrap_or(quote!(None));
                let variant = ident(&variant.name);
                quote!(#name::#variant(params) => #text)
            });
            let unknown = union
                .has_unknown()
                .then(|| quote!(#name::Unknown(_) => None));
            Some(quote!(match params { #(#arms,)* #unknown }))
        }
        Kind::Struct(body) => {
            if let Some(Literal::Text(text)) = body.constant(key).map(|constant| &constant.value) {
                return Some(quote!(Some(#text)));
            }
            let field = body.field(key)?;
            let text = match (revision.resolve(&field.ty), revision.kind(&field.ty)) {
                (Type::String(_), _) | (_, Some(Kind::Enum(_))) => quote!(|it| it.as_str()),
                _ => quote!(|_| ""),
            };
            let step = step(field);
            Some(quote!(Some(params) #step.map(#text)))
        }
        _ => None,
    }
}

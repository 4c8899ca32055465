//! What ties each request, notification and result to its sender's messages.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::tokens::{from_impl, ident, named, rust_type};
use super::write;
use crate::model::{Kind, Revision, Role, Rounds, Side, Union};

pub fn emit(revision: &Revision, all: &[Revision], rounds: &[Rounds<'_>]) -> TokenStream {
    let requests = revision.generated().filter_map(|definition| {
        let Kind::Struct(body) = &definition.kind else {
            return None;
        };
        let (name, method, result) = (
            ident(&definition.rust_name),
            body.method()?,
            named(revision, body.result.as_ref()?),
        );
        Some(request_impl(&name, method, &result))
    });
    let accessors = super::requests::emit(revision);
    let rounds = super::rounds::emit(revision, rounds);
    let newcomers = super::newcomers::emit(revision, all);
    let sides = revision.sides.iter().map(|side| side_impls(revision, side));
    quote! {
        //! What ties each request, notification and result to its sender's messages.
        use super::*;
        use crate::message;
        use crate::syntax::read;
        use crate::syntax::write::{self, Write as _};
        #(#requests)*
        #accessors
        #rounds
        #newcomers
        #(#sides)*
    }
}

pub fn request_impl(name: &Ident, method: &str, result: &Ident) -> TokenStream {
    quote! {
        impl McpRequest for #name {
            const METHOD: &'static str = #method;
            type Result = #result;
            #[inline]
            fn parse_response_with(decoder: &Decoder, text: &str) -> Result<McpResponse<#result>, DecodeError> {
                decoder.decode(text)
            }
        }
    }
}

pub fn to_message_impl(ty: &impl ToTokens, message: &Ident) -> TokenStream {
    quote! {
        impl ToMessage<#message> for #ty {
            #[inline]
            fn to_message(self, request_id: Option<RequestId>) -> Result<#message, RpcError> {
                #message::from_message(self, request_id)
            }
        }
    }
}

fn side_impls(revision: &Revision, side: &Side) -> TokenStream {
    let (payload, message) = (
        format_ident!("MessageFrom{}", side.sender.to_string()),
        format_ident!("{}Message", side.sender.to_string()),
    );
    let to_message = |ty: &TokenStream| to_message_impl(ty, &message);
    let carry = |ty: TokenStream, variant: &Ident, value: TokenStream| {
        [
            from_impl(&ty, &payload, &quote!(Self::#variant(#value))),
            to_message(&ty),
        ]
    };
    let mut impls = vec![to_message(&payload.to_token_stream())];
    impls.extend(carry(quote!(RpcError), &ident("Error"), quote!(value)));
    for (name, definition) in &revision.definitions {
        let Kind::Union(union) = &definition.kind else {
            continue;
        };
        let union_name = ident(&definition.rust_name);
        if [&side.requests, &side.notifications, &side.results].contains(&name) {
            impls.extend(
                union
                    .custom()
                    .map(|custom| call_impl(revision, &union_name, union, &ident(custom))),
            );
            impls.extend(carry(
                union_name.to_token_stream(),
                &union_name,
                quote!(value),
            ));
            let types = union
                .variants
                .iter()
                .map(|variant| rust_type(revision, &variant.ty));
            for ty in types.chain(
                union
                    .custom()
                    .map(|custom| ident(custom).into_token_stream()),
            ) {
                impls.extend(carry(ty, &union_name, quote!(value.into())));
            }
        } else if matches!(union.role, Role::Answers { sender, .. } if sender == side.sender) {
            let results = ident(&side.results);
            let variants = union.variants.iter().map(|variant| ident(&variant.name));
            impls.push(from_impl(
                &union_name,
                &results,
                &quote!(match value { #(#union_name::#variants(result) => result.into(),)* }),
            ));
            impls.extend(carry(
                union_name.to_token_stream(),
                &results,
                quote!(value.into()),
            ));
        }
    }
    impls.into_iter().collect()
}

fn call_impl(revision: &Revision, name: &Ident, union: &Union, custom: &Ident) -> TokenStream {
    let (mut variants, mut methods, mut params) = (Vec::new(), Vec::new(), Vec::new());
    for variant in &union.variants {
        let Some(body) = revision.struct_of(&variant.ty) else {
            continue;
        };
        variants.push(ident(&variant.name));
        methods.push(body.method());
        params.push(match body.field("params") {
            Some(params) => write::member(&quote!(call), params),
            None => quote!(write::View::Absent),
        });
    }
    quote! {
        impl #name {
            /// The method.
            #[inline]
            pub fn method(&self) -> &str {
                match self {
                    #(Self::#variants(_) => #methods,)*
                    Self::#custom(call) => &call.method,
                }
            }
        }

        impl message::Call for #name {
            fn known(method: &str) -> Option<Self> {
                Some(match method {
                    #(#methods => Self::#variants(read::Read::blank()),)*
                    _ => return None,
                })
            }
            fn custom(method: String, params: Option<JsonObject>) -> Self {
                Self::#custom(#custom { method, params, extra: JsonObject::new() })
            }
            fn params_mut(&mut self) -> &mut dyn read::Read {
                match self {
                    #(Self::#variants(call) => &mut call.params,)*
                    Self::#custom(call) => &mut call.params,
                }
            }
            fn parts(&self) -> (&str, write::View<'_>, &JsonObject) {
                match self {
                    #(Self::#variants(call) => (#methods, #params, &call.extra),)*
                    Self::#custom(call) => (&call.method, write::optional(&call.params), &call.extra),
                }
            }
        }
    }
}

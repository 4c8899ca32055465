//! What ties an extension's requests, notifications and results to the base's messages.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::emit::payloads::{request_impl, to_message_impl};
use crate::emit::tokens::{from_impl, ident, named};
use crate::emit::{docs, requests};
use crate::model::{Extension, Kind, Outcome, Revision, Sender, Side, Struct, Type};

pub fn emit(revision: &Revision, extension: &Extension) -> TokenStream {
    let (mut impls, mut seen, mut results) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (name, sender) in &extension.calls {
        let Some(body) = revision.struct_of(&Type::Named(name.clone())) else {
            continue;
        };
        let name = named(revision, name);
        if seen.insert(name.to_string()) {
            impls.push(call(revision, &name, body));
        }
        impls.push(sent_by(&name, body, *sender));
        results.extend(body.result.iter().map(|result| (result, sender.peer())));
    }
    for outcome in &extension.outcomes {
        impls.push(augmented(revision, outcome));
        results.insert((&outcome.also, outcome.sender.peer()));
    }
    for (name, sender) in results {
        let definition = &revision.definitions[name];
        if !revision.owns(definition) || matches!(definition.kind, Kind::Alias(_)) {
            continue;
        }
        let name = ident(&definition.rust_name);
        if seen.insert(name.to_string()) {
            // Where it has a `resultType`, it writes that itself.
            impls.push(quote! {
                impl ExtensionResult for #name {
                    const RESULT_TYPE: Option<&'static str> = None;
                }
            });
        }
        impls.push(result_from(&name, sender));
    }
    let accessors = requests::emit(revision);
    quote! {
        //! What ties each request, notification and result to the base's messages.
        use super::*;
        use crate::message::{self, payload};
        #(#impls)*
        #accessors
    }
}

fn custom(body: &Struct) -> Ident {
    ident(if body.result.is_some() {
        "CustomRequest"
    } else {
        "CustomNotification"
    })
}

/// The same traits as a user's own extension has, with the crate's reader in place of serde.
fn call(revision: &Revision, name: &Ident, body: &Struct) -> TokenStream {
    let (method, custom) = (body.method().unwrap_or_default(), custom(body));
    let params = quote! {
        fn to_params(&self) -> serde_json::Result<Option<JsonObject>> {
            payload::object_of(&self.params)
        }
        fn from_params(params: Option<&JsonObject>) -> Result<Self, DecodeError> {
            let mut call = <Self as crate::syntax::read::Read>::blank();
            call.params = payload::decode_params(params)?;
            Ok(call)
        }
    };
    let traits = match &body.result {
        Some(result) => {
            let request = request_impl(name, method, &named(revision, result));
            quote!(#request impl ExtensionRequest for #name { #params })
        }
        None => quote! {
            impl ExtensionNotification for #name {
                const METHOD: &'static str = #method;
                #params
            }
        },
    };
    quote! {
        #traits
        impl TryFrom<#custom> for #name {
            type Error = RpcError;
            fn try_from(value: #custom) -> Result<Self, RpcError> {
                value.parse_as()?.ok_or_else(|| RpcError::wrong_variant(#method, &value.method))
            }
        }
    }
}

fn carried(name: &Ident, union: &Ident, sender: Sender) -> TokenStream {
    let payload = format_ident!("MessageFrom{}", sender.to_string());
    let from = from_impl(name, &payload, &quote!(Self::#union(value.into())));
    let to_message = to_message_impl(name, &format_ident!("{}Message", sender.to_string()));
    quote!(#from #to_message)
}

fn sent_by(name: &Ident, body: &Struct, sender: Sender) -> TokenStream {
    let side = Side::of(sender);
    let union = ident(if body.result.is_some() {
        &side.requests
    } else {
        &side.notifications
    });
    let (carried, method) = (carried(name, &union, sender), body.method());
    quote! {
        #carried
        impl TryFrom<#union> for #name {
            type Error = RpcError;
            fn try_from(value: #union) -> Result<Self, RpcError> {
                value.parse_as()?.ok_or_else(|| RpcError::wrong_variant(#method, value.method()))
            }
        }
    }
}

fn result_from(name: &Ident, sender: Sender) -> TokenStream {
    let union = ident(&Side::of(sender).results);
    let carried = carried(name, &union, sender);
    quote! {
        #carried
        impl TryFrom<#union> for #name {
            type Error = RpcError;
            fn try_from(value: #union) -> Result<Self, RpcError> {
                message::retype(&value)
            }
        }
    }
}

/// The core request with the wider outcome as its result, and that outcome's conversions.
fn augmented(revision: &Revision, outcome: &Outcome) -> TokenStream {
    let (name, core) = (
        ident(&outcome.request),
        named(revision, &outcome.core_request),
    );
    let (union, also) = (
        named(revision, &outcome.union),
        named(revision, &outcome.also),
    );
    let Some(body) = revision.struct_of(&Type::Named(outcome.core_request.clone())) else {
        return quote!();
    };
    let docs = docs::own(&format!(
        "A [`{core}`] that declares the extension, so that a [`{also}`] may answer it.\n\n[`McpRequest::parse_response`] reads its answer as [`{union}`]."
    ));
    let request = request_impl(&name, body.method().unwrap_or_default(), &union);
    let (sender, peer) = (outcome.sender, outcome.sender.peer());
    let (requests, results) = (
        ident(&Side::of(sender).requests),
        ident(&Side::of(peer).results),
    );
    let each = |from: &Ident, union: &str| {
        let variants = revision
            .variants(union)
            .iter()
            .map(|variant| ident(&variant.name));
        quote!(match value { #(#from::#variants(result) => result.into(),)* })
    };
    // A request with one result has that as a variant, and so converts already.
    let narrower = body
        .result
        .as_ref()
        .filter(|result| !revision.variants(result).is_empty());
    let widened = narrower.map(|result| {
        let narrower = named(revision, result);
        from_impl(&narrower, &union, &each(&narrower, result))
    });
    let impls = [
        from_impl(&core, &name, &quote!(Self(value))),
        from_impl(&name, &requests, &quote!(value.0.into())),
        carried(&name, &requests, sender),
        from_impl(&union, &results, &each(&union, &outcome.union)),
        result_from(&union, peer),
    ];
    quote! {
        #docs
        #[derive(Clone, Debug, PartialEq)]
        pub struct #name(pub #core);
        #request
        #(#impls)*
        #widened
    }
}

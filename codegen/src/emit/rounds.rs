//! What a retry adds to a request and what it must repeat, for each method that has rounds.

use proc_macro2::TokenStream;
use quote::quote;

use super::tokens::{ident, named};
use crate::model::{Revision, Rounds, Sender, Side, Type};

pub fn emit(revision: &Revision, rounds: &[Rounds<'_>]) -> Option<TokenStream> {
    let subjects = rounds.iter().filter_map(|it| subject(revision, it));
    let any = revision
        .is_default
        .then(|| of_any_request(revision, rounds));
    (!rounds.is_empty()).then(|| quote!(#(#subjects)* #any))
}

fn subject(revision: &Revision, rounds: &Rounds<'_>) -> Option<TokenStream> {
    let (target, arguments) = rounds.subject?;
    let (name, method, target) = (
        named(revision, rounds.params),
        rounds.method,
        ident(&target.name),
    );
    let arguments = arguments.map_or(quote!(JsonObject::new()), |field| {
        let name = ident(&field.name);
        match revision.resolve(&field.ty) {
            Type::JsonObject => quote!(self.#name.clone().unwrap_or_default()),
            _ => quote!(self.#name.clone().into_iter().flatten().collect()),
        }
    });
    Some(quote! {
        impl #name {
            #[inline]
            pub(crate) fn subject(&self) -> crate::protocol::Subject {
                crate::protocol::Subject { method: #method, target: self.#target.clone(), arguments: #arguments }
            }
        }
    })
}

/// For the bridge.
fn of_any_request(revision: &Revision, rounds: &[Rounds<'_>]) -> TokenStream {
    let union = Side::of(Sender::Client).requests;
    let variants = revision.variants(&union).iter().filter_map(|variant| {
        let method = revision.struct_of(&variant.ty)?.method()?;
        Some((
            ident(&variant.name),
            rounds.iter().find(|it| it.method == method)?,
        ))
    });
    let with_rounds = variants.clone().map(|(name, _)| name);
    let with_subject = variants.filter_map(|(name, it)| it.subject.map(|_| name));
    let union = ident(&union);
    quote! {
        impl #union {
            /// The answers and the state of a retry, if the method has rounds.
            #[inline]
            pub(crate) fn retry_members(&mut self) -> Option<(&mut Option<InputResponses>, &mut Option<String>)> {
                match self {
                    #(Self::#with_rounds(it) => Some((&mut it.params.input_responses, &mut it.params.request_state)),)*
                    _ => None,
                }
            }

            #[inline]
            pub(crate) fn subject(&self) -> Option<crate::protocol::Subject> {
                match self {
                    #(Self::#with_subject(it) => Some(it.params.subject()),)*
                    _ => None,
                }
            }
        }
    }
}

//! What conversions need: which types convert to each other, and each revision's tables.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::module::version;
use super::shapes::shaped;
use super::tokens::{ident, named};
use super::{docs, renames};
use crate::model::{Kind, Meaning, Revision, Rounds, Sender, Side, Type, capabilities_of};

/// The markers, and the way from a version at run time to its tables.
pub fn markers(revisions: &[Revision]) -> TokenStream {
    let families = revisions.iter().flat_map(shaped).map(|(_, family)| family);
    let messages = [Sender::Client, Sender::Server].map(|sender| format!("{sender}Message"));
    let families: BTreeSet<String> = families.chain(messages).collect();
    let markers = families.iter().map(|family| {
        let docs = docs::own(&format!("The family of {}.", docs::code(family)));
        let family = ident(family);
        quote!(#docs #[derive(Debug)] pub enum #family {})
    });
    let arms = |only: fn(&Revision) -> bool, name: &str| {
        let with_tables = revisions.iter().filter(|it| has_tables(it) && only(it));
        let arms = with_tables.map(|revision| {
            let (feature, version) = (revision.feature(), version(revision));
            let (module, name) = (format_ident!("v{feature}"), ident(name));
            quote! {
                #[cfg(feature = #feature)]
                crate::message::ProtocolVersion::#version => Some(&crate::#module::families::#name),
            }
        });
        arms.collect::<TokenStream>()
    };
    let tables = arms(|_| true, "TABLES");
    let legacy = arms(Revision::is_legacy, "MENDERS");
    let modern = arms(|revision| !revision.is_legacy(), "MENDERS");
    quote! {
        //! One marker for each family of types that convert to each other, for bounds such as
        //! `Convertible<Family = family::Tool>`.
        //!
        //! A family has the name of its types. An `…Outcome` is of its result's family,
        //! `DiscoverResult` of `InitializeResult`'s and `InputResponse` of `ResultFromClient`'s.
        #(#markers)*
        impl super::tables::Tables {
            pub(super) fn find(version: &crate::message::ProtocolVersion) -> Option<&'static Self> {
                match version {
                    #tables
                    _ => None,
                }
            }
        }
        #[allow(clippy::match_single_binding, reason = "an era may have no revision that is on")]
        impl super::menders::Menders {
            pub(super) fn find(version: &crate::message::ProtocolVersion) -> Option<&'static Self> {
                match version {
                    #legacy
                    _ => Self::find_modern(version),
                }
            }
            pub(crate) fn find_modern(version: &crate::message::ProtocolVersion) -> Option<&'static Self> {
                match version {
                    #modern
                    _ => None,
                }
            }
        }
    }
}

/// A revision's `families.rs`.
pub fn emit(revision: &Revision, all: &[Revision], rounds: &[Rounds<'_>]) -> TokenStream {
    let impls = shaped(revision).map(|(name, family)| {
        let mut senders = revision.sides.iter().map(|side| side.sender.to_string());
        let sender = senders.find(|sender| name == format!("{sender}Message")).map(|sender| {
            let sender = ident(&sender);
            quote!(const SENDER: Option<convert::tables::Sender> = Some(convert::tables::Sender::#sender);)
        });
        let (name, family) = (ident(&name), ident(&family));
        quote! {
            impl convert::Convertible for #name {
                type Family = family::#family;
                const VERSION: ProtocolVersion = PROTOCOL_VERSION;
                #sender
            }
        }
    });
    let payloads = revision.sides.iter().map(payload_family);
    let tables = tables(revision, all, rounds);
    quote! {
        //! Types of one family convert to each other, whatever their revisions.
        use super::*;
        use crate::convert::{self, family, menders};
        use crate::shape::{self, Shaped};
        #tables
        #(#impls)*
        #(#payloads)*
    }
}

fn has_tables(revision: &Revision) -> bool {
    tables(revision, &[], &[]).is_some()
}

fn tables(revision: &Revision, all: &[Revision], rounds: &[Rounds<'_>]) -> Option<TokenStream> {
    let side = |sender| {
        let side = revision.sides.iter().find(|side| side.sender == sender)?;
        let [requests, notifications, results] =
            [&side.requests, &side.notifications, &side.results].map(|name| ident(name));
        let capabilities = capabilities_of(revision, sender).map(|name| named(revision, name));
        let capabilities =
            capabilities.map_or(quote!(&shape::FREE_OBJECT), |it| quote!(#it::SHAPE));
        Some(quote! {
            convert::tables::Side {
                requests: #requests::SHAPE,
                notifications: #notifications::SHAPE,
                results: #results::SHAPE,
                capabilities: #capabilities,
            }
        })
    };
    let (client, server) = (side(Sender::Client)?, side(Sender::Server)?);
    let mut names = revision.definitions.keys();
    let generic = names.find(|name| revision.is_generic_result(&Type::Named((*name).clone())))?;
    let generic = named(revision, generic);
    let answered = revision.generated().filter_map(|definition| {
        let Kind::Struct(body) = &definition.kind else {
            return None;
        };
        Some((body.method()?, named(revision, body.result.as_ref()?)))
    });
    let (methods, results): (Vec<_>, Vec<_>) = answered.unzip();
    let rounds = methods.iter().map(|method| {
        let has_rounds = rounds.iter().any(|it| it.method == *method);
        has_rounds.then(|| quote!(.with_rounds()))
    });
    let params = match revision.meaning(&Meaning::RequestParams) {
        Some((definition, body)) => {
            let params = ident(&definition.rust_name);
            match body.fields.iter().any(|field| field.is_argument()) {
                true => quote!(shape::required("params", #params::SHAPE)),
                false => quote!(shape::optional("params", #params::SHAPE)),
            }
        }
        None => quote!(shape::optional("params", &shape::FREE_OBJECT)),
    };
    let error_needs_id = revision
        .meaning(&Meaning::ErrorResponse)
        .and_then(|(_, body)| body.field("id"))
        .is_some_and(|id| id.is_argument());
    let names = renames::table(revision, all);
    let answers = || methods.iter().copied().zip(&results);
    let client_menders = revision.is_legacy().then(|| {
        let is_asked = |method| {
            revision
                .calls()
                .any(|(name, by, _)| name == method && by == Sender::Server)
        };
        let answers = answers().filter(|(method, _)| is_asked(*method));
        let menders = menders(&[Sender::Client], answers, &generic);
        quote! {
            #[allow(dead_code, reason = "the bridge reads all legacy clients as one revision")]
            pub static CLIENT_MENDERS: menders::Menders = #menders;
        }
    });
    let menders = menders(&[Sender::Client, Sender::Server], answers(), &generic);
    Some(quote! {
        pub static TABLES: convert::tables::Tables = convert::tables::Tables {
            version: PROTOCOL_VERSION,
            client: #client,
            server: #server,
            answers: &[#(convert::tables::answer::<#results>(#methods) #rounds),*],
            custom_answer: convert::tables::answer::<#generic>(""),
            custom_request: &shape::Object::plain("", &[shape::required("method", &shape::STRING), #params]),
            error_needs_id: #error_needs_id,
            names: &convert::renames::#names,
        };
        pub static MENDERS: menders::Menders = #menders;
        #client_menders
    })
}

/// The readers for the messages of `senders`, and for each method's result in `answers`.
fn menders<'a>(
    senders: &[Sender],
    answers: impl Iterator<Item = (&'a str, &'a Ident)>,
    generic: &Ident,
) -> TokenStream {
    let messages = senders.iter().map(|sender| {
        let (message, sender) = (format_ident!("{sender}Message"), ident(&sender.to_string()));
        quote!((convert::tables::Sender::#sender, menders::message::<#message>))
    });
    let answers = answers.map(|(method, result)| quote!((#method, menders::response::<#result>)));
    quote! {
        menders::Menders {
            messages: &[#(#messages),*],
            answers: &[#(#answers),*],
            custom_answer: menders::response::<#generic>,
        }
    }
}

fn payload_family(side: &Side) -> TokenStream {
    let sender = side.sender.to_string();
    let (payload, message) = (
        format_ident!("MessageFrom{sender}"),
        format_ident!("{sender}Message"),
    );
    let unions = [&side.requests, &side.notifications, &side.results].map(|name| ident(name));
    let parts = ["Requests", "Notifications", "Results"].map(ident);
    quote! {
        impl convert::payload::Payload for #payload {
            type Sender = family::#message;
            #(type #parts = #unions;)*
        }
        impl<P: convert::payload::Payload<Sender = family::#message>> ConvertTo<P> for &#payload {
            fn convert(self) -> Result<Converted<P>, ConvertError> {
                match self {
                    #(#payload::#unions(value) => convert::payload::variant::<_, P::#parts, P>(value),)*
                    #payload::Error(error) => convert::payload::error(error, &PROTOCOL_VERSION),
                }
            }
        }
        impl<P: convert::payload::Payload<Sender = family::#message>> ConvertTo<P> for #payload {
            fn convert(self) -> Result<Converted<P>, ConvertError> {
                (&self).convert()
            }
        }
    }
}

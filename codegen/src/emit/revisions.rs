//! What spans the revisions: their modules, `ProtocolVersion`, the routing table and the docs page.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::docs;
use super::module::version;
use crate::model::{Revision, Sender, Struct};

/// The members of `params` that name what a method is about.
const TARGETS: [&str; 2] = ["name", "uri"];

fn several_enabled(revisions: &[Revision]) -> TokenStream {
    let features: Vec<String> = revisions.iter().map(Revision::feature).collect();
    let pairs = features.iter().enumerate().flat_map(|(at, first)| {
        features[at + 1..]
            .iter()
            .map(move |second| quote!(all(feature = #first, feature = #second)))
    });
    quote!(any(#(#pairs),*))
}

fn era(revision: &Revision) -> TokenStream {
    if revision.is_legacy() {
        quote!(Era::Legacy)
    } else {
        quote!(Era::Modern)
    }
}

pub fn modules(revisions: &[Revision]) -> TokenStream {
    let several = several_enabled(revisions);
    let features: Vec<String> = revisions.iter().map(Revision::feature).collect();
    let modules = features.iter().map(|feature| format_ident!("v{feature}"));
    quote! {
        #(
            #[cfg(feature = #features)]
            #[allow(unused_imports, clippy::duplicate_mod, clippy::large_enum_variant, clippy::too_many_arguments)]
            pub mod #modules;
        )*
        /// Keeps its items only where two or more revisions are on.
        macro_rules! with_several_revisions {
            ($($item:item)*) => {$(#[cfg(#several)] $item)*};
        }
    }
}

/// Each method that a side can send, with its sender.
fn calls(revision: &Revision) -> impl Iterator<Item = (&str, Sender, &Struct)> {
    revision.sides.iter().flat_map(move |side| {
        let variants = revision
            .variants(&side.requests)
            .iter()
            .chain(revision.variants(&side.notifications));
        let bodies = variants.filter_map(|variant| revision.struct_of(&variant.ty));
        bodies.filter_map(|body| Some((body.method()?, side.sender, body)))
    })
}

fn routes(revisions: &[Revision]) -> TokenStream {
    #[derive(Default)]
    struct Route {
        target: Option<&'static str>,
        opens_session: bool,
        legacy: BTreeSet<bool>,
    }
    let mut routes: BTreeMap<&str, Route> = BTreeMap::new();
    for revision in revisions {
        for (method, _, body) in calls(revision) {
            let params = body
                .field("params")
                .and_then(|params| revision.struct_of(&params.ty));
            let requires = |key: &str| {
                params
                    .and_then(|params| params.field(key))
                    .is_some_and(|field| field.is_argument())
            };
            let route = routes.entry(method).or_default();
            route.target = route
                .target
                .or(TARGETS.into_iter().find(|key| requires(key)));
            route.opens_session |= requires("protocolVersion");
            route.legacy.insert(revision.is_legacy());
        }
    }
    let arms = routes.iter().map(
        |(
            method,
            Route {
                target,
                opens_session,
                legacy,
            },
        )| {
            let target = target.map_or(quote!(None), |key| quote!(Some(#key)));
            let era = match (legacy.contains(&true), legacy.contains(&false)) {
                (true, false) => quote!(Some(Era::Legacy)),
                (false, true) => quote!(Some(Era::Modern)),
                _ => quote!(None),
            };
            quote!(#method => Route { target: #target, era: #era, opens_session: #opens_session })
        },
    );
    quote! {
        pub fn route(method: &str) -> Route {
            match method {
                #(#arms,)*
                _ => Route::default(),
            }
        }
    }
}

pub fn tables(revisions: &[Revision]) -> TokenStream {
    let mut ordered: Vec<&Revision> = revisions.iter().collect();
    ordered.sort_by_key(|revision| &revision.name);
    let variants: Vec<_> = ordered.iter().map(|revision| version(revision)).collect();
    let names = ordered.iter().map(|revision| &revision.name);
    let variant_docs = names.clone().map(|name| docs::own(&docs::code(name)));
    let features = ordered.iter().map(|revision| revision.feature());
    let eras = ordered.iter().map(|revision| era(revision));
    let routes = routes(revisions);
    quote! {
        //! What spans the revisions.
        use super::{Era, Route};

        /// A revision of the protocol, whether or not its feature is on. Ordered by date.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum ProtocolVersion {
            #(#variant_docs #variants,)*
            /// Any other string, which a server must still be able to answer.
            Unknown(String),
        }

        impl ProtocolVersion {
            /// Every revision that this crate knows, oldest first.
            pub const KNOWN: &'static [Self] = &[#(Self::#variants),*];
            /// The revisions whose features are on, oldest first.
            ///
            /// Another crate in your build can turn more on, so list what you support yourself
            /// unless you serve them all.
            pub const ENABLED: &'static [Self] = &[#(#[cfg(feature = #features)] Self::#variants),*];
            /// The string on the wire.
            pub fn as_str(&self) -> &str {
                match self {
                    #(Self::#variants => #names,)*
                    Self::Unknown(text) => text,
                }
            }
            /// The era of a known revision.
            pub fn era(&self) -> Option<Era> {
                match self {
                    #(Self::#variants => Some(#eras),)*
                    Self::Unknown(_) => None,
                }
            }
        }

        #routes
    }
}

pub fn page(revisions: &[Revision]) -> String {
    let mut senders: BTreeMap<&str, Vec<Vec<String>>> = BTreeMap::new();
    for (column, revision) in revisions.iter().enumerate() {
        for (method, sender, _) in calls(revision) {
            let row = senders
                .entry(method)
                .or_insert_with(|| vec![Vec::new(); revisions.len()]);
            row[column].push(sender.to_string().to_lowercase());
        }
    }
    let names: Vec<&str> = revisions.iter().map(|revision| &*revision.name).collect();
    let mut table = vec![
        format!("| method | {} |", names.join(" | ")),
        format!("|---|{}", "---|".repeat(names.len())),
    ];
    for (method, row) in senders {
        let cells: Vec<String> = row.iter().map(|cell| cell.join(", ")).collect();
        table.push(format!(
            "| {} | {} |",
            docs::code(method).replace('|', "\\|"),
            cells.join(" | ")
        ));
    }
    include_str!("revisions.md")
        .replace("\r\n", "\n")
        .replace("{methods}", &table.join("\n"))
}

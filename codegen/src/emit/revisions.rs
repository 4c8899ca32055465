//! What spans the revisions: their modules, `ProtocolVersion`, the families and the docs page.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::docs;
use super::module::version;
use crate::model::Revision;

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

pub fn tables(revisions: &[Revision]) -> TokenStream {
    let mut ordered: Vec<&Revision> = revisions.iter().collect();
    ordered.sort_by_key(|revision| &revision.name);
    let variants: Vec<_> = ordered.iter().map(|revision| version(revision)).collect();
    let names = ordered.iter().map(|revision| &revision.name);
    let variant_docs = names.clone().map(|name| docs::own(&docs::code(name)));
    let features = ordered.iter().map(|revision| revision.feature());
    let eras = ordered.iter().map(|revision| era(revision));
    quote! {
        //! What spans the revisions.
        use super::Era;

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
    }
}

pub fn page(revisions: &[Revision]) -> String {
    let mut senders: BTreeMap<&str, Vec<Vec<String>>> = BTreeMap::new();
    for (column, revision) in revisions.iter().enumerate() {
        for (method, sender, _) in revision.calls() {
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

//! What spans the revisions: their modules, `ProtocolVersion`, the keys in `_meta` and the docs page.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::docs;
use super::module::version;
use super::tokens::ident;
use crate::model::{Revision, error_codes};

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
    let paths = features
        .iter()
        .map(|feature| format!("../v{feature}/mod.rs"));
    let batching = revisions
        .iter()
        .filter(|it| it.has_batches())
        .map(Revision::feature);
    quote! {
        #(
            #[cfg(feature = #features)]
            #[allow(unused_imports, clippy::duplicate_mod, clippy::large_enum_variant, clippy::too_many_arguments)]
            #[path = #paths]
            pub mod #modules;
        )*
        /// Keeps its items only where two or more revisions are on.
        macro_rules! with_several_revisions {
            ($($item:item)*) => {$(#[cfg(#several)] $item)*};
        }

        /// Keeps its items only where a revision with batches is on.
        macro_rules! with_batches {
            ($($item:item)*) => {$(#[cfg(any(#(feature = #batching),*))] $item)*};
        }
    }
}

pub fn meta_keys(keys: &BTreeMap<String, String>) -> TokenStream {
    let (names, keys) = (keys.keys().map(|name| ident(name)), keys.values());
    quote! {
        //! The protocol's own keys in `_meta`, whatever the revision.
        #![allow(dead_code)]
        #(pub const #names: &str = #keys;)*
    }
}

fn facts(revision: &Revision) -> TokenStream {
    let (era, has_batches) = (era(revision), revision.has_batches());
    let codes = error_codes(revision)
        .into_iter()
        .map(Literal::i64_unsuffixed);
    let retired = revision.meanings.retired_codes.iter().map(|&(code, now)| {
        let (code, now) = (
            Literal::i64_unsuffixed(code),
            now.map(Literal::i64_unsuffixed),
        );
        now.map_or(quote!((#code, None)), |now| quote!((#code, Some(#now))))
    });
    quote!(Facts { era: #era, has_batches: #has_batches, codes: &[#(#codes),*], retired_codes: &[#(#retired),*] })
}

pub fn versions(ordered: &[&Revision]) -> TokenStream {
    let variants: Vec<_> = ordered.iter().map(|revision| version(revision)).collect();
    let names = ordered.iter().map(|revision| &revision.name);
    let variant_docs = names.clone().map(|name| docs::own(&docs::code(name)));
    let features = ordered.iter().map(|revision| revision.feature());
    let facts = ordered.iter().map(|revision| facts(revision));
    quote! {
        //! The revisions, and the facts of each.
        use super::version::{Era, Facts};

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
            #[inline]
            pub(crate) fn facts(&self) -> Option<&'static Facts> {
                match self {
                    #(Self::#variants => Some(&#facts),)*
                    Self::Unknown(_) => None,
                }
            }
        }
    }
}

pub fn page(revisions: &[&Revision]) -> String {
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

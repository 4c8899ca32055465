//! What the revisions call the members, methods and constants that were renamed.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::model::{MemberName, Revision};

/// The table of `revision`. Those between which nothing was renamed share one.
pub fn table<'r>(revision: &Revision, all: impl IntoIterator<Item = &'r Revision>) -> Ident {
    let alike = all
        .into_iter()
        .filter(|other| other.names == revision.names);
    let first = alike.map(Revision::feature).min().unwrap_or_default();
    format_ident!("SINCE_{}", first.to_uppercase())
}

pub fn emit(oldest_first: &[&Revision]) -> TokenStream {
    let tables = oldest_first
        .iter()
        .enumerate()
        .filter_map(|(index, revision)| {
            let names = &revision.names;
            let members = names
                .members
                .iter()
                .map(|MemberName { family, keys }| quote!((#family, &[#(#keys),*])));
            let (methods, constants) = (&names.methods, names.constants.iter().map(|it| &it.text));
            let table = table(revision, oldest_first.iter().copied());
            let is_first = oldest_first[..index].iter().all(|it| it.names != *names);
            is_first.then(|| {
                quote! {
                    pub static #table: Names = Names {
                        members: &[#(#members),*],
                        methods: &[#(#methods),*],
                        constants: &[#(#constants),*],
                    };
                }
            })
        });
    quote! {
        //! What the revisions call the members, methods and constants that were renamed.
        use super::tables::Names;
        #(#tables)*
    }
}

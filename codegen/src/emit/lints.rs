//! The table of the members that `lint()` has a rule for.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::model::LintedMember;

pub fn emit(members: &[LintedMember]) -> TokenStream {
    let arms = members.iter().map(|LintedMember { owner, key, lint }| {
        let owner = owner.as_ref().map_or(quote!(_), |name| quote!(#name));
        let lint = format_ident!("{}", format!("{lint:?}"));
        quote!((#owner, #key) => Lint::#lint)
    });
    quote! {
        //! The members that `lint()` has a rule for, whatever the revision.
        use super::Lint;
        pub fn lint_of(owner: &str, key: &str) -> Lint {
            match (owner, key) {
                #(#arms,)*
                _ => Lint::None,
            }
        }
    }
}

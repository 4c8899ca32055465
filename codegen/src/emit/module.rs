//! A revision's `mod.rs`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::tokens::{ident, named};
use crate::model::{Helper, Kind, Revision, Rounds};

pub fn version(revision: &Revision) -> Ident {
    format_ident!("V{}", revision.feature())
}

fn helper(
    revision: &Revision,
    helper: &Helper,
    rounds: &[Rounds<'_>],
    several: &TokenStream,
) -> TokenStream {
    let (entry, module) = (&helper.entry, ident(&helper.module()));
    let path = format!("../helpers/{}.rs", helper.file);
    let by_members = revision
        .generated()
        .filter(|it| matches!(&it.kind, Kind::Struct(body) if helper.is_for(body)));
    let by_rounds = rounds
        .iter()
        .filter(|it| entry.rounds && it.subject.is_some());
    let owners = (by_members.map(|definition| ident(&definition.rust_name)))
        .chain(by_rounds.map(|it| named(revision, it.params)));
    let applied = (entry.rounds || !entry.each.is_empty())
        .then(|| quote!(#module::implement!(#(#owners),*);));
    let condition = entry.converts.then_some(several);
    quote!(#condition #[path = #path] pub(crate) mod #module; #applied)
}

pub fn emit(revision: &Revision, all: &[Revision], rounds: &[Rounds<'_>]) -> TokenStream {
    let summary = format!(
        " MCP revision {}. One glob import brings all that you need, traits included.",
        revision.name
    );
    let others = all
        .iter()
        .filter(|other| other.name != revision.name)
        .map(Revision::feature);
    let (version, several) = (
        version(revision),
        quote!(#[cfg(any(#(feature = #others),*))]),
    );
    let messages = (!revision.sides.is_empty()).then(|| {
        quote!(
            mod messages;
            mod needs;
            mod payloads;
            pub use messages::*;
        )
    });
    let batches = revision.has_batches().then(|| {
        quote!(
            pub use crate::message::Messages;
        )
    });
    let helpers = revision
        .helpers
        .iter()
        .map(|it| helper(revision, it, rounds, &several));
    quote! {
        #![doc = #summary]
        mod conversions;
        #several
        pub(crate) mod families;
        mod read;
        mod shapes;
        mod types;
        mod write;
        #messages
        pub use crate::prelude::*;
        pub use types::*;
        #batches
        #(#helpers)*
        /// The version that this module speaks.
        pub const PROTOCOL_VERSION: ProtocolVersion = ProtocolVersion::#version;
    }
}

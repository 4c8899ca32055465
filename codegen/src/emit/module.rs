//! A revision's `mod.rs`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::tokens::ident;
use crate::model::{Kind, Revision};

pub fn version(revision: &Revision) -> Ident {
    format_ident!("V{}", revision.feature())
}

pub fn emit(revision: &Revision, all: &[Revision]) -> TokenStream {
    let summary = format!(
        " MCP revision {}. One glob import brings all that you need, traits included.",
        revision.name
    );
    let others = all
        .iter()
        .filter(|other| other.name != revision.name)
        .map(Revision::feature);
    let version = version(revision);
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
    let helpers = revision.helpers.iter().map(|helper| {
        let (path, module) = (
            format!("../helpers/{}.rs", helper.file),
            format_ident!("{}_helpers", helper.file),
        );
        let each = helper.each.as_ref().map(|key| {
            let owners = revision.generated().filter(
                |definition| matches!(&definition.kind, Kind::Struct(body) if body.declares(key)),
            );
            let owners = owners.map(|definition| ident(&definition.rust_name));
            quote!(#module::implement!(#(#owners),*);)
        });
        // An extension applies the macro too.
        let visibility = each.is_some().then(|| quote!(pub(crate)));
        quote!(#[path = #path] #visibility mod #module; #each)
    });
    quote! {
        #![doc = #summary]
        mod conversions;
        #[cfg(any(#(feature = #others),*))]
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

//! A revision's `mod.rs`, and the file that joins its types to their families.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::shapes::shaped;
use super::tokens::ident;
use crate::model::{Kind, Revision, Side};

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
        mod families;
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

pub fn families(revision: &Revision) -> TokenStream {
    let (types, families): (Vec<_>, Vec<_>) = shaped(revision)
        .map(|(name, family)| (ident(&name), ident(&family)))
        .unzip();
    let payloads = revision.sides.iter().map(payload_family);
    quote! {
        //! Types of one family convert to each other, whatever their revisions.
        use super::*;
        use crate::convert::{self, family};
        #(
            impl convert::Convertible for #types {
                type Family = family::#families;
                const VERSION: ProtocolVersion = PROTOCOL_VERSION;
            }
        )*
        #(#payloads)*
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
        impl<P: convert::payload::Payload<Sender = family::#message>> ConvertTo<P> for #payload {
            fn convert(self) -> Result<Converted<P>, ConvertError> {
                match self {
                    #(Self::#unions(value) => convert::payload::variant::<_, P::#parts, P>(&value),)*
                    Self::Error(error) => Ok(Converted { value: error.into(), dropped: Vec::new() }),
                }
            }
        }
    }
}

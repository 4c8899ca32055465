//! What an extension adds to the core's types: its capability, and its members.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::emit::docs;
use crate::emit::tokens::{ident, named, rust_type};
use crate::model::{Extension, Member, Revision};

pub fn emit(revision: &Revision, extension: &Extension) -> TokenStream {
    let capability = extension.entry.capability.as_ref().map(|name| {
        let name = named(revision, name);
        quote! {
            impl ExtensionCapability for #name {
                const ID: &'static str = EXTENSION_ID;
            }
        }
    });
    let members = (extension.members.iter()).map(|member| accessors(revision, extension, member));
    quote! {
        //! What the extension adds to the core's types.
        use super::*;
        use crate::message::payload;
        #capability
        #(#members)*
    }
}

fn accessors(revision: &Revision, extension: &Extension, member: &Member) -> TokenStream {
    let (owner, ty) = (
        named(revision, &member.owner),
        rust_type(revision, &member.ty),
    );
    let (key, getter, setter) = (
        &member.key,
        ident(&member.name),
        format_ident!("with_{}", member.name),
    );
    let (path, root, held, holder) = match &member.holder {
        Some((holder, field)) => {
            let field = ident(field);
            (
                format!("{holder}.{key}"),
                format!("/{}", holder.replace('~', "~0").replace('/', "~1")),
                quote!(self.#field.as_ref()),
                quote!(self.#field.get_or_insert_default()),
            )
        }
        None => (
            key.clone(),
            String::new(),
            quote!(Some(&self.extra)),
            quote!(&mut self.extra),
        ),
    };
    let getter_docs = docs::own(&format!(
        "A copy of {}, which the extension {} defines.\n\n# Errors\n\nIf it does not fit. The error's path starts at this value.",
        docs::code(&path),
        docs::code(&extension.entry.id)
    ));
    let setter_docs = docs::own(&format!("Sets [`Self::{getter}`]."));
    quote! {
        impl #owner {
            #getter_docs
            pub fn #getter(&self) -> Result<Option<#ty>, DecodeError> {
                payload::decode_member(#held, #root, #key)
            }
            #setter_docs
            #[must_use]
            pub fn #setter(mut self, #getter: impl Into<#ty>) -> Self {
                payload::set_member(#holder, #key, &#getter.into());
                self
            }
        }
    }
}

//! An extension's module. Its types come from the same emitters as a revision's.

mod additions;
mod payloads;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::output::Output;
use super::tokens::ident;
use super::{conversions, docs, shapes, type_files};
use crate::Error;
use crate::model::{Extension, Field, Helper, Kind, Revision};

pub fn files(output: &mut Output, all: &[Revision]) -> Result<(), Error> {
    let mut names = Vec::new();
    for revision in all {
        let Some(extension) = &revision.extension else {
            continue;
        };
        let folder = format!("ext/{}", extension.entry.name);
        type_files(output, revision, &folder)?;
        for (file, tokens) in [
            ("additions", additions::emit(revision, extension)),
            ("conversions", conversions::emit(revision)),
            ("mod", module(revision, extension)),
            ("payloads", payloads::emit(revision, extension)),
            ("shapes", shapes::emit(revision)),
        ] {
            output.rust(&format!("{folder}/{file}.rs"), tokens)?;
        }
        names.push(&extension.entry.name);
    }
    if names.is_empty() {
        return Ok(());
    }
    // Without the path, Rust could not choose between the folder and the hand-written file.
    let paths = names.iter().map(|name| format!("{name}/mod.rs"));
    let modules = names.iter().map(|name| ident(name));
    let list = quote! {
        //! The protocol's extensions, each behind the feature of its name.
        //! Each uses the revision that it is based on, and never copies its types.
        #(
            #[cfg(feature = #names)]
            #[path = #paths]
            pub mod #modules;
        )*
    };
    output.rust("ext/mod.rs", list)
}

/// The line of the crate's root that brings in `ext`.
pub fn root_module(all: &[Revision]) -> Option<TokenStream> {
    let extensions = all
        .iter()
        .filter_map(|revision| revision.extension.as_ref());
    let names: Vec<&String> = extensions.map(|extension| &extension.entry.name).collect();
    (!names.is_empty()).then(|| {
        quote! {
            #[cfg(any(#(feature = #names),*))]
            #[allow(unused_imports, unused_mut, clippy::large_enum_variant, clippy::match_single_binding, clippy::too_many_arguments)]
            #[path = "../ext/mod.rs"]
            pub mod ext;
        }
    })
}

/// What holds of the extensions in every build.
pub fn facts(all: &[Revision]) -> TokenStream {
    let entries = all
        .iter()
        .filter_map(|it| Some(&it.extension.as_ref()?.entry));
    let methods = entries
        .clone()
        .filter(|entry| entry.answers_at_once)
        .flat_map(|entry| &entry.from_client);
    let needing_meta = entries
        .clone()
        .filter(|entry| entry.needs_meta)
        .map(|entry| &entry.id);
    let ids = entries
        .filter(|entry| entry.modern_only)
        .map(|entry| &entry.id);
    quote! {
        //! What holds of the extensions, whether or not their features are on.

        /// The ids of those that do not apply under a legacy version.
        pub const MODERN_ONLY: &[&str] = &[#(#ids),*];

        /// The ids of those that live in `_meta`, also where a legacy revision has none.
        pub const NEEDING_META: &[&str] = &[#(#needing_meta),*];

        /// Their methods that neither a round nor a task may answer.
        pub const ANSWERED_AT_ONCE: &[&str] = &[#(#methods),*];
    }
}

fn module(revision: &Revision, extension: &Extension) -> TokenStream {
    let entry = &extension.entry;
    let (id, base) = (&entry.id, format_ident!("v{}", revision.feature()));
    let summary = format!(
        " The extension {}, on top of [`{base}`](crate::{base}).",
        docs::code(id)
    );
    let helpers = entry.helpers.then(|| {
        let path = format!("../{}.rs", entry.name);
        quote!(#[path = #path] mod helpers; pub use helpers::*;)
    });
    let shared = revision.helpers.iter().filter_map(|helper| {
        let owners = owners(revision, helper)?;
        let module = ident(&helper.module());
        Some(quote!(crate::#base::#module::implement!(#owners);))
    });
    quote! {
        #![doc = #summary]
        mod additions;
        mod conversions;
        mod payloads;
        mod read;
        mod shapes;
        mod types;
        mod write;
        use crate::#base::*;
        pub use payloads::*;
        pub use types::*;
        #helpers
        #(#shared)*
        /// The key under `extensions` in a peer's capabilities.
        pub const EXTENSION_ID: &str = #id;
    }
}

/// The extension's structs that have the helper's member just as a struct of the base has it.
fn owners(revision: &Revision, helper: &Helper) -> Option<TokenStream> {
    let key = &helper.entry.each.first()?.name;
    let with_member =
        revision
            .definitions
            .values()
            .filter_map(|definition| match &definition.kind {
                Kind::Struct(body) if helper.is_for(body) => Some((definition, body.field(key)?)),
                _ => None,
            });
    let (own, base): (Vec<_>, Vec<_>) =
        with_member.partition(|(definition, _)| revision.owns(definition));
    let is_like = |ours: &Field, theirs: &Field| {
        revision.resolve(&ours.ty) == revision.resolve(&theirs.ty)
            && ours.presence == theirs.presence
    };
    let fitting = own
        .iter()
        .filter(|(_, ours)| base.iter().any(|(_, theirs)| is_like(ours, theirs)));
    let names: Vec<_> = fitting
        .map(|(definition, _)| ident(&definition.rust_name))
        .collect();
    (!names.is_empty()).then(|| quote!(#(#names),*))
}

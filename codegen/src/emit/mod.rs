//! The last stage: one emitter for each output.
//! It uses `model`, and from `input` only what quotes a schema in the docs.

mod constructors;
mod conversions;
mod docs;
mod extension;
mod families;
mod flattened;
mod lints;
mod messages;
mod methods;
mod module;
mod needs;
mod newcomers;
mod output;
mod passages;
mod payloads;
mod read;
mod renames;
mod requests;
mod revisions;
mod rounds;
mod shapes;
mod tokens;
mod types;
mod write;

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use crate::model::{self, Definition, LintedMember, Method, Revision};
use crate::{Error, Files};
pub use docs::code;
pub use output::HEADER;
use output::Output;
pub use passages::{PASSAGES, fill_passage};
use tokens::ident;

pub fn all(
    revisions: &[Revision],
    extensions: &[Revision],
    methods: &[Method],
    lints: &[LintedMember],
) -> Result<Files, Error> {
    let mut output = Output::default();
    for revision in revisions {
        revision_files(&mut output, revision, revisions, methods)?;
    }
    let mut oldest_first = Vec::from_iter(revisions);
    oldest_first.sort_by_key(|revision| &revision.name);
    let (modules, ext) = (
        revisions::modules(revisions),
        extension::root_module(extensions),
    );
    for (file, tokens) in [
        ("extensions", extension::facts(extensions)),
        ("families", families::markers(revisions)),
        ("lints", lints::emit(lints)),
        (
            "meta_keys",
            revisions::meta_keys(&model::meta_keys(&oldest_first)?),
        ),
        ("methods", methods::emit(methods)),
        ("modules", quote!(#modules #ext)),
        ("renames", renames::emit(&oldest_first)),
        ("versions", revisions::versions(&oldest_first)),
    ] {
        output.rust(&format!("revisions/{file}.rs"), tokens)?;
    }
    extension::files(&mut output, extensions)?;
    output.markdown(
        "revisions.md",
        &revisions::page(&Vec::from_iter(oldest_first.into_iter().rev())),
    );
    Ok(output.into_files())
}

/// The types, and how each is read and written, in a file for each topic.
fn type_files(output: &mut Output, revision: &Revision, folder: &str) -> Result<(), Error> {
    let path = |file: &str| format!("{folder}/{file}");
    let mut topics: BTreeMap<&str, Vec<&Definition>> = BTreeMap::new();
    for definition in revision.own() {
        topics
            .entry(&definition.topic)
            .or_default()
            .push(definition);
    }
    type Emitter = fn(&Revision, &Definition) -> Result<TokenStream, Error>;
    let by_topic: [(&str, &str, Emitter, TokenStream); 3] = [
        (
            "types",
            "The types and their constructors.",
            types::emit,
            quote!(),
        ),
        (
            "read",
            "How each type is read.",
            read::emit,
            quote!(
                use crate::syntax::read::{self, Read as _};
            ),
        ),
        (
            "write",
            "How each type is written.",
            write::emit,
            quote!(
                use crate::syntax::write::{self, Write as _};
            ),
        ),
    ];
    for (part, summary, emit, imports) in by_topic {
        let mut modules = Vec::new();
        for (topic, definitions) in &topics {
            let items = definitions
                .iter()
                .map(|definition| emit(revision, definition));
            let items: TokenStream = items.collect::<Result<_, _>>()?;
            if !items.is_empty() {
                output.rust(
                    &path(&format!("{part}/{topic}.rs")),
                    quote!(use super::super::*; #imports #items),
                )?;
                modules.push(ident(topic));
            }
        }
        let summary = format!(" {summary}");
        let exports = (part == "types").then(|| quote!(#(pub use #modules::*;)*));
        output.rust(
            &path(&format!("{part}/mod.rs")),
            quote!(#![doc = #summary] #(mod #modules;)* #exports),
        )?;
    }
    Ok(())
}

fn revision_files(
    output: &mut Output,
    revision: &Revision,
    all: &[Revision],
    methods: &[Method],
) -> Result<(), Error> {
    let folder = format!("v{}", revision.feature());
    let path = |file: &str| format!("{folder}/{file}");
    type_files(output, revision, &folder)?;
    let rounds = model::rounds(revision, methods);
    output.rust(&path("conversions.rs"), conversions::emit(revision))?;
    output.rust(&path("shapes.rs"), shapes::emit(revision))?;
    output.rust(&path("families.rs"), families::emit(revision, all, &rounds))?;
    if !revision.sides.is_empty() {
        output.rust(&path("payloads.rs"), payloads::emit(revision, all, &rounds))?;
        output.rust(&path("needs.rs"), needs::emit(revision, methods))?;
        output.rust(&path("messages.rs"), messages::emit(revision))?;
    }
    output.rust(&path("mod.rs"), module::emit(revision, all, &rounds))
}

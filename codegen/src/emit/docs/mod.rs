//! Doc comments. A schema's text is parsed as Markdown and written out again in a form that
//! cannot become code, a doctest, HTML or a broken link.

mod links;
mod markdown;

use proc_macro2::TokenStream;
use quote::quote;
use serde_json::Value;

use crate::input::document::without_descriptions;
use crate::model::Revision;

/// Our own Markdown, as doc attributes.
pub fn own(text: &str) -> TokenStream {
    let lines = text
        .lines()
        .map(|line| format!(" {line}").trim_end().to_owned());
    quote!(#(#[doc = #lines])*)
}

/// A schema's description as safe Markdown, or `fallback` where it has none.
pub fn prose(revision: &Revision, description: Option<&str>, fallback: &str) -> String {
    let safe = description.map(|text| {
        let linked = links::expand(revision, &printable(text));
        markdown::rewrite(&linked, &|target| links::exists(revision, target))
    });
    safe.filter(|text| !text.is_empty())
        .unwrap_or_else(|| fallback.to_owned())
}

/// A schema's key or string as inline code.
pub fn code(text: &str) -> String {
    markdown::code_span(&printable(text).replace('\n', " "))
}

/// The schema in a folded block. Its descriptions stand in the docs already.
pub fn schema_block(schema: &Value) -> String {
    // No line of pretty JSON can start with a fence, since strings keep their quotes and escapes.
    let json = printable(&format!("{:#}", without_descriptions(schema)));
    format!("<details><summary>JSON schema</summary>\n\n```json\n{json}\n```\n\n</details>")
}

/// Without the characters that rustc refuses in a comment or that hide what a line says.
fn printable(text: &str) -> String {
    let shown = |character: char| match character {
        '\n' => "\n".to_owned(),
        '\r' => "\n".to_owned(),
        '\t' => "    ".to_owned(),
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ if character.is_control() => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

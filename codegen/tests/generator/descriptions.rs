//! No description can leave its doc comment, or become a doctest, HTML or a broken link.

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, Options, Parser, Tag};
use quote::ToTokens;
use serde_json::{Map, Value, json};

use crate::support::{assert_has, inputs, items, object, output, strings};

const PIECES: &[&str] = &[
    "*/",
    "/*",
    "/**",
    "//!",
    "\"]",
    "`",
    "``",
    "```",
    "````",
    "`````rust",
    "~~~",
    "~~~~ rust",
    "    ",
    "\t",
    " ",
    "\n",
    "\n",
    "\n\n",
    "\n\n    ",
    "\r",
    "\r\n",
    "\0",
    "\u{85}",
    "\u{a0}",
    "\u{2028}",
    "\u{202e}",
    "\u{2066}",
    "&#x202e;",
    "&#13;",
    "&#10;",
    "&#9;",
    "&#32;",
    "&#96;",
    "&lt;",
    "panic!()",
    "word",
    "é",
    "- ",
    "* ",
    "1. ",
    "10) ",
    "> ",
    "# ",
    "---",
    "===",
    "*",
    "**",
    "_",
    "~~",
    "\\",
    "|",
    "|-|",
    "!",
    "[",
    "]",
    "(",
    ")",
    ":",
    "[gone]",
    "[`Gone`]",
    "[^1]",
    "[ ] ",
    "[a]: b",
    "[a](gone)",
    "](",
    "[a](rust:Gone)",
    "[a](javascript:b)",
    "![a](https://example.com/a)",
    "https://example.com/a",
    "<https://example.com>",
    "<script>",
    "</details>",
    "<!--",
    "Vec<T>",
    "{@link ",
    "}",
    "{@link Gone}",
    "{@link Target}",
    "{@link Target.name}",
    "{@link Target.gone}",
];

/// Each description on a member, and the Markdown that rustdoc would see for it.
fn docs(descriptions: &[String]) -> Vec<String> {
    let members = descriptions.iter().enumerate().map(|(index, text)| {
        (
            format!("m{index:02}"),
            json!({ "type": "string", "description": text }),
        )
    });
    let owner = object(Value::from(members.collect::<Map<_, _>>()));
    let output = output(&inputs(
        &json!({ "Owner": owner, "Target": strings(["name"]) }),
    ));
    let file = syn::parse_file(&output["generated/src/v1/types/common.rs"]).unwrap();
    let mut structs = file.items.into_iter().filter_map(|item| match item {
        syn::Item::Struct(item) => Some(item),
        _ => None,
    });
    let fields = structs.next().unwrap().fields;
    assert_eq!(
        fields.len(),
        descriptions.len() + 1,
        "Owner's fields: {descriptions:?}"
    );
    let markdown = |field: &syn::Field| {
        let lines = field.attrs.iter().map(|attribute| {
            let value = &attribute.meta.require_name_value().unwrap().value;
            let line = syn::parse2::<syn::LitStr>(value.to_token_stream())
                .unwrap()
                .value();
            line.strip_prefix(' ').unwrap_or(&line).to_owned() + "\n"
        });
        lines.collect()
    };
    fields
        .iter()
        .take(descriptions.len())
        .map(markdown)
        .collect()
}

/// What rustc or rustdoc would refuse, run or warn of.
fn danger(markdown: &str) -> Option<String> {
    let is_hidden = |character: &char| {
        let is_bidi = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        is_bidi || (character.is_control() && *character != '\n')
    };
    if let Some(hidden) = markdown.chars().find(is_hidden) {
        return Some(format!("{hidden:?}"));
    }
    let as_rustdoc = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    let as_item = |link: BrokenLink<'_>| Some((link.reference.replace('`', "").into(), "".into()));
    let mut events = Parser::new_with_broken_link_callback(markdown, as_rustdoc, Some(as_item));
    let found = events.find(|event| match event {
        Event::Start(Tag::CodeBlock(kind)) => *kind != CodeBlockKind::Fenced("text".into()),
        Event::Start(Tag::Link { dest_url, .. }) => {
            !dest_url.starts_with("https://") && !["Target", "Target::name"].contains(&&**dest_url)
        }
        Event::Start(Tag::Image { .. } | Tag::FootnoteDefinition(_))
        | Event::Html(_)
        | Event::InlineHtml(_) => true,
        _ => false,
    });
    found.map(|event| format!("{event:?}"))
}

fn assert_harmless(descriptions: &[String]) {
    for batch in descriptions.chunks(64) {
        for (text, markdown) in batch.iter().zip(docs(batch)) {
            assert_eq!(danger(&markdown), None, "{text:?} became {markdown:?}");
        }
    }
}

#[test]
fn known_tricks_are_harmless() {
    let tricks = [
        "```\npanic!()\n```",
        "`````rust\n```\npanic!()\n```\n`````",
        "~~~\npanic!()",
        "Text.\n\n    panic!()",
        "Text.\n\n\tpanic!()",
        "- item\n\n      panic!()",
        "> ```\n> panic!()",
        "*/ fn main() {} /*\r```\rpanic!()",
        "a\u{202e}b",
        "<script>alert(1)</script> Vec<T>",
        "[gone] and [`Gone`]",
        "[a](gone.md)",
        "![a](https://example.com/a.png)",
    ];
    for trick in tricks {
        assert!(danger(trick).is_some(), "{trick:?} is no trick");
    }
    assert_harmless(&tricks.map(str::to_owned));
}

#[test]
fn random_mixtures_are_harmless() {
    let mut random = fastrand::Rng::with_seed(1);
    let mixture = |_| {
        (0..random.usize(1..14))
            .map(|_| PIECES[random.usize(..PIECES.len())])
            .collect()
    };
    assert_harmless(&(0..4000).map(mixture).collect::<Vec<String>>());
}

#[test]
fn what_a_description_says_survives() {
    let (texts, expected): (Vec<String>, Vec<&str>) = [
        ("See {@link Target}.", "See [`Target`].\n"),
        ("{@link Target.name}", "[`Target.name`](Target::name)\n"),
        ("{@link Targettools/call}", "[`tools/call`](Target)\n"),
        ("{@link Gone}", "`Gone`\n"),
        (
            "[Spec](/specification)",
            "[Spec](https://modelcontextprotocol.io/specification)\n",
        ),
        ("At https://example.com/a.", "At <https://example.com/a>.\n"),
        (
            "A `Vec<T>`, *not* Vec<T>.",
            "A `Vec<T>`, *not* Vec\\<T\\>.\n",
        ),
        ("Either:\n- one\n- two", "Either:\n\n- one\n- two\n"),
        ("```json\n{}\n```", "```text\n{}\n```\n"),
        (" ", "The member `m09`.\n"),
    ]
    .map(|(text, expected)| (text.to_owned(), expected))
    .into_iter()
    .unzip();
    assert_eq!(docs(&texts), expected);
}

#[test]
fn keys_values_and_the_folded_schema_are_harmless() {
    let trick = "a\n```\n*/ <b>[c]\r\u{202e}";
    let mut owner = strings([trick]);
    owner["default"] = trick.into();
    let output = output(&inputs(
        &json!({ "Listed": { "enum": [trick] }, "Owner": owner }),
    ));
    for name in ["Listed", "Owner"] {
        assert_has(
            &output,
            "/types/",
            name,
            "<summary>JSON schema</summary>\n///\n/// ```json",
        );
        let items = items(&output, "/types/", name);
        let lines = items
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix("///"));
        // Less what the generator itself puts there.
        let ours = ["<details>", "</details>", "[`Self::"];
        let lines = lines.filter(|line| !ours.iter().any(|markup| line.contains(markup)));
        let markdown = lines
            .collect::<Vec<_>>()
            .join("\n")
            .replacen("```json", "```text", 1);
        assert_eq!(danger(&markdown), None, "{name}: {markdown}");
    }
}

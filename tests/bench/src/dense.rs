//! Input that takes the most memory for its size, and the peak heap of each kind of work on it.

use std::hint::black_box;

use anyhow::Result;
use mcp_wire::{Converter, Convertible, Decode, Decoder, MessageFamily, ProtocolVersion, Validate};
use mcp_wire::{ServerMessage, v2025_11_25};

pub const WORKS: [&str; 6] = [
    "decode",
    "decode, heap limit 4×",
    "`validate()`",
    "`==`",
    "`encode`",
    "text to text",
];

/// `count` items. One past a power of two is the worst count for a list that doubles.
fn list(item: &str, count: usize) -> String {
    format!("[{}]", vec![item; count + 1].join(","))
}

/// A `7.0` can be spelt otherwise so that `==` cannot compare the text.
fn inputs() -> Vec<(&'static str, String)> {
    let result = |members: String| format!(r#"{{"jsonrpc":"2.0","id":1,"result":{{{members}}}}}"#);
    let free = |list: String| {
        result(format!(
            r#""content":[],"structuredContent":{{"a":{list},"b":7.0}}"#
        ))
    };
    let tool = |members: String| result(format!(r#""tools":[{{"name":"",{members}}}]"#));
    let nested = "[".repeat(120) + "0" + &"]".repeat(120);
    let hints = format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{{"maxTokens":1,"messages":[],"modelPreferences":{{"hints":{}}}}}}}"#,
        list(r#"{"":0}"#, 1 << 19)
    );
    let annotated = |audience| {
        format!(r#"{{"type":"text","text":"","annotations":{{"audience":{audience}}}}}"#)
    };
    vec![
        (
            "empty strings",
            result(format!(
                r#""completion":{{"values":{}}}"#,
                list(r#""""#, 1 << 20)
            )),
        ),
        ("empty strings, free-form", free(list(r#""""#, 1 << 20))),
        ("nested lists, free-form", free(list(&nested, 1 << 13))),
        (
            "tools with only a name",
            result(format!(r#""tools":{}"#, list(r#"{"name":""}"#, 1 << 18))),
        ),
        (
            "blocks of an unknown type",
            result(format!(r#""content":{}"#, list(r#"{"type":""}"#, 1 << 18))),
        ),
        ("form fields with no type", form(1 << 18)),
        ("model hints with one unknown member", hints),
        (
            "unknown roles",
            result(format!(
                r#""content":[{}]"#,
                annotated(list(r#""""#, 1 << 20))
            )),
        ),
        (
            "icons with only a source",
            tool(format!(r#""icons":{}"#, list(r#"{"src":""}"#, 1 << 18))),
        ),
    ]
}

/// Input for which only a legacy schema has a rule.
fn legacy_input() -> (&'static str, String) {
    let schema = format!(r#"{{"type":"object","required":{}}}"#, list("0", 1 << 20));
    let tools = format!(r#"[{{"name":"","inputSchema":{schema}}}]"#);
    let text = format!(r#"{{"jsonrpc":"2.0","id":1,"result":{{"tools":{tools}}}}}"#);
    ("numbers in a 2025-11-25 schema's `required`", text)
}

/// A form of `count` empty fields with short names.
fn form(count: usize) -> String {
    let letter = |digit: usize| char::from(b'a' + (digit % 26) as u8);
    let name = |index: usize| [1, 26, 676, 17_576].map(|place| letter(index / place));
    let fields: Vec<_> = (0..=count)
        .map(|index| format!(r#""{}":{{}}"#, String::from_iter(name(index))))
        .collect();
    let schema = format!(
        r#"{{"type":"object","properties":{{{}}}}}"#,
        fields.join(",")
    );
    let params = format!(r#"{{"message":"","requestedSchema":{schema}}}"#);
    format!(r#"{{"jsonrpc":"2.0","id":1,"method":"elicitation/create","params":{params}}}"#)
}

/// Runs a piece of work and gives its peak heap in bytes.
type Peak = fn(&dyn Fn()) -> u64;

fn peaks<M>(text: &str, to: &ProtocolVersion, peak: Peak) -> Result<[f64; WORKS.len()]>
where
    M: Convertible<Family: MessageFamily> + Decode + Validate + PartialEq,
{
    let transcode = |text: &str| Converter::exact().transcode::<M::Family>(text, &M::VERSION, to);
    // Work may leave an index behind in a value, so each gets a fresh one.
    let on_fresh = |work: &dyn Fn(&M, &M)| -> Result<u64> {
        let (message, other) = (
            M::from_json(text)?,
            M::from_json(&text.replace("7.0", "7"))?,
        );
        Ok(peak(&|| work(&message, &other)))
    };
    // A space makes it a line that is decoded first, which is the worse case.
    let spaced = text.replacen(':', ": ", 1);
    transcode(&spaced)?;
    let bounded = Decoder::new().with_max_heap_bytes(4 * text.len());
    let peaks = [
        peak(&|| drop(black_box(M::from_json(text)))),
        peak(&|| drop(black_box(bounded.decode::<M>(text)))),
        on_fresh(&|message, _| drop(black_box(message.validate())))?,
        on_fresh(&|message, other| assert!(message == other))?,
        on_fresh(&|message, _| assert!(to.encode(message).is_ok()))?,
        peak(&|| drop(black_box(transcode(&spaced)))),
    ];
    Ok(peaks.map(|bytes| bytes as f64 / text.len() as f64))
}

/// For each input, the peak heap of each of [`WORKS`] as a multiple of its size.
pub fn measure(peak: Peak) -> Result<Vec<(&'static str, [f64; WORKS.len()])>> {
    let (legacy, modern) = (ProtocolVersion::V2025_11_25, ProtocolVersion::V2026_07_28);
    let mut rows = Vec::new();
    for (name, text) in inputs() {
        rows.push((name, peaks::<ServerMessage>(&text, &legacy, peak)?));
    }
    let (name, text) = legacy_input();
    rows.push((
        name,
        peaks::<v2025_11_25::ServerMessage>(&text, &modern, peak)?,
    ));
    Ok(rows)
}

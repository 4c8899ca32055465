//! Input that takes the most memory for its size, and the peak heap of each kind of work on it.

use std::hint::black_box;

use anyhow::{Result, ensure};
use mcp_wire::{Converter, ProtocolVersion, ServerMessage, Validate, family};

pub const WORKS: [&str; 5] = ["decode", "`validate()`", "`==`", "`encode`", "text to text"];

/// `count` items. One past a power of two is the worst count for a list that doubles.
fn list(item: &str, count: usize) -> String {
    format!("[{}]", vec![item; count + 1].join(","))
}

/// Each message has a `7.0`, which can be spelt otherwise so that `==` cannot compare the text.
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

/// For each input, the peak heap of each of [`WORKS`] as a multiple of its size. `peak` runs a piece of work.
pub fn measure(peak: impl Fn(&dyn Fn()) -> u64) -> Result<Vec<(&'static str, [f64; 5])>> {
    let (legacy, modern) = (ProtocolVersion::V2025_11_25, ProtocolVersion::V2026_07_28);
    let mut rows = Vec::new();
    for (name, text) in inputs() {
        let decoded = || text.parse::<ServerMessage>();
        let transcode =
            || Converter::exact().transcode::<family::ServerMessage>(&text, &modern, &legacy);
        let respelt = || text.replace("7.0", "7").parse::<ServerMessage>();
        let (checked, other) = (decoded()?, respelt()?);
        ensure!(
            checked == other && legacy.encode(&checked).is_ok() && transcode().is_ok(),
            "{name} failed"
        );
        // Work may leave an index behind in a value, so each gets a fresh one.
        let on_fresh = |work: &dyn Fn(&ServerMessage, &ServerMessage)| -> Result<u64> {
            let (message, other) = (decoded()?, respelt()?);
            Ok(peak(&|| work(&message, &other)))
        };
        let peaks = [
            peak(&|| drop(black_box(decoded()))),
            on_fresh(&|message, _| drop(black_box(message.validate())))?,
            on_fresh(&|message, other| _ = black_box(message == other))?,
            on_fresh(&|message, _| drop(black_box(legacy.encode(message))))?,
            peak(&|| drop(black_box(transcode()))),
        ];
        rows.push((name, peaks.map(|bytes| bytes as f64 / text.len() as f64)));
    }
    Ok(rows)
}

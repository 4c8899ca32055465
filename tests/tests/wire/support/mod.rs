pub mod catalogue;
#[cfg(feature = "oracle")]
pub mod draw;
#[cfg(feature = "oracle")]
pub mod oracle;
#[cfg(feature = "oracle")]
pub mod refusals;

use std::sync::LazyLock;

use mcp_wire::LegacySession;
use serde::Serialize;
use serde_json::{Value, json};

/// What a modern request's `_meta` must hold.
pub const META: &str = r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;

/// The session of a client `c` that has no capabilities.
pub static SESSION: LazyLock<LegacySession> = LazyLock::new(|| {
    use mcp_wire::v2025_11_25::*;
    let hello = InitializeRequestParams::new(
        ClientCapabilities::new(),
        Implementation::new("c", "1"),
        PROTOCOL_VERSION,
    );
    LegacySession::new(hello).unwrap().value
});

/// A request with id 7 that is valid in every revision if `members` are.
pub fn request(method: &str, members: &str) -> String {
    let comma = if members.is_empty() { "" } else { "," };
    format!(r#"{{"jsonrpc":"2.0","id":7,"method":"{method}","params":{{{META}{comma}{members}}}}}"#)
}

pub fn response(result: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":7,"result":{result}}}"#)
}

pub fn text(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

pub fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|cause| panic!("{cause}: {text}"))
}

pub fn written(value: &impl Serialize) -> Value {
    parsed(&text(value))
}

/// With one spelling for each number, so that `7.0` equals `7`.
pub fn by_value(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_i64() || number.is_u64() => value.clone(),
        Value::Number(number) => match number.as_f64() {
            Some(float) if float.fract() == 0.0 && float.abs() < 1e18 => json!(float as i64),
            float => json!(float),
        },
        Value::Array(items) => items.iter().map(by_value).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| (key, by_value(value)))
            .collect(),
        other => other.clone(),
    }
}

#[track_caller]
pub fn assert_same(actual: &str, expected: &str, context: &str) {
    assert!(!actual.contains('\n'), "{context}: not one line: {actual}");
    assert_eq!(
        by_value(&parsed(actual)),
        by_value(&parsed(expected)),
        "{context}"
    );
}

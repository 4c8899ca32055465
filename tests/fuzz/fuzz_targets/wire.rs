//! No panic, no hang, decode, encode, decode is stable, and the sessions keep their promises.

#![no_main]

mod sessions;
mod streamable;
mod toolkit;

use std::fmt::Debug;

use mcp_wire::http::{self, ParamHeaders};
use mcp_wire::{
    ConvertTo, Converter, Convertible, Decode, DecodeError, Decoder, Envelope, JsonObject,
    JsonValue, LegacySession, McpResponse, MessageFamily, RequestId, RpcError, Validate,
    v2024_11_05, v2025_03_26, v2025_06_18, v2025_11_25, v2026_07_28,
};
use serde::Serialize;
use serde::de::IgnoredAny;

fn assert_one_line(line: &str) {
    assert!(!line.contains(['\n', '\r']), "{line}");
    serde_json::from_str::<IgnoredAny>(line).unwrap();
}

fn encode(value: &impl Serialize) -> String {
    let line = serde_json::to_string(value).unwrap();
    assert_one_line(&line);
    line
}

fn assert_stable<T: Decode + Serialize + PartialEq + Debug>(value: &T) {
    let line = encode(value);
    assert_eq!(&T::from_json(&line).unwrap(), value, "{line}");
}

fn assert_answerable(error: &DecodeError) {
    assert!(error.path().is_empty() || error.path().starts_with('/'));
    assert_stable(&error.to_response());
}

fn decode<T: Decode + Serialize + PartialEq + Debug>(bytes: &[u8]) -> Option<T> {
    let decoded = Decoder::new().decode_slice(bytes);
    decoded
        .inspect(assert_stable)
        .inspect_err(assert_answerable)
        .ok()
}

fn convert<T: Decode + Serialize + PartialEq + Debug>(value: impl ConvertTo<T>) {
    if let Ok(converted) = value.convert() {
        assert_stable(&converted.value);
    }
}

/// A line converts exactly when its message does, and what comes out is a message of the target.
fn transcode<A, B>(bytes: &[u8])
where
    A: Convertible<Family: MessageFamily> + Decode,
    B: Convertible<Family = A::Family> + Decode,
{
    let Ok(line) = std::str::from_utf8(bytes) else {
        return;
    };
    for converter in [Converter::exact(), Converter::with_stand_ins()] {
        let direct = converter.transcode::<A::Family>(line, &A::VERSION, &B::VERSION);
        let message = A::from_json(line).ok();
        let typed = message.and_then(|message| converter.encode(&message, &B::VERSION).ok());
        assert_eq!(direct.is_ok(), typed.is_some(), "{line}");
        if let Ok(converted) = direct {
            assert!(!converted.value.contains(['\n', '\r']), "{line}");
            assert!(B::from_json(&converted.value).is_ok(), "{line}");
        }
    }
}

macro_rules! messages {
    ($bytes:expr, $from:ident => $($to:ident),*) => {
        $(transcode::<$from::ClientMessage, $to::ClientMessage>($bytes);)*
        $(transcode::<$from::ServerMessage, $to::ServerMessage>($bytes);)*
        if let Some(message) = decode::<$from::ClientMessage>($bytes) {
            drop(message.validate());
            $(convert::<$to::ClientMessage>(&message);)*
        }
        if let Some(message) = decode::<$from::ServerMessage>($bytes) {
            drop(message.validate());
            $(convert::<$to::ServerMessage>(&message);)*
        }
    };
}

fn legacy_session(bytes: &[u8]) -> Option<()> {
    use v2025_11_25::*;
    let ClientMessage::Request(message) = ClientMessage::from_slice(bytes).ok()? else {
        return None;
    };
    let hello = match &message.request {
        RequestFromClient::InitializeRequest(hello) => hello.params.clone(),
        _ => InitializeRequestParams::new(
            ClientCapabilities::new(),
            Implementation::new("c", "1"),
            PROTOCOL_VERSION,
        ),
    };
    let session = LegacySession::new(hello).ok()?.value;
    assert_stable::<v2026_07_28::RequestFromClient>(&session.convert(message.request).ok()?.value);
    Some(())
}

fn envelope(bytes: &[u8]) {
    let Ok(envelope) = Envelope::from_slice(bytes).inspect_err(assert_answerable) else {
        return;
    };
    if let Ok(message) = envelope.decode::<v2026_07_28::ClientMessage>() {
        assert_eq!(
            (envelope.kind(), envelope.request_id(), envelope.method()),
            (message.kind(), message.request_id(), message.method())
        );
    }
    let id = RequestId::from("\"up\"");
    if let Ok(line) = envelope.forward_as(&id) {
        let forwarded = Envelope::parse(&line).unwrap();
        let payload = envelope.payload().map(|it| it.replace(['\n', '\r'], " "));
        assert_eq!(
            (forwarded.request_id(), forwarded.payload()),
            (Some(&id), payload.as_deref())
        );
    }
    for (_, value) in http::request_headers(&envelope, &ParamHeaders::none()).unwrap_or_default() {
        assert!(
            value
                .bytes()
                .all(|byte| byte == b'\t' || (b' '..=b'~').contains(&byte)),
            "{value:?}"
        );
    }
}

fn free_form(bytes: &[u8]) {
    let ours = Decoder::new().decode_slice::<JsonValue>(bytes);
    if let Ok(text) = str::from_utf8(bytes) {
        let theirs =
            serde_json::from_str::<IgnoredAny>(text.strip_prefix('\u{feff}').unwrap_or(text));
        match &ours {
            Ok(_) => assert!(theirs.is_ok()),
            Err(error) => assert!(theirs.is_err() || error.code() == RpcError::INVALID_REQUEST),
        }
    }
    let Ok(value) = ours else { return };
    assert_stable(&value);
    drop((
        value.parse::<serde_json::Value>(),
        serde_json::Value::from(&value),
        value.as_f64(),
        value.as_i64(),
    ));
    if let Ok(pretty) = serde_json::to_string_pretty(&value) {
        assert_eq!(pretty.parse(), Ok(value.clone()));
    }
    if let Some(elements) = value.to_array() {
        assert_eq!(JsonValue::from(elements), value);
    }
    if let Some(object) = value.to_object() {
        assert_eq!(
            JsonValue::from(object.into_iter().collect::<JsonObject>()),
            value
        );
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    messages!(bytes, v2026_07_28 => v2025_11_25, v2024_11_05);
    messages!(bytes, v2025_11_25 => v2026_07_28, v2025_06_18);
    messages!(bytes, v2025_06_18 => v2025_11_25, v2025_03_26);
    messages!(bytes, v2025_03_26 => v2026_07_28);
    messages!(bytes, v2024_11_05 => v2025_06_18);
    decode::<McpResponse<v2026_07_28::CallToolOutcome>>(bytes);
    decode::<McpResponse<v2025_11_25::CallToolOutcome>>(bytes);
    if let Ok(batch) = v2025_03_26::ClientMessages::from_slice(bytes) {
        for element in batch.into_vec() {
            element.map_or_else(
                |error| assert_answerable(&error),
                |message| assert_stable(&message),
            );
        }
    }
    legacy_session(bytes);
    envelope(bytes);
    free_form(bytes);
    sessions::play(bytes);
    streamable::play(bytes);
    toolkit::play(bytes);
});

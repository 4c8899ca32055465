//! Conversion and validation, beside our own decode and encode of the same message.

use std::fmt::Display;

use anyhow::{Result, ensure};
use mcp_wire::{ClientMessage, Converter, Convertible, Decode, LegacySession, MessageFamily};
use mcp_wire::{ProtocolVersion, ServerMessage, Validate, v2025_11_25 as old};
use serde_json::{Value, json};

use crate::messages::{Kind, Message};
use crate::subjects::{Jobs, Subject, job, keeps_strings};

const LEGACY: ProtocolVersion = old::PROTOCOL_VERSION;
const MODERN: ProtocolVersion = mcp_wire::PROTOCOL_VERSION;

/// A legacy revision has no input-required result, so the request in it is what gets converted.
pub fn sayable(message: &Message) -> Message {
    let requests = message.value["result"]["inputRequests"].as_object();
    let Some(request) = requests.and_then(|requests| requests.values().next()) else {
        return message.clone();
    };
    let (id, method, params) = (&message.value["id"], &request["method"], &request["params"]);
    let value = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
    Message {
        text: value.to_string(),
        value,
        ..message.clone()
    }
}

pub fn jobs(message: &Message) -> Result<Jobs> {
    match message.kind {
        Kind::CallToolRequest => jobs_of::<ClientMessage>(message),
        _ => jobs_of::<ServerMessage>(message),
    }
}

/// It has every string but those in `_meta`, and nothing that only 2026-07-28 has.
fn is_legacy(line: &str, message: &Message) -> Result<()> {
    let is_modern = line.contains("resultType") || line.contains("io.modelcontextprotocol/");
    ensure!(!is_modern, "it was not converted");
    keeps_payload(line, message)
}

fn keeps_payload(line: &str, message: &Message) -> Result<()> {
    let mut message = message.clone();
    for payload in ["params", "result"] {
        if let Some(Value::Object(members)) = message.value.get_mut(payload) {
            members.remove("_meta");
        }
    }
    keeps_strings(line, &message)
}

fn session() -> Result<LegacySession> {
    let hello = r#"{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{"form":{}}},
        "clientInfo":{"name":"console","version":"0.9.1"}}"#;
    Ok(LegacySession::new(old::InitializeRequestParams::from_json(hello)?)?.value)
}

fn jobs_of<M>(message: &Message) -> Result<Jobs>
where
    M: Convertible<Family: MessageFamily> + Decode + Validate + Display + Clone + 'static,
{
    let typed = M::from_json(&message.text)?;
    let (again, legacy, session) = (typed.clone(), LEGACY.encode(&typed)?.value, session()?);
    let round_trip = |text: &str| Ok(M::from_json(text)?.to_string());
    let encode = move |_: &str| Ok(LEGACY.encode(&typed)?.value);
    let down = |text: &str| {
        Ok(Converter::exact()
            .transcode::<M::Family>(text, &MODERN, &LEGACY)?
            .value)
    };
    let up = move |_: &str| {
        let converter = Converter::exact().in_session(&session);
        Ok(converter
            .transcode::<M::Family>(&legacy, &LEGACY, &MODERN)?
            .value)
    };
    let validate = move |_: &str| Ok(again.validate());
    let is_modern = |line: &String, message: &Message| {
        ensure!(M::from_json(line)?.validate().is_empty(), "it is not valid");
        keeps_payload(line, message)
    };
    Ok(vec![
        (
            Subject::RoundTrip,
            job(round_trip, |line, message| keeps_strings(line, message)),
        ),
        (
            Subject::EncodeForLegacy,
            job(encode, |line, message| is_legacy(line, message)),
        ),
        (
            Subject::TextDown,
            job(down, |line, message| is_legacy(line, message)),
        ),
        (Subject::TextUp, job(up, is_modern)),
        (
            Subject::Validate,
            job(validate, |found, _| {
                ensure!(found.is_empty(), "it found {found:?}");
                Ok(())
            }),
        ),
    ])
}

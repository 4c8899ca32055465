//! The cases where a right shape would say something else, and the stand-ins.

mod capabilities;
mod corpus;
mod errors;
mod losses;
mod questions;
mod requests;
mod stand_ins;
mod tools;

use mcp_wire::{ChangeKind, Conversion, ConvertTo, Converted, Converter, Decode, DecodeError};
use mcp_wire::{LegacySession, ProtocolVersion, RpcError, family};
use mcp_wire::{v2025_06_18 as v3, v2025_11_25 as v4, v2026_07_28 as v5};
use serde_json::{Value, json};

use crate::support::catalogue::revision;
use crate::support::{SESSION, assert_same, parsed, request, response, written};

const V1: &str = "2024-11-05";
const V2: &str = "2025-03-26";
const V3: &str = "2025-06-18";
const V4: &str = "2025-11-25";
const V5: &str = "2026-07-28";

type Outcome = Result<Conversion<String>, DecodeError>;

fn from_server(converter: Converter<'_>, line: &str, from: &str, to: &str) -> Outcome {
    converter.transcode::<family::ServerMessage>(line, &from.into(), &to.into())
}

fn from_client(line: &str, from: &str, to: &str) -> Outcome {
    let converter = Converter::exact().in_session(&SESSION);
    converter.transcode::<family::ClientMessage>(line, &from.into(), &to.into())
}

/// The part at `pointer`, and the losses.
fn part(outcome: Outcome, pointer: &str) -> (Value, Vec<String>) {
    let conversion = outcome.unwrap();
    let losses = conversion.losses().map(|loss| loss.path.clone()).collect();
    let part = parsed(&conversion.value).pointer(pointer).cloned();
    (part.unwrap_or_default(), losses)
}

fn result(converter: Converter<'_>, result: Value, from: &str, to: &str) -> (Value, Vec<String>) {
    part(
        from_server(converter, &response(&result.to_string()), from, to),
        "/result",
    )
}

fn exact(source: Value, from: &str, to: &str) -> (Value, Vec<String>) {
    result(Converter::exact(), source, from, to)
}

fn losses<const N: usize>(value: Value, paths: [&str; N]) -> (Value, Vec<String>) {
    (value, paths.map(str::to_owned).into())
}

fn call(method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).to_string()
}

fn sampling(content: Value) -> Value {
    json!({"maxTokens": 9, "messages": [{"role": "user", "content": content}]})
}

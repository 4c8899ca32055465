//! How each library does each piece of work, and the check that it really did.

use std::cell::OnceCell;
use std::fmt::{Debug, Display};
use std::hint::black_box;

use anyhow::{Result, bail, ensure};
use mcp_wire::{self as wire, McpRequest};
use rmcp::model as rmcp;
use rust_mcp_schema::{self as schema, schema_utils};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_mcp_types::protocol as tower;

use crate::messages::{Kind, Message};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Ours,
    OursThroughSerde,
    RustMcpSchema,
    Rmcp,
    Tower,
    Value,
    Sonic,
    Scan,
    RoundTrip,
    EncodeForLegacy,
    TextDown,
    TextUp,
    Validate,
}

impl Subject {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ours => "mcp-wire",
            Self::RustMcpSchema => "rust-mcp-schema",
            Self::Rmcp => "rmcp",
            Self::Tower => "tower-mcp-types",
            Self::Value => "Value",
            Self::Sonic => "sonic-rs",
            Self::Scan => "bare scan",
            Self::OursThroughSerde => "mcp-wire through serde_json",
            Self::RoundTrip => "decode and encode",
            Self::EncodeForLegacy => "encode for 2025-11-25",
            Self::TextDown => "text to text, down",
            Self::TextUp => "text to text, up",
            Self::Validate => "validate",
        }
    }

    pub fn is_rival(self) -> bool {
        matches!(self, Self::RustMcpSchema | Self::Rmcp | Self::Tower)
    }

    /// Whether a wrong outcome is a fault of ours.
    pub fn is_ours(self) -> bool {
        !self.is_rival() && !matches!(self, Self::Value | Self::Sonic | Self::Scan)
    }
}

/// One subject's way to do a piece of work.
pub trait Job {
    /// Does the work and drops its outcome.
    fn run(&self, text: &str);
    fn check(&self, message: &Message) -> Result<()>;
}

pub type Check<T> = fn(&T, &Message) -> Result<()>;

impl<T, F: Fn(&str) -> Result<T>> Job for (F, Check<T>) {
    fn run(&self, text: &str) {
        drop(black_box(self.0(black_box(text))));
    }

    fn check(&self, message: &Message) -> Result<()> {
        self.1(&self.0(&message.text)?, message)
    }
}

pub type Jobs = Vec<(Subject, Box<dyn Job>)>;

pub fn job<T: 'static>(
    work: impl Fn(&str) -> Result<T> + 'static,
    check: Check<T>,
) -> Box<dyn Job> {
    Box::new((work, check))
}

fn from_str<T: DeserializeOwned>(text: &str) -> Result<T> {
    Ok(serde_json::from_str(text)?)
}

/// All the subjects name their variants after the specification's types.
fn is_right_variant(decoded: &impl Debug, message: &Message) -> Result<()> {
    let kind = message.kind;
    ensure!(
        format!("{decoded:?}").contains(&format!("{kind:?}(")),
        "it is no {kind:?}"
    );
    Ok(())
}

/// Rivals leave out or add defaults, so only the strings are compared.
pub fn keeps_strings(encoded: &str, message: &Message) -> Result<()> {
    fn strings(value: &Value) -> Vec<&str> {
        match value {
            Value::String(text) => vec![text],
            Value::Array(elements) => elements.iter().flat_map(strings).collect(),
            Value::Object(members) => members.values().flat_map(strings).collect(),
            _ => Vec::new(),
        }
    }
    let output = serde_json::from_str(encoded)?;
    let output = strings(&output);
    // Not every rival keeps the cache hints and `resultType`.
    let is_optional = |text| ["complete", "public", "private"].contains(text);
    match strings(&message.value)
        .iter()
        .find(|text| !output.contains(text) && !is_optional(text))
    {
        Some(lost) => bail!("it lost {lost:.40}"),
        None => Ok(()),
    }
}

fn is_whole(decoded: &impl Serialize, message: &Message) -> Result<()> {
    keeps_strings(&serde_json::to_string(decoded)?, message)
}

/// Applies `$job` to each subject's function that reads a message enum.
macro_rules! for_enums {
    ($message:expr, $job:ident) => {
        match $message.kind {
            Kind::CallToolRequest => vec![
                (
                    Subject::Ours,
                    $job(|text| Ok(text.parse::<wire::ClientMessage>()?)),
                ),
                (
                    Subject::RustMcpSchema,
                    $job(from_str::<schema_utils::ClientMessage>),
                ),
                (Subject::Rmcp, $job(from_str::<rmcp::ClientJsonRpcMessage>)),
            ],
            _ => vec![
                (
                    Subject::Ours,
                    $job(|text| Ok(text.parse::<wire::ServerMessage>()?)),
                ),
                (
                    Subject::RustMcpSchema,
                    $job(from_str::<schema_utils::ServerMessage>),
                ),
                (Subject::Rmcp, $job(from_str::<rmcp::ServerJsonRpcMessage>)),
            ],
        }
    };
}

pub fn decode(message: &Message) -> Jobs {
    fn decoding<T: Debug + 'static>(read: fn(&str) -> Result<T>) -> Box<dyn Job> {
        job(read, is_right_variant)
    }
    for_enums!(message, decoding)
}

pub fn round_trip(message: &Message) -> Jobs {
    fn again<T: Serialize + 'static>(read: fn(&str) -> Result<T>) -> Box<dyn Job> {
        let work = move |text: &str| Ok(serde_json::to_string(&read(text)?)?);
        job(work, |encoded, message| keeps_strings(encoded, message))
    }
    for_enums!(message, again)
}

/// Encodes a message that was decoded beforehand. A rival that cannot decode it fails its check.
pub fn encode(message: &Message) -> Result<Jobs> {
    fn display<T: wire::Decode + Display + 'static>(text: &str) -> Result<Box<dyn Job>> {
        let decoded = T::from_json(text)?;
        let work = move |_: &str| Ok(decoded.to_string());
        Ok(job(work, |encoded, message| {
            keeps_strings(encoded, message)
        }))
    }
    fn serialize<T: Serialize + 'static>(read: fn(&str) -> Result<T>) -> Box<dyn Job> {
        let decoded = OnceCell::new();
        let work = move |text: &str| match decoded.get_or_init(|| read(text)) {
            Ok(decoded) => Ok(serde_json::to_string(decoded)?),
            Err(error) => bail!("{error}"),
        };
        job(work, |encoded, message| keeps_strings(encoded, message))
    }
    let ours = match message.kind {
        Kind::CallToolRequest => display::<wire::ClientMessage>(&message.text)?,
        _ => display::<wire::ServerMessage>(&message.text)?,
    };
    let through_serde = for_enums!(message, serialize).into_iter();
    let through_serde = through_serde.map(|(subject, job)| match subject {
        Subject::Ours => (Subject::OursThroughSerde, job),
        rival => (rival, job),
    });
    let tree: sonic_rs::Value = sonic_rs::from_str(&message.text)?;
    let sonic = job(
        move |_: &str| Ok(sonic_rs::to_string(&tree)?),
        |encoded, message| keeps_strings(encoded, message),
    );
    let jobs = [(Subject::Ours, ours), (Subject::Sonic, sonic)];
    Ok(jobs.into_iter().chain(through_serde).collect())
}

/// The fastest untyped tree that we know of. It uses `unsafe` and SIMD.
pub fn sonic() -> (Subject, Box<dyn Job>) {
    let work = |text: &str| Ok(sonic_rs::from_str::<sonic_rs::Value>(text)?);
    let check: Check<_> = |tree, message| keeps_strings(&sonic_rs::to_string(tree)?, message);
    (Subject::Sonic, job(work, check))
}

pub fn value() -> (Subject, Box<dyn Job>) {
    (Subject::Value, job(from_str::<Value>, is_whole))
}

pub fn scan() -> (Subject, Box<dyn Job>) {
    (
        Subject::Scan,
        job(from_str::<IgnoredAny>, |IgnoredAny, _| Ok(())),
    )
}

pub fn envelope() -> (Subject, Box<dyn Job>) {
    let work = |text: &str| {
        let envelope = black_box(wire::Envelope::parse(text)?);
        Ok((envelope.request_id().is_some(), envelope.target().is_some()))
    };
    let check: Check<_> = |found, Message { value, .. }| {
        let expected = (!value["id"].is_null(), value["params"]["name"].is_string());
        ensure!(*found == expected, "it missed the id or the target");
        Ok(())
    };
    (Subject::Ours, job(work, check))
}

pub fn refusal() -> (Subject, Box<dyn Job>) {
    let work = |text: &str| Ok(text.parse::<wire::ClientMessage>().err());
    let check: Check<Option<wire::DecodeError>> = |error, _| {
        let is_exact = |error: &wire::DecodeError| {
            error.request_id().is_some() && error.path() == "/params/requestState"
        };
        ensure!(error.as_ref().is_some_and(is_exact), "it gave {error:?}");
        Ok(())
    };
    (Subject::Ours, job(work, check))
}

/// The cheapest envelope that a rival's user can write around a payload of known type.
#[derive(Deserialize, Serialize)]
struct Told<T> {
    jsonrpc: Version,
    id: Option<u64>,
    method: Option<Method>,
    #[serde(alias = "params")]
    result: T,
}

#[derive(Deserialize, Serialize)]
enum Version {
    #[serde(rename = "2.0")]
    Two,
}

#[derive(Deserialize, Serialize)]
enum Method {
    #[serde(rename = "tools/call")]
    Call,
    #[serde(rename = "notifications/progress")]
    Progress,
}

pub fn known_type(message: &Message) -> Jobs {
    macro_rules! told {
        ($ours:expr, $schema:ident, $rmcp:ident, $tower:ident) => {
            vec![
                (Subject::Ours, job(|text| Ok($ours(text)?), is_whole)),
                (
                    Subject::RustMcpSchema,
                    job(from_str::<Told<schema::$schema>>, is_whole),
                ),
                (Subject::Rmcp, job(from_str::<Told<rmcp::$rmcp>>, is_whole)),
                (
                    Subject::Tower,
                    job(from_str::<Told<tower::$tower>>, is_whole),
                ),
            ]
        };
    }
    // Ours needs no telling for a request or notification: the method says it.
    match message.kind {
        Kind::CallToolRequest => told!(
            str::parse::<wire::ClientMessage>,
            CallToolRequestParams,
            CallToolRequestParams,
            CallToolParams
        ),
        Kind::ProgressNotification => told!(
            str::parse::<wire::ServerMessage>,
            ProgressNotificationParams,
            ProgressNotificationParam,
            ProgressParams
        ),
        Kind::CallToolResult => told!(
            wire::CallToolRequest::parse_response,
            CallToolResult,
            CallToolResult,
            CallToolResult
        ),
        Kind::InputRequiredResult => told!(
            wire::CallToolRequest::parse_response,
            InputRequiredResult,
            InputRequiredResult,
            InputRequiredResult
        ),
        Kind::ListResourcesResult => told!(
            wire::ListResourcesRequest::parse_response,
            ListResourcesResult,
            ListResourcesResult,
            ListResourcesResult
        ),
        Kind::ListToolsResult => told!(
            wire::ListToolsRequest::parse_response,
            ListToolsResult,
            ListToolsResult,
            ListToolsResult
        ),
    }
}

/// Our slowest way in, beside the rivals' fastest.
pub fn through_serde(message: &Message) -> Jobs {
    let ours = match message.kind {
        Kind::CallToolRequest => job(from_str::<wire::ClientMessage>, is_right_variant),
        _ => job(from_str::<wire::ServerMessage>, is_right_variant),
    };
    let mut jobs = known_type(message);
    jobs.retain(|(subject, _)| subject.is_rival());
    jobs.insert(0, (Subject::Ours, ours));
    jobs
}

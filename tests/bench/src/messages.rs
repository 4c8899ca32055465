//! The messages that are measured.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use serde_json::Value;

use crate::samples::Samples;

/// The payloads for which every subject has a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    CallToolRequest,
    ProgressNotification,
    CallToolResult,
    InputRequiredResult,
    ListResourcesResult,
    ListToolsResult,
}

#[derive(Clone)]
pub struct Message {
    pub name: String,
    pub kind: Kind,
    pub text: String,
    pub value: Value,
}

impl Message {
    fn new(name: &str, value: Value) -> Result<Self> {
        let result = &value["result"];
        let kind = match value["method"].as_str() {
            Some("tools/call") => Kind::CallToolRequest,
            Some("notifications/progress") => Kind::ProgressNotification,
            _ if result["resultType"] == "input_required" => Kind::InputRequiredResult,
            _ if result["content"].is_array() => Kind::CallToolResult,
            _ if result["resources"].is_array() => Kind::ListResourcesResult,
            _ if result["tools"].is_array() => Kind::ListToolsResult,
            _ => bail!(
                "{name}: not a tool call, its answer, progress, or a list of tools or resources"
            ),
        };
        Ok(Self {
            name: name.to_owned(),
            kind,
            text: value.to_string(),
            value,
        })
    }

    /// The same message with the keys of every object in random order.
    pub fn shuffled(&self, seed: u64) -> Self {
        let text = shuffle(&self.value, &mut Rng::with_seed(seed)).to_string();
        Self {
            text,
            ..self.clone()
        }
    }
}

fn shuffle(value: &Value, rng: &mut Rng) -> Value {
    match value {
        Value::Array(elements) => elements
            .iter()
            .map(|element| shuffle(element, rng))
            .collect(),
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            rng.shuffle(&mut members);
            members
                .into_iter()
                .map(|(key, value)| (key, shuffle(value, rng)))
                .collect()
        }
        scalar => scalar.clone(),
    }
}

fn named<const N: usize>(values: [(&str, Value); N]) -> Result<Vec<Message>> {
    values
        .into_iter()
        .map(|(name, value)| Message::new(name, value))
        .collect()
}

pub fn usual() -> Result<Vec<Message>> {
    let mut samples = Samples::new();
    named([
        ("call", samples.call()),
        ("elicit", samples.elicit()),
        ("image", samples.image(400_000)),
        ("progress", samples.progress()),
        ("resources", samples.resources()),
        ("structured", samples.structured()),
        ("text", samples.text()),
        ("tools", samples.tools(50)),
    ])
}

/// Pairs of a size and ten times it.
pub fn large() -> Result<Vec<Message>> {
    let mut samples = Samples::new();
    named([
        ("image 1 MB", samples.image(1_000_000)),
        ("image 10 MB", samples.image(10_000_000)),
        ("1,000 tools", samples.tools(1_000)),
        ("10,000 tools", samples.tools(10_000)),
        ("10,000 unknown members", samples.unknown_members(10_000)),
        ("100,000 unknown members", samples.unknown_members(100_000)),
    ])
}

pub fn faulty() -> Result<Vec<Message>> {
    let mut samples = Samples::new();
    named([
        ("fault after 1 MB", samples.late_fault(1_000_000)),
        ("fault after 10 MB", samples.late_fault(10_000_000)),
    ])
}

pub fn in_folder(folder: &Path) -> Result<Vec<Message>> {
    let read = |path: &Path| -> Result<Message> {
        let text = fs::read_to_string(path)?;
        let text = text.trim_start_matches('\u{feff}');
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let message = Message::new(&name, serde_json::from_str(text)?)?;
        Ok(Message {
            text: text.to_owned(),
            ..message
        })
    };
    let mut messages = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let path = entry?.path();
        if path
            .extension()
            .is_some_and(|extension| extension == "json")
        {
            messages.push(read(&path).with_context(|| path.display().to_string())?);
        }
    }
    ensure!(
        !messages.is_empty(),
        "{} has no `.json` file",
        folder.display()
    );
    messages.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(messages)
}

//! The command line.

use std::ffi::OsString;
use std::process::Command;

use mcp_wire::v2026_07_28::*;

use crate::Fallible;

const USAGE: &str =
    "usage: host [--root DIR]... [--parallel] [--call TOOL JSON]... (URL | COMMAND [ARGUMENT...])";

pub struct Options {
    pub roots: Vec<Root>,
    pub is_parallel: bool,
    pub calls: Vec<(String, JsonObject)>,
    pub target: Target,
}

pub enum Target {
    Url(String),
    Command(Box<Command>),
}

impl Options {
    pub fn parse(mut words: impl Iterator<Item = OsString>) -> Fallible<Self> {
        let (mut roots, mut is_parallel, mut calls) = (Vec::new(), false, Vec::new());
        let target = loop {
            let word = words.next().ok_or(USAGE)?;
            let mut value = || {
                words
                    .next()
                    .and_then(|it| it.into_string().ok())
                    .ok_or(USAGE)
            };
            match &*word.to_string_lossy() {
                "--root" => roots.push(root(&value()?)?),
                "--parallel" => is_parallel = true,
                "--call" => {
                    let (tool, json) = (value()?, value()?);
                    let arguments = (json.parse())
                        .map_err(|error| format!("the arguments of {tool:?}: {error}"))?;
                    calls.push((tool, arguments));
                }
                option if option.starts_with('-') => return Err(USAGE.into()),
                url if url.contains("://") => match words.next() {
                    None => break Target::Url(url.to_owned()),
                    Some(_) => return Err(USAGE.into()),
                },
                _ => {
                    let mut command = Command::new(&word);
                    command.args(words);
                    break Target::Command(Box::new(command));
                }
            }
        };
        Ok(Self {
            roots,
            is_parallel,
            calls,
            target,
        })
    }
}

fn root(folder: &str) -> Fallible<Root> {
    let path = std::fs::canonicalize(folder).map_err(|error| format!("{folder}: {error}"))?;
    Ok(Root::from_path(path).ok_or("a root must have a Unicode path")?)
}

//! The one pair whose members move: `InitializeResult` and `DiscoverResult`.

use super::rewrite::{META, Rewrite, Rewritten};
use crate::json::{Members, Node};
use crate::message::{Era, ProtocolVersion};
use crate::shape::{Object, Shape};

const SERVER_INFO: &str = "serverInfo";
const SERVER_INFO_IN_META: &str = "io.modelcontextprotocol/serverInfo";
const VERSION: &str = "protocolVersion";
const VERSIONS: &str = "supportedVersions";

pub fn rewrite<'a>(
    rewrite: &mut Rewrite<'a>,
    members: Members<'a>,
    from: &Object,
    to: &Object,
) -> Rewritten<Members<'a>> {
    match (from.name, to.name) {
        ("InitializeResult", "DiscoverResult") => to_discovery(rewrite, members, from, to),
        ("DiscoverResult", "InitializeResult") => to_initialize(rewrite, members, from, to),
        _ => rewrite.object(members, from, to),
    }
}

fn take<'a>(members: &mut Members<'a>, key: &str) -> Option<Node<'a>> {
    let position = members.iter().position(|(found, _)| found == key)?;
    Some(members.remove(position).1)
}

fn take_meta<'a>(members: &mut Members<'a>) -> Members<'a> {
    match take(members, META) {
        Some(Node::Object(meta)) => meta,
        _ => Vec::new(),
    }
}

fn shape_at(object: &Object, keys: &[&str]) -> &'static Shape {
    let Some((first, rest)) = keys.split_first() else {
        return &Shape::Any;
    };
    match object.member(first).map(|member| member.shape) {
        Some(Shape::Object(inner)) if !rest.is_empty() => shape_at(inner, rest),
        shape => shape.unwrap_or(&Shape::Any),
    }
}

/// Sets a member that has moved. A vendor's member of that name gives way.
fn put<'a>(
    rewrite: &mut Rewrite<'a>,
    members: &mut Members<'a>,
    key: &'static str,
    value: Node<'a>,
) {
    if take(members, key).is_some() {
        rewrite.at(key, Rewrite::note_dropped);
    }
    members.push((key.into(), value));
}

fn to_discovery<'a>(
    rewrite: &mut Rewrite<'a>,
    mut members: Members<'a>,
    from: &Object,
    to: &Object,
) -> Rewritten<Members<'a>> {
    let version = take(&mut members, VERSION);
    let info = take(&mut members, SERVER_INFO).unwrap_or(Node::Null);
    let shapes = (
        shape_at(from, &[SERVER_INFO]),
        shape_at(to, &[META, SERVER_INFO_IN_META]),
    );
    let info = rewrite.at(SERVER_INFO, |rewrite| {
        rewrite.value(info, shapes.0, shapes.1)
    })?;
    let mut output = rewrite.object(members, from, to)?;
    let mut meta = take_meta(&mut output);
    rewrite.at(META, |rewrite| {
        put(rewrite, &mut meta, SERVER_INFO_IN_META, info)
    });
    output.push((META.into(), Node::Object(meta)));
    put(
        rewrite,
        &mut output,
        VERSIONS,
        Node::Array(version.into_iter().collect()),
    );
    Ok(output)
}

fn to_initialize<'a>(
    rewrite: &mut Rewrite<'a>,
    mut members: Members<'a>,
    from: &Object,
    to: &Object,
) -> Rewritten<Members<'a>> {
    let version = answer(rewrite, take(&mut members, VERSIONS));
    let mut meta = take_meta(&mut members);
    let shapes = (
        shape_at(from, &[META, SERVER_INFO_IN_META]),
        shape_at(to, &[SERVER_INFO]),
    );
    let info = rewrite.at(META, |rewrite| {
        rewrite.at(SERVER_INFO_IN_META, |rewrite| {
            match take(&mut meta, SERVER_INFO_IN_META) {
                Some(info) => rewrite.value(info, shapes.0, shapes.1),
                None => Err(rewrite.cannot_say("`initialize` needs the server's name and version")),
            }
        })
    })?;
    if !meta.is_empty() {
        members.push((META.into(), Node::Object(meta)));
    }
    let mut output = rewrite.object(members, from, to)?;
    put(rewrite, &mut output, SERVER_INFO, info);
    put(rewrite, &mut output, VERSION, version);
    Ok(output)
}

/// The version for `initialize` to answer with: a sole legacy one, or else the target's own.
fn answer<'a>(rewrite: &mut Rewrite<'a>, versions: Option<Node<'a>>) -> Node<'a> {
    let is_modern = |version: &str| ProtocolVersion::from(version).era() == Some(Era::Modern);
    if let Some(Node::Array(versions)) = versions {
        if let [only] = versions.as_slice() {
            if !only.as_str().is_some_and(|version| is_modern(&version)) {
                return only.clone();
            }
        }
    }
    rewrite.at(VERSIONS, Rewrite::note_dropped);
    Node::String(rewrite.target_json)
}

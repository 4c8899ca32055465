//! The envelope, and which shapes its payload has.

use super::objects::{Pair, Tally};
use super::{Halt, Rewrite, Step, Trust};
use crate::convert::tables::{Sender, Tables};
use crate::json::{Cursor, Key, ObjectText};
use crate::message::{Era, RpcError};
use crate::shape::{
    FREE_OBJECT, Object, Path, STRING, Shape, Shaped, is_short_integer, optional, required,
};

/// A call whose method the revision lacks.
static CUSTOM: Object = Object::plain(
    "",
    &[
        required("method", &STRING),
        optional("params", &FREE_OBJECT),
    ],
);

const JSONRPC: u8 = 1;
const ID: u8 = 2;
const METHOD: u8 = 4;
const PARAMS: u8 = 8;
const RESULT: u8 = 16;
const ERROR: u8 = 32;

#[derive(Clone, Copy)]
struct Call {
    pair: Pair<'static>,
    trust: Trust,
    /// The source reads it as free-form JSON and the target as a type, so the source excuses no flaw.
    is_strict: bool,
    is_request: bool,
}

/// JSON-RPC gives an error whose request is not known the id `null`. Later revisions leave it out.
pub fn add_missing_id(message: &mut String) {
    let mut keys = Cursor::new(message).members().map(|(key, _)| key);
    if !keys.any(|key| key.is("id") || key.is("method")) {
        let mut members = ObjectText::of(message);
        members.set("id", "null");
        *message = members.into_text();
    }
}

impl Rewrite<'_> {
    /// A whole message. Without a sender it must be a response.
    pub(super) fn message(&mut self, json: &mut Cursor<'_>, sender: Option<Sender>) -> Step {
        let (start, mut met, mut call, mut tally) = (*json, 0, None, Tally::of(*json));
        if json.peek() != b'{' {
            return Err(Halt::Unclean);
        }
        json.enter()?;
        self.out.push('{');
        while let Some(key) = json.next_key()? {
            let part = match key.spelling() {
                b"jsonrpc" => JSONRPC,
                b"id" => ID,
                b"method" => METHOD,
                b"params" => PARAMS,
                b"result" => RESULT,
                b"error" => ERROR,
                _ => 0,
            };
            if met & part != 0 || !is_usual(part, *json) {
                self.require_checked()?;
            }
            met |= part;
            if call.is_none() && matches!(part, METHOD | PARAMS) {
                let method = if part == METHOD {
                    Some(*json)
                } else {
                    start.get("method")
                };
                if let Some((method, sender)) = method.and_then(Cursor::string).zip(sender) {
                    let has_id = || met & ID != 0 || start.get("id").is_some();
                    call = Some(self.call(&method, sender, has_id, &Path::Root)?);
                }
            }
            match (part, call) {
                (METHOD | PARAMS, Some(call)) => {
                    self.within(call, |this| {
                        this.member(json, &key, call.pair, &mut tally, &Path::Root)
                    })?;
                }
                _ => self.frame_member(json, &key, part, sender)?,
            }
        }
        let is_whole = match call {
            Some(call) => {
                self.within(call, |this| {
                    this.fill(&start, call.pair, &mut tally, 1, &Path::Root)
                })?;
                met & !PARAMS == JSONRPC | METHOD | if call.is_request { ID } else { 0 }
            }
            None => met == JSONRPC | ID | RESULT || met & !ID == JSONRPC | ERROR,
        };
        if !is_whole {
            self.require_checked()?;
        }
        if met & (ID | ERROR) == ERROR && self.plan.target.error_needs_id {
            self.push_member("id", "null");
        }
        self.close('}');
        Ok(())
    }

    fn frame_member(
        &mut self,
        json: &mut Cursor<'_>,
        key: &Key<'_>,
        part: u8,
        sender: Option<Sender>,
    ) -> Step {
        let path = &Path::Key(&Path::Root, key);
        self.push_key(key);
        match part {
            RESULT => {
                let (from, to) = self.results(sender, path)?;
                self.value(json, from, to, path)?;
            }
            ERROR => self.value(json, RpcError::SHAPE, RpcError::SHAPE, path)?,
            _ if json.peek() == b'"' => self.string(json, json.offset())?,
            _ => self.out.push_str(json.skip()?),
        }
        self.out.push(',');
        Ok(())
    }

    fn results(
        &mut self,
        sender: Option<Sender>,
        path: &Path<'_>,
    ) -> Step<(&'static Shape, &'static Shape)> {
        let (source, target) = (self.plan.source, self.plan.target);
        let method = match (self.plan.answers, sender) {
            (None, Some(sender)) => {
                return Ok((source.side(sender).results, target.side(sender).results));
            }
            (method, _) => method.unwrap_or_default(),
        };
        let from = self.plan.source_answer().shape;
        match target.answer(method, source) {
            Some(answer) => Ok((from, answer.shape)),
            None if std::ptr::eq(from, source.custom_answer.shape) => {
                Ok((from, target.custom_answer.shape))
            }
            None => self.has_no(path, &format!("answer to {method}")),
        }
    }

    fn call(
        &mut self,
        method: &str,
        sender: Sender,
        has_id: impl FnOnce() -> bool,
        path: &Path<'_>,
    ) -> Step<Call> {
        let (source, target) = (self.plan.source, self.plan.target);
        let (ours, theirs) = (source.side(sender), target.side(sender));
        let (from, is_request) = match ours.request(method) {
            Some(request) => (Some(request), true),
            None => match ours.notification(method) {
                Some(notification) => (Some(notification), false),
                None => (None, has_id()),
            },
        };
        let method = target.method_for(method, source);
        let (known, is_other_kind, kind) = match (is_request, theirs.request(method)) {
            (true, None) => (None, theirs.notification(method).is_some(), "such request"),
            (true, request) => (request, false, ""),
            (false, other) => (
                theirs.notification(method),
                other.is_some(),
                "such notification",
            ),
        };
        // Only a client's request carries the protocol's keys in its `_meta`, and only a modern one.
        let has_keys = |tables: &Tables| {
            let is_modern = tables.version.era() == Some(Era::Modern);
            is_modern && is_request && sender == Sender::Client && !std::ptr::eq(source, target)
        };
        let is_strict = from.is_none() && known.is_some();
        let to = match (known, from) {
            (Some(to), _) => to,
            (None, Some(from)) => return self.has_no(&Path::Name(path, "method"), from.name),
            (None, None) if is_other_kind => return self.has_no(&Path::Name(path, "method"), kind),
            (None, None) if has_keys(source) || has_keys(target) => target.custom_request,
            (None, None) => &CUSTOM,
        };
        let (from, trust) = match from {
            Some(from) => (from, self.trust),
            None if has_keys(source) => (source.custom_request, Trust::Free),
            None => (&CUSTOM, self.trust),
        };
        let pair = Pair { from, to };
        Ok(Call {
            pair,
            trust,
            is_strict,
            is_request,
        })
    }

    fn within(&mut self, call: Call, walk: impl FnOnce(&mut Self) -> Step) -> Step {
        let outer = self.is_strict;
        self.is_strict |= call.is_strict;
        let outcome = self.with_trust(call.trust, walk);
        self.is_strict = outer;
        outcome
    }

    pub(super) fn params(&mut self, json: &mut Cursor<'_>) -> Step {
        let method = self.plan.answers.unwrap_or_default();
        let call = self.call(method, Sender::Client, || true, &Path::Root)?;
        let shape = |object: &Object| Some(object.member("params")?.shape);
        let shapes = shape(call.pair.from).zip(shape(call.pair.to));
        let (from, to) = shapes.filter(|_| call.is_request).ok_or(Halt::Unclean)?;
        let path = &Path::Name(&Path::Root, "params");
        self.within(call, |this| this.value(json, from, to, path))
    }

    /// A client's custom request without its envelope.
    pub(super) fn custom_request(
        &mut self,
        json: &mut Cursor<'_>,
        method: &str,
        path: &Path<'_>,
    ) -> Step {
        let call = self.call(method, Sender::Client, || true, path)?;
        let Pair { from, to } = call.pair;
        self.within(call, |this| this.object(json, from, to, path))
    }
}

/// Whether a member of the envelope is one that needs no tolerance.
fn is_usual(part: u8, mut value: Cursor<'_>) -> bool {
    match (part, value.peek()) {
        (JSONRPC, _) => value.starts_with(r#""2.0""#),
        (ID, b'"') | (PARAMS | RESULT | ERROR, b'{') => true,
        (ID, _) => value
            .skip()
            .is_ok_and(|id| is_short_integer(id) && id != "-0"),
        (METHOD, b'"') => value.skip_string().is_ok_and(|is_plain| is_plain),
        _ => false,
    }
}

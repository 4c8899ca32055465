//! Reads the members around a payload, in any order, and holds JSON-RPC's rules for them.

use std::borrow::Cow;
use std::ops::Range;

use super::{RequestId, RpcError, rules};
use crate::json::{JsonObject, JsonValue};
use crate::syntax::read::{Layout, Mark, Object, Problem, Reader, Step};

pub const LAYOUT: Layout = Layout {
    keys: &["jsonrpc", "id", "method", "params", "result", "error"],
    required: 1,
};

/// What to do with a payload, with the cursor at its value.
pub trait Payload<'a> {
    fn params(&mut self, method: &str, reader: &mut Reader<'a>) -> Step;
    fn result(&mut self, reader: &mut Reader<'a>) -> Step;
}

#[derive(Clone, Debug)]
pub enum Head<'a> {
    Request(RequestId, Cow<'a, str>),
    Notification(Cow<'a, str>),
    Result(RequestId),
    Error(Option<RequestId>, Box<RpcError>),
}

pub struct Frame<'a> {
    pub head: Head<'a>,
    /// Where the value of `id` stands, if there is one.
    pub id_span: Option<Range<usize>>,
    pub extra: JsonObject,
}

#[derive(Default)]
struct Members<'a> {
    id: Option<RequestId>,
    id_span: Option<Range<usize>>,
    method: Option<Cow<'a, str>>,
    /// `params` that came ahead of `method`.
    early_params: Option<Mark>,
    has_result: bool,
    error: Option<Box<RpcError>>,
    /// The first `method`, `result` or `error`, to blame if none has a value other than `null`.
    first_kind: Option<(usize, &'static str)>,
    extra: JsonObject,
}

pub fn read<'a>(reader: &mut Reader<'a>, payload: &mut dyn Payload<'a>) -> Step<Frame<'a>> {
    let start = reader.mark().at;
    if reader.peek() != b'{' {
        return reader.expected("an object");
    }
    let mut members = Members::default();
    let mut object = reader.object(&LAYOUT)?;
    while let Some(key) = object.next_key()? {
        members.read(key, &mut object, payload)?;
    }
    object.finish()?;
    if let Some(params) = members.early_params {
        let end = reader.mark();
        reader.seek(params);
        match &members.method {
            Some(method) => payload.params(method, reader)?,
            None => drop(members.extra.insert("params", reader.value::<JsonValue>()?)),
        }
        reader.seek(end);
    }
    members.into_frame(reader, start)
}

impl<'a> Members<'a> {
    #[inline]
    fn read(
        &mut self,
        key: &str,
        object: &mut Object<'_, 'a>,
        payload: &mut dyn Payload<'a>,
    ) -> Step {
        match key {
            "jsonrpc" => object.constant(0, "2.0")?,
            "id" => {
                let start = object.reader.mark().at;
                object.member(1, &mut self.id)?;
                self.id_span = Some(start..object.reader.offset());
            }
            "method" => {
                self.note_kind(object.reader, "a string");
                if object.claim_unless_null(2)? {
                    self.method = Some(object.reader.string()?);
                }
            }
            "params" => match (object.claim_unless_null(3)?, &self.method) {
                (false, _) => {}
                (true, Some(method)) => payload.params(method, object.reader)?,
                (true, None) => {
                    self.early_params = Some(object.reader.mark());
                    object.reader.skip()?;
                }
            },
            "result" => {
                self.note_kind(object.reader, "an object");
                self.has_result = object.claim_unless_null(4)?;
                if self.has_result {
                    payload.result(object.reader)?;
                }
            }
            "error" => {
                self.note_kind(object.reader, "an object");
                object.member(5, &mut self.error)?;
            }
            _ => object.unknown(&mut self.extra)?,
        }
        Ok(())
    }

    #[inline]
    fn note_kind(&mut self, reader: &mut Reader<'a>, expected: &'static str) {
        self.first_kind.get_or_insert((reader.mark().at, expected));
    }

    #[inline]
    fn into_frame(self, reader: &mut Reader<'a>, start: usize) -> Step<Frame<'a>> {
        let no_id = |reader: &mut Reader<'a>| match &self.id_span {
            Some(null) => reader.fail_at(null.start, Problem::Expected("a string or an integer")),
            None => reader.fail_at(start, Problem::Missing("id")),
        };
        let head = match (self.method, self.has_result, self.error, self.id) {
            (Some(method), false, None, Some(id)) => Head::Request(id, method),
            (Some(method), false, None, None) if self.id_span.is_none() => {
                Head::Notification(method)
            }
            (None, true, None, Some(id)) => Head::Result(id),
            (None, false, Some(error), id) => Head::Error(id, error),
            (Some(_), false, None, None) | (None, true, None, None) => return no_id(reader),
            (None, false, None, _) => {
                return match self.first_kind {
                    Some((null, expected)) => reader.fail_at(null, Problem::Expected(expected)),
                    None => reader.fail_at(start, rules::NO_KIND),
                };
            }
            _ => return reader.fail_at(start, rules::TWO_KINDS),
        };
        Ok(Frame {
            head,
            id_span: self.id_span,
            extra: self.extra,
        })
    }
}

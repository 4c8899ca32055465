//! Reads the members around a payload, in any order, and holds JSON-RPC's rules for them.

use std::borrow::Cow;
use std::ops::Range;

use super::{RequestId, RpcError, rules};
use crate::json::{JsonObject, JsonValue};
use crate::syntax::read::{Layout, Mark, Members, Object, Problem, Read, Reader, Step, key};

pub static LAYOUT: Layout = Layout::new(
    &[
        key("jsonrpc"),
        key("id"),
        key("method"),
        key("params"),
        key("result"),
        key("error"),
    ],
    1 << JSONRPC,
);

const JSONRPC: usize = 0;
const ID: usize = 1;
const METHOD: usize = 2;
const PARAMS: usize = 3;
const RESULT: usize = 4;
const ERROR: usize = 5;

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
struct Found<'a> {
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

/// Inlined, as a frame is large to move.
#[inline(always)]
pub fn read<'a>(reader: &mut Reader<'a>, payload: &mut dyn Payload<'a>) -> Step<Frame<'a>> {
    let start = reader.mark().at;
    let mut found = Found::default();
    found.read_all(reader, payload)?;
    found.into_frame(reader, start)
}

impl<'a> Members<'a> for (&mut Found<'a>, &mut (dyn Payload<'a> + '_)) {
    fn read_member(&mut self, index: usize, object: &mut Object<'_, 'a>) -> Step {
        self.0.read(index, object, self.1)
    }
}

impl<'a> Found<'a> {
    fn read_all(&mut self, reader: &mut Reader<'a>, payload: &mut dyn Payload<'a>) -> Step {
        if reader.peek() != b'{' {
            return reader.expected("an object");
        }
        reader.object(&LAYOUT, &mut (&mut *self, &mut *payload))?;
        if let Some(params) = self.early_params {
            let end = reader.mark();
            reader.seek(params);
            match &self.method {
                Some(method) => payload.params(method, reader)?,
                None => drop(self.extra.insert("params", reader.value::<JsonValue>()?)),
            }
            reader.seek(end);
        }
        Ok(())
    }

    #[inline]
    fn read(
        &mut self,
        index: usize,
        object: &mut Object<'_, 'a>,
        payload: &mut dyn Payload<'a>,
    ) -> Step {
        match index {
            JSONRPC => object.constant("2.0")?,
            ID => {
                let start = object.reader.mark().at;
                self.id.read(object.reader)?;
                self.id_span = Some(start..object.reader.offset());
            }
            METHOD => {
                self.note_kind(object.reader, "a string");
                if !object.reader.null() {
                    self.method = Some(object.reader.string()?);
                }
            }
            PARAMS => match (!object.reader.null(), &self.method) {
                (false, _) => {}
                (true, Some(method)) => payload.params(method, object.reader)?,
                (true, None) => {
                    self.early_params = Some(object.reader.mark());
                    object.reader.skip()?;
                }
            },
            RESULT => {
                self.note_kind(object.reader, "an object");
                self.has_result = !object.reader.null();
                if self.has_result {
                    payload.result(object.reader)?;
                }
            }
            ERROR => {
                self.note_kind(object.reader, "an object");
                self.error.read(object.reader)?;
            }
            _ => object.unknown(&mut self.extra)?,
        }
        Ok(())
    }

    #[inline]
    fn note_kind(&mut self, reader: &mut Reader<'a>, expected: &'static str) {
        self.first_kind.get_or_insert((reader.mark().at, expected));
    }

    #[inline(always)]
    fn into_frame(self, reader: &mut Reader<'a>, start: usize) -> Step<Frame<'a>> {
        let no_id = |reader: &mut Reader<'a>| match &self.id_span {
            Some(null) => reader.fail_at(null.start, Problem::Expected("a string or an integer")),
            None => reader.fail_at(start, Problem::Missing("id")),
        };
        let head = match (self.method, self.has_result, self.error) {
            (Some(method), false, None) => match self.id {
                Some(id) => Head::Request(id, method),
                None if self.id_span.is_none() => Head::Notification(method),
                None => return no_id(reader),
            },
            (None, true, None) => match self.id {
                Some(id) => Head::Result(id),
                None => return no_id(reader),
            },
            (None, false, Some(error)) => Head::Error(self.id, error),
            (None, false, None) => {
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

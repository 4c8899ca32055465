//! A result of any type becomes a whole 2026-07-28 response.

use serde::Serialize;

use super::dialect::is_answered_at_once;
use super::limits::internal;
use super::requests::META;
use crate::convert::tables::Answer;
use crate::json::{JsonValue, ObjectText};
use crate::message::meta_keys::{SERVER_INFO, SUBSCRIPTION_ID};
use crate::message::{Decode, Decoder, Envelope, McpRequest, McpResponse, RequestId, RpcError};
use crate::shape::{Flaw, Handling, Member, Object, Presence, Shape};
use crate::syntax::read::{Reader, located, unquote};
use crate::syntax::write::{Unwritable, append_json, to_json};
use crate::v2026_07_28::families::TABLES;
use crate::v2026_07_28::{CallToolRequest, Implementation, RequestFromClient, ResultMetaObject};

const RESULT_TYPE: &str = "resultType";
pub(super) const TTL_MS: &str = "ttlMs";
pub(super) const CACHE_SCOPE: &str = "cacheScope";

/// Room for most responses.
const LINE_CAPACITY: usize = 1024;

/// What a result's `resultType` says.
#[derive(Debug, PartialEq)]
pub(super) enum ResultKind {
    Complete,
    InputRequired,
    /// An extension's, such as `task`.
    Other(String),
}

impl ResultKind {
    #[inline]
    fn named(name: &str) -> Self {
        match name {
            "complete" => Self::Complete,
            "input_required" => Self::InputRequired,
            other => Self::Other(other.to_owned()),
        }
    }

    pub fn is_task(&self) -> bool {
        matches!(self, Self::Other(name) if name == super::tasks::RESULT_TYPE)
    }

    /// Of a peer's whole response. Reading that says what else is wrong with it.
    pub fn of(response: &str) -> Self {
        let mut kind = Self::Complete;
        let mut in_result = |reader: &mut Reader<'_>, member: &str| {
            let start = reader.skip()?.start;
            if member == RESULT_TYPE && reader.since(start).starts_with('"') {
                kind = Self::named(&unquote(reader.since(start)));
            }
            Ok(())
        };
        _ = Reader::run(response, |reader| {
            reader.members(|reader, member| match &*member {
                "result" => reader.members(|reader, member| in_result(reader, &member)),
                _ => reader.skip().map(drop),
            })
        });
        kind
    }
}

/// The result in a peer's whole response.
pub(super) fn result_in(response: &str) -> Option<JsonValue> {
    payload_of(&Envelope::parse_with(&Decoder::UNLIMITED, response).ok()?)
}

/// A message's params or result.
pub(super) fn payload_of(message: &Envelope<'_>) -> Option<JsonValue> {
    Decoder::UNLIMITED.decode(message.payload()?).ok()
}

/// The method of a request, with what it returns.
#[derive(Clone)]
pub(super) enum Method {
    Core(&'static Answer),
    Custom(String),
}

impl Method {
    #[inline]
    pub fn named(name: &str) -> Self {
        let core = TABLES.answers.iter().find(|answer| answer.method == name);
        core.map_or_else(|| Self::Custom(name.to_owned()), Self::Core)
    }

    #[inline]
    pub fn of(request: &RequestFromClient) -> Self {
        match request {
            RequestFromClient::CustomRequest(custom) => Self::Custom(custom.method.clone()),
            core => Self::named(core.method()),
        }
    }

    #[inline]
    pub fn name(&self) -> &str {
        match self {
            Self::Core(answer) => answer.method,
            Self::Custom(name) => name,
        }
    }

    /// Whether an `InputRequiredResult` may answer it. For a user's own, the user knows.
    #[inline]
    pub fn has_rounds(&self) -> bool {
        match self {
            Self::Core(answer) => answer.has_rounds,
            Self::Custom(name) => !is_answered_at_once(name),
        }
    }

    /// Whether a task may answer it. For a user's own, the user knows.
    pub fn has_tasks(&self) -> bool {
        match self {
            Self::Core(answer) => answer.method == CallToolRequest::METHOD,
            Self::Custom(name) => !is_answered_at_once(name),
        }
    }

    pub fn has_cache_hints(&self) -> bool {
        match self {
            Self::Core(answer) => finished(answer).is_some_and(|it| it.member(TTL_MS).is_some()),
            Self::Custom(_) => false,
        }
    }
}

impl std::fmt::Debug for Method {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

/// The result that says `complete`.
#[inline]
fn finished(answer: &'static Answer) -> Option<&'static Object> {
    match answer.shape {
        Shape::Union(union) => union.otherwise?.as_object(),
        shape => shape.as_object(),
    }
}

/// Whether `member` is what its result is about, and not one that the protocol adds to many.
#[inline]
fn is_telling(member: &Member) -> bool {
    member.presence != Presence::Optional
        && member.handling != Handling::Routine
        && member.key != META
}

/// A response, to whose result the session adds what a type of the user's own need not know of.
pub(super) struct ResultLine {
    pub kind: ResultKind,
    /// The line up to the end of the result.
    members: ObjectText,
}

impl ResultLine {
    #[inline]
    pub fn write(id: &RequestId, result: &impl Serialize) -> Result<Self, RpcError> {
        let mut line = String::with_capacity(LINE_CAPACITY);
        line.push_str(r#"{"jsonrpc":"2.0","id":"#);
        let mut line = append_json(line, id).map_err(unwritable)?;
        line.push_str(r#","result":"#);
        let start = line.len();
        Self::read(append_json(line, result).map_err(unwritable)?, start)
    }

    fn read(line: String, start: usize) -> Result<Self, RpcError> {
        if line.as_bytes().get(start) != Some(&b'{') {
            return Err(internal("/result: a result must be a JSON object"));
        }
        let mut members = ObjectText::at(line, start);
        let kind = match members.get(RESULT_TYPE) {
            None => {
                members.set_first(RESULT_TYPE, r#""complete""#);
                ResultKind::Complete
            }
            Some(name) if name.starts_with('"') => ResultKind::named(&unquote(name)),
            Some(_) => return Err(internal("/result/resultType: expected a string")),
        };
        Ok(Self { kind, members })
    }

    /// Checks that this can answer `method`, and gives it the cache hints that it lacks.
    #[inline]
    pub fn fit(&mut self, method: &Method) -> Result<(), RpcError> {
        let object = match (&self.kind, method) {
            (ResultKind::InputRequired, _) if !method.has_rounds() => {
                let message = "The server asked for input, which this method does not allow";
                return Err(internal(message));
            }
            (ResultKind::Complete, Method::Core(answer)) => finished(answer),
            _ => None,
        };
        for member in object.iter().flat_map(|object| object.members) {
            match member.presence {
                _ if is_telling(member) && !self.has(member) => self.check_lack(method, member)?,
                Presence::Defaulted(json) if member.handling == Handling::Routine => {
                    if matches!(self.members.get(member.key), None | Some("null")) {
                        self.members.set(member.key, json);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reading takes `null` for an empty list, and `[]` for an empty object.
    #[inline]
    fn has(&self, member: &Member) -> bool {
        let fits = |json: &str| {
            json.bytes()
                .next()
                .is_some_and(|it| member.shape.admits(it))
        };
        let json = self.members.get(member.key);
        json.is_some_and(|json| fits(json) || json == "null" || json == "[]")
    }

    #[cold]
    fn check_lack(&self, method: &Method, lacked: &Member) -> Result<(), RpcError> {
        let is_this = |answer: &&'static Answer| {
            let members = finished(answer).into_iter().flat_map(|it| it.members);
            let mut telling = members.filter(|it| is_telling(it)).peekable();
            telling.peek().is_some() && telling.all(|member| self.has(member))
        };
        let (method, key) = (method.name(), lacked.key);
        match TABLES.answers.iter().find(is_this) {
            Some(Answer { method: other, .. }) => Err(internal(format!(
                "The server answered `{method}` with the result of `{other}`"
            ))),
            None if lacked.presence == Presence::Required => {
                let reason = match self.members.get(key) {
                    Some(json) => Flaw::Kind.describe(lacked.shape, json),
                    None => format!("expected the member {key:?}, found none"),
                };
                Err(internal(format!("/result/{key}: {reason}")))
            }
            None => Ok(()),
        }
    }

    /// Adds the server's `identity` to `_meta`, unless that names a server already.
    #[inline]
    pub fn name_server(&mut self, Identity(ours): &Identity) {
        let Some(meta) = self.members.get(META) else {
            return self.members.set(META, ours.text());
        };
        if matches!(ObjectText::of(meta).get(SERVER_INFO), None | Some("null")) {
            self.members
                .set_within(META, SERVER_INFO, ours.get(SERVER_INFO));
        }
    }

    pub fn tag(&mut self, subscription: &RequestId) -> Result<(), RpcError> {
        let id = write(subscription)?;
        self.members.set_within(META, SUBSCRIPTION_ID, Some(&id));
        Ok(())
    }

    #[inline]
    pub fn finish(self) -> (ResultKind, String) {
        (self.kind, self.members.into_text() + "}")
    }

    pub fn decode<T>(&self) -> Result<T, RpcError>
    where
        McpResponse<T>: Decode,
    {
        let line = [self.members.text(), "}"].concat();
        let response: McpResponse<T> = Decoder::UNLIMITED.decode(&line)?;
        response.into_result()
    }
}

/// The `_meta` of a result that names the server and says nothing else.
#[derive(Debug)]
pub(super) struct Identity(ObjectText);

impl Identity {
    pub fn of(server: &Implementation) -> Result<Self, RpcError> {
        let meta = ResultMetaObject::new().with_server_info(server.clone());
        Ok(Self(ObjectText::at(write(&meta)?, 0)))
    }
}

/// Compact JSON, or the error that names what has no JSON form.
#[inline]
pub(super) fn write(value: &impl Serialize) -> Result<String, RpcError> {
    to_json(value).map_err(unwritable)
}

fn unwritable(fault: Unwritable) -> RpcError {
    internal(located(&fault.path, &fault.cause.to_string()))
}

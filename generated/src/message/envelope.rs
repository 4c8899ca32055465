use std::borrow::Cow;
use std::ops::Range;

use super::diagnosis::explain;
use super::frame::{self, Head, Payload};
use super::revisions::route;
use super::{Decode, DecodeError, Decoder, Era, MessageKind, ProtocolVersion, RequestId, RpcError};
use crate::syntax::read::{Framing, Problem, Reader, Step};

const VERSION_IN_META: &str = "io.modelcontextprotocol/protocolVersion";

/// What the schemas say of a method that matters for routing.
#[derive(Clone, Copy, Default)]
pub struct Route {
    /// The member of `params` that names the tool, prompt or resource.
    pub target: Option<&'static str>,
    /// The era that alone has the method.
    pub era: Option<Era>,
    /// Whether `params` itself has `protocolVersion`.
    pub opens_session: bool,
}

/// What a router needs from a message of any revision, read without building the payload.
///
/// The whole text is checked to be JSON and JSON-RPC. The payload is not checked against a schema.
///
/// ```
/// use mcp_wire::{Envelope, Era};
///
/// let text = r#"{"method":"tools/call","params":{"name":"add","x":1.50},"jsonrpc":"2.0","id":1}"#;
/// let envelope = Envelope::parse(text)?;
/// assert_eq!((envelope.method(), envelope.target()), (Some("tools/call"), Some("add")));
/// assert_eq!(envelope.era(), Some(Era::Legacy));
/// assert_eq!(envelope.forward_as(&"up-9".into())?, text.replace(":1}", r#":"up-9"}"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Envelope<'a> {
    text: &'a str,
    head: Head<'a>,
    id_span: Option<Range<usize>>,
    glance: Glance<'a>,
}

/// What is noted of the payload while it is skipped.
#[derive(Clone, Debug, Default)]
struct Glance<'a> {
    json: Option<&'a str>,
    target: Option<Cow<'a, str>>,
    version: Option<Cow<'a, str>>,
    era: Option<Era>,
}

/// Notes a string that routing depends on. With two of them, router and server could disagree.
fn note<'a>(reader: &mut Reader<'a>, seen: &mut bool, slot: &mut Option<Cow<'a, str>>) -> Step {
    once(reader, seen)?;
    match reader.peek() {
        b'"' => *slot = Some(reader.string()?),
        _ => drop(reader.skip()?),
    }
    Ok(())
}

fn once(reader: &mut Reader<'_>, seen: &mut bool) -> Step {
    match std::mem::replace(seen, true) {
        true => reader.fail(Problem::Repeated),
        false => Ok(()),
    }
}

impl<'a> Glance<'a> {
    fn meta(&mut self, reader: &mut Reader<'a>) -> Step {
        if reader.peek() != b'{' {
            return reader.skip().map(drop);
        }
        let mut seen = false;
        reader.members(|reader, key| match &*key {
            VERSION_IN_META => {
                self.era = Some(Era::Modern);
                note(reader, &mut seen, &mut self.version)
            }
            _ => reader.skip().map(drop),
        })
    }
}

impl<'a> Payload<'a> for Glance<'a> {
    fn params(&mut self, method: &str, reader: &mut Reader<'a>) -> Step {
        let start = reader.mark().at;
        let route = route(method);
        let (mut target, mut version, mut meta) = (false, false, false);
        reader.members(|reader, key| match &*key {
            key if Some(key) == route.target => note(reader, &mut target, &mut self.target),
            "protocolVersion" if route.opens_session => {
                note(reader, &mut version, &mut self.version)
            }
            "_meta" if !route.opens_session => {
                once(reader, &mut meta).and_then(|()| self.meta(reader))
            }
            _ => reader.skip().map(drop),
        })?;
        self.json = Some(reader.since(start));
        Ok(())
    }

    fn result(&mut self, reader: &mut Reader<'a>) -> Step {
        let start = reader.mark().at;
        let mut version = false;
        reader.members(|reader, key| match &*key {
            "protocolVersion" => {
                self.era.get_or_insert(Era::Legacy);
                note(reader, &mut version, &mut self.version)
            }
            "resultType" => {
                self.era = Some(Era::Modern);
                reader.skip().map(drop)
            }
            _ => reader.skip().map(drop),
        })?;
        self.json = Some(reader.since(start));
        Ok(())
    }
}

impl<'a> Envelope<'a> {
    /// Reads `text` with the default [`Decoder`].
    ///
    /// # Errors
    ///
    /// If `text` is not one JSON-RPC message with an object as its payload, is past a limit, or
    /// gives its target or version twice.
    pub fn parse(text: &'a str) -> Result<Self, DecodeError> {
        Self::parse_with(&Decoder::new(), text)
    }

    /// Reads UTF-8 bytes with the default [`Decoder`].
    ///
    /// # Errors
    ///
    /// If they are not UTF-8, or as for [`Self::parse`].
    pub fn from_slice(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        Self::parse(Decoder::new().text(bytes)?)
    }

    /// [`Self::parse`] with a size limit of your choice.
    ///
    /// # Errors
    ///
    /// As for [`Self::parse`].
    pub fn parse_with(decoder: &Decoder, text: &'a str) -> Result<Self, DecodeError> {
        decoder.admit(text.len())?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut glance = Glance::default();
        match Reader::run(text, |reader| frame::read(reader, &mut glance)) {
            Ok(frame) => Ok(Self {
                text,
                head: frame.head,
                id_span: frame.id_span,
                glance,
            }),
            Err(fault) => Err(explain(text, fault, Framing::Message)),
        }
    }

    /// The kind of message.
    pub fn kind(&self) -> MessageKind {
        match self.head {
            Head::Request(..) => MessageKind::Request,
            Head::Notification(_) => MessageKind::Notification,
            Head::Result(_) => MessageKind::Response,
            Head::Error(..) => MessageKind::Error,
        }
    }

    /// The id of a request, or of the request that a response answers.
    pub fn request_id(&self) -> Option<&RequestId> {
        match &self.head {
            Head::Request(id, _) | Head::Result(id) => Some(id),
            Head::Error(id, _) => id.as_ref(),
            Head::Notification(_) => None,
        }
    }

    /// The method of a request or notification.
    pub fn method(&self) -> Option<&str> {
        match &self.head {
            Head::Request(_, method) | Head::Notification(method) => Some(method),
            Head::Result(_) | Head::Error(..) => None,
        }
    }

    /// The name of the tool or prompt, or the URI of the resource, that the method is about.
    pub fn target(&self) -> Option<&str> {
        self.glance.target.as_deref()
    }

    /// The version in a modern request's `_meta`, or in `initialize` or its result.
    pub fn protocol_version(&self) -> Option<ProtocolVersion> {
        self.glance.version.as_deref().map(ProtocolVersion::from)
    }

    /// The sender's era, where the message shows it.
    ///
    /// A request always does: it is modern if its `_meta` has a version or only the modern era
    /// has its method. A result does by `resultType` or by answering `initialize`.
    pub fn era(&self) -> Option<Era> {
        let by_method = || self.method().and_then(|method| route(method).era);
        let by_kind = (self.kind() == MessageKind::Request).then_some(Era::Legacy);
        self.glance.era.or_else(by_method).or(by_kind)
    }

    /// The text of `params` or `result`, exactly as it came.
    pub fn payload(&self) -> Option<&'a str> {
        self.glance.json
    }

    /// The error of an error response.
    pub fn error(&self) -> Option<&RpcError> {
        match &self.head {
            Head::Error(_, error) => Some(error),
            _ => None,
        }
    }

    /// The whole message as it came, less a byte order mark and the white space around it.
    pub fn as_json(&self) -> &'a str {
        self.text.trim_ascii()
    }

    /// Reads the whole message as a typed one, such as any revision's `ClientMessage` or an
    /// [`McpResponse`](crate::McpResponse).
    ///
    /// # Errors
    ///
    /// If the payload does not fit.
    pub fn decode<T: Decode>(&self) -> Result<T, DecodeError> {
        Decoder::UNLIMITED.decode(self.text)
    }

    /// [`Self::as_json`] with `id` as its id and every other byte untouched.
    ///
    /// # Errors
    ///
    /// If this is a notification.
    pub fn forward_as(&self, id: &RequestId) -> Result<String, RpcError> {
        if self.kind() == MessageKind::Notification {
            super::forbid_id(Some(id))?;
        }
        let id = serde_json::to_string(id)?;
        Ok(match &self.id_span {
            Some(span) => {
                let before = self.text.get(..span.start).unwrap_or_default();
                let after = self.text.get(span.end..).unwrap_or_default();
                [before.trim_ascii_start(), &id, after.trim_ascii_end()].concat()
            }
            None => self.as_json().replacen('{', &format!("{{\"id\":{id},"), 1),
        })
    }
}

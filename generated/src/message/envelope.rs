use std::ops::Range;

use super::diagnosis::explain;
use super::frame::{self, Head};
use super::route::{Route, required_meta};
use super::{
    Decode, DecodeError, Decoder, Era, MessageKind, ProtocolVersion, RequestId, RpcError, method,
};
use crate::syntax::read::{Framing, Reader};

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
    route: Route<'a>,
    decoder: Decoder,
}

impl<'a> Envelope<'a> {
    /// Reads `text` with the default [`Decoder`].
    ///
    /// # Errors
    ///
    /// If `text` is not one JSON-RPC message with an object as its payload, or is past a limit.
    /// Also where another parser could read another route: a member of `params` or a version that
    /// comes twice, or one of serde_json's private keys in their place.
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

    /// [`Self::parse`] with limits of your choice. The heap limit also holds for [`Self::decode`].
    ///
    /// # Errors
    ///
    /// As for [`Self::parse`].
    pub fn parse_with(decoder: &Decoder, text: &'a str) -> Result<Self, DecodeError> {
        decoder.admit(text.len())?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (mut route, mut reader) = (Route::default(), Reader::new(text));
        // The payload is not copied.
        reader.heap = decoder.heap_for("");
        match reader.read_all(|reader| frame::read(reader, &mut route)) {
            Ok(frame) => Ok(Self {
                text,
                head: frame.head,
                id_span: frame.id_span,
                route,
                decoder: *decoder,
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

    /// The name of the tool or prompt, the URI of the resource, or the id of the task, that the method is about.
    pub fn target(&self) -> Option<&str> {
        self.route.target.as_deref()
    }

    /// The version in a modern request's `_meta`, or in `initialize` or its result.
    pub fn protocol_version(&self) -> Option<ProtocolVersion> {
        self.route.version.as_deref().map(ProtocolVersion::from)
    }

    /// The sender's era, where the message shows it.
    ///
    /// A request always does: it is modern if its `_meta` has a version or the client's
    /// capabilities, or only the modern era has its method. `initialize` is always legacy, whatever
    /// its `_meta`. A result does by `resultType` or by answering `initialize`.
    pub fn era(&self) -> Option<Era> {
        let by_method = || self.method().and_then(|name| method(name).era);
        let by_kind = (self.kind() == MessageKind::Request).then_some(Era::Legacy);
        self.route.era.or_else(by_method).or(by_kind)
    }

    /// A modern server's check that a request has the `_meta` that every request needs.
    ///
    /// Decoding checks this too, but only for the methods that it knows. Other kinds of message pass.
    ///
    /// # Errors
    ///
    /// -32602 with the member's path, if the version or the client's capabilities are missing or
    /// mistyped. Over HTTP its status is 400.
    pub fn check_request(&self) -> Result<(), DecodeError> {
        let is_whole = self.route.version.is_some() && self.route.has_capabilities;
        if is_whole || self.kind() != MessageKind::Request {
            return Ok(());
        }
        Reader::run(self.text, required_meta)
            .map_err(|fault| explain(self.text, fault, Framing::Message))
    }

    /// The text of `params` or `result`, exactly as it came, and so perhaps on several lines.
    pub fn payload(&self) -> Option<&'a str> {
        self.route.json
    }

    /// The error of an error response.
    pub fn error(&self) -> Option<&RpcError> {
        match &self.head {
            Head::Error(_, error) => Some(error),
            _ => None,
        }
    }

    /// The whole message as it came, less a byte order mark and the white space around it.
    ///
    /// **Do not forward this.** It keeps any line breaks between its tokens, and a peer that splits
    /// its input into lines would find other messages in it. Forward [`Self::to_line`] or
    /// [`Self::forward_as`].
    pub fn as_json(&self) -> &'a str {
        self.text.trim_ascii()
    }

    /// [`Self::as_json`] as one line, to forward: each CR or LF between its tokens becomes a space.
    pub fn to_line(&self) -> String {
        one_line(self.as_json().to_owned())
    }

    /// Reads the whole message as a typed one, such as any revision's `ClientMessage` or an
    /// [`McpResponse`](crate::McpResponse).
    ///
    /// # Errors
    ///
    /// If the payload does not fit, or passes the heap limit that the envelope was read with.
    pub fn decode<T: Decode>(&self) -> Result<T, DecodeError> {
        self.decoder.decode(self.text)
    }

    /// The one that it was read with.
    pub(crate) fn decoder(&self) -> &Decoder {
        &self.decoder
    }

    /// [`Self::to_line`] with `id` as its id and every other byte untouched.
    ///
    /// # Errors
    ///
    /// If this is a notification.
    pub fn forward_as(&self, id: &RequestId) -> Result<String, RpcError> {
        if self.kind() == MessageKind::Notification {
            super::forbid_id(Some(id))?;
        }
        let id = serde_json::to_string(id)?;
        Ok(one_line(match &self.id_span {
            Some(span) => {
                let before = self.text.get(..span.start).unwrap_or_default();
                let after = self.text.get(span.end..).unwrap_or_default();
                [before.trim_ascii_start(), &id, after.trim_ascii_end()].concat()
            }
            None => self.as_json().replacen('{', &format!("{{\"id\":{id},"), 1),
        }))
    }
}

/// Inside a JSON string a line break is always an escape, so these are all white space.
fn one_line(json: String) -> String {
    match json.contains('\n') || json.contains('\r') {
        true => json.replace(['\n', '\r'], " "),
        false => json,
    }
}

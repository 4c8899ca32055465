//! The options of a conversion, and the conversions that start from a typed value.

use super::rewrite::{Plan, Root, SessionMeta};
use super::tables::{Sent, Tables};
use super::{Conversion, ConvertError, Converted, Convertible, MessageFamily};
use crate::json::Cursor;
use crate::message::{Decode, Decoder, ProtocolVersion};
use crate::shape::{Shape, Shaped, written};

/// Converts values, messages and lines between revisions, for a gateway or a bridge.
///
/// It is a few options and nothing more, so make one for each message.
///
/// ```
/// # #[cfg(all(feature = "2026_07_28", feature = "2025_03_26"))] {
/// use mcp_wire::{Converter, ProtocolVersion, family};
///
/// let line = r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","content":[
///     {"type":"resource_link","name":"report","uri":"file:///report.pdf"}]}}"#;
/// let (server, client) = (ProtocolVersion::V2026_07_28, ProtocolVersion::V2025_03_26);
/// let down = Converter::with_stand_ins()
///     .answering("tools/call")
///     .transcode::<family::ServerMessage>(line, &server, &client)?;
/// assert_eq!(
///     down.value,
///     r#"{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"report: file:///report.pdf"}]}}"#
/// );
/// let losses: Vec<String> = down.losses().map(ToString::to_string).collect();
/// assert_eq!(losses, ["/result/content/0: replaced by a stand-in"]);
/// # }
/// # Ok::<(), mcp_wire::DecodeError>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Converter<'a> {
    stand_ins: bool,
    /// Whether `_meta` stays also going down, for a peer that is known to read it.
    pub(crate) keeps_meta: bool,
    pub(crate) session: Option<&'a dyn SessionMeta>,
    pub(super) answers: Option<&'a str>,
    pub(super) decoder: Decoder,
}

impl<'a> Converter<'a> {
    /// Drops and lists details, and fails on anything that would say something else.
    ///
    /// [`ConvertTo`](super::ConvertTo) and [`ProtocolVersion::encode`] work this way.
    pub const fn exact() -> Self {
        Self {
            stand_ins: false,
            keeps_meta: false,
            session: None,
            answers: None,
            decoder: Decoder::new(),
        }
    }

    /// Like [`Self::exact`], but one item does not cost the whole message.
    ///
    /// A resource link becomes text that holds its URI, and audio becomes an embedded resource or
    /// a line of text. A tool, resource, prompt, content block, root or optional form field that
    /// the target cannot hold is left out, as is a vendor's member that it declares with another
    /// type. Each is listed.
    pub const fn with_stand_ins() -> Self {
        Self {
            stand_ins: true,
            ..Self::exact()
        }
    }

    /// Names the method that a response answers. Other messages are not affected.
    ///
    /// Without it a result is told by its members, and a malformed one passes as a generic result.
    /// `initialize` and `server/discover` stand for each other. The result of a method that the
    /// source lacks is a generic one, whatever its members are called.
    pub const fn answering(self, method: &'a str) -> Self {
        let answers = Some(method);
        Self { answers, ..self }
    }

    /// Sets the limits for the lines that it reads. The heap limit also bounds the list of changes.
    pub const fn with_decoder(self, decoder: Decoder) -> Self {
        Self { decoder, ..self }
    }

    /// Converts `source` to a type of its family in any revision.
    ///
    /// # Errors
    ///
    /// If something in it cannot be said in the target's revision.
    pub fn convert<A, B>(&self, source: &A) -> Result<Conversion<B>, ConvertError>
    where
        A: Convertible,
        B: Convertible<Family = A::Family> + Decode,
    {
        let root = A::SENDER.map_or(Root::Value(A::SHAPE, B::SHAPE), Root::Message);
        let plan = self.plan(&A::VERSION, &B::VERSION)?;
        let converted = plan.rewrite(&json_of(source)?, root);
        let converted = converted.and_then(|converted| converted.try_map(typed));
        converted.map_err(|error| self.blame(error))
    }

    /// Any revision's `ClientMessage` or `ServerMessage` as one line of JSON in revision `to`.
    ///
    /// # Errors
    ///
    /// If `to` is not enabled, or something in `message` cannot be said in it.
    pub fn encode<M>(
        &self,
        message: &M,
        to: &ProtocolVersion,
    ) -> Result<Conversion<String>, ConvertError>
    where
        M: Convertible<Family: MessageFamily>,
    {
        let plan = self.plan(&M::VERSION, to)?;
        let encoded = plan.rewrite_message(json_of(message)?, Root::Message(M::Family::BY));
        encoded.map_err(|error| self.blame(error))
    }

    pub(super) fn plan(
        &self,
        from: &ProtocolVersion,
        to: &ProtocolVersion,
    ) -> Result<Plan<'a>, ConvertError> {
        Ok(Plan {
            source: Tables::of(from)?,
            target: Tables::of(to)?,
            stand_ins: self.stand_ins,
            keeps_meta: self.keeps_meta,
            session: self.session,
            answers: self.answers,
            heap: self.decoder.heap_for(""),
        })
    }

    fn blame(&self, error: ConvertError) -> ConvertError {
        let is_in_response = ["/result", "/error"].map(|key| error.path().starts_with(key));
        match self.session.is_some() && is_in_response == [false; 2] {
            true => error.in_request(),
            false => error,
        }
    }
}

pub fn json_of(value: &impl Shaped) -> Result<String, ConvertError> {
    written(value).map_err(ConvertError::of_violation)
}

pub fn typed<T: Decode>(json: String) -> Result<T, ConvertError> {
    (Decoder::UNLIMITED.decode(&json)).map_err(ConvertError::of_refusal)
}

/// Converts a client's capabilities that stand on their own, as in an error.
pub fn convert_capabilities(
    json: &str,
    from: &ProtocolVersion,
    to: &ProtocolVersion,
) -> Result<String, ConvertError> {
    let plan = Converter::with_stand_ins().plan(from, to)?;
    let root = Root::Value(
        plan.source.client.capabilities,
        plan.target.client.capabilities,
    );
    Ok(plan.rewrite(json, root)?.value)
}

/// Converts the member `key` of `json`, which is an `A`, to a `B` of revision `to`.
pub fn convert_member<A: Convertible, B: Shaped + Decode>(
    json: &str,
    key: &'static str,
    to: &ProtocolVersion,
) -> Result<Converted<B>, ConvertError> {
    let member = A::SHAPE.as_object().and_then(|object| object.member(key));
    let root = Root::Member(
        key,
        member.map_or(&Shape::Any, |found| found.shape),
        B::SHAPE,
    );
    let value = Cursor::new(json).get(key).map_or("null", Cursor::json);
    let converted = Converter::exact()
        .plan(&A::VERSION, to)?
        .rewrite(value, root);
    let converted = converted.map_err(ConvertError::in_request)?;
    Ok(converted.try_map(typed)?.into_converted())
}

impl ProtocolVersion {
    /// Any revision's `ClientMessage` or `ServerMessage` as one line of this revision's JSON.
    ///
    /// This is [`ConvertTo`](crate::ConvertTo) for a target that is known only at run time. Like
    /// that, it needs two revisions' features. [`Converter`] has more options.
    ///
    /// ```
    /// # #[cfg(all(feature = "2026_07_28", feature = "2025_06_18"))] {
    /// use mcp_wire::v2026_07_28::*;
    ///
    /// let message = ServerMessage::response(1, ListToolsResult::new([]));
    /// let line = ProtocolVersion::from("2025-06-18").encode(&message)?.value;
    /// assert_eq!(line, r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#);
    /// # }
    /// # Ok::<(), mcp_wire::ConvertError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If this revision is not enabled, or something in `message` cannot be said in it.
    pub fn encode<M>(&self, message: &M) -> Result<Converted<String>, ConvertError>
    where
        M: Convertible<Family: MessageFamily>,
    {
        Ok(Converter::exact().encode(message, self)?.into_converted())
    }
}

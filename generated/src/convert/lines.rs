//! The conversions that start from a peer's line.
//!
//! A clean line is checked and converted in one pass. Any other goes through the typed reader
//! first, so that what is tolerated and what is refused is decided in one place.

use super::menders::{FindMenders, Mend, Menders};
use super::rewrite::{Plan, Root};
use super::tables::{Sender, Sent};
use super::{Conversion, ConvertError, Converted, Converter, Convertible, MessageFamily};
use crate::json::Cursor;
use crate::message::{
    Decode, DecodeError, Decoder, Envelope, McpRequest, McpResponse, MessageKind, ProtocolVersion,
};

impl Converter<'_> {
    /// Converts one message from revision `from` to one line of revision `to`.
    ///
    /// `F` says who sent it: [`family::ClientMessage`](super::family::ClientMessage) or
    /// [`family::ServerMessage`](super::family::ServerMessage). The outcome is what decoding and
    /// then encoding would give, but for the order of keys and the spelling of numbers. A compact
    /// line that needs no tolerance is converted without building its payload.
    ///
    /// # Errors
    ///
    /// If `from` refuses the line, a revision is not enabled, or something cannot be said in `to`.
    /// That last is -32601 for a method that `to` lacks, -32602 in params and -32603 in a response.
    pub fn transcode<F: MessageFamily>(
        &self,
        line: &str,
        from: &ProtocolVersion,
        to: &ProtocolVersion,
    ) -> Result<Conversion<String>, DecodeError> {
        self.lines().transcode(F::BY, line, from, to)
    }

    /// Reads one message of revision `from` as any revision's `ClientMessage` or `ServerMessage`.
    ///
    /// # Errors
    ///
    /// As for [`Self::transcode`].
    pub fn decode<M>(
        &self,
        line: &str,
        from: &ProtocolVersion,
    ) -> Result<Conversion<M>, DecodeError>
    where
        M: Convertible<Family: MessageFamily> + Decode,
    {
        self.lines().decode(line, from)
    }

    /// Reads the response of a peer of revision `from` to a request `R` of any revision.
    ///
    /// # Errors
    ///
    /// As for [`McpRequest::parse_response`] and [`Self::transcode`].
    pub fn decode_response<R: McpRequest + Convertible>(
        &self,
        line: &str,
        from: &ProtocolVersion,
    ) -> Result<Conversion<McpResponse<R::Result>>, DecodeError> {
        self.lines().decode_response::<R>(line, from)
    }

    fn lines(&self) -> Lines<'_> {
        Lines {
            converter: *self,
            menders: Menders::find,
        }
    }
}

/// A converter, with the revisions that it reads.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub converter: Converter<'a>,
    pub menders: FindMenders,
}

impl<'a> Lines<'a> {
    pub fn answering(mut self, method: &'a str) -> Self {
        self.converter = self.converter.answering(method);
        self
    }

    pub fn transcode(
        &self,
        sender: Sender,
        line: &str,
        from: &ProtocolVersion,
        to: &ProtocolVersion,
    ) -> Result<Conversion<String>, DecodeError> {
        self.line(line, from, to, Root::Message(sender))
    }

    pub fn decode<M>(
        &self,
        line: &str,
        from: &ProtocolVersion,
    ) -> Result<Conversion<M>, DecodeError>
    where
        M: Convertible<Family: MessageFamily> + Decode,
    {
        let Converter {
            session,
            answers,
            decoder,
            ..
        } = self.converter;
        if *from == M::VERSION && session.is_none() && answers.is_none() {
            return decoder.decode(line).map(Conversion::unchanged);
        }
        let converted = self.transcode(M::Family::BY, line, from, &M::VERSION)?;
        converted.try_map(|line| decoder.of_any_size().decode(&line))
    }

    pub fn decode_response<R: McpRequest + Convertible>(
        &self,
        line: &str,
        from: &ProtocolVersion,
    ) -> Result<Conversion<McpResponse<R::Result>>, DecodeError> {
        let decoder = self.converter.decoder;
        if *from == R::VERSION {
            return R::parse_response_with(&decoder, line).map(Conversion::unchanged);
        }
        let converted =
            (self.answering(R::METHOD)).line(line, from, &R::VERSION, Root::Response)?;
        converted.try_map(|line| R::parse_response_with(&decoder.of_any_size(), &line))
    }

    /// [`Self::transcode`] for a client's request whose envelope has been read. It gives the params.
    pub fn params(
        &self,
        request: &Envelope<'_>,
        from: &ProtocolVersion,
        to: &ProtocolVersion,
    ) -> Result<Conversion<String>, DecodeError> {
        let (line, method) = (request.as_json(), request.method().unwrap_or_default());
        let plan = self.converter.answering(method).plan(from, to);
        let plan = plan.map_err(|error| refusal(error, line))?;
        let params = request.payload().unwrap_or("{}");
        if let Some(clean) = plan.rewrite_if_clean(params, Root::Params) {
            return Ok(clean);
        }
        let mended = self.mended(line, from, |menders| menders.side(Sender::Client))?;
        let params = Cursor::new(&mended).get("params");
        let converted = plan.rewrite(params.map_or("{}", Cursor::json), Root::Params);
        converted.map_err(|error| refusal(error.in_request(), line))
    }

    fn line(
        &self,
        line: &str,
        from: &ProtocolVersion,
        to: &ProtocolVersion,
        root: Root,
    ) -> Result<Conversion<String>, DecodeError> {
        self.converter.decoder.admit(line.len())?;
        let plan = self
            .converter
            .plan(from, to)
            .map_err(|error| refusal(error, line))?;
        let bare = line.strip_prefix('\u{feff}').unwrap_or(line);
        if let Some(clean) = plan.rewrite_if_clean(bare.trim_matches([' ', '\t', '\r', '\n']), root)
        {
            return Ok(clean);
        }
        let mended = self.mended(line, from, |menders| mender(menders, &plan, root, line))?;
        let converted = plan.rewrite_message(mended, root);
        converted.map_err(|error| refusal(error.in_request(), line))
    }

    fn mended(
        &self,
        line: &str,
        from: &ProtocolVersion,
        pick: impl FnOnce(&Menders) -> Option<Mend>,
    ) -> Result<String, DecodeError> {
        match (self.menders)(from).and_then(pick) {
            Some(mend) => mend(&self.converter.decoder, line),
            None => Err(refusal(ConvertError::not_enabled(from), line)),
        }
    }
}

fn envelope(line: &str) -> Option<Envelope<'_>> {
    Envelope::parse_with(&Decoder::UNLIMITED, line).ok()
}

fn mender(menders: &Menders, plan: &Plan<'_>, root: Root, line: &str) -> Option<Mend> {
    let is_call = || envelope(line).is_none_or(|found| found.method().is_some());
    match root {
        Root::Message(sender) if plan.answers.is_none() || is_call() => menders.side(sender),
        _ => Some(menders.answer(plan.source_answer().method)),
    }
}

/// Adds what an error response needs. What a response cannot say is nobody's request to mend.
fn refusal(error: ConvertError, line: &str) -> DecodeError {
    let envelope = envelope(line);
    let kind = envelope.as_ref().map(Envelope::kind);
    let error = match kind {
        Some(MessageKind::Response | MessageKind::Error) => error.in_response(),
        _ => error,
    };
    let id = envelope.and_then(|found| found.request_id().cloned());
    (error.into_decode_error()).in_message(id, kind == Some(MessageKind::Request))
}

impl ProtocolVersion {
    /// Reads one message of this revision as any revision's `ClientMessage` or `ServerMessage`.
    ///
    /// This is the twin of [`Self::encode`]. A legacy request going up also needs its session,
    /// which [`Converter`] takes.
    ///
    /// ```
    /// # #[cfg(all(feature = "2026_07_28", feature = "2025_06_18"))] {
    /// use mcp_wire::v2026_07_28::*;
    ///
    /// let line = r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#;
    /// let message: ServerMessage = ProtocolVersion::from("2025-06-18").decode(line)?.value;
    /// assert_eq!(message, ServerMessage::response(1, ListToolsResult::new([])));
    /// # }
    /// # Ok::<(), mcp_wire::DecodeError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Converter::transcode`].
    pub fn decode<M>(&self, line: &str) -> Result<Converted<M>, DecodeError>
    where
        M: Convertible<Family: MessageFamily> + Decode,
    {
        Ok(Converter::exact().decode(line, self)?.into_converted())
    }
}

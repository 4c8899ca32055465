//! The conversions that start from a peer's line.
//!
//! A clean line is checked and converted in one pass. Any other goes through the typed reader
//! first, so that what is tolerated and what is refused is decided in one place.

use super::rewrite::{Plan, Root};
use super::tables::Mend;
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
        self.line(line, from, to, Root::Message(F::BY))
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
        if *from == M::VERSION && self.session.is_none() && self.answers.is_none() {
            return self.decoder.decode(line).map(Conversion::unchanged);
        }
        let converted = self.transcode::<M::Family>(line, from, &M::VERSION)?;
        converted.try_map(|line| Decoder::UNLIMITED.decode(&line))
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
        if *from == R::VERSION {
            return R::parse_response_with(&self.decoder, line).map(Conversion::unchanged);
        }
        let converter = self.answering(R::METHOD);
        let converted = converter.line(line, from, &R::VERSION, Root::Response)?;
        converted.try_map(|line| R::parse_response_with(&Decoder::UNLIMITED, &line))
    }

    /// [`Self::transcode`] for a client's request whose envelope has been read. It gives the params.
    pub(crate) fn params(
        &self,
        request: &Envelope<'_>,
        from: &ProtocolVersion,
        to: &ProtocolVersion,
    ) -> Result<Conversion<String>, DecodeError> {
        let (line, method) = (request.as_json(), request.method().unwrap_or_default());
        let plan = self.answering(method).plan(from, to);
        let plan = plan.map_err(|error| refusal(error, line))?;
        let params = request.payload().unwrap_or("{}");
        if let Some(clean) = plan.rewrite_if_clean(params, Root::Params) {
            return Ok(clean);
        }
        let mended = (plan.source.client.mend)(line)?;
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
        self.decoder.admit(line.len())?;
        let plan = self.plan(from, to).map_err(|error| refusal(error, line))?;
        let bare = line.strip_prefix('\u{feff}').unwrap_or(line);
        if let Some(clean) = plan.rewrite_if_clean(bare.trim_matches([' ', '\t', '\r', '\n']), root)
        {
            return Ok(clean);
        }
        let mended = reader(&plan, root, line)(line)?;
        let converted = plan.rewrite_message(mended, root);
        converted.map_err(|error| refusal(error.in_request(), line))
    }
}

fn envelope(line: &str) -> Option<Envelope<'_>> {
    Envelope::parse_with(&Decoder::UNLIMITED, line).ok()
}

/// The typed reader for the line.
fn reader(plan: &Plan<'_>, root: Root, line: &str) -> Mend {
    let is_call = || envelope(line).is_none_or(|found| found.method().is_some());
    match root {
        Root::Message(sender) if plan.answers.is_none() || is_call() => {
            plan.source.side(sender).mend
        }
        _ => plan.source_answer().mend,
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

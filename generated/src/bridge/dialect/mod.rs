//! One peer's revision: its facts, and every call into the conversions.
//!
//! Legacy messages are read as 2025-11-25, which only adds to the earlier revisions and so forgives
//! a peer that mixes them, and are written in the peer's own.

mod errors;
mod handshake;
mod questions;

use std::borrow::Cow;

use super::results::write;
use crate::convert::{Conversion, Converter, Convertible, MessageFamily, SessionMeta, family};
use crate::message::read_request;
use crate::shape::Violation;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

pub(super) use errors::with_missing;
pub(super) use handshake::{level_down, level_up, unnamed};
pub(super) use questions::{answer_up, visits_up};

/// The revision that every legacy message is read as.
const READ_AS: &ProtocolVersion = &old::PROTOCOL_VERSION;

/// The session has applied the size limit.
const CONVERTER: Converter<'static> = Converter::with_stand_ins().with_decoder(Decoder::UNLIMITED);

const UPWARDS: Converter<'static> = {
    let mut converter = CONVERTER;
    converter.session = Some(&LeastMeta);
    converter
};

/// A value in the other revision.
pub(super) struct Translated<T> {
    pub value: T,
    /// Where it lost something that matters, or got a stand-in.
    pub lost: Vec<String>,
}

type Outcome<T> = Result<Translated<T>, RpcError>;

impl<T> From<Conversion<T>> for Translated<T> {
    #[inline]
    fn from(conversion: Conversion<T>) -> Self {
        let lost = conversion.losses().map(|loss| loss.path.clone()).collect();
        let value = conversion.value;
        Self { value, lost }
    }
}

impl<T> Translated<T> {
    #[inline]
    fn unchanged(value: T) -> Self {
        let lost = Vec::new();
        Self { value, lost }
    }

    #[inline]
    fn pick<U>(self, pick: impl FnOnce(T) -> Option<U>) -> Outcome<U> {
        let value = pick(self.value).ok_or_else(RpcError::invalid_request)?;
        let lost = self.lost;
        Ok(Translated { value, lost })
    }
}

/// The least that makes a legacy request whole. The rest costs less to copy than to write and read.
#[derive(Debug)]
struct LeastMeta;

impl SessionMeta for LeastMeta {
    fn json(&self) -> Result<Cow<'static, str>, Violation> {
        Ok(Cow::Borrowed(concat!(
            r#"{"io.modelcontextprotocol/protocolVersion":"2026-07-28","#,
            r#""io.modelcontextprotocol/clientCapabilities":{}}"#
        )))
    }
}

/// Going up ends in 2026-07-28, and going down starts there. For that revision both change nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Dialect(&'static ProtocolVersion);

impl Dialect {
    pub const MODERN: Self = Self(&PROTOCOL_VERSION);

    /// For a legacy peer that has not said which revision it speaks.
    pub const LATEST_LEGACY: Self = Self(READ_AS);

    /// The revisions among `versions`, oldest first.
    pub fn all_in(versions: &[ProtocolVersion]) -> impl DoubleEndedIterator<Item = Self> {
        let enabled = ProtocolVersion::ENABLED.iter();
        enabled.filter(|it| versions.contains(it)).map(Self)
    }

    #[inline]
    pub fn version(self) -> &'static ProtocolVersion {
        self.0
    }

    #[inline]
    pub fn is_legacy(self) -> bool {
        self.0.era() == Some(Era::Legacy)
    }

    #[inline]
    pub fn has_batches(self) -> bool {
        matches!(self.0, ProtocolVersion::V2025_03_26)
    }

    /// Before that, a server completes arguments without declaring it.
    pub fn has_completions_capability(self) -> bool {
        *self.0 >= ProtocolVersion::V2025_03_26
    }

    /// Before that, a client takes `includeContext` without declaring it.
    pub fn has_context_capability(self) -> bool {
        *self.0 >= ProtocolVersion::V2025_11_25
    }

    fn up<M>(self, line: &str) -> Outcome<M>
    where
        M: Convertible<Family: MessageFamily> + Decode,
    {
        if !self.is_legacy() {
            return Ok(Translated::unchanged(Decoder::UNLIMITED.decode(line)?));
        }
        Ok(UPWARDS.decode(line, READ_AS)?.into())
    }

    pub fn down<M>(self, message: &M) -> Outcome<String>
    where
        M: Convertible<Family: MessageFamily>,
    {
        if !self.is_legacy() {
            return write(message).map(Translated::unchanged);
        }
        let mut translated = Translated::from(CONVERTER.encode(message, self.0)?);
        // `logging/setLevel` says it instead.
        let log_level = "/params/_meta/io.modelcontextprotocol~1logLevel";
        translated.lost.retain(|path| path != log_level);
        Ok(translated)
    }

    /// A legacy client's request gets an empty `_meta`, for the session to fill.
    #[inline]
    pub fn request_up(self, envelope: &Envelope<'_>) -> Outcome<Box<RequestFromClient>> {
        let params = match self.is_legacy() {
            true => Translated::from(UPWARDS.params(envelope, READ_AS, &PROTOCOL_VERSION)?)
                .pick(|params| Some(Cow::Owned(params)))?,
            false => Translated::unchanged(envelope.payload().unwrap_or("{}").into()),
        };
        let method = envelope.method().unwrap_or_default();
        let (value, lost) = (params.value, params.lost);
        let Some(value) = read_request::<_, NotificationFromClient>(method, &value) else {
            self.up::<ClientMessage>(envelope.as_json())?;
            return Err(RpcError::invalid_request());
        };
        Ok(Translated { value, lost })
    }

    pub fn notification_up(self, line: &str) -> Outcome<NotificationFromServer> {
        self.up(line)?.pick(|message| match message {
            ServerMessage::Notification(message) => Some(message.notification),
            _ => None,
        })
    }

    /// `line` is a whole response to `method`.
    #[inline]
    pub fn result_down(self, line: String, method: &str) -> Outcome<String> {
        match self.is_legacy() {
            true => transcode_result(&line, method, &PROTOCOL_VERSION, self.0),
            false => Ok(Translated::unchanged(line)),
        }
    }

    /// `line` is a whole response to `method`.
    pub fn result_up(self, line: &str, method: &str) -> Outcome<String> {
        if !self.is_legacy() {
            return Ok(Translated::unchanged(line.to_owned()));
        }
        let up = |line: &str| transcode_result(line, method, READ_AS, &PROTOCOL_VERSION);
        up(line).or_else(|refusal| {
            let sifted = match method {
                old::ListPromptsRequest::METHOD => good_items::<old::ListPromptsRequest>(line),
                old::ListResourcesRequest::METHOD => good_items::<old::ListResourcesRequest>(line),
                old::ListResourceTemplatesRequest::METHOD => {
                    good_items::<old::ListResourceTemplatesRequest>(line)
                }
                old::ListToolsRequest::METHOD => good_items::<old::ListToolsRequest>(line),
                _ => Err(refusal),
            }?;
            let mut translated = up(&sifted.value)?;
            translated.lost.extend(sifted.lost);
            Ok(translated)
        })
    }
}

fn transcode_result(
    line: &str,
    method: &str,
    from: &ProtocolVersion,
    to: &ProtocolVersion,
) -> Outcome<String> {
    let converter = CONVERTER.answering(method);
    let converted = converter.transcode::<family::ServerMessage>(line, from, to);
    Ok(converted?.into())
}

/// A list's response without its malformed items, which would cost the whole page on the way up.
fn good_items<R: Paged>(line: &str) -> Outcome<String> {
    let response = R::parse_items_with(&Decoder::UNLIMITED, line)?;
    let id = response.request_id().cloned();
    let id = id.ok_or_else(RpcError::invalid_request)?;
    let (page, errors) = response.into_result()?;
    Ok(Translated {
        value: McpResponse::new(id, Ok(page)).to_string(),
        lost: errors
            .into_iter()
            .map(|error| error.path().to_owned())
            .collect(),
    })
}

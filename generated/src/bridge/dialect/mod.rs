//! One peer's revision: its facts, and every call into the conversions.
//!
//! Legacy messages are read as 2025-11-25, which only adds to the earlier revisions and so forgives
//! a peer that mixes them. A later revision's are read as its own. All are written in the peer's.
//!
//! Up is towards 2026-07-28 and down away from it, also for a revision that came after.

mod errors;
#[rustfmt::skip]
#[path = "../../revisions/extensions.rs"]
mod extensions;
mod handshake;
mod questions;
mod results;

use std::borrow::Cow;
use std::sync::LazyLock;

use super::requests::META;
use super::results::write;
use crate::convert::menders::Menders;
use crate::convert::tables::{Sender, Sent, Tables};
use crate::convert::{
    Conversion, Converter, Convertible, Lines, MessageFamily, SessionMeta, family,
};
use crate::json::split::most_items;
use crate::message::meta_keys::LOG_LEVEL;
use crate::message::{Keys, read_request};
use crate::shape::{Path, Shape, Shaped, Violation, written};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::families::TABLES;
use crate::v2026_07_28::*;

pub(super) use errors::{supported_in, with_missing};
pub(super) use handshake::{
    level_down, level_up, needs_meta, offered_in, unnamed, withdraw_modern_only,
};
pub(super) use questions::{answer_up, visits_up};

/// The revision that every legacy message is read as.
const READ_AS: &ProtocolVersion = &old::PROTOCOL_VERSION;

const CONVERTER: Converter<'static> = Converter::with_stand_ins();

const UPWARDS: Converter<'static> = {
    let mut converter = CONVERTER;
    converter.session = Some(&LeastMeta);
    converter
};

/// Converts `sender`'s lines within `decoder`'s heap limit. The session has applied the size limit.
///
/// Each caller's `sender` is a constant, so a server links no reader for a legacy server's lines.
#[inline(always)]
fn lines<'a>(sender: Sender, converter: Converter<'a>, decoder: &Decoder) -> Lines<'a> {
    Lines {
        converter: converter.with_decoder(decoder.of_any_size()),
        menders: match sender {
            Sender::Client => |version| menders(version, &old::families::CLIENT_MENDERS),
            Sender::Server => |version| menders(version, &old::families::MENDERS),
        },
    }
}

fn menders(version: &ProtocolVersion, legacy: &'static Menders) -> Option<&'static Menders> {
    match version == READ_AS {
        true => Some(legacy),
        false => Menders::find_modern(version),
    }
}

/// Whether `method` is an extension's that allows neither a round nor a task.
pub(super) fn is_answered_at_once(method: &str) -> bool {
    extensions::ANSWERED_AT_ONCE.contains(&method)
}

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
        static JSON: LazyLock<Result<String, Violation>> = LazyLock::new(|| {
            written(&RequestMetaObject::new(
                ClientCapabilities::new(),
                PROTOCOL_VERSION,
            ))
        });
        JSON.as_deref().map(Cow::Borrowed).map_err(Violation::clone)
    }

    fn origin(&self) -> (&'static ProtocolVersion, &'static Shape) {
        (Dialect::MODERN.0, RequestMetaObject::SHAPE)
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
    pub fn modern(version: &ProtocolVersion) -> Option<Self> {
        let mut enabled = ProtocolVersion::ENABLED.iter().rev().map(Self);
        enabled
            .find(|it| it.0 == version)
            .filter(|it| !it.is_legacy())
    }

    #[inline]
    pub fn version(self) -> &'static ProtocolVersion {
        self.0
    }

    #[inline]
    pub fn is_legacy(self) -> bool {
        self.0.era() == Some(Era::Legacy)
    }

    /// Whether it came after 2026-07-28.
    #[inline]
    pub fn is_later(self) -> bool {
        !self.is_own() && !self.is_legacy()
    }

    #[inline]
    fn is_own(self) -> bool {
        matches!(self.0, ProtocolVersion::V2026_07_28)
    }

    #[inline]
    fn read_as(self) -> &'static ProtocolVersion {
        if self.is_legacy() { READ_AS } else { self.0 }
    }

    /// A legacy request going up needs a `_meta`.
    #[inline]
    fn upwards<F: Sent>(self, envelope: &Envelope<'_>) -> Lines<'static> {
        let converter = if self.is_legacy() { UPWARDS } else { CONVERTER };
        lines(F::BY, converter, envelope.decoder())
    }

    /// Whether the revision has this capability to declare.
    pub fn defines(self, sender: Sender, capability: Keys) -> bool {
        let root = Tables::of(self.0)
            .ok()
            .map(|it| it.side(sender).capabilities);
        let mut keys = capability.iter();
        let found = root.and_then(|root| {
            keys.try_fold(root, |shape, key| {
                Some(shape.as_object()?.member(key)?.shape)
            })
        });
        found.is_some()
    }

    /// Whether the peer's revision has the method that it calls `method`, and whether 2026-07-28 has.
    fn who_has(self, sender: Sender, method: &str) -> (bool, bool) {
        let has = |tables: &Tables, method| {
            let side = tables.side(sender);
            side.request(method).or(side.notification(method)).is_some()
        };
        let theirs = Tables::of(self.read_as()).unwrap_or(&TABLES);
        (
            has(theirs, method),
            has(&TABLES, TABLES.method_for(method, theirs)),
        )
    }

    /// Whether `method` is one of the peer's revision that means nothing in 2026-07-28.
    pub fn is_obsolete(self, method: &str) -> bool {
        let found = [Sender::Server, Sender::Client].map(|sender| self.who_has(sender, method));
        found.iter().any(|(theirs, _)| *theirs) && !found.iter().any(|(_, ours)| *ours)
    }

    /// Whether a later revision has brought `method`, which is a custom one in 2026-07-28.
    #[inline]
    pub fn brings(self, sender: Sender, method: &str) -> bool {
        self.is_later() && self.who_has(sender, method) == (true, false)
    }

    /// Whether a later revision has taken away the request that 2026-07-28 calls `method`.
    pub fn lacks(self, method: &str) -> bool {
        let is_gone = |theirs: &Tables| {
            theirs
                .client
                .request(theirs.method_for(method, &TABLES))
                .is_none()
        };
        self.is_later()
            && TABLES.client.request(method).is_some()
            && Tables::of(self.0).is_ok_and(is_gone)
    }

    /// Whether a call of `method` needs no conversion.
    #[inline]
    fn passes(self, sender: Sender, method: &str) -> bool {
        self.is_own() || self.brings(sender, method)
    }

    fn up<M>(self, envelope: &Envelope<'_>) -> Outcome<M>
    where
        M: Convertible<Family: MessageFamily> + Decode,
    {
        if self.passes(M::Family::BY, envelope.method().unwrap_or_default()) {
            return Ok(Translated::unchanged(envelope.decode()?));
        }
        Ok(self
            .upwards::<M::Family>(envelope)
            .decode(envelope.as_json(), self.read_as())?
            .into())
    }

    pub fn down<M>(self, message: &M) -> Outcome<String>
    where
        M: Convertible<Family: MessageFamily>,
    {
        if self.is_own() {
            return write(message).map(Translated::unchanged);
        }
        let mut translated = Translated::from(CONVERTER.encode(message, self.0)?);
        if self.is_legacy() && !translated.lost.is_empty() {
            // `logging/setLevel` says it instead.
            let log_level = [
                "/params/_meta",
                &Path::Name(&Path::Root, LOG_LEVEL).pointer(),
            ]
            .concat();
            translated.lost.retain(|path| *path != log_level);
        }
        Ok(translated)
    }

    /// A legacy client's request gets an empty `_meta`, for the session to fill.
    #[inline]
    pub fn request_up(self, envelope: &Envelope<'_>) -> Outcome<Box<RequestFromClient>> {
        let method = envelope.method().unwrap_or_default();
        let (method, params) = match self.passes(Sender::Client, method) {
            true => (
                method,
                Translated::unchanged(envelope.payload().unwrap_or("{}").into()),
            ),
            false => {
                let method = self.request_method_up(method)?;
                let params = self.upwards::<family::ClientMessage>(envelope).params(
                    envelope,
                    self.read_as(),
                    &PROTOCOL_VERSION,
                )?;
                (
                    method,
                    Translated::from(params).pick(|params| Some(Cow::Owned(params)))?,
                )
            }
        };
        let (value, lost) = (params.value, params.lost);
        let Some(value) =
            read_request::<_, NotificationFromClient>(envelope.decoder(), method, &value)
        else {
            self.up::<ClientMessage>(envelope)?;
            return Err(RpcError::invalid_request());
        };
        if let RequestFromClient::CustomRequest(CustomRequest {
            params: Some(params),
            ..
        }) = &*value
        {
            let count = || most_items(params[META].as_json());
            envelope.decoder().admit_items("/params/_meta", count)?;
        }
        Ok(Translated { value, lost })
    }

    /// What a later revision has taken away is not served in it, as its result has no form there.
    #[inline]
    fn request_method_up(self, method: &str) -> Result<&str, RpcError> {
        if self.is_legacy() {
            return Ok(method);
        }
        match self.who_has(Sender::Client, method) {
            (false, true) => Err(RpcError::method_not_found()),
            _ => Ok(TABLES.method_for(method, Tables::of(self.0)?)),
        }
    }

    pub fn notification_up(self, envelope: &Envelope<'_>) -> Outcome<NotificationFromServer> {
        self.up(envelope)?.pick(|message| match message {
            ServerMessage::Notification(message) => Some(message.notification),
            _ => None,
        })
    }

    /// A client's notification as 2026-07-28 writes it. Any other revision's is read as it is.
    pub fn later_notification_up(self, envelope: &Envelope<'_>) -> Option<String> {
        let message = self
            .is_later()
            .then(|| self.up::<ClientMessage>(envelope).ok())??;
        Some(message.value.to_string())
    }
}

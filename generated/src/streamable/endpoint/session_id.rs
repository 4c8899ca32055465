//! The ids of legacy sessions. A sealed one is a stored format, which `docs/http.md` gives: any change
//! needs a new version, and this one must still open.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hmac::Mac;

use crate::bridge::Instant;
use crate::json::JsonObject;
use crate::toolkit::StateKey;

const VERSION: &str = "s1";
const PURPOSE: &str = "mcp-wire session id";

/// Proxies allow 4 or 8 KiB for all headers of a response.
const MAX_SEALED_BYTES: usize = 2048;

/// Stands for an id and its caller. A lookup by it tells nothing of other ids by its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SessionKey([u8; 32]);

#[derive(Debug)]
pub(super) struct SessionIds {
    /// This endpoint's alone.
    secret: StateKey,
    drawn: u64,
    pub sealing: Option<Sealing>,
}

/// The key of all replicas, with one moment on both clocks.
#[derive(Debug)]
pub(super) struct Sealing {
    pub key: StateKey,
    pub wall_time: SystemTime,
    pub instant: Instant,
}

impl SessionIds {
    pub fn new(random: &[u8; 32]) -> Self {
        Self {
            secret: StateKey::new(random),
            drawn: 0,
            sealing: None,
        }
    }

    /// A number that nobody can foresee.
    pub fn draw(&mut self) -> u128 {
        self.drawn += 1;
        let mac = self.secret.mac_of(&["number", &self.drawn.to_string()]);
        let bytes = mac.finalize().into_bytes();
        bytes
            .iter()
            .fold(0, |number, &byte| number << 8 | u128::from(byte))
    }

    pub fn key_of(&self, id: &str, caller: &str) -> SessionKey {
        let mac = self.secret.mac_of(&["session", id, caller]);
        SessionKey(mac.finalize().into_bytes().into())
    }

    /// A new id, with the time at which it expires if it is sealed.
    pub fn issue(
        &mut self,
        hello: impl FnOnce() -> Option<JsonObject>,
        caller: &str,
        lifetime: Duration,
        now: Instant,
    ) -> (String, Option<Instant>) {
        let nonce = BASE64.encode(self.draw().to_be_bytes());
        let sealed = self.sealing.as_ref().and_then(|sealing| {
            let expiry = sealing.since_1970(now).saturating_add(lifetime);
            Some(sealing.seal(expiry, &nonce, &hello()?, caller))
        });
        match sealed.filter(|id| id.len() <= MAX_SEALED_BYTES) {
            Some(id) => (id, now.checked_add(lifetime)),
            None => (nonce, None),
        }
    }

    /// What a sealed id holds and when it expires, if it is this caller's and still holds.
    pub fn open(
        &self,
        id: &str,
        caller: &str,
        now: Instant,
    ) -> Option<(JsonObject, Option<Instant>)> {
        let sealing = self.sealing.as_ref()?;
        let (expiry, hello) = sealing.verify(id, caller)?;
        let left = expiry.saturating_sub(sealing.since_1970(now));
        (!left.is_zero()).then(|| (hello, now.checked_add(left)))
    }
}

impl Sealing {
    fn since_1970(&self, now: Instant) -> Duration {
        let then = self
            .wall_time
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        then.saturating_add(now.saturating_duration_since(self.instant))
    }

    fn seal(&self, expiry: Duration, nonce: &str, hello: &JsonObject, caller: &str) -> String {
        let expiry = u64::try_from(expiry.as_millis()).unwrap_or(u64::MAX);
        let signed = format!(
            "{VERSION}.{expiry}.{nonce}.{}",
            BASE64.encode(hello.to_string())
        );
        let tag = self.key.mac_of(&[PURPOSE, &signed, caller]).finalize();
        format!("{signed}.{}", BASE64.encode(tag.into_bytes()))
    }

    /// Nothing in `id` is read before its tag holds.
    fn verify(&self, id: &str, caller: &str) -> Option<(Duration, JsonObject)> {
        let (signed, tag) = id.rsplit_once('.')?;
        let mac = self.key.mac_of(&[PURPOSE, signed, caller]);
        mac.verify_slice(&BASE64.decode(tag).ok()?).ok()?;
        let [VERSION, expiry, _nonce, hello] = Vec::from_iter(signed.split('.'))[..] else {
            return None;
        };
        let hello = String::from_utf8(BASE64.decode(hello).ok()?).ok()?;
        Some((
            Duration::from_millis(expiry.parse().ok()?),
            hello.parse().ok()?,
        ))
    }
}

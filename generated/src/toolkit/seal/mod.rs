//! Request state that a client carries and cannot forge. `docs/request-state.md` gives the format.

mod binding;

use std::fmt;
use std::time::{SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hmac::digest::Key;
use hmac::{Hmac, Mac};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::Sha256;

use crate::json::JsonValue;
use crate::message::{self, DecodeError, RpcError};
pub(crate) use binding::Binding;

/// A later format gets another, and this one must still open.
const VERSION: &str = "v1";
const PATH: &str = "/params/requestState";

/// The secret with which a server seals its request state, by HMAC-SHA256.
///
/// Sealed state opens only on the same request, from the same caller, until its expiry. It is
/// **not encrypted**, and it can be replayed until then. The params of each request that has input
/// rounds have `seal_state` and `open_state`.
///
/// ```
/// # #[cfg(feature = "2026_07_28")] {
/// use mcp_wire::v2026_07_28::*;
/// use std::time::{Duration, SystemTime};
///
/// # let secret = [7; 32];
/// # let meta = RequestMetaObject::new(ClientCapabilities::new(), PROTOCOL_VERSION);
/// let (key, now) = (StateKey::new(&secret), SystemTime::now());
/// let call = CallToolRequestParams::new(meta, "refund");
/// let sealed = call.seal_state(&key, "ada", now + Duration::from_secs(600), &42)?;
///
/// let retry = call.with_request_state(sealed);
/// assert_eq!(retry.open_state(&key, "ada", now)?, Some(42));
/// assert!(retry.open_state::<u32>(&key, "eve", now).is_err());
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct StateKey(Hmac<Sha256>);

impl StateKey {
    /// A key from 32 random bytes, which every instance of the server shares and no client sees.
    pub fn new(secret: &[u8; 32]) -> Self {
        // HMAC itself pads a key with zeros to the size of a block.
        let mut block = Key::<Hmac<Sha256>>::default();
        block
            .iter_mut()
            .zip(secret)
            .for_each(|(to, from)| *to = *from);
        Self(Hmac::new(&block))
    }

    fn mac(&self, signed: &str, binding: &Binding<'_>) -> Hmac<Sha256> {
        let mut mac = self.0.clone();
        binding.write(signed, &mut |bytes| mac.update(bytes));
        mac
    }

    /// For another use of the key. The first part names that use, which keeps its tags apart.
    pub(crate) fn mac_of(&self, parts: &[&str]) -> Hmac<Sha256> {
        let mut mac = self.0.clone();
        for part in parts {
            binding::text(b's', part, &mut |bytes| mac.update(bytes));
        }
        mac
    }

    pub(crate) fn seal(
        &self,
        binding: &Binding<'_>,
        expiry: SystemTime,
        state: &impl Serialize,
    ) -> serde_json::Result<String> {
        let payload = BASE64.encode(JsonValue::from_serialize(state)?.as_json());
        let signed = format!("{VERSION}.{}.{payload}", milliseconds(expiry));
        let tag = self.mac(&signed, binding).finalize().into_bytes();
        Ok(format!("{signed}.{}", BASE64.encode(tag)))
    }

    pub(crate) fn open<T: DeserializeOwned>(
        &self,
        binding: &Binding<'_>,
        now: SystemTime,
        sealed: &str,
    ) -> Result<T, DecodeError> {
        let reason = match self.verify(binding, sealed) {
            Some((expiry, state)) if milliseconds(now) < expiry => {
                return message::parse(state.as_json(), PATH);
            }
            Some(_) => "it has expired; send the request again without it",
            None => "it was altered, or is from another request, caller or server",
        };
        Err(DecodeError::new(
            RpcError::INVALID_PARAMS,
            PATH.to_owned(),
            reason,
        ))
    }

    /// Nothing in `sealed` is read before its tag holds.
    fn verify(&self, binding: &Binding<'_>, sealed: &str) -> Option<(u128, JsonValue)> {
        let (signed, tag) = sealed.rsplit_once('.')?;
        let tag = BASE64.decode(tag).ok()?;
        self.mac(signed, binding).verify_slice(&tag).ok()?;
        let (VERSION, rest) = signed.split_once('.')? else {
            return None;
        };
        let (expiry, payload) = rest.split_once('.')?;
        let json = String::from_utf8(BASE64.decode(payload).ok()?).ok()?;
        Some((expiry.parse().ok()?, json.parse().ok()?))
    }
}

/// Does not show the secret.
impl fmt::Debug for StateKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("StateKey").finish_non_exhaustive()
    }
}

fn milliseconds(time: SystemTime) -> u128 {
    time.duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_millis()
}

//! A `requestState` that the client carries but cannot forge, nor move to another tool.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::digest::Key;
use hmac::{Hmac, Mac};
use mcp_wire::v2026_07_28::{CallToolRequestParams, RpcError};
use sha2::Sha256;

pub struct Seal(Hmac<Sha256>);

impl Seal {
    pub fn with_random_key() -> Result<Self, getrandom::Error> {
        let mut key = Key::<Hmac<Sha256>>::default();
        getrandom::fill(&mut key)?;
        Ok(Self(Hmac::new(&key)))
    }

    fn mac(&self, call: &CallToolRequestParams, state: &str) -> Hmac<Sha256> {
        let mac = self.0.clone().chain_update(call.name.len().to_le_bytes());
        mac.chain_update(&call.name).chain_update(state)
    }

    pub fn close(&self, call: &CallToolRequestParams, state: &str) -> String {
        let tag = self.mac(call, state).finalize().into_bytes();
        format!("{}.{state}", BASE64_URL_SAFE_NO_PAD.encode(tag))
    }

    /// The state that `call` brought back, if it brought any.
    pub fn open<'a>(&self, call: &'a CallToolRequestParams) -> Result<Option<&'a str>, RpcError> {
        let verify = |sealed: &'a str| {
            let (tag, state) = sealed.split_once('.')?;
            let tag = BASE64_URL_SAFE_NO_PAD.decode(tag).ok()?;
            self.mac(call, state).verify_slice(&tag).ok()?;
            Some(state)
        };
        let forged = || RpcError::invalid_params().with_message("The request state was altered");
        let sealed = call.request_state.as_deref();
        sealed
            .map(|sealed| verify(sealed).ok_or_else(forged))
            .transpose()
    }
}

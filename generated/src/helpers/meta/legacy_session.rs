//! The `_meta` that stands in for a legacy client's `initialize`.

use super::*;
use crate::convert::{Converter, Convertible, convert_member, family, json_of, typed};
use crate::shape::Path;

/// What a legacy client said in `initialize`, which each of its requests needs on the way up.
///
/// ```
/// # #[cfg(feature = "2025_11_25")] {
/// use mcp_wire::{LegacySession, v2025_11_25 as old, v2026_07_28 as new};
///
/// let client = old::Implementation::from_name_and_version("editor", "1.0");
/// let hello = old::InitializeRequestParams::new(old::ClientCapabilities::new(), client, "2025-11-25");
/// let session = LegacySession::new(hello)?.value;
///
/// let request: new::ListToolsRequest = session.convert(old::ListToolsRequest::new())?.value;
/// assert_eq!(request.params.meta.protocol_version, old::PROTOCOL_VERSION);
/// # }
/// # Ok::<(), mcp_wire::ConvertError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LegacySession {
    /// The declared members that fill the gaps in each request's `_meta`.
    ///
    /// Its version is the one the client asked for. Set the one you negotiated or, to forward to
    /// a modern server, that server's. Set `log_level` when the client sends `logging/setLevel`.
    pub meta: RequestMetaObject,
}

impl LegacySession {
    /// The session that any legacy revision's `InitializeRequestParams` opens.
    ///
    /// `dropped` lists the capabilities that 2026-07-28 does not define, and any member of
    /// `params` beside the capabilities, the client's info and the version.
    ///
    /// # Errors
    ///
    /// If a vendor's member has a name that 2026-07-28 declares with another type.
    pub fn new<P>(params: P) -> Result<Converted<Self>, ConvertError>
    where
        P: Convertible<Family = family::InitializeRequestParams>,
    {
        const HELD: [&str; 3] = ["capabilities", "clientInfo", "protocolVersion"];
        let (json, to) = (json_of(&params)?, &PROTOCOL_VERSION);
        let [capabilities, client, version] = HELD;
        let capabilities = convert_member::<P, ClientCapabilities>(&json, capabilities, to)?;
        let client = convert_member::<P, Implementation>(&json, client, to)?;
        let version = convert_member::<P, ProtocolVersion>(&json, version, to)?;

        let params: JsonObject = typed(json)?;
        let others = params.keys().filter(|key| !HELD.contains(key));
        let mut dropped = [capabilities.dropped, client.dropped].concat();
        dropped.extend(others.map(|key| Path::Name(&Path::Root, key).pointer()));
        let meta = RequestMetaObject::new(capabilities.value, version.value);
        let meta = meta.with_client_info(client.value);
        let value = Self { meta };
        Ok(Converted { value, dropped })
    }

    /// Like [`ConvertTo::convert`](crate::ConvertTo::convert), and fills each request's `_meta`.
    ///
    /// A custom request gets it too. For a line, or for stand-ins, see [`Converter::in_session`].
    ///
    /// # Errors
    ///
    /// If something in `request` cannot be said in the target's revision.
    pub fn convert<A, B>(&self, request: A) -> Result<Converted<B>, ConvertError>
    where
        A: Convertible,
        B: Convertible<Family = A::Family> + Decode,
    {
        let converted = Converter::exact().in_session(self).convert(&request);
        Ok(converted
            .map_err(ConvertError::in_request)?
            .into_converted())
    }
}

impl<'a> Converter<'a> {
    /// Fills each request's `_meta` from `session`, which a legacy request needs on the way up.
    ///
    /// The version in it is the session's, at first the legacy one that the client asked for. To
    /// forward to a modern server, set `session.meta.protocol_version` to that server's.
    pub const fn in_session(mut self, session: &'a LegacySession) -> Self {
        self.session = Some(&session.meta);
        self
    }
}

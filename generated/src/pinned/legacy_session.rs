use crate::convert::{
    ConvertError, Converted, Convertible, Rewrite, convert, family, from_json, rewritten, to_json,
};
use crate::json::JsonObject;
use crate::message::ProtocolVersion;
use crate::shape::{PathAllowance, Shape, Shaped};
use crate::syntax::read::{Read, push_segment};
use crate::v2026_07_28::{ClientCapabilities, Implementation, PROTOCOL_VERSION, RequestMetaObject};

/// What a legacy client said in `initialize`, which each of its requests needs on the way up.
///
/// ```
/// # #[cfg(feature = "2025_11_25")] {
/// use mcp_wire::{LegacySession, v2025_11_25 as old, v2026_07_28 as new};
///
/// let client = old::Implementation::new("editor", "1.0");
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
        let mut dropped = Vec::new();
        let mut rest: JsonObject = from_json(&to_json(&params)?)?;
        let capabilities: ClientCapabilities =
            take::<P, _>(&mut rest, "capabilities", &mut dropped)?;
        let client: Implementation = take::<P, _>(&mut rest, "clientInfo", &mut dropped)?;
        let version: ProtocolVersion = take::<P, _>(&mut rest, "protocolVersion", &mut dropped)?;
        dropped.extend(rest.keys().map(|key| {
            let mut path = String::new();
            push_segment(&mut path, key);
            path
        }));
        let meta = RequestMetaObject::new(capabilities, version).with_client_info(client);
        let value = Self { meta };
        Ok(Converted { value, dropped })
    }

    /// Like [`ConvertTo::convert`](crate::ConvertTo::convert), and fills each request's `_meta`.
    ///
    /// A custom request stays as it is.
    ///
    /// # Errors
    ///
    /// If something in `request` cannot be said in the target's revision.
    pub fn convert<A, B>(&self, request: A) -> Result<Converted<B>, ConvertError>
    where
        A: Convertible,
        B: Convertible<Family = A::Family>,
    {
        convert(&request, Some(&to_json(&self.meta)?)).map_err(ConvertError::in_request)
    }
}

/// Converts the member `key` out of `params`, which is a `P`.
fn take<P: Shaped, T: Shaped + Read>(
    params: &mut JsonObject,
    key: &str,
    dropped: &mut Vec<String>,
) -> Result<T, ConvertError> {
    let from = match P::SHAPE {
        Shape::Object(object) => object.member(key).map(|member| member.shape),
        _ => None,
    };
    let member = params.remove(key).unwrap_or_default().to_string();
    let target = to_json(&PROTOCOL_VERSION)?;
    let rewrite = Rewrite::new(&target, PathAllowance::of(&member), false, None);
    let converted = rewritten(&member, rewrite, from.unwrap_or(&Shape::Any), T::SHAPE)
        .map_err(ConvertError::in_request)?;
    dropped.extend(converted.dropped.iter().map(|path| format!("/{key}{path}")));
    from_json(&converted.value)
}

//! When two URLs name the same server.

use http::Uri;
use http::uri::Authority;

/// A scheme, a host and a port, as they compare.
#[derive(Debug, PartialEq)]
pub(super) struct Origin {
    scheme: String,
    pub host: String,
    port: Option<u16>,
}

impl Origin {
    pub fn of(url: &Uri) -> Option<Self> {
        let scheme = url.scheme_str()?.to_ascii_lowercase();
        let (host, port) = host_and_port(url.authority()?)?;
        let usual = match scheme.as_str() {
            "http" => Some(80),
            "https" => Some(443),
            _ => None,
        };
        Some(Self {
            scheme,
            host: host.to_ascii_lowercase(),
            port: port.or(usual),
        })
    }
}

/// `None` if it holds anything else, such as a user's name, which readers take in different ways.
pub(super) fn host_and_port(authority: &Authority) -> Option<(&str, Option<u16>)> {
    let rest = authority.as_str().strip_prefix(authority.host())?;
    let port = match rest.strip_prefix(':') {
        Some(digits) => Some(digits.parse().ok()?),
        None => rest.is_empty().then_some(None)?,
    };
    Some((authority.host(), port))
}

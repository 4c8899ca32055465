//! Keeps out web pages, which reach a local or a private server from their user's browser.

use std::net::IpAddr;

use http::header::{HOST, ORIGIN};
use http::request::Parts;
use http::uri::Authority;
use http::{StatusCode, Uri};

use super::refusals::refusal;
use crate::http::Refusal;
use crate::streamable::origin::{Origin, host_and_port};

const ANY: &str = "*";

/// What is allowed beside loopback.
#[derive(Debug, Default)]
pub(super) struct Sites {
    pub hosts: Vec<String>,
    pub origins: Vec<String>,
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|it| it.is_loopback())
}

fn origin_in(text: &[u8]) -> Option<Origin> {
    Origin::of(&Uri::try_from(text).ok()?)
}

impl Sites {
    pub fn check(&self, head: &Parts) -> Result<(), Refusal> {
        let values = |name| {
            head.headers
                .get_all(name)
                .into_iter()
                .map(|it| it.as_bytes())
        };
        // HTTP/2 has it in the URL. A browser always sends one of the two.
        let target = head.uri.authority().map(|it| it.as_str().as_bytes());
        let message = if !values(HOST).chain(target).all(|it| self.allows_host(it)) {
            "This Host is not allowed. The server names its hosts with `with_allowed_hosts`"
        } else if !values(ORIGIN).all(|it| self.allows_origin(it)) {
            "This Origin is not allowed. The server names its origins with `with_allowed_origins`"
        } else {
            return Ok(());
        };
        Err(refusal(StatusCode::FORBIDDEN, message))
    }

    fn allows_host(&self, named: &[u8]) -> bool {
        let authority = Authority::try_from(named).ok();
        let host = authority.as_ref().and_then(host_and_port).map(|(it, _)| it);
        let is_listed = |listed: &String| {
            listed == ANY
                || listed.as_bytes().eq_ignore_ascii_case(named)
                || host.is_some_and(|host| listed.eq_ignore_ascii_case(host))
        };
        host.is_some_and(is_loopback) || self.hosts.iter().any(is_listed)
    }

    fn allows_origin(&self, named: &[u8]) -> bool {
        let origin = origin_in(named);
        let is_listed = |listed: &String| {
            listed == ANY
                || listed.as_bytes() == named
                || (origin.is_some() && origin == origin_in(listed.as_bytes()))
        };
        origin.as_ref().is_some_and(|it| is_loopback(&it.host))
            || self.origins.iter().any(is_listed)
    }
}

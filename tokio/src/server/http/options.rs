use std::io;
use std::time::SystemTime;

use mcp_wire::StateKey;
use mcp_wire::bridge::ServerSession;
use mcp_wire::streamable::{Endpoint, EndpointLimits};

use crate::runtime::now;

/// The settings of an [`HttpService`](super::HttpService). [`Endpoint`] has methods of the same names, and says more.
///
/// By default only loopback names are served, so a deployed server needs [`Self::with_allowed_hosts`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct HttpOptions {
    hosts: Vec<String>,
    origins: Vec<String>,
    limits: EndpointLimits,
    key: Option<StateKey>,
    is_sessionless: bool,
}

impl HttpOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allows these values of `Host` beside loopback: `mcp.example.com` on any port,
    /// `mcp.example.com:8443` on that one, or `*` for all. There is no other wildcard, and no scheme.
    ///
    /// A second call adds to the first.
    pub fn with_allowed_hosts(
        mut self,
        hosts: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.hosts.extend(hosts.into_iter().map(Into::into));
        self
    }

    /// Allows the web pages of these origins beside loopback, such as `https://app.example.com`, or
    /// `*` for all. Each needs its scheme, and there is no other wildcard.
    ///
    /// A second call adds to the first.
    pub fn with_allowed_origins(
        mut self,
        origins: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.origins.extend(origins.into_iter().map(Into::into));
        self
    }

    /// Sets the limits of bodies, sessions and streams.
    pub fn with_limits(mut self, limits: EndpointLimits) -> Self {
        self.limits = limits;
        self
    }

    /// Lets any replica with this key take up a legacy session, also after a restart.
    pub fn with_sealed_sessions(mut self, key: StateKey) -> Self {
        self.key = Some(key);
        self
    }

    /// Serves each legacy request on its own, and so without forms, logs or subscriptions.
    pub fn without_sessions(mut self) -> Self {
        self.is_sessionless = true;
        self
    }

    pub(super) fn into_endpoint<C>(self, template: ServerSession) -> io::Result<Endpoint<C>> {
        let mut random = [0; 32];
        getrandom::fill(&mut random)?;
        let mut endpoint = Endpoint::new(template, &random)
            .with_allowed_hosts(self.hosts)
            .with_allowed_origins(self.origins)
            .with_limits(self.limits);
        if let Some(key) = self.key {
            endpoint = endpoint.with_sealed_sessions(key, SystemTime::now(), now());
        }
        if self.is_sessionless {
            endpoint = endpoint.without_sessions();
        }
        Ok(endpoint)
    }
}

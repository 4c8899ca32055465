//! Where the connection stands. A modern request is served in any state but the last.
//!
//! ```text
//!          `initialize`                   welcomed
//!   New ─────────────────> Initializing ────────────> Legacy
//!    ^                          │
//!    └──────────────────────────┘
//!     refused, cancelled or late
//!
//!   any ── `handle_close` ──> Closed
//! ```

use super::profile::Profile;
use crate::bridge::CallId;
use crate::bridge::dialect::Dialect;
use crate::v2026_07_28::ServerCapabilities;

#[derive(Debug)]
pub(super) enum State {
    New,
    /// Only a relaying session stays here, while the handler has this call. Requests that follow
    /// `initialize` without waiting are served meanwhile.
    Initializing(Box<Profile>, CallId),
    Legacy(Box<Profile>, Box<Welcome>),
    /// With the revision of a legacy client.
    Closed(Option<Dialect>),
}

/// What the client was told of the server.
#[derive(Debug)]
pub(super) struct Welcome {
    pub capabilities: ServerCapabilities,
    /// The response to `initialize` under a short id, for a repeat of it.
    pub line: String,
}

impl State {
    /// The legacy client, if there is one.
    #[inline]
    pub fn profile(&self) -> Option<&Profile> {
        match self {
            Self::Initializing(profile, _) | Self::Legacy(profile, _) => Some(profile),
            Self::New | Self::Closed(_) => None,
        }
    }

    pub fn profile_mut(&mut self) -> Option<&mut Profile> {
        match self {
            Self::Initializing(profile, _) | Self::Legacy(profile, _) => Some(profile),
            Self::New | Self::Closed(_) => None,
        }
    }

    /// The revision of what belongs to no request.
    #[inline]
    pub fn dialect(&self) -> Dialect {
        match self {
            Self::Initializing(profile, _) | Self::Legacy(profile, _) => profile.dialect,
            Self::Closed(Some(dialect)) => *dialect,
            Self::New | Self::Closed(None) => Dialect::MODERN,
        }
    }

    /// What the server has declared to a legacy client.
    pub fn declared(&self) -> Option<&ServerCapabilities> {
        match self {
            Self::Legacy(_, welcome) => Some(&welcome.capabilities),
            _ => None,
        }
    }

    #[inline]
    pub fn is_closed(&self) -> bool {
        matches!(self, Self::Closed(_))
    }

    pub fn initialize(&mut self, profile: Profile, call: CallId) {
        if let Self::New = self {
            *self = Self::Initializing(Box::new(profile), call);
        }
    }

    pub fn welcome(&mut self, welcome: Welcome) {
        *self = match std::mem::replace(self, Self::New) {
            Self::Initializing(profile, _) => Self::Legacy(profile, Box::new(welcome)),
            other => other,
        };
    }

    /// Gives the call of the `initialize` that failed.
    pub fn refuse(&mut self) -> Option<CallId> {
        let &mut Self::Initializing(_, call) = self else {
            return None;
        };
        *self = Self::New;
        Some(call)
    }

    pub fn close(&mut self) {
        *self = Self::Closed(Some(self.dialect()).filter(|it| it.is_legacy()));
    }
}

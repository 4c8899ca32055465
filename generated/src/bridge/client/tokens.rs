use std::collections::BTreeSet;

use crate::bridge::ids::OurId;
use crate::message::ProgressToken;

/// The start of every name that a session makes up.
pub(super) const PREFIX: &str = "mcp-wire/";

const MAX_REMEMBERED: usize = 1024;
const MAX_REMEMBERED_BYTES: usize = 128;

/// Gives each request a progress token that no other has had on this connection, as a server may
/// still report on a call that is over for the user.
#[derive(Debug, Default)]
pub(super) struct Tokens {
    sent: BTreeSet<ProgressToken>,
}

impl Tokens {
    /// The token to send in place of the user's `own`, unless that is known to be new.
    pub fn replace(&mut self, own: &ProgressToken, id: OurId) -> Option<ProgressToken> {
        let can_remember = match own {
            _ if self.sent.len() == MAX_REMEMBERED => false,
            ProgressToken::String(it) => {
                it.len() <= MAX_REMEMBERED_BYTES && !it.starts_with(PREFIX)
            }
            _ => true,
        };
        let is_new = can_remember && self.sent.insert(own.clone());
        (!is_new).then(|| Self::made_up(id))
    }

    pub fn made_up(id: OurId) -> ProgressToken {
        format!("{PREFIX}{}", id.on_wire()).into()
    }
}

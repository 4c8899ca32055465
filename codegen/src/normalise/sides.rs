//! The two senders, and the names of their unions.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sender {
    Client,
    Server,
}

/// One sender's payload unions.
pub struct Side {
    pub sender: Sender,
    pub requests: String,
    pub notifications: String,
    pub results: String,
}

impl fmt::Display for Sender {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Client => "Client",
            Self::Server => "Server",
        })
    }
}

impl Sender {
    pub fn peer(self) -> Self {
        match self {
            Self::Client => Self::Server,
            Self::Server => Self::Client,
        }
    }
}

impl Side {
    pub fn of(sender: Sender) -> Self {
        Self {
            sender,
            requests: format!("RequestFrom{sender}"),
            notifications: format!("NotificationFrom{sender}"),
            results: format!("ResultFrom{sender}"),
        }
    }
}

//! Server-sent events, as the endpoint writes them.

use std::fmt;

use bytes::Bytes;

use crate::bridge::StreamId;

/// Without a blank line, at which some clients would make an empty event of the last id.
pub(super) const KEEP_ALIVE: Bytes = Bytes::from_static(b":\n");

/// How long a client waits before it resumes a stream.
const RETRY_MILLISECONDS: u32 = 1000;

/// JSON allows these in a string, and some clients take them for the end of a line.
const SEPARATORS: [(char, &str); 3] = [
    ('\u{85}', "\\u0085"),
    ('\u{2028}', "\\u2028"),
    ('\u{2029}', "\\u2029"),
];

/// The stream of a request, or with `None` that of a session's GET.
pub(super) type Channel = Option<StreamId>;

/// A place in a stream.
#[derive(Clone, Copy, Debug)]
pub(super) struct EventId {
    /// Tells a session from the same one on another replica, or before a restart.
    pub incarnation: u64,
    pub channel: Channel,
    /// How many of the stream's messages the client has with this event.
    pub number: u64,
}

impl EventId {
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split('-');
        let incarnation = u64::from_str_radix(parts.next()?, 16).ok()?;
        let stream = parts.next()?.parse().ok()?;
        Some(Self {
            incarnation,
            channel: (stream != 0).then(|| StreamId::from_number(stream)),
            number: parts.next()?.parse().ok()?,
        })
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stream = self.channel.map_or(0, StreamId::number);
        write!(formatter, "{:x}-{stream}-{}", self.incarnation, self.number)
    }
}

/// `line` is one line of JSON.
pub(super) fn message(id: Option<EventId>, mut line: String) -> Bytes {
    if !line.is_ascii() {
        for (separator, escape) in SEPARATORS {
            line = line.replace(separator, escape);
        }
    }
    let id = id.map(|id| format!("id: {id}\n")).unwrap_or_default();
    ["event: message\n", &id, "data: ", &line, "\n\n"]
        .concat()
        .into()
}

/// Gives the client an id to resume from. The count of `connections` makes that id a new one.
pub(super) fn priming(id: EventId, connections: u64) -> Bytes {
    format!("id: {id}-{connections}\nretry: {RETRY_MILLISECONDS}\ndata: \n\n").into()
}

//! The one way in, for both sides: bytes become messages.

use crate::message::{
    BrokenMessage, DecodeError, Decoder, Envelope, MessageKind, RequestId, Role, split_batch,
};

/// One line or body.
pub(crate) enum Input<'a> {
    Single(Inbound<'a>),
    Batch(Box<dyn Iterator<Item = Inbound<'a>> + 'a>),
}

/// One message, whose payload is still text.
pub(crate) enum Inbound<'a> {
    Request(RequestId, Envelope<'a>),
    Notification(Envelope<'a>),
    /// A result or an error.
    Response(Envelope<'a>),
    Broken {
        input: &'a [u8],
        error: DecodeError,
        message: BrokenMessage,
    },
}

impl<'a> Input<'a> {
    /// `None` for a blank line.
    #[inline]
    pub fn read(input: &'a [u8], decoder: &Decoder, has_batches: bool) -> Option<Self> {
        let text = match decoder.text(input) {
            Ok(text) => text.strip_prefix('\u{feff}').unwrap_or(text),
            Err(error) => {
                let (error, message) = match decoder.admit_line(input.len()) {
                    Ok(()) => (error, BrokenMessage::of(input)),
                    Err(too_long) => (too_long, BrokenMessage::of_oversize(input)),
                };
                return Some(Self::Single(Inbound::broken(input, error, message)));
            }
        };
        let (json, decoder) = (text.trim_ascii_start(), decoder.of_any_size());
        Some(match json.as_bytes().first()? {
            b'[' if has_batches => match split_batch(json) {
                Ok(elements) => {
                    let read =
                        move |it: &'a str| Inbound::read(it, &decoder.share(it.len(), json.len()));
                    Self::Batch(Box::new(elements.map(read)))
                }
                Err(error) => Self::Single(Inbound::refused(json, error)),
            },
            _ => Self::Single(Inbound::read(text, &decoder)),
        })
    }
}

impl<'a> Inbound<'a> {
    #[inline]
    fn read(text: &'a str, decoder: &Decoder) -> Self {
        let envelope = match Envelope::parse_with(decoder, text) {
            Ok(envelope) => envelope,
            Err(error) => return Self::refused(text, error),
        };
        match (envelope.kind(), envelope.request_id()) {
            (MessageKind::Response | MessageKind::Error, _) => Self::Response(envelope),
            (_, Some(id)) => Self::Request(id.clone(), envelope),
            (_, None) => Self::Notification(envelope),
        }
    }

    #[cold]
    fn refused(text: &'a str, error: DecodeError) -> Self {
        Self::broken(text.as_bytes(), error, BrokenMessage::of(text.as_bytes()))
    }

    fn broken(input: &'a [u8], error: DecodeError, message: BrokenMessage) -> Self {
        let needs_response = error.needs_response() && message.role != Role::Response;
        Self::Broken {
            input,
            error: error.in_message(message.id.clone(), needs_response),
            message,
        }
    }

    /// The message as it came.
    pub fn bytes(&self) -> &'a [u8] {
        match self {
            Self::Request(_, it) | Self::Notification(it) | Self::Response(it) => {
                it.as_json().as_bytes()
            }
            Self::Broken { input, .. } => input,
        }
    }
}

//! Each kind of id has a type of its own.

use crate::message::RequestId;

/// One request as you see it. A session never gives the same one twice, whatever ids its peer
/// uses and however often it is reopened. A retry that you send or get has a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(u64);

/// One thing that a server asks of its client. A session never gives the same one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QuestionId(u64);

impl QuestionId {
    /// Its key in `inputRequests`, where the session writes those.
    pub(super) fn key(self) -> String {
        format!("input-{}", self.0)
    }
}

/// One HTTP request with its response. A stdio transport has no use for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StreamId(u64);

impl StreamId {
    /// Zero is no stream's number.
    pub(crate) const fn from_number(number: u64) -> Self {
        Self(number)
    }

    pub(crate) const fn number(self) -> u64 {
        self.0
    }

    /// Whether `id` is that of the client's request on this stream.
    pub(crate) fn is_named_by(self, id: &RequestId) -> bool {
        OurId::named_by(id) == Some(OurId::of_stream(self))
    }
}

/// The id on the wire of a request that we sent. A peer's request has a [`RequestId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct OurId(u64);

/// Gives ids that grow, so that the lower of two is the older.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counter(u64);

impl Counter {
    pub(super) fn after(last: u64) -> Self {
        Self(last)
    }

    #[inline]
    fn next(&mut self) -> u64 {
        self.0 += 1;
        self.0
    }

    #[inline]
    pub fn call(&mut self) -> CallId {
        CallId(self.next())
    }

    #[inline]
    pub fn stream(&mut self) -> StreamId {
        StreamId(self.next())
    }

    pub fn question(&mut self) -> QuestionId {
        QuestionId(self.next())
    }

    pub(super) fn request(&mut self) -> OurId {
        OurId(self.next())
    }
}

impl OurId {
    /// A client's call is first sent under its own number.
    pub fn of_call(call: CallId) -> Self {
        Self(call.0)
    }

    /// Each request of a client's has a stream with its number.
    pub fn of_stream(stream: StreamId) -> Self {
        Self(stream.0)
    }

    pub fn stream(self) -> StreamId {
        StreamId(self.0)
    }

    /// We send only numbers, so one from a peer that keeps every id as text can mean nothing else.
    pub fn named_by(id: &RequestId) -> Option<Self> {
        match id {
            RequestId::Integer(number) => u64::try_from(*number).ok().map(Self),
            RequestId::LargeInteger(number) => Some(Self(*number)),
            RequestId::String(digits) => Self::from_digits(digits),
        }
    }

    /// Only as we write them: `+1` and `001` are other ids.
    pub fn from_digits(digits: &str) -> Option<Self> {
        let number = digits.parse().ok();
        number.filter(|_| !digits.starts_with(['+', '0'])).map(Self)
    }

    pub fn on_wire(self) -> RequestId {
        self.0.into()
    }
}

/// An id that is a number, so that the timers of all kinds can share their code.
pub(crate) trait Numbered: Copy {
    fn number(self) -> u64;
    fn from_number(number: u64) -> Self;
}

macro_rules! numbered {
    ($($id:ident),*) => {$(
        impl $crate::bridge::ids::Numbered for $id {
            #[inline]
            fn number(self) -> u64 {
                self.0
            }

            #[inline]
            fn from_number(number: u64) -> Self {
                Self(number)
            }
        }
    )*};
}
pub(crate) use numbered;

numbered!(CallId, OurId, QuestionId);

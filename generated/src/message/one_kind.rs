//! Reads a whole message that must be of one kind.

use serde::{Deserialize, Deserializer};

use super::frame::{self, Frame, Head, Payload};
use super::{Call, Decode, NotificationMessage, RequestMessage, ResultMessage, rules};
use crate::syntax::read::{Framing, Problem, Read, Reader, Step};

struct Params<T>(Option<T>);

fn call_of<T: Call>(method: &str) -> T {
    T::known(method).unwrap_or_else(|| T::custom(method.to_owned(), None))
}

impl<T: Call> Payload<'_> for Params<T> {
    fn params(&mut self, method: &str, reader: &mut Reader<'_>) -> Step {
        self.0.insert(call_of(method)).params_mut().read(reader)
    }

    fn result(&mut self, reader: &mut Reader<'_>) -> Step {
        reader.skip().map(drop)
    }
}

fn read_call<'a, T: Call>(reader: &mut Reader<'a>) -> Step<(Frame<'a>, T)> {
    let (start, mut params) = (reader.mark().at, Params(None));
    let frame = frame::read(reader, &mut params)?;
    let (Head::Request(_, method) | Head::Notification(method)) = &frame.head else {
        return reader.fail_at(start, rules::NOT_A_CALL);
    };
    let has_params = params.0.is_some();
    let mut call: T = params.0.unwrap_or_else(|| call_of(method));
    match has_params || call.params_mut().may_be_absent() {
        true => Ok((frame, call)),
        false => reader.fail_at(start, Problem::Missing("params")),
    }
}

impl<T: Call> Read for RequestMessage<T> {
    fn blank() -> Self {
        Self::new(0, call_of::<T>(""))
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        let start = reader.mark().at;
        let (Frame { head, extra, .. }, request) = read_call(reader)?;
        let Head::Request(id, _) = head else {
            return reader.fail_at(start, rules::NEEDS_ID);
        };
        *self = Self { id, request, extra };
        Ok(())
    }

    fn framing() -> Framing {
        Framing::Message
    }
}

impl<T: Call> Read for NotificationMessage<T> {
    fn blank() -> Self {
        Self::new(call_of::<T>(""))
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        let start = reader.mark().at;
        let (Frame { head, extra, .. }, notification) = read_call(reader)?;
        let Head::Notification(_) = head else {
            return reader.fail_at(start, rules::NEEDS_NO_ID);
        };
        *self = Self {
            notification,
            extra,
        };
        Ok(())
    }

    fn framing() -> Framing {
        Framing::Unanswered
    }
}

impl<T: Read> Read for ResultMessage<T> {
    fn blank() -> Self {
        Self::new(0, T::blank())
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        let start = reader.mark().at;
        match self.fill(reader)? {
            None => Ok(()),
            Some(_) => reader.fail_at(start, Problem::Missing("result")),
        }
    }

    fn framing() -> Framing {
        Framing::Unanswered
    }
}

macro_rules! deserialize {
    ($($message:ident),*) => {$(
        impl<'de, T> Deserialize<'de> for $message<T>
        where
            Self: Decode,
        {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                super::deserialize(deserializer)
            }
        }
    )*};
}

deserialize!(RequestMessage, NotificationMessage, ResultMessage);

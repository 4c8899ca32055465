//! Reads a whole message of one sender. Its payload is filled where it will stay.

use super::frame::{self, Head, Payload};
use super::{
    Call, Decoder, JsonrpcErrorResponse, NotificationMessage, RequestMessage, ResultMessage, rules,
};
use crate::json::JsonObject;
use crate::syntax::read::{Framing, Problem, Read, Reader, Step};

/// One sender's enum of messages. Its blank is an error.
pub trait Message:
    From<RequestMessage<Self::Requests>>
    + From<NotificationMessage<Self::Notifications>>
    + From<ResultMessage<Self::Results>>
    + From<JsonrpcErrorResponse>
{
    type Requests: Call;
    type Notifications: Call;
    type Results: Read;

    fn kind_mut(&mut self) -> KindMut<'_, Self>;
}

pub enum KindMut<'m, M: Message> {
    Request(&'m mut RequestMessage<M::Requests>),
    Notification(&'m mut NotificationMessage<M::Notifications>),
    Response(&'m mut ResultMessage<M::Results>),
    Blank,
}

/// The id may come last, so the method decides what `params` is read into.
struct Pending<'m, M> {
    message: &'m mut M,
    /// Only the id tells whether a method that the revision lacks is a request.
    custom_params: Option<JsonObject>,
    has_params: bool,
}

impl<M: Message> Pending<'_, M> {
    fn expect(&mut self, method: &str) {
        if let Some(request) = M::Requests::known(method) {
            *self.message = RequestMessage::<M::Requests>::new(0, request).into();
        } else if let Some(notification) = M::Notifications::known(method) {
            *self.message = NotificationMessage::<M::Notifications>::new(notification).into();
        }
    }

    fn payload(&mut self) -> &mut dyn Read {
        match self.message.kind_mut() {
            KindMut::Request(message) => message.request.params_mut(),
            KindMut::Notification(message) => message.notification.params_mut(),
            KindMut::Response(message) => &mut message.result,
            KindMut::Blank => &mut self.custom_params,
        }
    }
}

impl<'a, M: Message> Payload<'a> for Pending<'_, M> {
    fn params(&mut self, method: &str, reader: &mut Reader<'a>) -> Step {
        self.has_params = true;
        self.expect(method);
        self.payload().read(reader)
    }

    fn result(&mut self, reader: &mut Reader<'a>) -> Step {
        *self.message = ResultMessage::<M::Results>::blank().into();
        self.payload().read(reader)
    }
}

/// The request `method` from its `params` alone, for a caller that has read the envelope. If there
/// is none, reading the whole message says why. The box spares each later step a copy.
#[inline]
pub fn read_request<Q: Call, N: Call>(
    decoder: &Decoder,
    method: &str,
    params: &str,
) -> Option<Box<Q>> {
    let mut request = Box::new(match Q::known(method) {
        Some(request) => request,
        None if N::known(method).is_some() => return None,
        None => Q::custom(method.to_owned(), None),
    });
    (decoder.fill(request.params_mut(), params, Framing::Value)).ok()?;
    Some(request)
}

pub fn read<M: Message>(message: &mut M, reader: &mut Reader<'_>) -> Step {
    let start = reader.mark().at;
    let mut pending = Pending {
        message,
        custom_params: None,
        has_params: false,
    };
    let frame::Frame { head, extra, .. } = frame::read(reader, &mut pending)?;
    let mut lacks_params = false;
    if let (false, Head::Request(_, method) | Head::Notification(method)) =
        (pending.has_params, &head)
    {
        pending.expect(method);
        lacks_params = !pending.payload().may_be_absent();
    }
    let params = pending.custom_params;
    match head {
        Head::Request(id, method) => match message.kind_mut() {
            KindMut::Notification(_) => return reader.fail_at(start, rules::NEEDS_NO_ID),
            KindMut::Request(it) => (it.id, it.extra) = (id, extra),
            _ => {
                let request = M::Requests::custom(method.into_owned(), params);
                *message = RequestMessage { id, request, extra }.into();
            }
        },
        Head::Notification(method) => match message.kind_mut() {
            KindMut::Request(_) => return reader.fail_at(start, rules::NEEDS_ID),
            KindMut::Notification(it) => it.extra = extra,
            _ => {
                let notification = M::Notifications::custom(method.into_owned(), params);
                *message = NotificationMessage {
                    notification,
                    extra,
                }
                .into();
            }
        },
        Head::Result(id) => match message.kind_mut() {
            KindMut::Response(it) => (it.id, it.extra) = (id, extra),
            _ => return reader.fail_at(start, rules::TWO_KINDS),
        },
        Head::Error(id, error) => {
            let error = *error;
            *message = JsonrpcErrorResponse { error, id, extra }.into();
        }
    }
    match lacks_params {
        true => reader.fail_at(start, Problem::Missing("params")),
        false => Ok(()),
    }
}

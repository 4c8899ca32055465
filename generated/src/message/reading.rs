//! Reads a whole message of one sender.

use super::frame::{self, Head, Payload};
use super::{
    Call, JsonrpcErrorResponse, NotificationMessage, RequestMessage, ResultMessage, rules,
};
use crate::json::JsonObject;
use crate::syntax::read::{Problem, Read, Reader, Step};

/// The id may come last, so the method decides what `params` is read into.
enum Pending<Q, N, R> {
    Nothing,
    Request(Q),
    Notification(N),
    Custom(JsonObject),
    Result(R),
}

impl<Q: Call, N: Call, R> Pending<Q, N, R> {
    /// Makes room for the params of `method`.
    #[inline]
    fn expect(&mut self, method: &str) -> &mut dyn Read {
        *self = match Q::known(method) {
            Some(request) => Self::Request(request),
            None => N::known(method).map_or(Self::Custom(JsonObject::new()), Self::Notification),
        };
        match self {
            Self::Request(request) => request.params_mut(),
            Self::Notification(notification) => notification.params_mut(),
            Self::Custom(params) => params,
            Self::Nothing | Self::Result(_) => unreachable!("a call was set just above"),
        }
    }
}

impl<'a, Q: Call, N: Call, R: Read> Payload<'a> for Pending<Q, N, R> {
    fn params(&mut self, method: &str, reader: &mut Reader<'a>) -> Step {
        self.expect(method).read(reader)
    }

    fn result(&mut self, reader: &mut Reader<'a>) -> Step {
        *self = Self::Result(reader.value()?);
        Ok(())
    }
}

/// The request `method` from its `params` alone, for a caller that has read the envelope. If there
/// is none, reading the whole message says why. The box spares each later step a copy.
#[inline]
pub fn read_request<Q: Call, N: Call>(method: &str, params: &str) -> Option<Box<Q>> {
    let mut request = Box::new(match Q::known(method) {
        Some(request) => request,
        None if N::known(method).is_some() => return None,
        None => Q::custom(method.to_owned(), None),
    });
    Reader::run(params, |reader| request.params_mut().read(reader)).ok()?;
    Some(request)
}

pub fn read<M, Q: Call, N: Call, R: Read>(message: &mut M, reader: &mut Reader<'_>) -> Step
where
    M: From<RequestMessage<Q>>
        + From<NotificationMessage<N>>
        + From<ResultMessage<R>>
        + From<JsonrpcErrorResponse>,
{
    let start = reader.mark().at;
    let mut pending = Pending::<Q, N, R>::Nothing;
    let frame::Frame { head, extra, .. } = frame::read(reader, &mut pending)?;
    let has_params = !matches!(pending, Pending::Nothing);
    let mut lacks_params = false;
    if let (false, Head::Request(_, method) | Head::Notification(method)) = (has_params, &head) {
        lacks_params = !pending.expect(method).may_be_absent();
    }
    *message = match (head, pending) {
        (Head::Request(id, method), Pending::Custom(params)) => {
            let request = Q::custom(method.into_owned(), has_params.then_some(params));
            RequestMessage { id, request, extra }.into()
        }
        (Head::Notification(method), Pending::Custom(params)) => {
            let notification = N::custom(method.into_owned(), has_params.then_some(params));
            NotificationMessage {
                notification,
                extra,
            }
            .into()
        }
        (Head::Request(..), Pending::Notification(_)) => {
            return reader.fail_at(start, rules::NEEDS_NO_ID);
        }
        (Head::Notification(_), Pending::Request(_)) => {
            return reader.fail_at(start, rules::NEEDS_ID);
        }
        _ if lacks_params => return reader.fail_at(start, Problem::Missing("params")),
        (Head::Request(id, _), Pending::Request(request)) => {
            RequestMessage { id, request, extra }.into()
        }
        (Head::Notification(_), Pending::Notification(notification)) => NotificationMessage {
            notification,
            extra,
        }
        .into(),
        (Head::Result(id), Pending::Result(result)) => ResultMessage { id, result, extra }.into(),
        (Head::Error(id, error), _) => JsonrpcErrorResponse {
            error: *error,
            id,
            extra,
        }
        .into(),
        _ => return reader.fail_at(start, rules::TWO_KINDS),
    };
    Ok(())
}

//! One response, taken from the endpoint as its connection has room.

use std::convert::Infallible;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http::{Response, StatusCode};
use http_body::{Body, Frame, SizeHint};
use mcp_wire::streamable::{Caller, ExchangeId, ResponsePart};

use super::exchanges::{Exchanges, Sender};
use crate::server::link::Link;

/// The HTTP server drops it when the client hangs up.
pub(super) struct Exchange {
    link: Arc<Link<Exchanges>>,
    id: ExchangeId,
    has_ended: bool,
}

impl Exchange {
    pub fn new(link: Arc<Link<Exchanges>>, id: ExchangeId) -> Self {
        let has_ended = false;
        Self {
            link,
            id,
            has_ended,
        }
    }

    pub async fn into_response(mut self, caller: Caller<Sender>) -> Response<HttpBody> {
        match poll_fn(|context| self.poll_part(context)).await {
            ResponsePart::Whole(response) => {
                // An extension may pin its connection's buffer, and an idle session must not.
                drop(caller.context().take_extensions());
                response.map(|bytes| HttpBody(Content::Whole(bytes)))
            }
            ResponsePart::Head(head) => head.map(|()| HttpBody(Content::Stream(self))),
            ResponsePart::Chunk(_) | ResponsePart::End => {
                HttpBody::none(StatusCode::INTERNAL_SERVER_ERROR)
            }
        }
    }

    fn poll_part(&mut self, context: &Context<'_>) -> Poll<ResponsePart> {
        let part = self.link.take(|it| {
            let part = it.endpoint.poll_response(self.id);
            if part.is_none() {
                it.wakers.insert(self.id, context.waker().clone());
            }
            part
        });
        self.has_ended = matches!(part, Some(ResponsePart::Whole(_) | ResponsePart::End));
        part.map_or(Poll::Pending, Poll::Ready)
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        if !self.has_ended {
            self.link.drive(|it, now| {
                it.wakers.remove(&self.id);
                it.endpoint.handle_hangup(self.id, now);
            });
        }
    }
}

/// The body of an [`HttpService`](super::HttpService)'s response: JSON, or a stream of events.
pub struct HttpBody(Content);

enum Content {
    /// Empty once it has been taken.
    Whole(Bytes),
    Stream(Exchange),
}

impl HttpBody {
    pub(super) fn none(status: StatusCode) -> Response<Self> {
        let mut response = Response::new(Self(Content::Whole(Bytes::new())));
        *response.status_mut() = status;
        response
    }
}

impl Body for HttpBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let data = match &mut self.0 {
            Content::Whole(bytes) => Some(std::mem::take(bytes)).filter(|it| !it.is_empty()),
            Content::Stream(exchange) if exchange.has_ended => None,
            Content::Stream(exchange) => match ready!(exchange.poll_part(context)) {
                ResponsePart::Chunk(chunk) => Some(chunk),
                _ => None,
            },
        };
        Poll::Ready(data.map(|it| Ok(Frame::data(it))))
    }

    fn is_end_stream(&self) -> bool {
        matches!(&self.0, Content::Whole(bytes) if bytes.is_empty())
    }

    fn size_hint(&self) -> SizeHint {
        match &self.0 {
            Content::Whole(bytes) => SizeHint::with_exact(bytes.len() as u64),
            Content::Stream(_) => SizeHint::new(),
        }
    }
}

impl fmt::Debug for HttpBody {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HttpBody").finish_non_exhaustive()
    }
}

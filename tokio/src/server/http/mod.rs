//! The endpoint as a `tower` service.

mod exchanges;
mod options;
mod response;

pub use options::HttpOptions;
pub use response::HttpBody;

use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::{fmt, io};

use bytes::Buf;
use http::{Request, Response, StatusCode};
use http_body::Body;
use mcp_wire::streamable::Caller;
use tokio::runtime::Handle;

use super::Core;
use super::context::Origin;
use super::link::Link;
use exchanges::{Exchanges, Sender};
use response::Exchange;

/// Who sent an HTTP request. Your middleware authenticates them, and puts this among its extensions.
///
/// A legacy session then serves only this name, and handlers have it as
/// [`Context::caller`](crate::Context::caller). So no two users may share it, and it must stay the same
/// when a token is renewed. A token's issuer and subject together will do. Without a name, whoever has
/// a session's id has that session.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallerName(Arc<str>);

impl CallerName {
    /// The name is never sent to a client.
    pub fn new(name: impl AsRef<str>) -> Self {
        Self(name.as_ref().into())
    }

    /// The name, as for a later middleware that logs or limits by it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Serves every POST, GET and DELETE of one path. [`Server::http_service`](crate::Server::http_service)
/// makes one, and its clones share their sessions.
///
/// Mount it with axum's `route_service`, or give it to hyper through `TowerToHyperService`.
#[derive(Clone)]
pub struct HttpService(Arc<Link<Exchanges>>);

impl HttpService {
    pub(super) fn new(core: &Arc<Core>, options: HttpOptions) -> io::Result<Self> {
        let runtime = Handle::try_current().map_err(io::Error::other)?;
        let exchanges = Exchanges::new(options.into_endpoint(core.session())?);
        Ok(Self(Link::new(core, runtime, exchanges)))
    }

    async fn serve(self, request: Request<impl Body>) -> Response<HttpBody> {
        let (mut head, body) = request.into_parts();
        let extensions = std::mem::take(&mut head.extensions);
        let mut incoming = self.0.lock().machine.endpoint.read_head(head);
        let mut body = pin!(body);
        while incoming.wants_more() {
            let mut data = match poll_fn(|context| body.as_mut().poll_frame(context)).await {
                Some(Ok(frame)) => frame.into_data().ok(),
                Some(Err(_)) => return HttpBody::none(StatusCode::BAD_REQUEST),
                None => break,
            };
            while let Some(data) = data.as_mut().filter(|it| it.has_remaining()) {
                incoming.push(data.chunk());
                data.advance(data.chunk().len());
            }
        }
        let origin = Origin {
            caller: extensions.get().map(|CallerName(name)| Arc::clone(name)),
            extensions: Some(Arc::new(extensions)),
        };
        let name = origin.caller().to_owned();
        let caller = Caller::new(name, Sender::new(origin, self.0.runtime.clone()));
        let id =
            (self.0).drive(|it, now| it.endpoint.handle_request(incoming, caller.clone(), now));
        Exchange::new(self.0, id).into_response(caller).await
    }
}

impl<B> tower_service::Service<Request<B>> for HttpService
where
    B: Body + Send + 'static,
{
    type Response = Response<HttpBody>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    /// It is always ready: past its limits it answers 503.
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        Box::pin(futures_util::FutureExt::map(
            self.clone().serve(request),
            Ok,
        ))
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let endpoint = &self.0.lock().machine.endpoint;
        formatter
            .debug_tuple("HttpService")
            .field(endpoint)
            .finish()
    }
}

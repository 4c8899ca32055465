//! Finds the session that a POST belongs to, and hands it the body.

use http::{HeaderValue, StatusCode};

use super::incoming::Request;
use super::peers::PeerId;
use super::refusals::refusal;
use super::{Caller, Endpoint};
use crate::bridge::inbound::{Inbound, Input};
use crate::bridge::{Carrier, Instant};
use crate::http::{Post, Refusal};
use crate::json::JsonObject;
use crate::message::{Era, McpRequest, ProtocolVersion, RequestId};
use crate::streamable::ExchangeId;
use crate::streamable::headers::SESSION_ID;
use crate::v2025_11_25::InitializeRequest;
use crate::v2026_07_28::SubscriptionsListenRequest;

/// The version of a client that sends no header for it.
const UNNAMED_VERSION: ProtocolVersion = ProtocolVersion::V2025_03_26;

/// Which session serves a POST.
enum Route {
    /// One of its own: it is modern, or an `initialize` where no sessions are kept.
    Alone,
    /// A new one, which is kept. An id that the client still sends does not matter.
    Opening,
    /// One that an `initialize` has opened.
    Legacy,
}

fn bad_request(message: &str) -> Refusal {
    refusal(StatusCode::BAD_REQUEST, message)
}

/// All that is known of a client without a session.
fn unknown_client(version: &ProtocolVersion) -> JsonObject {
    let client = JsonObject::new()
        .with("name", "unnamed")
        .with("version", "unknown");
    let hello = JsonObject::new().with("protocolVersion", version.as_str());
    hello
        .with("capabilities", JsonObject::new())
        .with("clientInfo", client)
}

impl<C> Endpoint<C> {
    pub(super) fn post(
        &mut self,
        request: &Request,
        caller: &Caller<C>,
        now: Instant,
    ) -> Result<ExchangeId, Refusal> {
        let pairs = request.headers.iter();
        let headers = Vec::from_iter(pairs.map(|(name, value)| (name.as_str(), value.as_bytes())));
        let post = Post::new(&headers, self.template.versions());
        let decoder = &self.template.limits().decoder;
        let input = Input::read(&request.body, decoder, post.may_be_batch());
        let input = input.ok_or_else(|| bad_request("The body is empty"))?;
        let version = post.version().ok().flatten();
        let (route, id) = match &input {
            Input::Single(Inbound::Broken { error, .. }) => {
                let refusal = error.clone().into();
                self.show_broken(input, request, caller, now);
                return Err(refusal);
            }
            Input::Single(message) => self.route(message, &post, request)?,
            Input::Batch(_) => (Route::Legacy, None),
        };
        let peer = match route {
            Route::Alone => self
                .admit_work()
                .map(|()| self.spawn(Carrier::Post, caller)),
            Route::Opening => self
                .admit_session()
                .map(|()| self.spawn(Carrier::Streams, caller)),
            Route::Legacy => self.legacy_peer(&input, version, request, caller, now),
        };
        let peer = peer.map_err(|refusal| match id {
            Some(id) => refusal.with_id(id),
            None => refusal,
        })?;
        let exchange = self.step(peer, |peer, shared| {
            let stream = peer.session.handle_read(input, request.body.len(), now);
            peer.await_response(stream, (caller, request.accept), shared, now)
        })?;
        if let Route::Opening = route {
            let name = self.keep_new_session(peer, request.body.len(), caller, now);
            if let Some(name) = name.and_then(|it| HeaderValue::try_from(it).ok()) {
                self.shared.exchanges.name_session(exchange, name);
            }
        }
        self.settle(peer, now);
        Ok(exchange)
    }

    /// Also gives the id of a request.
    fn route(
        &self,
        message: &Inbound<'_>,
        post: &Post<'_>,
        request: &Request,
    ) -> Result<(Route, Option<RequestId>), Refusal> {
        let (envelope, id) = match message {
            Inbound::Request(id, envelope) => (envelope, Some(id.clone())),
            Inbound::Notification(envelope) | Inbound::Response(envelope) => (envelope, None),
            Inbound::Broken { error, .. } => return Err(error.clone().into()),
        };
        let mirrored = |tool: &str| self.tools.get(tool).cloned().unwrap_or_default();
        let route = match (post.admit(envelope, mirrored)?, envelope.method()) {
            (Era::Modern, Some(SubscriptionsListenRequest::METHOD)) if !request.accept.stream => {
                let message = "A subscription needs an Accept header that allows text/event-stream";
                return Err(refusal(StatusCode::NOT_ACCEPTABLE, message));
            }
            (Era::Modern, _) => Route::Alone,
            (_, Some(InitializeRequest::METHOD)) if self.keeps_sessions => Route::Opening,
            (_, Some(InitializeRequest::METHOD)) => Route::Alone,
            _ => Route::Legacy,
        };
        Ok((route, id))
    }

    fn legacy_peer(
        &mut self,
        input: &Input<'_>,
        version: Option<ProtocolVersion>,
        request: &Request,
        caller: &Caller<C>,
        now: Instant,
    ) -> Result<PeerId, Refusal> {
        let is_batch = matches!(input, Input::Batch(_));
        if !self.keeps_sessions {
            self.admit_work()?;
            let hello = unknown_client(&version.unwrap_or(UNNAMED_VERSION));
            let peer = self.spawn(Carrier::Post, caller);
            return self
                .step(peer, |it, _| it.session.take_up(hello, 0, now))
                .map(|()| peer);
        }
        if !request.headers.contains_key(SESSION_ID) {
            return Err(bad_request(
                "The Mcp-Session-Id header is missing: send `initialize`, or a request of a modern revision",
            ));
        }
        if is_batch || matches!(input, Input::Single(Inbound::Request(..))) {
            self.admit_work()?;
        }
        let peer = self.session_of(&request.headers, caller, now)?;
        let version = self
            .peers
            .get(peer)
            .and_then(|it| it.session.legacy_version());
        if is_batch && !version.is_some_and(ProtocolVersion::has_batches) {
            self.settle(peer, now);
            return Err(bad_request(
                "This session's protocol version has no batches",
            ));
        }
        Ok(peer)
    }

    /// A broken answer fails the call that waits for it.
    fn show_broken(
        &mut self,
        input: Input<'_>,
        request: &Request,
        caller: &Caller<C>,
        now: Instant,
    ) {
        if let Some(peer) = self.live_session_of(&request.headers, caller) {
            self.drive(peer, now, |it, _| {
                it.session.handle_read(input, request.body.len(), now)
            });
        }
    }
}

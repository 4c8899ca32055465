//! Sessions of legacy clients: their requests go up to the handlers, and input-required rounds
//! come down as requests of the server's own.
//!
//! Every legacy message is read as 2025-11-25, which only adds to the earlier revisions.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use mcp_wire::v2026_07_28::*;
use mcp_wire::{LegacySession, v2025_11_25 as old};

use crate::changes::Change;
use crate::handlers::{self, Context};
use crate::outbox::Outbox;
use crate::{Server, lock};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);

type Answer = Result<old::ResultFromClient, RpcError>;

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, Arc<Session>>>);

impl Sessions {
    /// Answers `initialize` with a new session's id and the response.
    pub fn open(&self, message: old::ClientMessage) -> Result<(String, String), RpcError> {
        let old::ClientMessage::Request(message) = message else {
            return Err(RpcError::invalid_request());
        };
        let hello = old::InitializeRequest::try_from(message.request)?;
        let mut client = LegacySession::new(hello.params)?.value;
        let version = &mut client.meta.protocol_version;
        *version = version.negotiate_legacy(ProtocolVersion::ENABLED)?;
        let welcome = ServerMessage::response(message.id, handlers::discover(version.clone()));
        let welcome = version.encode(&welcome)?.value;

        let session = Session::new(client)?;
        let id = session.id.clone();
        lock(&self.0).insert(id.clone(), Arc::new(session));
        Ok((id, welcome))
    }

    pub fn get(&self, id: &str) -> Option<Arc<Session>> {
        lock(&self.0).get(id).cloned()
    }

    pub fn close(&self, session: &Session) {
        lock(&self.0).remove(&session.id);
        // Wakes the requests that wait for this client.
        lock(&session.waiting).clear();
    }

    pub fn announce(&self, change: Change) {
        for session in lock(&self.0).values() {
            if let Some(stream) = &*lock(&session.stream)
                && change.is_in(&lock(&session.filter))
            {
                stream.notify(change.notification(None));
            }
        }
    }
}

pub struct Session {
    id: String,
    client: Mutex<LegacySession>,
    filter: Mutex<SubscriptionFilter>,
    /// The client's GET stream.
    stream: Mutex<Option<Outbox>>,
    waiting: Mutex<HashMap<RequestId, mpsc::Sender<Answer>>>,
    next_request_id: AtomicU64,
}

impl Session {
    fn new(client: LegacySession) -> Result<Self, RpcError> {
        let mut id = [0; 16];
        getrandom::fill(&mut id)
            .map_err(|error| RpcError::internal_error().with_message(error.to_string()))?;
        // A legacy client gets list changes without asking.
        let filter = SubscriptionFilter::new()
            .with_tools_list_changed(true)
            .with_prompts_list_changed(true);
        Ok(Self {
            id: BASE64_URL_SAFE_NO_PAD.encode(id),
            client: Mutex::new(client),
            filter: Mutex::new(filter),
            stream: Mutex::default(),
            waiting: Mutex::default(),
            next_request_id: AtomicU64::new(1),
        })
    }

    pub fn version(&self) -> ProtocolVersion {
        lock(&self.client).meta.protocol_version.clone()
    }

    pub fn set_stream(&self, stream: Outbox) {
        *lock(&self.stream) = Some(stream);
    }

    /// Hands the client's answer to the request that waits for it, if one still does.
    pub fn deliver(&self, id: &RequestId, answer: Answer) {
        if let Some(waiter) = lock(&self.waiting).remove(id) {
            waiter.send(answer).ok();
        }
    }

    pub fn serve(&self, server: &Server, message: old::ClientJsonrpcRequest, outbox: &Outbox) {
        let context = Context { server, outbox };
        outbox.finish(message.id, self.handle(&context, message.request));
    }

    fn handle(
        &self,
        context: &Context,
        request: old::RequestFromClient,
    ) -> Result<ResultFromServer, RpcError> {
        match request {
            old::RequestFromClient::PingRequest(_) => {}
            old::RequestFromClient::SetLevelRequest(request) => {
                let level = request.params.level;
                if let old::LoggingLevel::Unknown(name) = level {
                    return Err(handlers::unknown("log level", &name));
                }
                lock(&self.client).meta.log_level = Some(level.convert()?.value);
            }
            old::RequestFromClient::SubscribeRequest(request) => {
                self.set_subscribed(request.params.uri, true);
            }
            old::RequestFromClient::UnsubscribeRequest(request) => {
                self.set_subscribed(request.params.uri, false);
            }
            old::RequestFromClient::CustomRequest(_) => return Err(RpcError::method_not_found()),
            request => {
                let request = lock(&self.client).convert(request)?.value;
                return self.play_rounds(context, request);
            }
        }
        Ok(EmptyResult::new().into())
    }

    fn set_subscribed(&self, uri: String, subscribed: bool) {
        let mut filter = lock(&self.filter);
        let uris = filter.resource_subscriptions.get_or_insert_default();
        uris.retain(|known| *known != uri);
        uris.extend(subscribed.then_some(uri));
    }

    /// Does what a modern client would: gathers the input and retries, until the result is final.
    fn play_rounds(
        &self,
        context: &Context,
        mut request: RequestFromClient,
    ) -> Result<ResultFromServer, RpcError> {
        loop {
            let required = match handlers::handle(context, &request) {
                Ok(ResultFromServer::InputRequiredResult(required)) => required,
                // No legacy revision has this code.
                Err(error) if error.code == RpcError::MISSING_REQUIRED_CLIENT_CAPABILITY => {
                    return Err(RpcError::invalid_request().with_message(error.message));
                }
                outcome => return outcome,
            };
            let mut responses = InputResponses::new();
            for (key, question) in required.requests() {
                responses.insert(key, self.ask(context.outbox, question)?);
            }
            request = match request {
                RequestFromClient::CallToolRequest(call) => {
                    CallToolRequest::new(call.params.retry(&required, responses)).into()
                }
                RequestFromClient::GetPromptRequest(get) => {
                    GetPromptRequest::new(get.params.retry(&required, responses)).into()
                }
                _ => return Err(RpcError::internal_error()),
            };
        }
    }

    fn ask(&self, outbox: &Outbox, question: &InputRequest) -> Result<InputResponse, RpcError> {
        let id = RequestId::from(self.next_request_id.fetch_add(1, Ordering::Relaxed));
        let (sender, receiver) = mpsc::channel();
        lock(&self.waiting).insert(id.clone(), sender);
        let sent = outbox.send(ServerMessage::request(&id, question.clone()));
        let answer = sent.map(|()| receiver.recv_timeout(ANSWER_TIMEOUT));
        lock(&self.waiting).remove(&id);
        let silence = |_| RpcError::internal_error().with_message("The client did not answer");
        let result = answer?.map_err(silence)??;
        Ok(result.convert()?.value)
    }
}

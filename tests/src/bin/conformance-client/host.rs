//! A host that makes one call at a time, with a user who agrees to everything.

use std::time::{Duration, Instant};

use mcp_wire::bridge::{CallId, ClientEvent, ClientSession, Limits};
use mcp_wire::streamable::Client;
use mcp_wire::v2026_07_28::*;

use crate::Fallible;
use crate::sockets::Sockets;

const LIMITS: Limits = Limits::new().with_response_timeout(Duration::from_secs(20));

pub struct Host {
    client: Client,
    sockets: Sockets,
}

impl Host {
    pub fn new(url: &str) -> Fallible<Self> {
        let identity =
            Implementation::from_name_and_version("mcp-wire-conformance-client", "1.0.0");
        let capabilities = ClientCapabilities::new()
            .with_elicitation(ClientElicitation::new().with_form(JsonObject::new()))
            .with_sampling(ClientSampling::new());
        let meta = RequestMetaObject::for_client(identity).with_client_capabilities(capabilities);
        let session = ClientSession::new(meta)
            .with_limits(LIMITS)
            .with_questions_as_events();
        Ok(Self {
            client: Client::new(session.with_roots([]), url)?,
            sockets: Sockets::new(),
        })
    }

    pub fn meta(&self) -> RequestMetaObject {
        self.client.session().meta()
    }

    pub async fn close(mut self) {
        self.client.close(Instant::now());
        loop {
            self.sockets.send(&mut self.client);
            if self.client.is_closed() {
                return;
            }
            self.sockets.receive(&mut self.client).await;
        }
    }

    pub async fn request<R>(&mut self, request: R) -> Fallible<R::Result>
    where
        R: McpRequest + Into<RequestFromClient>,
    {
        let call = self.client.session_mut().request(request, Instant::now());
        self.wait_for::<R>(call).await
    }

    pub async fn list<R: Paged + Into<RequestFromClient>>(
        &mut self,
        request: R,
    ) -> Fallible<Vec<R::Item>> {
        let call = self.client.session_mut().list(request, Instant::now());
        Ok(R::into_items(self.wait_for::<R>(call).await?))
    }

    async fn wait_for<R: McpRequest>(&mut self, sent: CallId) -> Fallible<R::Result> {
        let client = &mut self.client;
        loop {
            while let Some(event) = client.poll_event() {
                match event {
                    ClientEvent::Response { call, outcome } if call == sent => {
                        return Ok(outcome?.parse::<R>()?);
                    }
                    ClientEvent::Question {
                        question, request, ..
                    } => {
                        (client.session_mut()).answer(
                            question,
                            answer(&request)?,
                            Instant::now(),
                        )?;
                    }
                    ClientEvent::Challenged(_) => client.refuse_challenge(Instant::now()),
                    other => eprintln!("{other:?}"),
                }
            }
            self.sockets.send(client);
            self.sockets.receive(client).await;
        }
    }

    pub async fn read(&mut self, uri: &str) -> Fallible<ReadResourceResult> {
        let params = ReadResourceRequestParams::new(self.meta(), uri);
        Ok(self
            .request(ReadResourceRequest::new(params))
            .await?
            .try_into()?)
    }

    pub async fn call_tool(
        &mut self,
        name: &str,
        arguments: JsonObject,
    ) -> Fallible<CallToolResult> {
        let params = CallToolRequestParams::new(self.meta(), name).with_arguments(arguments);
        Ok(self
            .request(CallToolRequest::new(params))
            .await?
            .try_into()?)
    }
}

/// A user who accepts every form as it is, with a model that has little to say.
fn answer(request: &InputRequest) -> Fallible<InputResponse> {
    Ok(match request {
        InputRequest::ElicitRequest(request) => match &request.params {
            ElicitRequestParams::ElicitRequestFormParams(form) => {
                let mut answer = ElicitResult::accept(&JsonObject::new())?;
                form.requested_schema.fill_defaults(&mut answer);
                answer.into()
            }
            _ => ElicitResult::decline().into(),
        },
        InputRequest::CreateMessageRequest(_) => {
            CreateMessageResult::new(CreateMessageContent::text("Yes."), "none", Role::Assistant)
                .into()
        }
        _ => return Err(RpcError::method_not_found().into()),
    })
}

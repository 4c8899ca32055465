//! Drives a `ClientSession`, and does what the specification asks of a host.

use std::time::{Duration, Instant};

use axum::http::Uri;
use mcp_wire::bridge::{CallId, ClientEvent, ClientSession, Limits};
use mcp_wire::http::ParamHeaders;
use mcp_wire::v2026_07_28::*;

use crate::Fallible;
use crate::transport::{Arrival, Transport};

const LIMITS: Limits = Limits::new().with_response_timeout(Duration::from_secs(20));

pub struct Host {
    session: ClientSession,
    transport: Transport,
}

impl Host {
    pub fn new(url: Uri) -> Self {
        let identity =
            Implementation::from_name_and_version("mcp-wire-conformance-client", "1.0.0");
        let capabilities = ClientCapabilities::new()
            .with_elicitation(ClientElicitation::new().with_form(JsonObject::new()))
            .with_sampling(ClientSampling::new());
        let meta = RequestMetaObject::for_client(identity).with_client_capabilities(capabilities);
        Self {
            session: ClientSession::new(meta)
                .with_limits(LIMITS)
                .with_questions_as_events()
                .with_roots([]),
            transport: Transport::new(url),
        }
    }

    pub fn meta(&self) -> RequestMetaObject {
        self.session.meta()
    }

    pub async fn close(self) -> Fallible<()> {
        self.transport.close().await
    }

    pub async fn request<R>(&mut self, request: R) -> Fallible<R::Result>
    where
        R: McpRequest + Into<RequestFromClient>,
    {
        let call = self.session.request(request, Instant::now());
        self.wait_for::<R>(call).await
    }

    pub async fn list<R: Paged + Into<RequestFromClient>>(
        &mut self,
        request: R,
    ) -> Fallible<Vec<R::Item>> {
        let call = self.session.list(request, Instant::now());
        Ok(R::into_items(self.wait_for::<R>(call).await?))
    }

    async fn wait_for<R: McpRequest>(&mut self, sent: CallId) -> Fallible<R::Result> {
        let session = &mut self.session;
        loop {
            let mut ended = None;
            while let Some(event) = session.poll_event() {
                match event {
                    ClientEvent::Response { call, outcome } if call == sent => {
                        ended = Some(outcome)
                    }
                    ClientEvent::Question {
                        question, request, ..
                    } => {
                        session.answer(question, answer(&request)?, Instant::now())?;
                    }
                    other => eprintln!("{other:?}"),
                }
            }
            while let Some(message) = session.poll_transmit() {
                self.transport.send(message, session.version()).await?;
            }
            if let Some(outcome) = ended {
                return Ok(outcome?.parse::<R>()?);
            }
            let deadline = session.poll_timeout().ok_or("the call has no deadline")?;
            let arrival = tokio::time::timeout_at(deadline.into(), self.transport.receive()).await;
            let now = Instant::now();
            match arrival.ok().flatten() {
                Some(Arrival::Message(Some(stream), json)) => {
                    session.handle_stream_input(stream, &json, now)
                }
                Some(Arrival::Message(None, json)) => session.handle_input(&json, now),
                Some(Arrival::End(stream)) => session.handle_stream_end(stream, now),
                None => session.handle_timeout(now),
            }
        }
    }

    /// Leaves out each tool whose `x-mcp-header` annotations break the rules.
    pub async fn list_tools(&mut self) -> Fallible<Vec<Tool>> {
        let params = PaginatedRequestParams::new(self.meta());
        let mut tools = self.list(ListToolsRequest::new(params)).await?;
        tools.retain(|tool| {
            ParamHeaders::from_input_schema(&tool.input_schema)
                .inspect_err(|fault| eprintln!("left out {}: {fault}", tool.name))
                .map(|headers| {
                    self.transport
                        .param_headers
                        .insert(tool.name.clone(), headers)
                })
                .is_ok()
        });
        Ok(tools)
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

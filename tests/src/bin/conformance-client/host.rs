//! Drives a `ClientSession`, and does what the specification asks of a host.

use std::time::{Duration, Instant};

use axum::http::Uri;
use mcp_wire::bridge::{ClientEvent, ClientSession, Limits};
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
            .with_roots(JsonObject::new())
            .with_sampling(ClientSampling::new());
        let meta = RequestMetaObject::for_client(identity).with_client_capabilities(capabilities);
        Self {
            session: ClientSession::new(meta).with_limits(LIMITS),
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
        let session = &mut self.session;
        let sent = session.request(request, Instant::now());
        loop {
            while let Some(message) = session.poll_transmit() {
                self.transport.send(message, session.version()).await?;
            }
            while let Some(event) = session.poll_event() {
                match event {
                    ClientEvent::Response { call, outcome } if call == sent => {
                        return Ok(outcome?.parse::<R>()?);
                    }
                    other => eprintln!("{other:?}"),
                }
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
        let mut tools = self.request(ListToolsRequest::new(params)).await?.tools;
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

    pub async fn call_tool(
        &mut self,
        name: &str,
        arguments: JsonObject,
    ) -> Fallible<CallToolResult> {
        let mut params = CallToolRequestParams::new(self.meta(), name).with_arguments(arguments);
        for _ in 0..=LIMITS.max_rounds {
            let required = match self.request(CallToolRequest::new(params.clone())).await? {
                CallToolOutcome::CallToolResult(result) => return Ok(result),
                CallToolOutcome::InputRequiredResult(required) => required,
            };
            let mut responses = InputResponses::new();
            for (key, request) in required.requests() {
                responses.insert(key, answer(request)?);
            }
            params = params.retry(&required, responses);
        }
        Err("the server keeps asking for input".into())
    }
}

/// A user who accepts every form as it is, with no roots and a model that has little to say.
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
        InputRequest::ListRootsRequest(_) => ListRootsResult::new([]).into(),
        InputRequest::CreateMessageRequest(_) => {
            CreateMessageResult::new(CreateMessageContent::text("Yes."), "none", Role::Assistant)
                .into()
        }
        InputRequest::CustomRequest(_) => return Err(RpcError::method_not_found().into()),
    })
}

//! A host with a user who agrees to everything.

use std::time::Duration;

use mcp_wire::bridge::Limits;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{Client, ConnectError};

const LIMITS: Limits = Limits::new().with_response_timeout(Duration::from_secs(20));

pub async fn connect(url: &str) -> Result<Client, ConnectError> {
    let capabilities = ClientCapabilities::new()
        .with_elicitation(ClientElicitation::new().with_form(JsonObject::new()))
        .with_sampling(ClientSampling::new());
    Client::builder("mcp-wire-conformance-client", "1.0.0")
        .with_limits(LIMITS)
        .with_capabilities(capabilities)
        .with_questions(answer)
        .with_roots([])
        .connect_url(url)
        .await
}

/// A user who accepts every form as it is, with a model that has little to say.
async fn answer(request: InputRequest) -> Result<InputResponse, RpcError> {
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
        _ => return Err(RpcError::method_not_found()),
    })
}

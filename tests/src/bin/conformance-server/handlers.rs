//! Takes each 2026-07-28 request to its handler.

use std::sync::Arc;
use std::time::Duration;

use mcp_wire::bridge::CallId;
use mcp_wire::ext::skills::SkillsExtensionCapability;
use mcp_wire::ext::tasks::{TaskRequest, TasksExtensionCapability};
use mcp_wire::v2026_07_28::*;

use crate::{Server, prompts, resources, skills, tasks, tools};

/// For the lists that never change.
const FIXED_TTL: Duration = Duration::from_secs(3600);

/// What a handler can reach beside its params.
pub struct Context<'a> {
    pub server: &'a Arc<Server>,
    pub call: CallId,
}

impl Context<'_> {
    pub fn notify(&self, notification: impl Into<NotificationFromServer>) {
        (self.server).drive(|endpoint, now| endpoint.notify(self.call, notification, now));
    }
}

pub fn discover() -> DiscoverResult {
    let changing = ListChangedCapability::new().with_list_changed(true);
    let capabilities = ServerCapabilities::new()
        .with_completions(JsonObject::new())
        .with_logging(JsonObject::new())
        .with_prompts(changing.clone())
        .with_resources(ServerCapabilitiesResources::new().with_subscribe(true))
        .with_tools(changing)
        .with_extension(TasksExtensionCapability::new())
        .with_skills(SkillsExtensionCapability::new().with_directory_read(true));
    let identity = Implementation::new("mcp-wire-conformance-server", "1.0.0");
    DiscoverResult::new(capabilities, [PROTOCOL_VERSION])
        .with_meta(ResultMetaObject::new().with_server_info(identity))
}

pub fn answer(server: &Arc<Server>, call: CallId, request: &RequestFromClient) {
    if let Some(outcome) = serve(&Context { server, call }, request).transpose() {
        server.drive(|endpoint, now| endpoint.respond(call, outcome, now));
    }
}

/// `None` for a subscription, which has no result while it lasts.
fn serve(
    context: &Context,
    request: &RequestFromClient,
) -> Result<Option<ResultFromServer>, RpcError> {
    if let Some(request) = TaskRequest::parse(request)? {
        return tasks::handle(context.server, &request).map(Some);
    }
    let RequestFromClient::SubscriptionsListenRequest(listen) = request else {
        return handle(context, request).map(Some);
    };
    let asked = &listen.params.notifications;
    match asked.task_ids()? {
        Some(ids) => {
            let agreed = SubscriptionFilter {
                // The list of resources is fixed.
                resources_list_changed: None,
                extra: JsonObject::new(),
                ..asked.clone()
            };
            tasks::listen(context.server, context.call, agreed, ids);
        }
        None => (context.server).drive(|endpoint, now| endpoint.acknowledge(context.call, now)),
    }
    Ok(None)
}

fn handle(context: &Context, request: &RequestFromClient) -> Result<ResultFromServer, RpcError> {
    use RequestFromClient as Request;

    let server = context.server;
    Ok(match request {
        Request::ListToolsRequest(_) => tools::list(server).into(),
        Request::CallToolRequest(call) => tools::call(context, &call.params)?.into(),
        Request::ListPromptsRequest(_) => prompts::list(server).into(),
        Request::GetPromptRequest(get) => prompts::get(&get.params)?.into(),
        Request::CompleteRequest(complete) => prompts::complete(&complete.params).into(),
        Request::ListResourcesRequest(_) => resources::list()
            .with_ttl(FIXED_TTL)
            .with_cache_scope(CacheScope::Public)
            .into(),
        Request::ListResourceTemplatesRequest(_) => resources::list_templates()
            .with_ttl(FIXED_TTL)
            .with_cache_scope(CacheScope::Public)
            .into(),
        Request::ReadResourceRequest(read) => resources::read(server, &read.params)?.into(),
        _ => skills::handle(request)?.ok_or_else(RpcError::method_not_found)?,
    })
}

pub fn unknown(kind: &str, name: &str) -> RpcError {
    RpcError::invalid_params().with_message(format!("Unknown {kind}: {name}"))
}

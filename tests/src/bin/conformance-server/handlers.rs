//! Serves all but the tools.

use std::time::Duration;

use mcp_wire::ext::skills::SkillsExtensionCapability;
use mcp_wire::ext::tasks::{TaskRequest, TasksExtensionCapability};
use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::Context;

use crate::{Shared, prompts, resources, skills, tasks};

/// For the lists that never change.
const FIXED_TTL: Duration = Duration::from_secs(3600);

pub fn capabilities() -> ServerCapabilities {
    ServerCapabilities::new()
        .with_completions(JsonObject::new())
        .with_prompts(ListChangedCapability::new().with_list_changed(true))
        .with_resources(ServerCapabilitiesResources::new().with_subscribe(true))
        .with_extension(TasksExtensionCapability::new())
        .with_skills(SkillsExtensionCapability::new().with_directory_read(true))
}

/// Of the tasks that a subscription names, it gets those that there are.
pub async fn grant(
    asked: SubscriptionFilter,
    context: Context<Shared>,
) -> Result<SubscriptionFilter, RpcError> {
    let ids = asked.task_ids()?;
    let agreed = asked.with_extra(JsonObject::new());
    let Some(mut ids) = ids else {
        return Ok(agreed);
    };
    ids.retain(|id| tasks::exists(context.state(), id));
    Ok(agreed.with_task_ids(ids))
}

pub async fn handle(
    request: RequestFromClient,
    context: Context<Shared>,
) -> Result<ResultFromServer, RpcError> {
    use RequestFromClient as Request;

    if let Some(request) = TaskRequest::parse(&request)? {
        return tasks::handle(&context.server(), &request);
    }
    let shared = context.state();
    Ok(match &request {
        Request::ListPromptsRequest(_) => prompts::list(shared).into(),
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
        Request::ReadResourceRequest(read) => resources::read(shared, &read.params)?.into(),
        _ => skills::handle(&request)?.ok_or_else(RpcError::method_not_found)?,
    })
}

pub fn unknown(kind: &str, name: &str) -> RpcError {
    RpcError::invalid_params().with_message(format!("Unknown {kind}: {name}"))
}

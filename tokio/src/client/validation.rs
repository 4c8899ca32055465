//! Checks each tool's result against the output schema that the server has listed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use mcp_wire::bridge::{CallError, Reply};
use mcp_wire::v2026_07_28::*;

use super::Client;
use crate::runtime::lock;

/// The tools of the latest list.
#[derive(Default)]
pub(super) struct Schemas {
    by_name: Mutex<HashMap<String, Arc<Listed>>>,
    /// So that calls which begin together list only once.
    listing: tokio::sync::Mutex<()>,
}

struct Listed {
    /// Without its input schema, which is the server's to check.
    tool: Tool,
    validator: OnceLock<Result<ToolValidator, DecodeError>>,
}

/// Of one call's result.
pub(super) struct Check {
    client: Client,
    schemas: Arc<Schemas>,
    tool: String,
    /// For each listing.
    timeout: Duration,
}

impl Schemas {
    pub fn note(&self, tools: &[Tool]) {
        let mut by_name = lock(&self.by_name);
        let mut known = std::mem::take(&mut *by_name);
        by_name.extend(tools.iter().map(|tool| {
            let same = known.remove(&tool.name);
            let same = same.filter(|it| it.tool.output_schema == tool.output_schema);
            (tool.name.clone(), same.unwrap_or_else(|| Listed::new(tool)))
        }));
    }
}

impl Listed {
    fn new(tool: &Tool) -> Arc<Self> {
        let mut bare = Tool::for_input::<()>(&tool.name);
        bare.output_schema.clone_from(&tool.output_schema);
        Arc::new(Self {
            tool: bare,
            validator: OnceLock::new(),
        })
    }

    fn validator(&self) -> Result<&ToolValidator, RpcError> {
        let compiled = self.validator.get_or_init(|| self.tool.validator());
        compiled.as_ref().map_err(|error| error.clone().into())
    }

    fn check(&self, result: &CallToolResult) -> Result<(), RpcError> {
        result.check_output(self.validator()?).map_err(|misfit| {
            let reason = format!(
                "the result does not fit the tool's output schema: {}",
                misfit.message()
            );
            RpcError::from(misfit).with_message(reason)
        })
    }
}

impl Check {
    /// `None` unless this calls a tool and the client checks results.
    pub fn of(
        client: &Client,
        request: &RequestFromClient,
        timeout: Option<Duration>,
    ) -> Option<Self> {
        Some(Self {
            schemas: client.0.schemas.clone()?,
            tool: request.as_call_tool_request()?.params.name.clone(),
            client: client.clone(),
            timeout: timeout.unwrap_or(Duration::MAX),
        })
    }

    /// A tool may have changed since it was listed, which a server announces only to a subscriber.
    /// So nothing is refused before the tools have been listed anew.
    pub async fn around(
        self,
        call: impl Future<Output = Result<Reply, CallError>>,
    ) -> Result<Reply, CallError> {
        let mut listed = self.find(None).await?;
        if let Some(unusable) = listed.take_if(|it| it.validator().is_err()) {
            listed = self.find(Some(&unusable)).await?;
        }
        let Some(listed) = listed else {
            return call.await;
        };
        listed.validator().map_err(CallError::Refused)?;
        let reply = call.await?;
        // The caller hears of a reply that is no result when it is parsed.
        let Ok(Ok(result)) = reply
            .parse::<CallToolRequest>()
            .map(CallToolResult::try_from)
        else {
            return Ok(reply);
        };
        if let Err(misfit) = listed.check(&result) {
            let fresh = self.find(Some(&listed)).await.ok().flatten();
            (fresh.map_or(Err(misfit), |it| it.check(&result))).map_err(CallError::Unreadable)?;
        }
        Ok(reply)
    }

    /// Lists the tools unless this one is known, and as another than `stale`.
    async fn find(&self, stale: Option<&Arc<Listed>>) -> Result<Option<Arc<Listed>>, CallError> {
        let known = || lock(&self.schemas.by_name).get(&self.tool).cloned();
        let is_fresh =
            || known().is_some_and(|it| stale.is_none_or(|stale| !Arc::ptr_eq(&it, stale)));
        let listing = async {
            let _alone = self.schemas.listing.lock().await;
            match is_fresh() {
                true => Ok(()),
                false => self.client.list_tools().await.map(drop),
            }
        };
        if !is_fresh() {
            let listing = tokio::time::timeout(self.timeout, listing).await;
            listing.or(Err(CallError::TimedOut(self.timeout)))??;
        }
        Ok(known())
    }
}

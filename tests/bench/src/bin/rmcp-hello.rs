//! `rmcp-hello [ADDRESS]`: the example `hello` on `rmcp`, in its fastest setting.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{RoleServer, ServerHandler, ServiceExt};

#[derive(serde::Deserialize)]
struct Greet {
    name: String,
}

struct Hello;

impl ServerHandler for Hello {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Greet { name } = serde_json::from_value(params.arguments.unwrap_or_default().into())
            .map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        Ok(CallToolResult::success(vec![ContentBlock::text(format!("Hello, {name}!"))]).into())
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let Some(address) = std::env::args().nth(1) else {
        Hello
            .serve(rmcp::transport::stdio())
            .await?
            .waiting()
            .await?;
        return Ok(());
    };
    let mut config = StreamableHttpServerConfig::default();
    config.json_response = true;
    // By default it keeps each answered call for a minute, and looks through those at every message.
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.completed_cache_ttl = Duration::ZERO;
    sessions.session_config.sse_retry = None;
    let service = StreamableHttpService::new(|| Ok(Hello), Arc::new(sessions), config);
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("http://{}/mcp", listener.local_addr()?);
    // Else each of its event streams waits for a delayed acknowledgement.
    let listener = axum::serve::ListenerExt::tap_io(listener, |it| _ = it.set_nodelay(true));
    Ok(axum::serve(listener, axum::Router::new().route_service("/mcp", service)).await?)
}

use std::time::Duration;

use mcp_wire::bridge::CallError;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{Client, ClientBuilder, HttpOptions, Server};

pub const ERAS: [ProtocolVersion; 2] = [PROTOCOL_VERSION, ProtocolVersion::V2025_11_25];
pub const NONE: JsonObject = JsonObject::new();

pub const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}},"clientInfo":{"name":"raw","version":"1"}}}"#;

/// A modern call that asks for progress.
pub fn call_line(id: usize, tool: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments},"_meta":{{"progressToken":{id},"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{{}}}}}}}}"#
    ) + "\n"
}

pub fn speaking(version: &ProtocolVersion) -> ClientBuilder {
    Client::builder("test", "1.0").with_versions(std::slice::from_ref(version))
}

pub async fn joined<S: Send + Sync + 'static>(
    server: &Server<S>,
    version: &ProtocolVersion,
) -> Client {
    speaking(version).connect_in_memory(server).await.unwrap()
}

pub async fn as_ada(_: InputRequest) -> Result<InputResponse, RpcError> {
    Ok(ElicitResult::accept(&JsonObject::new().with("name", "Ada"))?.into())
}

pub async fn text(call: impl Future<Output = Result<CallToolResult, CallError>>) -> String {
    call.await.unwrap().all_text()
}

pub fn server_error<T: std::fmt::Debug>(outcome: Result<T, CallError>) -> RpcError {
    match outcome {
        Err(CallError::Server(error)) => error,
        other => panic!("expected the server's error, found {other:?}"),
    }
}

pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    panic!("it never came true that {what}");
}

pub fn router<S>(server: &Server<S>) -> axum::Router {
    axum::Router::new().route_service("/mcp", server.http_service(HttpOptions::new()).unwrap())
}

/// Gives the URL.
pub async fn listen(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

/// A process that has ended and waits to be reaped does not count.
#[cfg(target_os = "linux")]
pub fn is_running(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/status")).is_ok_and(|it| !it.contains("State:\tZ"))
}

//! `hello [ADDRESS]`: one tool for clients of every revision, on stdio or at `/mcp`.

use mcp_wire_tokio::{HttpOptions, Server};

/// Greets someone by name.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Greet {
    name: String,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = Server::builder("hello", "1.0.0")
        .with_tool("greet", async |Greet { name }, _| format!("Hello, {name}!"))
        .build()?;
    let Some(address) = std::env::args().nth(1) else {
        return Ok(server.serve_stdio().await?);
    };
    let router =
        axum::Router::new().route_service("/mcp", server.http_service(HttpOptions::new())?);
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("http://{}/mcp", listener.local_addr()?);
    Ok(axum::serve(listener, router).await?)
}

//! `axum-fixed ADDRESS`: reads each body and gives one fixed reply, which is the least that a server on
//! axum can do.

use anyhow::{Context, Result};
use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;

const REPLY: &str =
    r#"{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"Hello, Ada!"}]}}"#;

#[tokio::main]
async fn main() -> Result<()> {
    let reply = async |_: Bytes| ([(CONTENT_TYPE, "application/json")], REPLY);
    let router = axum::Router::new().route("/mcp", axum::routing::post(reply));
    let listener =
        tokio::net::TcpListener::bind(std::env::args().nth(1).context("no address")?).await?;
    println!("http://{}/mcp", listener.local_addr()?);
    Ok(axum::serve(listener, router).await?)
}

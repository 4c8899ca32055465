//! `mcp-wire-tokio`'s example `hello`, on stdio alone. The benchmark times its build.

/// Greets someone by name.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Greet {
    name: String,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = mcp_wire_tokio::Server::builder("hello", "1.0.0")
        .with_tool("greet", async |Greet { name }, _| format!("Hello, {name}!"))
        .build()?;
    Ok(server.serve_stdio().await?)
}

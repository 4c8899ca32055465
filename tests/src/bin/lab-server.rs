//! The server of `lab.rs` on stdio, with tools that misbehave as a process.

use std::process::{self, Command};

use mcp_wire_tests::lab::{self, Nothing};
use mcp_wire_tokio::ToolError;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), ToolError> {
    let server = lab::builder()
        .with_tool("pid", async |Nothing {}, _| process::id().to_string())
        .with_tool("exit", async |Nothing {}, _| -> String { process::exit(3) })
        .with_tool("print", async |Nothing {}, _| {
            println!("from the tool");
            let status = Command::new("sh")
                .args(["-c", "cat; echo from its child"])
                .status();
            status.map(|_| "printed")
        })
        .with_tool("spawn", async |Nothing {}, _| {
            Command::new("sleep")
                .arg("600")
                .spawn()
                .map(|it| it.id().to_string())
        })
        .with_tool("stop", async |Nothing {}, context| {
            let server = context.server();
            tokio::spawn(async move {
                server.shut_down().await;
                process::exit(0)
            });
            "stopping"
        })
        .build()?;
    Ok(server.serve_stdio().await?)
}

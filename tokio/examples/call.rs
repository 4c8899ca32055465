//! `call SERVER`: starts that program, lists its tools and calls `greet`.

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let program = std::env::args().nth(1).ok_or("usage: call SERVER")?;
    let client = mcp_wire_tokio::Client::builder("call", "1.0.0")
        .connect_child(std::process::Command::new(program))
        .await?;
    for tool in client.list_tools().await? {
        println!("{}", tool.name);
    }
    let result = client.call_tool("greet", [("name", "Ada")]).await?;
    println!("{}", result.all_text());
    Ok(())
}

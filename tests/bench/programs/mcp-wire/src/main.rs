//! Decodes and encodes both message enums. The benchmark times its build.

use mcp_wire::{ClientMessage, ServerMessage};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for line in std::io::stdin().lines() {
        let line = line?;
        match line.parse::<ClientMessage>() {
            Ok(message) => println!("{}", serde_json::to_string(&message)?),
            Err(_) => println!(
                "{}",
                serde_json::to_string(&line.parse::<ServerMessage>()?)?
            ),
        }
    }
    Ok(())
}

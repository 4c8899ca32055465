//! A server on `mcp-wire-tokio` with a tool for each thing that can go wrong.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{Json, Server, ServerBuilder, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the server's tools are doing.
#[derive(Default)]
pub struct Lab {
    hanging: AtomicUsize,
}

impl Lab {
    /// How many calls of `hang` have begun and not been dropped.
    pub fn hanging(&self) -> usize {
        self.hanging.load(SeqCst)
    }
}

struct Hanging<'a>(&'a Lab);

impl Drop for Hanging<'_> {
    fn drop(&mut self) {
        self.0.hanging.fetch_sub(1, SeqCst);
    }
}

/// For a tool without arguments.
#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

/// Greets someone by name.
#[derive(Deserialize, JsonSchema)]
struct Greet {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
struct Amount {
    amount: u32,
}

#[derive(Serialize, JsonSchema)]
struct Doubled {
    doubled: u64,
}

async fn hang(_: Nothing, context: ToolContext<Lab>) -> String {
    context.state().hanging.fetch_add(1, SeqCst);
    let _hanging = Hanging(context.state());
    context.report_progress(1.0, None, None);
    std::future::pending().await
}

async fn count(Amount { amount }: Amount, context: ToolContext<Lab>) -> &'static str {
    for step in 1..=amount {
        context.report_progress(step.into(), Some(amount.into()), None);
        context.log(LoggingLevel::Debug, "detail");
        context.log(LoggingLevel::Info, step);
    }
    "counted"
}

/// Reports progress until it is cancelled, 64 KiB at a time.
async fn flood(_: Nothing, context: ToolContext<Lab>) -> &'static str {
    context.state().hanging.fetch_add(1, SeqCst);
    let (_hanging, message) = (Hanging(context.state()), "x".repeat(64 << 10));
    for step in 1..u32::MAX {
        context.report_progress(step.into(), None, Some(&message));
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    "flooded"
}

async fn ask(_: Nothing, context: ToolContext<Lab>) -> Result<CallToolOutcome, ToolError> {
    let Some(answer) = context.params().input_response::<ElicitResult>("who")? else {
        let form = ElicitRequest::form("Who?", ElicitFormSchema::for_type::<Greet>()?);
        return Ok(InputRequiredResult::new()
            .with_input_request("who", form)
            .into());
    };
    let Greet { name } = answer.parse_content()?.ok_or("declined")?;
    Ok(CallToolResult::text(format!("{name} for {:?}", context.caller())).into())
}

async fn roots(_: Nothing, context: ToolContext<Lab>) -> Result<CallToolOutcome, ToolError> {
    Ok(
        match context
            .params()
            .input_response::<ListRootsResult>("roots")?
        {
            Some(answer) => {
                CallToolResult::text(String::from_iter(answer.roots.into_iter().map(|it| it.uri)))
                    .into()
            }
            None => InputRequiredResult::new()
                .with_input_request("roots", ListRootsRequest::new())
                .into(),
        },
    )
}

/// Unwinds as a panic does, without the hook's output.
async fn panic(_: Nothing, _: ToolContext<Lab>) -> String {
    std::panic::resume_unwind(Box::new("a secret"))
}

/// The server, for a test to add to.
pub fn builder() -> ServerBuilder<Lab> {
    Server::builder("lab", "1.0")
        .with_state(Lab::default())
        .with_tool("greet", async |Greet { name }, _| format!("Hello, {name}!"))
        .with_tool("double", async |Amount { amount }, _| {
            Json(Doubled {
                doubled: u64::from(amount) * 2,
            })
        })
        .with_tool("fill", async |Amount { amount }, _| {
            "x".repeat(amount as usize)
        })
        .with_tool("sleep", async |Amount { amount }, _| {
            tokio::time::sleep(Duration::from_millis(amount.into())).await;
            "slept"
        })
        .with_tool("hang", hang)
        .with_tool("count", count)
        .with_tool("flood", flood)
        .with_tool("ask", ask)
        .with_tool("roots", roots)
        .with_tool("panic", panic)
}

//! The tools that answer with a task.

use std::time::Duration;

use mcp_wire::ext::tasks::*;
use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tools::{Builder, Context, Fixture, Outcome, add_fixtures};
use crate::{forms, tasks};

/// How long the jobs that fail take to do so.
const MOMENT: Duration = Duration::from_millis(200);
const NAME_KEY: &str = "user_name";

/// Greets someone, and never as a task.
#[derive(Deserialize, JsonSchema)]
struct Greet {
    name: String,
}

/// Waits, as a task if the client has those.
#[derive(Deserialize, JsonSchema)]
struct SlowCompute {
    seconds: u8,
    label: Option<String>,
}

/// Asks in a task whether to delete a file, and deletes none.
#[derive(Deserialize, JsonSchema)]
struct ConfirmDelete {
    filename: String,
}

const FIXTURES: &[Fixture] = &[
    (
        "failing_job",
        "A task in which the tool fails.",
        |context, _| finish_later(context, MOMENT, Ok(CallToolResult::error("It failed."))),
    ),
    (
        "protocol_error_job",
        "A task that ends in an error.",
        |context, _| finish_later(context, MOMENT, Err(RpcError::internal_error())),
    ),
    (
        "multi_input",
        "A task that asks two things at once.",
        |context, _| {
            let name = forms::text("What is your name?", "name");
            ask(
                context,
                [("name", name), ("confirm", confirmation("Go ahead?"))],
            )
        },
    ),
    (
        "test_tool_with_task",
        "Asks for a name, then greets in a task.",
        greet_later,
    ),
];

pub fn add(builder: Builder) -> Builder {
    add_fixtures(builder, FIXTURES)
        .with_tool("greet", async |Greet { name }, _| format!("Hello, {name}!"))
        .with_tool("slow_compute", compute)
        .with_tool(
            "confirm_delete",
            async |ConfirmDelete { filename }, context| {
                ask(
                    &context,
                    [("confirm", confirmation(&format!("Delete {filename}?")))],
                )
            },
        )
}

fn confirmation(message: &str) -> ElicitRequest {
    let form = ElicitFormSchema::empty().with_required_field("confirm", BooleanSchema::new());
    ElicitRequest::form(message, form)
}

fn check_declared(params: &CallToolRequestParams) -> Result<(), RpcError> {
    (params.meta.client_capabilities).check_extension::<TasksExtensionCapability>()
}

fn finish_later(
    context: &Context,
    delay: Duration,
    outcome: Result<CallToolResult, RpcError>,
) -> Outcome {
    check_declared(context.params())?;
    let server = context.server();
    let task = tasks::start(&server)?;
    let id = task.task_id.clone();
    tokio::spawn(async move {
        tokio::time::sleep(delay).await;
        tasks::change(&server, &id, |task, now| task.finish(outcome, now));
    });
    Ok(CreateTaskResult::from(task).into())
}

fn ask(context: &Context, requests: impl Into<InputRequests>) -> Outcome {
    check_declared(context.params())?;
    let server = context.server();
    let task = tasks::start(&server)?;
    tasks::change(&server, &task.task_id, |task, now| task.ask(requests, now));
    Ok(CreateTaskResult::from(task).into())
}

async fn compute(SlowCompute { seconds, label }: SlowCompute, context: Context) -> Outcome {
    let delay = Duration::from_secs(seconds.into());
    let result = CallToolResult::text(format!("Computed {}.", label.as_deref().unwrap_or("it")));
    if check_declared(context.params()).is_ok() {
        return finish_later(&context, delay, Ok(result));
    }
    tokio::time::sleep(delay).await;
    Ok(result.into())
}

fn greet_later(context: &Context, params: &CallToolRequestParams) -> Outcome {
    check_declared(params)?;
    let Some(answer) = params.input_response::<ElicitResult>(NAME_KEY)? else {
        let question = forms::text("What is your name?", "name");
        let asking = InputRequiredResult::new().with_input_request(NAME_KEY, question);
        (params.meta.client_capabilities).check_input_required(&asking)?;
        return Ok(asking.into());
    };
    let name = forms::text_in(&answer, "name").unwrap_or("stranger");
    let greeting = CallToolResult::text(format!("Hello, {name}!"));
    finish_later(context, Duration::ZERO, Ok(greeting))
}

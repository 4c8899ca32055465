//! The tools that answer with a task.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use mcp_wire::ext::tasks::*;
use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::handlers::Context;
use crate::tools::{Fixture, Outcome, say};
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

pub fn fixtures() -> [Fixture; 7] {
    [
        Fixture::typed::<Greet>("greet", |_, params| {
            say(format!(
                "Hello, {}!",
                params.parse_arguments::<Greet>()?.name
            ))
        }),
        Fixture::typed::<SlowCompute>("slow_compute", compute),
        Fixture::new(
            "failing_job",
            "A task in which the tool fails.",
            |context, params| {
                finish_later(
                    context,
                    params,
                    MOMENT,
                    Ok(CallToolResult::error("It failed.")),
                )
            },
        ),
        Fixture::new(
            "protocol_error_job",
            "A task that ends in an error.",
            |context, params| {
                finish_later(context, params, MOMENT, Err(RpcError::internal_error()))
            },
        ),
        Fixture::typed::<ConfirmDelete>("confirm_delete", |context, params| {
            let ConfirmDelete { filename } = params.parse_arguments()?;
            ask(
                context,
                params,
                [("confirm", confirmation(&format!("Delete {filename}?")))],
            )
        }),
        Fixture::new(
            "multi_input",
            "A task that asks two things at once.",
            |context, params| {
                let name = forms::text("What is your name?", "name");
                ask(
                    context,
                    params,
                    [("name", name), ("confirm", confirmation("Go ahead?"))],
                )
            },
        ),
        Fixture::new(
            "test_tool_with_task",
            "Asks for a name, then greets in a task.",
            greet_later,
        ),
    ]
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
    params: &CallToolRequestParams,
    delay: Duration,
    outcome: Result<CallToolResult, RpcError>,
) -> Outcome {
    check_declared(params)?;
    let (server, task) = (Arc::clone(context.server), tasks::start(context.server)?);
    let id = task.task_id.clone();
    thread::spawn(move || {
        thread::sleep(delay);
        tasks::change(&server, &id, |task, now| task.finish(outcome, now));
    });
    Ok(CreateTaskResult::from(task).into())
}

fn ask(
    context: &Context,
    params: &CallToolRequestParams,
    requests: impl Into<InputRequests>,
) -> Outcome {
    check_declared(params)?;
    let task = tasks::start(context.server)?;
    tasks::change(context.server, &task.task_id, |task, now| {
        task.ask(requests, now)
    });
    Ok(CreateTaskResult::from(task).into())
}

fn compute(context: &Context, params: &CallToolRequestParams) -> Outcome {
    let SlowCompute { seconds, label } = params.parse_arguments()?;
    let delay = Duration::from_secs(seconds.into());
    let result = CallToolResult::text(format!("Computed {}.", label.as_deref().unwrap_or("it")));
    if check_declared(params).is_ok() {
        return finish_later(context, params, delay, Ok(result));
    }
    thread::sleep(delay);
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
    finish_later(context, params, Duration::ZERO, Ok(greeting))
}

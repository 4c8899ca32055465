//! The table of tools, and those that finish in one round.

use std::future::{Ready, ready};
use std::time::Duration;

use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{ServerBuilder, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::sleep;

use crate::changes::Change;
use crate::media::{JSON_TYPE, PNG, PNG_TYPE, TEXT_TYPE, WAV, WAV_TYPE};
use crate::{Shared, input_tools, task_tools};

/// Long enough for each notification to reach the client on its own.
const STEP: Duration = Duration::from_millis(50);

/// Long enough for a client to tell progress that was held back from progress that was not.
const PAUSE: Duration = Duration::from_secs(1);

pub type Builder = ServerBuilder<Shared>;
pub type Context = ToolContext<Shared>;
pub type Outcome = Result<ResultFromServer, RpcError>;

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}

fn plain(name: &str, description: &str) -> Tool {
    Tool::for_input::<NoArguments>(name).with_description(description)
}

/// A tool without arguments that never waits: its name, its description and its handler.
pub type Fixture<'a> = (
    &'a str,
    &'a str,
    fn(&Context, &CallToolRequestParams) -> Outcome,
);

pub fn add_fixtures(builder: Builder, fixtures: &[Fixture]) -> Builder {
    fixtures
        .iter()
        .fold(builder, |builder, &(name, description, run)| {
            let run =
                move |NoArguments {}, context: Context| ready(run(&context, context.params()));
            builder.with_tool(plain(name, description), run)
        })
}

/// Tells the region, which also travels in a header.
#[derive(Deserialize, JsonSchema)]
struct Routing {
    #[schemars(extend("x-mcp-header" = "Region"))]
    region: String,
}

const FIXTURES: &[Fixture] = &[
    ("test_simple_text", "Gives text.", |_, _| {
        say("Some plain text.")
    }),
    ("test_image_content", "Gives a picture.", |_, _| {
        Ok(CallToolResult::image(PNG, PNG_TYPE).into())
    }),
    ("test_audio_content", "Gives a sound.", |_, _| {
        Ok(CallToolResult::audio(WAV, WAV_TYPE).into())
    }),
    ("test_embedded_resource", "Gives a resource.", embed),
    ("test_multiple_content_types", "Gives a mix.", mix),
    ("test_error_handling", "Always fails.", |_, _| {
        Ok(CallToolResult::error("Failing is all that this tool does.").into())
    }),
    (
        "test_trigger_prompt_change",
        "Changes a prompt's description.",
        |context, _| change(context, Change::PromptList),
    ),
    (
        "test_trigger_resource_change",
        "Changes the watched resource.",
        |context, _| change(context, Change::WatchedResource),
    ),
];

pub fn add(builder: Builder) -> Result<Builder, DecodeError> {
    // Its schema has the keywords of JSON Schema 2020-12 that SDKs tend to lose.
    let schema: JsonValue = include_str!("contact.schema.json").parse()?;
    let contact =
        Tool::new(schema, "json_schema_2020_12_tool").with_description("Repeats a contact.");
    let builder = add_fixtures(builder, FIXTURES)
        .with_tool(
            plain("test_tool_with_progress", "Reports progress."),
            progress,
        )
        .with_tool(
            plain("test_slow_tool", "Reports progress, and pauses."),
            pause,
        )
        .with_tool(plain("test_tool_with_logging", "Logs its steps."), log)
        .with_tool(plain("test_logging_tool", "Logs its steps."), log)
        .with_tool(
            plain("test_reconnection", "Answers on a resumed stream."),
            reconnect,
        )
        .with_tool("test_header_routing", async |Routing { region }, _| {
            format!("Routed to {region}.")
        })
        .with_tool(changing_tool(0), change_tool)
        .with_tool(contact, async |contact: JsonObject, _| {
            CallToolResult::structured(&contact)
        });
    Ok(task_tools::add(input_tools::add(builder)))
}

pub fn say(text: impl Into<String>) -> Outcome {
    Ok(CallToolResult::text(text).into())
}

fn embed(_: &Context, _: &CallToolRequestParams) -> Outcome {
    let resource = ReadResourceContent::text("test://embedded-resource", "An embedded note.");
    Ok(CallToolResult::resource(resource.with_mime_type(TEXT_TYPE)).into())
}

fn mix(_: &Context, _: &CallToolRequestParams) -> Outcome {
    let size = JsonObject::new().with("width", 1).with("height", 1);
    let resource = ReadResourceContent::text("test://mixed-content-resource", size.to_string());
    let content = [
        ContentBlock::text("A picture and its size:"),
        ContentBlock::image(PNG, PNG_TYPE),
        ContentBlock::resource(resource.with_mime_type(JSON_TYPE)),
    ];
    Ok(CallToolResult::new(content).into())
}

async fn progress(_: NoArguments, context: Context) -> &'static str {
    for done in [0.0, 50.0, 100.0] {
        context.report_progress(done, Some(100.0), None);
        sleep(STEP).await;
    }
    "All done."
}

async fn pause(_: NoArguments, context: Context) -> &'static str {
    context.report_progress(1.0, None, None);
    sleep(PAUSE).await;
    "Done at last."
}

async fn log(_: NoArguments, context: Context) -> &'static str {
    for step in ["Starting", "Working", "Finishing"] {
        context.log(LoggingLevel::Info, step);
        sleep(STEP).await;
    }
    "All done."
}

async fn reconnect(_: NoArguments, context: Context) -> &'static str {
    context.release_connection();
    sleep(STEP).await;
    "Back again."
}

fn changing_tool(edition: u64) -> Tool {
    let description = format!("Changes this description (edition {edition}).");
    plain("test_trigger_tool_change", &description)
}

fn change_tool(_: NoArguments, context: Context) -> Ready<Result<&'static str, ToolError>> {
    let edition = context.state().changes.make(Change::ToolList);
    let replaced = context
        .server()
        .add_tool(changing_tool(edition), change_tool);
    ready(replaced.map(|()| "Changed.").map_err(Into::into))
}

fn change(context: &Context, change: Change) -> Outcome {
    context.state().changes.make(change);
    context.server().broadcast(change.notification());
    say("Changed.")
}

//! The table of tools, and those that finish in one round.

use std::thread;
use std::time::Duration;

use mcp_wire::ext::tasks::AugmentedCallToolOutcome;
use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::changes::Change;
use crate::handlers::{self, Context};
use crate::media::{JSON_TYPE, PNG, PNG_TYPE, TEXT_TYPE, WAV, WAV_TYPE};
use crate::{Server, input_tools, task_tools};

/// Long enough for each notification to reach the client on its own.
const STEP: Duration = Duration::from_millis(50);

/// Long enough for a client to tell progress that was held back from progress that was not.
const PAUSE: Duration = Duration::from_secs(1);

pub type Outcome = Result<AugmentedCallToolOutcome, RpcError>;

type Handler = fn(&Context, &CallToolRequestParams) -> Outcome;

/// A tool with its handler.
pub struct Fixture {
    pub tool: Tool,
    handler: Handler,
}

impl Fixture {
    /// A tool without arguments.
    pub fn new(name: &str, description: &str, handler: Handler) -> Self {
        #[derive(JsonSchema)]
        struct NoArguments {}

        let tool = Tool::for_input::<NoArguments>(name).with_description(description);
        Self { tool, handler }
    }

    /// A tool whose arguments are a `T`.
    pub fn typed<T: JsonSchema>(name: &str, handler: Handler) -> Self {
        let tool = Tool::for_input::<T>(name);
        Self { tool, handler }
    }
}

/// Tells the region, which also travels in a header.
#[derive(Deserialize, JsonSchema)]
struct Routing {
    #[schemars(extend("x-mcp-header" = "Region"))]
    region: String,
}

fn fixtures(server: &Server) -> Vec<Fixture> {
    let edition = server.changes.count(Change::ToolList);
    let mut fixtures = vec![
        Fixture::new("test_simple_text", "Gives text.", |_, _| {
            say("Some plain text.")
        }),
        Fixture::new("test_image_content", "Gives a picture.", |_, _| {
            Ok(CallToolResult::image(PNG, PNG_TYPE).into())
        }),
        Fixture::new("test_audio_content", "Gives a sound.", |_, _| {
            Ok(CallToolResult::audio(WAV, WAV_TYPE).into())
        }),
        Fixture::new("test_embedded_resource", "Gives a resource.", embed),
        Fixture::new("test_multiple_content_types", "Gives a mix.", mix),
        Fixture::new("test_error_handling", "Always fails.", |_, _| {
            Ok(CallToolResult::error("Failing is all that this tool does.").into())
        }),
        Fixture::new("test_tool_with_progress", "Reports progress.", progress),
        Fixture::new("test_slow_tool", "Reports progress, and pauses.", pause),
        Fixture::new("test_tool_with_logging", "Logs its steps.", log),
        Fixture::new("test_logging_tool", "Logs its steps.", log),
        Fixture::new(
            "test_reconnection",
            "Answers on a resumed stream.",
            reconnect,
        ),
        Fixture::typed::<Routing>("test_header_routing", route),
        Fixture::new(
            "test_trigger_tool_change",
            &format!("Changes this description (edition {edition})."),
            |context, _| change(context, Change::ToolList),
        ),
        Fixture::new(
            "test_trigger_prompt_change",
            "Changes a prompt's description.",
            |context, _| change(context, Change::PromptList),
        ),
        Fixture::new(
            "test_trigger_resource_change",
            "Changes the watched resource.",
            |context, _| change(context, Change::WatchedResource),
        ),
    ];
    fixtures.extend(contact_fixture());
    fixtures.extend(input_tools::fixtures());
    fixtures.extend(task_tools::fixtures());
    fixtures
}

/// Its schema has the keywords of JSON Schema 2020-12 that SDKs tend to lose.
fn contact_fixture() -> Option<Fixture> {
    let schema: JsonValue = include_str!("contact.schema.json").parse().ok()?;
    let tool = Tool::new(schema, "json_schema_2020_12_tool");
    Some(Fixture {
        tool: tool.with_description("Repeats a contact."),
        handler: |_, params| {
            let contact = params.arguments.clone().unwrap_or_default();
            Ok(CallToolResult::structured(&contact)?.into())
        },
    })
}

fn find(server: &Server, name: &str) -> Option<Fixture> {
    let mut fixtures = fixtures(server).into_iter();
    fixtures.find(|fixture| fixture.tool.name == name)
}

pub fn list(server: &Server) -> ListToolsResult {
    let tools = fixtures(server).into_iter().map(|fixture| fixture.tool);
    ListToolsResult::new(tools.collect::<Vec<_>>())
}

pub fn call(context: &Context, params: &CallToolRequestParams) -> Outcome {
    let fixture = find(context.server, &params.name);
    let fixture = fixture.ok_or_else(|| handlers::unknown("tool", &params.name))?;
    (fixture.handler)(context, params)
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

fn progress(context: &Context, params: &CallToolRequestParams) -> Outcome {
    for done in [0.0, 50.0, 100.0] {
        if let Some(token) = &params.meta.progress_token {
            let report = ProgressNotificationParams::new(done, token).with_total(100.0);
            context.notify(ProgressNotification::new(report));
        }
        thread::sleep(STEP);
    }
    say("All done.")
}

fn pause(context: &Context, _: &CallToolRequestParams) -> Outcome {
    (context.server).drive(|it, now| it.report_progress(context.call, 1.0, None, None, now));
    thread::sleep(PAUSE);
    say("Done at last.")
}

fn log(context: &Context, params: &CallToolRequestParams) -> Outcome {
    for step in ["Starting", "Working", "Finishing"] {
        if params.meta.wants_log(&LoggingLevel::Info) {
            let entry = LoggingMessageNotificationParams::new(step, LoggingLevel::Info);
            context.notify(LoggingMessageNotification::new(entry));
            thread::sleep(STEP);
        }
    }
    say("All done.")
}

fn reconnect(context: &Context, _: &CallToolRequestParams) -> Outcome {
    (context.server).drive(|endpoint, now| endpoint.release_connection(context.call, now));
    thread::sleep(STEP);
    say("Back again.")
}

fn route(_: &Context, params: &CallToolRequestParams) -> Outcome {
    match params.parse_arguments() {
        Ok(Routing { region }) => say(format!("Routed to {region}.")),
        Err(error) => Ok(CallToolResult::from_error(&error).into()),
    }
}

fn change(context: &Context, change: Change) -> Outcome {
    context.server.changes.make(change);
    (context.server).drive(|endpoint, now| endpoint.broadcast(change.notification(), now));
    say("Changed.")
}

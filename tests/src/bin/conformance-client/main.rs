//! A Streamable HTTP client for the official conformance suite, which starts it.
//!
//! `conformance-client URL` uses all that the server at `URL` offers. It knows only 2026-07-28, and
//! is not told the server's revision: the bridge finds it.

mod host;

use std::env;
use std::error::Error;

use axum::http::Uri;
use mcp_wire::ext::skills::{ListSkillsRequest, Skill, SkillsExtensionCapability};
use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::Client;
use serde::Deserialize;

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// The tool that wants another tool's schema back, to see that nothing of it was lost.
const SCHEMA_ECHO: &str = "json_schema_echo";

/// The scenario whose user looks at the skills, and loads none.
const ONLY_BROWSING: &str = "sep-2640-client-no-prefetch";

/// What a scenario may prescribe in `MCP_CONFORMANCE_CONTEXT`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Scenario {
    tool_calls: Option<Vec<ToolCall>>,
}

#[derive(Deserialize)]
struct ToolCall {
    name: String,
    arguments: JsonObject,
}

/// A value for each required argument of a simple type.
fn sample_arguments(tool: &Tool) -> JsonObject {
    let schema = &tool.input_schema;
    let required = schema
        .get("required")
        .and_then(|names| names.parse::<Vec<String>>().ok());
    let sample = |name: String| {
        let value = match &*schema
            .get("properties")?
            .get(&name)?
            .get("type")?
            .as_str()?
        {
            "integer" | "number" => JsonValue::from(2),
            "boolean" => true.into(),
            "string" => "text".into(),
            _ => return None,
        };
        Some((name, value))
    };
    required.into_iter().flatten().filter_map(sample).collect()
}

fn plan(tools: &[Tool]) -> Vec<ToolCall> {
    let call = |name: &str, arguments| ToolCall {
        name: name.to_owned(),
        arguments,
    };
    match tools
        .iter()
        .partition::<Vec<_>, _>(|tool| tool.name == SCHEMA_ECHO)
    {
        (echo, others) if echo.is_empty() => others
            .iter()
            .map(|it| call(&it.name, sample_arguments(it)))
            .collect(),
        (_, others) => {
            let schemas = others.iter().map(|tool| tool.input_schema.clone());
            schemas
                .map(|schema| call(SCHEMA_ECHO, JsonObject::new().with("schema", schema)))
                .collect()
        }
    }
}

/// Reads `SKILL.md` and then each further file, until one fails its verification.
async fn load(host: &Client, skill: &Skill) -> Fallible<()> {
    let listed = skill.resources.as_files().into_iter().flatten();
    let further = listed
        .map(|file| &file.uri)
        .filter(|uri| **uri != skill.uri);
    for uri in [&skill.uri].into_iter().chain(further) {
        match skill.verified_file(uri, &host.read_resource(uri).await?) {
            Ok(bytes) => println!("verified {uri}: {} bytes", bytes.len()),
            Err(fault) => {
                println!("refused {uri}: {fault}");
                break;
            }
        }
    }
    Ok(())
}

async fn use_everything(host: &Client, scenario: Scenario) -> Fallible<()> {
    let capabilities = host.server_capabilities().unwrap_or_default();
    if capabilities.tools.is_some() {
        let tools = host.list_tools().await?;
        for ToolCall { name, arguments } in scenario.tool_calls.unwrap_or_else(|| plan(&tools)) {
            // A tool that fails has still been called, which is what the suite looks at.
            match host.call_tool(&name, arguments).await {
                Ok(result) => println!("{name}: {}", result.all_text()),
                Err(error) => eprintln!("{name}: {error}"),
            }
        }
    }
    if capabilities.has_extension::<SkillsExtensionCapability>() {
        // A skill's files are read only when it is loaded, and so not as mere resources.
        let page = PaginatedRequestParams::new(host.meta());
        for skill in host.list(ListSkillsRequest::new(page)).await? {
            println!("skill: {}", skill.uri);
            if env::var("MCP_CONFORMANCE_SCENARIO").as_deref() != Ok(ONLY_BROWSING) {
                load(host, &skill).await?;
            }
        }
    } else if capabilities.resources.is_some() {
        for resource in host.list_resources().await? {
            host.read_resource(&resource.uri).await?;
            println!("resource: {}", resource.uri);
        }
    }
    if capabilities.prompts.is_some() {
        for prompt in host.list_prompts().await? {
            let params = GetPromptRequestParams::new(host.meta(), &prompt.name);
            // It has no arguments to give, and some prompts need them.
            match host.request(GetPromptRequest::new(params)).await {
                Ok(_) => println!("prompt: {}", prompt.name),
                Err(error) => eprintln!("{}: {error}", prompt.name),
            }
        }
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Fallible<()> {
    let url = (env::args().nth(1).and_then(|url| url.parse::<Uri>().ok()))
        .filter(|url| matches!(url.host(), Some("localhost" | "127.0.0.1" | "[::1]")))
        .ok_or("usage: conformance-client http://localhost:PORT/PATH (loopback only)")?;
    let scenario = match env::var("MCP_CONFORMANCE_CONTEXT") {
        Ok(context) => serde_json::from_str(&context)?,
        Err(_) => Scenario::default(),
    };
    let host = host::connect(&url.to_string()).await?;
    let outcome = use_everything(&host, scenario).await;
    host.close().await;
    outcome
}

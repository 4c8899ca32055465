//! Decoding all the way into a user's struct, so that laziness hides nothing.

use anyhow::{Context, Result, bail, ensure};
use mcp_wire as wire;
use rmcp::model as rmcp;
use rust_mcp_schema::{self as schema, schema_utils};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_str, from_value};

use crate::messages::Message;
use crate::subjects::{Jobs, Subject, job};

#[derive(Deserialize, PartialEq)]
struct Search {
    query: String,
    limit: u32,
    labels: Vec<String>,
}

#[derive(Deserialize, PartialEq)]
struct Table {
    rows: Vec<Row>,
}

#[derive(Deserialize, PartialEq)]
struct Row {
    id: u64,
    title: String,
    score: f64,
    open: bool,
}

fn our_arguments(text: &str) -> Result<Search> {
    let wire::ClientMessage::Request(message) = text.parse()? else {
        bail!("no request")
    };
    let wire::RequestFromClient::CallToolRequest(call) = &message.request else {
        bail!("no call")
    };
    Ok(call.params.parse_arguments()?)
}

fn schema_arguments(text: &str) -> Result<Search> {
    use schema_utils::{ClientJsonrpcRequest::Standard, ClientMessage::Request};
    let Request(Standard(schema::ClientRequest::CallToolRequest(call))) = from_str(text)? else {
        bail!("no call")
    };
    Ok(from_value(call.params.arguments.into())?)
}

fn rmcp_arguments(text: &str) -> Result<Search> {
    let rmcp::ClientJsonRpcMessage::Request(message) = from_str(text)? else {
        bail!("no request")
    };
    let rmcp::ClientRequest::CallToolRequest(call) = message.request else {
        bail!("no call")
    };
    Ok(from_value(call.params.arguments.into())?)
}

fn our_content(text: &str) -> Result<Table> {
    let wire::ServerMessage::Response(message) = text.parse()? else {
        bail!("no response")
    };
    let wire::ResultFromServer::CallToolResult(result) = &message.result else {
        bail!("no tool result")
    };
    Ok(result
        .structured_content
        .as_ref()
        .context("no content")?
        .parse()?)
}

fn schema_content(text: &str) -> Result<Table> {
    let schema_utils::ServerMessage::Response(message) = from_str(text)? else {
        bail!("no response")
    };
    let schema::ServerResult::CallToolResult(result) = message.result else {
        bail!("no tool result")
    };
    Ok(from_value(result.structured_content.into())?)
}

fn rmcp_content(text: &str) -> Result<Table> {
    let rmcp::ServerJsonRpcMessage::Response(message) = from_str(text)? else {
        bail!("no response")
    };
    let rmcp::ServerResult::CallToolResult(result) = message.result else {
        bail!("no tool result")
    };
    Ok(from_value(result.structured_content.into())?)
}

fn free_form(Message { value, .. }: &Message) -> &Value {
    value["params"]
        .get("arguments")
        .unwrap_or(&value["result"]["structuredContent"])
}

fn jobs_for<T: DeserializeOwned + PartialEq + 'static>(
    message: &Message,
    works: [fn(&str) -> Result<T>; 3],
) -> Option<Jobs> {
    T::deserialize(free_form(message)).ok()?;
    let jobs = works.map(|work| {
        job(work, |found, message| {
            ensure!(
                *found == T::deserialize(free_form(message))?,
                "it gave another value"
            );
            Ok(())
        })
    });
    Some(
        [Subject::Ours, Subject::RustMcpSchema, Subject::Rmcp]
            .into_iter()
            .zip(jobs)
            .collect(),
    )
}

/// None, unless the message's arguments or structured content fit one of the structs.
pub fn jobs(message: &Message) -> Jobs {
    jobs_for(message, [our_arguments, schema_arguments, rmcp_arguments])
        .or_else(|| jobs_for(message, [our_content, schema_content, rmcp_content]))
        .unwrap_or_default()
}

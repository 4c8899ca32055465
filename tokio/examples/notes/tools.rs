//! The tools. Each works on its caller's notes alone.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use mcp_wire::ext::tasks::TasksExtensionCapability;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{Context, Json, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Notes, tasks};

const FORM_LIFETIME: Duration = Duration::from_secs(600);

/// Stands for work that takes long.
const EXPORT_STEP: Duration = Duration::from_millis(100);

fn announce(context: &Context<Notes>, title: &str, has_list_changed: bool) {
    let (server, user) = (context.server(), context.caller());
    let updated = ResourceUpdatedNotificationParams::new(context.state().uri(title));
    server.broadcast_to([user], ResourceUpdatedNotification::new(updated));
    if has_list_changed {
        server.broadcast_to([user], ResourceListChangedNotification::new());
    }
}

/// Writes a note, in place of any with that title.
#[derive(Deserialize, JsonSchema)]
pub struct Write {
    title: String,
    text: String,
}

pub async fn write(
    Write { title, text }: Write,
    context: ToolContext<Notes>,
) -> Result<String, &'static str> {
    if title.trim().is_empty() {
        return Err("A note needs a title");
    }
    let earlier = context
        .state()
        .of(context.caller(), |it| it.insert(title.clone(), text));
    announce(&context, &title, earlier.is_none());
    Ok(format!("Saved as {}", context.state().uri(&title)))
}

/// Finds the notes that hold a word.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    word: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    titles: Vec<String>,
}

pub async fn search(Search { word }: Search, context: ToolContext<Notes>) -> Json<Found> {
    let titles = context.state().of(context.caller(), |notes| {
        let found = notes.iter().filter(|(_, text)| text.contains(&word));
        found.map(|(title, _)| title.clone()).collect()
    });
    Json(Found { titles })
}

/// Deletes a note, once the user has agreed.
#[derive(Deserialize, JsonSchema)]
pub struct Delete {
    title: String,
}

#[derive(Deserialize, JsonSchema)]
struct Confirmation {
    /// Delete it for good
    sure: bool,
}

fn digest_in(notes: &BTreeMap<String, String>, title: &str) -> Option<String> {
    Some(hex::encode(Sha256::digest(notes.get(title)?)))
}

/// It runs twice: to ask, and with the answer. The state says which text the user was asked about.
pub async fn delete(
    Delete { title }: Delete,
    context: ToolContext<Notes>,
) -> Result<CallToolOutcome, ToolError> {
    let (notes, user, params) = (context.state(), context.caller(), context.params());
    let digest = notes.of(user, |it| digest_in(it, &title));
    let digest = digest.ok_or_else(|| format!("There is no note {title:?}"))?;
    let asked_about: Option<String> = params.open_state(&notes.key, user, SystemTime::now())?;
    let answer = params.input_response::<ElicitResult>("confirm")?;

    let Some(answer) = answer.filter(|_| asked_about.as_ref() == Some(&digest)) else {
        let form = ElicitFormSchema::for_type::<Confirmation>()?;
        let state =
            params.seal_state(&notes.key, user, SystemTime::now() + FORM_LIFETIME, &digest)?;
        let asking = InputRequiredResult::new()
            .with_input_request(
                "confirm",
                ElicitRequest::form(format!("Delete {title:?}?"), form),
            )
            .with_request_state(state);
        return Ok(asking.into());
    };
    if !answer
        .parse_content::<Confirmation>()?
        .is_some_and(|it| it.sure)
    {
        return Ok(CallToolResult::text("The note is kept").into());
    }
    notes.of(user, |it| match digest_in(it, &title) == asked_about {
        true => Ok(it.remove(&title)),
        false => Err("The note has just changed"),
    })?;
    announce(&context, &title, true);
    Ok(CallToolResult::text("The note is deleted").into())
}

/// Gives all notes as one Markdown text. It takes a while.
#[derive(Deserialize, JsonSchema)]
pub struct Export {}

/// A task for a client that has those, and else a call with progress.
pub async fn export(_: Export, context: ToolContext<Notes>) -> Result<ResultFromServer, ToolError> {
    let notes = context.state().of(context.caller(), |it| it.clone());
    let capabilities = &context.params().meta.client_capabilities;
    if capabilities.has_extension::<TasksExtensionCapability>() {
        return tasks::start(&context, render(notes, |_, _| {}));
    }
    let report = |done, total| context.report_progress(done, Some(total), None);
    Ok(render(notes, report).await.into())
}

async fn render(notes: BTreeMap<String, String>, report: impl Fn(f64, f64)) -> CallToolResult {
    let mut markdown = String::new();
    for (done, (title, text)) in notes.iter().enumerate() {
        report(done as f64, notes.len() as f64);
        tokio::time::sleep(EXPORT_STEP).await;
        markdown += &format!("# {title}\n\n{text}\n\n");
    }
    CallToolResult::text(markdown)
}

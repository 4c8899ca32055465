//! The members that both sides look for, whichever request holds them.

use crate::json::{JsonObject, JsonValue};
use crate::message::{CustomRequest, McpRequest, RequestId, RpcError};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;
use RequestFromClient as Request;

pub(super) const META: &str = "_meta";
const CURSOR: &str = "cursor";
pub(super) const INPUT_RESPONSES: &str = "inputResponses";
const REQUEST_STATE: &str = "requestState";

/// Whether `method` belongs to a legacy session, which is for the bridge alone to keep.
#[inline]
pub(super) fn is_session_method(method: &str) -> bool {
    matches!(
        method,
        old::InitializeRequest::METHOD
            | old::PingRequest::METHOD
            | old::SetLevelRequest::METHOD
            | old::SubscribeRequest::METHOD
            | old::UnsubscribeRequest::METHOD
    )
}

/// The same names mean other things in 2025-11-25 and in the extension.
pub(super) fn refuse_tasks(method: &str) -> Result<(), RpcError> {
    match method.starts_with("tasks/") {
        true => Err(RpcError::method_not_found()
            .with_message("Method not found: tasks are not bridged between the eras")),
        false => Ok(()),
    }
}

/// Lends the `_meta` of any request to `look`.
#[inline]
pub(super) fn with_meta<T>(
    request: &Request,
    look: impl FnOnce(&RequestMetaObject) -> T,
) -> Result<T, RpcError> {
    match request {
        Request::CustomRequest(custom) => Ok(look(&custom.parse_meta()?)),
        _ => (request.meta().as_deref().map(look)).ok_or_else(RpcError::invalid_params),
    }
}

/// Lends the `_meta` of any request to `edit`.
#[inline]
pub(super) fn edit_meta(
    request: &mut Request,
    edit: impl FnOnce(&mut RequestMetaObject),
) -> Result<(), RpcError> {
    let meta = match request {
        Request::DiscoverRequest(it) => &mut it.params.meta,
        Request::ListResourcesRequest(it) => &mut it.params.meta,
        Request::ListResourceTemplatesRequest(it) => &mut it.params.meta,
        Request::ReadResourceRequest(it) => &mut it.params.meta,
        Request::SubscriptionsListenRequest(it) => &mut it.params.meta,
        Request::ListPromptsRequest(it) => &mut it.params.meta,
        Request::GetPromptRequest(it) => &mut it.params.meta,
        Request::ListToolsRequest(it) => &mut it.params.meta,
        Request::CallToolRequest(it) => &mut it.params.meta,
        Request::CompleteRequest(it) => &mut it.params.meta,
        Request::CustomRequest(custom) => {
            let mut meta = custom.parse_meta()?;
            edit(&mut meta);
            set_param(custom, META, Some(JsonValue::from_serialize(&meta)?));
            return Ok(());
        }
    };
    edit(meta);
    Ok(())
}

/// Gives a custom request the members of `meta` that it lacks.
pub(super) fn fill_meta(
    request: &mut CustomRequest,
    meta: &RequestMetaObject,
) -> Result<(), RpcError> {
    let mut filled = JsonObject::from_serialize(meta)?;
    let own = param(request, META).and_then(JsonValue::to_object);
    filled.extend(own.into_iter().flatten());
    request.params.get_or_insert_default().insert(META, filled);
    Ok(())
}

/// Makes a request for a list ask for the page at `cursor`.
pub(super) fn set_cursor(request: &mut Request, cursor: String) {
    match request {
        Request::ListResourcesRequest(it) => it.params.cursor = Some(cursor),
        Request::ListResourceTemplatesRequest(it) => it.params.cursor = Some(cursor),
        Request::ListPromptsRequest(it) => it.params.cursor = Some(cursor),
        Request::ListToolsRequest(it) => it.params.cursor = Some(cursor),
        Request::CustomRequest(custom) => set_param(custom, CURSOR, Some(cursor.into())),
        _ => {}
    }
}

fn param<'a>(request: &'a CustomRequest, key: &str) -> Option<&'a JsonValue> {
    let value = request.params.as_ref()?.get(key);
    value.filter(|value| !value.is_null())
}

fn set_param(request: &mut CustomRequest, key: &'static str, value: Option<JsonValue>) {
    let params = request.params.get_or_insert_default();
    params.edit(|members| match value {
        Some(value) => members.set(key, value.as_json()),
        None => members.remove(key),
    });
}

/// What a retry adds to a request.
#[derive(Debug, Default)]
pub(super) struct Retry {
    pub responses: InputResponses,
    pub state: Option<String>,
}

impl Retry {
    /// Takes the answers and the state out of `request`, if it has either. A custom request keeps
    /// them, and gives a retry of nothing.
    #[inline]
    pub fn take(request: &mut Request) -> Option<Self> {
        if let Request::CustomRequest(custom) = request {
            let member = param(custom, REQUEST_STATE).or(param(custom, INPUT_RESPONSES));
            return member.map(|_| Self::default());
        }
        let (responses, state) = request.retry_members()?;
        let (responses, state) = (responses.take().unwrap_or_default(), state.take());
        (state.is_some() || !responses.is_empty()).then_some(Self { responses, state })
    }

    pub fn put(self, request: &mut Request) -> Result<(), RpcError> {
        let responses = Some(self.responses).filter(|responses| !responses.is_empty());
        if let Request::CustomRequest(custom) = request {
            let responses = responses.as_ref().map(JsonValue::from_serialize);
            set_param(custom, INPUT_RESPONSES, responses.transpose()?);
            set_param(custom, REQUEST_STATE, self.state.map(Into::into));
        } else if let Some(members) = request.retry_members() {
            (*members.0, *members.1) = (responses, self.state);
        }
        Ok(())
    }
}

pub(super) fn foreign_state() -> RpcError {
    let message = "/params/requestState: it is missing, used up, expired, or that of another call";
    RpcError::invalid_params().with_message(message)
}

/// Whether a log message of `level` is at or above the `least` one that was asked for.
pub(super) fn is_logged(level: &LoggingLevel, least: Option<&LoggingLevel>) -> bool {
    least.is_some_and(|least| level >= least)
}

pub(super) fn cancellation(id: RequestId, reason: &str) -> CancelledNotification {
    CancelledNotification::new(CancelledNotificationParams::new(id).with_reason(reason))
}

//! The members that both sides look for, whichever request or notification holds them.

use crate::json::{JsonMap, JsonObject, JsonValue};
use crate::message::{CustomRequest, McpRequest, RequestId, RpcError};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

const META: &str = "_meta";
const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

/// Whether `method` belongs to a legacy session, which is for the bridge alone to keep.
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

/// The extension does not apply under a legacy version, whatever either side declares.
pub(super) fn withdraw_tasks(extensions: &mut Option<JsonMap<JsonObject>>) {
    if let Some(declared) = extensions {
        if declared.remove(TASKS_EXTENSION).is_some() && declared.is_empty() {
            *extensions = None;
        }
    }
}

/// Lends the `_meta` of any request to `look`.
#[inline]
pub(super) fn with_meta<T>(
    request: &RequestFromClient,
    look: impl FnOnce(&RequestMetaObject) -> T,
) -> Result<T, RpcError> {
    match request {
        RequestFromClient::CustomRequest(custom) => Ok(look(&custom.parse_meta()?)),
        _ => (request.meta().as_deref().map(look)).ok_or_else(RpcError::invalid_params),
    }
}

/// Gives a custom request the members of `meta` that it lacks.
pub(super) fn fill_meta(
    request: &mut CustomRequest,
    meta: &RequestMetaObject,
) -> Result<(), RpcError> {
    let params = request.params.get_or_insert_default();
    let mut filled = JsonObject::from_serialize(meta)?;
    let own = params.get(META).and_then(JsonValue::to_object);
    filled.extend(own.into_iter().flatten());
    params.insert(META, filled);
    Ok(())
}

/// Lends the `_meta` of any request to `edit`.
#[inline]
pub(super) fn edit_meta(
    request: &mut RequestFromClient,
    edit: impl FnOnce(&mut RequestMetaObject),
) -> Result<(), RpcError> {
    use RequestFromClient as Request;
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
        Request::CustomRequest(it) => {
            let mut meta = it.parse_meta()?;
            edit(&mut meta);
            let params = it.params.get_or_insert_default();
            params.insert(META, JsonObject::from_serialize(&meta)?);
            return Ok(());
        }
    };
    edit(meta);
    Ok(())
}

/// What a retry adds to a request.
pub(super) struct Retry<'a> {
    pub responses: &'a mut Option<InputResponses>,
    pub state: &'a mut Option<String>,
}

/// `None` for a custom method and for one that has no rounds.
pub(super) fn retry_of(request: &mut RequestFromClient) -> Option<Retry<'_>> {
    macro_rules! retry {
        ($request:ident) => {
            Some(Retry {
                responses: &mut $request.params.input_responses,
                state: &mut $request.params.request_state,
            })
        };
    }
    match request {
        RequestFromClient::CallToolRequest(call) => retry!(call),
        RequestFromClient::GetPromptRequest(get) => retry!(get),
        RequestFromClient::ReadResourceRequest(read) => retry!(read),
        _ => None,
    }
}

/// Whether `request` brings answers or a state. An empty set of answers is taken out.
pub(super) fn is_retry(request: &mut RequestFromClient) -> bool {
    if let RequestFromClient::CustomRequest(custom) = request {
        let member = |key| custom.params.as_ref()?.get(key);
        let mut members = ["requestState", "inputResponses"]
            .into_iter()
            .filter_map(member);
        return members.any(|value| !value.is_null());
    }
    retry_of(request).is_some_and(|retry| {
        retry.responses.take_if(|responses| responses.is_empty());
        retry.state.is_some() || retry.responses.is_some()
    })
}

pub(super) fn foreign_state() -> RpcError {
    let message = "/params/requestState: it is missing, used up, expired, or that of another call";
    RpcError::invalid_params().with_message(message)
}

/// Whether `response` is the kind of answer that `request` asks for.
pub(super) fn answers(response: &InputResponse, request: &InputRequest) -> bool {
    use {InputRequest as Request, InputResponse as Response};
    matches!(
        (response, request),
        (Response::ElicitResult(_), Request::ElicitRequest(_))
            | (Response::ListRootsResult(_), Request::ListRootsRequest(_))
            | (
                Response::CreateMessageResult(_),
                Request::CreateMessageRequest(_)
            )
    )
}

fn notification_meta(
    notification: &mut NotificationFromServer,
) -> Result<&mut Option<NotificationMetaObject>, &mut Option<JsonObject>> {
    use NotificationFromServer as Notification;
    let params = match notification {
        Notification::CancelledNotification(it) => return Ok(&mut it.params.meta),
        Notification::ProgressNotification(it) => return Ok(&mut it.params.meta),
        Notification::SubscriptionsAcknowledgedNotification(it) => return Ok(&mut it.params.meta),
        Notification::ResourceUpdatedNotification(it) => return Ok(&mut it.params.meta),
        Notification::LoggingMessageNotification(it) => return Ok(&mut it.params.meta),
        Notification::CustomNotification(it) => return Err(&mut it.params),
        Notification::ResourceListChangedNotification(it) => &mut it.params,
        Notification::PromptListChangedNotification(it) => &mut it.params,
        Notification::ToolListChangedNotification(it) => &mut it.params,
    };
    Ok(&mut params.get_or_insert_with(NotificationParams::new).meta)
}

/// The subscription that a notification names.
pub(super) fn tag_of(notification: &NotificationFromServer) -> Option<RequestId> {
    use NotificationFromServer as Notification;
    let meta = match notification {
        Notification::CancelledNotification(it) => &it.params.meta,
        Notification::ProgressNotification(it) => &it.params.meta,
        Notification::SubscriptionsAcknowledgedNotification(it) => &it.params.meta,
        Notification::ResourceUpdatedNotification(it) => &it.params.meta,
        Notification::LoggingMessageNotification(it) => &it.params.meta,
        Notification::ResourceListChangedNotification(it) => &it.params.as_ref()?.meta,
        Notification::PromptListChangedNotification(it) => &it.params.as_ref()?.meta,
        Notification::ToolListChangedNotification(it) => &it.params.as_ref()?.meta,
        Notification::CustomNotification(it) => {
            let id = it.params.as_ref()?.get(META)?.get(SUBSCRIPTION_ID)?;
            return RequestId::from_json(id.as_json()).ok();
        }
    };
    meta.as_ref()?.subscription_id.clone()
}

/// Makes a notification name this subscription, or none.
pub(super) fn set_tag(notification: &mut NotificationFromServer, id: Option<&RequestId>) {
    if id.is_none() && tag_of(notification).is_none() {
        return;
    }
    match notification_meta(notification) {
        Ok(slot) => {
            let mut meta = slot.take().unwrap_or_else(NotificationMetaObject::new);
            meta.subscription_id = id.cloned();
            *slot = (id.is_some() || !meta.extra.is_empty()).then_some(meta);
        }
        Err(params) => tag_object(params.get_or_insert_default(), id),
    }
}

/// [`set_tag`] for the params of a notification, or a result, that has no type.
pub(super) fn tag_object(object: &mut JsonObject, id: Option<&RequestId>) {
    let meta = object.get(META).and_then(JsonValue::to_object);
    let mut meta = meta.unwrap_or_default();
    match id.and_then(|id| JsonValue::from_serialize(id).ok()) {
        Some(id) => meta.insert(SUBSCRIPTION_ID, id),
        None => meta.remove(SUBSCRIPTION_ID),
    };
    match meta.is_empty() {
        true => object.remove(META),
        false => object.insert(META, meta),
    };
}

/// The part of `asked` that a server with these capabilities declares that it can honour.
pub(super) fn supported_filter(
    asked: &SubscriptionFilter,
    capabilities: &ServerCapabilities,
) -> SubscriptionFilter {
    let both = |asked: Option<bool>, declared: Option<bool>| (asked? && declared?).then_some(true);
    let changes = |list: &Option<ListChangedCapability>| list.as_ref()?.list_changed;
    let resources = capabilities.resources.as_ref();
    let can_watch = resources.is_some_and(|resources| resources.subscribe == Some(true));
    SubscriptionFilter {
        tools_list_changed: both(asked.tools_list_changed, changes(&capabilities.tools)),
        prompts_list_changed: both(asked.prompts_list_changed, changes(&capabilities.prompts)),
        resources_list_changed: both(
            asked.resources_list_changed,
            resources.and_then(|resources| resources.list_changed),
        ),
        resource_subscriptions: asked.resource_subscriptions.clone().filter(|_| can_watch),
        ..SubscriptionFilter::new()
    }
}

/// Whether a log message of `level` is at or above the `least` one that was asked for.
pub(super) fn is_logged(level: &LoggingLevel, least: Option<&LoggingLevel>) -> bool {
    least.is_some_and(|least| level >= least)
}

pub(super) fn cancellation(id: RequestId, reason: &str) -> CancelledNotification {
    CancelledNotification::new(CancelledNotificationParams::new(id).with_reason(reason))
}

/// The number in an id of ours. We send no strings, so one from a peer that keeps every id as text
/// can mean nothing else.
pub(super) fn number(id: &RequestId) -> Option<u64> {
    match id {
        RequestId::Integer(number) => u64::try_from(*number).ok(),
        RequestId::LargeInteger(number) => Some(*number),
        RequestId::String(digits) => digits.parse().ok(),
    }
}

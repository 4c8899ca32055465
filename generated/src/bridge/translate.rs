//! Every call into the conversions. Legacy messages are read as 2025-11-25, which only adds to the
//! earlier revisions and so forgives a peer that mixes them, and are written in the peer's own.

use super::limits::internal;
use super::payloads::{answers, fill_meta};
use crate::pinned::LegacySession;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

/// A value in the other revision.
pub(super) struct Translated<T> {
    pub value: T,
    /// Where it lost something that matters, or got a stand-in.
    pub lost: Vec<String>,
}

type Outcome<T> = Result<Translated<T>, RpcError>;

fn translated<T>(value: T) -> Outcome<T> {
    let lost = Vec::new();
    Ok(Translated { value, lost })
}

/// What a legacy client's requests need on the way up.
#[derive(Debug)]
pub(super) struct Context(LegacySession);

impl Context {
    pub fn new(meta: RequestMetaObject) -> Result<Self, RpcError> {
        Ok(Self(LegacySession { meta }))
    }

    pub fn meta(&self) -> &RequestMetaObject {
        &self.0.meta
    }

    pub fn set_log_level(&mut self, level: LoggingLevel) -> Result<(), RpcError> {
        self.0.meta.log_level = Some(level);
        Ok(())
    }

    pub fn request_up(&self, line: &str) -> Outcome<RequestFromClient> {
        let old::ClientMessage::Request(message) = Decoder::UNLIMITED.decode(line)? else {
            return Err(RpcError::invalid_request());
        };
        let mut request = self.0.convert(message.request)?.value;
        if let RequestFromClient::CustomRequest(custom) = &mut request {
            fill_meta(custom, self.meta())?;
        }
        translated(request)
    }
}

/// The `_meta` of a client that said `hello`, less what it cannot use in `version`.
pub(super) fn session_meta(
    hello: old::InitializeRequestParams,
    version: &ProtocolVersion,
) -> Result<RequestMetaObject, RpcError> {
    let message = old::ClientMessage::request(0, old::InitializeRequest::new(hello));
    let hello: old::InitializeRequest =
        Decoder::UNLIMITED.decode(&version.encode(&message)?.value)?;
    let mut meta = LegacySession::new(hello.params)?.value.meta;
    meta.protocol_version = PROTOCOL_VERSION;
    Ok(meta)
}

pub(super) fn initialize_line(
    id: u64,
    meta: RequestMetaObject,
    version: &ProtocolVersion,
) -> Result<String, RpcError> {
    // A modern client may keep its name to itself, and a legacy one may not.
    let client = meta.client_info.unwrap_or_else(unnamed);
    let client: old::Implementation = client.convert()?.value;
    let capabilities: old::ClientCapabilities = meta.client_capabilities.convert()?.value;
    let hello = old::InitializeRequestParams::new(capabilities, client, version.clone());
    let message = old::ClientMessage::request(id, old::InitializeRequest::new(hello));
    Ok(version.encode(&message)?.value)
}

pub(super) fn unnamed() -> Implementation {
    Implementation::from_name_and_version("unnamed", "unknown")
}

/// The result of `initialize`, with its version as the only supported one.
pub(super) fn discovery_up(envelope: &Envelope<'_>) -> Result<DiscoverResult, RpcError> {
    let welcome: McpResponse<old::InitializeResult> = envelope.decode()?;
    Ok(welcome.into_result()?.convert()?.value)
}

pub(super) fn level_up(level: old::LoggingLevel) -> Result<LoggingLevel, RpcError> {
    Ok(level.convert()?.value)
}

pub(super) fn level_down(level: LoggingLevel) -> Result<old::LoggingLevel, RpcError> {
    Ok(level.convert()?.value)
}

/// 2026-07-28 forbids these two codes.
pub(super) fn error_up(mut error: RpcError) -> RpcError {
    error.code = match error.code {
        RpcError::RESOURCE_NOT_FOUND => RpcError::INVALID_PARAMS,
        RpcError::URL_ELICITATION_REQUIRED => RpcError::INTERNAL_ERROR,
        code => code,
    };
    error
}

/// The revisions differ in how an error says that it has no id.
pub(super) fn error_line(
    id: Option<RequestId>,
    error: RpcError,
    version: Option<&ProtocolVersion>,
) -> String {
    let mut response = JsonrpcErrorResponse::new(error);
    response.id = id;
    let version = version.filter(|_| response.id.is_none());
    let message = old::ServerMessage::Error(response);
    let encoded = version.and_then(|version| version.encode(&message).ok());
    encoded.map_or_else(|| message.to_string(), |encoded| encoded.value)
}

pub(super) fn result_down(line: &str, _method: &str, version: &ProtocolVersion) -> Outcome<String> {
    server_message_down(&Decoder::UNLIMITED.decode(line)?, version)
}

pub(super) fn result_up(envelope: &Envelope<'_>, _method: &str) -> Outcome<String> {
    let message: old::ServerMessage = envelope.decode()?;
    translated(PROTOCOL_VERSION.encode(&message)?.value)
}

pub(super) fn server_message_down(
    message: &ServerMessage,
    version: &ProtocolVersion,
) -> Outcome<String> {
    translated(version.encode(message)?.value)
}

pub(super) fn client_message_down(
    message: &ClientMessage,
    version: &ProtocolVersion,
) -> Outcome<String> {
    translated(version.encode(message)?.value)
}

/// `None` for one that means nothing in 2026-07-28.
pub(super) fn notification_up(
    envelope: &Envelope<'_>,
) -> Result<Option<Translated<NotificationFromServer>>, RpcError> {
    use old::NotificationFromServer as Old;
    let old::ServerMessage::Notification(message) = envelope.decode()? else {
        return Ok(None);
    };
    match message.notification {
        Old::ElicitationCompleteNotification(_) | Old::TaskStatusNotification(_) => Ok(None),
        notification => translated(notification.convert()?.value).map(Some),
    }
}

pub(super) fn question_down(
    id: &RequestId,
    mut request: InputRequest,
    version: &ProtocolVersion,
) -> Outcome<String> {
    if let InputRequest::ElicitRequest(ElicitRequest {
        params: ElicitRequestParams::ElicitRequestUrlParams(visit),
        ..
    }) = &mut request
    {
        if !visit.extra.contains_key("elicitationId") {
            visit
                .extra
                .insert("elicitationId", format!("mcp-wire/{id}"));
        }
    }
    server_message_down(&ServerMessage::request(id, request), version)
}

pub(super) fn question_up(envelope: &Envelope<'_>) -> Outcome<InputRequest> {
    use old::RequestFromServer as Old;
    let old::ServerMessage::Request(message) = envelope.decode()? else {
        return Err(RpcError::invalid_request());
    };
    match message.request {
        Old::CreateMessageRequest(_) | Old::ElicitRequest(_) | Old::ListRootsRequest(_) => {
            translated(message.request.convert()?.value)
        }
        _ => Err(RpcError::method_not_found()),
    }
}

/// The URL elicitations in a -32042.
pub(super) fn visits_up(error: &RpcError) -> Option<Vec<InputRequest>> {
    let data = error.data.as_ref();
    let data = data.filter(|_| error.code == RpcError::URL_ELICITATION_REQUIRED)?;
    let visits: Vec<old::ElicitRequestUrlParams> = Decoder::UNLIMITED
        .decode(data.get("elicitations")?.as_json())
        .ok()?;
    let up = |visit: old::ElicitRequestUrlParams| {
        let request: ElicitRequest = old::ElicitRequest::new(visit).convert().ok()?.value;
        Some(request.into())
    };
    visits.into_iter().map(up).collect()
}

pub(super) fn answer_down(
    id: &RequestId,
    answer: InputResponse,
    version: &ProtocolVersion,
) -> Result<String, RpcError> {
    Ok(client_message_down(&ClientMessage::response(id, answer), version)?.value)
}

pub(super) fn answer_up(
    envelope: &Envelope<'_>,
    question: &InputRequest,
) -> Result<InputResponse, RpcError> {
    let answer: McpResponse<old::ResultFromClient> = envelope.decode()?;
    let answer: InputResponse = answer.into_result()?.convert()?.value;
    match answers(&answer, question) {
        true => Ok(answer),
        false => Err(internal(format!(
            "it does not answer `{}`",
            question.method()
        ))),
    }
}

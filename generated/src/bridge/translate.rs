//! Every call into the conversions. Legacy messages are read as 2025-11-25, which only adds to the
//! earlier revisions and so forgives a peer that mixes them, and are written in the peer's own.

use super::payloads::edit_meta;
use crate::convert::{Conversion, Converter, Convertible, family};
use crate::message::method;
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

/// The revision that every legacy message is read as.
const READ_AS: &ProtocolVersion = &old::PROTOCOL_VERSION;

/// The start of the protocol's own keys in `_meta`.
const PROTOCOL_KEYS: &str = "io.modelcontextprotocol/";

/// The session has applied the size limit.
const CONVERTER: Converter<'static> = Converter::with_stand_ins().with_decoder(Decoder::UNLIMITED);

impl<T> From<Conversion<T>> for Translated<T> {
    fn from(conversion: Conversion<T>) -> Self {
        let lost = conversion.losses().map(|loss| loss.path.clone()).collect();
        let value = conversion.value;
        Self { value, lost }
    }
}

impl<T> Translated<T> {
    fn pick<U>(self, pick: impl FnOnce(T) -> Option<U>) -> Outcome<U> {
        let value = pick(self.value).ok_or_else(RpcError::invalid_request)?;
        let lost = self.lost;
        Ok(Translated { value, lost })
    }
}

/// What a legacy client's requests need on the way up.
#[derive(Debug)]
pub(super) struct Context {
    pub meta: RequestMetaObject,
    /// The least that makes a request whole. The rest costs less to copy than to write and read.
    least: LegacySession,
}

impl Context {
    pub fn new(meta: RequestMetaObject) -> Self {
        let least = LegacySession {
            meta: RequestMetaObject::new(ClientCapabilities::new(), PROTOCOL_VERSION),
        };
        Self { meta, least }
    }

    pub fn request_up(&self, line: &str) -> Outcome<ClientJsonrpcRequest> {
        let message = CONVERTER.in_session(&self.least).decode(line, READ_AS)?;
        let mut translated = Translated::from(message).pick(|message| match message {
            ClientMessage::Request(message) => Some(message),
            _ => None,
        })?;
        edit_meta(&mut translated.value.request, |meta| self.fill(meta))?;
        Ok(translated)
    }

    /// [`Self::request_up`] for the usual request, a tool call with nothing to convert, at a third
    /// of the cost. `None` for all else, and for a line that may be a modern one.
    pub fn plain_call(&self, line: &str) -> Option<Translated<ClientJsonrpcRequest>> {
        let old::ClientMessage::Request(message) = Decoder::UNLIMITED.decode(line).ok()? else {
            return None;
        };
        let old::RequestFromClient::CallToolRequest(call) = message.request else {
            return None;
        };
        let old::CallToolRequestParams {
            name,
            arguments,
            meta: own,
            task: None,
            extra,
        } = call.params
        else {
            return None;
        };
        let old::RequestMetaObject {
            progress_token,
            extra: vendors,
        } = own.unwrap_or_else(old::RequestMetaObject::new);
        if !extra.is_empty() || vendors.keys().any(|key| key.starts_with(PROTOCOL_KEYS)) {
            return None;
        }
        let mut params = CallToolRequestParams::new(self.least.meta.clone(), name);
        self.fill(&mut params.meta);
        (
            params.arguments,
            params.meta.progress_token,
            params.meta.extra,
        ) = (arguments, progress_token, vendors);
        Some(Translated {
            value: RequestMessage::new(message.id, CallToolRequest::new(params)),
            lost: Vec::new(),
        })
    }

    fn fill(&self, meta: &mut RequestMetaObject) {
        meta.protocol_version = PROTOCOL_VERSION;
        meta.client_capabilities = self.meta.client_capabilities.clone();
        meta.client_info = self.meta.client_info.clone();
        meta.log_level = self.meta.log_level.clone();
    }
}

/// The `_meta` of a client that said `hello`, less what it cannot use in `version`.
pub(super) fn session_meta(
    hello: old::InitializeRequestParams,
    version: &ProtocolVersion,
) -> Result<RequestMetaObject, RpcError> {
    let message = old::ClientMessage::request(0, old::InitializeRequest::new(hello));
    let hello: old::InitializeRequest =
        Decoder::UNLIMITED.decode(&CONVERTER.encode(&message, version)?.value)?;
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
    Ok(CONVERTER.encode(&message, version)?.value)
}

pub(super) fn unnamed() -> Implementation {
    Implementation::from_name_and_version("unnamed", "unknown")
}

/// The result of `initialize`, with its version as the only supported one.
pub(super) fn discovery_up(envelope: &Envelope<'_>) -> Result<DiscoverResult, RpcError> {
    let welcome = CONVERTER.decode_response::<DiscoverRequest>(envelope.as_json(), READ_AS)?;
    welcome.value.into_result()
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

pub(super) fn result_down(line: &str, method: &str, version: &ProtocolVersion) -> Outcome<String> {
    let converter = CONVERTER.answering(method);
    Ok(converter
        .transcode::<family::ServerMessage>(line, &PROTOCOL_VERSION, version)?
        .into())
}

pub(super) fn result_up(envelope: &Envelope<'_>, method: &str) -> Outcome<String> {
    let converter = CONVERTER.answering(method);
    let up =
        |line: &str| converter.transcode::<family::ServerMessage>(line, READ_AS, &PROTOCOL_VERSION);
    let refusal = match up(envelope.as_json()) {
        Ok(conversion) => return Ok(conversion.into()),
        Err(refusal) => refusal,
    };
    let sift = match method {
        old::ListPromptsRequest::METHOD => good_items::<old::ListPromptsRequest>,
        old::ListResourcesRequest::METHOD => good_items::<old::ListResourcesRequest>,
        old::ListResourceTemplatesRequest::METHOD => {
            good_items::<old::ListResourceTemplatesRequest>
        }
        old::ListToolsRequest::METHOD => good_items::<old::ListToolsRequest>,
        _ => return Err(refusal.into()),
    };
    let sifted = sift(envelope.as_json())?;
    let mut translated = Translated::from(up(&sifted.value)?);
    translated.lost.extend(sifted.lost);
    Ok(translated)
}

/// A list's response without its malformed items, which would cost the whole page on the way up.
fn good_items<R: Paged>(line: &str) -> Outcome<String> {
    let response = R::parse_items_with(&Decoder::UNLIMITED, line)?;
    let id = response
        .request_id()
        .cloned()
        .ok_or_else(RpcError::invalid_request)?;
    let (page, errors) = response.into_result()?;
    Ok(Translated {
        value: McpResponse::new(id, Ok(page)).to_string(),
        lost: errors.iter().map(|error| error.path().to_owned()).collect(),
    })
}

fn server_message_up(envelope: &Envelope<'_>) -> Outcome<ServerMessage> {
    Ok(CONVERTER.decode(envelope.as_json(), READ_AS)?.into())
}

pub(super) fn server_message_down(
    message: &ServerMessage,
    version: &ProtocolVersion,
) -> Outcome<String> {
    Ok(CONVERTER.encode(message, version)?.into())
}

pub(super) fn client_message_down(
    message: &ClientMessage,
    version: &ProtocolVersion,
) -> Outcome<String> {
    let mut translated = Translated::from(CONVERTER.encode(message, version)?);
    // `logging/setLevel` says it instead.
    translated
        .lost
        .retain(|path| path != "/params/_meta/io.modelcontextprotocol~1logLevel");
    Ok(translated)
}

/// `None` for one that means nothing in 2026-07-28.
pub(super) fn notification_up(
    envelope: &Envelope<'_>,
) -> Result<Option<Translated<NotificationFromServer>>, RpcError> {
    if method(envelope.method().unwrap_or_default()).era == Some(Era::Legacy) {
        return Ok(None);
    }
    let notification = server_message_up(envelope)?.pick(|message| match message {
        ServerMessage::Notification(message) => Some(message.notification),
        _ => None,
    });
    notification.map(Some)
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
    let kinds = [
        CreateMessageRequest::METHOD,
        ElicitRequest::METHOD,
        ListRootsRequest::METHOD,
    ];
    if !envelope
        .method()
        .is_some_and(|method| kinds.contains(&method))
    {
        return Err(RpcError::method_not_found());
    }
    server_message_up(envelope)?.pick(|message| match message {
        ServerMessage::Request(message) => Some(message.request),
        _ => None,
    })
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
    fn read<R>(line: &str) -> Result<InputResponse, RpcError>
    where
        R: McpRequest<Result: Into<InputResponse>> + Convertible,
    {
        let response = CONVERTER.decode_response::<R>(line, READ_AS)?.value;
        Ok(response.into_result()?.into())
    }

    match question {
        InputRequest::CreateMessageRequest(_) => read::<CreateMessageRequest>(envelope.as_json()),
        InputRequest::ElicitRequest(_) => read::<ElicitRequest>(envelope.as_json()),
        InputRequest::ListRootsRequest(_) => read::<ListRootsRequest>(envelope.as_json()),
        InputRequest::CustomRequest(_) => Err(RpcError::method_not_found()),
    }
}

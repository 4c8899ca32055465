//! The two types whose pattern every request, notification and result follows.

use mcp_wire::v2026_07_28::*;

use crate::support::text;

fn answer() -> CreateMessageResult {
    CreateMessageResult {
        content: CreateMessageContent::text("Paris"),
        meta: Some(MetaObject::new()),
        model: "m".to_owned(),
        role: Role::Assistant,
        stop_reason: None,
    }
}

#[test]
fn the_result_converts_into_its_unions_and_back() {
    assert_eq!(
        InputResponse::from(answer()),
        InputResponse::CreateMessageResult(answer())
    );
    let result = ResultFromClient::from(answer());
    assert_eq!(
        MessageFromClient::from(answer()),
        MessageFromClient::ResultFromClient(result.clone())
    );
    assert_eq!(CreateMessageResult::try_from(result), Ok(answer()));
    let error: RpcError =
        CreateMessageResult::try_from(ResultFromClient::from(ElicitResult::cancel())).unwrap_err();
    assert_eq!(
        error.message,
        "expected CreateMessageResult, found ElicitResult"
    );
}

#[test]
fn the_result_is_the_one_struct_that_drops_unknown_members() {
    let read = CreateMessageResult::from_json(
        r#"{"x":1,"_meta":{},"role":"assistant","model":"m","content":{"type":"text","text":"Paris"}}"#,
    );
    assert_eq!(read, Ok(answer()));
}

macro_rules! in_every_revision {
    ($($revision:ident),*) => {$(
        #[test]
        fn $revision() {
            use mcp_wire::$revision::*;
            let new: fn(CreateMessageRequestParams) -> CreateMessageRequest = CreateMessageRequest::new;
            let request = new(CreateMessageRequestParams::new(10, []));
            let (method, name): (&String, String) = (request.method(), CreateMessageRequest::method_name());
            assert_eq!((method.as_str(), name.as_str()), ("sampling/createMessage", CreateMessageRequest::METHOD));
            assert!(std::ptr::eq(method, request.clone().method()));
            assert_eq!(request.params.max_tokens, 10);

            assert_eq!(ServerRequest::from(request.clone()), ServerRequest::CreateMessageRequest(request.clone()));
            let payload = RequestFromServer::from(request.clone());
            assert_eq!(MessageFromServer::from(request.clone()), MessageFromServer::RequestFromServer(payload.clone()));
            assert_eq!(CreateMessageRequest::try_from(payload), Ok(request.clone()));
            assert!(CreateMessageRequest::try_from(RequestFromServer::from(ListRootsRequest::new())).is_err());

            let message = ServerMessage::from_message(request.clone(), Some(1.into())).unwrap();
            assert_eq!(text(&message), r#"{"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{"maxTokens":10,"messages":[]}}"#);
            assert_eq!(request.clone().to_message(Some(1.into())), Ok(message));
            assert!(request.to_message(None).is_err());

            assert!(CallToolResult::text("a").to_message(None).is_err());
            assert_eq!(CallToolResult::text("a").to_message(Some(1.into())).unwrap().kind(), MessageKind::Response);
            assert!(ToolListChangedNotification::new().to_message(Some(1.into())).is_err());
            assert_eq!(ToolListChangedNotification::new().to_message(None).unwrap().kind(), MessageKind::Notification);
            let error: ClientMessage = RpcError::parse_error().to_message(None).unwrap();
            assert_eq!((error.kind(), error.request_id()), (MessageKind::Error, None));
        }
    )*};
}

in_every_revision!(
    v2024_11_05,
    v2025_03_26,
    v2025_06_18,
    v2025_11_25,
    v2026_07_28
);

#[test]
fn the_root_is_2026_07_28() {
    let at_root: mcp_wire::CreateMessageResult = answer();
    assert_eq!(
        (at_root.model.as_str(), mcp_wire::PROTOCOL_VERSION),
        ("m", ProtocolVersion::V2026_07_28)
    );
}

#[test]
fn every_error_code_has_a_constructor() {
    let errors = [
        RpcError::parse_error(),
        RpcError::invalid_request(),
        RpcError::method_not_found(),
        RpcError::invalid_params(),
        RpcError::internal_error(),
        RpcError::header_mismatch(),
        RpcError::missing_required_client_capability(&ClientCapabilities::new()),
        RpcError::unsupported_protocol_version(&"1".into(), &[]),
        RpcError::resource_not_found("a:b", &ProtocolVersion::V2025_11_25),
        RpcError::resource_not_found("a:b", &ProtocolVersion::V2026_07_28),
        RpcError::url_elicitation_required(&[]),
        ParseError::new("m").into(),
    ];
    let codes = [
        -32700, -32600, -32601, -32602, -32603, -32020, -32021, -32022, -32002, -32602, -32042,
        -32700,
    ];
    assert_eq!(errors.each_ref().map(|error| error.code), codes);
    let whole = |at: usize| JsonrpcErrorResponse::new(errors[at].clone()).to_string();
    assert!(MissingRequiredClientCapabilityError::from_json(&whole(6)).is_ok());
    assert!(UnsupportedProtocolVersionError::from_json(&whole(7)).is_ok());
    assert!(mcp_wire::v2025_11_25::UrlElicitationRequiredError::from_json(&whole(10)).is_ok());
}

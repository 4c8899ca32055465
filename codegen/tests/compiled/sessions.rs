//! What a program written against 2026-07-28 sees of a newer peer.

use std::time::Instant;

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use mcp_wire::v2027_06_01 as newer;
use serde_json::{Value, json};

const NEWER: ProtocolVersion = newer::PROTOCOL_VERSION;

fn server(versions: &[ProtocolVersion]) -> ServerSession {
    let identity = Implementation::from_name_and_version("server", "1");
    ServerSession::new(identity, ServerCapabilities::new()).with_versions(versions)
}

fn client() -> ClientSession {
    ClientSession::new(RequestMetaObject::for_client(
        Implementation::from_name_and_version("client", "1"),
    ))
}

/// Lets the two talk until neither has more to say, and gives the client's lines.
fn exchange(client: &mut ClientSession, server: &mut ServerSession) -> Vec<Value> {
    let mut sent = Vec::new();
    loop {
        if let Some(message) = client.poll_transmit() {
            server.handle_input(message.line.as_bytes(), Instant::now());
            sent.push(message.line.parse().unwrap());
        } else if let Some(message) = server.poll_transmit() {
            client.handle_input(message.line.as_bytes(), Instant::now());
        } else {
            return sent;
        }
    }
}

#[track_caller]
fn request_at(server: &mut ServerSession) -> (CallId, RequestFromClient) {
    match server.poll_event() {
        Some(ServerEvent::Request { call, request }) => (call, request),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn outcome_at(client: &mut ClientSession) -> Result<Reply, CallError> {
    match client.poll_event() {
        Some(ClientEvent::Response { outcome, .. }) => outcome,
        other => panic!("{other:?}"),
    }
}

fn send(server: &mut ServerSession, version: &str, method: &str, mut params: Value) {
    params["_meta"] = json!({ "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {} });
    let line = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    server.handle_input(line.to_string().as_bytes(), Instant::now());
}

fn line_from(server: &mut ServerSession) -> Value {
    server.poll_transmit().unwrap().line.parse().unwrap()
}

#[test]
fn the_nearest_revision_that_both_have_is_used() {
    use ProtocolVersion::{V2025_11_25, V2027_01_01};
    for (versions, expected) in [
        (ProtocolVersion::KNOWN, PROTOCOL_VERSION),
        (&[V2025_11_25, V2027_01_01, NEWER][..], V2027_01_01),
        (&[NEWER][..], NEWER),
    ] {
        let (mut client, mut server) = (client(), server(versions));
        let discover = DiscoverRequest::new(RequestParams::new(client.meta()));
        client.request(discover, Instant::now());
        exchange(&mut client, &mut server);
        let discovery = outcome_at(&mut client)
            .unwrap()
            .parse::<DiscoverRequest>()
            .unwrap();
        assert!(discovery.supported_versions.contains(&PROTOCOL_VERSION));
        assert_eq!(client.version(), Some(expected));
    }
}

#[test]
fn a_probe_that_is_answered_in_another_revision_leads_to_that() {
    let mut client = client();
    let list = ListToolsRequest::new(PaginatedRequestParams::new(client.meta()));
    client.request(list, Instant::now());
    let probe: Value = client.poll_transmit().unwrap().line.parse().unwrap();
    let result = json!({ "supportedVersions": ["2027-06-01"], "offers": {} });
    let line = json!({ "jsonrpc": "2.0", "id": probe["id"], "result": result });
    client.handle_input(line.to_string().as_bytes(), Instant::now());
    assert!(client.poll_transmit().unwrap().line.contains("tools/index"));
}

#[test]
fn the_handler_gets_the_request_that_was_sent() {
    let (mut client, mut server) = (client(), server(&[NEWER]));
    let params = CallToolRequestParams::new(client.meta(), "add").with_arguments([("a", 1)]);
    client.request(CallToolRequest::new(params.clone()), Instant::now());
    let sent = exchange(&mut client, &mut server);
    assert_eq!(sent[2]["params"]["tool"], "add");
    let (call, request) = request_at(&mut server);
    assert_eq!(request, CallToolRequest::new(params).into());

    // What is missing is named in each side's own words.
    let form = ElicitRequest::form("Who?", ElicitFormSchema::empty());
    let asking = InputRequiredResult::new().with_input_request("who", form);
    server.respond(call, Ok(asking), Instant::now());
    let refusal = line_from(&mut server);
    assert_eq!(
        refusal["error"]["data"],
        json!({ "requiredCapabilities": { "asking": {} } })
    );
    client.handle_input(refusal.to_string().as_bytes(), Instant::now());
    let error = RpcError::from(outcome_at(&mut client).unwrap_err());
    assert_eq!(
        error.data.unwrap().as_json(),
        r#"{"requiredCapabilities":{"elicitation":{}}}"#
    );
}

#[test]
fn a_new_method_is_a_custom_one_that_parses_as_its_revisions_type() {
    let (mut client, mut server) = (client(), server(&[NEWER]));
    let params = newer::SearchToolsRequestParams::new("a");
    client.request(
        CustomRequest::from(newer::SearchToolsRequest::new(params)),
        Instant::now(),
    );
    exchange(&mut client, &mut server);
    let (call, RequestFromClient::CustomRequest(custom)) = request_at(&mut server) else {
        panic!()
    };
    let search = newer::SearchToolsRequest::try_from(custom).unwrap();
    assert_eq!(search.params.name, "a");
    assert_eq!(search.params.meta.unwrap().protocol_version, NEWER);

    let params = newer::ToolFoundNotificationParams::new("a");
    let notice = newer::ToolFoundNotification::new(params);
    assert!(server.notify(call, CustomNotification::from(notice.clone())));
    let tool = r#"{"name":"a","inputSchema":{"type":"object"},"display":{"colour":"red"}}"#;
    let found = newer::SearchToolsResult::new([newer::Tool::from_json(tool).unwrap()]);
    server.respond(call, Ok(&found), Instant::now());
    exchange(&mut client, &mut server);
    let Some(ClientEvent::Notification {
        notification: NotificationFromServer::CustomNotification(custom),
        ..
    }) = client.poll_event()
    else {
        panic!()
    };
    assert_eq!(custom.try_into(), Ok(notice));
    let reply = outcome_at(&mut client).unwrap();
    let outcome = reply.parse::<newer::SearchToolsRequest>().unwrap();
    assert_eq!(outcome.as_search_tools_result().unwrap().tools, found.tools);

    let bad = CustomRequest::new("tools/search").with_params([("name", 1)]);
    let error = newer::SearchToolsRequest::try_from(bad).unwrap_err();
    assert!(
        error.code == -32602 && error.message.contains("/params/name"),
        "{error}"
    );
    assert!(newer::SearchToolsRequest::try_from(CustomRequest::new("other")).is_err());
}

#[test]
fn a_new_methods_rounds_are_in_its_revisions_types() {
    let (mut client, mut server) = (client(), server(&[NEWER]));
    let params = newer::SearchToolsRequestParams::new("a");
    client.request(
        CustomRequest::from(newer::SearchToolsRequest::new(params)),
        Instant::now(),
    );
    exchange(&mut client, &mut server);
    let form =
        newer::ElicitRequestFormParams::new("Who?", newer::ElicitFormSchema::new(JsonMap::new()));
    let asking = newer::InputRequiredResult::new()
        .with_input_request("who", newer::ElicitRequest::new(form));
    let (call, _) = request_at(&mut server);
    server.respond(call, Ok(&asking), Instant::now());
    exchange(&mut client, &mut server);
    let outcome = outcome_at(&mut client)
        .unwrap()
        .parse::<newer::SearchToolsRequest>()
        .unwrap();
    assert_eq!(
        outcome.as_input_required_result().unwrap().input_requests,
        asking.input_requests
    );
}

#[test]
fn a_method_that_is_gone_is_not_found_on_either_side() {
    let (mut client, mut server) = (client(), server(&[NEWER]));
    for method in ["completion/complete", "tools/list"] {
        send(&mut server, "2027-06-01", method, json!({}));
        let response = server.poll_transmit().unwrap();
        assert!(
            response.line.contains("-32601") && response.http_status() == 404,
            "{response}"
        );
    }
    let params = json!({ "_meta": client.meta(), "ref": { "type": "ref/prompt", "name": "a" }, "argument": { "name": "a", "value": "" } });
    let params = CompleteRequestParams::from_json(&params.to_string()).unwrap();
    client.request(CompleteRequest::new(params), Instant::now());
    exchange(&mut client, &mut server);
    assert_eq!(
        outcome_at(&mut client),
        Err(CallError::Refused(RpcError::method_not_found()))
    );
}

#[test]
fn a_version_that_is_not_spoken_gets_the_list_of_those_that_are() {
    let mut server = server(&[ProtocolVersion::V2025_11_25, PROTOCOL_VERSION, NEWER]);
    send(&mut server, "2027-01-01", "tools/list", json!({}));
    let supported = json!(["2026-07-28", "2027-06-01"]);
    assert_eq!(
        line_from(&mut server)["error"]["data"]["supported"],
        supported
    );
    assert_eq!(server.legacy_version(), None);
}

#[test]
fn an_extensions_call_passes_with_its_rounds_and_its_own_kinds_of_result() {
    let (mut client, mut server) = (client(), server(&[NEWER]));
    let forms = ClientCapabilities::new().with_elicitation(ClientElicitation::new());
    let meta = client.meta().with_client_capabilities(forms);
    let spin = CustomRequest::new("widgets/spin")
        .with_params([("name", 2)])
        .with_meta(&meta);
    let form = ElicitRequest::form("Who?", ElicitFormSchema::empty());
    let asking = InputRequiredResult::new().with_input_request("who", form);
    for (result, on_the_wire) in [
        (json!(asking), r#""prompt":"Who?""#),
        (
            json!({ "resultType": "spinning", "content": 1 }),
            r#""content":1"#,
        ),
        (
            json!({ "resultType": "complete", "tools": 1 }),
            r#""tools":1"#,
        ),
    ] {
        client.request(spin.clone(), Instant::now());
        let sent = exchange(&mut client, &mut server).pop().unwrap();
        assert_eq!(
            sent["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"],
            json!({ "asking": {} })
        );
        let (call, request) = request_at(&mut server);
        assert_eq!(request.meta().as_deref(), Some(&meta));
        server.respond(call, Ok(&result), Instant::now());
        let response = server.poll_transmit().unwrap().line;
        assert!(response.contains(on_the_wire), "{response}");
        client.handle_input(response.as_bytes(), Instant::now());
        let mut reply = json!(outcome_at(&mut client).unwrap());
        reply.as_object_mut().unwrap().remove("_meta");
        assert_eq!(reply, result);
    }
}

#[test]
fn what_is_lost_on_the_way_is_reported() {
    let mut server = server(&[NEWER]);
    send(&mut server, "2027-06-01", "tools/index", json!({}));
    let (call, _) = request_at(&mut server);
    let tool = r#"{"name":"a","icons":[{"src":"https://example.com/a.png"}]}"#;
    let tools = ListToolsResult::new([Tool::from_json(tool).unwrap()]);
    server.respond(call, Ok(tools), Instant::now());
    let (method, paths) = (
        "tools/list".to_owned(),
        vec!["/result/tools/0/icons".to_owned()],
    );
    assert_eq!(
        server.poll_event(),
        Some(ServerEvent::Lost { method, paths })
    );
}

//! The arguments that a modern server wants in headers too.

use super::*;

fn tool(name: &str, header: &str) -> Value {
    let properties = json!({"region": {"type": "string", "x-mcp-header": header}});
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
}

fn page(tools: &[Value]) -> Value {
    json!({"resultType": "complete", "tools": tools, "ttlMs": 0, "cacheScope": "private"})
}

fn call_with(host: &mut Host, region: Value) -> CallId {
    host.ask(
        "tools/call",
        json!({"name": "tool", "arguments": {"region": region}}),
    )
}

fn mismatch(host: &mut Host, sent: &Sent) {
    host.reply(sent, 400, &[JSON], failure(&sent.message["id"], -32020));
}

#[test]
fn a_list_teaches_the_headers_and_leaves_out_a_tool_that_breaks_the_rules() {
    let mut host = Host::modern();
    host.ask("tools/list", json!({}));
    let list = host.expect("tools/list");
    let result = list.result(page(&[tool("bad", "no\r\ntoken"), tool("tool", "Region")]));
    host.reply(&list, 200, &[JSON], format!("{result:#}"));
    let [ignored, listed] = host.events().try_into().unwrap();
    assert!(
        matches!(ignored, ClientEvent::Ignored { error, .. } if error.message.contains("the tool `bad`"))
    );
    assert!(
        matches!(listed, ClientEvent::Response { outcome: Ok(it), .. } if written(&it) == page(&[tool("tool", "Region")]))
    );

    call_with(&mut host, json!("Zürich"));
    assert_eq!(
        host.expect("tools/call").header("mcp-param-region"),
        Some("=?base64?WsO8cmljaA==?=")
    );

    // The refusal is an event that `poll_transmit` causes, which the user must not sleep on.
    call_with(&mut host, json!(["a list"]));
    host.expect_nothing();
    assert_eq!(host.client.poll_timeout(), Some(host.now));
    assert!(matches!(host.outcome(), Err(CallError::Refused(it)) if it.code == -32020));
}

#[test]
fn a_legacy_server_has_no_such_headers_and_keeps_all_its_tools() {
    let (mut host, _) = Host::legacy();
    host.ask("tools/list", json!({}));
    let list = host.expect("tools/list");
    host.answer(
        &list,
        json!({"tools": [tool("bad", "no token"), tool("tool", "Region")]}),
    );
    assert_eq!(
        host.outcome().unwrap()["tools"].as_array().unwrap().len(),
        2
    );
    call_with(&mut host, json!("eu"));
    assert_eq!(host.expect("tools/call").header("mcp-param-region"), None);
}

#[test]
fn a_mismatch_leads_to_one_whole_list_and_each_call_once_more() {
    let mut host = Host::modern();
    for region in ["eu", "us"] {
        call_with(&mut host, json!(region));
    }
    host.sent()
        .iter()
        .for_each(|sent| mismatch(&mut host, sent));
    let list = host.expect("tools/list");
    let mut first = page(&[]);
    first["nextCursor"] = json!("2");
    host.answer(&list, first);
    let list = host.expect("tools/list");
    host.answer(&list, page(&[tool("tool", "Region")]));

    let [eu, us] = host.sent().try_into().unwrap();
    assert_eq!(
        [&eu, &us].map(|it| it.header("mcp-param-region")),
        [Some("eu"), Some("us")]
    );
    host.answer(&eu, done());
    host.outcome().unwrap();
    mismatch(&mut host, &us);
    assert!(matches!(host.outcome(), Err(CallError::Server(it)) if it.code == -32020));
    host.expect_nothing();
    assert_eq!(host.held(), 0);
}

#[test]
fn a_header_that_the_tool_has_lost_is_no_longer_sent() {
    let mut host = Host::modern();
    let plain = json!({"name": "tool", "inputSchema": {"type": "object"}});
    for (listed, header) in [(tool("tool", "Region"), Some("eu")), (plain, None)] {
        call_with(&mut host, json!("eu"));
        let sent = host.expect("tools/call");
        mismatch(&mut host, &sent);
        let list = host.expect("tools/list");
        host.answer(&list, page(&[listed]));
        assert_eq!(host.expect("tools/call").header("mcp-param-region"), header);
    }
}

#[test]
fn a_list_that_fails_does_not_leave_the_call_waiting() {
    let mut host = Host::modern();
    let sent = host.call();
    mismatch(&mut host, &sent);
    let list = host.expect("tools/list");
    host.reply(&list, 500, &[], "");
    assert_eq!(host.events(), []);
    host.expect("tools/call");
}

#[test]
fn a_header_mismatch_under_a_5xx_is_not_sent_again() {
    let mut host = Host::modern();
    let sent = host.call();
    host.reply(&sent, 502, &[JSON], failure(&sent.message["id"], -32020));
    for list in host.sent() {
        host.answer(
            &list,
            json!({"resultType": "complete", "tools": [], "ttlMs": 0, "cacheScope": "private"}),
        );
    }
    assert_eq!(whats(&host.sent()), [""; 0]);
}

#[test]
fn a_server_that_lists_ever_new_tools_is_remembered_only_in_part_and_its_latest_list_whole() {
    let limits = Limits::new().with_decoder(Decoder::new().with_max_bytes(1500));
    let mut host = Host::at(URL, limits).opened(MODERN).0;
    let is_known = |host: &mut Host, name: &str| {
        host.ask(
            "tools/call",
            json!({"name": name, "arguments": {"region": "eu"}}),
        );
        host.expect("tools/call")
            .header("mcp-param-region")
            .is_some()
    };
    for list in 0..6 {
        let names = Vec::from_iter((0..9).map(|it| format!("{list}-{it}")));
        host.ask("tools/list", json!({}));
        let sent = host.expect("tools/list");
        host.answer(
            &sent,
            page(&Vec::from_iter(names.iter().map(|it| tool(it, "Region")))),
        );
        assert!(names.iter().all(|name| is_known(&mut host, name)));
    }
    assert!(!is_known(&mut host, "0-0"));
}

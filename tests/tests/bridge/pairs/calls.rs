//! Plain calls, and how they end: with a result, with an error or cancelled.

use super::*;

pub fn list_and_call(link: &mut Link) {
    let tools = json!([{"name": "add", "inputSchema": {"type": "object"}, "x-vendor": 1}]);
    link.asks("list", "tools/list", json!({"cursor": "2"}));
    let list = link.server_gets("tools/list");
    assert_eq!(list["params"]["cursor"], "2");
    match link.server {
        MODERN => link.answers(
            &list,
            json!({"tools": tools, "ttlMs": 5, "cacheScope": "public"}),
        ),
        _ => link.answers(&list, json!({"tools": tools})),
    }
    assert_eq!(link.client_gets_result("list")["tools"], tools);

    link.asks(
        "call",
        "tools/call",
        json!({"name": "add", "arguments": {"a": [1, null]}}),
    );
    let call = link.server_gets("tools/call");
    assert_eq!(call["params"]["arguments"], json!({"a": [1, null]}));
    link.answers(&call, text("sum"));
    assert_eq!(link.client_gets_result("call"), text("sum"));
}

pub fn cancellation(link: &mut Link) {
    link.asks(
        "slow",
        "tools/call",
        json!({"name": "t", "_meta": {"progressToken": 7}}),
    );
    let call = link.server_gets("tools/call");
    link.client_sends(cancelled("slow"));
    assert_eq!(
        link.server_gets("notifications/cancelled")["params"]["requestId"],
        call["id"]
    );
    link.server_sends(progress(7, 1));
}

pub fn missing_resource(link: &mut Link) {
    let code = |revision| if revision == MODERN { -32602 } else { -32002 };
    link.asks("read", "resources/read", json!({"uri": URI}));
    let read = link.server_gets("resources/read");
    let mut error = failure(&read["id"], code(link.server));
    error["error"]["data"] = json!({"uri": URI});
    link.server_sends(error);
    let expected = json!({"code": code(link.client), "message": "No", "data": {"uri": URI}});
    assert_eq!(link.client_gets()["error"], expected);
}

pub fn newer_content(link: &mut Link) {
    let blocks = [
        ("2024-11-05", json!({"type": "text", "text": "Listen:"})),
        (
            "2025-03-26",
            json!({"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"}),
        ),
        (
            "2025-06-18",
            json!({"type": "resource_link", "name": "notes", "uri": URI}),
        ),
    ];
    let blocks: Vec<_> = blocks
        .into_iter()
        .filter(|(since, _)| link.server >= *since)
        .collect();
    link.asks("call", "tools/call", json!({"name": "t"}));
    let call = link.server_gets("tools/call");
    link.answers(
        &call,
        json!({"content": blocks.iter().map(|(_, block)| block).collect::<Vec<_>>()}),
    );
    let result = link.client_gets_result("call");
    assert_eq!(
        result["content"].as_array().unwrap().len(),
        blocks.len(),
        "{result}"
    );
    for (got, (since, sent)) in result["content"].as_array().unwrap().iter().zip(&blocks) {
        let kept = sent
            .get("uri")
            .or(sent.get("mimeType"))
            .and_then(Value::as_str);
        match link.client >= *since {
            true => assert_eq!(got, sent),
            false => assert!(got.to_string().contains(kept.unwrap()), "{got} for {sent}"),
        }
    }
}

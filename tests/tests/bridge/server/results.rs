//! What the session adds to a handler's result, and which results it refuses.

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::json;

use crate::support::*;

const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";

#[test]
fn the_result_of_another_method_becomes_an_error_that_says_so() {
    for version in ERAS {
        let mut server = Server::open(version, Limits::new());
        for (method, result, other) in [
            (
                "tools/call",
                written(&ListToolsResult::new([])),
                "tools/list",
            ),
            ("tools/list", text("done"), "tools/call"),
            ("tools/list", json!({"prompts": []}), "prompts/list"),
            ("prompts/get", json!({"contents": []}), "resources/read"),
            ("resources/read", json!({"resources": []}), "resources/list"),
        ] {
            server.ask(1, method, json!({"name": "n", "uri": "a:n"}));
            let call = server.request().0;
            server.respond(call, result);
            let words = format!("`{method}` with the result of `{other}`");
            assert_error(&only(server.sent()), 1, -32603, &words);
        }
    }
}

#[test]
fn a_result_without_its_main_member_becomes_an_error_that_names_it() {
    for version in ERAS {
        let mut server = Server::open(version, Limits::new());
        for (result, words) in [
            (json!({}), r#"/result/tools: expected the member "tools""#),
            (json!({"tools": {}}), "/result/tools: expected an array"),
        ] {
            server.ask(1, "tools/list", json!({}));
            let call = server.request().0;
            server.respond(call, result);
            assert_error(&only(server.sent()), 1, -32603, words);
        }
    }
}

#[test]
fn an_input_request_of_an_unknown_kind_becomes_an_error_that_says_so() {
    for version in REVISIONS {
        for kind in ["com.example/ask", "ping", "tools/call"] {
            let mut server = Server::open(version, Limits::new());
            let call = server.call(1);
            server.respond(call, asking_for(kind, json!({})));
            assert_error(&only(server.sent()), 1, -32603, kind);
        }
    }
}

#[test]
fn a_result_of_the_users_own_type_gets_the_cache_hints_that_it_lacks() {
    let mut server = Server::open(MODERN, Limits::new());
    let (none, hour) = (json!([0, "private"]), json!([3_600_000, "private"]));
    for (method, result, hints) in [
        ("tools/list", json!({"tools": []}), &none),
        ("prompts/list", json!({"prompts": [], "ttlMs": null}), &none),
        (
            "resources/list",
            json!({"resources": [], "ttlMs": 3_600_000}),
            &hour,
        ),
        (
            "resources/templates/list",
            json!({"resourceTemplates": []}),
            &none,
        ),
        ("resources/read", json!({"contents": []}), &none),
        ("tools/call", text("done"), &json!([null, null])),
    ] {
        server.ask(1, method, json!({"name": "n", "uri": "a:n"}));
        let call = server.request().0;
        server.respond(call, result);
        let result = only(server.sent())["result"].take();
        assert_eq!(
            &json!([result["ttlMs"], result["cacheScope"]]),
            hints,
            "{method}"
        );
    }
}

#[test]
fn a_key_that_is_written_with_an_escape_is_not_added_again() {
    let mut server = Server::open(MODERN, Limits::new());
    server.session = server.session.with_server_info_in_results(true);
    let result = r#"{"tools":[],"\u005fmeta":{"x":1},"result\u0054ype":"complete","ttl\u004ds":5}"#;
    server.ask(1, "tools/list", json!({}));
    let call = server.request().0;
    let result: JsonValue = result.parse().unwrap();
    server.session.respond(call, Ok(result), server.now);

    // Our own reader refuses a key that stands twice.
    let response = ListToolsRequest::parse_response(&only(server.transmits()).line).unwrap();
    let result = written(&response.into_result().unwrap());
    let identity = json!({"name": "server", "version": "1"});
    assert_eq!(result["_meta"], json!({SERVER_INFO: identity, "x": 1}));
    assert_eq!(result["ttlMs"], 5);
}

#[test]
fn a_result_that_is_no_json_object_becomes_an_error() {
    #[derive(serde::Serialize)]
    struct Ratio {
        ratio: f64,
    }

    for version in ERAS {
        let mut server = Server::open(version, Limits::new());
        let calls = [server.call(0), server.call(1), server.call(2)];
        server.respond(calls[0], json!([1]));
        server.respond(calls[1], json!({"resultType": 1}));
        server
            .session
            .respond(calls[2], Ok(Ratio { ratio: f64::NAN }), server.now);
        let sent = server.sent();
        for (id, words) in ["/result", "/result/resultType", "/result/ratio"]
            .into_iter()
            .enumerate()
        {
            assert_error(&sent[id], id, -32603, words);
        }
    }
}

#[test]
fn an_id_that_looks_like_a_result_is_only_an_id() {
    let id = r#","result":{"resultType":"input_required"}"#;
    let mut server = Server::open(MODERN, Limits::new());
    let call = server.call(id);
    server.respond(call, json!({}));
    assert_eq!(
        only(server.sent()),
        response(id, json!({"resultType": "complete"}))
    );
}

#[test]
fn every_modern_result_names_the_server_unless_it_does_already() {
    let (ours, other) = (
        json!({"name": "server", "version": "1"}),
        json!({"name": "other", "version": "2"}),
    );
    let mut server = Server::open(MODERN, Limits::new());
    server.session = server.session.with_server_info_in_results(true);
    for (mut result, meta) in [
        (json!({}), json!({SERVER_INFO: ours})),
        (json!({"inner": {"_meta": {}}}), json!({SERVER_INFO: ours})),
        (json!({"_meta": {}, "z": 1}), json!({SERVER_INFO: ours})),
        (
            json!({"_meta": {"x": 1}}),
            json!({SERVER_INFO: ours, "x": 1}),
        ),
        (
            json!({"_meta": {SERVER_INFO: other}}),
            json!({SERVER_INFO: other}),
        ),
    ] {
        let call = server.call(1);
        server.respond(call, result.clone());
        (result["_meta"], result["resultType"]) = (meta, json!("complete"));
        assert_eq!(only(server.sent()), response(1, result));
    }
}

use std::time::{Duration, Instant};

use mcp_wire::bridge::{ClientEvent, ClientSession};
use mcp_wire::v2025_11_25 as old;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

fn response(result: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":7,"result":{result}}}"#)
}

/// Serves `items` two at a time through the trait alone, and reads them back through it.
fn relay<R: Paged<Item: Clone> + Clone>(request: R, items: &[R::Item]) -> Vec<R::Item> {
    let (mut all, mut cursor) = (Vec::new(), None);
    loop {
        let request = request.clone().with_cursor(cursor);
        let start = request.cursor().map_or(0, |cursor| cursor.parse().unwrap());
        let end = items.len().min(start + 2);
        let page = R::page(
            items[start..end].to_vec(),
            (end < items.len()).then(|| end.to_string()),
        );
        let line = McpResponse::new(1, Ok(page)).to_string();
        let (page, errors) = R::parse_items(&line).unwrap().into_result().unwrap();
        assert_eq!(errors, []);
        assert_eq!(R::items(&page).len(), end - start);
        cursor = R::next_cursor(&page).map(str::to_owned);
        all.extend(R::into_items(page));
        if cursor.is_none() {
            return all;
        }
    }
}

#[test]
fn one_function_pages_through_any_list() {
    let names = ["a", "b", "c", "d", "e"];
    let params = || PaginatedRequestParams::new(super::meta());
    let tools = names.map(Tool::for_input::<()>);
    assert_eq!(relay(ListToolsRequest::new(params()), &tools), tools);
    let prompts = names.map(Prompt::new);
    assert_eq!(relay(ListPromptsRequest::new(params()), &prompts), prompts);
    let templates = names.map(|name| ResourceTemplate::from_uri_template_and_name("x:{y}", name));
    assert_eq!(
        relay(ListResourceTemplatesRequest::new(params()), &templates),
        templates
    );
    let resources = names.map(|name| old::Resource::from_uri_and_name("x:y", name));
    assert_eq!(
        relay(old::ListResourcesRequest::new(), &resources),
        resources
    );
}

#[test]
fn an_absent_cursor_writes_nothing() {
    let first = old::ListTasksRequest::new().with_cursor(None);
    assert_eq!(json!(first), json!({"method": "tasks/list"}));
    assert_eq!(first.with_cursor(Some(String::new())).cursor(), Some(""));
    let params = PaginatedRequestParams::new(super::meta()).with_cursor("a");
    assert_eq!(params.with_optional_cursor(None).cursor, None);
    let page = ListToolsResult::new([]).with_optional_next_cursor(Some("b".into()));
    assert_eq!(page.next_cursor.as_deref(), Some("b"));
}

#[test]
fn cache_hints_are_the_cautious_ones_where_a_revision_has_none() {
    let minute = Duration::from_secs(60);
    let page = ListToolsResult::new([]).with_ttl(minute);
    assert_eq!(ListToolsRequest::ttl(&page), minute);
    assert!(!ListToolsRequest::is_public(&page));
    assert!(ListToolsRequest::is_public(
        &page.with_cache_scope(CacheScope::Public)
    ));
    let page = old::ListToolsResult::new([]);
    assert_eq!(old::ListToolsRequest::ttl(&page), Duration::ZERO);
    assert!(!old::ListToolsRequest::is_public(&page));
}

#[test]
fn a_bad_item_costs_only_itself() {
    let line = response(
        r#"{ "x-vendor": {"tools": [1]}, "tools": [ {"name": "a"},
            {"name": "b", "annotations": {"readOnlyHint": "true"}}, 5, {}, {"name": "e"} ],
            "nextCursor": "n", "ttlMs": 9 }"#,
    );
    assert!(ListToolsRequest::parse_response(&line).is_err());
    let response = ListToolsRequest::parse_items(&line).unwrap();
    assert_eq!(response.request_id(), Some(&7.into()));
    let (page, errors) = response.into_result().unwrap();
    assert_eq!(
        Vec::from_iter(page.tools.iter().map(|tool| &tool.name)),
        ["a", "e"]
    );
    assert_eq!((page.next_cursor.as_deref(), page.ttl_ms), (Some("n"), 9));
    assert_eq!(page.extra["x-vendor"], json!({"tools": [1]}));
    assert_eq!(
        Vec::from_iter(errors.iter().map(DecodeError::message)),
        [
            r#"/result/tools/1/annotations/readOnlyHint: expected a boolean, found the string "true""#,
            "/result/tools/2: expected an object, found the number 5",
            r#"/result/tools/3/name: expected the member "name", found none"#,
        ]
    );
    assert_eq!(
        errors[0],
        ListToolsRequest::parse_response(&line).unwrap_err()
    );
}

#[test]
fn any_other_fault_still_refuses_the_page() {
    for (result, path) in [
        (r#"{"tools":[5],"nextCursor":5}"#, "/result/nextCursor"),
        (r#"{"tools":[5],"tools":[]}"#, "/result/tools"),
        (r#"{"tools":"a"}"#, "/result/tools"),
        ("{}", "/result/tools"),
        (r#"{"tools":[5,{"name":]}"#, ""),
    ] {
        let error = ListToolsRequest::parse_items(&response(result)).unwrap_err();
        assert_eq!(error.path(), path, "{result}");
    }
    let failed = r#"{"jsonrpc":"2.0","id":7,"error":{"code":-32602,"message":"Bad cursor"}}"#;
    let outcome = ListToolsRequest::parse_items(failed).unwrap().into_result();
    assert_eq!(outcome.unwrap_err().message, "Bad cursor");
}

#[test]
fn the_limits_hold() {
    let page = |count| response(&json!({"tools": vec![0; count]}).to_string());
    let (_, errors) = ListToolsRequest::parse_items(&page(10_000))
        .unwrap()
        .into_result()
        .unwrap();
    assert_eq!(errors.last().unwrap().path(), "/result/tools/9999");
    let error = ListToolsRequest::parse_items(&page(10_001)).unwrap_err();
    assert!(error.message().contains("limit of 10,000"), "{error}");
    let error = ListToolsRequest::parse_items_with(&Decoder::new().with_max_bytes(9), &page(1));
    assert!(error.unwrap_err().message().contains("size limit"));
}

#[test]
fn a_host_on_the_bridge_keeps_the_good_items_in_either_era() {
    for version in [ProtocolVersion::V2026_07_28, ProtocolVersion::V2025_06_18] {
        let (mut session, now) = (ClientSession::new(super::meta()), Instant::now());
        session = session.with_versions(std::slice::from_ref(&version));
        session.request(
            ListToolsRequest::new(PaginatedRequestParams::new(session.meta())),
            now,
        );
        while let Some(sent) = session.poll_transmit() {
            let sent: Value = sent.to_string().parse().unwrap();
            let tool = |name, hint| json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": hint}});
            let result = match sent["method"].as_str().unwrap() {
                "server/discover" => {
                    json!({"supportedVersions": [version], "capabilities": {"tools": {}}})
                }
                "initialize" => json!({
                    "protocolVersion": version,
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "s", "version": "1"},
                }),
                "tools/list" => {
                    json!({"tools": [tool("odd", json!("true")), tool("good", json!(true))]})
                }
                _ => continue,
            };
            let line = json!({"jsonrpc": "2.0", "id": sent["id"], "result": result}).to_string();
            session.handle_input(line.as_bytes(), now);
        }
        let (mut names, mut faults) = (Vec::new(), Vec::new());
        while let Some(event) = session.poll_event() {
            match event {
                ClientEvent::Response { outcome, .. } => {
                    let response = ListToolsRequest::parse_items(outcome.unwrap().as_json());
                    let (page, errors) = response.unwrap().into_result().unwrap();
                    names.extend(page.tools.into_iter().map(|tool| tool.name));
                    faults.extend(errors.iter().map(|error| error.path().to_owned()));
                }
                ClientEvent::Lost { paths, .. } => faults.extend(paths),
                other => panic!("{other:?}"),
            }
        }
        assert_eq!(names, ["good"], "{version}");
        assert!(
            matches!(&*faults, [path] if path.starts_with("/result/tools/0")),
            "{faults:?}"
        );
    }
}

use mcp_wire::v2026_07_28::*;

use crate::support::{request, response};

/// The paths of what `lint` finds in a value that its schema accepts.
#[track_caller]
fn slips<T: Decode + Validate>(json: &str) -> Vec<String> {
    let value = T::from_json(json).unwrap();
    assert_eq!(value.validate(), [], "{json}");
    value
        .lint()
        .iter()
        .map(|slip| slip.path().to_owned())
        .collect()
}

#[test]
fn a_declared_key_in_another_spelling() {
    let tools = r#"{"tools":[{"name":"a","InputSchema":{},"annotations":{"read_only_hint":true},"vendor":1}],"next-cursor":""}"#;
    let expected = [
        "/result/tools/0/annotations/read_only_hint",
        "/result/tools/0/InputSchema",
        "/result/next-cursor",
    ];
    assert_eq!(slips::<ServerMessage>(&response(tools)), expected);
    assert_eq!(
        slips::<mcp_wire::v2025_03_26::ServerMessage>(&response(tools)),
        expected
    );
    assert_eq!(
        slips::<CallToolResult>(r#"{"structuredContent":{"is_error":1}}"#),
        [""; 0]
    );
}

#[test]
fn a_uri_without_a_scheme() {
    for (uri, is_slip) in [
        ("a+b.c:d", false),
        ("/tmp/a", true),
        ("a/b:c", true),
        ("1a:b", true),
        (":", true),
        ("", true),
    ] {
        let found =
            slips::<ClientMessage>(&request("resources/read", &format!(r#""uri":"{uri}""#)));
        assert_eq!(
            found,
            Vec::from_iter(is_slip.then_some("/params/uri")),
            "{uri}"
        );
    }
    assert_eq!(
        slips::<SubscriptionFilter>(r#"{"resourceSubscriptions":["a:b","b"]}"#),
        ["/resourceSubscriptions/1"]
    );
    assert_eq!(slips::<Root>(r#"{"uri":"https://example.com"}"#), ["/uri"]);
    assert_eq!(
        slips::<ResourceTemplateReference>(r#"{"type":"ref/resource","uri":"{+a}"}"#),
        [""; 0]
    );
}

#[test]
fn a_key_twice_in_free_form_json() {
    let call = request(
        "tools/call",
        r#""name":"a","arguments":{"a":[{"b":1,"\u0062":2}],"b":1,"a":0}"#,
    );
    assert_eq!(
        slips::<ClientMessage>(&call),
        ["/params/arguments/a/0/b", "/params/arguments/a"]
    );
}

#[test]
fn a_result_that_requires_input_and_asks_for_none() {
    for (members, is_slip) in [
        ("", true),
        (r#","inputRequests":{}"#, true),
        (r#","requestState":"s""#, false),
        (r#","inputRequests":{"a":{"method":"roots/list"}}"#, false),
    ] {
        let found = slips::<ServerMessage>(&response(&format!(
            r#"{{"resultType":"input_required"{members}}}"#
        )));
        assert_eq!(
            found,
            Vec::from_iter(is_slip.then_some("/result")),
            "{members}"
        );
    }
}

#[test]
fn a_bad_or_repeated_tool_name() {
    let names = [
        "a.B-c_9",
        "a b",
        "",
        "é",
        &"a".repeat(128),
        &"a".repeat(129),
        "a.B-c_9",
    ];
    let tools = names
        .map(|name| format!(r#"{{"name":"{name}"}}"#))
        .join(",");
    let expected = [6, 1, 2, 3, 5].map(|index| format!("/tools/{index}/name"));
    assert_eq!(
        slips::<ListToolsResult>(&format!(r#"{{"tools":[{tools}]}}"#)),
        expected
    );
}

#[test]
fn a_bad_meta_key() {
    let is_slip = |key: &str| {
        !slips::<TextContent>(&format!(
            r#"{{"type":"text","text":"","_meta":{{"{key}":1}}}}"#
        ))
        .is_empty()
    };
    for good in [
        "a",
        "",
        "com.example/",
        "com.ex-ample2/a_b.c-d",
        "traceparent",
    ] {
        assert!(!is_slip(good), "{good}");
    }
    for bad in [
        "_a", "a-", "a b", "/a", "1a/b", "a-/b", "a..b/c", "a_b/c", "a/b/c",
    ] {
        assert!(is_slip(bad), "{bad}");
    }
}

#[test]
fn it_starts_with_what_the_schema_rejects() {
    let block = TextContent::new("").with_annotations(Annotations::new().with_priority(7));
    assert_eq!((block.lint(), block.lint().len()), (block.validate(), 1));
}

#[test]
fn an_icon_that_is_not_safe_to_fetch() {
    for (src, is_slip) in [
        ("https://example.com/a.png", false),
        ("HTTP://example.com/a.png", false),
        ("data:image/png;base64,AA", false),
        ("javascript:alert(1)", true),
        (" JavaScript:alert(1)", true),
        ("file:///etc/passwd", true),
        ("a.png", true),
    ] {
        let found = slips::<Tool>(&format!(r#"{{"name":"a","icons":[{{"src":"{src}"}}]}}"#));
        assert_eq!(
            found,
            Vec::from_iter(is_slip.then_some("/icons/0/src")),
            "{src}"
        );
    }
}

#[test]
fn an_extension_without_a_prefix() {
    let declared = r#"{"extensions":{"com.example/a":{},"tasks":{},"com.example/":{},"1/a":{}}}"#;
    let expected = [
        "/extensions/tasks",
        "/extensions/com.example~1",
        "/extensions/1~1a",
    ];
    assert_eq!(slips::<ClientCapabilities>(declared), expected);
    assert_eq!(slips::<ServerCapabilities>(declared), expected);
}

use mcp_wire::v2026_07_28::*;
use mcp_wire::{v2024_11_05 as oldest, v2025_11_25 as old};
use serde_json::json;

#[test]
fn a_constructors_name_gives_its_order() {
    let resource = json!({"uri": "file:///a", "name": "a"});
    assert_eq!(
        json!(Resource::from_uri_and_name("file:///a", "a")),
        resource
    );
    assert_eq!(
        json!(oldest::Resource::from_uri_and_name("file:///a", "a")),
        resource
    );
    assert_eq!(json!(Resource::new("a", "file:///a")), resource);
    assert_eq!(
        json!(Tool::from_name_and_input_schema(
            "add",
            json!({"type": "object"})
        )),
        json!({"name": "add", "inputSchema": {"type": "object"}})
    );
    assert_eq!(
        json!(ProgressNotificationParams::from_progress_token_and_progress(7, 2)),
        json!({"progressToken": 7, "progress": 2})
    );
    assert_eq!(
        json!(LoggingMessageNotificationParams::from_level_and_data(
            "info", "hi"
        )),
        json!({"level": "info", "data": "hi"})
    );
    let task =
        old::Task::from_task_id_status_created_at_and_last_updated_at("t", "working", "1", "2", 9);
    assert_eq!(
        json!(task),
        json!({"taskId": "t", "status": "working", "createdAt": "1", "lastUpdatedAt": "2", "ttl": 9})
    );
}

#[test]
fn a_list_of_strings_comes_from_any_strings() {
    const NAMES: &[&str] = &["ada", "alan", "bo"];
    let starting = NAMES.iter().filter(|name| name.starts_with('a'));
    assert_eq!(
        CompleteResultCompletion::from_values(starting).values,
        ["ada", "alan"]
    );
    let icon = Icon::new("a.png");
    let released = icon.clone().with_sizes(["1x1".into()]);
    assert_eq!(icon.clone().with_sizes_from(["1x1"]), released);
    assert_eq!(
        icon.clone().with_sizes_from(vec![String::from("1x1")]),
        released
    );
    assert_eq!(icon.with_sizes(vec![]).sizes, Some(vec![]));
}

#[test]
fn completions_stop_at_a_hundred() {
    let summary = |count: u32| {
        let completion = CompleteResult::from_matches((0..count).map(|n| n.to_string())).completion;
        (
            completion.values.len(),
            completion.total,
            completion.has_more,
        )
    };
    assert_eq!(summary(0), (0, Some(0), Some(false)));
    assert_eq!(summary(100), (100, Some(100), Some(false)));
    assert_eq!(summary(101), (100, Some(101), Some(true)));
}

#[test]
fn a_string_is_a_message() {
    let expected = json!({"role": "user", "content": {"type": "text", "text": "hi"}});
    assert_eq!(json!(PromptMessage::user("hi")), expected);
    assert_eq!(
        json!(oldest::PromptMessage::user(String::from("hi"))),
        expected
    );
    assert_eq!(json!(SamplingMessage::user("hi")), expected);
    assert_eq!(SamplingMessage::assistant("hi").role, Role::Assistant);
}

#[test]
fn all_text_skips_what_is_no_text() {
    let result =
        CallToolResult::new(["a".into(), ContentBlock::image("", "image/png"), "b".into()]);
    assert_eq!((result.as_text(), &*result.all_text()), (Some("a"), "a\nb"));
    let contents =
        [("x:1", "a"), ("x:2", "b")].map(|(uri, text)| ReadResourceContent::text(uri, text));
    assert_eq!(ReadResourceResult::new(contents).all_text(), "a\nb");
    let blocks = ["a", "b"].map(|text| SamplingMessageContentBlock::from(TextContent::new(text)));
    let answer =
        |content| CreateMessageResult::from_role_content_and_model("assistant", content, "m");
    assert_eq!(
        answer(CreateMessageContent::from(blocks.to_vec())).all_text(),
        "a\nb"
    );
    assert_eq!(answer("a".into()).all_text(), "a");
}

#[test]
fn a_string_enum_parses_and_keeps_what_it_does_not_know() {
    assert_eq!("warning".parse(), Ok(LoggingLevel::Warning));
    assert_eq!("loud".parse(), Ok(LoggingLevel::Unknown("loud".into())));
}

#[test]
fn any_request_gives_its_meta() {
    let meta = super::meta().with_progress_token(4);
    let call = CallToolRequest::new(CallToolRequestParams::new(meta.clone(), "t"));
    assert_eq!(call.meta(), &meta);
    assert_eq!(RequestFromClient::from(call).meta().as_deref(), Some(&meta));

    let custom = |params| {
        let params = JsonObject::try_from(params).unwrap();
        RequestFromClient::from(CustomRequest::new("x/y").with_params(params))
    };
    assert_eq!(
        custom(json!({"_meta": meta})).meta().as_deref(),
        Some(&meta)
    );
    assert_eq!(custom(json!({"_meta": {}})).meta(), None);
    assert_eq!(custom(json!({})).meta(), None);

    assert_eq!(old::PingRequest::new().meta(), None);
    // The schema gives these params no `_meta`.
    let get = r#"{"method":"tasks/get","params":{"taskId":"t","_meta":{"progressToken":4}}}"#;
    let get = old::RequestFromClient::from_json(get).unwrap();
    assert_eq!(get.meta().unwrap().progress_token, Some(4.into()));
}

#[test]
fn a_response_is_read_from_bytes() {
    let line = br#"{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a"}]}}"#;
    let page = ListToolsRequest::parse_response_slice(line)
        .unwrap()
        .into_result();
    assert_eq!(page.unwrap().tools[0].name, "a");
    let error = ListToolsRequest::parse_response_slice(b"\xff").unwrap_err();
    assert_eq!(error.code(), RpcError::PARSE_ERROR);
}

#[test]
fn a_filter_lets_through_only_what_it_names() {
    let filter = SubscriptionFilter::new()
        .with_tools_list_changed(true)
        .with_prompts_list_changed(false)
        .with_resource_subscriptions_from(["file:///a", "file:///dir/"]);
    assert!(filter.allows(&ToolListChangedNotification::new().into()));
    assert!(!filter.allows(&PromptListChangedNotification::new().into()));
    assert!(!filter.allows(&ResourceListChangedNotification::new().into()));
    assert!(!filter.allows(&CustomNotification::new("notifications/x").into()));
    for (uri, passes) in [
        ("file:///a", true),
        ("file:///a/b", true),
        ("file:///dir/b", true),
        ("file:///ab", false),
        ("file:///", false),
    ] {
        let update =
            ResourceUpdatedNotification::new(ResourceUpdatedNotificationParams::new(uri)).into();
        assert_eq!(filter.allows(&update), passes, "{uri}");
        assert!(!SubscriptionFilter::new().allows(&update));
    }
}

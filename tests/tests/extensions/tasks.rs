use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use mcp_wire::ext::tasks::{self, *};
use mcp_wire::v2026_07_28::*;
use serde_json::Value;

use crate::{json, meta, received, response, written};

const TASK: &str = r#""taskId":"t","createdAt":"2026-08-01T10:00:00.000Z","lastUpdatedAt":"2026-08-01T10:00:00.000Z","ttlMs":null"#;

fn now() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_785_578_400)
}

fn task() -> Task {
    Task::begin("t", now())
}

fn declaring() -> RequestMetaObject {
    meta(ClientCapabilities::new().with_extension(TasksExtensionCapability::new()))
}

fn polled(members: &str) -> Result<GetTaskResult, DecodeError> {
    let line = response(&format!(r#"{{"resultType":"complete",{TASK},{members}}}"#));
    Ok(GetTaskRequest::parse_response(&line)?
        .into_result()
        .unwrap())
}

#[test]
fn a_tool_call_may_be_answered_by_a_task() {
    let outcome = |line: &str| {
        AugmentedCallToolRequest::parse_response(line)
            .map(|response| response.into_result().unwrap())
    };
    let line = ServerMessage::response(1, CreateTaskResult::from(task())).to_string();
    let expected = format!(r#"{{"resultType":"task","status":"working",{TASK}}}"#);
    assert_eq!(json(&line), json(&response(&expected)));
    assert_eq!(outcome(&line), Ok(CreateTaskResult::from(task()).into()));
    assert!(CallToolRequest::parse_response(&line).is_err());

    for usual in [
        CallToolOutcome::from(CallToolResult::text("a")),
        InputRequiredResult::new().with_request_state("s").into(),
    ] {
        let line = ServerMessage::response(1, usual.clone()).to_string();
        assert_eq!(outcome(&line), Ok(usual.into()));
    }
    // The tag decides, whatever else is there.
    let with_content = response(&expected.replace('{', r#"{"content":[],"#));
    assert!(
        outcome(&with_content)
            .unwrap()
            .as_create_task_result()
            .is_some()
    );
    for (result, path) in [
        (r#"{"resultType":"task","content":[]}"#, "/result/createdAt"),
        (r#"{"resultType":"job","content":[]}"#, "/result/resultType"),
    ] {
        assert_eq!(outcome(&response(result)).unwrap_err().path(), path);
    }
}

#[test]
fn a_finished_task_is_typed_by_its_request() {
    let after_poll = |task: DetailedTask| {
        let line = ServerMessage::response(1, GetTaskResult::new(task.clone())).to_string();
        let polled = GetTaskRequest::parse_response(&line).unwrap().into_result();
        assert_eq!(polled.unwrap().task, task);
        assert_eq!(Task::try_from(&task).unwrap().extra, JsonObject::new());
        (
            task.status().is_terminal(),
            task.parse_result::<CallToolRequest>(),
        )
    };
    let mistake = CallToolResult::error("no");
    let finished = task().into_finished(Ok(mistake.clone()), now());
    assert_eq!(after_poll(finished), (true, Ok(Some(mistake.into()))));
    let failed = task().into_finished(Err::<CallToolResult, _>(RpcError::new(7, "broken")), now());
    assert_eq!(after_poll(failed), (true, Err(RpcError::new(7, "broken"))));
    assert!(matches!(
        after_poll(task().into_cancelled(now())),
        (true, Err(_))
    ));
    assert_eq!(after_poll(task().into_working(now())), (false, Ok(None)));
    let waiting = task().into_input_required([("roots", ListRootsRequest::new())], now());
    assert_eq!(after_poll(waiting), (false, Ok(None)));

    let odd = polled(r#""status":"completed","result":{"content":[7]}"#).unwrap();
    let error = odd.task.parse_result::<CallToolRequest>().unwrap_err();
    assert!(error.message.starts_with("/result/content/0: "), "{error}");
}

#[test]
fn a_polled_task_keeps_each_member_in_one_place() {
    let result = polled(r#""_meta":{"a":1},"status":"working","com.example/x":1.50"#).unwrap();
    assert_eq!(
        result.meta.as_ref().unwrap().extra.to_string(),
        r#"{"a":1}"#
    );
    let extra = &result.task.as_working_task().unwrap().extra;
    assert_eq!(extra.to_string(), r#"{"com.example/x":1.50}"#);
    assert!(written(&result).as_json().contains(":1.50"));

    let unknown = polled(r#""status":"paused""#).unwrap();
    assert_eq!(unknown.task.status().as_str(), "paused");
    assert_eq!(unknown.task.task_id().as_deref(), Some("t"));
    assert_eq!(unknown.validate()[0].path(), "/status");

    for (members, path) in [
        (r#""status":"completed""#, "/result/result"),
        (
            r#""status":"failed","error":{"code":"x"}"#,
            "/result/error/code",
        ),
        (r#""status":"working","_meta":7"#, "/result/_meta"),
        (r#""status":"working","taskId":"u""#, "/result/taskId"),
    ] {
        assert_eq!(polled(members).unwrap_err().path(), path);
    }
}

#[test]
fn each_step_sets_the_time_and_keeps_the_interval() {
    let (task, later) = (
        task().with_poll_interval_ms(250),
        now() + Duration::from_millis(1500),
    );
    for state in [
        task.clone().into_working(later),
        task.clone()
            .into_input_required(InputRequests::new(), later),
        task.clone()
            .into_finished(Ok(CallToolResult::text("a")), later),
        task.clone().into_cancelled(later),
    ] {
        assert_eq!(state.poll_interval(), Some(Duration::from_millis(250)));
        let plain = Task::try_from(&state).unwrap();
        assert_eq!(plain.created_at, "2026-08-01T10:00:00.000Z");
        assert_eq!(plain.last_updated_at, "2026-08-01T10:00:01.500Z");
    }
    assert_eq!(task.with_poll_interval_ms(-1).poll_interval(), None);

    let ages = Duration::from_secs(300_000_000_000);
    assert_eq!(
        Task::begin("t", now() + ages).created_at,
        "9999-12-31T23:59:59.000Z"
    );
    let early = SystemTime::UNIX_EPOCH - Duration::from_secs(1);
    assert_eq!(
        Task::begin("t", early).created_at,
        "1970-01-01T00:00:00.000Z"
    );
}

#[test]
fn a_ttl_is_no_cache_hint() {
    let text = format!(r#"{{"status":"working",{TASK}}}"#);
    assert_eq!(Task::from_json(&text).unwrap().ttl_ms, None);
    assert_eq!(
        written(&task().with_ttl_ms(5)),
        json(&text.replace("null", "5"))
    );
    let missing = Task::from_json(&text.replace(r#","ttlMs":null"#, ""));
    assert_eq!(missing.unwrap_err().path(), "/ttlMs");
}

#[test]
fn a_notification_carries_the_task_to_its_subscription() {
    let tag = NotificationMetaObject::new().with_subscription_id(4);
    let params = TaskStatusNotificationParams::new(task().into_cancelled(now())).with_meta(tag);
    let sent = TaskStatusNotification::new(params);
    let line = ServerMessage::notification(sent.clone()).to_string();
    let expected = format!(
        r#"{{"jsonrpc":"2.0","method":"notifications/tasks","params":{{"status":"cancelled",{TASK},
        "_meta":{{"io.modelcontextprotocol/subscriptionId":4}}}}}}"#
    );
    assert_eq!(json(&line), json(&expected));
    let Ok(ServerMessage::Notification(message)) = line.parse() else {
        panic!("{line}")
    };
    assert_eq!(message.notification.parse_as(), Ok(Some(sent)));
}

#[test]
fn what_is_about_tasks_needs_the_capability() {
    let listen = |meta, filter| {
        SubscriptionsListenRequest::new(SubscriptionsListenRequestParams::new(meta, filter))
    };
    let filter = SubscriptionFilter::new().with_task_ids(["t".to_owned()]);
    assert_eq!(written(&filter), json(r#"{"taskIds":["t"]}"#));
    let all = |meta: RequestMetaObject| {
        let update = UpdateTaskRequestParams::new(JsonMap::new(), "t");
        [
            received(GetTaskRequest::new(
                GetTaskRequestParams::new("t").with_meta(meta.clone()),
            )),
            received(CancelTaskRequest::new(CancelTaskRequestParams::new("t")).with_meta(&meta)),
            received(UpdateTaskRequest::new(update).with_meta(&meta)),
            received(listen(meta, filter.clone())),
        ]
    };
    for request in all(declaring()) {
        assert_eq!(tasks::check_request(&request), Ok(()));
    }
    let missing = r#"{"code":-32021,"message":"Missing required client capability",
        "data":{"requiredCapabilities":{"extensions":{"io.modelcontextprotocol/tasks":{}}}}}"#;
    let plain = meta(ClientCapabilities::new());
    for request in all(plain.clone()) {
        assert_eq!(
            written(&tasks::check_request(&request).unwrap_err()),
            json(missing)
        );
    }
    let other = received(listen(plain, SubscriptionFilter::new()));
    assert_eq!(tasks::check_request(&other), Ok(()));

    let faulty = SubscriptionFilter::new().with_extra([("taskIds", vec![7])]);
    let error = tasks::check_request(&received(listen(declaring(), faulty))).unwrap_err();
    assert!(
        error
            .message
            .starts_with("/params/notifications/taskIds/0: "),
        "{error}"
    );
    let bare = received(GetTaskRequest::new(GetTaskRequestParams::new("t")));
    assert_eq!(tasks::check_request(&bare).unwrap_err().code, -32602);
}

#[test]
fn an_answer_is_judged_only_when_the_task_asks_for_it() {
    let answers = json(r#"{"a":{"action":"decline"},"b":{"action":5},"c":{"ignored":true}}"#);
    let params = JsonObject::new()
        .with("taskId", "t")
        .with("inputResponses", answers);
    let request = received(CustomRequest::new("tasks/update").with_params(params.clone()));
    let update = UpdateTaskRequest::try_from(request.clone()).unwrap().params;
    assert_eq!(written(&update), JsonValue::from(params));
    assert_eq!(
        update.input_response("a"),
        Ok(Some(ElicitResult::decline()))
    );
    assert_eq!(update.input_response::<ElicitResult>("z"), Ok(None));
    let error = update.input_response::<ElicitResult>("b").unwrap_err();
    assert_eq!(error.code, -32602);
    assert!(
        error
            .message
            .starts_with("/params/inputResponses/b/action: "),
        "{error}"
    );
    assert!(update.input_response::<ListRootsResult>("a").is_err());
    assert!(GetTaskRequest::try_from(request).is_err());
}

#[test]
fn a_faulty_request_names_the_member() {
    let get = CustomRequest::new("tasks/get");
    for (request, path) in [
        (get.clone(), "/params"),
        (get.with_params([("taskId", 7)]), "/params/taskId"),
    ] {
        let error = received(request).parse_as::<GetTaskRequest>().unwrap_err();
        assert_eq!((error.code(), error.path()), (-32602, path));
    }
}

fn shared(path: &str) -> String {
    let folder = std::env::var_os("MCP_WIRE_SHARED").expect("MCP_WIRE_SHARED is not set");
    std::fs::read_to_string(PathBuf::from(folder).join(path)).unwrap()
}

/// Each path to a member that `schema` declares, with a `?` if it is optional and any constant.
/// A core type counts as one member, and the envelope and `_meta` are the core's business.
fn members(file: &Value, schema: &Value, path: &str, found: &mut BTreeSet<String>) {
    if let Some(name) = schema["$ref"]
        .as_str()
        .and_then(|target| target.rsplit('/').next())
    {
        if name.contains("Task") {
            members(file, &file["$defs"][name], path, found);
        }
        return;
    }
    for part in ["allOf", "anyOf"]
        .iter()
        .filter_map(|key| schema[key].as_array())
        .flatten()
    {
        members(file, part, path, found);
    }
    for (key, member) in schema["properties"].as_object().into_iter().flatten() {
        if ["_meta", "id", "jsonrpc"].contains(&key.as_str()) {
            continue;
        }
        let required = schema["required"]
            .as_array()
            .is_some_and(|keys| keys.contains(&key.as_str().into()));
        let path = format!("{path}/{key}");
        found.insert(format!("{path}{}", if required { "" } else { "?" }));
        found.extend(
            member
                .get("const")
                .map(|constant| format!("{path}={constant}")),
        );
        members(file, member, &path, found);
    }
}

#[test]
#[ignore = "needs MCP_WIRE_SHARED"]
fn our_schema_has_the_members_of_the_official_one() {
    let official: Value = shared("spec/tasks/schema.json").parse().unwrap();
    let ours: Value = include_str!("../../../schema/ext/tasks/schema.json")
        .parse()
        .unwrap();
    let names = official["$defs"].as_object().unwrap().keys();
    let names: Vec<_> = names.filter(|name| name.contains("Task")).collect();
    assert_eq!(names.len(), 20);
    for name in names {
        let [ours, official] = [&ours, &official].map(|file| {
            let mut found = BTreeSet::new();
            assert!(file["$defs"][name].is_object(), "no {name}");
            members(file, &file["$defs"][name], "", &mut found);
            found
        });
        assert_eq!(ours, official, "{name}");
    }
}

/// The JSON blocks of a Markdown page, less their comments and trailing commas.
fn json_blocks(page: &str) -> impl Iterator<Item = JsonValue> {
    let blocks = page.split("```").skip(1).step_by(2);
    let bodies = blocks
        .filter(|block| block.starts_with("json"))
        .map(|block| block.lines().skip(1));
    bodies.map(|lines| {
        let lines = lines.map(str::trim).filter(|line| !line.starts_with("//"));
        json(
            &lines
                .collect::<String>()
                .replace(",}", "}")
                .replace(",]", "]"),
        )
    })
}

/// Reads `text` as the type that it is an example of, and writes it again.
fn through_types(text: &str) -> String {
    fn request<T: ExtensionRequest>(text: &str) -> String {
        let Ok(ClientMessage::Request(message)) = text.parse() else {
            panic!("{text}")
        };
        ClientMessage::request(
            message.id,
            message.request.parse_as::<T>().unwrap().unwrap(),
        )
        .to_string()
    }
    fn response<T: McpRequest>(text: &str) -> String {
        T::parse_response(text).expect(text).to_string()
    }
    let envelope = Envelope::parse(text).unwrap();
    let result = json(envelope.payload().unwrap_or("{}"));
    match envelope.method() {
        Some("tasks/get") => request::<GetTaskRequest>(text),
        Some("tasks/update") => request::<UpdateTaskRequest>(text),
        Some("tasks/cancel") => request::<CancelTaskRequest>(text),
        Some("notifications/tasks") => match text.parse() {
            Ok(ServerMessage::Notification(message)) => ServerMessage::notification(
                TaskStatusNotification::try_from(message.notification).unwrap(),
            )
            .to_string(),
            other => panic!("{other:?}"),
        },
        // The examples of `tools/call` leave out the version in `_meta`, as a legacy one does.
        Some(_) => text
            .parse::<mcp_wire::v2025_11_25::ClientMessage>()
            .unwrap()
            .to_string(),
        None if result.get("resultType") == Some("task".into()) => {
            response::<AugmentedCallToolRequest>(text)
        }
        None if result.get("taskId").is_some() => response::<GetTaskRequest>(text),
        None => response::<UpdateTaskRequest>(text),
    }
}

#[test]
#[ignore = "needs MCP_WIRE_TASKS_SPEC, the path of the specification's tasks.md"]
fn every_whole_message_in_the_specification_comes_back_equal() {
    let path = std::env::var_os("MCP_WIRE_TASKS_SPEC").expect("MCP_WIRE_TASKS_SPEC is not set");
    let page = std::fs::read_to_string(path).unwrap();
    let messages: Vec<_> = json_blocks(&page)
        .filter(|block| block.get("jsonrpc").is_some())
        .collect();
    assert_eq!(messages.len(), 23);
    for message in messages {
        assert_eq!(json(&through_types(message.as_json())), message);
        if message.get("method").is_none() {
            assert_eq!(
                written(&ServerMessage::from_json(message.as_json()).unwrap()),
                message
            );
        }
    }
}

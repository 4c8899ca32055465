use std::time::{Duration, SystemTime};

use mcp_wire::ext::tasks::*;
use mcp_wire::v2026_07_28::*;

use crate::{meta, received};

fn at(seconds: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_785_578_400 + seconds)
}

fn begun() -> Task {
    Task::begin("t", at(0)).with_status_message("Step 1 of 3")
}

fn form() -> InputRequest {
    ElicitRequest::form("Sure?", ElicitFormSchema::empty()).into()
}

fn message(task: &DetailedTask) -> Option<String> {
    Task::try_from(task).unwrap().status_message
}

fn update(answers: &str) -> UpdateTaskRequestParams {
    Decode::from_json(&format!(r#"{{"taskId":"t","inputResponses":{answers}}}"#)).unwrap()
}

#[test]
fn what_a_handler_gave_decides_the_status() {
    let failed = begun().into_finished(
        Err::<CallToolResult, _>(RpcError::new(7, "Disk full")),
        at(1),
    );
    assert_eq!(
        (failed.status(), message(&failed).as_deref()),
        (TaskStatus::Failed, Some("Disk full"))
    );

    let required = InputRequiredResult::new().with_request_state("secret");
    let asking = begun().into_finished(Ok(required.clone().with_input_request("a", form())), at(1));
    assert_eq!(asking, begun().into_input_required([("a", form())], at(1)));

    let impossible: [ResultFromServer; 2] =
        [required.into(), CreateTaskResult::from(begun()).into()];
    for result in impossible {
        assert_eq!(
            begun()
                .into_finished(Ok(result), at(1))
                .as_failed_task()
                .unwrap()
                .error
                .code,
            -32603
        );
    }
}

#[test]
fn a_task_that_has_ended_ignores_every_change() {
    let changes: [fn(&mut DetailedTask) -> bool; 5] = [
        |task| task.finish(Ok(CallToolResult::error("No")), at(9)),
        |task| task.finish(Err::<CallToolResult, _>(RpcError::internal_error()), at(9)),
        |task| task.cancel(at(9)),
        |task| task.report("More", at(9)),
        |task| task.ask([("a", form())], at(9)),
    ];
    for (end, status) in changes.iter().zip([
        TaskStatus::Completed,
        TaskStatus::Failed,
        TaskStatus::Cancelled,
    ]) {
        let mut task = begun().into_input_required([("a", form())], at(1));
        assert!(end(&mut task));
        assert_eq!(task.status(), status);
        assert_ne!(message(&task).as_deref(), Some("Step 1 of 3"));
        let ended = task.clone();
        assert!(changes.iter().all(|change| !change(&mut task)));
        assert!(
            task.take_answers(&update(r#"{"a":{"action":"accept"}}"#), at(9))
                .unwrap()
                .is_empty()
        );
        assert_eq!(task, ended);
    }
}

#[test]
fn answers_close_their_questions() {
    let mut task = begun().into_working(at(0));
    task.ask(
        [("a", form()), ("b", ListRootsRequest::new().into())],
        at(1),
    );
    task.report("Waiting", at(2));
    let before = task.clone();
    let error = task
        .take_answers(
            &update(r#"{"a":{"action":"accept"},"b":{"action":"accept"}}"#),
            at(3),
        )
        .unwrap_err();
    assert!(
        error.code == -32602 && error.message.contains("/params/inputResponses/b"),
        "{error}"
    );
    assert!(
        task.take_answers(&update(r#"{"c":{}}"#), at(3))
            .unwrap()
            .is_empty()
    );
    assert_eq!(task, before);

    for (answers, key, status) in [
        (
            r#"{"a":{"action":"decline"},"c":{}}"#,
            "a",
            TaskStatus::InputRequired,
        ),
        (
            r#"{"a":{"action":"accept"},"b":{"roots":[]}}"#,
            "b",
            TaskStatus::Working,
        ),
    ] {
        let taken = task.take_answers(&update(answers), at(4)).unwrap();
        assert_eq!(
            (Vec::from_iter(taken.keys()), task.status()),
            (vec![key], status)
        );
    }
}

#[test]
fn a_task_expires_from_its_creation_whatever_its_status() {
    let task = begun().with_ttl_ms(5000).into_cancelled(at(4));
    assert_eq!([4, 5].map(|it| task.is_expired(at(it))), [false, true]);
    for ttl in [None, Some(i64::MAX)] {
        assert!(
            !begun()
                .with_ttl_ms(ttl)
                .into_working(at(0))
                .is_expired(at(1 << 32))
        );
    }
}

#[test]
fn one_enum_has_the_three_requests() {
    let declaring = meta(ClientCapabilities::new().with_extension(TasksExtensionCapability::new()));
    let parse = |method: &str, params: &str, meta: &RequestMetaObject| {
        let request = CustomRequest::new(method).with_params(params.parse::<JsonObject>().unwrap());
        TaskRequest::parse(&received(request.with_meta(meta)))
    };
    let params = r#"{"taskId":"t","inputResponses":{}}"#;
    let [get, update, cancel] = ["tasks/get", "tasks/update", "tasks/cancel"].map(|method| {
        assert_eq!(
            parse(method, params, &meta(ClientCapabilities::new()))
                .unwrap_err()
                .code,
            -32021
        );
        assert_eq!(parse(method, "{}", &declaring).unwrap_err().code, -32602);
        let request = parse(method, params, &declaring).unwrap().unwrap();
        assert_eq!(
            (request.task_id(), request.unknown_task().code),
            ("t", -32602)
        );
        request
    });
    assert!(matches!(
        (get, update, cancel),
        (
            TaskRequest::Get(_),
            TaskRequest::Update(_),
            TaskRequest::Cancel(_)
        )
    ));
    assert_eq!(parse("tasks/list", params, &declaring), Ok(None));
}

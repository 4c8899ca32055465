//! The examples, as their users run them.

use std::process::Stdio;
use std::sync::mpsc::channel;

use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::lab::{self, Nothing};
use mcp_wire_tokio::ToolContext;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::subscriptions::{uri_in, watching};
use crate::support::*;

const HELLO: &str = env!("CARGO_BIN_EXE_tokio-hello");
const HOST: &str = env!("CARGO_BIN_EXE_tokio-host");

async fn listening(command: &mut Command) -> (Child, String) {
    let mut server = command
        .arg("127.0.0.1:0")
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let url = BufReader::new(server.stdout.as_mut().unwrap())
        .lines()
        .next_line()
        .await;
    (server, url.unwrap().unwrap())
}

async fn host(arguments: &[&str]) -> Vec<Value> {
    let output = Command::new(HOST).args(arguments).output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    let lines = str::from_utf8(&output.stdout).unwrap().lines();
    lines.map(|it| serde_json::from_str(it).unwrap()).collect()
}

#[tokio::test]
async fn the_smallest_server_and_client_are_short_and_work() {
    assert!(
        include_str!("../../../tokio/examples/hello.rs")
            .lines()
            .count()
            <= 25
    );
    assert!(
        include_str!("../../../tokio/examples/call.rs")
            .lines()
            .count()
            <= 15
    );
    let output = Command::new(env!("CARGO_BIN_EXE_tokio-call"))
        .arg(HELLO)
        .output()
        .await
        .unwrap();
    assert_eq!(output.stdout, b"greet\nHello, Ada!\n");
}

#[tokio::test]
async fn hello_serves_its_tool_as_that_of_mcp_wire_does() {
    let calls = [
        "--call",
        "greet",
        r#"{"name":"Zoë"}"#,
        "--call",
        "greet",
        r#"{"name":7}"#,
        "--call",
        "wave",
        "{}",
    ];
    let (_server, url) = listening(&mut Command::new(HELLO)).await;
    let plain = env!("CARGO_BIN_EXE_example-hello");
    let expected = host(&[&calls[..], &[plain]].concat()).await;
    assert_eq!(
        (&expected[0], &expected[1]["content"][0]["text"]),
        (&json!(["greet"]), &json!("Hello, Zoë!"))
    );
    for server in [HELLO, &url] {
        let lines = host(&[&calls[..], &[server]].concat()).await;
        assert_eq!(lines[..3], expected[..3]);
        assert_eq!(lines[3], json!({"error": "Unknown tool: wave (-32602)"}));
    }
    let list = async |program| {
        let client = speaking(&PROTOCOL_VERSION)
            .connect_child(Command::new(program))
            .await;
        client.unwrap().list_tools().await.unwrap()
    };
    assert_eq!(list(HELLO).await, list(plain).await);
}

#[tokio::test]
async fn host_fills_in_every_kind_of_field_and_keeps_the_order_of_parallel_calls() {
    let form = async |Nothing {}, context: ToolContext<_>| -> Result<CallToolOutcome, RpcError> {
        let options = json!([{"const": "b", "title": "B"}, {"const": "c", "title": "C"}]);
        let form: ElicitFormSchema =
            serde_json::from_value(json!({"type": "object", "properties": {
                "default": {"type": "string", "enum": ["a", "b"], "default": "b"},
                "choice": {"type": "string", "enum": ["a", "b"]},
                "titled": {"type": "string", "oneOf": options},
                "several": {"type": "array", "items": {"anyOf": options}, "minItems": 2},
                "long": {"type": "string", "minLength": 6},
                "short": {"type": "string", "maxLength": 2},
                "mail": {"type": "string", "format": "email"},
                "count": {"type": "integer", "minimum": 2.5},
                "share": {"type": "number", "maximum": 0.5},
                "flag": {"type": "boolean"},
            }}))?;
        let Some(answer) = context.params().input_response::<ElicitResult>("form")? else {
            return Ok(InputRequiredResult::new()
                .with_input_request("form", ElicitRequest::form("", form))
                .into());
        };
        form.check_answer(&answer)?;
        Ok(CallToolResult::structured(&answer.content)?.into())
    };
    // Each of the two ends only once both run.
    let meeting = std::sync::Arc::new(tokio::sync::Barrier::new(2));
    let meet = move |arguments: JsonObject, _| {
        let meeting = meeting.clone();
        async move {
            meeting.wait().await;
            arguments.to_string()
        }
    };
    let server = lab::builder()
        .with_tool("form", form)
        .with_tool("meet", meet)
        .build()
        .unwrap();
    let url = listen(router(&server)).await;
    let lines = host(&[
        "--parallel",
        "--call",
        "meet",
        r#"{"n":1}"#,
        "--call",
        "form",
        "{}",
        "--call",
        "meet",
        r#"{"n":2}"#,
        &url,
    ])
    .await;
    assert_eq!(
        [
            &lines[1]["content"][0]["text"],
            &lines[3]["content"][0]["text"]
        ],
        [r#"{"n":1}"#, r#"{"n":2}"#]
    );
    let answer = json!({
        "default": "b", "choice": "a", "titled": "b", "several": ["b", "c"], "long": "textte", "short": "te",
        "mail": "user@example.com", "count": 3, "share": 0.5, "flag": true,
    });
    assert_eq!(lines[2]["structuredContent"], answer);
}

#[tokio::test]
async fn host_says_what_is_wrong_with_its_command_line() {
    let cases: [(&[&str], &str); 6] = [
        (&[], "usage"),
        (&["--call", "greet"], "usage"),
        (&["--verbose", HELLO], "usage"),
        (
            &["--call", "greet", "[]", HELLO],
            r#"the arguments of "greet""#,
        ),
        (&["--root", "no-such-folder", HELLO], "no-such-folder"),
        (&["sh", "-c", "echo broken >&2"], "broken"),
    ];
    for (arguments, said) in cases {
        let output = Command::new(HOST).args(arguments).output().await.unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        assert!(
            str::from_utf8(&output.stderr).unwrap().contains(said),
            "{output:?}"
        );
    }
}

#[tokio::test]
async fn notes_keeps_each_users_own_in_both_eras() {
    for version in &ERAS {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tokio-notes"));
        let (mut server, url) = listening(command.env("NOTES_TOKENS", "ada:one, bob:two")).await;
        let agree = async |_| Ok(ElicitResult::accept(&json!({"sure": true}))?.into());
        let connect = |token| {
            speaking(version)
                .with_questions(agree)
                .with_bearer_token(token)
                .connect_url(&url)
        };
        assert!(
            connect("three")
                .await
                .unwrap_err()
                .to_string()
                .contains("401")
        );
        let (ada, bob) = tokio::try_join!(connect("one"), connect("two")).unwrap();

        let uri = "notes:///to%20do";
        let mut changes = ada.subscribe(watching(uri)).await.unwrap();
        ada.call_tool("write_note", [("title", "to do"), ("text", "buy tea")])
            .await
            .unwrap();
        assert_eq!(uri_in(changes.next().await), uri);
        assert_eq!(
            ada.list_resource_templates().await.unwrap()[0].uri_template,
            "notes:///{title}"
        );
        assert_eq!(ada.list_resources().await.unwrap()[0].uri, uri);
        assert_eq!(
            ada.read_resource(uri).await.unwrap().contents,
            [ReadResourceContent::text(uri, "buy tea")]
        );
        assert_eq!(
            server_error(bob.read_resource(uri).await).code,
            RpcError::INVALID_PARAMS
        );
        assert_eq!(
            text(ada.call_tool("search_notes", [("word", "tea")])).await,
            r#"{"titles":["to do"]}"#
        );
        assert_eq!(
            text(bob.call_tool("search_notes", [("word", "tea")])).await,
            r#"{"titles":[]}"#
        );

        let (task, tasks) = channel();
        let export = ada
            .call_tool("export_notes", NONE)
            .on_task_status(move |it| task.send(it.task_id.clone()).unwrap());
        assert_eq!(text(export).await, "# to do\n\nbuy tea\n\n");
        let task = tasks.try_recv().ok();
        assert_eq!(task.is_some(), version == &PROTOCOL_VERSION);
        if let Some(id) = task {
            use mcp_wire::ext::tasks::{GetTaskRequest, GetTaskRequestParams};
            let get = GetTaskRequest::new(GetTaskRequestParams::new(id));
            ada.request(get.clone()).await.unwrap();
            assert_eq!(
                server_error(bob.request(get).await).code,
                RpcError::INVALID_PARAMS
            );
        }

        assert_eq!(
            text(ada.call_tool("delete_note", [("title", "to do")])).await,
            "The note is deleted"
        );
        assert_eq!(ada.list_resources().await.unwrap(), []);
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", server.id().unwrap())])
            .status()
            .await
            .unwrap();
        assert!(server.wait().await.unwrap().success());
    }
}

#[tokio::test]
async fn plain_http_needs_no_certificates() {
    let url = listen(router(&lab::builder().build().unwrap())).await;
    let nowhere = [
        ("SSL_CERT_FILE", "/no/such/file"),
        ("SSL_CERT_DIR", "/no/such/folder"),
    ];
    let output = Command::new(HOST)
        .arg(url)
        .envs(nowhere)
        .output()
        .await
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

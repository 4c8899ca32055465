//! A server as a child process: its streams, its restarts and its end.

use std::io::Write;
use std::process::{Command, Stdio};

use mcp_wire::bridge::CallError;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{Client, ConnectError, NotificationError};

use crate::support::*;

const LAB: &str = env!("CARGO_BIN_EXE_lab-server");

/// The script has the lab server as `$0`.
fn script(text: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", text, LAB]);
    command
}

async fn connect(command: Command) -> Result<Client, ConnectError> {
    Client::builder("test", "1").connect_child(command).await
}

fn scratch(name: &str) -> String {
    let path = format!(
        "{}/{name}-{}",
        env!("CARGO_TARGET_TMPDIR"),
        std::process::id()
    );
    std::fs::remove_file(&path).ok();
    path
}

#[test]
fn only_messages_reach_standard_output_and_only_the_server_reads_its_input() {
    let mut server = Command::new(LAB);
    let mut server = server
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The input stays open, so the server ends by its own handle, and `cat` would wait if it had that.
    let mut input = server.stdin.take().unwrap();
    input
        .write_all((call_line(1, "print", "{}") + &call_line(2, "stop", "{}")).as_bytes())
        .unwrap();
    let output = server.wait_with_output().unwrap();
    let lines = str::from_utf8(&output.stdout).unwrap().lines();
    assert_eq!(
        Vec::from_iter(lines.map(|it| it.parse::<ServerMessage>().unwrap())).len(),
        2
    );
    assert_eq!(output.stderr, b"from the tool\nfrom its child\n");
    assert!(output.status.success());
}

#[tokio::test]
async fn a_banner_and_a_flood_on_standard_error_stop_nothing() {
    let noisy =
        script(r#"echo Welcome; head -c 5000000 /dev/zero >&2; printf '\377\n' >&2; exec "$0""#);
    let client = connect(noisy).await.unwrap();
    assert_eq!(
        text(client.call_tool("fill", [("amount", 3_000_000)]))
            .await
            .len(),
        3_000_000
    );
}

#[tokio::test]
async fn a_server_that_does_not_start_says_why() {
    let error = connect(Command::new("no-such-program")).await.unwrap_err();
    assert!(matches!(&error, ConnectError::Setup(it) if it.kind() == std::io::ErrorKind::NotFound));
    assert!(error.to_string().contains("no-such-program"));

    let starts = scratch("starts");
    let error = connect(script(&format!(
        "echo >> '{starts}'; seq 50 >&2; printf 'KEY is missing' >&2; exit 4"
    )))
    .await;
    let error = error.unwrap_err().to_string();
    assert!(
        error.contains("exit status: 4")
            && error.ends_with("49\n50\nKEY is missing")
            && !error.contains("\n9\n"),
        "{error}"
    );
    assert_eq!(
        std::fs::read(starts).unwrap().len(),
        2,
        "once more, without the probe"
    );
}

#[tokio::test]
async fn a_server_that_dies_of_the_probe_is_started_anew() {
    let old = script(
        r#"read -r line; case "$line" in *discover*) exit 1;; esac; { printf '%s\n' "$line"; cat; } | "$0""#,
    );
    let client = connect(old).await.unwrap();
    assert_eq!(client.version(), Some(ProtocolVersion::V2025_11_25));
    assert_eq!(text(client.call_tool("fill", [("amount", 1)])).await, "x");
}

#[tokio::test]
async fn a_server_that_dies_is_started_anew_and_its_own_children_end() {
    let client = connect(Command::new(LAB)).await.unwrap();
    let mut changes = client
        .subscribe(SubscriptionFilter::new().with_tools_list_changed(true))
        .await
        .unwrap();
    let (first, orphan) = (
        text(client.call_tool("pid", NONE)).await,
        text(client.call_tool("spawn", NONE)).await,
    );
    let error = client.call_tool("exit", NONE).await.unwrap_err();
    assert!(error == CallError::Closed && error.may_have_run());
    assert_ne!(text(client.call_tool("pid", NONE)).await, first);
    assert!(matches!(
        changes.next().await,
        Some(Err(NotificationError::Missed { .. }))
    ));
    assert!(!is_running(&orphan) && !is_running(&first));
}

#[tokio::test]
async fn a_death_is_noticed_although_another_process_holds_the_output() {
    let client = connect(script(r#"sleep 600 & exec "$0""#)).await.unwrap();
    assert_eq!(client.call_tool("exit", NONE).await, Err(CallError::Closed));
}

#[tokio::test]
async fn a_server_that_keeps_dying_is_started_only_for_a_new_call() {
    let (broken, starts) = (scratch("broken"), scratch("tries"));
    let client = connect(script(&format!(
        r#"echo >> '{starts}'; [ -e '{broken}' ] || exec "$0""#
    )))
    .await
    .unwrap();
    let mut changes = client
        .subscribe(SubscriptionFilter::new().with_tools_list_changed(true))
        .await
        .unwrap();
    std::fs::write(&broken, "").unwrap();
    client.call_tool("exit", NONE).await.unwrap_err();
    assert!(matches!(
        changes.next().await,
        Some(Err(NotificationError::Failed(_)))
    ));
    std::fs::remove_file(broken).unwrap();
    assert_eq!(text(client.call_tool("fill", [("amount", 1)])).await, "x");
    assert_eq!(std::fs::read(starts).unwrap().len(), 4);
}

#[tokio::test]
async fn the_end_goes_from_the_input_to_sigterm_to_sigkill() {
    let (polite, slow) = (scratch("polite"), scratch("slow"));
    let scripts = [
        format!(r#""$0"; sleep 0.2; echo by itself > '{polite}'"#),
        format!(r#"trap "echo by SIGTERM > '{slow}'; exit" TERM; "$0"; sleep 600 & wait"#),
        r#"trap '' TERM; "$0"; sleep 600"#.to_owned(),
    ];
    let ends = scripts.iter().map(async |text_of| {
        let client = connect(script(text_of)).await.unwrap();
        let grandchild = text(client.call_tool("spawn", NONE)).await;
        assert!(is_running(&grandchild));
        client.close().await;
        eventually("its child has ended", || !is_running(&grandchild)).await;
    });
    futures_util::future::join_all(ends).await;
    assert_eq!(std::fs::read_to_string(polite).unwrap(), "by itself\n");
    assert_eq!(std::fs::read_to_string(slow).unwrap(), "by SIGTERM\n");
}

#[test]
fn a_runtime_that_ends_takes_its_servers_with_it_in_order() {
    let farewell = scratch("farewell");
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let client = runtime
        .block_on(connect(script(&format!(r#""$0"; echo > '{farewell}'"#))))
        .unwrap();
    let grandchild = runtime.block_on(text(client.call_tool("spawn", NONE)));
    drop(runtime);
    assert!(!is_running(&grandchild) && std::fs::exists(farewell).unwrap());
    let later = tokio::runtime::Runtime::new().unwrap();
    assert_eq!(later.block_on(client.list_tools()), Err(CallError::NotSent));
}

#[tokio::test]
async fn the_last_words_of_a_server_are_read_although_a_reader_has_stopped() {
    let client = connect(script(
        r#"read -r _; echo '{"jsonrpc":"2.0","id":1,"result":{"supportedVersions":["2026-07-28"],"capabilities":{}}}'
        read -r _; yes '{"jsonrpc":"2.0","method":"x"}' | head -n 1100
        echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[]}}'"#,
    ));
    let client = client.await.unwrap();
    let _stopped = client.notifications();
    assert_eq!(client.list_tools().await, Ok(Vec::new()));
}

#[tokio::test]
async fn a_call_for_which_no_server_could_be_started_has_not_run() {
    let program = scratch("program");
    std::os::unix::fs::symlink(LAB, &program).unwrap();
    let client = connect(Command::new(&program)).await.unwrap();
    std::fs::remove_file(program).unwrap();
    client.call_tool("exit", NONE).await.unwrap_err();
    for _ in 0..4 {
        assert_eq!(client.list_tools().await, Err(CallError::NotSent));
    }
}

#[test]
fn a_shutdown_waits_until_a_slow_client_has_all() {
    let mut server = Command::new(LAB)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = server.stdin.take().unwrap();
    input
        .write_all(
            (call_line(1, "fill", r#"{"amount":100000}"#) + &call_line(2, "stop", "{}")).as_bytes(),
        )
        .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(500));
    let output = server.wait_with_output().unwrap().stdout;
    assert!(output.len() > 100_000 && output.ends_with(b"}\n"));
}

#[tokio::test]
async fn a_server_whose_output_is_closed_ends_with_its_next_message() {
    let mut server = Command::new(LAB)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(server.stdout.take());
    server
        .stdin
        .as_mut()
        .unwrap()
        .write_all(call_line(1, "hang", "{}").as_bytes())
        .unwrap();
    eventually("it has ended", || server.try_wait().unwrap().is_some()).await;
    assert!(server.wait().unwrap().success());
}

//! The server on a pair of streams, as a client that writes bytes sees it.

use std::io;
use std::time::Duration;

use mcp_wire::Decoder;
use mcp_wire::bridge::Limits;
use mcp_wire_tests::lab::{self, Lab};
use mcp_wire_tokio::Server;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use crate::support::*;

fn limited(limits: Limits) -> Server<Lab> {
    lab::builder().with_limits(limits).build().unwrap()
}

async fn responses(server: &Server<Lab>, input: impl AsRef<[u8]>) -> Vec<Value> {
    let mut output = Vec::new();
    server.serve("", input.as_ref(), &mut output).await.unwrap();
    let lines = std::str::from_utf8(&output).unwrap().lines();
    let messages = lines.map(|it| serde_json::from_str::<Value>(it).unwrap());
    messages.filter(|it| it.get("method").is_none()).collect()
}

/// The client's two ends.
fn serving(server: &Server<Lab>) -> (DuplexStream, DuplexStream, JoinHandle<io::Result<()>>) {
    let ((to_server, input), (output, from_server)) = (duplex(4096), duplex(4096));
    let server = server.clone();
    let task = tokio::spawn(async move { server.serve("", input, output).await });
    (to_server, from_server, task)
}

#[tokio::test(start_paused = true)]
async fn what_is_in_flight_is_answered_when_the_input_ends() {
    let input = call_line(1, "sleep", r#"{"amount":5000}"#) + &call_line(2, "hang", "{}");
    let responses = responses(&limited(Limits::new()), input).await;
    assert_eq!(responses[0]["result"]["content"][0]["text"], "slept");
    assert_eq!(responses[1]["error"]["code"], -32603);
}

#[tokio::test(start_paused = true)]
async fn a_form_that_nobody_can_answer_does_not_delay_the_end() {
    let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ask"}}"#;
    let start = Instant::now();
    let responses = responses(&limited(Limits::new()), format!("{INITIALIZE}\n{call}\n")).await;
    assert!(
        responses[1]["error"]["message"]
            .as_str()
            .unwrap()
            .contains("closed its stream")
    );
    assert_eq!(start.elapsed(), Duration::ZERO);
}

#[tokio::test]
async fn lines_are_read_as_people_save_them() {
    let line = |id| call_line(id, "greet", r#"{"name":"Zoë"}"#);
    let text = format!("\u{feff}{}\r\n\n  \n{}", line(1).trim_end(), line(2));
    let input = [
        text.as_bytes(),
        b"\xff\xfe\n",
        line(3).trim_end().as_bytes(),
    ]
    .concat();
    let responses = responses(&limited(Limits::new()), input).await;
    let greeted = responses
        .iter()
        .filter(|it| it["result"]["content"][0]["text"] == "Hello, Zoë!");
    assert_eq!(
        Vec::from_iter(greeted.map(|it| it["id"].clone())),
        [1, 2, 3]
    );
    assert_eq!(responses.len(), 4);
}

#[tokio::test]
async fn a_line_past_the_limit_is_refused_under_its_id_and_the_next_is_served() {
    let server = limited(Limits::new().with_decoder(Decoder::new().with_max_bytes(1000)));
    let long = format!(
        r#"{{"jsonrpc":"2.0","method":"tools/call","params":{{"name":"{}"}},"id":7}}"#,
        "x".repeat(3 << 20)
    );
    let responses = responses(
        &server,
        long + "\n" + &call_line(8, "fill", r#"{"amount":1}"#),
    )
    .await;
    assert_eq!(
        (&responses[0]["id"], &responses[0]["error"]["code"]),
        (&json!(7), &json!(-32600))
    );
    assert_eq!(responses[1]["result"]["content"][0]["text"], "x");
}

#[tokio::test(start_paused = true)]
async fn a_burst_past_the_limit_of_requests_waits_its_turn() {
    let input = String::from_iter((0..100).map(|id| call_line(id, "sleep", r#"{"amount":500}"#)));
    let responses = responses(&limited(Limits::new().with_max_requests(4)), input).await;
    assert_eq!(
        responses
            .iter()
            .filter(|it| it.get("result").is_some())
            .count(),
        100
    );
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_is_read_although_the_handlers_are_full() {
    let server = limited(Limits::new().with_max_requests(2));
    let (mut input, _output, _task) = serving(&server);
    let cancel = r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#;
    let lines = String::from_iter((1..=3).map(|id| call_line(id, "hang", "{}"))) + cancel + "\n";
    input.write_all(lines.as_bytes()).await.unwrap();
    sleep(Duration::from_secs(2)).await;
    assert_eq!(server.state().hanging(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_slow_reader_gets_every_response() {
    let server = limited(
        Limits::new()
            .with_max_unsent_bytes(1 << 20)
            .with_max_requests(4),
    );
    let (mut input, output, task) = serving(&server);
    let calls = String::from_iter((0..100).map(|id| call_line(id, "fill", r#"{"amount":100000}"#)));
    tokio::spawn(async move { input.write_all(calls.as_bytes()).await });
    let (mut lines, mut count) = (BufReader::new(output).lines(), 0);
    while let Some(line) = lines.next_line().await.unwrap() {
        assert!(line.len() > 100_000, "{line}");
        count += 1;
        sleep(Duration::from_millis(100)).await;
    }
    assert_eq!(count, 100);
    task.await.unwrap().unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_client_that_never_reads_is_given_up_once_its_input_has_ended() {
    let server = limited(Limits::new());
    let (mut input, _output, task) = serving(&server);
    input
        .write_all(call_line(1, "fill", r#"{"amount":100000}"#).as_bytes())
        .await
        .unwrap();
    sleep(Duration::from_secs(3600)).await;
    assert!(!task.is_finished());
    drop(input);
    assert_eq!(
        task.await.unwrap().unwrap_err().kind(),
        io::ErrorKind::TimedOut
    );
}

#[tokio::test]
async fn a_client_that_leaves_cancels_its_calls_and_so_does_a_dropped_connection() {
    let server = limited(Limits::new());
    for has_left in [true, false] {
        let (mut input, output, task) = serving(&server);
        input
            .write_all(call_line(1, "flood", "{}").as_bytes())
            .await
            .unwrap();
        eventually("it runs", || server.state().hanging() == 1).await;
        if has_left {
            drop(output);
            task.await.unwrap().unwrap();
        } else {
            task.abort();
        }
        eventually("it is dropped", || server.state().hanging() == 0).await;
    }
}

//! One server and its clients through many calls and all kinds of mishap. Nothing may be left of them.
//!
//! `MCP_WIRE_SOAK_CALLS` sets the number of calls. It counts the process's heap, tasks, descriptors and
//! children, so it is a program of its own.
#![cfg(target_os = "linux")]

#[allow(dead_code)]
#[path = "runtime/support.rs"]
mod support;

use std::alloc::System;
use std::process::Command;
use std::time::Duration;

use cap::Cap;
use futures_util::future::join_all;
use mcp_wire::bridge::{CallError, Limits};
use mcp_wire::streamable::EndpointLimits;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::lab::{self, Lab};
use mcp_wire_tokio::{Client, HttpOptions, Server};
use tokio::io::{AsyncWriteExt, duplex};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};

use support::*;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const ROUNDS: usize = 8;
const AT_ONCE: usize = 4;

/// For tables and pools of connections that have yet to reach their size after the first rounds.
const SLACK_BYTES: usize = 200 << 10;

/// Tasks, descriptors and child processes.
fn resources() -> [usize; 3] {
    let entries = |folder| {
        std::fs::read_dir(folder)
            .unwrap()
            .map(|it| it.unwrap().path())
    };
    let parent = format!("\nPPid:\t{}\n", std::process::id());
    let is_child = |it: &std::path::PathBuf| {
        std::fs::read_to_string(it.join("status")).is_ok_and(|it| it.contains(&parent))
    };
    let tasks = Handle::current().metrics().num_alive_tasks();
    [
        tasks,
        entries("/proc/self/fd").count(),
        entries("/proc").filter(is_child).count(),
    ]
}

async fn call(client: &Client, index: usize) {
    match index % 50 {
        0 => assert_eq!(
            server_error(client.call_tool("panic", NONE).await).code,
            -32603
        ),
        1 => {
            let (running, mut runs) = tokio::sync::mpsc::channel(1);
            tokio::select! {
                outcome = client.call_tool("hang", NONE).on_progress(move |_| running.try_send(()).unwrap()) => panic!("{outcome:?}"),
                _ = runs.recv() => {}
            }
        }
        2 => assert_eq!(text(client.call_tool("ask", NONE)).await, r#"Ada for """#),
        3 => assert_eq!(
            text(
                client
                    .call_tool("count", [("amount", 2)])
                    .on_progress(|_| {})
            )
            .await,
            "counted"
        ),
        4 => drop(
            client
                .subscribe(SubscriptionFilter::new().with_tools_list_changed(true))
                .await
                .unwrap(),
        ),
        // So early, a legacy cancellation over HTTP can overtake its call, which must then end by itself.
        5 => drop(
            timeout(
                Duration::from_millis(1),
                client.call_tool("sleep", [("amount", 20)]),
            )
            .await,
        ),
        _ => assert_eq!(
            text(client.call_tool("greet", [("name", "Ada")])).await,
            "Hello, Ada!"
        ),
    }
}

async fn kill(child: &Client) {
    let (pid, grandchild) = (
        text(child.call_tool("pid", NONE)).await,
        text(child.call_tool("spawn", NONE)).await,
    );
    let killing = async {
        child.ping(Duration::from_secs(60)).await.unwrap();
        Command::new("sh")
            .args(["-c", &format!("kill -KILL {pid}")])
            .status()
            .unwrap();
    };
    let (outcome, ()) = tokio::join!(biased; child.call_tool("hang", NONE), killing);
    assert_eq!(outcome, Err(CallError::Closed));
    assert_ne!(text(child.call_tool("pid", NONE)).await, pid);
    assert!(!is_running(&grandchild));
}

/// Clients that hang up at any point, leave a session behind or stop reading.
async fn misbehave(server: &Server<Lab>, address: &str) {
    let post = |headers: &str, body: &str| {
        let length = body.len();
        format!(
            "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
        )
    };
    let call = |tool| {
        let headers = format!(
            "mcp-protocol-version: 2026-07-28\r\nmcp-method: tools/call\r\nmcp-name: {tool}\r\n"
        );
        post(&headers, &call_line(1, tool, "{}"))
    };
    let send = async |bytes: &[u8]| {
        let mut socket = TcpStream::connect(address).await.unwrap();
        socket.write_all(bytes).await.unwrap();
        socket
    };
    for request in [call("hang"), post("", INITIALIZE)] {
        for cut in (0..10).map(|it| request.len().min(request.len() * it / 5)) {
            let _socket = send(&request.as_bytes()[..cut]).await;
            sleep(Duration::from_millis(2)).await;
        }
    }
    eventually("no call hangs", || server.state().hanging() == 0).await;

    let _deaf = send(call("flood").as_bytes()).await;
    eventually("the flood has begun", || server.state().hanging() == 1).await;
    let ((mut input, theirs), (output, _unread)) = (duplex(4096), duplex(4096));
    input
        .write_all(call_line(1, "flood", "{}").as_bytes())
        .await
        .unwrap();
    drop(input);
    server.serve("", theirs, output).await.unwrap_err();
    eventually("both floods have ended", || server.state().hanging() == 0).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nothing_grows_and_nothing_is_left() {
    let calls =
        std::env::var("MCP_WIRE_SOAK_CALLS").map_or(16_000, |it| it.parse::<usize>().unwrap());
    // The first child process makes tokio open what it needs to wait for any.
    tokio::process::Command::new("true").status().await.unwrap();
    let at_first = resources();

    let limits = Limits::new().with_shutdown_grace(Duration::from_millis(100));
    let server = lab::builder().with_limits(limits).build().unwrap();
    let moment = Duration::from_millis(300);
    let limits = EndpointLimits::new()
        .with_idle_timeout(moment)
        .with_replay_timeout(moment);
    let service = server
        .http_service(HttpOptions::new().with_limits(limits))
        .unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let listener = axum::serve::ListenerExt::tap_io(listener, |it| it.set_nodelay(true).unwrap());
    let serving = tokio::spawn(
        axum::serve(listener, axum::Router::new().route_service("/mcp", service)).into_future(),
    );

    let builder = |version| speaking(version).with_questions(as_ada);
    let child = builder(&ERAS[0]).connect_child(Command::new(env!("CARGO_BIN_EXE_lab-server")));
    let mut clients = vec![child.await.unwrap()];
    for version in &ERAS {
        clients.push(builder(version).connect_in_memory(&server).await.unwrap());
        clients.push(
            builder(version)
                .connect_url(&format!("http://{address}/mcp"))
                .await
                .unwrap(),
        );
    }

    let (mut heaps, each) = (
        Vec::with_capacity(ROUNDS),
        calls.div_ceil(ROUNDS * clients.len() * AT_ONCE),
    );
    for _ in 0..ROUNDS {
        let callers = clients
            .iter()
            .cycle()
            .take(clients.len() * AT_ONCE)
            .cloned()
            .map(|client| {
                tokio::spawn(async move {
                    for index in 0..each {
                        call(&client, index).await;
                    }
                })
            });
        join_all(callers).await.into_iter().for_each(Result::unwrap);
        tokio::join!(kill(&clients[0]), misbehave(&server, &address));
        sleep(moment).await;
        heaps.push(HEAP.allocated());
        println!(
            "heap {} KiB; tasks, descriptors and children {:?}",
            HEAP.allocated() >> 10,
            resources()
        );
    }
    let (early, late) = (
        heaps[..3].iter().max().unwrap(),
        heaps[ROUNDS - 2..].iter().min().unwrap(),
    );
    assert!(
        *late <= early + SLACK_BYTES,
        "the heap has grown: {heaps:?}"
    );

    join_all(clients.iter().map(Client::close)).await;
    server.shut_down().await;
    serving.abort();
    drop((clients, server));
    timeout(
        Duration::from_secs(20),
        eventually("nothing is left", || resources() == at_first),
    )
    .await
    .ok();
    assert_eq!(resources(), at_first);
}

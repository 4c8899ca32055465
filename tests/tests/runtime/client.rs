//! The client's calls, questions and end.

use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use futures_util::future::{FutureExt, TryFutureExt, join, try_join_all};
use mcp_wire::bridge::{CallError, Limits};
use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::lab;
use mcp_wire_tokio::{ConnectError, Server};
use tokio::io::{copy_bidirectional, duplex, split};
use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};

use crate::support::*;

#[tokio::test]
async fn progress_and_logs_reach_their_own_call_in_order() {
    let server = lab::builder().build().unwrap();
    let url = listen(router(&server)).await;
    let mut clients = Vec::new();
    for version in &ERAS {
        clients.push(joined(&server, version).await);
        clients.push(speaking(version).connect_url(&url).await.unwrap());
    }
    for client in clients {
        let (mut all, (progress, reports), (logs, entries)) =
            (client.notifications(), channel(), channel());
        let (other, others) = channel();
        let long = (client.call_tool("count", [("amount", 2000)]))
            .on_progress(move |it| progress.send(it.progress as u32).unwrap())
            .on_log(LoggingLevel::Info, move |it| {
                logs.send(it.data.to_string()).unwrap()
            });
        assert_eq!(text(long).await, "counted");
        assert!(reports.try_iter().eq(1..=2000));
        assert!(entries.try_iter().eq((1..=2000).map(|it| it.to_string())));
        assert!(all.next().await.unwrap().is_err(), "it has not read 4,000");
        assert!(all.next().await.unwrap().is_ok());

        let count = |amount: u32| {
            let other = other.clone();
            (client.call_tool("count", [("amount", amount)]))
                .on_progress(move |it| other.send((amount, it.total)).unwrap())
        };
        try_join_all([count(2), count(3)]).await.unwrap();
        let seen = Vec::from_iter(others.try_iter());
        assert!(
            seen.len() == 5
                && seen
                    .iter()
                    .all(|&(amount, total)| total == Some(amount.into()))
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_dropped_or_late_is_cancelled() {
    let server = lab::builder().build().unwrap();
    for version in &ERAS {
        let client = joined(&server, version).await;
        let call = tokio::spawn(client.call_tool("hang", NONE));
        eventually("it runs", || server.state().hanging() == 1).await;
        call.abort();
        eventually("it is dropped", || server.state().hanging() == 0).await;

        let limit = Duration::from_secs(3);
        assert_eq!(
            client.call_tool("hang", NONE).within(limit, None).await,
            Err(CallError::TimedOut(limit))
        );
        eventually("it is dropped", || server.state().hanging() == 0).await;
        client.ping(limit).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn calls_past_the_limit_wait_their_turn() {
    let server = lab::builder().build().unwrap();
    let client = speaking(&PROTOCOL_VERSION).with_limits(Limits::new().with_max_requests(4));
    let client = client.connect_in_memory(&server).await.unwrap();
    let start = tokio::time::Instant::now();
    try_join_all((0..12).map(|_| client.call_tool("sleep", [("amount", 1000)])))
        .await
        .unwrap();
    assert_eq!(start.elapsed().as_secs(), 3);
}

#[tokio::test]
async fn questions_and_roots_are_answered_in_both_eras() {
    let server = lab::builder().build().unwrap();
    for version in &ERAS {
        let builder = speaking(version)
            .with_questions(as_ada)
            .with_roots([Root::new("file:///a")]);
        let client = builder.connect_in_memory(&server).await.unwrap();
        assert_eq!(text(client.call_tool("ask", NONE)).await, r#"Ada for """#);
        assert_eq!(text(client.call_tool("roots", NONE)).await, "file:///a");
        client.set_roots([Root::new("file:///b")]);
        assert_eq!(text(client.call_tool("roots", NONE)).await, "file:///b");
    }
}

#[tokio::test]
async fn a_callback_that_fails_panics_or_answers_amiss_ends_only_its_call() {
    type Answer = fn() -> Result<InputResponse, RpcError>;
    let answers: [(Answer, &str); 3] = [
        (|| Err(RpcError::new(1, "Not now")), "Not now"),
        (|| std::panic::resume_unwind(Box::new(())), "panicked"),
        (|| Ok(ListRootsResult::new([]).into()), "does not answer"),
    ];
    let server = lab::builder().build().unwrap();
    for (answer, said) in answers {
        let builder = speaking(&PROTOCOL_VERSION).with_questions(move |_| async move { answer() });
        let client = builder.connect_in_memory(&server).await.unwrap();
        let error = client.call_tool("ask", NONE).await.unwrap_err();
        assert!(error.to_string().contains(said), "{error}");
        assert_eq!(text(client.call_tool("fill", [("amount", 1)])).await, "x");
    }
}

#[tokio::test(start_paused = true)]
async fn a_withdrawn_question_is_dropped() {
    let server = lab::builder().build().unwrap();
    for version in &ERAS {
        let open = Arc::new(());
        let held = Arc::downgrade(&open);
        let builder = speaking(version).with_questions(move |_| {
            let held = held.upgrade();
            async move {
                let _held = held;
                std::future::pending().await
            }
        });
        let client = builder.connect_in_memory(&server).await.unwrap();
        let call = tokio::spawn(
            client
                .call_tool("ask", NONE)
                .within(Duration::from_secs(1), None),
        );
        sleep(Duration::from_secs(60)).await;
        assert_eq!((Arc::strong_count(&open), call.is_finished()), (2, false));
        call.abort();
        eventually("the question is dropped", || Arc::strong_count(&open) == 1).await;
    }
}

#[tokio::test]
async fn every_page_is_listed() {
    let handle = async |request: RequestFromClient, _| {
        let cursor = request
            .as_list_prompts_request()
            .and_then(|it| it.params.cursor.clone());
        let page = ListPromptsResult::new([Prompt::new(cursor.as_deref().unwrap_or("first"))]);
        Ok(if cursor.is_none() {
            page.with_next_cursor("second")
        } else {
            page
        }
        .into())
    };
    let server = Server::builder("pages", "1")
        .with_capabilities(ServerCapabilities::new().with_prompts(ListChangedCapability::new()))
        .with_handler(handle)
        .build()
        .unwrap();
    let prompts = joined(&server, &PROTOCOL_VERSION)
        .await
        .list_prompts()
        .await
        .unwrap();
    assert_eq!(prompts, [Prompt::new("first"), Prompt::new("second")]);
}

#[tokio::test(start_paused = true)]
async fn closing_fails_the_calls_and_leaves_no_task() {
    let server = lab::builder().build().unwrap();
    let has_no_task = || Handle::current().metrics().num_alive_tasks() == 0;
    for version in &ERAS {
        let client = joined(&server, version).await;
        let (call, mut all) = (
            tokio::spawn(client.call_tool("hang", NONE)),
            client.notifications(),
        );
        eventually("it runs", || server.state().hanging() == 1).await;
        client.close().await;
        assert_eq!(call.await.unwrap(), Err(CallError::Closed));
        assert_eq!(client.list_tools().await, Err(CallError::NotSent));
        assert_eq!(all.next().await, None);
        drop(client);
        timeout(
            Duration::from_secs(1),
            eventually("no task is left", has_no_task),
        )
        .await
        .unwrap();

        let call = joined(&server, version)
            .await
            .call_tool("fill", [("amount", 1)]);
        assert_eq!(text(call).await, "x", "a call keeps its client");
        eventually("no task is left", has_no_task).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_ends_or_is_silent_fails_the_opening() {
    let opening = |outcome| match outcome {
        Err(ConnectError::Opening { error, .. }) => error,
        other => panic!("{other:?}"),
    };
    let ended = speaking(&PROTOCOL_VERSION).connect_streams(tokio::io::empty(), tokio::io::sink());
    assert_eq!(opening(ended.await), CallError::Closed);
    let (silent, _open) = tokio::io::duplex(64);
    let silent = speaking(&ERAS[1]).connect_streams(silent, tokio::io::sink());
    assert!(matches!(opening(silent.await), CallError::TimedOut(_)));
}

#[tokio::test(start_paused = true)]
async fn a_time_limit_holds_while_a_call_waits_its_turn() {
    let server = lab::builder().build().unwrap();
    let client = speaking(&PROTOCOL_VERSION).with_limits(Limits::new().with_max_requests(1));
    let client = client.connect_in_memory(&server).await.unwrap();
    let _stuck = tokio::spawn(client.call_tool("hang", NONE));
    eventually("it runs", || server.state().hanging() == 1).await;
    let limit = Duration::from_secs(1);
    assert_eq!(client.ping(limit).await, Err(CallError::TimedOut(limit)));
    assert_eq!(
        client.call_tool("hang", NONE).within(limit, None).await,
        Err(CallError::TimedOut(limit))
    );
}

#[tokio::test(start_paused = true)]
async fn the_wait_for_a_turn_counts_towards_the_time_limit() {
    let server = lab::builder().build().unwrap();
    let ((ours, mut near), (mut far, theirs)) = (duplex(1 << 16), duplex(1 << 16));
    let (input, output) = split(theirs);
    tokio::spawn(async move { server.serve("", input, output).await });
    let (input, output) = split(ours);
    let builder = speaking(&PROTOCOL_VERSION).with_limits(Limits::new().with_max_requests(1));
    // Nothing is passed on after the opening, so the server is silent even to a ping.
    let client = tokio::select! {
        client = builder.connect_streams(input, output) => client.unwrap(),
        ended = copy_bidirectional(&mut near, &mut far) => panic!("{ended:?}"),
    };

    let seconds = Duration::from_secs;
    let call = |timeout, hard_limit: Option<u64>| {
        let call = client.call_tool("hang", NONE);
        call.within(seconds(timeout), hard_limit.map(seconds))
            .map_ok(drop)
            .boxed()
    };
    for (second, limit, end) in [
        (call(10, None), 10, 10),
        (client.ping(seconds(10)).boxed(), 10, 10),
        (call(10, Some(12)), 12, 12),
        (call(10, Some(60)), 10, 16),
        (call(10, Some(3)), 3, 3),
    ] {
        let start = tokio::time::Instant::now();
        let second = second.map(|outcome| (outcome, start.elapsed().as_secs()));
        let (_, ended) = join(call(6, None), second).await;
        assert_eq!(ended, (Err(CallError::TimedOut(seconds(limit))), end));
    }
}

#[test]
fn what_a_user_keeps_can_be_shared_between_tasks() {
    use mcp_wire_tokio::*;
    fn shared<T: Send + Sync + std::fmt::Debug + 'static>() {}
    shared::<(
        Client,
        Call<'static, CallToolResult>,
        Notifications,
        Subscription,
        ConnectError,
    )>();
    shared::<(
        Server,
        Context,
        ToolContext,
        HttpService,
        HttpBody,
        RegistrationError,
    )>();
}

#[tokio::test]
async fn a_callback_may_borrow() {
    let (client, mut reports) = (
        joined(&lab::builder().build().unwrap(), &PROTOCOL_VERSION).await,
        0,
    );
    client
        .call_tool("count", [("amount", 3)])
        .on_progress(|_| reports += 1)
        .await
        .unwrap();
    assert_eq!(reports, 3);
}

#[tokio::test]
async fn a_mistyped_revision_is_named_on_both_sides() {
    let (server, mistyped) = (
        lab::builder().build().unwrap(),
        ProtocolVersion::from("2025-11-05"),
    );
    let error = speaking(&mistyped)
        .connect_in_memory(&server)
        .await
        .unwrap_err();
    assert!(
        error.to_string().contains(r#"no revision "2025-11-05""#),
        "{error}"
    );
    let error = lab::builder().with_versions(&[]).build().unwrap_err();
    assert!(error.to_string().contains("names no revision"), "{error}");
}

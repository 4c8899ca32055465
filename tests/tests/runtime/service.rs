//! The service under axum.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use mcp_wire::bridge::Limits;
use mcp_wire::streamable::EndpointLimits;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::lab::{self, Lab, Nothing};
use mcp_wire_tokio::{CallerName, HttpOptions, Server};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::subscriptions::{update, uri_in, watchable, watching};
use crate::support::*;

#[derive(Clone)]
struct Token(String);

/// A token is its user's name, a dot and anything. One that ends in `!` has expired.
pub async fn authenticate(mut request: Request, next: Next) -> Response {
    let header = request
        .headers()
        .get("authorization")
        .map(|it| it.to_str().unwrap());
    let token = header
        .and_then(|it| it.strip_prefix("Bearer "))
        .filter(|it| !it.ends_with('!'));
    let Some(token) = token.map(str::to_owned) else {
        return (
            StatusCode::UNAUTHORIZED,
            [("www-authenticate", r#"Bearer scope="lab""#)],
        )
            .into_response();
    };
    request
        .extensions_mut()
        .insert(CallerName::new(token.split('.').next().unwrap()));
    request.extensions_mut().insert(Token(token));
    next.run(request).await
}

fn post(url: &str, body: impl Into<reqwest::Body>) -> reqwest::RequestBuilder {
    reqwest::Client::builder()
        .tls_certs_only([])
        .build()
        .unwrap()
        .post(url)
        .header("content-type", "application/json")
        .body(body)
}

fn post_call(url: &str, tool: &str, arguments: &str) -> reqwest::RequestBuilder {
    (post(url, call_line(1, tool, arguments)).header("mcp-protocol-version", "2026-07-28"))
        .header("mcp-method", "tools/call")
        .header("mcp-name", tool)
}

#[tokio::test]
async fn the_caller_and_the_extensions_reach_each_round_of_a_call() {
    let token = async |Nothing {},
                       context: mcp_wire_tokio::ToolContext<_>|
           -> Result<CallToolOutcome, RpcError> {
        let Token(token) = context.http_extension().unwrap();
        context.release_connection();
        Ok(
            match context.params().input_response::<ElicitResult>("go")? {
                Some(_) => CallToolResult::text(token).into(),
                None => (InputRequiredResult::new())
                    .with_input_request("go", ElicitRequest::form("Go?", ElicitFormSchema::empty()))
                    .into(),
            },
        )
    };
    let server = watchable().with_tool("token", token).build().unwrap();
    let url = listen(router(&server).layer(from_fn(authenticate))).await;
    for version in &ERAS {
        let connect = |token| {
            speaking(version)
                .with_questions(as_ada)
                .with_bearer_token(token)
                .connect_url(&url)
        };
        let (ada, bob) = tokio::try_join!(connect("ada.1"), connect("bob.2")).unwrap();
        assert_eq!(text(ada.call_tool("ask", NONE)).await, r#"Ada for "ada""#);
        assert_eq!(text(bob.call_tool("token", NONE)).await, "bob.2");

        let (mut adas, mut bobs) = tokio::try_join!(
            ada.subscribe(watching("a:b")),
            bob.subscribe(watching("a:b"))
        )
        .unwrap();
        server.broadcast_to(["ada", "eve"], update("a:b/private"));
        server.broadcast(update("a:b/public"));
        assert_eq!(uri_in(adas.next().await), "a:b/private");
        assert_eq!(uri_in(bobs.next().await), "a:b/public");
    }
}

#[tokio::test]
async fn a_session_serves_only_its_caller_and_any_replica_with_the_key() {
    let mut urls = Vec::new();
    for _ in 0..2 {
        let options = HttpOptions::new().with_sealed_sessions(StateKey::new(&[1; 32]));
        let service = lab::builder()
            .build()
            .unwrap()
            .http_service(options)
            .unwrap();
        urls.push(
            listen(
                axum::Router::new()
                    .route_service("/mcp", service)
                    .layer(from_fn(authenticate)),
            )
            .await,
        );
    }
    let opened = post(&urls[0], INITIALIZE)
        .bearer_auth("ada.1")
        .send()
        .await
        .unwrap();
    for (url, token, status) in [
        (0, "ada.2", 200),
        (0, "bob.1", 404),
        (1, "ada.1", 200),
        (1, "bob.1", 404),
    ] {
        let list = post(
            &urls[url],
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#,
        )
        .bearer_auth(token);
        let list = list.header("mcp-session-id", &opened.headers()["mcp-session-id"]);
        assert_eq!(list.send().await.unwrap().status(), status);
    }
}

#[tokio::test]
async fn the_options_reach_the_endpoint() {
    let options = (HttpOptions::new()
        .with_allowed_hosts(["mcp.test"])
        .with_allowed_origins(["https://app.test"]))
    .with_limits(EndpointLimits::new().with_max_body_bytes(1000))
    .without_sessions();
    let service = lab::builder()
        .build()
        .unwrap()
        .http_service(options)
        .unwrap();
    let url = listen(axum::Router::new().route_service("/mcp", service)).await;
    for (name, value, status) in [
        ("host", "mcp.test", 200),
        ("host", "other.test", 403),
        ("origin", "https://app.test", 200),
        ("origin", "https://other.test", 403),
    ] {
        let response = post(&url, INITIALIZE)
            .header(name, value)
            .send()
            .await
            .unwrap();
        assert_eq!(response.status(), status);
        assert!(!response.headers().contains_key("mcp-session-id"));
    }
    assert_eq!(
        post(&url, " ".repeat(1001)).send().await.unwrap().status(),
        413
    );
}

#[tokio::test]
async fn mirrored_headers_follow_the_tools() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Routing {
        #[schemars(extend("x-mcp-header" = "Region"))]
        region: String,
    }
    let route = async |Routing { region }, _| region;
    let server = lab::builder().with_tool("early", route).build().unwrap();
    let url = listen(router(&server)).await;
    server.add_tool("late", route).unwrap();
    let client = speaking(&PROTOCOL_VERSION).connect_url(&url).await.unwrap();
    for tool in ["early", "late"] {
        assert_eq!(
            text(client.call_tool(tool, [("region", "north")])).await,
            "north"
        );
        let forged =
            post_call(&url, tool, r#"{"region":"north"}"#).header("mcp-param-region", "south");
        assert_eq!(forged.send().await.unwrap().status(), 400);
    }
}

#[tokio::test]
async fn a_hang_up_a_dropped_call_and_a_client_that_does_not_read_each_end_the_handler() {
    let server = lab::builder().build().unwrap();
    let url = listen(router(&server)).await;
    let has = |count| {
        eventually("so many calls run", {
            let server = server.clone();
            move || server.state().hanging() == count
        })
    };

    let response = post_call(&url, "hang", "{}").send().await.unwrap();
    has(1).await;
    drop(response);
    has(0).await;

    let _unread = post_call(&url, "flood", "{}").send().await.unwrap();
    has(0).await;

    for version in &ERAS {
        let client = speaking(version).connect_url(&url).await.unwrap();
        let call = tokio::spawn(client.call_tool("hang", NONE));
        has(1).await;
        call.abort();
        has(0).await;
        let _call = tokio::spawn(client.call_tool("hang", NONE));
        has(1).await;
        client.close().await;
        has(0).await;
    }
}

#[tokio::test]
async fn a_body_that_breaks_off_gets_400() {
    let url = listen(router(&lab::builder().build().unwrap())).await;
    let address = url.split('/').nth(2).unwrap();
    let mut socket = tokio::net::TcpStream::connect(address).await.unwrap();
    let head = "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ntransfer-encoding: chunked\r\n\r\n1\r\n{\r\nno size\r\n";
    socket.write_all(head.as_bytes()).await.unwrap();
    let mut status = [0; 12];
    socket.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 400");
}

#[tokio::test]
async fn a_shutdown_waits_for_the_calls_in_flight_and_no_longer() {
    for version in &ERAS {
        let limits = Limits::new().with_shutdown_grace(Duration::from_secs(3600));
        let server = watchable().with_limits(limits).build().unwrap();
        let url = listen(router(&server)).await;
        let (asked, mut asking) = tokio::sync::mpsc::channel(1);
        let client = speaking(version).connect_url(&url).await.unwrap();
        let _changes = client.subscribe(watching("a:b")).await.unwrap();
        let wait = async |Nothing {}, context: mcp_wire_tokio::ToolContext<_>| {
            context.report_progress(1.0, None, None);
            tokio::time::sleep(Duration::from_millis(300)).await;
            "done"
        };
        server.add_tool("wait", wait).unwrap();
        let call = tokio::spawn(
            client
                .call_tool("wait", NONE)
                .on_progress(move |_| asked.try_send(()).unwrap()),
        );
        asking.recv().await;
        tokio::time::timeout(Duration::from_secs(60), server.shut_down())
            .await
            .unwrap();
        assert_eq!(call.await.unwrap().unwrap().all_text(), "done");
        assert_eq!(
            post_call(&url, "hang", "{}").send().await.unwrap().status(),
            503
        );
    }
}

#[tokio::test]
async fn the_drop_of_an_extension_may_use_the_server() {
    struct Presence(Server<Lab>, Arc<AtomicUsize>);
    impl Drop for Presence {
        fn drop(&mut self) {
            self.0.broadcast(update("a:b"));
            self.1.fetch_add(1, SeqCst);
        }
    }
    let (server, dropped) = (
        lab::builder().build().unwrap(),
        Arc::new(AtomicUsize::new(0)),
    );
    let (routes, count) = (router(&server), dropped.clone());
    let url = listen(
        routes.layer(from_fn(move |mut request: Request, next: Next| {
            request
                .extensions_mut()
                .insert(Arc::new(Presence(server.clone(), count.clone())));
            next.run(request)
        })),
    )
    .await;
    for tool in ["fill", "count"] {
        post_call(&url, tool, r#"{"amount":1}"#)
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap();
    }
    eventually("both are dropped", || dropped.load(SeqCst) == 2).await;
}

#[tokio::test]
async fn a_caller_who_is_disconnected_loses_all_that_is_open_and_may_come_back() {
    let server = watchable().build().unwrap();
    let url = listen(router(&server).layer(from_fn(authenticate))).await;
    for version in &ERAS {
        let connect = |token| speaking(version).with_bearer_token(token).connect_url(&url);
        let (ada, bob) = tokio::try_join!(connect("ada"), connect("bob")).unwrap();
        let (mut adas, mut bobs) = tokio::try_join!(
            ada.subscribe(watching("a:b")),
            bob.subscribe(watching("a:b"))
        )
        .unwrap();
        let [kept, cut] = [&ada, &bob].map(|it| tokio::spawn(it.call_tool("hang", NONE)));
        eventually("both run", || server.state().hanging() == 2).await;

        server.disconnect("bob");
        server.broadcast(update("a:b/1"));
        assert!(server_error(cut.await.unwrap()).message.contains("ended"));
        assert!(
            bobs.next().await.unwrap().is_err(),
            "it has failed, or is made anew"
        );
        assert_eq!(uri_in(adas.next().await), "a:b/1");
        eventually("only one runs", || server.state().hanging() == 1).await;

        let mut again = bob.subscribe(watching("a:c")).await.unwrap();
        server.broadcast(update("a:c"));
        assert_eq!(uri_in(again.next().await), "a:c");
        kept.abort();
        eventually("none runs", || server.state().hanging() == 0).await;
    }
}

#[test]
fn a_callers_name_can_be_read_and_be_a_key() {
    let names = std::collections::HashSet::from(["ada", "ada"].map(CallerName::new));
    assert!(names.iter().map(CallerName::as_str).eq(["ada"]));
}

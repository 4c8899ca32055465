//! The client on reqwest: credentials, redirects and failures.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use axum::http::HeaderMap;
use axum::middleware::from_fn;
use axum::response::Redirect;
use futures_util::future::try_join_all;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::lab;
use mcp_wire_tokio::{CallError, ConnectError, Limits};

use crate::service::authenticate;
use crate::support::*;

#[tokio::test]
async fn a_challenge_is_put_to_the_callback_once() {
    let url = listen(router(&lab::builder().build().unwrap()).layer(from_fn(authenticate))).await;
    for version in &ERAS {
        let asked = Arc::new(AtomicUsize::new(0));
        let count = Arc::clone(&asked);
        let builder = speaking(version)
            .with_questions(as_ada)
            .with_bearer_token("ada.old!")
            .with_challenges(move |challenge| {
                assert_eq!(
                    (challenge.status, challenge.scopes),
                    (401, vec!["lab".to_owned()])
                );
                count.fetch_add(1, SeqCst);
                async { Some("bob.new".to_owned()) }
            });
        let client = builder.connect_url(&url).await.unwrap();
        let results = try_join_all((0..5).map(|_| client.call_tool("ask", NONE)))
            .await
            .unwrap();
        assert!(results.iter().all(|it| it.all_text() == r#"Ada for "bob""#));
        assert_eq!(asked.load(SeqCst), 1);

        let refusing = [
            speaking(version),
            speaking(version).with_challenges(async |_| None),
            speaking(version).with_challenges(async |_| Some("a\nb".to_owned())),
            speaking(version).with_challenges(async |_| Some("still.old!".to_owned())),
            speaking(version).with_challenges(async |_| std::panic::resume_unwind(Box::new(()))),
        ];
        for builder in refusing {
            let error = builder.connect_url(&url).await.unwrap_err();
            let ConnectError::Opening {
                error: CallError::Http {
                    status: Some(401), ..
                },
                ..
            } = error
            else {
                panic!("{error:?}");
            };
        }
    }
}

#[tokio::test]
async fn own_headers_are_sent_and_never_to_another_origin() {
    let server = lab::builder().build().unwrap();
    let other = listen(router(&server)).await;
    let routes = router(&server)
        .route("/near", axum::routing::any(Redirect::temporary("/mcp")))
        .route("/far", axum::routing::any(Redirect::temporary(&other)))
        .layer(from_fn(authenticate));
    let url = listen(routes).await;
    let headers = HeaderMap::from_iter([(
        "authorization".parse().unwrap(),
        "Bearer ada".parse().unwrap(),
    )]);
    let builder = || {
        speaking(&PROTOCOL_VERSION)
            .with_headers(headers.clone())
            .with_reqwest(|it| it.no_proxy())
    };
    builder()
        .connect_url(&url.replace("mcp", "near"))
        .await
        .unwrap();
    let error = builder()
        .connect_url(&url.replace("mcp", "far"))
        .await
        .unwrap_err();
    assert!(error.to_string().contains("307"), "{error}");
}

#[tokio::test]
async fn what_keeps_a_client_from_its_server_is_named() {
    let error = speaking(&PROTOCOL_VERSION)
        .connect_url("ftp://localhost")
        .await
        .unwrap_err();
    assert!(
        matches!(error, ConnectError::Setup(_)) && error.to_string().contains("http"),
        "{error}"
    );

    // A port that is ours, and on which nothing listens.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/mcp?key=a-secret", socket.local_addr().unwrap());
    let error = speaking(&PROTOCOL_VERSION)
        .with_bearer_token("a\nb")
        .connect_url(&url)
        .await
        .unwrap_err();
    assert!(error.to_string().contains("token"), "{error}");
    let Err(ConnectError::Opening { error, .. }) =
        speaking(&PROTOCOL_VERSION).connect_url(&url).await
    else {
        panic!("it connected");
    };
    let said = error.to_string();
    assert!(
        !error.may_have_run() && said.contains("refused") && !said.contains("a-secret"),
        "{said}"
    );
}

#[tokio::test]
async fn a_callback_that_never_returns_is_given_up() {
    let url = listen(router(&lab::builder().build().unwrap()).layer(from_fn(authenticate))).await;
    let limits = Limits::new().with_input_timeout(Duration::from_millis(50));
    let builder = speaking(&PROTOCOL_VERSION)
        .with_limits(limits)
        .with_challenges(|_| std::future::pending());
    assert!(
        builder
            .connect_url(&url)
            .await
            .unwrap_err()
            .to_string()
            .contains("401")
    );
}

//! The client on reqwest: credentials, redirects, proxies, certificates and failures.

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
    let strayed = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&strayed);
    let note = move || async move { _ = count.fetch_add(1, SeqCst) };
    let other = listen(axum::Router::new().fallback(note)).await;
    let routes = router(&server)
        .route("/near", axum::routing::any(Redirect::temporary("/mcp")))
        .route("/far", axum::routing::any(Redirect::temporary(&other)))
        .layer(from_fn(authenticate));
    let url = listen(routes).await;
    let headers = HeaderMap::from_iter([(
        "authorization".parse().unwrap(),
        "Bearer ada".parse().unwrap(),
    )]);
    let builder = || speaking(&PROTOCOL_VERSION).with_headers(headers.clone());
    builder()
        .connect_url(&url.replace("mcp", "near"))
        .await
        .unwrap();
    let error = builder()
        .connect_url(&url.replace("mcp", "far"))
        .await
        .unwrap_err();
    assert!(error.to_string().contains("307"), "{error}");
    assert_eq!(strayed.load(SeqCst), 0);
}

#[tokio::test]
async fn requests_go_through_the_proxy() {
    // axum routes by the path alone, so the server can play the proxy.
    let proxy = listen(router(&lab::builder().build().unwrap())).await;
    // A port that is ours, and on which nothing listens.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/mcp", socket.local_addr().unwrap());
    let through = |proxy| {
        speaking(&PROTOCOL_VERSION)
            .with_proxy(proxy)
            .connect_url(&url)
    };
    through(proxy.trim_end_matches("/mcp")).await.unwrap();

    let unknown = proxy.replace("http://", "ftp://ada:a-secret@");
    for unusable in ["", "http://", &unknown] {
        let error = through(unusable).await.unwrap_err();
        let said = error.to_string();
        assert!(matches!(error, ConnectError::Setup(_)), "{said}");
        assert!(
            said.contains("proxy's URL") && !said.contains("a-secret"),
            "{said}"
        );
    }
}

/// Apple's verifier refuses a certificate that holds as long as rcgen's.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_certificate_is_trusted_only_when_it_is_given() {
    use tokio_rustls::{TlsAcceptor, rustls};

    let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![own.cert.der().clone()], own.signing_key.into());
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let plain = listen(router(&lab::builder().build().unwrap())).await;
    let plain = plain.replace("http://", "").replace("/mcp", "");
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}/mcp", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (handshake, plain) = (acceptor.accept(stream), plain.clone());
            tokio::spawn(async move {
                let mut outer = handshake.await?;
                let mut inner = tokio::net::TcpStream::connect(plain).await?;
                tokio::io::copy_bidirectional(&mut outer, &mut inner).await
            });
        }
    });

    let trusting = speaking(&PROTOCOL_VERSION).with_root_certificates(own.cert.pem().as_bytes());
    trusting.connect_url(&url).await.unwrap();
    let error = speaking(&PROTOCOL_VERSION)
        .connect_url(&url)
        .await
        .unwrap_err();
    assert!(error.to_string().contains("certificate"), "{error}");
}

#[tokio::test]
async fn unusable_certificates_are_named() {
    let url = listen(router(&lab::builder().build().unwrap())).await;
    let section = |it| format!("-----BEGIN CERTIFICATE-----\n{it}\n-----END CERTIFICATE-----\n");
    for (pem, words) in [
        ("ca.pem".to_owned(), "BEGIN CERTIFICATE"),
        (section("!!!!"), "malformed"),
        (section("AAAA"), "X.509"),
    ] {
        let builder = speaking(&PROTOCOL_VERSION).with_root_certificates(pem.as_bytes());
        let error = builder.connect_url(&url).await.unwrap_err();
        assert!(
            matches!(error, ConnectError::Setup(_)) && error.to_string().contains(words),
            "{error}"
        );
    }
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

use super::*;

fn ping(host: &mut Host) -> CallId {
    let now = host.now;
    host.session.ping(SECOND * 20, now)
}

#[test]
fn the_first_ping_opens_the_session_and_tells_of_the_server() {
    for version in REVISIONS {
        let mut host = Host::new(|it| it);
        assert_eq!(
            (
                host.session.server_info(),
                host.session.server_capabilities()
            ),
            (None, None)
        );
        let call = ping(&mut host);
        let capabilities = json!({"tools": {}});
        let mut said = if version == MODERN {
            discovery(capabilities)
        } else {
            welcome(version, capabilities)
        };
        said["instructions"] = json!("Be kind");
        if version == MODERN {
            host.serve("server/discover", said);
        } else {
            host.serve("server/discover", json!({}));
            host.serve("initialize", said);
            let ping = host.sent().pop().unwrap();
            host.read(response(&ping["id"], json!({})));
        }
        let (ended, result) = host.result();
        assert_eq!((ended, &result["instructions"]), (call, &json!("Be kind")));
        let session = &host.session;
        assert_eq!(session.server_info().unwrap().name, "server");
        assert!(session.server_capabilities().unwrap().tools.is_some());
        assert_eq!(session.instructions(), Some("Be kind"));
    }
}

#[test]
fn a_ping_always_reaches_the_server() {
    let mut host = Host::open(MODERN, |it| it.with_cache(1 << 20));
    let mut said = discovery(json!({"prompts": {}}));
    said["ttlMs"] = json!(60_000);
    host.ask("server/discover", json!({}));
    host.serve("server/discover", said.clone());
    host.result();
    assert!(
        host.session
            .server_capabilities()
            .unwrap()
            .prompts
            .is_some()
    );
    ping(&mut host);
    host.serve("server/discover", said);
    host.result();

    let mut host = Host::open(LATEST_LEGACY, |it| it);
    ping(&mut host);
    let sent = only(host.sent());
    assert_eq!(sent["method"], "ping");
    host.read(failure(&sent["id"], -32601));
    host.result();
}

#[test]
fn a_silent_server_fails_the_ping() {
    for version in ERAS {
        let mut host = Host::open(version, |it| it);
        let call = ping(&mut host);
        host.wait(SECOND * 20);
        assert_eq!(
            host.outcome(),
            (call, Err(CallError::TimedOut(SECOND * 20)))
        );
    }
}

#[test]
fn an_open_question_does_not_hide_a_silent_server() {
    let mut host = Host::asking(LATEST_LEGACY);
    host.read(elicit(1));
    host.questions();
    host.wait(SECOND);
    let call = ping(&mut host);
    assert_eq!(host.session.poll_timeout(), Some(host.now + SECOND * 20));
    host.wait(SECOND * 20);
    assert_eq!(
        host.outcome(),
        (call, Err(CallError::TimedOut(SECOND * 20)))
    );
}

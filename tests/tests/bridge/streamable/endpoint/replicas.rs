//! Sealed ids, with which any endpoint that has the key takes a session up.

use std::time::UNIX_EPOCH;

use super::*;

const KEY: u8 = 9;

/// Version 1 for `ada` under [`KEY`], made by another program from the format in the docs. It expires
/// at 1,800,000,600 seconds. Never change it: it must open in every release.
const STORED: &str = "s1.1800000600000.AAECAwQFBgcICQoLDA0ODw.eyJwcm90b2NvbFZlcnNpb24iOiIyMDI1LTA2LTE4IiwiY2FwYWJpbGl0aWVzIjp7ImVsaWNpdGF0aW9uIjp7fX0sImNsaWVudEluZm8iOnsibmFtZSI6InN0b3JlZCIsInZlcnNpb24iOiIyIn19.S-9WxkH0t4XJwpd-F2z64LVzs7VDh4giydikCxrDV0c";

const START: Duration = Duration::from_secs(1_800_000_000);
const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

/// One that is started this long after [`START`].
fn replica(key: u8, random: u8, later: Duration) -> Site {
    let now = Instant::now();
    let endpoint = Endpoint::new(template(), &[random; 32]).with_sealed_sessions(
        StateKey::new(&[key; 32]),
        UNIX_EPOCH + START + later,
        now,
    );
    Site {
        now,
        ..Site::of(endpoint)
    }
}

fn pair() -> [Site; 2] {
    [1, 2].map(|random| replica(KEY, random, Duration::ZERO))
}

/// Calls a tool in a session that `site` has yet to take up.
fn first_call(site: &mut Site, session: &str) -> (ExchangeId, CallId, Value) {
    let exchange = site.send(
        "POST",
        &[(SESSION, session)],
        request(0, "tools/call", tool_params()),
    );
    site.acknowledge();
    let (call, mut request, _) = site.request();
    (exchange, call, request["params"]["_meta"].take())
}

#[test]
fn a_stored_id_opens() {
    let mut site = replica(KEY, 1, 599 * SECOND);
    let (exchange, call, meta) = first_call(&mut site, STORED);
    assert!(meta[CAPABILITIES]["elicitation"].is_object());
    assert_eq!(
        meta["io.modelcontextprotocol/clientInfo"],
        json!({"name": "stored", "version": "2"})
    );
    site.respond(call, text("done"));
    assert_eq!(site.read(exchange).json(), response(0, text("done")));
    assert_eq!(replica(KEY, 1, 600 * SECOND).ping(STORED), 404);
}

#[test]
fn a_new_id_has_the_format_of_the_stored_one() {
    use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
    let mut hello = initialize("2025-06-18", json!({"elicitation": {}}));
    hello["params"]["clientInfo"] = json!({"name": "stored", "title": "Left out", "version": "2"});
    let got = replica(KEY, 1, Duration::ZERO).post("", hello);
    let parts = |id: &str| Vec::from_iter(id.split('.').map(str::to_owned));
    let (new, stored) = (parts(got.header(SESSION).unwrap()), parts(STORED));
    assert_eq!(
        new[..2],
        ["s1".to_owned(), (START + WEEK).as_millis().to_string()]
    );
    assert_eq!(
        (BASE64.decode(&new[2]).unwrap().len(), &new[3], new.len()),
        (16, &stored[3], 5)
    );
}

#[test]
fn another_replica_goes_on_with_the_version_the_forms_and_the_changes() {
    for version in &REVISIONS[..4] {
        let [mut first, mut second] = pair();
        let session = first.open(version);
        first.send(
            "POST",
            &[(SESSION, &session)],
            request(0, "tools/call", tool_params()),
        );
        let expected = first.request().1["params"]["_meta"].take();

        let (exchange, call, meta) = first_call(&mut second, &session);
        assert_eq!(meta, expected);
        second.respond(call, asking_for("roots/list", json!({})));
        let question = only(second.read(exchange).messages());
        second.post(&session, response(&question["id"], json!({"roots": []})));
        assert!(second.request().1["params"]["inputResponses"].is_object());

        let get = second.get(&session, "");
        second.announce();
        assert_eq!(second.read(get).messages(), [tools_changed()]);
        let has_batches = second.post(&session, json!([cancelled(5)])).status == 202;
        assert_eq!(has_batches, *version == BATCHING);
    }
}

#[test]
fn a_changed_id_another_caller_or_another_key_gets_404() {
    let [mut first, mut second] = pair();
    let session = first.open(LATEST_LEGACY);
    for place in 0..session.len() {
        let mut changed = session.clone().into_bytes();
        changed[place] = if changed[place] == b'1' { b'2' } else { b'1' };
        assert_eq!(
            second.ping(&String::from_utf8(changed).unwrap()),
            404,
            "{place}"
        );
    }
    assert_eq!(replica(KEY + 1, 1, Duration::ZERO).ping(&session), 404);
    assert_eq!(Site::new().ping(&session), 404);
    second.caller = Caller::new("eve", 0);
    assert_eq!((second.ping(&session), second.held()), (404, 0));
}

#[test]
fn an_idle_session_is_taken_up_again_until_its_id_expires() {
    let [mut site, _] = pair();
    let session = site.open(LATEST_LEGACY);
    site.wait(WEEK - SECOND);
    assert_eq!(site.held(), 0);
    let get = site.get(&session, "");
    site.wait(SECOND);
    assert!(site.read(get).is_over);
    assert_eq!((site.ping(&session), site.held()), (404, 0));
    assert_eq!(replica(KEY, 2, WEEK).ping(&session), 404);
}

#[test]
fn a_deleted_session_stays_ended_where_it_was_deleted() {
    let [mut first, second] = pair();
    let session = first.open(LATEST_LEGACY);
    for mut site in [first, second] {
        assert_eq!(site.fetch("DELETE", &[(SESSION, &session)], "").status, 204);
        assert_eq!((site.ping(&session), site.held()), (404, 0));
        assert_eq!(site.fetch("DELETE", &[(SESSION, &session)], "").status, 404);
    }
}

#[test]
fn what_is_too_large_for_a_header_stays_with_one_replica() {
    let [mut first, mut second] = pair();
    let got = first.post(
        "",
        initialize(
            LATEST_LEGACY,
            json!({"experimental": {"a": {"b": "x".repeat(2000)}}}),
        ),
    );
    let session = got.header(SESSION).unwrap();
    assert!(session.len() < 100);
    assert_eq!((first.ping(session), second.ping(session)), (200, 404));
}

#[test]
fn an_answer_or_an_event_id_from_one_replica_fits_nothing_on_another() {
    let [mut first, mut second] = pair();
    let session = first.open(LATEST_LEGACY);
    let (exchange, call) = first.call(&session, 0);
    first.respond(call, asking(&["who"], "first"));
    let (asked, get) = (first.read(exchange), first.get(&session, ""));

    let (_, call, _) = first_call(&mut second, &session);
    second.respond(call, asking(&["who"], "second"));
    second.post(&session, response(&only(asked.messages())["id"], ada()));
    assert_eq!(second.events(), []);
    let resumed = second.get(&session, &asked.last_id());
    assert_eq!(second.read(resumed).status, 410);
    let resumed = second.get(&session, &first.read(get).last_id());
    assert_eq!(second.read(resumed).status, 200);
}

#[test]
fn a_session_that_is_taken_up_counts_against_the_limit() {
    let [mut first, mut second] = pair();
    second.endpoint = second.endpoint.with_limits(LIMITS.with_max_sessions(1));
    let sessions = [(); 2].map(|()| first.open(LATEST_LEGACY));
    assert_eq!(sessions.map(|id| second.ping(&id)), [200, 503]);
}

#[test]
fn a_replica_that_lacks_the_sessions_version_does_not_take_it_up() {
    let endpoint = Endpoint::new(template().with_versions(&[LATEST_LEGACY.into()]), &[1; 32]);
    let endpoint = endpoint.with_sealed_sessions(
        StateKey::new(&[KEY; 32]),
        UNIX_EPOCH + START,
        Instant::now(),
    );
    assert_eq!(Site::of(endpoint).ping(STORED), 404);
}

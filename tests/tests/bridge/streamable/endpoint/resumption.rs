//! A legacy stream that breaks, and the client that comes back for the rest.

use std::collections::BTreeSet;

use super::*;

/// A call whose client has had one report, with the id of that.
fn broken_call(site: &mut Site, session: &str, id: u32) -> (CallId, String) {
    site.events();
    let (exchange, call) = site.call(session, id);
    site.progress(call, 1, "seen");
    let last = site.read(exchange).last_id();
    site.progress(call, 2, "lost on the way");
    site.hang_up(exchange);
    (call, last)
}

fn resume(site: &mut Site, session: &str, last: &str) -> Got {
    let exchange = site.get(session, last);
    site.read(exchange)
}

#[test]
fn a_call_goes_on_and_its_stream_is_resumed_with_nothing_of_another() {
    for version in &REVISIONS[..4] {
        let mut site = Site::new();
        let session = site.open(version);
        let [(call, last), (other, _)] = [1, 2].map(|id| broken_call(&mut site, &session, id));
        site.progress(other, 7, "");
        site.announce();
        site.progress(call, 3, "meanwhile");

        let exchange = site.get(&session, &last);
        let missed = site.read(exchange);
        let done = Vec::from_iter(
            missed
                .messages()
                .iter()
                .map(|it| it["params"]["progress"].as_f64()),
        );
        assert_eq!((done, missed.is_over), (vec![Some(2.0), Some(3.0)], false));
        site.respond(call, text("done"));
        let end = site.read(exchange);
        assert_eq!(
            (end.messages(), end.is_over),
            (vec![response(1, text("done"))], true)
        );

        // The response itself may be lost on the way.
        let again = resume(&mut site, &session, &missed.last_id());
        assert_eq!((again.messages(), again.is_over), (end.messages(), true));
        assert_eq!(resume(&mut site, &session, &end.last_id()).status, 204);
    }
}

#[test]
fn only_2025_11_25_is_primed_and_each_id_is_new() {
    let mut site = Site::new();
    let early = site.open("2025-06-18");
    let (exchange, call) = site.call(&early, 1);
    assert!(!site.endpoint.release_connection(call, site.now));
    site.wait(3 * SECOND);
    assert_eq!(site.read(exchange).body, ":\n");

    let session = site.open(LATEST_LEGACY);
    let (exchange, call) = site.call(&session, 1);
    assert!(site.endpoint.release_connection(call, site.now));
    let first = site.read(exchange);
    assert_eq!(
        (first.fields("data"), first.fields("retry"), first.is_over),
        (vec![""], vec!["1000"], true)
    );
    let second = resume(&mut site, &session, &first.last_id());
    site.respond(call, text("done"));
    let third = resume(&mut site, &session, &second.last_id());
    assert_eq!(third.messages(), [response(1, text("done"))]);
    let ids = BTreeSet::from_iter(
        [&first, &second, &third]
            .iter()
            .flat_map(|it| it.fields("id")),
    );
    assert_eq!(ids.len(), 4);
}

#[test]
fn a_form_waits_for_a_client_that_can_come_back_and_fails_a_call_whose_client_cannot() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let (call, last) = broken_call(&mut site, &session, 1);
    site.respond(call, asking(&["who"], "state"));
    let missed = resume(&mut site, &session, &last).messages();
    assert_eq!(
        methods(&missed),
        ["notifications/progress", "elicitation/create"]
    );

    let (exchange, call) = site.call(&session, 2);
    site.hang_up(exchange);
    assert_eq!(site.events(), []);
    site.respond(call, asking(&["who"], "state"));
    assert!(matches!(only(site.events()), ServerEvent::Abandoned { .. }));
}

#[test]
fn a_call_is_resumed_whole_or_not_at_all() {
    let mut site = Site::limited(
        LIMITS
            .with_max_replay_bytes(1000)
            .with_max_awaited_bytes(1000),
    );
    let session = site.open(LATEST_LEGACY);
    let (call, last) = broken_call(&mut site, &session, 1);
    (3..100).for_each(|done| site.progress(call, done, ""));
    assert!(site.held() < 20);
    resume(&mut site, &session, &last).assert_refused(410, "no longer kept");

    let (exchange, call) = site.call(&session, 2);
    site.endpoint.release_connection(call, site.now);
    let last = site.read(exchange).last_id();
    site.respond(call, text(&"x".repeat(5000)));
    assert_eq!(
        methods(&resume(&mut site, &session, &last).messages()),
        ["response"]
    );
}

#[test]
fn events_are_forgotten_after_two_minutes() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let at_rest = site.held();
    let (call, last) = broken_call(&mut site, &session, 1);
    site.respond(call, text("done"));
    site.wait(119 * SECOND);
    assert_eq!(resume(&mut site, &session, &last).messages().len(), 2);
    site.wait(SECOND);
    assert_eq!(site.held(), at_rest);
    assert_eq!(resume(&mut site, &session, &last).status, 410);
}

#[test]
fn an_id_of_another_session_or_of_nobody_gives_nothing() {
    let mut site = Site::new();
    let [one, other] = [(); 2].map(|()| site.open(LATEST_LEGACY));
    let [(_, last), _] = [&one, &other].map(|it| broken_call(&mut site, it, 1));
    assert_eq!(resume(&mut site, &other, &last).status, 410);
    assert_eq!(resume(&mut site, &one, &format!("{last}99999")).status, 410);
    for id in ["7", "a-b-c", "1-1-99999999999999999999999"] {
        resume(&mut site, &one, id).assert_refused(400, "Last-Event-ID");
    }
}

#[test]
fn the_get_stream_has_each_change_once_whenever_it_is_opened() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    site.announce();
    let first = site.get(&session, "");
    let early = site.read(first);
    assert_eq!(
        methods(&early.messages()),
        ["notifications/tools/list_changed"]
    );

    let second = site.get(&session, "");
    site.announce();
    let replaced = site.read(first);
    assert_eq!((replaced.messages().len(), replaced.is_over), (0, true));
    assert_eq!(site.read(second).messages().len(), 1);

    site.hang_up(second);
    site.announce();
    assert_eq!(
        resume(&mut site, &session, &early.last_id())
            .messages()
            .len(),
        2
    );
    site.wait(200 * SECOND);
    let late = resume(&mut site, &session, &early.last_id());
    assert_eq!(
        (late.status, late.messages().len(), late.is_over),
        (200, 0, false)
    );
}

#[test]
fn a_legacy_client_that_did_not_read_can_come_back() {
    let mut site = Site::limited(LIMITS.with_max_unread_bytes(500));
    let session = site.open(LATEST_LEGACY);
    let (exchange, call) = site.call(&session, 1);
    site.progress(call, 1, "");
    let last = site.read(exchange).last_id();
    (2..=20).for_each(|done| site.progress(call, done, ""));
    assert!(matches!(
        only(site.events()),
        ServerEvent::Overflowed { .. }
    ));
    assert!(site.read(exchange).is_over);
    assert_eq!(resume(&mut site, &session, &last).messages().len(), 19);
}

#[test]
fn a_result_that_was_read_does_not_push_out_one_that_waits() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let [(released, one), (open, two)] = [1, 2].map(|id| site.call(&session, id));
    assert!(site.endpoint.release_connection(one, site.now));
    let last = site.read(released).last_id();
    site.wait(3 * SECOND);
    site.respond(one, text("small"));
    site.respond(two, text(&"x".repeat(1 << 20)));
    assert!(site.read(open).is_over);
    let resumed = site.get(&session, &last);
    assert_eq!(site.read(resumed).status, 200);
}

#[test]
fn a_large_result_that_waits_outlives_a_broadcast() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let (released, call) = site.call(&session, 1);
    assert!(site.endpoint.release_connection(call, site.now));
    let last = site.read(released).last_id();
    site.respond(call, text(&"x".repeat(1 << 20)));
    site.announce();
    let resumed = site.get(&session, &last);
    assert_eq!(site.read(resumed).status, 200);
}

#[test]
fn the_stream_of_a_cancelled_call_has_no_rest() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let (exchange, _) = site.call(&session, 1);
    site.wait(3 * SECOND);
    let last = site.read(exchange).last_id();
    site.post(&session, cancelled(1));
    assert!(site.read(exchange).is_over);
    let resumed = site.get(&session, &last);
    assert_eq!(site.read(resumed).status, 204);
}

#[test]
fn a_large_event_is_kept_until_the_limit_has_followed_it() {
    let mut site = Site::limited(LIMITS.with_max_replay_bytes(1000));
    let session = site.open(LATEST_LEGACY);
    let (exchange, call) = site.call(&session, 1);
    site.progress(call, 1, "");
    let last = site.read(exchange).last_id();
    site.respond(call, text(&"x".repeat(5000)));
    site.hang_up(exchange);
    for (changes, status) in [(3, 200), (10, 410)] {
        (0..changes).for_each(|_| _ = site.announce());
        assert_eq!(resume(&mut site, &session, &last).status, status);
    }
}

#[test]
fn a_stream_that_is_cut_before_its_head_is_read_can_be_resumed() {
    let mut site = Site::limited(LIMITS.with_max_unread_bytes(500));
    let session = site.open(LATEST_LEGACY);
    let (exchange, call) = site.call(&session, 1);
    (1..=20).for_each(|done| site.progress(call, done, ""));
    let cut = site.read(exchange);
    assert_eq!((cut.messages().len(), cut.is_over), (0, true));
    assert_eq!(
        resume(&mut site, &session, &cut.last_id()).messages().len(),
        20
    );
}

//! The end of an endpoint.

use super::*;

#[test]
fn new_work_gets_503_and_what_only_listens_ends() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let (get, listen) = (site.get(&session, ""), site.listen_modern());
    assert!(!site.endpoint.is_shut_down());
    site.endpoint.shut_down(site.now);

    let refused = [
        site.discover(&[]),
        site.post("", initialize(LATEST_LEGACY, json!({}))),
        site.post(&session, request(1, "tools/list", json!({}))),
        site.fetch("GET", &[(SESSION, &session)], ""),
    ];
    for got in refused {
        got.assert_refused(503, "shutting down");
        assert_eq!(got.header("retry-after"), Some("1"));
    }
    assert!(site.read(get).is_over && !site.endpoint.is_shut_down());
    let end = site.read(listen);
    assert!(end.is_over && end.messages()[1]["result"].is_object());
    assert!(site.endpoint.is_shut_down());
}

#[test]
fn calls_and_forms_may_finish_within_the_grace() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let (get, (modern, working), (legacy, call)) = (
        site.get(&session, ""),
        site.call_modern(&[]),
        site.call(&session, 1),
    );
    site.respond(call, asking(&["who"], "state"));
    let asked = site.read(legacy);
    site.hang_up(legacy);
    site.endpoint.shut_down(site.now);
    site.events();
    site.wait(9 * SECOND);

    site.respond(working, text("done"));
    assert_eq!(methods(&site.read(modern).messages()), ["response"]);
    assert!(!site.read(get).is_over);
    assert_eq!(
        site.post(&session, response(&only(asked.messages())["id"], ada()))
            .status,
        202
    );
    let retry = site.request().0;
    site.respond(retry, text("done"));
    assert!(site.read(get).is_over && !site.endpoint.is_shut_down());
    let resumed = site.get(&session, &asked.last_id());
    assert_eq!(site.read(resumed).messages(), [response(1, text("done"))]);
    assert!(site.endpoint.is_shut_down());
}

#[test]
fn after_ten_seconds_all_that_waits_gets_an_error() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let ((modern, _), (legacy, call)) = (site.call_modern(&[]), site.call(&session, 1));
    site.respond(call, asking(&["who"], "state"));
    site.endpoint.shut_down(site.now);
    site.wait(9 * SECOND);
    assert!(!site.read(modern).is_over && !site.read(legacy).is_over);

    site.wait(SECOND);
    for exchange in [modern, legacy] {
        assert!(!site.endpoint.is_shut_down());
        let got = site.read(exchange);
        assert_error(got.messages().last().unwrap(), 1, -32603, "shutting down");
        assert!(got.is_over);
    }
    assert!(site.endpoint.is_shut_down());
}

#[test]
fn a_client_that_does_not_read_holds_it_up_for_one_more_second() {
    let mut site = Site::new();
    site.call_modern(&[]);
    site.endpoint.shut_down(site.now);
    site.wait(10 * SECOND);
    assert!(!site.endpoint.is_shut_down());
    site.wait(SECOND);
    assert!(site.endpoint.is_shut_down());
}

#[test]
fn a_batch_gets_503_in_a_shutdown() {
    let mut site = Site::new();
    let session = site.open(BATCHING);
    site.endpoint.shut_down(site.now);
    let got = site.post(&session, json!([request(2, "tools/call", tool_params())]));
    assert_eq!(got.status, 503, "{}", got.body);
}

#[test]
fn a_response_whose_client_has_not_come_back_for_long_holds_nothing_up() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let (exchange, call) = site.call(&session, 1);
    site.progress(call, 1, "");
    site.hang_up(exchange);
    site.respond(call, text("done"));
    site.wait(3 * SECOND);
    site.endpoint.shut_down(site.now);
    assert!(site.endpoint.is_shut_down());
}

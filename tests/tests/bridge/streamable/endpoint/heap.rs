//! The endpoint's heap limit.

use super::*;

/// Has members that each take far more heap than their five bytes.
fn dense_call(members: usize) -> String {
    let call = request(1, "tools/call", json!({"name": "@"})).to_string();
    call.replace(r#""@""#, &format!(r#""a"{}"#, r#","":0"#.repeat(members)))
}

fn post(limits: Limits, members: usize) -> (Got, Site) {
    let mut site = Site::of(Endpoint::new(template().with_limits(limits), &[1; 32]));
    let session = site.open(LATEST_LEGACY);
    site.events();
    (
        site.fetch("POST", &[(SESSION, &session)], dense_call(members)),
        site,
    )
}

#[test]
fn there_is_one_unless_the_template_has_its_own() {
    let (got, _) = post(Limits::new().with_max_requests(9), 900_000);
    got.assert_refused(400, "the heap limit of 268435456 bytes");
    assert_eq!(got.json()["id"], 1);

    let own = Limits::new().with_decoder(Decoder::new().with_max_heap_bytes(100_000));
    post(own, 1000)
        .0
        .assert_refused(400, "the heap limit of 100000 bytes");
    assert_eq!(post(own, 100).1.request().1["params"]["name"], "a");
}

//! 307 and 308, which never leave the origin.

use super::*;

#[test]
fn a_redirect_within_the_origin_is_followed_with_the_body_and_the_token() {
    for (location, url) in [
        ("/api/mcp/", "https://mcp.test/api/mcp/"),
        ("v2?a=../b#part", "https://mcp.test/api/v2?a=../b"),
        ("../../up/./x", "https://mcp.test/up/x"),
        (".", "https://mcp.test/api/"),
        ("?a=b:c", "https://mcp.test/api/mcp?a=b:c"),
        ("//mcp.test/x", "https://mcp.test/x"),
        ("https://MCP.test:443/x", "https://MCP.test:443/x"),
    ] {
        let mut host = Host::modern();
        host.client.set_bearer_token("secret").unwrap();
        let first = host.call();
        host.reply(&first, 307, &[("location", location)], "");
        let second = host.expect("tools/call");
        assert_eq!(
            (&*second.url, &second.message, &second.headers),
            (url, &first.message, &first.headers)
        );
        host.answer(&second, done());
        host.outcome().unwrap();
    }
}

#[test]
fn only_a_308_is_remembered() {
    for (status, next) in [(307, URL), (308, "https://mcp.test/new")] {
        let mut host = Host::modern();
        let first = host.call();
        host.reply(&first, status, &[("location", "/new")], "");
        host.expect("tools/call");
        assert_eq!(host.call().url, next);
    }
}

#[test]
fn no_redirect_leads_to_another_origin_or_decides_the_era() {
    for location in [
        "https://evil.test/mcp?code=1",
        "http://mcp.test/api/mcp",
        "https://mcp.test:444/",
        "//evil.test",
        "https://mcp.test@evil.test/",
        "https://evil.test@mcp.test/",
        "https://mcp.test.evil.test/",
        "https:evil.test",
        "javascript:alert(1)",
    ] {
        for status in [307, 308] {
            let mut host = Host::new();
            host.begin_call();
            let probe = host.expect("server/discover");
            host.reply(&probe, status, &[("location", location)], "");
            host.assert_failed((Some(status), false), "only within the server's origin");
            host.begin_call();
            assert_eq!(host.expect("server/discover").url, URL);
        }
    }
}

#[test]
fn a_redirect_that_would_drop_the_body_or_never_ends_fails() {
    for status in [301, 302, 303] {
        let mut host = Host::new();
        host.begin_call();
        let probe = host.expect("server/discover");
        host.reply(&probe, status, &[("location", "/login?code=1")], "");
        host.assert_failed((Some(status), false), "\"/login\"");
        host.expect_nothing();
    }
    let mut host = Host::modern();
    host.begin_call();
    for _ in 0..6 {
        let sent = host.expect("tools/call");
        host.reply(&sent, 307, &[("location", "again")], "");
    }
    host.assert_failed((Some(307), false), "too many redirects");
}

#[test]
fn redirects_of_separate_attempts_do_not_add_up() {
    let (mut host, get) = Host::legacy();
    host.end(&get);
    for attempt in 1..10 {
        host.wait(30 * SECOND);
        let get = host.expect("GET");
        host.reply(&get, 307, &[("location", "/api/mcp/")], "");
        assert_eq!(host.events(), [], "attempt {attempt}");
        let get = host.expect("GET");
        host.reply(&get, 502, &[], "");
    }
}

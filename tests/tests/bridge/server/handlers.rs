use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::json;

use crate::support::*;

#[test]
fn progress_and_a_log_message_take_one_call_each() {
    for version in ERAS {
        let mut server = Server::open(version, Limits::new());
        if version != MODERN {
            server.ask(0, "logging/setLevel", json!({"level": "info"}));
            server.sent();
        }
        let silent = server.call(1);
        server.ask(
            "x",
            "tools/call",
            json!({"name": "a", "_meta": {"progressToken": "p", LOG_LEVEL: "info"}}),
        );
        let call = server.request().0;
        let Server { session, now } = &mut server;
        assert_eq!(session.request_id(call), Some(&"x".into()));
        assert!(!session.report_progress(silent, 1.0, None, None, *now));
        assert!(session.report_progress(call, 1.5, Some(3.0), Some("Half"), *now));
        assert!(!session.report_progress(call, 1.0, None, None, *now));
        assert!(!session.report_progress(call, f64::NAN, None, None, *now));
        assert!(!session.log(call, LoggingLevel::Debug, "note"));
        assert!(session.log(call, LoggingLevel::Error, "note"));
        session.fail(call, RpcError::internal_error());
        assert_eq!(session.request_id(call), None);
        let sent = server.sent();
        let report = &sent[0]["params"];
        assert_eq!(
            (&report["progressToken"], &report["message"]),
            (&json!("p"), &json!("Half"))
        );
        assert_eq!(
            (report["progress"].as_f64(), report["total"].as_f64()),
            (Some(1.5), Some(3.0))
        );
        assert_eq!(sent[1], log("error"));
    }
}

#[test]
fn progress_extends_a_handlers_time_up_to_the_hard_limit() {
    let limits = Limits::new().with_response_timeout(SECOND * 10);
    for (limits, reports, end, words) in [
        (limits, 1, 10, "10s"),
        (limits.with_hard_limit(SECOND * 25), 1, 19, "10s"),
        (limits.with_hard_limit(SECOND * 25), 2, 25, "25s"),
        (limits.with_hard_limit(SECOND * 5), 0, 5, "5s"),
    ] {
        let mut server = Server::open(MODERN, limits);
        let (call, start) = (server.call(1), server.now);
        for report in 0..reports {
            server.wait(SECOND * 9);
            server
                .session
                .report_progress(call, report.into(), None, None, server.now);
        }
        assert_eq!(server.session.poll_timeout(), Some(start + SECOND * end));
        server.session.check_invariants().unwrap();
        server.wait(SECOND * 10);
        assert_error(&only(server.sent()), 1, -32603, words);
    }
}

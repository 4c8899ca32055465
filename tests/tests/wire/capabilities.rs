//! The options of a request that need a capability of their own.

use mcp_wire::v2025_11_25 as old;
use mcp_wire::v2026_07_28::*;

use crate::support::{request, text};

fn sampling(members: &str) -> String {
    request(
        "sampling/createMessage",
        &format!(r#""messages":[],"maxTokens":1,{members}"#),
    )
}

#[test]
fn a_task_needs_the_capability_for_its_very_method() {
    let form = request(
        "elicitation/create",
        r#""message":"","requestedSchema":{"type":"object","properties":{}},"task":{}"#,
    );
    let declared = r#"{"sampling":{},"elicitation":{},"tasks":{"requests":{"sampling":{"createMessage":{}}}}}"#;
    let declared = old::ClientCapabilities::from_json(declared).unwrap();
    let check = |line: &str| declared.check_request(&Decode::from_json(line).unwrap());
    assert_eq!(check(&sampling(r#""task":{}"#)), Ok(()));
    let error = check(&form).unwrap_err();
    assert_eq!(error.code, -32602);
    assert!(
        error
            .message
            .contains("`tasks.requests.elicitation.create`"),
        "{error}"
    );

    let call = Decode::from_json(&request("tools/call", r#""name":"a","task":{}"#)).unwrap();
    let check = |declared| {
        old::ServerCapabilities::from_json(declared)
            .unwrap()
            .check_request(&call)
    };
    assert_eq!(
        check(r#"{"tools":{},"tasks":{"requests":{"tools":{"call":{}}}}}"#),
        Ok(())
    );
    for lacking in [
        r#"{"tools":{}}"#,
        r#"{"tools":{},"tasks":{"requests":{"tools":{}}}}"#,
    ] {
        assert_eq!(check(lacking).unwrap_err().code, -32601);
    }
}

#[test]
fn context_needs_its_capability_where_the_revision_has_one() {
    let (plain, with_context) = (r#"{"sampling":{}}"#, r#"{"sampling":{"context":{}}}"#);
    let check = |declared, context: &str| {
        let line = sampling(&format!(r#""includeContext":"{context}""#));
        let oldest = mcp_wire::v2025_06_18::ClientCapabilities::from_json(declared).unwrap();
        assert_eq!(
            oldest.check_request(&Decode::from_json(&line).unwrap()),
            Ok(())
        );
        let legacy = old::ClientCapabilities::from_json(declared).unwrap();
        let modern = ClientCapabilities::from_json(declared).unwrap();
        (
            legacy
                .check_request(&Decode::from_json(&line).unwrap())
                .err()
                .map(|error| error.code),
            modern
                .check_request(&Decode::from_json(&line).unwrap())
                .err()
                .map(|error| (error.code, text(&error.data))),
        )
    };
    let missing = format!(r#"{{"requiredCapabilities":{with_context}}}"#);
    for context in ["thisServer", "allServers"] {
        assert_eq!(
            check(plain, context),
            (Some(-32602), Some((-32021, missing.clone())))
        );
        assert_eq!(check(with_context, context), (None, None));
    }
    assert_eq!(check(plain, "none"), (None, None));
}

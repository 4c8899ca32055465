//! The codes and ids of errors, which differ between revisions.

use super::*;

#[test]
fn a_retired_error_code_does_not_go_up() {
    let error = |code: i64| json!({"jsonrpc": "2.0", "id": 7, "error": {"code": code, "message": "No", "data": 1}});
    let convert =
        |code, from, to| from_server(Converter::exact(), &error(code).to_string(), from, to);
    for (code, from, to, expected) in [
        (-32002, V1, V5, -32602),
        (-32002, V4, V3, -32002),
        (-32002, V5, V5, -32002),
        (-32042, V3, V4, -32042),
        (-32602, V5, V4, -32602),
        (4001, V4, V5, 4001),
    ] {
        assert_eq!(
            part(convert(code, from, to), ""),
            losses(error(expected), [])
        );
    }
    let refusal = convert(-32042, V4, V5).unwrap_err();
    assert_eq!(
        refusal.message(),
        "/error/code: cannot be said in 2026-07-28: it has no error -32042 here"
    );

    let payload = v4::MessageFromServer::from(RpcError::new(-32002, "No"));
    let up: Converted<v5::MessageFromServer> = (&payload).convert().unwrap();
    assert_eq!(up.value, RpcError::new(-32602, "No").into());
}

#[test]
fn an_error_without_an_id_has_a_null_one_before_2025_11_25() {
    let bare = r#"{"jsonrpc":"2.0","error":{"code":-32700,"message":"No"}}"#;
    let null = r#"{"jsonrpc":"2.0","error":{"code":-32700,"message":"No"},"id":null}"#;
    for from in [V1, V3, V4, V5] {
        for (to, expected) in [(V1, null), (V3, null), (V4, bare), (V5, bare)] {
            for line in [bare, null] {
                assert_eq!(
                    from_server(Converter::exact(), line, from, to)
                        .unwrap()
                        .value,
                    expected
                );
                let encoded = (revision(from).encode_server)(line, Converter::exact(), &to.into());
                assert_eq!(encoded.unwrap().unwrap().value, expected);
            }
        }
    }
}

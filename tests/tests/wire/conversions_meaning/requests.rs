//! The members that only a modern request has: gained, lost or refused.

use super::*;

#[test]
fn a_request_that_would_be_another_one_is_refused_in_both_modes() {
    for converter in [Converter::exact(), Converter::with_stand_ins()] {
        for (method, target) in [
            ("tools/call", "name"),
            ("prompts/get", "name"),
            ("resources/read", "uri"),
        ] {
            for (key, value) in [
                ("inputResponses", r#"{"q":{"action":"decline"}}"#),
                ("requestState", r#""s""#),
            ] {
                let line = request(method, &format!(r#""{target}":"a","{key}":{value}"#));
                let error =
                    converter.transcode::<family::ClientMessage>(&line, &V5.into(), &V4.into());
                let error = error.unwrap_err();
                assert_eq!(
                    (error.path(), error.code()),
                    (&*format!("/params/{key}"), -32602)
                );
            }
        }
        for (key, value) in [("tools", json!([])), ("toolChoice", json!({}))] {
            let mut params = sampling(json!({"type": "text", "text": ""}));
            params[key] = value;
            let line = call("sampling/createMessage", params);
            assert_eq!(
                from_server(converter, &line, V5, V3).unwrap_err().path(),
                format!("/params/{key}")
            );
            assert!(from_server(converter, &line, V5, V4).is_ok());
        }
    }
}

#[test]
fn a_custom_request_gains_and_loses_the_modern_keys() {
    let modern =
        request("com.example/run", r#""n":1"#).replace(r#""_meta":{"#, r#""_meta":{"a/k":1,"#);
    let legacy = json!({"n": 1, "_meta": {"a/k": 1}});
    assert_eq!(
        part(from_client(&modern, V5, V2), "/params"),
        losses(legacy.clone(), [])
    );

    let mut meta = written(&SESSION.meta);
    let bare = r#"{"jsonrpc":"2.0","id":7,"method":"com.example/run"}"#;
    assert_eq!(
        part(from_client(bare, V2, V5), "/params").0,
        json!({"_meta": meta})
    );
    let typed: Converted<v5::RequestFromClient> = SESSION
        .convert(v4::RequestFromClient::from(v4::CustomRequest::new("a")))
        .unwrap();
    assert_eq!(written(&typed.value)["params"]["_meta"], meta);
    meta["a/k"] = json!(1);
    let line = call("com.example/run", legacy);
    assert_eq!(
        part(from_client(&line, V2, V5), "/params").0,
        json!({"n": 1, "_meta": meta})
    );

    let retry = request("com.example/run", r#""requestState":"s""#);
    let refusal = from_client(&retry, V5, V4).unwrap_err();
    assert_eq!(refusal.path(), "/params/requestState");

    // Neither a server's request nor a notification has them.
    let notification = bare.replace(r#""id":7,"#, "");
    assert_eq!(
        from_client(&notification, V2, V5).unwrap().value,
        notification
    );
    assert_eq!(
        from_server(Converter::exact(), bare, V2, V5).unwrap().value,
        bare
    );
    assert_eq!(from_client(bare, V2, V4).unwrap().value, bare);
}

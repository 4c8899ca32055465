use mcp_wire::v2025_03_26::*;

const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

#[test]
fn one_bad_element_does_not_lose_the_others() {
    let text = format!(
        r#"[{PING}, 5, {{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{{}}}}, [], {PING}]"#
    );
    let batch: ClientMessages = text.parse().unwrap();
    assert!(
        serde_json::to_string(&batch).is_err(),
        "writing it would lose the bad ones"
    );
    let outcomes: Vec<_> = batch
        .into_vec()
        .into_iter()
        .map(|element| {
            element
                .map(|message| message.to_string())
                .map_err(|error| (error.code(), error.request_id().cloned()))
        })
        .collect();
    assert_eq!(
        outcomes,
        [
            Ok(PING.to_owned()),
            Err((-32600, None)),
            Err((-32602, Some(2.into()))),
            Err((-32600, None)),
            Ok(PING.to_owned())
        ]
    );
}

#[test]
fn a_batch_and_a_single_message_keep_their_form() {
    for text in [PING.to_owned(), format!("[{PING}]")] {
        assert_eq!(
            ServerMessages::from_slice(text.as_bytes())
                .unwrap()
                .to_string(),
            text
        );
    }
    let answers: ServerMessages = [ServerMessage::response(1, EmptyResult::new())]
        .into_iter()
        .collect();
    assert_eq!(
        answers.to_string(),
        r#"[{"jsonrpc":"2.0","id":1,"result":{}}]"#
    );
}

#[test]
fn an_empty_or_broken_batch_is_refused_whole() {
    assert_eq!("[ ]".parse::<ClientMessages>().unwrap_err().code(), -32600);
    assert_eq!(
        format!("[{PING},")
            .parse::<ClientMessages>()
            .unwrap_err()
            .code(),
        -32700
    );
    assert_eq!("[] x".parse::<ClientMessages>().unwrap_err().code(), -32700);
}

#[test]
fn a_batch_past_the_limit_is_refused_whole() {
    let batch = |count| format!("[{}]", vec!["1"; count].join(",")).parse::<ClientMessages>();
    assert_eq!(batch(100_000).unwrap().into_vec().len(), 100_000);
    let error = batch(100_001).unwrap_err();
    assert_eq!((error.code(), error.needs_response()), (-32600, true));
    assert!(error.to_string().contains("limit of 100000 messages"));
}

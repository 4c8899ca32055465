//! The heap limit of a `Decoder`.

use mcp_wire::v2026_07_28::*;
use mcp_wire::{Converter, family, v2025_03_26, v2025_11_25};

use crate::support::{request, response};

const COUNT: usize = 20_000;
const LIMIT: usize = 600_000;
const BOUNDED: Decoder = Decoder::new().with_max_heap_bytes(LIMIT);

fn list(item: &str) -> String {
    format!("[{}]", vec![item; COUNT].join(","))
}

fn members(value: &str) -> String {
    let members = (0..COUNT).map(|key| format!(r#""{key:x}":{value}"#));
    Vec::from_iter(members).join(",")
}

/// A server's messages that are shorter than the limit, and take far more.
fn dense() -> Vec<String> {
    let tool = |members: String| format!(r#""tools":[{{"name":"",{members}}}]"#);
    let sizes = "a ".repeat(5 * COUNT);
    let form = format!(r#"{{"type":"object","properties":{{{}}}}}"#, members("{}"));
    let question = format!(
        r#"{{"method":"elicitation/create","params":{{"message":"","requestedSchema":{form}}}}}"#
    );
    let results = [
        format!(r#""completion":{{"values":{}}}"#, list(r#""""#)),
        format!(r#""content":{}"#, list(r#"{"type":""}"#)),
        format!(r#""tools":{}"#, list(r#"{"name":""}"#)),
        tool(format!(r#""icons":{}"#, list(r#"{"src":""}"#))),
        tool(format!(r#""icons":[{{"src":"","sizes":"{sizes}"}}]"#)),
        tool(members("0")),
        format!(r#""capabilities":{{"extensions":{{{}}}}}"#, members("true")),
        format!(
            r#""capabilities":{{"extensions":{{{}}}}}"#,
            members("false")
        ),
        format!(r#""resultType":"input_required","inputRequests":{{"q":{question}}}"#),
    ];
    Vec::from_iter(results.map(|members| response(&format!("{{{members}}}"))))
}

/// Gives the error, once it is seen that no more than the limit was taken.
#[track_caller]
fn refusal<T>(decode: impl FnOnce() -> Result<T, DecodeError>) -> DecodeError {
    let mut error = None;
    let peak = allocation_counter::measure(|| error = decode().err()).bytes_max;
    let error = error.expect("it was read");
    assert!(peak <= LIMIT as u64, "{peak} bytes until {error}");
    assert!(
        error.message().ends_with("the heap limit of 600000 bytes"),
        "{error}"
    );
    assert_eq!(error.code(), RpcError::INVALID_REQUEST);
    error
}

#[test]
fn dense_input_is_refused_before_it_takes_more_than_the_limit() {
    for text in dense() {
        assert!(text.len() < LIMIT);
        let error = refusal(|| BOUNDED.decode::<ServerMessage>(&text));
        assert!(error.path().starts_with("/result/"), "{error}");
        assert!(error.request_id().is_some());
    }
}

#[test]
fn a_decoder_has_no_heap_limit_unless_it_is_given_one() {
    let decoder = Decoder::new().with_max_bytes(1 << 20);
    assert_eq!(decoder.max_heap_bytes(), None);
    for text in dense() {
        decoder.decode::<ServerMessage>(&text).unwrap();
    }
    assert_eq!(BOUNDED.with_max_bytes(9).max_heap_bytes(), Some(LIMIT));
}

#[test]
fn what_is_read_under_a_limit_takes_no_more_and_is_the_same() {
    for text in dense() {
        let whole: ServerMessage = text.parse().unwrap();
        let limits = (0..).map(|step| (LIMIT as f64 * 1.5f64.powi(step)) as usize);
        for limit in limits {
            let (decoder, mut read) = (Decoder::new().with_max_heap_bytes(limit), None);
            let peak = allocation_counter::measure(|| read = decoder.decode(&text).ok());
            assert!(peak.bytes_max <= limit as u64, "{peak:?} under {limit}");
            if let Some(read) = read {
                assert!(whole == read);
                break;
            }
        }
    }
}

#[test]
fn a_long_string_and_free_form_json_count_as_their_text() {
    let call = |value: String| {
        request(
            "tools/call",
            &format!(r#""name":"a","arguments":{{"a":{value}}}"#),
        )
    };
    let string = |length| format!("{:?}", "x".repeat(length));
    for value in [string(LIMIT - 2000), list("[[[0]]]")] {
        BOUNDED.decode::<ClientMessage>(&call(value)).unwrap();
    }
    let text = call(string(LIMIT));
    let error = refusal(|| BOUNDED.decode::<ClientMessage>(&text));
    assert!(error.needs_response() && error.request_id().is_some());
}

#[test]
fn a_reading_that_is_given_up_gives_its_heap_back() {
    // The last tool makes it a generic result, which takes most of the limit on its own.
    let tools = vec![r#"{"name":""}"#; 500].join(",");
    let unknown = Vec::from_iter((0..1500).map(|key| format!(r#""{key}":0"#))).join(",");
    let text = response(&format!(r#"{{"tools":[{tools},7],{unknown}}}"#));
    let ServerMessage::Response(message) = BOUNDED.decode(&text).unwrap() else {
        panic!()
    };
    assert!(matches!(message.result, ResultFromServer::GenericResult(_)));
}

#[test]
fn the_limit_holds_for_each_way_that_takes_a_decoder() {
    let tools = list(r#"{"name":""}"#);
    let text = response(&format!(r#"{{"tools":{tools}}}"#));
    let after_a_bad_item = text.replacen('[', "[7,", 1);
    let (old, converter) = (
        v2025_11_25::PROTOCOL_VERSION,
        Converter::exact().with_decoder(BOUNDED),
    );
    refusal(|| ListToolsRequest::parse_response_with(&BOUNDED, &text));
    refusal(|| ListToolsRequest::parse_items_with(&BOUNDED, &text));
    refusal(|| ListToolsRequest::parse_items_with(&BOUNDED, &after_a_bad_item));
    refusal(|| Envelope::parse_with(&BOUNDED, &text)?.decode::<ServerMessage>());
    refusal(|| converter.decode::<ServerMessage>(&text, &old));
    refusal(|| converter.decode_response::<ListToolsRequest>(&text, &old));
    refusal(|| converter.transcode::<family::ServerMessage>(&text, &old, &PROTOCOL_VERSION));
}

#[test]
fn the_limit_holds_for_a_result_of_your_own_type() {
    struct Own;
    impl McpRequest for Own {
        const METHOD: &'static str = "a/b";
        type Result = ();
    }
    let text = response(&format!("{{{}}}", members("0")));
    refusal(|| Own::parse_response_with(&BOUNDED, &text));
    Own::parse_response(&text).unwrap();
}

#[test]
fn the_messages_of_a_batch_share_the_limit() {
    let blocks = vec![r#"{"type":""}"#; 200].join(",");
    let message = response(&format!(r#"{{"content":[{blocks}]}}"#));
    let batch = |item: &str, count| format!("[{}]", vec![item; count].join(","));
    let read = |text: &str| BOUNDED.decode::<v2025_03_26::ServerMessages>(text);
    assert!(
        read(&batch(&message, 2))
            .unwrap()
            .into_vec()
            .iter()
            .all(Result::is_ok)
    );
    for text in [batch(&message, 100), batch("7", COUNT)] {
        refusal(|| read(&text));
    }
}

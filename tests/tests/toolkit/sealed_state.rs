use std::time::{Duration, SystemTime, UNIX_EPOCH};

use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

/// Made with Python's `hmac`, from the format as the docs give it. It must open for ever.
const SAMPLE: &str = "v1.1785196800000.eyJzdGVwIjoyfQ.H2qIVuUx7kVQNy8oqmRA29OjtzQbiL1UoH8_3k1lutc";
const ARGUMENTS: &str = r#"{"sum":-1.50,"a":[true,null,"é",0]}"#;
const MILLISECOND: Duration = Duration::from_millis(1);

fn key() -> StateKey {
    StateKey::new(&std::array::from_fn(|index| index as u8))
}

fn expiry() -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(1_785_196_800)
}

fn call(name: &str, arguments: &str) -> CallToolRequestParams {
    let arguments: JsonObject = arguments.parse().unwrap();
    CallToolRequestParams::new(super::meta(), name).with_arguments(arguments)
}

fn open(call: CallToolRequestParams, sealed: &str) -> Result<Option<Value>, DecodeError> {
    call.with_request_state(sealed)
        .open_state(&key(), "zoë", expiry() - MILLISECOND)
}

#[track_caller]
fn assert_refused(outcome: Result<Option<Value>, DecodeError>, cause: &str) {
    let error = outcome.unwrap_err();
    assert_eq!(
        (error.code(), error.path()),
        (-32602, "/params/requestState")
    );
    assert!(error.message().contains(cause), "{error}");
}

#[test]
fn the_format_stays() {
    let (call, state) = (call("refund", ARGUMENTS), json!({"step": 2}));
    assert_eq!(
        call.seal_state(&key(), "zoë", expiry(), &state).unwrap(),
        SAMPLE
    );
    assert_eq!(call.open_state::<Value>(&key(), "zoë", expiry()), Ok(None));
    assert_eq!(open(call, SAMPLE), Ok(Some(state)));
}

#[test]
fn a_retry_may_differ_in_spelling_and_in_what_is_not_the_request() {
    let mut retry = call(
        "refund",
        r#"{"\u0061":[true,null,"\u00e9",-0.0],"sum":-0.15E1}"#,
    )
    .with_input_responses([("ok", ElicitResult::decline())]);
    retry.meta.progress_token = Some(5.into());
    assert_eq!(open(retry, SAMPLE), Ok(Some(json!({"step": 2}))));

    let bare = CallToolRequestParams::new(super::meta(), "t");
    let sealed = bare.seal_state(&key(), "zoë", expiry(), &1).unwrap();
    assert_eq!(open(call("t", "{}"), &sealed), Ok(Some(json!(1))));
}

#[test]
fn it_is_bound_to_request_caller_key_and_time() {
    assert_refused(open(call("pay", ARGUMENTS), SAMPLE), "another request");
    for (from, to) in [
        ("1.50", "15"),
        ("-1", "1"),
        ("true", r#""true""#),
        ("}", r#","sum":9}"#),
    ] {
        let other = call("refund", &ARGUMENTS.replace(from, to));
        assert_refused(open(other, SAMPLE), "another request");
    }
    let retry = call("refund", ARGUMENTS).with_request_state(SAMPLE);
    assert_refused(retry.open_state(&key(), "eve", UNIX_EPOCH), "caller");
    assert_refused(
        retry.open_state(&StateKey::new(&[1; 32]), "zoë", UNIX_EPOCH),
        "server",
    );
    assert_refused(retry.open_state(&key(), "zoë", expiry()), "expired");
    assert!(retry.open_state::<u8>(&key(), "zoë", UNIX_EPOCH).is_err());
}

#[test]
fn a_prompts_or_a_resources_state_opens_only_there() {
    let prompt = GetPromptRequestParams::new(super::meta(), "x");
    let sealed = prompt.seal_state(&key(), "zoë", expiry(), &1).unwrap();
    let retry = prompt.with_request_state(&sealed);
    assert_eq!(retry.open_state(&key(), "zoë", UNIX_EPOCH), Ok(Some(1)));
    let other = retry.with_arguments([("a", "b")]);
    assert_refused(
        other.open_state(&key(), "zoë", UNIX_EPOCH),
        "another request",
    );
    assert_refused(open(call("x", "{}"), &sealed), "another request");

    let read = ReadResourceRequestParams::new(super::meta(), "x").with_request_state(sealed);
    assert_refused(
        read.open_state(&key(), "zoë", UNIX_EPOCH),
        "another request",
    );
    let sealed = read.seal_state(&key(), "zoë", expiry(), &2).unwrap();
    assert_eq!(
        read.with_request_state(sealed)
            .open_state(&key(), "zoë", UNIX_EPOCH),
        Ok(Some(2))
    );
}

#[test]
fn any_change_or_cut_is_refused() {
    for at in 0..SAMPLE.len() {
        assert_refused(open(call("refund", ARGUMENTS), &SAMPLE[..at]), "altered");
        for other in ["A", "B", "9", ".", "é", ""] {
            let changed = [&SAMPLE[..at], other, &SAMPLE[at + 1..]].concat();
            if changed != SAMPLE {
                assert_refused(open(call("refund", ARGUMENTS), &changed), "altered");
            }
        }
    }
    assert_eq!(format!("{:?}", key()), "StateKey { .. }");
}

#[test]
fn a_float_in_a_tagged_enum_opens_as_it_was_sealed() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    #[serde(tag = "step")]
    enum State {
        Quoted { price: f64 },
    }
    let (call, state) = (
        call("refund", "{}"),
        State::Quoted {
            price: 997.6101618231469,
        },
    );
    let sealed = call.seal_state(&key(), "zoë", expiry(), &state).unwrap();
    let opened = (call.with_request_state(sealed)).open_state(&key(), "zoë", UNIX_EPOCH);
    assert_eq!(opened, Ok(Some(state)));
}

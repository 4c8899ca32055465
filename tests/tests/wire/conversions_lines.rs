//! Conversions that start from a line, and code that is generic over revisions.

use mcp_wire::{Conversion, ConvertError, ConvertTo, Converted, Converter, Convertible, Decode};
use mcp_wire::{DecodeError, Decoder, MessageFamily, ProtocolVersion, RpcError, Validate, family};
use mcp_wire::{v2024_11_05 as v1, v2025_11_25 as v4, v2026_07_28 as v5};
use serde_json::json;

use crate::support::{SESSION, parsed, request, response};

const OLDEST: ProtocolVersion = v1::PROTOCOL_VERSION;
const LEGACY: ProtocolVersion = v4::PROTOCOL_VERSION;
const MODERN: ProtocolVersion = v5::PROTOCOL_VERSION;

fn up(converter: Converter<'_>, line: &str) -> Result<String, DecodeError> {
    Ok(converter
        .transcode::<family::ServerMessage>(line, &LEGACY, &MODERN)?
        .value)
}

fn request_down(line: &str) -> Result<Conversion<String>, DecodeError> {
    Converter::exact().transcode::<family::ClientMessage>(line, &MODERN, &LEGACY)
}

#[test]
fn a_clean_line_keeps_its_order_and_its_spelling() {
    let line = r#"{"result":{"isError":false,"content":[{"text":"\u00e9","x":1.50,"type":"text"}]},"id":"a","jsonrpc":"2.0"}"#;
    let expected = line.replace(r#"{"isError""#, r#"{"resultType":"complete","isError""#);
    assert_eq!(
        up(Converter::exact(), &format!("\u{feff} {line}\r\n")).unwrap(),
        expected
    );
}

#[test]
fn line_breaks_never_pass() {
    for place in [r#""arguments":{"#, r#""params":{"#, r#""jsonrpc":"#] {
        let line = request("tools/call", r#""name":"a","arguments":{"a":1}"#);
        let broken = line.replace(place, &format!("{place}\r\n"));
        let outcome = request_down(&broken).unwrap().value;
        assert!(!outcome.contains(['\r', '\n']), "{outcome}");
        assert_eq!(
            parsed(&outcome),
            parsed(&request_down(&line).unwrap().value)
        );
    }
}

#[test]
fn an_escaped_or_repeated_key_hides_nothing() {
    let call = |members: &str| request_down(&request("tools/call", members));
    assert_eq!(
        call(r#""name":"a","request\u0053tate":"s""#)
            .unwrap_err()
            .path(),
        "/params/requestState"
    );
    for twice in [r#""name":"a","name":"b""#, r#""name":"a","n\u0061me":"b""#] {
        assert!(call(twice).unwrap_err().message().contains("twice"));
    }
    // The target declares `task`, and the source does not.
    let line = call(r#""name":"a","task":{"ttl":1},"t\u0061sk":{"ttl":2,"ttl":3}"#)
        .unwrap()
        .value;
    assert!(
        line.contains(r#""task":{"ttl":3}"#) && line.matches("ttl").count() == 1,
        "{line}"
    );

    // A custom request's params are free-form, so the reader lets a key twice through.
    let meta = r#""_meta":{"io.modelcontextprotocol\/logLevel":"info","k":1}"#;
    let custom = request_down(&request("com.example/x", meta)).unwrap().value;
    assert_eq!(
        custom,
        r#"{"jsonrpc":"2.0","id":7,"method":"com.example/x","params":{"_meta":{"k":1}}}"#
    );
}

#[test]
fn a_key_comes_once_where_only_the_target_looks_for_a_type() {
    let asking = |keys: &str| {
        format!(
            r#"{{"resultType":"input_required","inputRequests":{{"a":{{"method":"elicitation/create","params":{{{keys},"requestedSchema":{{"type":"object","properties":{{}}}}}}}}}}}}"#
        )
    };
    let line = response(&asking(r#""message":"a","m\u0065ssage":"b""#));
    let line = up(Converter::exact(), &line).unwrap();
    assert_eq!(line, response(&asking(r#""m\u0065ssage":"b""#)));
    v5::ServerMessage::from_json(&line).unwrap();

    // The target gives this up as a tool's result, but only after the first block.
    let odd = |keys: &str| format!(r#""content":[{{"type":"audio",{keys},"mimeType":"a/b"}},5]}}"#);
    let line = response(&format!("{{{}", odd(r#""data":"YQ==","data":"Yg==""#)));
    let converted = Converter::exact().transcode::<family::ServerMessage>(&line, &OLDEST, &LEGACY);
    let line = converted.unwrap().value;
    assert_eq!(line, response(&format!("{{{}", odd(r#""data":"Yg==""#))));
    v4::ServerMessage::from_json(&line).unwrap();

    let form = |keys: &str| {
        format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"elicitation/create","params":{{"message":"?","requestedSchema":{{"type":"object","properties":{{"a":{{"type":"string","oneOf":[{{{keys},"title":"T"}}]}}}}}}}}}}"#
        )
    };
    let (line, before) = (
        form(r#""const":"a","const":"b""#),
        ProtocolVersion::V2025_06_18,
    );
    let converted = Converter::exact().transcode::<family::ServerMessage>(&line, &before, &LEGACY);
    let line = converted.unwrap().value;
    assert_eq!(line, form(r#""const":"b""#));
    v4::ServerMessage::from_json(&line).unwrap();

    let free = response(r#"{"resultType":"complete","vendor":{"a":1,"a":2}}"#);
    assert_eq!(up(Converter::exact(), &free).unwrap(), free);
}

#[test]
fn a_custom_request_that_the_target_knows_must_fit_it() {
    let bare = |method: &str| format!(r#"{{"jsonrpc":"2.0","id":7,"method":"{method}"}}"#);
    for method in ["initialize", "logging/setLevel", "tasks/get"] {
        assert_eq!(request_down(&bare(method)).unwrap_err().path(), "/params");
    }
    assert_eq!(request_down(&bare("ping")).unwrap().value, bare("ping"));

    for (meta, path) in [
        ("5", "/params/_meta"),
        (r#"{"progressToken":true}"#, "/params/_meta/progressToken"),
        (r#"{"progressToken":1.5}"#, "/params/_meta/progressToken"),
        (r#"{"progressToken":1e30}"#, "/params/_meta/progressToken"),
    ] {
        let with = |method: &str| {
            format!(r#"{{"jsonrpc":"2.0","id":7,"method":"{method}","params":{{"_meta":{meta}}}}}"#)
        };
        v4::ClientMessage::from_json(&with("ping")).unwrap_err();
        assert_eq!(request_down(&with("ping")).unwrap_err().path(), path);
        assert_eq!(request_down(&with("a/b")).unwrap().value, with("a/b"));
    }
}

#[test]
fn naming_the_method_decides_what_a_result_is() {
    let malformed = response(r#"{"tools":5}"#);
    assert_eq!(
        up(Converter::exact(), &malformed).unwrap(),
        response(r#"{"resultType":"complete","tools":5}"#)
    );
    let error = up(Converter::exact().answering("tools/list"), &malformed).unwrap_err();
    assert_eq!(
        (error.path(), error.code(), error.needs_response()),
        ("/result/tools", -32603, false)
    );

    let empty = up(Converter::exact().answering("tools/call"), &response("{}")).unwrap();
    assert_eq!(
        parsed(&empty)["result"],
        json!({"resultType": "complete", "content": []})
    );

    let custom = up(
        Converter::exact().answering("com.example/x"),
        &response(r#"{"tools":[]}"#),
    );
    assert_eq!(
        custom.unwrap(),
        response(r#"{"resultType":"complete","tools":[]}"#)
    );

    let hello = response(
        r#"{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"s","version":"1"}}"#,
    );
    for method in ["initialize", "server/discover"] {
        let discovery = up(Converter::exact().answering(method), &hello).unwrap();
        assert_eq!(
            parsed(&discovery)["result"]["supportedVersions"],
            json!(["2025-11-25"])
        );
    }

    let tasks = up(
        Converter::exact().answering("tasks/list"),
        &response(r#"{"tasks":[]}"#),
    );
    assert_eq!(
        tasks.unwrap_err().message(),
        "/result: cannot be said in 2026-07-28: it has no answer to tasks/list here"
    );

    let progress = r#"{"jsonrpc":"2.0", "method":"notifications/progress","params":{"progress":1,"progressToken":1}}"#;
    assert_eq!(
        parsed(&up(Converter::exact().answering("tools/call"), progress).unwrap()),
        parsed(progress)
    );
}

#[test]
fn a_line_is_read_as_another_revisions_type() {
    let call = r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"a"}}"#;
    let converter = Converter::exact().in_session(&SESSION);
    let message: v5::ClientMessage = converter.decode(call, &OLDEST).unwrap().value;
    let params = v5::CallToolRequestParams::new(SESSION.meta.clone(), "a");
    assert_eq!(
        message,
        v5::ClientMessage::request(7, v5::CallToolRequest::new(params))
    );
    let error = OLDEST.decode::<v5::ClientMessage>(call).unwrap_err();
    assert!(error.message().contains("LegacySession"), "{error}");

    let answer = response(r#"{"resultType":"complete","content":[]}"#);
    let Converted { value, dropped } = MODERN.decode::<v1::ServerMessage>(&answer).unwrap();
    assert_eq!(
        value,
        v1::ServerMessage::response(7, v1::CallToolResult::new([]))
    );
    assert_eq!(dropped, ["/result/resultType"]);
    assert_eq!(
        MODERN.decode(&answer).map(|same| same.value),
        answer.parse::<v5::ServerMessage>()
    );

    let typed = |line: &str| converter.decode_response::<v5::ReadResourceRequest>(line, &OLDEST);
    let contents = typed(&response(r#"{"contents":[]}"#)).unwrap().value;
    assert_eq!(
        contents.into_result(),
        Ok(v5::ReadResourceResult::new([]).into())
    );
    let missing = typed(r#"{"jsonrpc":"2.0","id":7,"error":{"code":-32002,"message":"No"}}"#);
    assert_eq!(
        missing.unwrap().value.into_result(),
        Err(RpcError::new(-32602, "No"))
    );
    assert!(
        typed(call)
            .unwrap_err()
            .message()
            .contains("expected a response")
    );
}

#[test]
fn a_refusal_has_what_the_error_response_needs() {
    let converter = Converter::exact().in_session(&SESSION);
    let refusal = |line: &str| {
        let error = converter
            .decode::<v5::ClientMessage>(line, &LEGACY)
            .unwrap_err();
        (
            error.code(),
            error.request_id().cloned(),
            error.needs_response(),
        )
    };
    let id = Some(7.into());
    assert_eq!(
        refusal(r#"{"jsonrpc":"2.0","id":7,"method":"ping"}"#),
        (-32601, id.clone(), true)
    );
    assert_eq!(
        refusal(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#),
        (-32601, None, false)
    );
    assert_eq!(
        refusal(&request("tools/call", r#""name":"a","requestState":5"#)),
        (-32602, id.clone(), true)
    );
    assert_eq!(refusal(&response(r#"{"tasks":[]}"#)), (-32603, id, false));
    assert_eq!(
        refusal(r#"{"jsonrpc":"2.0","id":7,"method":"tools/list"}}"#),
        (-32700, None, true)
    );
    assert_eq!(refusal("[]"), (-32600, None, true));

    let unknown =
        ProtocolVersion::from("2031-01-01").decode::<v5::ClientMessage>(&request("a", ""));
    assert_eq!(
        unknown.unwrap_err().message(),
        "the revision 2031-01-01 is not enabled"
    );
}

#[test]
fn the_limits_hold_for_a_line() {
    let line = response("{}");
    let short = Converter::exact().with_decoder(Decoder::new().with_max_bytes(line.len() - 1));
    assert!(
        up(short, &line)
            .unwrap_err()
            .message()
            .contains("size limit")
    );
    let nested = |levels: usize| {
        response(&format!(
            r#"{{"a":{}{}}}"#,
            "[".repeat(levels),
            "]".repeat(levels)
        ))
    };
    assert!(up(Converter::exact(), &nested(126)).is_ok());
    assert!(
        up(Converter::exact(), &nested(127))
            .unwrap_err()
            .message()
            .contains("128 levels")
    );

    let options = vec![json!({"const": "", "title": "", "x": 0}); 5000];
    let fields = json!({"k".repeat(50_000): {"type": "string", "oneOf": options}});
    let form = json!({"message": "", "requestedSchema": {"type": "object", "properties": fields}});
    let line = json!({"jsonrpc": "2.0", "id": 7, "method": "elicitation/create", "params": form});
    let (line, to) = (line.to_string(), ProtocolVersion::V2025_06_18);
    let outcome = Converter::exact().transcode::<family::ServerMessage>(&line, &LEGACY, &to);
    let error = outcome.unwrap_err();
    assert!(error.message().contains("limit of 32 times"), "{error}");
}

#[test]
fn generic_code_can_name_every_bound() {
    fn there_and_back<M>(message: &M, peer: &ProtocolVersion) -> Result<M, RpcError>
    where
        M: Convertible<Family: MessageFamily> + Decode,
    {
        Ok(peer.decode(&peer.encode(message)?.value)?.value)
    }
    fn newest<T>(value: &T) -> Result<v5::Tool, ConvertError>
    where
        T: Convertible<Family = family::Tool>,
    {
        assert!(T::VERSION <= MODERN);
        Ok(value.convert()?.value)
    }
    let message = v5::ServerMessage::response(1, v5::CallToolResult::text("a"));
    assert_eq!(there_and_back(&message, &OLDEST), Ok(message));
    let tool = v1::Tool::from_json(r#"{"name":"a"}"#).unwrap();
    assert_eq!(newest(&tool).unwrap().name, tool.name);
}

#[test]
fn errors_give_their_code_and_reason() {
    let ping = v4::RequestFromClient::from(v4::PingRequest::new());
    let error = SESSION
        .convert::<_, v5::RequestFromClient>(&ping)
        .unwrap_err();
    assert_eq!((error.code(), RpcError::from(error).code), (-32601, -32601));
    let error = ConvertTo::<v5::RequestFromClient>::convert(&ping).unwrap_err();
    assert_eq!(error.code(), -32603);

    let violation = v5::Annotations::new().with_priority(7).validate().remove(0);
    assert_eq!(violation.reason(), "expected at most 1, found 7");
    assert_eq!(
        RpcError::from(violation),
        RpcError::new(-32602, "/priority: expected at most 1, found 7")
    );
}

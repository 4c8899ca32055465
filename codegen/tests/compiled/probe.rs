//! A user of the crate that `generator/compiled.rs` makes from made-up inputs.

#![cfg(test)]

mod renamed;
mod sessions;

use mcp_wire::{Decode, Validate};

const META: &str = r#""_meta":{"io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/protocolVersion":"x"}"#;

#[track_caller]
fn round_trip<T: Decode + Validate>(text: &str) -> T {
    let value = T::from_json(text).unwrap();
    let written = mcp_wire::JsonValue::from_serialize(&value).unwrap();
    assert_eq!(written, text.parse::<mcp_wire::JsonValue>().unwrap());
    assert_eq!(value.validate(), []);
    value
}

fn response(result: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":1,"result":{result}}}"#)
}

mod cases {
    use mcp_wire::{Decode, recursion, structs, tables, unions};

    use super::round_trip;

    #[test]
    fn structs() {
        let text = r#"{"kind":"note","name":"a","example.com/dueAt":null,"type":"2nd","x":1}"#;
        let note: structs::Note = round_trip(text);
        assert_eq!((note.due_at, note.omit_mode), (Some(None), true));
        assert_eq!(note.type_, Some(structs::NoteType::X2nd));
    }

    #[test]
    fn a_key_is_told_from_those_that_look_like_it() {
        let text = r#"{"fourteen_bytes1234":7,"fourteen_bytes123":6,"fourteen_bytes12":5,"fourteen_bytes1":4,
            "fourteen_bytes":3,"fourteen_byte":8,"c\n":9,"c\\n":2,"a\"b":1,"enough to fill a window":0}"#;
        for text in [text, &text.replace("\":", "\" : ")] {
            let it: structs::Spellings = round_trip(text);
            let long = [
                it.fourteen_bytes1,
                it.fourteen_bytes12,
                it.fourteen_bytes123,
            ];
            assert_eq!([it.a_b, it.c_n, it.fourteen_bytes], [1, 2, 3].map(Some));
            assert_eq!((long, it.extra.len()), ([4, 5, 6].map(Some), 4));
        }
        assert!(structs::Spellings::from_json(r#"{"a"b":1,"enough to fill a window":0}"#).is_err());
    }

    #[test]
    fn unions() {
        assert!(
            round_trip::<unions::ByTag>(r#"{"type":"image"}"#)
                .as_image()
                .is_some()
        );
        assert!(
            round_trip::<unions::ByMember>(r#"{"text":"a"}"#)
                .as_text()
                .is_some()
        );
        assert_eq!(
            round_trip::<unions::ByKind>("2"),
            unions::ByKind::Integer(2)
        );
        assert_eq!(
            round_trip::<unions::ByKind>("2.5"),
            unions::ByKind::Number(2.5)
        );
    }

    #[test]
    fn recursion() {
        let term: recursion::Term = round_trip(r#"{"not":{"not":{"value":true}}}"#);
        assert!(term.as_not().is_some());
        round_trip::<recursion::Tree>(r#"["a",["b",[]]]"#);
    }

    #[test]
    fn tables() {
        round_trip::<tables::Page>(r#"{"items":[1],"resultType":"complete","ttlMs":5}"#);
        let page = tables::Page::from_json(r#"{"items":[]}"#).unwrap();
        assert_eq!(page.ttl_ms, 0);
        assert!(tables::Level::Low < tables::Level::High);
    }
}

/// It lacks roots, sampling and logging, and has a few things more.
mod further_revision {
    use mcp_wire::v2027_01_01::*;

    use super::{META, response, round_trip};

    #[test]
    fn what_was_added_is_typed() {
        let line = format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"tools/search","params":{{{META},"name":"a"}}}}"#
        );
        let ClientMessage::Request(message) = round_trip(&line) else {
            panic!("{line}")
        };
        assert!(message.request.as_search_tools_request().is_some());
        let block: ContentBlock = round_trip(r#"{"type":"video","data":"AA=="}"#);
        assert!(block.as_video_content().is_some());
    }

    #[test]
    fn a_tool_list_keeps_its_reading_beside_a_result_of_its_shape() {
        let line =
            response(r#"{"resultType":"complete","tools":[],"ttlMs":0,"cacheScope":"private"}"#);
        let ServerMessage::Response(message) = round_trip(&line) else {
            panic!("{line}")
        };
        assert!(message.result.as_list_tools_result().is_some());
        let found = SearchToolsRequest::parse_result(&message).unwrap();
        assert_eq!(found, SearchToolsResult::new([]).into());
    }

    #[test]
    fn the_helpers_that_still_apply_are_there() {
        assert_eq!(CallToolResult::text("a").as_text(), Some("a"));
        assert_eq!(
            PromptMessage::user(ContentBlock::text("a")).role,
            Role::User
        );
        assert_eq!(
            ReadResourceContent::text("file:///a", "b").uri(),
            "file:///a"
        );

        let meta = RequestMetaObject::for_client(Implementation::new("a", "1"));
        let form = ElicitRequestFormParams::new("Who?", ElicitFormSchema::empty());
        let asking = InputRequiredResult::new().with_input_request("who", ElicitRequest::new(form));
        let refusal = meta.client_capabilities.check_input_required(&asking);
        assert_eq!(refusal.unwrap_err().code, -32021);
        let retry = CallToolRequestParams::new(meta, "a")
            .retry(&asking, [("who", ElicitResult::decline())]);
        assert_eq!(
            retry.input_response("who"),
            Ok(Some(ElicitResult::decline()))
        );
    }

    #[test]
    fn it_converts_to_the_revision_before() {
        let older: Converted<mcp_wire::CallToolResult> =
            CallToolResult::text("a").convert().unwrap();
        assert_eq!(older.value.as_text(), Some("a"));
    }
}

mod extension {
    use mcp_wire::ext::widgets::*;
    use mcp_wire::v2026_07_28::*;

    use super::{META, response, round_trip};

    #[test]
    fn its_request_is_a_custom_one_of_the_core() {
        let line = format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"widgets/spin","params":{{{META},"turns":2}}}}"#
        );
        let ClientMessage::Request(message) = round_trip(&line) else {
            panic!("{line}")
        };
        let spin = SpinRequest::try_from(message.request).unwrap();
        assert_eq!(spin.params.turns, 2);
        assert_eq!(ClientMessage::request(1, spin).to_string(), line);
        assert_eq!(
            ServerMessage::notification(SpunNotification::new()).method(),
            Some("notifications/widgets/spun")
        );
    }

    #[test]
    fn a_result_over_a_union_has_the_cores_helpers_and_types() {
        let text = r#"{"resultType":"complete","ttlMs":1000,"cacheScope":"public","kind":"gear","code":"x",
            "teeth":[{"depth":1}],"maker":{"name":"a","version":"1"},"coils":3}"#;
        let result: SpinResult = round_trip(text);
        assert_eq!(result.ttl().as_secs(), 1);
        let gear = result.widget.as_gear().unwrap();
        assert_eq!(gear.maker, Some(Implementation::new("a", "1")));
        assert_eq!(gear.teeth, Some(vec![GearTooth::new().with_depth(1)]));
        assert_eq!(gear.extra.to_string(), r#"{"coils":3}"#);

        let faulty = response(&text.replace(r#""depth":1"#, r#""depth":"x""#));
        let error = SpinRequest::parse_response(&faulty).unwrap_err();
        assert_eq!(error.path(), "/result/teeth/0/depth");
        let shallow = SpinResult::from_json(&text.replace(r#""depth":1"#, r#""depth":0"#));
        assert_eq!(shallow.unwrap().validate()[0].path(), "/teeth/0/depth");
    }

    #[test]
    fn it_adds_a_result_a_capability_and_a_member_to_the_core() {
        let line = ServerMessage::response(1, BusyResult::new()).to_string();
        let outcome = PatientListPromptsRequest::parse_response(&line)
            .unwrap()
            .into_result();
        assert_eq!(outcome, Ok(BusyResult::new().into()));

        let declared = ServerCapabilities::new().with_extension(WidgetSettings::new());
        assert!(
            declared
                .extensions
                .unwrap()
                .contains_key("com.example/widgets")
        );

        let prompt = Prompt::new("a").with_main_widget(Spring::new());
        assert_eq!(prompt.main_widget(), Ok(Some(Spring::new().into())));
        assert_eq!(
            prompt.meta.unwrap().to_string(),
            r#"{"com.example/mainWidget":{"kind":"spring"}}"#
        );
    }
}

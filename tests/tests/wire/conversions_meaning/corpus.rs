//! The conversions in the shared corpus.

use super::*;

#[test]
#[ignore = "reads the folder that MCP_WIRE_SHARED names"]
fn the_shared_conversions_pass() {
    let folder = std::env::var("MCP_WIRE_SHARED").expect("MCP_WIRE_SHARED");
    let cases = std::fs::read_to_string(format!("{folder}/corpus/conversions.jsonl")).unwrap();
    assert_ne!(cases.lines().count(), 0);
    for case in cases.lines().map(parsed) {
        let field = |key: &str| case[key].as_str().unwrap();
        let (id, line, from, to) = (field("id"), field("text"), field("revision"), field("to"));
        let (encode, direct) = match field("from") {
            "client" => (revision(from).encode_client, from_client(line, from, to)),
            _ => (
                revision(from).encode_server,
                from_server(Converter::exact(), line, from, to),
            ),
        };
        let typed = encode(line, Converter::exact(), &to.into()).unwrap();
        let typed = typed.map_err(|error| error.path().to_owned());
        for outcome in [typed, direct.map_err(|error| error.path().to_owned())] {
            match outcome {
                Err(path) => assert!(
                    field("expect") == "error" && path.starts_with(field("path")),
                    "{id}: {path}"
                ),
                Ok(conversion) => {
                    assert_eq!(field("expect"), "same", "{id}");
                    assert_same(&conversion.value, field("output"), id);
                    for path in case["dropped"].as_array().into_iter().flatten() {
                        assert!(
                            conversion.changes.iter().any(|change| change.path == *path),
                            "{id}: {path}"
                        );
                    }
                }
            }
        }
    }
}

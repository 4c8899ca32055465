//! Which structs get a constructor that names its order.

use mcp_wire_codegen::Files;
use serde_json::{Value, json};

use crate::support::{self, assert_has, assert_refused, object, output, string, with};

fn pair(first: Value, second: Value, naming: &str) -> Files {
    let definitions = json!({ "Pair": object(json!({ "left": first, "right": second })) });
    with(support::inputs(&definitions), "naming.toml", naming)
}

fn has_twin(first: Value, second: Value) -> bool {
    let files = output(&pair(first, second, ""));
    files
        .values()
        .any(|text| text.contains("pub fn from_left_and_right("))
}

#[test]
fn only_arguments_that_can_be_swapped_get_one() {
    let kind = |name: &str| json!({ "type": name });
    assert!(has_twin(string(), string()));
    assert!(has_twin(kind("boolean"), kind("boolean")));
    assert!(has_twin(kind("integer"), kind("number")));
    assert!(has_twin(json!({}), string()));
    assert!(has_twin(
        json!({ "type": "string", "enum": ["a", "b"] }),
        string()
    ));
    assert!(!has_twin(string(), kind("integer")));
    assert!(!has_twin(
        json!({ "type": "array", "items": string() }),
        string()
    ));
}

#[test]
fn a_table_gives_another_order_and_new_points_to_it() {
    let files = output(&pair(
        string(),
        string(),
        r#"constructors.Pair = ["right", "left"]"#,
    ));
    assert_has(
        &files,
        "v1/types",
        "Pair",
        "pub fn from_right_and_left(right:",
    );
    assert_has(&files, "v1/types", "Pair", "Self::new(left, right)");
    assert_has(
        &files,
        "v1/types",
        "Pair",
        "alphabetical: `left` and `right`",
    );
    assert_has(&files, "v1/types", "Pair", "[`Self::from_right_and_left`]");
}

#[test]
fn an_order_names_required_members_once_each() {
    for order in [r#"["left"]"#, r#"["left", "left"]"#, r#"["left", "gone"]"#] {
        let inputs = pair(string(), string(), &format!("constructors.Pair = {order}"));
        assert_refused(&inputs, "naming.toml#/constructors/Pair", "two or more");
    }
    let stale = pair(string(), string(), r#"constructors.Gone = ["a", "b"]"#);
    assert_refused(&stale, "naming.toml#/constructors/Gone", "stale entry");
}

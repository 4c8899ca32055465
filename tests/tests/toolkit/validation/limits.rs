//! What a stranger's schema or a large value can cost.

use super::*;

#[test]
fn no_reference_is_fetched() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/s.json", listener.local_addr().unwrap());
    let file = concat!(
        "file://",
        env!("CARGO_MANIFEST_DIR"),
        "/src/bin/conformance-server/contact.schema.json"
    );
    for reference in [&url, file] {
        let error = validator(json!({"$ref": reference}), json!({})).unwrap_err();
        assert!(
            error.code() == -32603 && error.message().contains("another document"),
            "{error}"
        );
    }
    assert!(validator(json!({}), json!({"$schema": url})).is_err());
    assert!(listener.accept().is_err());
}

/// With backtracking, or without the limits, none of these would end.
#[test]
fn a_hostile_pattern_ends() {
    let text = "a".repeat(20_000) + "!";
    for pattern in ["^(a+)+$", "^(a|aa)*$", "^(?=(a*)*b)"] {
        assert!(!fits(
            &validator(json!({"pattern": pattern}), json!({})).unwrap(),
            &*text
        ));
    }
    let keys = json!({"patternProperties": {"^(a+)+$": false}});
    assert!(fits(
        &validator(keys, json!({})).unwrap(),
        json!({&text: 1})
    ));
    for pattern in [
        r"^(a*)*\1$",
        "((?=a*b)a)*c",
        "^(?=a)b|c",
        "((a{999}){999}){999}b",
        "(",
    ] {
        let error = validator(json!({"pattern": pattern}), json!({})).unwrap_err();
        assert!(error.message().contains("needs backtracking"), "{error}");
        let lax = Tool::for_input::<()>("t").with_output_schema(json!({"pattern": pattern}));
        let result = CallToolResult::structured(&text).unwrap();
        assert_eq!(result.check_output(&lax.validator().unwrap()), Ok(()));
    }
}

fn chain(
    length: usize,
    link: impl Fn(Value) -> Value,
    last: Value,
) -> Result<ToolValidator, DecodeError> {
    let to = |index: usize| json!({"$ref": format!("#/$defs/{index}")});
    let links = (0..length).map(|index| (index.to_string(), link(to(index + 1))));
    let links = Value::from_iter(links.chain([(length.to_string(), last)]));
    validator(to(0), json!({"$defs": links}))
}

#[test]
fn a_hostile_schema_or_value_ends() {
    let refusal = |outcome: Result<_, DecodeError>| outcome.map(drop).unwrap_err().to_string();
    assert!(refusal(chain(3000, |next| next, json!({}))).contains("apply each other"));
    assert!(
        refusal(chain(1, |next| next, json!({"$ref": "#/$defs/0"}))).contains("apply each other")
    );
    assert!(
        refusal(chain(6000, |next| json!({"items": next}), json!({}))).contains("10000 subschemas")
    );
    let patterns = Vec::from_iter((0..600).map(|n| json!({"pattern": n.to_string()})));
    assert!(refusal(validator(json!({"anyOf": patterns}), json!({}))).contains("512 patterns"));

    let wide = chain(
        10,
        |next| json!({"anyOf": vec![next; 30]}),
        json!({"type": "string"}),
    )
    .unwrap();
    assert!(fits(&wide, "a") && !fits(&wide, 1));
    let long = chain(4000, |next| json!({"items": next}), json!({})).unwrap();
    assert!(fits(&long, json!([[]])));

    // The longest chain at each level of the deepest value.
    let again = json!({"type": "array", "items": {"$ref": "#/$defs/0"}});
    let deepest = chain(11, |next| json!({"anyOf": [next]}), again).unwrap();
    let nested = |leaf| (0..125).fold(leaf, |inner, _| json!([inner]));
    assert!(fits(&deepest, nested(json!([]))) && !fits(&deepest, nested(json!(1))));
}

#[test]
fn a_deep_value_of_a_recursive_enum_is_judged_without_listing_every_way() {
    #[derive(JsonSchema)]
    #[serde(tag = "op")]
    #[expect(dead_code)]
    enum Sum {
        Add { to: Box<Sum> },
        Take { to: Box<Sum> },
        End { at: Option<u8> },
    }
    #[derive(JsonSchema)]
    #[expect(dead_code)]
    struct Holds {
        it: Sum,
    }
    let sums = Tool::for_input::<Holds>("t").validator().unwrap();
    let nested = |depth, at| {
        (0..depth).fold(
            json!({"op": "End", "at": at}),
            |to, _| json!({"op": "Take", "to": to}),
        )
    };
    let check = |it| call(&json!({"it": it})).check_arguments(&sums);
    assert_eq!(
        said(check(nested(2, json!(-1)))),
        "/it/to/to/at: -1 is less than the minimum of 0"
    );
    assert!(said(check(nested(60, json!(-1)))).contains("too deep to say where"));
    assert_eq!(check(nested(60, Value::Null)), Ok(()));
}

#[test]
fn a_large_member_does_not_change_the_outcome_for_the_others() {
    let schema = json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["bulk"],
        "properties": {"bulk": {"items": {"type": "integer"}}, "n": {"type": "integer"}},
    });
    let checked = Tool::from_name_and_input_schema("t", &schema)
        .validator()
        .unwrap();
    let mend = |key: &str, value: Value| {
        call(&json!({"bulk": vec![1; 200_000], key: value})).mend_arguments(&checked)
    };
    assert_eq!(
        [mend("n", json!("5")), mend("n", Value::Null)],
        [Ok(()), Ok(())]
    );
    assert_eq!(
        said(mend("other", Value::Null)),
        "/other: there is no such member"
    );
}

#[test]
fn errors_are_not_listed_where_they_would_be_many_times_the_input() {
    let names = Vec::from_iter((0..2000).map(|n| n.to_string()));
    let listed = validator(json!({"items": {"required": names}}), json!({})).unwrap();
    let copied = validator(json!({"anyOf": [{"required": names}, false]}), json!({})).unwrap();
    for (checked, it) in [
        (listed, json!(vec![json!({}); 10_000])),
        (copied, json!({"a": "x".repeat(1 << 20)})),
    ] {
        assert!(said(call(&json!({"it": it})).check_arguments(&checked)).contains("too large"));
    }
}

#[test]
fn a_wide_pattern_is_not_matched_against_a_long_text() {
    let mut rng = fastrand::Rng::with_seed(22);
    let text = String::from_iter((0..100_000).map(|_| if rng.bool() { 'a' } else { 'b' }));
    let lookaheads = format!("^{}", "(?![ab]*a[ab]{100}c)".repeat(20));
    for pattern in ["[ab]*a[ab]{2000}c", "^[ab]*a((a|b){40}){40}c", &lookaheads] {
        let wide = validator(json!({"pattern": pattern}), json!({})).unwrap();
        assert!(said(call(&json!({"it": text})).check_arguments(&wide)).contains("too long"));
        let lax = Tool::for_input::<()>("t").with_output_schema(json!({"pattern": pattern}));
        let result = CallToolResult::structured(&text).unwrap();
        assert_eq!(result.check_output(&lax.validator().unwrap()), Ok(()));
        assert!(validator(json!({"patternProperties": {pattern: {}}}), json!({})).is_err());
    }
    let base_64 = "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$";
    for pattern in [base_64, "^[a-z]{1,200000}$"] {
        let narrow = validator(json!({"items": {"pattern": pattern}}), json!({})).unwrap();
        assert!(fits(&narrow, vec![&*text; 20]) && !fits(&narrow, vec![&*text, "?"]));
    }
}

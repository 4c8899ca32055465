//! What counts as absent, and what never does.

use super::*;

#[test]
fn null_is_absent_for_a_field_that_cannot_hold_it_and_stays_for_one_that_can() {
    for how in [Strictly, Leniently] {
        reads_untagged_too_as::<Find>(
            how,
            json!({"id": 1, "limit": null, "tags": null, "name": null, "owner": null, "any": {"limit": null}}),
            json!({"id": 1, "owner": null, "any": {"limit": null}}),
        );
        let null = ": invalid type: null";
        is_refused::<Find>(
            how,
            json!({"id": null, "limit": null}),
            &format!("/id{null}"),
        );
        let inner = json!({"id": 1, "note": null, "page": {"size": null, "other": 1}});
        is_refused::<Find>(how, inner, &format!("/page/size{null}"));
        let element = json!({"id": 1, "note": null, "tags": [null]});
        is_refused::<Find>(how, element, &format!("/tags/0{null}"));
        let entry = json!({"id": 1, "note": null, "counts": {"a": null}});
        is_refused::<Find>(how, entry, &format!("/counts/a{null}"));
    }
}

#[test]
fn null_does_not_hide_an_unknown_member_or_a_variant() {
    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Closed {
        #[serde(default)]
        limit: u8,
    }
    let closed = |arguments| parse::<Closed>(Strictly, &arguments).map(|it| it.limit);
    assert_eq!(closed(json!({"limit": null})), Ok(0));
    let error = closed(json!({"other": null})).unwrap_err();
    assert_eq!(error.path(), "/params/arguments/other");

    let variant = parse::<Result<u8, u8>>(Strictly, &json!({"Ok": null}));
    assert_eq!(variant.unwrap_err().path(), "/params/arguments/Ok");
}

#[test]
fn a_field_beside_a_flattened_map_can_be_absent() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Open {
        #[serde(default)]
        name: String,
        #[serde(flatten)]
        rest: BTreeMap<String, String>,
    }
    let open = |arguments| parse::<Open>(Strictly, &arguments);
    assert_eq!(open(json!({"name": null})), Ok(open(json!({})).unwrap()));
    assert_eq!(
        open(json!({"a": null})).unwrap_err().path(),
        "/params/arguments/a"
    );
}

#[test]
fn words_for_nothing_are_absent_unless_the_field_takes_them() {
    for nothing in ["", " ", "\n", "null", "NULL", "nil", "undefined", "N/A"] {
        let kept = json!({"id": 1, "name": nothing, "note": nothing, "any": nothing});
        let mut sent = kept.clone();
        for key in ["limit", "tags", "exact", "mode", "host", "page"] {
            sent[key] = json!(nothing);
        }
        assert!(parse::<Find>(Strictly, &sent).is_err());
        reads_untagged_too_as::<Find>(Leniently, sent, kept);
        is_refused::<Find>(
            Leniently,
            json!({"id": nothing}),
            "/id: invalid type: string",
        );
    }
    reads_untagged_too_as::<Find>(
        Leniently,
        json!({"id": 1, "mode": "None", "limit": "None", "exact": [], "page": {}, "any": {}}),
        json!({"id": 1, "mode": "None", "any": {}}),
    );
}

#[test]
fn a_variant_in_another_case_is_no_word_for_nothing() {
    is_refused::<Find>(
        Leniently,
        json!({"id": 1, "mode": "none"}),
        "/mode: unknown variant",
    );
    reads_as::<Find>(
        Leniently,
        json!({"id": 1, "limit": "none", "exact": "True"}),
        json!({"id": 1, "exact": true}),
    );
}

#[test]
fn no_entry_of_a_map_is_left_out() {
    #[derive(Debug, Deserialize)]
    #[expect(dead_code)]
    struct Holds<T> {
        x: T,
    }
    fn keeps<K: DeserializeOwned + Debug + Ord, V: DeserializeOwned + Debug>(map: Value) {
        for how in [Strictly, Leniently] {
            for outcome in everywhere::<BTreeMap<K, V>>(how, &map) {
                assert!(outcome.is_err(), "{map}: {outcome:?}");
            }
            for outcome in everywhere::<Holds<BTreeMap<K, V>>>(how, &json!({"x": map})) {
                assert!(outcome.is_err(), "{map}: {outcome:?}");
            }
            assert!(
                parse::<Untagged<BTreeMap<K, V>>>(how, &map).is_err(),
                "{map}"
            );
        }
    }
    keeps::<String, u8>(json!({"a": "none", "b": 1}));
    keeps::<String, Page>(json!({"a": {}, "b": {"size": 1}}));
    keeps::<String, IpAddr>(json!({"a": "", "b": "::1"}));
    keeps::<String, Untagged<u8>>(json!({"a": null, "b": 1}));
    keeps::<IpAddr, u8>(json!({"::1": null, "::2": 1}));
    keeps::<u8, u8>(json!({"1": null, "2": 1}));
}

#[test]
fn an_enum_by_its_key_may_come_as_text_or_beside_blank_variants() {
    type Either = Result<u8, Vec<u8>>;
    let sent = json!({"Err": null, "Ok": 1});
    assert_eq!(parse::<Either>(Strictly, &sent), Ok(Ok(1)));
    assert_eq!(parse::<Flat<Either>>(Strictly, &sent).unwrap().inner, Ok(1));
    assert_eq!(
        parse::<Either>(Leniently, &json!({"Err": "[1]", "Ok": ""})),
        Ok(Err(vec![1]))
    );
    assert!(parse::<Either>(Leniently, &json!({"Err": [], "Ok": 1})).is_err());
    reads_as::<BTreeMap<String, Either>>(
        Leniently,
        json!({"x": r#"{"Ok":1}"#}),
        json!({"x": {"Ok": 1}}),
    );
}

#[test]
fn a_blank_does_not_hide_a_member_that_stands_twice() {
    for members in [
        r#""limit":5,"limit":null"#,
        r#""limit":null,"limit":5"#,
        r#""any":1,"any":[]"#,
    ] {
        let sent = format!(r#"{{"x":{{"id":1,{members}}}}}"#).parse::<JsonObject>();
        let call = call(&json!({})).with_arguments(sent.unwrap());
        assert!(
            call.parse_arguments_leniently::<BTreeMap<String, Find>>()
                .is_err(),
            "{members}"
        );
        assert!(
            call.parse_arguments_leniently::<BTreeMap<String, Flat<Find>>>()
                .is_err()
        );
        assert!(
            call.parse_arguments_leniently::<BTreeMap<String, Untagged<Find>>>()
                .is_err()
        );
    }
}

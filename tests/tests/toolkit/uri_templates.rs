use mcp_wire::UriTemplate;
use serde::Deserialize;
use serde_json::{Value, json};

fn template(text: &str) -> UriTemplate {
    text.parse().unwrap()
}

fn matched(text: &str, uri: &str) -> Value {
    json!(template(text).match_uri(uri))
}

#[test]
fn expansion_follows_rfc_6570() {
    let values = [
        ("a", "1"),
        ("b", "x y!"),
        ("path", "/p/q"),
        ("empty", ""),
        ("odd", "é5%25%"),
    ];
    for (text, uri) in [
        ("{a}", "1"),
        ("{b}{path}", "x%20y%21%2Fp%2Fq"),
        ("{odd}", "%C3%A95%2525%25"),
        ("{+b}{+path}", "x%20y!/p/q"),
        ("{+odd}", "%C3%A95%25%25"),
        ("{a,none,empty,a}", "1,,1"),
        ("r{#path,a}", "r#/p/q,1"),
        ("r{.a,empty}{.none}", "r.1."),
        ("r{/a,path}{/none}", "r/1/%2Fp%2Fq"),
        ("r{/a,path*}", "r/1//p/q"),
        ("r{;a,empty,none}", "r;a=1;empty"),
        ("r{?none,a,empty,b}", "r?a=1&empty=&b=x%20y%21"),
        ("r{?none}", "r"),
        ("r?k=v{&a}", "r?k=v&a=1"),
        ("é %20/{none}", "%C3%A9%20%20/"),
    ] {
        assert_eq!(template(text).expand(values), uri, "{text}");
    }
}

#[test]
fn a_match_gives_the_decoded_values() {
    for (text, uri, values) in [
        ("x://a", "x://a", json!({})),
        (
            "x://{a}/{b}",
            "x://1/x%20y%2F",
            json!({"a": "1", "b": "x y/"}),
        ),
        ("x://{a}", "x://zoë@b.c:100%", json!({"a": "zoë@b.c:100%"})),
        (
            "file:///{+p}",
            "file:///a/b%20c?d#e",
            json!({"p": "a/b c?d#e"}),
        ),
        (
            "x:{+dir}/{name}.{ext}",
            "x:a/b/c.tar.gz",
            json!({"dir": "a/b", "name": "c.tar", "ext": "gz"}),
        ),
        (
            "x:{name}{.ext}",
            "x:c.tar.gz",
            json!({"name": "c.tar", "ext": "gz"}),
        ),
        ("x:{name}{.ext}", "x:c", json!({"name": "c"})),
        ("x:{a,b}", "x:1,2", json!({"a": "1", "b": "2"})),
        ("x:{a}{b}", "x:a%C3%A9", json!({"a": "a", "b": "é"})),
        ("x:r{/a,b}", "x:r/1", json!({"a": "1"})),
        ("x:r{/a}{/b}", "x:r", json!({})),
        ("x:r{/a}/end", "x:r/end", json!({})),
        ("x:r{/p*}{?v}", "x:r/a/b?v=1", json!({"p": "a/b", "v": "1"})),
        ("x:r{?a,b}", "x:r", json!({})),
        (
            "x:r{?a,b}",
            "x:r?b=2+2&z=9&a=%26=",
            json!({"a": "&=", "b": "2+2"}),
        ),
        ("x:r{?a}{&b}", "x:r?b=2&a", json!({"a": "", "b": "2"})),
        (
            "x:r?q={q}{&n}",
            "x:r?q=a/b&n=2",
            json!({"q": "a/b", "n": "2"}),
        ),
        (
            "x:{+p}{?q}{#f}",
            "x:a/b?q=c?d#e",
            json!({"p": "a/b", "q": "c?d", "f": "e"}),
        ),
        ("x:{+p}/i{?q}", "x:a/i?q=/i", json!({"p": "a", "q": "/i"})),
        ("x:{a}{?b}", "x:1?a=2", json!({"a": "1"})),
        (
            "x:{a}{;m,n}/z",
            "x:1;n=2;m/z",
            json!({"a": "1", "m": "", "n": "2"}),
        ),
        ("x:é/{a}", "x:é/1", json!({"a": "1"})),
        ("x:é/{a}", "x:%C3%A9/1", json!({"a": "1"})),
        ("x:{a}/{a}", "x:1/1", json!({"a": "1"})),
    ] {
        assert_eq!(matched(text, uri), values, "{uri} against {text}");
    }
}

#[test]
fn what_has_another_form_does_not_match() {
    for (text, uri) in [
        ("x://a", "x://ab"),
        ("x://{a}", "y://1"),
        ("x://{a}", "x://"),
        ("x://{a}", "x://1/2"),
        ("x://{a}", "x://1?b=2"),
        ("x://{a}", "x://%FF"),
        ("x://{a}.txt", "x://1-txt"),
        ("x:{a}{b}", "x:%41"),
        ("x:r{/a}", "x:r/1/2"),
        ("x:r{/a}", "x:r1"),
        ("x:r{?a}", "x:r?a=1&a=2"),
        ("x:{a}/{a}", "x:1/2"),
    ] {
        assert_eq!(matched(text, uri), Value::Null, "{uri} against {text}");
    }
}

#[test]
fn what_was_expanded_matches_with_the_same_values() {
    let mut rng = fastrand::Rng::with_seed(14);
    let pieces = [
        "a", "7", "/", "?", "#", "&", "=", ",", ";", "%", "%41", " ", "é", "😀", "+", ".",
    ];
    let texts = [
        "x://{a}/{b}{?c}",
        "x:{a}{/b}{?c}",
        "x:{a,b}{;c}",
        "x:{a}{/b*}{?c}",
        "x:?k={a}{&b,c}",
    ];
    for _ in 0..3000 {
        let template = template(rng.choice(texts).unwrap());
        let mut values = mcp_wire::JsonMap::<String>::new();
        for (index, name) in template.variables().enumerate() {
            if index < 2 || rng.bool() {
                let value = (0..rng.u8(1..5)).map(|_| rng.choice(pieces).unwrap());
                values.insert(name, String::from_iter(value));
            }
        }
        let uri = template.expand(&values);
        assert_eq!(
            template.match_uri(&uri),
            Some(values),
            "{uri} against {template}"
        );
    }
}

/// With backtracking, either of these would take longer than any test run.
#[test]
fn a_hostile_pair_ends() {
    let text = String::from_iter((0..20).map(|index| format!("{{+v{index}}}a"))) + "b";
    let uri = "a".repeat(50_000);
    assert_eq!(template(&text).match_uri(&uri), None);
    let values = template(&text).match_uri(&(uri + "b")).unwrap();
    assert_eq!(values.get("v0").unwrap().len(), 50_000 - 39);
}

#[test]
fn a_match_parses_into_a_type() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Day {
        city: String,
        day: u8,
        metric: Option<bool>,
    }
    let template = template("weather://{city}/{day}{?metric}");
    let day = Day {
        city: "7".into(),
        day: 7,
        metric: Some(true),
    };
    assert_eq!(
        template.parse_uri("weather://7/7?metric=true"),
        Ok(Some(day))
    );
    assert_eq!(template.parse_uri::<Day>("other://7/7"), Ok(None));
    let error = template.parse_uri::<Day>("weather://7/soon").unwrap_err();
    assert_eq!((error.code(), error.path()), (-32602, "/day"));
}

#[test]
fn a_bad_template_is_refused_with_its_cause() {
    for (text, cause) in [
        ("x:{a", "braces in pairs, found `{a`"),
        ("x:a}", "braces in pairs, found `}`"),
        ("x:{}", "names of letters"),
        ("x:{a,}", "names of letters"),
        ("x:{=a}", "names of letters"),
        ("x:{a{b}}", "names of letters"),
        ("x:{a:3}", "no modifier"),
        ("x:{?a*}", "no modifier but that of `{/x*}`, found `{?a*}`"),
        (&"a".repeat(4097), "4,096 bytes"),
        (&"{a}".repeat(65), "64 variables"),
    ] {
        let error = text.parse::<UriTemplate>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(template(&"{a}".repeat(64)).variables().count(), 64);
}

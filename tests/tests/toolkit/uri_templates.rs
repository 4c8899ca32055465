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
        (
            "files://{path*}",
            "files://a/b%20c.md",
            json!({"path": "a/b c.md"}),
        ),
        (
            "x:{p*}/end{?v}",
            "x:a/end/end?v=1",
            json!({"p": "a/end", "v": "1"}),
        ),
        ("x:{a:2}{b}", "x:%C3%A9éab", json!({"a": "éé", "b": "ab"})),
        ("x:{a}{b:1}c", "x:abcc", json!({"a": "ab", "b": "c"})),
        ("x:{a:1}/{a}", "x:c/cat", json!({"a": "cat"})),
        ("x:{a}{/a:5}", "x:cat/cat", json!({"a": "cat"})),
        ("x:{?a:1,a}", "x:?a=c&a=cat", json!({"a": "cat"})),
        (
            "x:{?t*,n}",
            "x:?t=a&n=1&z=9&t=%22",
            json!({"t": r#"["a","\""]"#, "n": "1"}),
        ),
        (
            "x:{?n}{&m*}",
            "x:?a=1&n=2&b",
            json!({"m": r#"{"a":"1","b":""}"#, "n": "2"}),
        ),
        ("x:{;m*}", "x:", json!({})),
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
        ("x:{a}/{a}", "x:1/12"),
        ("x:{p*}", "x:"),
        ("x:{a:2}", "x:abc"),
        ("x:{/a:2}", "x:/abc"),
        ("x:{?a:2}", "x:?a=abc"),
        ("x:{a:1}/{a}", "x:d/cat"),
        ("x:{a:2}/{a}", "x:c/cat"),
        ("x:{?m*}", "x:?a=1&a=2"),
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
        "x:{a:2}/{b*}{?a}",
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
    let text = String::from_iter((0..20).map(|index| format!("{{v{index}:9999}}"))) + "b";
    assert_eq!(template(&text).match_uri(&"a".repeat(50_000)), None);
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
        ("x:{a.}", "single dots between, found `{a.}`"),
        ("x:{a..b}", "names of letters"),
        ("x:{%2x}", "names of letters"),
        ("x:{a**}", "names of letters"),
        ("x:{a:0}", "a length of 1 to 9999"),
        ("x:{a:+1}", "a length of 1 to 9999"),
        ("x:{a:10000}", "a length of 1 to 9999"),
        ("x:{a:2*}", "a length of 1 to 9999"),
        (&"a".repeat(4097), "4,096 bytes"),
        (&"{a}".repeat(65), "64 variables"),
    ] {
        let error = text.parse::<UriTemplate>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(template(&"{a}".repeat(64)).variables().count(), 64);
}

#[test]
fn lists_maps_and_prefixes_expand() {
    let values = json!({
        "s": "éa/c", "e": "%41%C3%A9z", "n": 2.5, "on": true, "l": ["a b", "", null, 7],
        "m": {"k/": "v,", "z": ""}, "none": null, "nothing": [], "unused": [[1]],
    });
    for (text, uri) in [
        ("{s:3}{/s:1}{?s:9}", "%C3%A9a%2F/%C3%A9?s=%C3%A9a%2Fc"),
        ("{e:1},{+e:2}", "%25,%41%C3%A9"),
        ("{s*}{?n,on,none,nothing*}", "%C3%A9a%2Fc?n=2.5&on=true"),
        ("{l}|{l*}", "a%20b,,7%7Ca%20b,,7"),
        ("{/l}{/l*}{.l*}", "/a%20b,,7/a%20b//7.a%20b..7"),
        ("{;l}{;l*}", ";l=a%20b,,7;l=a%20b;l;l=7"),
        ("{?l}{&l*}", "?l=a%20b,,7&l=a%20b&l=&l=7"),
        ("{m}{#m*}", "k%2F,v%2C,z,#k/=v,,z="),
        ("{;m*}{?m}{&m*}", ";k%2F=v%2C;z?m=k%2F,v%2C,z,&k%2F=v%2C&z="),
    ] {
        assert_eq!(template(text).try_expand(&values).unwrap(), uri, "{text}");
    }
    for (text, path) in [("{l:1}", "/l"), ("{+m:1}", "/m"), ("{unused}", "/unused")] {
        assert_eq!(template(text).try_expand(&values).unwrap_err().path(), path);
    }
    assert!(template("{a}").try_expand(&"a").is_err());
}

#[test]
fn an_exploded_query_goes_there_and_back() {
    #[derive(Debug, PartialEq, Deserialize, serde::Serialize)]
    struct Query {
        id: Vec<u8>,
        rest: std::collections::BTreeMap<String, String>,
    }
    let template = template("x:{?id*,rest*}");
    let rest = [("a&".into(), "1".into())].into();
    let query = Query {
        id: vec![1, 2],
        rest,
    };
    let uri = template.try_expand(&query).unwrap();
    assert_eq!(uri, "x:?id=1&id=2&a%26=1");
    assert_eq!(template.parse_uri(&uri), Ok(Some(query)));
}

#[test]
fn a_relative_path_cannot_leave_its_folder() {
    let path = |uri: &str| {
        let values = template("x:{p*}").match_uri(&format!("x:{uri}")).unwrap();
        UriTemplate::relative_path(values.get("p").unwrap())
    };
    for (uri, meant) in [
        ("a/b.md", "a/b.md"),
        ("./a//..b/", "a/..b"),
        ("%252E%252E", "%2E%2E"),
    ] {
        assert_eq!(path(uri).unwrap(), std::path::Path::new(meant));
    }
    for (uri, cause) in [
        ("..%2F..%2Fnotes", "`..`"),
        ("a/%2e%2E", "`..`"),
        ("a/..%20/b", "`..`"),
        ("%2Fetc/passwd", "a leading `/`"),
        ("..%5Cnotes", "a backslash"),
        ("a/C:b", "a drive"),
        ("a%00.md", "a control character"),
        ("./", "no name"),
    ] {
        let error = path(uri).unwrap_err();
        assert!(
            error.code() == -32602 && error.message().contains(cause),
            "{error}"
        );
    }
}

use mcp_wire::ext::skills::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const URI: &str = "skill://team/tea/SKILL.md";
const NOTES: &str = "skill://team/tea/more/SKILL.md";
const TEXT: &str = "---\nname: tea\ndescription: Brews\n---\nBoil.\n";

fn file(uri: &str, text: &str) -> Value {
    json!({"uri": uri, "size": text.len(), "digest": format!("sha256:{:x}", Sha256::digest(text))})
}

fn entry(text: &str) -> Value {
    let frontmatter = json!({"name": "tea", "description": "Brews"});
    json!({"uri": URI, "frontmatter": frontmatter, "resources": [file(URI, text), file(NOTES, "Zoë")]})
}

fn skill(entry: &Value) -> Skill {
    Skill::from_json(&entry.to_string()).unwrap()
}

#[test]
fn an_entry_that_breaks_a_rule_is_never_loadable_and_lint_names_the_fault() {
    let sound = skill(&entry(TEXT));
    assert_eq!((sound.check(), sound.lint()), (Ok(()), vec![]));
    let mut cases = vec![
        ("/resources", json!("static"), "/resources"),
        ("/resources", json!([]), "/resources"),
        (
            "/resources/0/uri",
            json!("skill://team/tea/skill.md"),
            "/resources",
        ),
        ("/resources/1/size", json!(-1), "/resources/1/size"),
        ("/resources/1/uri", json!(URI), "/resources/1/uri"),
        (
            "/resources/1/uri",
            json!("skill://team/tea/%53KILL.md"),
            "/resources/1/uri",
        ),
        ("/uri", json!("skill://team/tea"), "/uri"),
        ("/uri", json!("skill://team/../tea/SKILL.md"), "/uri"),
    ];
    let same = |path, values: &[&str]| {
        Vec::from_iter(values.iter().map(|value| (path, json!(value), path)))
    };
    cases.extend(same("/frontmatter/name", &["coffee", "Tea", "tea-", ""]));
    cases.extend(same("/frontmatter/description", &["", &"é".repeat(1025)]));
    let (short, capital) = (
        format!("sha256:{}", "a".repeat(63)),
        format!("sha256:{}", "A".repeat(64)),
    );
    cases.extend(same("/resources/1/digest", &["md5:x", &short, &capital]));
    let outside = [
        "",
        "-bags/a",
        "/",
        "//a",
        "/../a",
        "/a/./b",
        "/%2e%2E/a",
        "/..%2Fa",
        "/..\\a",
        "/a%00",
        "/..?a",
        "/C:/a",
    ]
    .map(|end| format!("skill://team/tea{end}"));
    cases.extend(same(
        "/resources/1/uri",
        &outside.each_ref().map(String::as_str),
    ));
    cases.extend(same("/resources/1/uri", &["file:///etc/passwd"]));
    for (member, value, path) in cases {
        let mut entry = entry(TEXT);
        *entry.pointer_mut(member).unwrap() = value;
        let skill = skill(&entry);
        let fault = skill.check().expect_err(&entry.to_string());
        assert_eq!(fault.path(), path, "{entry}");
        assert_eq!(skill.verify(&skill.uri, TEXT.as_bytes()), Err(fault));
        let listed = ListSkillsResult::new([skill]).lint();
        assert!(
            listed
                .iter()
                .any(|it| it.path() == format!("/skills/0{path}")),
            "{listed:?}"
        );
    }
}

#[test]
fn a_name_may_be_in_any_script_and_a_large_skill_is_only_reported() {
    let entry = json!({"uri": "github://a/b/th%C3%A9-2/SKILL.md", "frontmatter": {"name": "thé-2", "description": "a"}, "resources": "dynamic"});
    assert_eq!(skill(&entry).lint(), []);
    let mut large = self::entry(TEXT);
    large["resources"][1]["size"] = json!(16 << 20);
    assert_eq!(
        (skill(&large).check(), skill(&large).lint().len()),
        (Ok(()), 1)
    );
}

#[test]
fn a_file_must_be_listed_with_its_size_and_digest() {
    let listed = skill(&entry(TEXT));
    let mut dynamic = listed.clone();
    dynamic.resources = SkillResources::DYNAMIC;
    let other = TEXT.replace("Brews", "Steals");
    for (skill, uri, text, path) in [
        (&listed, URI, TEXT, None),
        // A nested skill's `SKILL.md` is a file like any other.
        (&listed, NOTES, "Zoë", None),
        (&listed, NOTES, "Zoe", Some("/resources/1/size")),
        (&listed, NOTES, "Zoé", Some("/resources/1/digest")),
        (&listed, "skill://team/tea/new.md", "", Some("/resources")),
        (&dynamic, "skill://team/tea/new.md", "", None),
        (&dynamic, "skill://team/tea/../a", "", Some("/resources")),
        (&dynamic, URI, TEXT, None),
        (
            &dynamic,
            "skill://team/tea/SKILL%2Emd",
            &other,
            Some("/frontmatter/description"),
        ),
        (&dynamic, URI, &other, Some("/frontmatter/description")),
    ] {
        let blob = BlobResourceContents::from_uri_and_bytes(uri, text).into();
        for content in [ReadResourceContent::text(uri, text), blob] {
            let result = ReadResourceResult::new([ReadResourceContent::text("a:b", ""), content]);
            let read = skill
                .verified_file(uri, &result)
                .map_err(|it| it.path().to_owned());
            assert_eq!(
                read,
                path.map_or(Ok(text.into()), |it| Err(it.to_owned())),
                "{uri}"
            );
        }
    }
    assert!(
        listed
            .verified_file(URI, &ReadResourceResult::new([]))
            .is_err()
    );
}

/// The fault of a `SKILL.md` whose digest is right, for an entry with these further members.
fn fault_of(text: &str, further: Value) -> Option<String> {
    let mut entry = entry(text);
    entry["frontmatter"]
        .as_object_mut()
        .unwrap()
        .extend(further.as_object().unwrap().clone());
    skill(&entry)
        .verify(URI, text.as_bytes())
        .err()
        .map(|it| it.to_string())
}

fn with(lines: &str) -> String {
    format!("---\nname: tea\ndescription: Brews\n{lines}\n---\n---\nBody")
}

#[test]
fn front_matter_is_read_as_people_write_it() {
    for text in [
        TEXT.replace('\n', "\r\n"),
        format!("\u{feff}{TEXT}"),
        "--- \n# A remark\ndescription: >-\n  Brews\n'name': \"tea\"\n---".to_owned(),
        "---\n{name: tea, description: Brews}\n---\n".to_owned(),
    ] {
        assert_eq!(fault_of(&text, json!({})), None, "{text}");
    }
    for (lines, further) in [
        (
            "metadata:\n  version: 2.10\n  whole: 1.0\n  7: '7'",
            json!({"metadata": {"version": 2.1, "whole": 1, "7": "7"}}),
        ),
        (
            "a: [yes, true, ~, 2026-01-02]\nb:",
            json!({"a": ["yes", true, null, "2026-01-02"], "b": null}),
        ),
        ("a: >\n  one\n  two", json!({"a": "one two"})),
        ("a: &x [1]\nb: *x", json!({"a": [1], "b": [1]})),
        ("a: |\n  one\n  ---\n  two", json!({"a": "one\n---\ntwo\n"})),
    ] {
        assert_eq!(fault_of(&with(lines), further), None, "{lines}");
    }
}

#[test]
fn any_difference_in_the_front_matter_is_a_fault() {
    let laughs = (1..15).map(|n| format!("l{n}: &l{n} [*l{0}, *l{0}]\n", n - 1));
    let laughs = format!("l0: &l0 lol\n{}", String::from_iter(laughs));
    for (text, further, words) in [
        (
            with("allowed-tools: Bash"),
            json!({}),
            "/frontmatter/allowed-tools: SKILL.md has this",
        ),
        (
            with(""),
            json!({"license": "MIT"}),
            "/frontmatter/license: the entry has this",
        ),
        (
            with("a: {b: [1, 2]}"),
            json!({"a": {"b": [1, 3]}}),
            "/frontmatter/a/b/1",
        ),
        (with("a: [1]"), json!({"a": [1, 1]}), "/frontmatter/a"),
        (with("a: true"), json!({"a": "true"}), "/frontmatter/a"),
        (with("a: !secret b"), json!({"a": "b"}), "/frontmatter/a"),
        (with("1: a\n'1': a"), json!({"1": "a"}), "/frontmatter/1"),
        (with("name: tea"), json!({}), "duplicated key"),
        (with("a: b: c"), json!({}), "no YAML"),
        (
            with("...\nallowed-tools: Bash"),
            json!({}),
            "not one YAML document",
        ),
        (
            with(&format!("a: {}{}", "&a [".repeat(17), "]".repeat(17))),
            json!({}),
            "16 anchors",
        ),
        (
            with("a: yes"),
            json!({"a": true}),
            r#"expected true in SKILL.md too, found "yes""#,
        ),
        (with(&laughs), json!({}), "no YAML"),
        (
            with(&format!("a: {}", "[".repeat(60_000))),
            json!({}),
            "no YAML",
        ),
        (
            with(&format!("a:\n{}b", "- ".repeat(30_000))),
            json!({}),
            "no YAML",
        ),
        (with(&"#".repeat(70_000)), json!({}), "64 KiB"),
        (format!("\n{TEXT}"), json!({}), "does not start"),
        (
            "---\nname: tea\ndescription: Brews\n".to_owned(),
            json!({}),
            "no line `---`",
        ),
    ] {
        let fault = fault_of(&text, further).unwrap_or_default();
        assert!(fault.contains(words), "{words}: {fault}");
    }
}

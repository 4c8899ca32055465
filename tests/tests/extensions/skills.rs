use mcp_wire::ext::skills::{self, *};
use mcp_wire::v2026_07_28::*;

use crate::{json, meta, received, response, written};

const URI: &str = "skill://team/refunds/SKILL.md";

fn skill(resources: impl Into<SkillResources>) -> Skill {
    let frontmatter = SkillFrontmatter::from_name_and_description("refunds", "Pays back");
    Skill::new(frontmatter, resources, URI)
}

fn plain() -> RequestMetaObject {
    meta(ClientCapabilities::new())
}

#[test]
fn a_list_has_entries_with_files_or_without() {
    let file = SkillResource::from_uri_digest_and_size(URI, "sha256:00", 9);
    let list = ListSkillsResult::new([skill(vec![file.clone()]), skill(SkillResources::DYNAMIC)]);
    let list = list.with_ttl(std::time::Duration::from_secs(1));
    let line = ServerMessage::response(1, list.clone()).to_string();
    let entry =
        format!(r#""uri":"{URI}","frontmatter":{{"name":"refunds","description":"Pays back"}}"#);
    let expected = format!(
        r#"{{"resultType":"complete","ttlMs":1000,"cacheScope":"private","skills":[
        {{{entry},"resources":[{{"uri":"{URI}","digest":"sha256:00","size":9}}]}},{{{entry},"resources":"dynamic"}}]}}"#
    );
    assert_eq!(json(&line), json(&response(&expected)));
    let read = ListSkillsRequest::parse_response(&line)
        .unwrap()
        .into_result()
        .unwrap();
    assert_eq!(read, list);

    let [listed, dynamic] = ListSkillsRequest::items(&read) else {
        panic!("{read:?}")
    };
    assert_eq!(listed.directory(), Some("skill://team/refunds"));
    assert_eq!(
        (listed.file(URI), listed.file("skill://x")),
        (Some(&file), None)
    );
    assert_eq!(dynamic.file(URI), None);
}

#[test]
fn the_frontmatter_comes_back_whole_and_a_faulty_entry_is_named() {
    let entry = |resources: &str| {
        let frontmatter = r#"{"name":"a","description":"b","metadata":{"version":2.10}}"#;
        format!(r#"{{"uri":"{URI}","frontmatter":{frontmatter}{resources}}}"#)
    };
    let odd = Skill::from_json(&entry(r#","resources":"static""#)).unwrap();
    assert_eq!(
        odd.frontmatter.extra.to_string(),
        r#"{"metadata":{"version":2.10}}"#
    );
    assert_ne!(odd.resources, SkillResources::DYNAMIC);
    assert_eq!(odd.validate()[0].path(), "/resources");
    for (resources, path) in [
        ("", "/result/skill/resources"),
        (
            r#","resources":[{"uri":"a","digest":"b"}]"#,
            "/result/skill/resources/0/size",
        ),
    ] {
        let line = response(&format!(r#"{{"skill":{}}}"#, entry(resources)));
        assert_eq!(
            GetSkillRequest::parse_response(&line).unwrap_err().path(),
            path
        );
    }
}

#[test]
fn a_directory_is_no_list_of_resources() {
    let folder =
        Resource::from_uri_and_name("skill://a/b", "b").with_mime_type(DIRECTORY_MIME_TYPE);
    let result = ReadResourceDirectoryResult::new([folder]);
    let line = ServerMessage::response(1, result.clone()).to_string();
    assert!(!line.contains("ttlMs"), "{line}");
    let read = ReadResourceDirectoryRequest::parse_response(&line).unwrap();
    assert_eq!(read.into_result(), Ok(result));
}

#[test]
fn each_method_needs_its_part_of_the_capability() {
    let requests = [
        received(ListSkillsRequest::new(PaginatedRequestParams::new(plain()))),
        received(GetSkillRequest::new(GetSkillRequestParams::new(
            plain(),
            URI,
        ))),
        received(ReadResourceDirectoryRequest::new(
            ReadResourceDirectoryRequestParams::new(plain(), "skill://a"),
        )),
        received(CustomRequest::new("com.example/other")),
    ];
    let codes = |server: &ServerCapabilities| {
        requests.each_ref().map(|request| {
            skills::check_request(server, request)
                .err()
                .map(|error| error.code)
        })
    };
    let (server, settings, refused) = (
        ServerCapabilities::new(),
        SkillsExtensionCapability::new(),
        Some(-32601),
    );
    assert_eq!(codes(&server), [refused, refused, refused, None]);
    assert_eq!(
        codes(&server.clone().with_skills(settings.clone())),
        [None, None, refused, None]
    );
    let whole = server.with_skills(settings.with_directory_read(true));
    assert_eq!(codes(&whole), [None; 4]);
    assert_eq!(
        written(&whole),
        json(
            r#"{"resources":{},"extensions":{"io.modelcontextprotocol/skills":{"directoryRead":true}}}"#
        )
    );
}

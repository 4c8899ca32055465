use mcp_wire::ext::skills::ListSkillsRequest;

use super::*;

pub fn page(names: &[&str], cursor: Option<&str>) -> Value {
    let mut page = json!({"tools": Vec::from_iter(names.iter().map(|name| tool(name)))});
    if let Some(cursor) = cursor {
        page["nextCursor"] = json!(cursor);
    }
    page
}

#[test]
fn pages_become_one_result() {
    for version in REVISIONS {
        let mut host = Host::open(version, |it| it);
        let call = host.list();
        let pages = [
            page(&["a"], Some("")),
            page(&[], Some("3")),
            page(&["b", "c"], None),
        ];
        let cursors = pages.map(|page| host.serve("tools/list", page)["params"]["cursor"].take());
        assert_eq!(cursors, [json!(null), json!(""), json!("3")]);
        let (ended, result) = host.result();
        assert_eq!(
            (ended, &result["tools"]),
            (call, &page(&["a", "b", "c"], None)["tools"])
        );
        assert_eq!(result.get("nextCursor"), None);
        host.assert_empty();
    }
}

#[test]
fn a_list_without_an_end_fails() {
    let small = Limits::new().with_decoder(Decoder::new().with_max_bytes(1000));
    let long = "n".repeat(400);
    for (limits, name, cursors, words) in [
        (Limits::new(), "a", &["x", "x"][..], "\"x\" came twice"),
        (Limits::new(), "a", &["", ""], "\"\" came twice"),
        (Limits::new(), "a", &["x", "y", "x"], "came twice"),
        (
            Limits::new().with_max_pages(3),
            "a",
            &["1", "2", "3"],
            "the limit is 3",
        ),
        (small, &long, &["1", "2", "3"], "too long together"),
    ] {
        let mut host = Host::open(MODERN, |it| it.with_limits(limits));
        host.list();
        for cursor in cursors {
            host.serve("tools/list", page(&[name], Some(cursor)));
        }
        host.assert_refused(-32603, words);
        host.assert_empty();
    }
}

#[test]
fn a_legacy_server_may_end_with_an_empty_cursor() {
    let mut host = Host::open(LATEST_LEGACY, |it| it);
    host.list();
    for (name, cursor) in [("a", "2"), ("b", ""), ("a", "2")] {
        host.serve("tools/list", page(&[name], Some(cursor)));
    }
    let result = host.result().1;
    assert_eq!(
        (&result["tools"], result.get("nextCursor")),
        (&page(&["a", "b"], None)["tools"], None)
    );
}

#[test]
fn a_bad_item_costs_only_itself_and_an_error_the_list() {
    for version in ERAS {
        let mut host = Host::open(version, |it| it);
        host.list();
        host.serve("tools/list", json!({"tools": [{"name": 1}, tool("a")]}));
        let lost = host.session.poll_event();
        assert!(
            matches!(&lost, Some(ClientEvent::Lost { paths, .. }) if paths == &["/result/tools/0/name"]),
            "{lost:?}"
        );
        assert_eq!(host.result().1["tools"], json!([tool("a")]));

        host.list();
        host.serve("tools/list", page(&["a"], Some("2")));
        let id = only(host.sent())["id"].take();
        host.read(failure(id, -32602));
        assert!(matches!(host.outcome().1, Err(CallError::Server(_))));
    }
}

#[test]
fn a_list_is_cancelled_on_the_page_that_it_has_reached() {
    let mut host = Host::open(MODERN, |it| it);
    let call = host.list();
    host.serve("tools/list", page(&["a"], Some("2")));
    let second = only(host.sent());
    host.session.cancel(call);
    assert_eq!(only(host.sent())["params"]["requestId"], second["id"]);
    host.assert_empty();
}

#[test]
fn an_extensions_list_has_pages_too() {
    let skill = json!({"uri": "skill://a/SKILL.md", "frontmatter": {"name": "a", "description": "A"}, "resources": "dynamic"});
    let mut host = Host::open(MODERN, |it| it);
    let (request, now) = (
        ListSkillsRequest::new(PaginatedRequestParams::new(host.session.meta())),
        host.now,
    );
    host.session.list(request, now);
    host.serve("skills/list", json!({"skills": [skill], "nextCursor": "2"}));
    assert_eq!(
        host.serve("skills/list", json!({"skills": [skill]}))["params"]["cursor"],
        "2"
    );
    assert_eq!(
        host.outcome()
            .1
            .unwrap()
            .parse::<ListSkillsRequest>()
            .unwrap()
            .skills
            .len(),
        2
    );
}

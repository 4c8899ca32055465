use super::lists::page;
use super::*;

fn fresh(mut result: Value, seconds: u32) -> Value {
    (result["ttlMs"], result["cacheScope"]) = (json!(seconds * 1000), json!("public"));
    result
}

fn contents() -> Value {
    fresh(
        json!({"contents": [{"uri": "a:b", "text": "x".repeat(500)}]}),
        10,
    )
}

fn caching(version: &str) -> Host {
    Host::open(version, |it| {
        it.with_questions_as_events().with_cache(1 << 20)
    })
}

impl Host {
    /// Asks, answers with `result` if the server is asked, and says whether it was.
    #[track_caller]
    fn fetches(&mut self, method: &str, params: Value, result: Value) -> bool {
        let call = self.ask(method, params);
        let sent = self.sent().pop();
        if let Some(request) = &sent {
            self.read(response(&request["id"], result));
        }
        assert_eq!(self.result().0, call);
        sent.is_some()
    }

    #[track_caller]
    fn fetches_resource(&mut self, uri: &str) -> bool {
        self.fetches("resources/read", json!({"uri": uri}), contents())
    }

    fn hear(&mut self, notification: Value) {
        self.read(notification);
        self.events();
    }
}

#[test]
fn a_result_is_kept_for_as_long_as_it_says() {
    let mut host = caching(MODERN);
    assert!(host.fetches_resource("a:b"));
    host.wait(SECOND * 9);
    host.ask(
        "resources/read",
        json!({"uri": "a:b", "_meta": {"progressToken": 1, "traceparent": "00-1"}}),
    );
    let result = host.result().1;
    assert_eq!(
        (&result["contents"], &result["ttlMs"]),
        (&contents()["contents"], &json!(1000))
    );
    assert!(host.fetches_resource("a:c"));
    host.wait(SECOND);
    assert!(host.fetches_resource("a:b"));
}

#[test]
fn these_are_never_kept() {
    let user = |name: &str| json!({"uri": "a:b", "_meta": {"com.example/user": name}});
    let mut host = caching(MODERN);
    assert!(host.fetches("resources/read", user("ada"), contents()));
    assert!(host.fetches("resources/read", user("bob"), contents()));
    assert!(!host.fetches("resources/read", user("ada"), contents()));

    let (mut legacy, mut plain) = (caching(LATEST_LEGACY), Host::asking(MODERN));
    for _ in 0..2 {
        assert!(host.fetches("tools/list", json!({}), page(&[], None)));
        assert!(host.fetches("tools/call", json!({"name": "a"}), fresh(text("a"), 10)));
        assert!(host.fetches("tasks/get", json!({"taskId": "t"}), fresh(json!({}), 10)));
        assert!(host.fetches(
            "resources/read",
            json!({"uri": "a:b", "requestState": "s"}),
            contents()
        ));
        assert!(legacy.fetches_resource("a:b") && plain.fetches_resource("a:b"));

        host.ask("resources/read", json!({"uri": "a:asks"}));
        host.serve("resources/read", fresh(asking(&["a"], "s"), 10));
        let (question, _) = only(host.questions());
        host.answer(question);
        host.serve("resources/read", contents());
        host.result();
    }
}

#[test]
fn a_change_clears_what_it_is_about() {
    let changed =
        |list: &str| notification(&format!("notifications/{list}/list_changed"), json!({}));
    let lists = [
        ("tools/list", "tools"),
        ("prompts/list", "prompts"),
        ("resources/list", "resources"),
        ("resources/templates/list", "resourceTemplates"),
    ];
    let mut host = caching(MODERN);
    for (change, expected) in [
        (log("debug"), "111111"),
        (changed("tools"), "100000"),
        (changed("prompts"), "010000"),
        (changed("resources"), "001100"),
        (updated("a:b"), "000011"),
        (updated("a:b/c"), "000011"),
        (updated("a:b/d"), "000010"),
        (updated("a:bc"), "000000"),
    ] {
        host.hear(change.clone());
        let mut fetched = Vec::from(
            lists.map(|(method, key)| host.fetches(method, json!({}), fresh(json!({key: []}), 10))),
        );
        fetched.extend(["a:b", "a:b/c"].map(|uri| host.fetches_resource(uri)));
        assert_eq!(
            String::from_iter(fetched.iter().map(|&it| if it { '1' } else { '0' })),
            expected,
            "{change}"
        );
    }
}

#[test]
fn a_result_that_was_on_its_way_during_a_change_is_not_kept() {
    let changes: [fn(&mut Host); 2] = [
        |host| host.hear(updated("a:b")),
        |host| host.session.clear_cache(),
    ];
    for change in changes {
        let mut host = caching(MODERN);
        host.ask("resources/read", json!({"uri": "a:b"}));
        change(&mut host);
        host.serve("resources/read", contents());
        host.result();
        assert!(host.fetches_resource("a:b"));
    }
}

#[test]
fn a_new_server_starts_without_it() {
    let mut host = caching(MODERN);
    host.fetches_resource("a:b");
    host.reopen();
    host.ask("resources/read", json!({"uri": "a:b"}));
    host.serve("server/discover", discovery(json!({})));
    assert_eq!(only(host.sent())["method"], "resources/read");
}

#[test]
fn a_whole_list_is_as_fresh_and_as_public_as_its_worst_page() {
    let mut host = caching(MODERN);
    host.list();
    let mut first = fresh(page(&["a"], Some("2")), 5);
    first["cacheScope"] = json!("private");
    host.serve("tools/list", first);
    host.wait(SECOND * 2);
    host.serve("tools/list", fresh(page(&["b"], None), 60));
    let whole = host.result().1;
    assert_eq!(
        (&whole["ttlMs"], &whole["cacheScope"]),
        (&json!(3000), &json!("private"))
    );
    host.list();
    assert_eq!(host.result().1, whole);
    assert!(host.fetches("tools/list", json!({}), page(&["a"], Some("2"))));
    host.wait(SECOND * 3);
    host.list();
    assert_eq!(host.sent().len(), 1);
}

#[test]
fn what_goes_stale_first_makes_room() {
    let mut host = Host::open(MODERN, |it| it.with_cache(2000));
    for uri in ["a:1", "a:2", "a:3"] {
        host.fetches_resource(uri);
        host.wait(SECOND);
    }
    let huge = json!({"contents": [{"uri": "a:4", "text": "x".repeat(2000)}]});
    host.fetches("resources/read", json!({"uri": "a:4"}), fresh(huge, 10));
    assert_eq!(
        ["a:3", "a:2", "a:1", "a:4"].map(|uri| host.fetches_resource(uri)),
        [false, false, true, true]
    );
}

//! Subscriptions with a server of either era.

use mcp_wire::bridge::*;
use serde_json::{Value, json};

use crate::support::*;

fn listen(client: &mut Client, uris: &[&str]) -> CallId {
    let filter = json!({"resourceSubscriptions": uris, "promptsListChanged": true});
    client.ask("subscriptions/listen", json!({"notifications": filter}))
}

fn uris(sent: &[Value]) -> Vec<&str> {
    sent.iter()
        .map(|it| it["params"]["uri"].as_str().unwrap())
        .collect()
}

#[test]
fn subscriptions_share_a_legacy_servers_resources() {
    let mut client = Client::open(LATEST_LEGACY, Limits::new());
    let (first, second) = (
        listen(&mut client, &["a:1", "a:2", "a:1"]),
        listen(&mut client, &["a:1"]),
    );
    let sent = client.sent();
    assert_eq!(uris(&sent), ["a:1", "a:2"]);
    client.read(response(&sent[0]["id"], json!({})));
    assert_eq!(only(client.notifications()).0, Some(second));

    // Neither what the server refused nor what it does not declare is acknowledged.
    client.read(failure(&sent[1]["id"], -32002));
    let (call, agreed) = only(client.notifications());
    let filter = json!({"resourceSubscriptions": ["a:1", "a:1"]});
    assert_eq!(
        (call, &agreed["params"]["notifications"]),
        (Some(first), &filter)
    );

    client.read(updated("a:1"));
    client.read(tools_changed());
    let told: Vec<_> = client.notifications().into_iter().map(|it| it.0).collect();
    assert_eq!(told, [Some(first), Some(second)]);

    client.session.cancel(first);
    assert!(client.sent().is_empty());
    client.session.cancel(second);
    assert_eq!(only(client.sent())["method"], "resources/unsubscribe");
    assert!(client.session.is_idle());
}

#[test]
fn subscriptions_and_watched_resources_are_limited() {
    let mut client = Client::open(LATEST_LEGACY, Limits::new().with_max_subscriptions(2));
    listen(&mut client, &["a:1", "a:2", "a:3"]);
    client.assert_refused(-32603, "subscriptions: the limit is 2");
    listen(&mut client, &["a:1", "a:2"]);
    listen(&mut client, &["a:1"]);
    listen(&mut client, &["a:1"]);
    client.assert_refused(-32603, "subscriptions: the limit is 2");
    assert_eq!(uris(&client.sent()), ["a:1", "a:2"]);
}

#[test]
fn a_modern_subscription_outlasts_the_timeout_until_the_server_ends_it() {
    let mut client = Client::open(MODERN, Limits::new().with_response_timeout(SECOND));
    let call = listen(&mut client, &["a:1"]);
    let id = only(client.sent())["id"].take();
    let agreed = json!({"notifications": {}, "_meta": {SUBSCRIPTION: id}});
    client.read(notification(
        "notifications/subscriptions/acknowledged",
        agreed,
    ));
    client.wait(100 * SECOND);
    assert_eq!(only(client.notifications()).0, Some(call));
    client.read(cancelled(&id));
    assert_eq!(client.outcome(), (call, Err(CallError::Closed)));
    assert!(client.sent().is_empty() && client.session.is_idle());
}

#[test]
fn an_update_within_a_resource_reaches_its_subscription() {
    let mut client = Client::open(LATEST_LEGACY, Limits::new());
    let call = listen(&mut client, &["file:///a.md"]);
    let id = only(client.sent())["id"].take();
    client.read(response(id, json!({})));
    client.events();
    for (rest, is_within) in [("#intro", true), ("?v=2", true), ("/b", true), ("x", false)] {
        client.read(updated(&format!("file:///a.md{rest}")));
        let told = Vec::from_iter(client.notifications().into_iter().map(|it| it.0));
        assert_eq!(told, Vec::from_iter(is_within.then_some(Some(call))));
    }
}

#[test]
fn a_list_change_that_was_not_declared_reaches_who_asked() {
    let mut client = Client::open(LATEST_LEGACY, Limits::new());
    let asking = listen(&mut client, &[]);
    client.ask("subscriptions/listen", json!({"notifications": {}}));
    client.events();
    client.read(notification(
        "notifications/prompts/list_changed",
        json!({}),
    ));
    assert_eq!(only(client.notifications()).0, Some(asking));
}

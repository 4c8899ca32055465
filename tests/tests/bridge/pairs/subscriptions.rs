//! A subscription from its start to its end, with updates and list changes.

use super::*;

/// A modern server agrees to the subscription that it gets. Gives its id.
pub fn acknowledge(link: &mut Link, filter: Value) -> Value {
    let listen = link.server_gets("subscriptions/listen");
    assert_eq!(listen["params"]["notifications"], filter);
    let agreed = notification(
        "notifications/subscriptions/acknowledged",
        json!({"notifications": filter}),
    );
    link.server_sends(tagged(agreed, &listen["id"]));
    listen["id"].clone()
}

fn tagged(mut message: Value, subscription: &Value) -> Value {
    if !subscription.is_null() {
        message["params"]["_meta"][SUBSCRIPTION] = subscription.clone();
    }
    message
}

pub fn subscriptions(link: &mut Link) {
    let mut filter = json!({"resourceSubscriptions": [URI]});
    if link.client == MODERN {
        filter["toolsListChanged"] = json!(true);
        link.asks(
            "watch",
            "subscriptions/listen",
            json!({"notifications": filter}),
        );
    } else {
        link.asks("watch", "resources/subscribe", json!({"uri": URI}));
    }
    assert!(link.at_client.is_empty(), "agreed before the server did");
    let mut upstream = Value::Null;
    if link.server == MODERN {
        upstream = acknowledge(link, filter.clone());
    } else {
        let subscribe = link.server_gets("resources/subscribe");
        assert_eq!(subscribe["params"], json!({"uri": URI}));
        link.answers(&subscribe, json!({}));
    }
    let (downstream, lists) = if link.client == MODERN {
        let agreed = notification(
            "notifications/subscriptions/acknowledged",
            json!({"notifications": filter}),
        );
        assert_eq!(link.client_gets(), tagged(agreed, &json!("watch")));
        (json!("watch"), upstream.clone())
    } else {
        assert_eq!(link.client_gets_result("watch"), json!({}));
        (Value::Null, link.lists.clone())
    };

    link.server_sends(tagged(updated("file:///other"), &upstream));
    link.server_sends(tagged(updated(URI), &upstream));
    assert_eq!(link.client_gets(), tagged(updated(URI), &downstream));
    link.server_sends(tagged(tools_changed(), &lists));
    let mut change = link.client_gets();
    if change["params"] == json!({}) {
        change.as_object_mut().unwrap().remove("params");
    }
    assert_eq!(change, tagged(tools_changed(), &downstream));

    if link.client == MODERN {
        link.client_sends(cancelled("watch"));
    } else {
        link.asks("stop", "resources/unsubscribe", json!({"uri": URI}));
        assert_eq!(link.client_gets_result("stop"), json!({}));
    }
    if link.server == MODERN {
        assert_eq!(
            link.server_gets("notifications/cancelled")["params"]["requestId"],
            upstream
        );
    } else {
        let unsubscribe = link.server_gets("resources/unsubscribe");
        link.answers(&unsubscribe, json!({}));
    }
    link.server_sends(tagged(updated(URI), &upstream));
}

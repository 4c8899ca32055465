//! Changes, from the server's handle to the client's stream.

use mcp_wire::bridge::CallError;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::lab::{self, Lab, Nothing};
use mcp_wire_tokio::{NotificationError, ServerBuilder};
use tokio::io::duplex;
use tokio::sync::mpsc::unbounded_channel;

use crate::support::*;

pub fn watchable() -> ServerBuilder<Lab> {
    let resources = ServerCapabilitiesResources::new().with_subscribe(true);
    lab::builder().with_capabilities(ServerCapabilities::new().with_resources(resources))
}

pub fn watching(uri: &str) -> SubscriptionFilter {
    SubscriptionFilter::new().with_resource_subscriptions(vec![uri.to_owned()])
}

pub fn update(uri: &str) -> ResourceUpdatedNotification {
    ResourceUpdatedNotification::new(ResourceUpdatedNotificationParams::new(uri))
}

pub fn uri_in(item: Option<Result<NotificationFromServer, NotificationError>>) -> String {
    item.unwrap()
        .unwrap()
        .as_resource_updated_notification()
        .unwrap()
        .params
        .uri
        .clone()
}

#[tokio::test]
async fn a_change_of_the_tools_is_announced_and_served() {
    for version in &ERAS {
        let server = lab::builder().build().unwrap();
        let client = joined(&server, version).await;
        let tools = SubscriptionFilter::new().with_tools_list_changed(true);
        let mut changes = client
            .subscribe(tools.clone().with_prompts_list_changed(true))
            .await
            .unwrap();
        assert_eq!(changes.granted(), &tools);
        let mut expect_change = async || {
            assert_eq!(
                changes.next().await.unwrap().unwrap().method(),
                "notifications/tools/list_changed"
            );
        };

        server
            .add_tool("greet", async |Nothing {}, _| "Hi")
            .unwrap();
        expect_change().await;
        assert_eq!(text(client.call_tool("greet", NONE)).await, "Hi");
        assert_eq!(client.list_tools().await.unwrap()[0].name, "greet");
        server.remove_tool("greet");
        expect_change().await;
        assert_eq!(client.list_tools().await.unwrap()[0].name, "double");
        assert_eq!(
            server_error(client.call_tool("greet", NONE).await).code,
            RpcError::INVALID_PARAMS
        );
    }
}

#[tokio::test]
async fn the_server_grants_each_subscription_and_sees_its_end() {
    for version in &ERAS {
        let (opened, mut contexts) = unbounded_channel();
        let server = watchable().with_subscriptions(move |filter, context| {
            let uris = filter.resource_subscriptions.clone().unwrap_or_default();
            assert_eq!(filter.prompts_list_changed, None, "it is not declared");
            if uris == ["a:open"] {
                opened.send(context).unwrap();
            }
            std::future::ready(if uris == ["a:secret"] {
                Err(RpcError::new(9, "Not yours"))
            } else {
                Ok(filter)
            })
        });
        let server = server.build().unwrap();
        let client = joined(&server, version).await;
        match client.subscribe(watching("a:secret")).await {
            Ok(nothing) => assert_eq!(
                nothing
                    .granted()
                    .resource_subscriptions
                    .iter()
                    .flatten()
                    .count(),
                0
            ),
            refused => assert_eq!(server_error(refused).code, 9),
        }

        let mut changes = client
            .subscribe(watching("a:open").with_prompts_list_changed(true))
            .await
            .unwrap();
        let context = contexts.recv().await.unwrap();
        server.broadcast(update("a:secret"));
        server.broadcast_to(["somebody"], update("a:open/1"));
        server.broadcast(update("a:open/2"));
        assert_eq!(uri_in(changes.next().await), "a:open/2");
        assert!(!context.is_cancelled());
        drop(changes);
        context.cancelled().await;
    }
}

#[tokio::test]
async fn a_reader_that_falls_behind_is_told_and_goes_on() {
    let server = watchable().build().unwrap();
    let client = joined(&server, &PROTOCOL_VERSION).await;
    let mut changes = client.subscribe(watching("a:b")).await.unwrap();
    (0..1100).for_each(|index| server.broadcast(update(&format!("a:b/{index}"))));
    client.list_tools().await.unwrap();
    assert!(matches!(
        changes.next().await,
        Some(Err(NotificationError::Missed { .. }))
    ));
    for index in 1100 - 1024..1100 {
        assert_eq!(uri_in(changes.next().await), format!("a:b/{index}"));
    }
}

#[tokio::test]
async fn a_subscription_ends_with_an_error_only_if_its_server_is_lost() {
    let server = watchable().build().unwrap();
    let ((input, to_server), (from_server, output)) = (duplex(4096), duplex(4096));
    let handle = server.clone();
    let serving = tokio::spawn(async move { handle.serve("", input, output).await });
    let losing = speaking(&PROTOCOL_VERSION)
        .connect_streams(from_server, to_server)
        .await
        .unwrap();
    let mut lost = losing.subscribe(watching("a:b")).await.unwrap();
    serving.abort();
    assert_eq!(
        lost.next().await,
        Some(Err(NotificationError::Failed(CallError::Closed)))
    );
    assert_eq!(lost.next().await, None);

    let subscribe = async |caller| {
        let client = speaking(&PROTOCOL_VERSION)
            .connect_in_memory_as(&server, caller)
            .await
            .unwrap();
        (client.subscribe(watching("a:b")).await.unwrap(), client)
    };
    let ((mut closed, client), (mut revoked, _), (mut last, _)) =
        tokio::join!(subscribe("ada"), subscribe("bob"), subscribe("eve"));
    client.close().await;
    server.disconnect("bob");
    server.broadcast(update("a:b"));
    assert_eq!(closed.next().await, None);
    assert!(matches!(
        revoked.next().await,
        Some(Err(NotificationError::Failed(_)))
    ));
    assert_eq!(uri_in(last.next().await), "a:b");
    server.shut_down().await;
    assert_eq!((last.next().await, last.next().await), (None, None));
}

#[tokio::test]
async fn a_subscription_that_its_grant_or_its_handler_ends_is_cancelled() {
    use mcp_wire::ext::tasks::TasksExtensionCapability;
    let (opened, mut contexts) = unbounded_channel();
    let capabilities = ServerCapabilities::new().with_extension(TasksExtensionCapability::new());
    let server = lab::builder()
        .with_capabilities(capabilities)
        .with_subscriptions(move |filter, context| {
            opened.send(context).unwrap();
            std::future::ready(Ok(filter))
        });
    let client = joined(&server.build().unwrap(), &PROTOCOL_VERSION).await;

    let undeclared = RequestMetaObject::new(ClientCapabilities::new(), PROTOCOL_VERSION);
    let params = SubscriptionsListenRequestParams::new(
        undeclared,
        SubscriptionFilter::new().with_task_ids(["1".to_owned()]),
    );
    assert_eq!(
        server_error(
            client
                .request(SubscriptionsListenRequest::new(params))
                .await
        )
        .code,
        -32021
    );
    assert!(contexts.recv().await.unwrap().is_cancelled());

    let _changes = client.subscribe(SubscriptionFilter::new()).await.unwrap();
    let context = contexts.recv().await.unwrap();
    context.notify(CancelledNotification::new(
        CancelledNotificationParams::new(0),
    ));
    assert!(context.is_cancelled());
}

#[tokio::test]
async fn a_reader_that_has_stopped_costs_another_nothing() {
    let server = watchable().build().unwrap();
    let client = joined(&server, &PROTOCOL_VERSION).await;
    let _changes = client.subscribe(watching("a:b")).await.unwrap();
    let (_stopped, mut reading) = (client.notifications(), client.notifications());
    (0..5000).for_each(|index| server.broadcast(update(&format!("a:b/{index}"))));
    for index in 0..5000 {
        assert_eq!(uri_in(reading.next().await), format!("a:b/{index}"));
    }
}

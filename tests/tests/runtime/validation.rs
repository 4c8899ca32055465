//! Lenient arguments, and validation on either side.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{CallError, Json, Server, ServerBuilder};
use serde_json::{Value, json};

use crate::support::*;

#[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
struct Rating {
    #[schemars(range(max = 5))]
    stars: u8,
    #[serde(default)]
    extra: u8,
}

fn rater() -> ServerBuilder {
    Server::builder("rater", "1").with_tool("rate", async |Rating { stars, extra }, _| {
        let stars = stars + extra;
        Json(Rating { stars, extra: 0 })
    })
}

#[tokio::test]
async fn each_switch_of_the_server_does_its_own_part() {
    let (six, quoted) = (
        json!({"stars": 6, "extra": null}),
        json!({"stars": "5", "extra": ""}),
    );
    let calls = [
        json!({"stars": 5, "extra": null}),
        six,
        quoted,
        json!({"stars": "6"}),
    ];
    for (server, taken) in [
        (rater(), [true, true, false, false]),
        (rater().with_lenient_arguments(), [true; 4]),
        (rater().with_validation(), [true, false, false, false]),
        (
            rater().with_validation().with_lenient_arguments(),
            [true, false, true, false],
        ),
    ] {
        let server = server.build().unwrap();
        for version in &ERAS {
            let client = joined(&server, version).await;
            for (arguments, is_taken) in calls.iter().zip(taken) {
                let result = client.call_tool("rate", arguments.clone()).await.unwrap();
                assert_eq!(result.is_error != Some(true), is_taken, "{arguments}");
                assert!(is_taken || result.all_text().starts_with("/params/arguments/"));
            }
        }
    }
}

#[tokio::test]
async fn a_server_holds_back_a_result_that_does_not_fit() {
    let client = joined(
        &rater().with_validation().build().unwrap(),
        &PROTOCOL_VERSION,
    )
    .await;
    let error = server_error(client.call_tool("rate", [("stars", 5), ("extra", 1)]).await);
    assert_eq!(error.code, RpcError::INTERNAL_ERROR);
}

#[tokio::test]
async fn a_tool_that_is_added_later_is_checked_by_its_own_schema() {
    let server = rater()
        .with_validation()
        .with_lenient_arguments()
        .build()
        .unwrap();
    let tool = |it: Value| {
        Tool::from_name_and_input_schema("echo", json!({"type": "object", "properties": {"n": it}}))
    };
    let echo = async |arguments: JsonObject, _| arguments.to_string();
    let refused = server.add_tool(tool(json!({"$ref": "other.json"})), echo);
    assert!(refused.unwrap_err().to_string().contains("/inputSchema"));
    server
        .add_tool(tool(json!({"type": "integer"})), echo)
        .unwrap();
    let client = joined(&server, &PROTOCOL_VERSION).await;
    assert_eq!(
        text(client.call_tool("echo", [("n", "7")])).await,
        r#"{"n":7}"#
    );
    assert!(
        text(client.call_tool("echo", [("n", "x")]))
            .await
            .contains("expected integer")
    );
}

#[tokio::test]
async fn a_client_refuses_a_result_that_does_not_fit_and_lists_only_when_it_must() {
    for version in &ERAS {
        let looks = Arc::new(AtomicUsize::new(0));
        let counted = Arc::clone(&looks);
        let server = rater().with_tool_filter(move |_, _| counted.fetch_add(1, Relaxed) < 100);
        let server = server.build().unwrap();
        let client = speaking(version)
            .with_validation()
            .connect_in_memory(&server);
        let client = client.await.unwrap();

        let calls = (0..5).map(|stars| client.call_tool("rate", [("stars", stars)]));
        futures_util::future::try_join_all(calls).await.unwrap();
        assert_eq!(looks.load(Relaxed), 5 + 1, "five calls and one listing");
        let failed = client.call_tool("rate", NONE).await.unwrap();
        assert_eq!(failed.is_error, Some(true));
        let Err(CallError::Unreadable(error)) = client.call_tool("rate", [("stars", 6)]).await
        else {
            panic!("the result was taken");
        };
        assert!(
            error.message.contains("/structuredContent/stars"),
            "{error}"
        );
        assert_eq!(
            server_error(client.call_tool("other", NONE).await).code,
            -32602
        );
    }
}

#[tokio::test]
async fn a_client_follows_a_tool_that_has_changed() {
    let server = rater().build().unwrap();
    let client = speaking(&PROTOCOL_VERSION)
        .with_validation()
        .connect_in_memory(&server);
    let client = client.await.unwrap();
    client.list_tools().await.unwrap();
    server.add_tool("rate", async |(), _| "now text").unwrap();
    assert_eq!(text(client.call_tool("rate", NONE)).await, "now text");

    let runs = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&runs);
    let far = Tool::for_input::<()>("far").with_output_schema(json!({"$ref": "other.json"}));
    let run = move |(), _| std::future::ready(counted.fetch_add(1, Relaxed).to_string());
    server.add_tool(far, run.clone()).unwrap();
    let refused = client.call_tool("far", NONE).await;
    assert!(matches!(refused, Err(CallError::Refused(_))), "{refused:?}");
    server.add_tool("far", run).unwrap();
    assert_eq!(text(client.call_tool("far", NONE)).await, "0");
}

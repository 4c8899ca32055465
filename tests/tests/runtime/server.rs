//! What a server's user registers, and what its client gets for it.

use std::sync::Mutex;
use std::time::Duration;

use mcp_wire::bridge::Limits;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::lab::{self, Nothing};
use mcp_wire_tokio::{Server, ToolContext, ToolError};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_tool_is_listed_and_called_in_every_revision() {
    let server = lab::builder().with_instructions("Be kind").build().unwrap();
    for version in ProtocolVersion::ENABLED {
        let client = joined(&server, version).await;
        assert_eq!(client.version().as_ref(), Some(version));
        assert_eq!(client.server_info().unwrap().name, "lab");
        assert_eq!(client.instructions().as_deref(), Some("Be kind"));
        let tools = client.list_tools().await.unwrap();
        assert_eq!(
            [&tools[0].name, &tools[1].name, &tools[2].name],
            ["greet", "double", "fill"]
        );
        assert_eq!(
            tools[0].description.as_deref(),
            Some("Greets someone by name.")
        );
        assert_eq!(
            tools[0].input_schema.get("required").unwrap().as_json(),
            r#"["name"]"#
        );
        assert_eq!(
            text(client.call_tool("greet", [("name", "Zoë")])).await,
            "Hello, Zoë!"
        );
        let doubled = client.call_tool("double", [("amount", 21)]).await.unwrap();
        assert_eq!(
            doubled.parse_output::<serde_json::Value>().unwrap(),
            json!({"doubled": 42})
        );
    }
}

#[tokio::test]
async fn a_serde_output_has_its_schema_and_a_given_tool_is_kept() {
    let titled = Tool::for_input::<Nothing>("titled").with_title("A title");
    let server = lab::builder().with_tool(titled.clone(), async |Nothing {}, _| "text");
    let tools = joined(&server.build().unwrap(), &PROTOCOL_VERSION)
        .await
        .list_tools()
        .await
        .unwrap();
    assert_eq!(tools[0].output_schema, None);
    assert!(
        tools[1]
            .output_schema
            .as_ref()
            .unwrap()
            .to_string()
            .contains("doubled")
    );
    assert_eq!(tools.last(), Some(&titled));
}

#[tokio::test]
async fn each_kind_of_failure_reaches_whom_it_is_for() {
    let server = lab::builder()
        .with_tool("string", async |Nothing {}, _| Err::<String, _>("No luck"))
        .with_tool("io", async |Nothing {}, _| {
            Err::<String, _>(std::io::Error::other("Disk full"))
        })
        .with_tool("rpc", async |Nothing {}, _| -> Result<String, ToolError> {
            Err(RpcError::new(7, "Mine"))?
        })
        .with_tool("early", |Nothing {}, _| -> std::future::Ready<String> {
            std::panic::resume_unwind(Box::new(()))
        })
        .build()
        .unwrap();
    for version in &ERAS {
        let client = joined(&server, version).await;
        for (tool, said) in [
            ("string", "No luck"),
            ("io", "Disk full"),
            ("greet", "name"),
        ] {
            let result = client.call_tool(tool, NONE).await.unwrap();
            assert_eq!(result.is_error, Some(true));
            assert!(result.all_text().contains(said), "{result:?}");
        }
        assert_eq!(
            server_error(client.call_tool("rpc", NONE).await),
            RpcError::new(7, "Mine")
        );
        let unknown = server_error(client.call_tool("wave", NONE).await);
        assert_eq!(
            unknown,
            RpcError::invalid_params().with_message("Unknown tool: wave")
        );
        for tool in ["panic", "early"] {
            let error = server_error(client.call_tool(tool, NONE).await);
            assert_eq!(
                error,
                RpcError::internal_error().with_message("The handler panicked")
            );
        }
        assert_eq!(
            server_error(client.list_prompts().await).code,
            RpcError::METHOD_NOT_FOUND
        );
        assert_eq!(
            text(client.call_tool("greet", [("name", "Ada")])).await,
            "Hello, Ada!"
        );
    }
}

#[test]
fn a_tool_that_cannot_be_served_is_named() {
    let twice = lab::builder().with_tool("greet", async |Nothing {}, _| "again");
    let error = twice.build().unwrap_err().to_string();
    assert_eq!(
        error,
        r#"the tool "greet" cannot be served: two have this name"#
    );

    let schema = json!({"type": "object", "properties": {"a": {"type": "string", "x-mcp-header": "no spaces"}}});
    let tool = Tool::from_name_and_input_schema("odd", schema);
    let server = lab::builder().build().unwrap();
    let error = server
        .add_tool(tool, async |_: JsonObject, _| "")
        .unwrap_err()
        .to_string();
    assert!(
        error.contains(r#""odd""#) && error.contains("x-mcp-header"),
        "{error}"
    );
}

#[tokio::test]
async fn capabilities_follow_from_what_is_registered() {
    let declared = async |server: Server<_>| {
        let capabilities = joined(&server, &PROTOCOL_VERSION)
            .await
            .server_capabilities();
        serde_json::to_value(capabilities).unwrap()
    };
    let empty = Server::builder("empty", "1").with_state(lab::Lab::default());
    assert_eq!(
        declared(empty.build().unwrap()).await,
        json!({"logging": {}})
    );
    let tools = json!({"logging": {}, "tools": {"listChanged": true}});
    assert_eq!(declared(lab::builder().build().unwrap()).await, tools);
    let own = ServerCapabilities::new()
        .with_tools(ListChangedCapability::new())
        .with_prompts(ListChangedCapability::new());
    let fixed = lab::builder().with_capabilities(own).build().unwrap();
    assert_eq!(
        declared(fixed).await,
        json!({"logging": {}, "prompts": {}, "tools": {}})
    );
}

#[tokio::test]
async fn the_handler_gets_all_else() {
    let handle = async |request, _| match request {
        RequestFromClient::GetPromptRequest(get) => {
            Ok(GetPromptResult::new([PromptMessage::user(get.params.name)]).into())
        }
        RequestFromClient::CallToolRequest(call) if call.params.name == "own" => {
            Ok(CallToolResult::text("mine").into())
        }
        _ => Err(RpcError::method_not_found()),
    };
    let undeclared = Server::builder("own", "1")
        .with_handler(handle)
        .build()
        .unwrap();
    let error = server_error(
        joined(&undeclared, &PROTOCOL_VERSION)
            .await
            .get_prompt("hi", [("a", "b")])
            .await,
    );
    assert!(
        error.code == RpcError::METHOD_NOT_FOUND && error.message.contains("prompts"),
        "{error}"
    );
    let twice = Server::builder("own", "1")
        .with_handler(handle)
        .with_handler(handle);
    assert!(
        twice
            .build()
            .unwrap_err()
            .to_string()
            .contains("one handler")
    );

    let capabilities = ServerCapabilities::new()
        .with_tools(ListChangedCapability::new())
        .with_prompts(ListChangedCapability::new());
    let server = Server::builder("own", "1")
        .with_capabilities(capabilities)
        .with_handler(handle);
    let client = joined(&server.build().unwrap(), &PROTOCOL_VERSION).await;
    assert_eq!(
        client
            .get_prompt("hi", [("a", "b")])
            .await
            .unwrap()
            .messages,
        [PromptMessage::user("hi")]
    );
    assert_eq!(text(client.call_tool("own", NONE)).await, "mine");
    assert_eq!(client.list_tools().await.unwrap(), []);
    assert_eq!(
        server_error(client.call_tool("other", NONE).await).code,
        RpcError::INVALID_PARAMS
    );
    assert_eq!(
        server_error(client.read_resource("a:b").await).code,
        RpcError::METHOD_NOT_FOUND
    );
}

#[tokio::test(start_paused = true)]
async fn a_context_is_cancelled_only_if_its_call_is() {
    type Kept = Mutex<Vec<ToolContext<()>>>;
    static KEPT: Kept = Mutex::new(Vec::new());
    let keep = async |arguments: JsonObject, context: ToolContext| {
        KEPT.lock().unwrap().push(context);
        if !arguments.is_empty() {
            std::future::pending::<()>().await;
        }
        "kept"
    };
    let limits = Limits::new().with_response_timeout(Duration::from_secs(5));
    let server = Server::builder("keeper", "1")
        .with_limits(limits)
        .with_tool("keep", keep)
        .build()
        .unwrap();
    let client = joined(&server, &PROTOCOL_VERSION).await;
    client.call_tool("keep", NONE).await.unwrap();
    let waiting = || client.call_tool("keep", [("wait", true)]);
    tokio::time::timeout(Duration::from_secs(1), waiting())
        .await
        .unwrap_err();
    assert!(server_error(waiting().await).message.contains("Timed out"));
    client.close().await;
    let kept = KEPT.lock().unwrap().clone();
    kept[1].cancelled().await;
    assert_eq!(
        Vec::from_iter(kept.iter().map(|it| it.is_cancelled())),
        [false, true, true]
    );
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_gives_the_calls_in_flight_their_grace() {
    for version in &ERAS {
        let server = lab::builder().build().unwrap();
        let client = joined(&server, version).await;
        let short = tokio::spawn(client.call_tool("sleep", [("amount", 9000)]));
        let endless = tokio::spawn(client.call_tool("hang", NONE));
        eventually("both run", || server.state().hanging() == 1).await;
        let start = tokio::time::Instant::now();
        let (_, late) =
            tokio::join!(biased; server.shut_down(), client.call_tool("fill", [("amount", 1)]));
        assert_eq!(start.elapsed().as_secs(), 10);
        assert!(server_error(late).message.contains("shutting down"));
        assert_eq!(short.await.unwrap().unwrap().all_text(), "slept");
        assert!(
            server_error(endless.await.unwrap())
                .message
                .contains("shutting down")
        );
        assert_eq!(server.state().hanging(), 0);
        speaking(version)
            .connect_in_memory(&server)
            .await
            .unwrap_err();
    }
}

#[tokio::test]
async fn a_tool_that_a_caller_is_not_shown_is_unknown_to_them() {
    let server = lab::builder()
        .with_tool_filter(|tool, context| tool.name == "fill" || context.caller() == "ada")
        .with_tool_filter(|tool, _| tool.name != "panic")
        .with_handler(async |_, _| Ok(CallToolResult::text("past the filter").into()))
        .build()
        .unwrap();
    for version in &ERAS {
        let connect = |caller| speaking(version).connect_in_memory_as(&server, caller);
        let (ada, bob) = tokio::try_join!(connect("ada"), connect("bob")).unwrap();
        assert!(ada.list_tools().await.unwrap().len() > 1);
        assert_eq!(
            text(ada.call_tool("greet", [("name", "A")])).await,
            "Hello, A!"
        );
        let page = bob
            .request(ListToolsRequest::new(PaginatedRequestParams::new(
                bob.meta(),
            )))
            .await
            .unwrap();
        assert_eq!(
            (page.tools.len(), page.cache_scope),
            (1, CacheScope::Private)
        );
        let error = server_error(bob.call_tool("greet", [("name", "B")]).await);
        assert_eq!(error.message, "Unknown tool: greet");
    }
}

#[tokio::test]
async fn each_side_learns_the_others_whole_identity() {
    let titled = |title: &str| Implementation::from_name_and_version("name", "2").with_title(title);
    let title = async |Nothing {}, context: ToolContext| {
        let client = context.params().meta.client_info.clone();
        client.unwrap().title.unwrap()
    };
    let server = Server::builder("plain", "1").with_identity(titled("The server"));
    let server = server.with_tool("title", title).build().unwrap();
    for version in &ERAS {
        let builder = speaking(version).with_identity(titled("The client"));
        let client = builder.connect_in_memory(&server).await.unwrap();
        assert_eq!(client.server_info(), Some(titled("The server")));
        assert_eq!(text(client.call_tool("title", NONE)).await, "The client");
    }
}

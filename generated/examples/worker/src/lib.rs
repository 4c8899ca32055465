//! A server with one typed tool, for clients of every revision, that keeps nothing between requests.

use mcp_wire::bridge::{Instant, ServerEvent, ServerSession};
use mcp_wire::streamable::{Caller, Endpoint, Incoming, ResponsePart};
use mcp_wire::v2026_07_28::*;
use wasm_bindgen::prelude::*;

/// Greets someone by name.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Greet {
    name: String,
}

fn handle(request: RequestFromClient) -> Result<ResultFromServer, RpcError> {
    use RequestFromClient::{CallToolRequest, ListToolsRequest};
    Ok(match request {
        ListToolsRequest(_) => ListToolsResult::new([Tool::for_input::<Greet>("greet")]).into(),
        CallToolRequest(it) if it.params.name == "greet" => match it.params.parse_arguments() {
            Ok(Greet { name }) => CallToolResult::text(format!("Hello, {name}!")).into(),
            Err(mistake) => CallToolResult::from_error(&mistake).into(),
        },
        CallToolRequest(_) => return Err(RpcError::invalid_params().with_message("Unknown tool")),
        _ => return Err(RpcError::method_not_found()),
    })
}

/// One HTTP request, with an endpoint of its own. `worker.js` feeds it.
#[wasm_bindgen]
pub struct Exchange(Endpoint, Incoming);

#[wasm_bindgen]
impl Exchange {
    #[wasm_bindgen(constructor)]
    pub fn new(method: &str, url: &str, headers: JsValue, random: &[u8]) -> Result<Self, JsError> {
        let identity = Implementation::from_name_and_version("worker", "1.0.0");
        let capabilities = ServerCapabilities::new().with_tools(ListChangedCapability::new());
        let template = ServerSession::new(identity, capabilities);
        // This serves loopback only. Name your own host with `with_allowed_hosts`.
        let endpoint = Endpoint::new(template, random.try_into()?).without_sessions();
        let mut head = http::Request::builder().method(method).uri(url);
        for (name, value) in serde_wasm_bindgen::from_value::<Vec<(String, String)>>(headers)? {
            head = head.header(name, value.as_bytes());
        }
        let incoming = endpoint.read_head(head.body(())?.into_parts().0);
        Ok(Self(endpoint, incoming))
    }

    /// Takes the next bytes of the body, and says whether to read on.
    pub fn push(&mut self, chunk: &[u8]) -> bool {
        self.1.push(chunk);
        self.1.wants_more()
    }

    /// Gives `[status, headers, body]`. Each call is answered at once, so no timer is needed.
    pub fn finish(self, milliseconds: f64) -> Result<JsValue, JsError> {
        let now = Instant::from(std::time::Duration::from_millis(milliseconds as u64));
        let Self(mut endpoint, incoming) = self;
        let exchange = endpoint.handle_request(incoming, Caller::anonymous(), now);
        while let Some((event, _caller)) = endpoint.poll_event() {
            if let ServerEvent::Request { call, request } = event {
                endpoint.respond(call, handle(request), now);
            }
        }
        let mut response = http::Response::new(Vec::new());
        while let Some(part) = endpoint.poll_response(exchange) {
            match part {
                ResponsePart::Whole(whole) => response = whole.map(Vec::from),
                ResponsePart::Head(head) => response = head.map(|()| Vec::new()),
                ResponsePart::Chunk(chunk) => response.body_mut().extend(chunk),
                ResponsePart::End => {}
            }
        }
        let headers = (response.headers().iter())
            .map(|(name, value)| Ok((name.as_str(), value.to_str()?)))
            .collect::<Result<Vec<_>, JsError>>()?;
        let (status, body) = (response.status().as_u16(), str::from_utf8(response.body())?);
        Ok(serde_wasm_bindgen::to_value(&(status, headers, body))?)
    }
}

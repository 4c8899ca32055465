//! Takes each request to the user's code.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use mcp_wire::v2026_07_28::*;
use tokio::runtime::Handle;
use tracing::Instrument;

use super::context::ServedCall;
use super::tools::Tools;
use crate::runtime::contained;

pub(super) type Handler<I, O> =
    Box<dyn Fn(I, ServedCall) -> BoxFuture<'static, Result<O, RpcError>> + Send + Sync>;

pub(super) type ToolFilter = Box<dyn Fn(&Tool, &ServedCall) -> bool + Send + Sync>;

pub(super) struct Handlers {
    pub tools: Tools,
    pub tool_filters: Vec<ToolFilter>,
    pub requests: Option<Handler<RequestFromClient, ResultFromServer>>,
    pub subscriptions: Option<Handler<SubscriptionFilter, SubscriptionFilter>>,
}

/// What the user's code will give.
enum Answer {
    Result(BoxFuture<'static, Result<ResultFromServer, RpcError>>),
    /// To a subscription. `None` is all that the server declares.
    Grant(Option<BoxFuture<'static, Result<SubscriptionFilter, RpcError>>>),
}

fn ready(outcome: Result<ResultFromServer, RpcError>) -> Answer {
    Answer::Result(Box::pin(std::future::ready(outcome)))
}

impl Handlers {
    fn answer(&self, request: RequestFromClient, call: ServedCall) -> Answer {
        use RequestFromClient as Request;
        let declared = &call.core.discovery.capabilities;
        let is_shown = |tool: &Tool| self.tool_filters.iter().all(|it| it(tool, &call));
        // What the handler made of a tool would get past the filters.
        let is_filtered = !self.tool_filters.is_empty();
        let (request, otherwise) = match request {
            Request::CallToolRequest(it) => match self.tools.get(&it.params.name) {
                Some(entry) if is_shown(&entry.tool) => {
                    return Answer::Result(entry.call(it.params, call));
                }
                _ if is_filtered => return ready(Err(it.params.unknown_tool())),
                _ => {
                    let unknown = Err(it.params.unknown_tool());
                    (it.into(), Some(unknown))
                }
            },
            Request::ListToolsRequest(_) => {
                let mut tools = self.tools.list();
                if is_filtered || !tools.is_empty() {
                    tools.retain(is_shown);
                    return ready(Ok(ListToolsResult::new(tools).into()));
                }
                (request, Some(Ok(ListToolsResult::new([]).into())))
            }
            Request::SubscriptionsListenRequest(it) => {
                let filter = it.params.notifications.supported_by(declared);
                return Answer::Grant(self.subscriptions.as_ref().map(|it| it(filter, call)));
            }
            _ => (request, None),
        };
        // Else a server that has not declared its prompts would pass its tests, and no host would show them.
        if let Err(undeclared) = declared.check_request(&request) {
            return ready(Err(undeclared));
        }
        let Some(handle) = &self.requests else {
            return ready(otherwise.unwrap_or_else(|| Err(RpcError::method_not_found())));
        };
        let handling = handle(request, call);
        Answer::Result(Box::pin(async move {
            match (handling.await, otherwise) {
                (Err(error), Some(outcome)) if error.code == RpcError::METHOD_NOT_FOUND => outcome,
                (outcome, _) => outcome,
            }
        }))
    }
}

pub(super) fn spawn(runtime: &Handle, request: Box<RequestFromClient>, call: ServedCall) {
    let (method, caller) = (request.method(), call.origin.caller());
    let tool = request.as_call_tool_request().map(|it| &*it.params.name);
    let span = tracing::info_span!("request", method, tool, caller);
    runtime.spawn(serve(request, call).instrument(span));
}

async fn serve(request: Box<RequestFromClient>, call: ServedCall) {
    let (id, link, cancellation) = (call.id, call.link.clone(), call.cancellation.clone());
    let respond = |outcome| link.upgrade().map_or((), |it| it.respond(id, outcome));
    let grant = |filter| link.upgrade().map_or((), |it| it.grant(id, filter));
    let work = contained(async {
        let answer = Arc::clone(&call.core).handlers.answer(*request, call);
        match answer {
            Answer::Result(outcome) => respond(outcome.await),
            Answer::Grant(None) => grant(None),
            Answer::Grant(Some(filter)) => match filter.await {
                Ok(filter) => grant(Some(filter)),
                Err(error) => respond(Err(error)),
            },
        }
    });
    if let Some(Err(panic)) = cancellation.run_until_cancelled(work).await {
        respond(Err(panic));
    }
}

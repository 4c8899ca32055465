//! Takes each request to the user's code.

use futures_util::future::BoxFuture;
use mcp_wire::v2026_07_28::*;

use super::context::ServedCall;
use super::tools::Tools;

pub(super) type Handler<I, O> =
    Box<dyn Fn(I, ServedCall) -> BoxFuture<'static, Result<O, RpcError>> + Send + Sync>;

pub(super) struct Handlers {
    pub tools: Tools,
    pub declares_tools: bool,
    pub requests: Option<Handler<RequestFromClient, ResultFromServer>>,
    pub subscriptions: Option<Handler<SubscriptionFilter, SubscriptionFilter>>,
}

/// An answer that is there, or that the user's code will give.
#[allow(clippy::large_enum_variant)] // It is taken apart at once.
pub(super) enum Answer {
    Ready(Result<ResultFromServer, RpcError>),
    Result(BoxFuture<'static, Result<ResultFromServer, RpcError>>),
    /// To a subscription. `None` is all that the server declares.
    Grant(Option<BoxFuture<'static, Result<SubscriptionFilter, RpcError>>>),
}

impl Handlers {
    pub fn answer(&self, request: RequestFromClient, call: ServedCall) -> Answer {
        use RequestFromClient as Request;
        let (request, otherwise) = match request {
            Request::CallToolRequest(it) => match self.tools.get(&it.params.name) {
                Some(tool) => return Answer::Result((tool.run)(it.params, call)),
                None => {
                    let unknown = self.declares_tools.then(|| Err(it.params.unknown_tool()));
                    (it.into(), unknown)
                }
            },
            Request::ListToolsRequest(_) => match ListToolsResult::new(self.tools.list()) {
                none if none.tools.is_empty() => {
                    (request, self.declares_tools.then(|| Ok(none.into())))
                }
                list => return Answer::Ready(Ok(list.into())),
            },
            Request::SubscriptionsListenRequest(it) => {
                let declared = &call.core.discovery.capabilities;
                let (grant, filter) = (
                    self.subscriptions.as_ref(),
                    it.params.notifications.supported_by(declared),
                );
                return Answer::Grant(grant.map(|grant| grant(filter, call)));
            }
            _ => (request, None),
        };
        let Some(handle) = &self.requests else {
            return Answer::Ready(otherwise.unwrap_or_else(|| Err(RpcError::method_not_found())));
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

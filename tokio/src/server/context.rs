//! What a handler has beside its request.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Weak};
use std::time::Instant;

use mcp_wire::bridge::CallId;
use mcp_wire::v2026_07_28::*;
use tokio_util::sync::CancellationToken;

use super::link::{Link, Machine};
use super::{Core, Server};

/// Who sent a request.
#[derive(Clone)]
pub(super) struct Origin {
    /// `None` is the empty name.
    pub caller: Option<Arc<str>>,
    #[cfg(feature = "http-server")]
    pub extensions: Option<Arc<http::Extensions>>,
}

impl Origin {
    pub fn named(caller: &str) -> Self {
        Self {
            caller: Some(caller.into()),
            #[cfg(feature = "http-server")]
            extensions: None,
        }
    }

    pub fn caller(&self) -> &str {
        self.caller.as_deref().unwrap_or_default()
    }
}

#[derive(Clone)]
pub(super) struct ServedCall {
    pub id: CallId,
    pub origin: Origin,
    pub cancellation: CancellationToken,
    pub core: Arc<Core>,
    /// A context that is kept does not keep its connection.
    pub link: Weak<Link>,
}

/// A call that is being served: who made it, your state, and the ways to tell its client how it goes.
///
/// No method waits, and a clone works on any thread. Once the call has ended, what you send is dropped.
pub struct Context<S = ()> {
    call: ServedCall,
    state: Arc<S>,
}

impl<S> Context<S> {
    pub(super) fn new(call: ServedCall, state: &Arc<S>) -> Self {
        let state = Arc::clone(state);
        Self { call, state }
    }

    /// What you gave to [`ServerBuilder::with_state`](super::ServerBuilder::with_state).
    pub fn state(&self) -> &S {
        &self.state
    }

    /// A handle on the server, as to [broadcast](Server::broadcast) a change.
    pub fn server(&self) -> Server<S> {
        Server {
            core: Arc::clone(&self.call.core),
            state: Arc::clone(&self.state),
        }
    }

    /// Who made the call: the `CallerName` that your HTTP middleware has set, or the name that you gave
    /// to [`Server::serve`]. It is empty without either.
    pub fn caller(&self) -> &str {
        self.call.origin.caller()
    }

    /// What your middleware has put among the `http` extensions of the call's request.
    #[cfg(feature = "http-server")]
    pub fn http_extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.call.origin.extensions.as_ref()?.get()
    }

    /// Tells the client how far the call has come, if it asked for that. `progress` must grow.
    pub fn report_progress(&self, progress: f64, total: Option<f64>, message: Option<&str>) {
        self.command(|it, call, now| it.report_progress(call, (progress, total, message), now));
    }

    /// Sends the client a log message, if it asked for that level.
    pub fn log(&self, level: LoggingLevel, data: impl Into<JsonValue>) {
        let params = LoggingMessageNotificationParams::new(data, level);
        self.notify(LoggingMessageNotification::new(params));
    }

    /// Sends any notification that belongs to this call or subscription, such as an extension's. See
    /// [`ServerSession::notify`](mcp_wire::bridge::ServerSession::notify).
    pub fn notify(&self, notification: impl Into<NotificationFromServer>) {
        let notification = notification.into();
        self.command(|it, call, now| it.notify(call, notification, now));
    }

    /// Ends the call's HTTP response while the call goes on, if its client can come back for the rest.
    /// See [`Endpoint::release_connection`](mcp_wire::streamable::Endpoint::release_connection).
    #[cfg(feature = "http-server")]
    pub fn release_connection(&self) {
        self.command(|it, call, now| it.release_connection(call, now));
    }

    /// Whether the client has cancelled the call or left, or the call's time has run out.
    ///
    /// The handler's future is dropped then, so this is for work that it has handed to a thread or
    /// another task. A call that was answered is never cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.call.cancellation.is_cancelled()
    }

    /// Waits until the call [is cancelled](Self::is_cancelled).
    pub async fn cancelled(&self) {
        self.call.cancellation.cancelled().await;
    }

    fn command(&self, command: impl FnOnce(&mut (dyn Machine + 'static), CallId, Instant)) {
        if let Some(link) = self.call.link.upgrade() {
            let call = self.call.id;
            link.command(call, |machine, now| command(machine, call, now));
        }
    }
}

impl<S> Clone for Context<S> {
    fn clone(&self) -> Self {
        Self::new(self.call.clone(), &self.state)
    }
}

impl<S> fmt::Debug for Context<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Context"))
            .field("call", &self.call.id)
            .field("caller", &self.caller())
            .finish_non_exhaustive()
    }
}

/// A tool's [`Context`], with the params of its call.
pub struct ToolContext<S = ()> {
    context: Context<S>,
    params: Arc<CallToolRequestParams>,
}

impl<S> ToolContext<S> {
    pub(super) fn new(context: Context<S>, params: CallToolRequestParams) -> Self {
        let params = Arc::new(params);
        Self { context, params }
    }

    /// The call's params. Their `meta` has the client's capabilities. On a retry, their `input_response`
    /// gives the client's answers, and their `open_state` gives the state that you sealed.
    pub fn params(&self) -> &CallToolRequestParams {
        &self.params
    }
}

impl<S> Deref for ToolContext<S> {
    type Target = Context<S>;

    fn deref(&self) -> &Context<S> {
        &self.context
    }
}

impl<S> Clone for ToolContext<S> {
    fn clone(&self) -> Self {
        Self {
            context: self.context.clone(),
            params: Arc::clone(&self.params),
        }
    }
}

impl<S> fmt::Debug for ToolContext<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("ToolContext"))
            .field("tool", &self.params.name)
            .field("context", &self.context)
            .finish_non_exhaustive()
    }
}

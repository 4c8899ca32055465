//! The client: a handle on one session, whose transport a task carries.

mod builder;
mod call;
#[cfg(feature = "child")]
mod child;
mod driver;
mod error;
#[cfg(feature = "http-client")]
mod http;
mod notifications;
#[cfg(feature = "child")]
mod process;
mod streams;
#[cfg(feature = "validate_tools")]
mod validation;

pub use builder::ClientBuilder;
pub use call::{Call, TaskReport};
pub use error::ConnectError;
pub use notifications::{NotificationError, Notifications, Subscription};

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use mcp_wire::bridge::{CallError, ClientSession};
use mcp_wire::v2026_07_28::*;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::runtime::now;
use call::Sent;
use driver::Driver;

/// One user's connection to an MCP server of any revision. [`Client::builder`] begins one.
///
/// A clone is a handle on the same connection, and calls on it run side by side. Each call ends with its
/// final result: rounds of questions and tasks are followed. The `list` methods also follow pages.
/// To drop a call's future cancels it.
///
/// When the last handle, call and subscription is dropped, the connection is [closed](Self::close) in
/// the background.
#[derive(Clone)]
pub struct Client(Arc<Connection>);

struct Connection {
    driver: Arc<Driver>,
    /// The session would refuse a call past its limit, so that waits here.
    turns: Semaphore,
    /// Set if results are checked.
    #[cfg(feature = "validate_tools")]
    schemas: Option<Arc<validation::Schemas>>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.driver.close();
    }
}

/// A call's place among those in flight.
struct Turn<'a> {
    _permit: SemaphorePermit<'a>,
    waited: Duration,
}

impl Turn<'_> {
    fn left_of(&self, limit: Duration) -> Duration {
        limit.saturating_sub(self.waited)
    }

    /// The session names what was left of `limit`, but the user knows only the whole.
    fn restate(&self, error: CallError, limit: Duration) -> CallError {
        match error {
            CallError::TimedOut(it) if it == self.left_of(limit) => CallError::TimedOut(limit),
            other => other,
        }
    }
}

impl Client {
    /// Begins a client that tells its server this name and version.
    pub fn builder(name: impl Into<String>, version: impl Into<String>) -> ClientBuilder {
        ClientBuilder::new(Implementation::from_name_and_version(name, version))
    }

    /// Calls a tool, with arguments from pairs, a [`JsonObject`] or `json!({…})`. For a type of your own,
    /// use [`JsonObject::from_serialize`].
    ///
    /// A tool that fails is no error here: its result has `is_error`, and a text for the model.
    pub fn call_tool<'a>(
        &self,
        name: impl Into<String>,
        arguments: impl IntoArguments<JsonObject>,
    ) -> Call<'a, CallToolResult> {
        let params = CallToolRequestParams::new(self.meta(), name).with_arguments(arguments);
        Call::new(self, CallToolRequest::new(params), |it| {
            it.parse::<CallToolRequest>()?.try_into()
        })
    }

    /// Reads a resource.
    pub fn read_resource<'a>(&self, uri: impl Into<String>) -> Call<'a, ReadResourceResult> {
        let request = ReadResourceRequest::new(ReadResourceRequestParams::new(self.meta(), uri));
        Call::new(self, request, |it| {
            it.parse::<ReadResourceRequest>()?.try_into()
        })
    }

    /// Gets a prompt, with arguments from pairs of strings or `json!({…})`.
    pub fn get_prompt<'a>(
        &self,
        name: impl Into<String>,
        arguments: impl IntoArguments<JsonMap<String>>,
    ) -> Call<'a, GetPromptResult> {
        let params = GetPromptRequestParams::new(self.meta(), name).with_arguments(arguments);
        Call::new(self, GetPromptRequest::new(params), |it| {
            it.parse::<GetPromptRequest>()?.try_into()
        })
    }

    /// Sends any request, an extension's or your own too. Build it with [`Self::meta`].
    pub fn request<'a, R: McpRequest + Into<RequestFromClient>>(
        &self,
        request: R,
    ) -> Call<'a, R::Result> {
        Call::new(self, request, |it| it.parse::<R>())
    }

    /// All the server's tools.
    ///
    /// # Errors
    ///
    /// As for [`Self::list`].
    pub async fn list_tools(&self) -> Result<Vec<Tool>, CallError> {
        let tools = self.list(ListToolsRequest::new(self.first_page())).await?;
        #[cfg(feature = "validate_tools")]
        if let Some(schemas) = &self.0.schemas {
            schemas.note(&tools);
        }
        Ok(tools)
    }

    /// All the server's prompts.
    ///
    /// # Errors
    ///
    /// As for [`Self::list`].
    pub async fn list_prompts(&self) -> Result<Vec<Prompt>, CallError> {
        self.list(ListPromptsRequest::new(self.first_page())).await
    }

    /// All the server's resources.
    ///
    /// # Errors
    ///
    /// As for [`Self::list`].
    pub async fn list_resources(&self) -> Result<Vec<Resource>, CallError> {
        self.list(ListResourcesRequest::new(self.first_page()))
            .await
    }

    /// All the server's resource templates.
    ///
    /// # Errors
    ///
    /// As for [`Self::list`].
    pub async fn list_resource_templates(&self) -> Result<Vec<ResourceTemplate>, CallError> {
        self.list(ListResourceTemplatesRequest::new(self.first_page()))
            .await
    }

    /// The items of every page of any list, an extension's too. One that cannot be read is left out
    /// and logged.
    ///
    /// # Errors
    ///
    /// If a page fails, or the list has no end. A server without such a list may give -32601, so see
    /// [`Self::server_capabilities`] first.
    pub async fn list<R>(&self, request: R) -> Result<Vec<R::Item>, CallError>
    where
        R: Paged + Into<RequestFromClient>,
    {
        let _turn = self.turn(None).await?;
        let mut sent = Sent::begin(self, None, |session, now| session.list(request, now))?;
        let reply = sent.outcome().await?;
        Ok(R::into_items(
            reply.parse::<R>().map_err(CallError::Unreadable)?,
        ))
    }

    /// Subscribes to the changes that `filter` names, and waits until the server has agreed.
    ///
    /// # Errors
    ///
    /// If the server is gone, or a modern one refuses. What a legacy one refuses, and what a server has
    /// not declared, is only missing from [`Subscription::granted`].
    pub async fn subscribe(&self, filter: SubscriptionFilter) -> Result<Subscription, CallError> {
        let params = SubscriptionsListenRequestParams::new(self.meta(), filter);
        Subscription::open(self, SubscriptionsListenRequest::new(params)).await
    }

    /// Every notification from now on, whichever call or subscription it belongs to.
    ///
    /// A server sends only what was asked for, as with [`Call::on_progress`] or [`Self::subscribe`], or
    /// what belongs to an extension.
    pub fn notifications(&self) -> Notifications {
        Notifications::new(self.0.driver.all_notifications())
    }

    /// Asks whether the server is alive.
    ///
    /// # Errors
    ///
    /// If it is gone, gives an error, or does not answer within `timeout`. A wait for its turn among
    /// [too many calls](crate::Limits::max_requests) counts towards that.
    pub async fn ping(&self, timeout: Duration) -> Result<(), CallError> {
        let turn = self.turn(Some(timeout)).await?;
        let left = turn.left_of(timeout);
        let mut sent = Sent::begin(self, None, |session, now| session.ping(left, now))?;
        let outcome = sent.outcome().await;
        outcome.map(drop).map_err(|it| turn.restate(it, timeout))
    }

    /// Changes the roots that you began [with](ClientBuilder::with_roots).
    pub fn set_roots(&self, roots: impl IntoIterator<Item = Root>) {
        let roots = Vec::from_iter(roots);
        (self.0.driver).drive(|it, now| it.session().set_roots(roots, now));
    }

    /// A `_meta` for a request that you build, with all that the client declares.
    pub fn meta(&self) -> RequestMetaObject {
        self.look(ClientSession::meta)
    }

    /// The revision that the server speaks. It is `None` from a server's restart until the next call.
    pub fn version(&self) -> Option<ProtocolVersion> {
        self.look(ClientSession::version)
    }

    /// Who the server says that it is. A modern one need not say.
    ///
    /// It is `None` from a server's restart until the next call.
    pub fn server_info(&self) -> Option<Implementation> {
        self.look(|it| it.server_info().cloned())
    }

    /// What the server can do.
    ///
    /// It is `None` from a server's restart until the next call.
    pub fn server_capabilities(&self) -> Option<ServerCapabilities> {
        self.look(|it| it.server_capabilities().cloned())
    }

    /// What the server would have the model know of it.
    ///
    /// It is `None` from a server's restart until the next call.
    pub fn instructions(&self) -> Option<String> {
        self.look(|it| it.instructions().map(str::to_owned))
    }

    /// Cancels every call and subscription, ends the connection for all its handles, and waits until a
    /// child process has gone or an HTTP session has been ended.
    pub async fn close(&self) {
        self.0.driver.close();
        self.0.driver.has_ended.cancelled().await;
    }

    /// A call with a `timeout` of its own waits no longer than that.
    async fn turn(&self, timeout: Option<Duration>) -> Result<Turn<'_>, CallError> {
        let (timeout, start) = (timeout.unwrap_or(Duration::MAX), now());
        let permit = tokio::time::timeout(timeout, self.0.turns.acquire()).await;
        let permit = permit.or(Err(CallError::TimedOut(timeout)))?;
        Ok(Turn {
            _permit: permit.or(Err(CallError::Closed))?,
            waited: now().saturating_duration_since(start),
        })
    }

    fn first_page(&self) -> PaginatedRequestParams {
        PaginatedRequestParams::new(self.meta())
    }

    fn look<T>(&self, look: impl FnOnce(&ClientSession) -> T) -> T {
        look(self.0.driver.lock().transport.session())
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Client"))
            .field("version", &self.version())
            .finish_non_exhaustive()
    }
}

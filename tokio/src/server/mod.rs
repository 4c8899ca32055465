//! The server: what is registered, and the connections that it is served on.

mod builder;
mod context;
mod error;
mod handlers;
#[cfg(feature = "http-server")]
mod http;
mod link;
mod output;
mod private;
#[cfg(feature = "stdio")]
mod stdio;
mod streams;
mod tools;

pub use builder::ServerBuilder;
pub use context::{Context, ToolContext};
pub use error::RegistrationError;
#[cfg(feature = "http-server")]
pub use http::{CallerName, HttpBody, HttpOptions, HttpService};
pub use output::{Json, ToolError, ToolOutput};
pub use tools::IntoTool;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, io};

use mcp_wire::bridge::{Limits, ServerSession};
use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::runtime::lock;
use handlers::Handlers;
use link::{Links, Machine};
use tools::Entry;

/// After the grace, for the clients to read the errors that end it.
const LAST_READ: Duration = Duration::from_secs(1);

/// An MCP server for clients of every revision: typed async tools, and one handler for all else.
///
/// A clone is a handle on the same server, to serve it once more, broadcast a change or shut it down.
/// `S` is [your state](ServerBuilder::with_state). [The crate](crate) has an example.
pub struct Server<S = ()> {
    core: Arc<Core>,
    state: Arc<S>,
}

/// All of a server that does not depend on its state's type.
struct Core {
    discovery: DiscoverResult,
    versions: Vec<ProtocolVersion>,
    limits: Limits,
    handlers: Handlers,
    links: Mutex<Links>,
}

impl Core {
    fn session(&self) -> ServerSession {
        let session = ServerSession::from_discovery(self.discovery.clone());
        session
            .with_versions(&self.versions)
            .with_limits(self.limits)
    }

    /// How long a client has to take its last responses.
    fn closing_time(&self) -> Duration {
        self.limits.shutdown_grace.saturating_add(LAST_READ)
    }

    fn command_each(&self, command: impl Fn(&mut (dyn Machine + 'static), Instant)) {
        let links = lock(&self.links).all();
        links.iter().for_each(|link| link.drive(&command));
    }

    fn broadcast(&self, pick: &dyn Fn(&str) -> bool, change: &NotificationFromServer) {
        self.command_each(|it, now| it.broadcast(pick, change.clone(), now));
    }

    fn note_tools_changed(&self) {
        self.command_each(|it, _| it.set_tools(&self.handlers.tools));
        self.broadcast(&|_| true, &ToolListChangedNotification::new().into());
    }
}

impl Server {
    /// Begins a server that tells its clients this name and version.
    pub fn builder(name: impl Into<String>, version: impl Into<String>) -> ServerBuilder {
        ServerBuilder::new(Implementation::from_name_and_version(name, version))
    }
}

impl<S> Server<S> {
    /// Serves the client on standard input and output, as [`Self::serve`] does.
    ///
    /// On Unix it takes both for itself. What the program prints from then on goes to standard error,
    /// and the programs that it starts can neither read nor write a message.
    ///
    /// # Errors
    ///
    /// As for [`Self::serve`].
    #[cfg(feature = "stdio")]
    pub async fn serve_stdio(&self) -> io::Result<()> {
        stdio::serve(&self.core).await
    }

    /// Serves one client on a pair of streams, with a message on each line. Handlers get `caller` as
    /// [`Context::caller`]. Pass `""` if the server has no users.
    ///
    /// It returns when `input` has ended or the server is shut down, and what was in flight is
    /// answered; or at once when the client no longer takes `output`. To drop it cancels every call.
    ///
    /// # Errors
    ///
    /// If a stream fails, or the client leaves its last responses unread for longer than the grace.
    pub async fn serve(
        &self,
        caller: &str,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        streams::open(&self.core, caller).serve(input, output).await
    }

    /// All of Streamable HTTP as a `tower` service, for one path of your router.
    ///
    /// # Errors
    ///
    /// Outside a tokio runtime, or if the system has no random bytes for the sessions' ids.
    #[cfg(feature = "http-server")]
    pub fn http_service(&self, options: HttpOptions) -> io::Result<HttpService> {
        HttpService::new(&self.core, options)
    }

    /// What you gave to [`ServerBuilder::with_state`].
    pub fn state(&self) -> &S {
        &self.state
    }

    /// Tells every client that has subscribed to it of a change, such as a
    /// `ResourceUpdatedNotification` or a task's status. The server must
    /// [declare](ServerBuilder::with_capabilities) that kind of change.
    pub fn broadcast(&self, change: impl Into<NotificationFromServer>) {
        self.core.broadcast(&|_| true, &change.into());
    }

    /// [`Self::broadcast`] to the clients of these [`callers`](Context::caller) alone.
    pub fn broadcast_to(
        &self,
        callers: impl IntoIterator<Item = impl Into<String>>,
        change: impl Into<NotificationFromServer>,
    ) {
        let callers: HashSet<String> = callers.into_iter().map(Into::into).collect();
        self.core
            .broadcast(&|it| callers.contains(it), &change.into());
    }

    /// Ends this [`caller`](Context::caller)'s calls, subscriptions, sessions and pairs of streams. Use it
    /// when you revoke a token, as those would go on. Refuse the caller in your middleware first.
    pub fn disconnect(&self, caller: &str) {
        self.core.command_each(|it, now| it.disconnect(caller, now));
    }

    /// Takes a tool away and announces that, if there is one of this name. Its calls in flight go on.
    pub fn remove_tool(&self, name: &str) {
        if self.core.handlers.tools.remove(name) {
            self.core.note_tools_changed();
        }
    }

    /// Ends the server on all its transports, and waits for that.
    ///
    /// New work is refused and subscriptions end. The calls in flight have
    /// [`shutdown_grace`](Limits::shutdown_grace), and then get an error and are dropped. This returns at
    /// most a second after that. In a handler, spawn it: if awaited there, it would wait for that handler.
    pub async fn shut_down(&self) {
        let ends = lock(&self.core.links).close();
        self.core.command_each(|it, now| it.shut_down(now));
        let all = futures_util::future::join_all(ends.iter().map(|it| it.cancelled()));
        tokio::time::timeout(self.core.closing_time(), all)
            .await
            .ok();
    }
}

impl<S: Send + Sync + 'static> Server<S> {
    /// Adds a tool as [`ServerBuilder::with_tool`] does, or replaces that of its name, and announces it.
    ///
    /// A server that begins without tools must [declare](ServerBuilder::with_capabilities) the capability `tools`.
    ///
    /// # Errors
    ///
    /// If an `x-mcp-header` in its schema breaks the specification's rules, or validation cannot use a schema.
    pub fn add_tool<A, R>(
        &self,
        tool: impl IntoTool,
        run: impl Fn(A, ToolContext<S>) -> R + Send + Sync + 'static,
    ) -> Result<(), RegistrationError>
    where
        A: DeserializeOwned + JsonSchema + 'static,
        R: Future<Output: ToolOutput> + Send + 'static,
    {
        (self.core.handlers.tools).insert(Entry::new(tool, &self.state, run))?;
        self.core.note_tools_changed();
        Ok(())
    }
}

impl<S> Clone for Server<S> {
    fn clone(&self) -> Self {
        Self {
            core: Arc::clone(&self.core),
            state: Arc::clone(&self.state),
        }
    }
}

impl<S> fmt::Debug for Server<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Server"))
            .field("capabilities", &self.core.discovery.capabilities)
            .finish_non_exhaustive()
    }
}

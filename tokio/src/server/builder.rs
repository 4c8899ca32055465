use std::fmt;
use std::sync::Arc;

use futures_util::FutureExt;
use mcp_wire::bridge::Limits;
use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::handlers::{Handler, Handlers, ToolFilter};
use super::tools::{Entry, Reading, Tools};
use super::{Context, Core, IntoTool, RegistrationError, Server, ToolContext, ToolOutput};
use crate::limits::bounded;
use crate::versions::check_versions;

/// Sets up a [`Server`]. [`Server::builder`] begins one.
///
/// Tools and their filters add up, and a second handler is an error. Any other setting takes the place of an earlier one.
#[must_use]
pub struct ServerBuilder<S = ()> {
    state: Arc<S>,
    settings: Settings,
}

struct Settings {
    identity: Implementation,
    instructions: Option<String>,
    capabilities: ServerCapabilities,
    versions: Vec<ProtocolVersion>,
    limits: Limits,
    tools: Vec<Entry>,
    reading: Reading,
    tool_filters: Vec<ToolFilter>,
    /// More than one is an error.
    requests: Vec<Handler<RequestFromClient, ResultFromServer>>,
    subscriptions: Option<Handler<SubscriptionFilter, SubscriptionFilter>>,
}

impl ServerBuilder {
    pub(super) fn new(identity: Implementation) -> Self {
        let settings = Settings {
            identity,
            instructions: None,
            capabilities: ServerCapabilities::new(),
            versions: ProtocolVersion::ENABLED.to_vec(),
            limits: bounded(Limits::new()),
            tools: Vec::new(),
            reading: Reading::default(),
            tool_filters: Vec::new(),
            requests: Vec::new(),
            subscriptions: None,
        };
        let state = Arc::new(());
        Self { state, settings }
    }

    /// Shares `state` with the handlers that you add after this, as [`Context::state`].
    pub fn with_state<S: Send + Sync + 'static>(self, state: S) -> ServerBuilder<S> {
        let (state, settings) = (Arc::new(state), self.settings);
        ServerBuilder { state, settings }
    }
}

impl<S: Send + Sync + 'static> ServerBuilder<S> {
    /// Adds a tool whose arguments are an `A`. `tool` is its name, or a whole [`Tool`](IntoTool).
    ///
    /// With a name, the input schema, the description and the arguments that HTTP mirrors in headers come
    /// from `A`. The output schema comes from a [`Json`](super::Json) output. Arguments that do not fit
    /// get a failed result that names the member. [`ToolOutput`] lists what `run` may return.
    ///
    /// Each call is a task of its own, which is dropped when the call is cancelled.
    pub fn with_tool<A, R>(
        mut self,
        tool: impl IntoTool,
        run: impl Fn(A, ToolContext<S>) -> R + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + 'static,
        R: Future<Output: ToolOutput> + Send + 'static,
    {
        self.settings.tools.push(Entry::new(tool, &self.state, run));
        self
    }

    /// Reads every tool's arguments [leniently](CallToolRequestParams::parse_arguments_leniently):
    /// `"5"` fits a number, and `""` is absent for an optional field that is no string.
    pub fn with_lenient_arguments(mut self) -> Self {
        self.settings.reading.is_lenient = true;
        self
    }

    /// Checks every tool's arguments and results against its schemas, with rules such as
    /// `#[schemars(length(min = 1))]`. Lenient arguments are mended first. A schema knows no
    /// `#[serde(alias)]`, and where variants share one object a member need fit only one variant's rules.
    ///
    /// Arguments that do not fit get a failed result that names each member. A result that does not
    /// fit is logged, and the client gets -32603. Neither a task's result nor a tool that only the
    /// [handler](Self::with_handler) serves is checked.
    #[cfg(feature = "validate_tools")]
    pub fn with_validation(mut self) -> Self {
        self.settings.reading.validates = true;
        self
    }

    /// Shows a caller only the tools for which `is_shown` says so. To call another is to call an unknown one.
    ///
    /// With several filters, a tool must pass all. With any, the [handler](Self::with_handler) gets no
    /// request about tools.
    pub fn with_tool_filter(
        mut self,
        is_shown: impl Fn(&Tool, &Context<S>) -> bool + Send + Sync + 'static,
    ) -> Self {
        let state = Arc::clone(&self.state);
        self.settings.tool_filters.push(Box::new(move |tool, call| {
            is_shown(tool, &Context::new(call.clone(), &state))
        }));
        self
    }

    /// Sets the one handler of every other request: resources, prompts, completions and extensions.
    /// It gets those of the core protocol only if you [declare](Self::with_capabilities) them. Give
    /// [`RpcError::method_not_found`] for what it does not serve.
    ///
    /// It also gets the calls of tools that you did not add, and `tools/list` while there are none.
    pub fn with_handler<R>(
        mut self,
        handle: impl Fn(RequestFromClient, Context<S>) -> R + Send + Sync + 'static,
    ) -> Self
    where
        R: Future<Output = Result<ResultFromServer, RpcError>> + Send + 'static,
    {
        self.settings.requests.push(self.erase(handle));
        self
    }

    /// Lets `grant` narrow or refuse each subscription. It gets what the client asks for and the server
    /// declares, all of which is granted without this. It also gets the members of unknown extensions,
    /// in `extra`: take out those that you do not serve.
    ///
    /// The context is [`cancelled`](Context::cancelled) when the subscription ends. A legacy client makes
    /// one for the lists as it connects, and one for each resource that it watches.
    pub fn with_subscriptions<R>(
        mut self,
        grant: impl Fn(SubscriptionFilter, Context<S>) -> R + Send + Sync + 'static,
    ) -> Self
    where
        R: Future<Output = Result<SubscriptionFilter, RpcError>> + Send + 'static,
    {
        self.settings.subscriptions = Some(self.erase(grant));
        self
    }

    /// Declares what your [handler](Self::with_handler) serves, and which changes you announce.
    ///
    /// Unless you set them here, the server adds `logging`, and with any tool `tools` with `listChanged`.
    pub fn with_capabilities(mut self, capabilities: ServerCapabilities) -> Self {
        self.settings.capabilities = capabilities;
        self
    }

    /// Sets what a client may tell its model about the server.
    pub fn with_instructions(mut self, instructions: impl Into<String>) -> Self {
        self.settings.instructions = Some(instructions.into());
        self
    }

    /// Sets all that the server says of itself, such as a title and icons beside its name and version.
    pub fn with_identity(mut self, identity: Implementation) -> Self {
        self.settings.identity = identity;
        self
    }

    /// Speaks only these of the revisions. The default is all.
    pub fn with_versions(mut self, versions: &[ProtocolVersion]) -> Self {
        self.settings.versions = versions.to_vec();
        self
    }

    /// Sets the limits of each client's session.
    ///
    /// A decoder without a heap limit gets [the recommended one](mcp_wire::Decoder::RECOMMENDED_MAX_HEAP_BYTES).
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.settings.limits = bounded(limits);
        self
    }

    /// The server, which serves nobody until you give it a transport.
    ///
    /// # Errors
    ///
    /// If a revision is unknown, there are two handlers or two tools with one name, an
    /// `x-mcp-header` in a schema breaks the specification's rules, or validation cannot use a schema.
    pub fn build(self) -> Result<Server<S>, RegistrationError> {
        let (core, state) = (Arc::new(self.settings.into_core()?), self.state);
        Ok(Server { core, state })
    }

    fn erase<I, O, R>(
        &self,
        handle: impl Fn(I, Context<S>) -> R + Send + Sync + 'static,
    ) -> Handler<I, O>
    where
        R: Future<Output = Result<O, RpcError>> + Send + 'static,
    {
        let state = Arc::clone(&self.state);
        Box::new(move |input, call| handle(input, Context::new(call, &state)).boxed())
    }
}

impl Settings {
    fn into_core(self) -> Result<Core, RegistrationError> {
        if self.requests.len() > 1 {
            return Err(RegistrationError::new(
                "a server has one handler, and `with_handler` was called twice",
            ));
        }
        check_versions(&self.versions).map_err(RegistrationError::new)?;
        let mut capabilities = self.capabilities;
        capabilities.logging.get_or_insert_default();
        if !self.tools.is_empty() {
            let changing = ListChangedCapability::new().with_list_changed(true);
            capabilities.tools.get_or_insert(changing);
        }
        let handlers = Handlers {
            tools: Tools::of(self.tools, self.reading)?,
            tool_filters: self.tool_filters,
            requests: self.requests.into_iter().next(),
            subscriptions: self.subscriptions,
        };
        let mut discovery = DiscoverResult::new(capabilities, [PROTOCOL_VERSION])
            .with_meta(ResultMetaObject::new().with_server_info(self.identity));
        discovery.instructions = self.instructions;
        Ok(Core {
            discovery,
            versions: self.versions,
            limits: self.limits,
            handlers,
            links: Default::default(),
        })
    }
}

impl<S> fmt::Debug for ServerBuilder<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("ServerBuilder"))
            .field("identity", &self.settings.identity)
            .finish_non_exhaustive()
    }
}

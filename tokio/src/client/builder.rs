use std::fmt;
use std::sync::{Arc, Weak};

use futures_util::FutureExt;
use mcp_wire::bridge::{CallError, ClientSession, Limits};
use mcp_wire::v2026_07_28::*;
use tokio::io::{AsyncRead, AsyncWrite, duplex, split};
use tokio::sync::Semaphore;
use tracing::Instrument;

use super::driver::{Answerer, Driver, Transport};
use super::streams::{self, Streams};
use super::{Client, ConnectError, Connection};
use crate::Server;
use crate::limits::bounded;
use crate::lines::BATCH_BYTES;
use crate::versions::check_versions;

/// Sets up a [`Client`]. [`Client::builder`] begins one, and a `connect_*` method ends it.
///
/// Each of those returns once the server has said what it can do.
#[must_use]
pub struct ClientBuilder {
    meta: RequestMetaObject,
    versions: Vec<ProtocolVersion>,
    limits: Limits,
    roots: Option<Vec<Root>>,
    cache_bytes: usize,
    answerer: Option<Answerer>,
    #[cfg(feature = "validate_tools")]
    validates: bool,
    #[cfg(feature = "http-client")]
    pub(super) http: super::http::Settings,
}

impl ClientBuilder {
    pub(super) fn new(identity: Implementation) -> Self {
        Self {
            meta: RequestMetaObject::for_client(identity),
            versions: ProtocolVersion::ENABLED.to_vec(),
            limits: bounded(Limits::new()),
            roots: None,
            cache_bytes: 0,
            answerer: None,
            #[cfg(feature = "validate_tools")]
            validates: false,
            #[cfg(feature = "http-client")]
            http: Default::default(),
        }
    }

    /// Declares which [questions](Self::with_questions) you answer, and your extensions. The client adds
    /// the Tasks extension, and `roots` if it [has some](Self::with_roots).
    pub fn with_capabilities(mut self, capabilities: ClientCapabilities) -> Self {
        self.meta.client_capabilities = capabilities;
        self
    }

    /// Lets `answer` answer the server's forms, URLs to visit and requests for sampling, as far as you
    /// [declare](Self::with_capabilities) them. If you declare neither elicitation nor sampling, this
    /// declares forms.
    ///
    /// Each question is a task of its own, which is dropped when the question is withdrawn. A call's
    /// time stands still meanwhile. An error refuses the question; to turn down a form, answer
    /// `ElicitResult::decline()` instead.
    pub fn with_questions<R>(
        mut self,
        answer: impl Fn(InputRequest) -> R + Send + Sync + 'static,
    ) -> Self
    where
        R: Future<Output = Result<InputResponse, RpcError>> + Send + 'static,
    {
        self.answerer = Some(Arc::new(move |request| answer(request).boxed()));
        self
    }

    /// Gives the server these roots whenever it asks. `Root::from_path` makes one.
    pub fn with_roots(mut self, roots: impl IntoIterator<Item = Root>) -> Self {
        self.roots = Some(Vec::from_iter(roots));
        self
    }

    /// Keeps up to `max_bytes` of a modern server's lists and resources for as long as they are fresh.
    /// See [`ClientSession::with_cache`].
    pub fn with_cache(mut self, max_bytes: usize) -> Self {
        self.cache_bytes = max_bytes;
        self
    }

    /// Checks each tool's result against its output schema. One that does not fit is
    /// [`Unreadable`](CallError::Unreadable), and a schema that cannot be used makes the call
    /// [`Refused`](CallError::Refused) before it is sent.
    ///
    /// The schemas are those of the latest [`Client::list_tools`]. The client lists the tools itself
    /// before it calls one that it does not know, and once more before it refuses.
    #[cfg(feature = "validate_tools")]
    pub fn with_validation(mut self) -> Self {
        self.validates = true;
        self
    }

    /// Sets all that the client says of itself, such as a title and icons beside its name and version.
    pub fn with_identity(mut self, identity: Implementation) -> Self {
        self.meta.client_info = Some(identity);
        self
    }

    /// Speaks only these of the revisions. The default is all.
    pub fn with_versions(mut self, versions: &[ProtocolVersion]) -> Self {
        self.versions = versions.to_vec();
        self
    }

    /// Sets the limits, among them the time that a call and the opening may take.
    ///
    /// A decoder without a heap limit gets [the recommended one](mcp_wire::Decoder::RECOMMENDED_MAX_HEAP_BYTES).
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = bounded(limits);
        self
    }

    /// Connects to a server that writes to `input` and reads from `output`, a message on each line.
    ///
    /// # Errors
    ///
    /// If the server ends, refuses or is silent.
    pub async fn connect_streams(
        self,
        input: impl AsyncRead + Unpin + Send + 'static,
        output: impl AsyncWrite + Unpin + Send + 'static,
    ) -> Result<Client, ConnectError> {
        let (streams, limits) = (Streams::new(self.session()?), self.limits());
        let (client, _task) = self.start(
            |_| streams,
            |driver| async move { streams::run(&driver, input, output, &limits).await },
        );
        open(&client).await.map_err(ConnectError::opening)?;
        Ok(client)
    }

    /// Connects to a server in this process, as for a test. The messages are those of stdio, in the
    /// revision that [`Self::with_versions`] leaves.
    ///
    /// # Errors
    ///
    /// If the two share no revision, or the server is shut down.
    pub async fn connect_in_memory<S>(self, server: &Server<S>) -> Result<Client, ConnectError>
    where
        S: Send + Sync + 'static,
    {
        self.connect_in_memory_as(server, "").await
    }

    /// [`Self::connect_in_memory`] as this [`caller`](crate::Context::caller).
    ///
    /// # Errors
    ///
    /// As for [`Self::connect_in_memory`].
    pub async fn connect_in_memory_as<S>(
        self,
        server: &Server<S>,
        caller: &str,
    ) -> Result<Client, ConnectError>
    where
        S: Send + Sync + 'static,
    {
        let caller = caller.to_owned();
        let (ours, theirs) = duplex(BATCH_BYTES);
        let (server, (input, output)) = (server.clone(), split(theirs));
        tokio::spawn(async move { server.serve(&caller, input, output).await }.in_current_span());
        let (input, output) = split(ours);
        self.connect_streams(input, output).await
    }

    pub(super) fn limits(&self) -> Limits {
        self.limits
    }

    pub(super) fn session(&self) -> Result<ClientSession, ConnectError> {
        check_versions(&self.versions).map_err(ConnectError::unusable)?;
        let mut meta = self.meta.clone();
        let declared = &mut meta.client_capabilities;
        if self.answerer.is_some() && declared.elicitation.is_none() && declared.sampling.is_none()
        {
            declared.elicitation = Some(ClientElicitation::new().with_form(JsonObject::new()));
        }
        let session = ClientSession::new(meta)
            .with_versions(&self.versions)
            .with_limits(self.limits)
            .with_cache(self.cache_bytes)
            .with_tasks_followed();
        Ok(match &self.roots {
            Some(roots) => session.with_roots(roots.clone()),
            None => session,
        })
    }

    /// A client whose connection lasts as long as the task that `carry` gives.
    pub(super) fn start<T: Transport, R>(
        self,
        transport: impl FnOnce(Weak<Driver<T>>) -> T,
        carry: impl FnOnce(Arc<Driver<T>>) -> R,
    ) -> (Client, tokio::task::JoinHandle<R::Output>)
    where
        R: Future<Output: Send + 'static> + Send + 'static,
    {
        let driver = Driver::new(self.answerer, transport);
        let (carrying, ended) = (carry(Arc::clone(&driver)), driver.end_on_drop());
        let task = tokio::spawn(carrying.inspect(move |_| drop(ended)).in_current_span());
        let turns = Semaphore::new(self.limits.max_requests.clamp(1, Semaphore::MAX_PERMITS));
        let connection = Connection {
            driver,
            turns,
            #[cfg(feature = "validate_tools")]
            schemas: self.validates.then(Default::default),
        };
        (Client(Arc::new(connection)), task)
    }
}

/// Any request opens the session, and this one is the opening itself.
pub(super) async fn open(client: &Client) -> Result<(), CallError> {
    let discover = DiscoverRequest::new(RequestParams::new(client.meta()));
    client.request(discover).await.map(drop)
}

/// Does not show the credentials.
impl fmt::Debug for ClientBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("ClientBuilder"))
            .field("identity", &self.meta.client_info)
            .finish_non_exhaustive()
    }
}

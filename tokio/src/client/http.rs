//! A server at a URL: a task for each HTTP request that the client makes.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{HeaderMap, Request};
use mcp_wire::bridge::{ClientEvent, ClientSession, Limits};
use mcp_wire::streamable::{self, Action, Challenge, ExchangeId, Failure};
use reqwest::{Certificate, Url};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::builder::open;
use super::driver::{Driver, Transport};
use super::{Client, ClientBuilder, ConnectError};
use crate::runtime::contained;

/// Without it, an address that drops packets takes minutes to fail.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// So many bytes hold fewer notifications than a reader may fall behind.
const PIECE_BYTES: usize = 16 << 10;

type Authorizer = Arc<dyn Fn(Challenge) -> BoxFuture<'static, Option<String>> + Send + Sync>;

#[derive(Default)]
pub(super) struct Settings {
    token: Option<String>,
    headers: HeaderMap,
    authorizer: Option<Authorizer>,
    proxy: Option<String>,
    /// Each is PEM, which is read on connecting, where it can fail.
    certificates: Vec<Vec<u8>>,
}

impl Settings {
    fn library(&self, url: &str) -> Result<reqwest::Client, Box<dyn Error>> {
        let agent = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
        // Its retries stay: they are only for what HTTP/2 has refused unread, as when a proxy retires a connection.
        let mut library = (reqwest::Client::builder().user_agent(agent))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none());
        let mut needs_tls = Url::parse(url)?.scheme() != "http";
        if let Some(proxy) = &self.proxy {
            // The message leaves out the URL, which may hold a password.
            let proxy =
                proxy_url(proxy).map_err(|it| format!("The proxy's URL is unusable: {it}"))?;
            needs_tls |= proxy.scheme() == "https";
            library = library.proxy(reqwest::Proxy::all(proxy)?);
        }
        for pem in &self.certificates {
            let roots = certificates_in(pem)
                .map_err(|it| format!("The root certificates are unusable: {it}"))?;
            library = library.tls_certs_merge(roots);
        }
        // It never leaves its origin, and a slim container has no certificates to load.
        if !needs_tls {
            library = library.tls_certs_only([]);
        }
        Ok(library.build()?)
    }
}

fn proxy_url(text: &str) -> Result<Url, Box<dyn Error>> {
    match text
        .trim()
        .split_once("://")
        .map(|(scheme, _)| scheme.to_ascii_lowercase())
        .as_deref()
    {
        Some("http" | "https") => Ok(Url::parse(text)?),
        // reqwest would pass over a scheme that it does not know, and connect directly.
        _ => Err("it must begin with http:// or https://".into()),
    }
}

fn certificates_in(pem: &[u8]) -> Result<Vec<Certificate>, &'static str> {
    let roots = Certificate::from_pem_bundle(pem).or(Err("the PEM is malformed"))?;
    if roots.is_empty() {
        return Err("there is no `BEGIN CERTIFICATE` section of PEM");
    }
    // reqwest reads them only as it builds a client, and its error then seems to blame the server.
    let trial = reqwest::Client::builder().tls_certs_only(roots.clone());
    trial.build().or(Err("one is no X.509 certificate"))?;
    Ok(roots)
}

impl ClientBuilder {
    /// Sends `Authorization: Bearer` with this token to an HTTP server.
    pub fn with_bearer_token(mut self, token: impl Into<String>) -> Self {
        self.http.token = Some(token.into());
        self
    }

    /// Sends these headers to an HTTP server, such as an API key. Each is treated as a secret.
    pub fn with_headers(mut self, headers: HeaderMap) -> Self {
        self.http.headers = headers;
        self
    }

    /// Asks `authorize` for a new bearer token when an HTTP server answers 401, or 403 for a scope.
    ///
    /// The refused calls wait, within their time limits, for one run of `authorize`. If that gives a token,
    /// they are sent again. If the token is refused too, `authorize` runs again, up to 3 times in all.
    /// If it gives `None`, or you set none, the calls fail with the HTTP status.
    ///
    /// A run is dropped after [`input_timeout`](Limits::input_timeout), so that a user who has walked away
    /// is asked anew.
    pub fn with_challenges<R>(
        mut self,
        authorize: impl Fn(Challenge) -> R + Send + Sync + 'static,
    ) -> Self
    where
        R: Future<Output = Option<String>> + Send + 'static,
    {
        self.http.authorizer = Some(Arc::new(move |challenge| authorize(challenge).boxed()));
        self
    }

    /// Sends every HTTP request through the proxy at this `http` or `https` URL, which may have a user and
    /// a password. [`Self::connect_url`] fails if it is no such URL.
    ///
    /// Without this, the environment's `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY` hold.
    pub fn with_proxy(mut self, url: &str) -> Self {
        self.http.proxy = Some(url.to_owned());
        self
    }

    /// Trusts the certificates in `pem`, beside the system's and any that you gave before.
    /// [`Self::connect_url`] fails if it has none, or one that cannot be read.
    pub fn with_root_certificates(mut self, pem: &[u8]) -> Self {
        self.http.certificates.push(pem.to_vec());
        self
    }

    /// Connects to the server at `url`, over Streamable HTTP or else the HTTP+SSE of 2024-11-05.
    ///
    /// # Errors
    ///
    /// If the URL, the token, the proxy or a certificate is unusable, or the server is not reached or refuses.
    pub async fn connect_url(mut self, url: &str) -> Result<Client, ConnectError> {
        let settings = std::mem::take(&mut self.http);
        let http = Http::new(self.session()?, &self.limits(), url, settings);
        let mut http = http.map_err(|error| ConnectError::unusable(with_causes(&*error)))?;
        let is_closed = http.is_closed.clone();
        let transport = |driver| {
            http.driver = driver;
            http
        };
        let (client, _task) = self.start(transport, |driver| async move {
            is_closed.cancelled().await;
            drop(driver);
        });
        open(&client).await.map_err(ConnectError::opening)?;
        Ok(client)
    }
}

struct Http {
    client: streamable::Client,
    library: reqwest::Client,
    driver: Weak<Driver<Self>>,
    runtime: Handle,
    requests: HashMap<ExchangeId, AbortOnDropHandle<()>>,
    authorizer: Option<Authorizer>,
    authorizing: Option<AbortOnDropHandle<()>>,
    /// How long the authorizer may take.
    patience: Duration,
    is_closed: CancellationToken,
}

impl Http {
    fn new(
        session: ClientSession,
        limits: &Limits,
        url: &str,
        settings: Settings,
    ) -> Result<Self, Box<dyn Error>> {
        let mut client = streamable::Client::new(session, url)?;
        let library = settings.library(url)?;
        client.set_headers(settings.headers);
        if let Some(token) = settings.token {
            (client.set_bearer_token(&token))
                .or(Err("The token has a character that no header can hold"))?;
        }
        Ok(Self {
            client,
            library,
            driver: Weak::new(),
            runtime: Handle::current(),
            requests: HashMap::new(),
            authorizer: settings.authorizer,
            authorizing: None,
            patience: limits.input_timeout,
            is_closed: CancellationToken::new(),
        })
    }

    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) -> AbortOnDropHandle<()> {
        AbortOnDropHandle::new(self.runtime.spawn(task.in_current_span()))
    }

    /// The answer to the challenge that is open sends again what has met another since.
    fn authorize(&mut self, challenge: Challenge, now: Instant) {
        let (Some(authorizer), driver) = (self.authorizer.clone(), self.driver.clone()) else {
            return self.client.refuse_challenge(now);
        };
        let patience = self.patience;
        let authorizing = async move {
            let asking = contained(async { authorizer(challenge).await });
            let token = tokio::time::timeout(patience, asking).await;
            drive(&driver, |it, now| {
                it.authorizing = None;
                if !matches!(token, Ok(Ok(Some(token))) if it.client.set_bearer_token(&token).is_ok())
                {
                    it.client.refuse_challenge(now);
                }
            });
        };
        if self.authorizing.is_none() {
            self.authorizing = Some(self.spawn(authorizing));
        }
    }
}

impl Transport for Http {
    fn session(&mut self) -> &mut ClientSession {
        self.client.session_mut()
    }

    fn poll_event(&mut self, now: Instant) -> Option<ClientEvent> {
        loop {
            match self.client.poll_event()? {
                ClientEvent::Challenged(challenge) => self.authorize(challenge, now),
                event => return Some(event),
            }
        }
    }

    fn poll_timeout(&self) -> Option<Instant> {
        self.client.poll_timeout()
    }

    fn handle_timeout(&mut self, now: Instant) {
        self.client.handle_timeout(now);
    }

    fn send(&mut self, now: Instant) {
        while let Some(action) = self.client.poll_transmit(now) {
            match action {
                Action::Send(id, request) => {
                    let task = exchange(self.driver.clone(), self.library.clone(), id, request);
                    self.requests.insert(id, self.spawn(task));
                }
                Action::Abort(id) => drop(self.requests.remove(&id)),
            }
        }
        if self.client.is_closed() {
            self.authorizing = None;
            self.is_closed.cancel();
        }
    }

    fn close(&mut self, now: Instant) {
        self.client.close(now);
    }
}

fn drive(driver: &Weak<Driver<Http>>, step: impl FnOnce(&mut Http, Instant)) {
    if let Some(driver) = driver.upgrade() {
        driver.drive(step);
    }
}

async fn exchange(
    driver: Weak<Driver<Http>>,
    library: reqwest::Client,
    id: ExchangeId,
    request: Request<Bytes>,
) {
    let fetching = async {
        let mut response = library.execute(request.try_into()?).await?;
        drive(&driver, |it, now| {
            it.client
                .handle_head(id, response.status(), response.headers(), now)
        });
        while let Some(chunk) = response.chunk().await? {
            for piece in chunk.chunks(PIECE_BYTES) {
                drive(&driver, |it, now| it.client.handle_chunk(id, piece, now));
                if let Some(driver) = driver.upgrade() {
                    driver.let_readers_catch_up().await;
                }
            }
        }
        reqwest::Result::Ok(())
    };
    let outcome = fetching.await.map_err(reqwest::Error::without_url);
    drive(&driver, |it, now| {
        it.requests.remove(&id);
        match outcome {
            Ok(()) => it.client.handle_end(id, now),
            Err(error) => {
                let has_left = !error.is_connect() && !error.is_builder();
                let failure = if has_left {
                    Failure::Broken
                } else {
                    Failure::NoConnection
                };
                it.client
                    .handle_failure(id, failure, with_causes(&error), now);
            }
        }
    });
}

/// reqwest's own message only says that a request has failed.
fn with_causes(error: &dyn Error) -> String {
    let causes = std::iter::successors(Some(error), |&it| it.source());
    Vec::from_iter(causes.map(ToString::to_string)).join(": ")
}

//! Eight clients on HTTP/1.1, each with one connection and one call in flight.

use std::io::BufRead;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::HeaderValue;
use hyper::{Method, Request, Response, Uri};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::runtime::{self, Runtime};
use tokio::task::JoinSet;

use super::messages::{self, Era, INITIALIZE, INITIALIZED, check_greeting};
use super::{Load, Process};

const CONNECTIONS: usize = 8;

struct Connection {
    sender: SendRequest<String>,
    host: HeaderValue,
    era: Era,
    session: Option<HeaderValue>,
    last_id: u64,
}

impl Connection {
    async fn open(address: &str, era: Era) -> Result<Self> {
        let (sender, driver) =
            http1::handshake(TokioIo::new(TcpStream::connect(address).await?)).await?;
        tokio::spawn(driver);
        let host = address.parse()?;
        Ok(Self {
            sender,
            host,
            era,
            session: None,
            last_id: 0,
        })
    }

    async fn send(
        &mut self,
        verb: Method,
        mirrored: &[(&'static str, &'static str)],
        body: String,
    ) -> Result<Response<Incoming>> {
        let mut request = Request::builder()
            .method(verb)
            .uri("/mcp")
            .header("host", &self.host)
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", self.era.version());
        for &(name, value) in mirrored.iter().filter(|_| self.era == Era::Modern) {
            request = request.header(name, value);
        }
        if let Some(session) = &self.session {
            request = request.header("mcp-session-id", session);
        }
        self.sender.ready().await?;
        let response = self.sender.send_request(request.body(body)?).await?;
        ensure!(
            response.status().is_success(),
            "the server said {}",
            response.status()
        );
        Ok(response)
    }

    /// A modern client has none.
    async fn begin_session(&mut self) -> Result<()> {
        if self.era == Era::Legacy {
            self.session = None;
            let response = self.send(Method::POST, &[], INITIALIZE.into()).await?;
            self.session = response.headers().get("mcp-session-id").cloned();
            response.collect().await?;
            self.send(Method::POST, &[], INITIALIZED.into())
                .await?
                .collect()
                .await?;
        }
        Ok(())
    }

    async fn call(&mut self) -> Result<()> {
        self.last_id += 1;
        let mirrored = [("mcp-method", "tools/call"), ("mcp-name", "greet")];
        let response = self
            .send(Method::POST, &mirrored, self.era.call(self.last_id))
            .await?;
        check_greeting(str::from_utf8(&response.collect().await?.to_bytes())?)
    }

    /// A modern subscription, or a legacy session's GET stream.
    async fn open_stream(mut self) -> Result<Incoming> {
        let response = match self.era {
            Era::Modern => {
                self.send(
                    Method::POST,
                    &[("mcp-method", "subscriptions/listen")],
                    messages::listen(),
                )
                .await?
            }
            Era::Legacy => self.send(Method::GET, &[], String::new()).await?,
        };
        ensure!(
            response.headers()["content-type"] == "text/event-stream",
            "the server opened no stream"
        );
        Ok(response.into_body())
    }
}

pub struct HttpLoad {
    process: Process,
    address: String,
    era: Era,
    connections: Vec<Connection>,
    streams: Vec<Incoming>,
    runtime: Runtime,
}

impl HttpLoad {
    pub fn start(server: &str, era: Era) -> Result<Self> {
        let (mut process, mut url) = (Process::start(server, &["127.0.0.1:0"])?, String::new());
        process.output.read_line(&mut url)?;
        let address = url
            .trim()
            .parse::<Uri>()?
            .authority()
            .context("no address")?
            .to_string();
        let runtime = runtime::Builder::new_current_thread().enable_io().build()?;
        let connect = async || {
            let mut connection = Connection::open(&address, era).await?;
            connection.begin_session().await.map(|()| connection)
        };
        let connections = (0..CONNECTIONS)
            .map(|_| runtime.block_on(connect()))
            .collect::<Result<_>>()?;
        Ok(Self {
            process,
            address,
            era,
            connections,
            streams: Vec::new(),
            runtime,
        })
    }

    /// Each legacy stream has a session, and the clients that call have the first eight.
    pub fn with_streams(mut self, count: usize) -> Result<Self> {
        for index in 0..count {
            self.streams.push(self.runtime.block_on(async {
                let mut connection = Connection::open(&self.address, self.era).await?;
                match self.connections.get(index) {
                    Some(caller) => connection.session.clone_from(&caller.session),
                    None => connection.begin_session().await?,
                }
                connection.open_stream().await
            })?);
        }
        Ok(self)
    }

    /// Each has a connection of its own, makes one call and leaves without a DELETE.
    pub fn open_sessions(&self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| {
            self.runtime.block_on(async {
                let mut connection = Connection::open(&self.address, self.era).await?;
                connection.begin_session().await?;
                connection.call().await
            })
        })
    }
}

impl Load for HttpLoad {
    fn process(&mut self) -> &mut Process {
        &mut self.process
    }

    fn run(&mut self, length: Duration) -> Result<u64> {
        let (start, mut clients, mut total) = (Instant::now(), JoinSet::new(), 0);
        for mut connection in self.connections.drain(..) {
            let calling = async move {
                let first_id = connection.last_id;
                while start.elapsed() < length {
                    connection.call().await?;
                }
                anyhow::Ok((connection.last_id - first_id, connection))
            };
            clients.spawn_on(calling, self.runtime.handle());
        }
        for outcome in self.runtime.block_on(clients.join_all()) {
            let (calls, connection) = outcome?;
            total += calls;
            self.connections.push(connection);
        }
        Ok(total)
    }
}

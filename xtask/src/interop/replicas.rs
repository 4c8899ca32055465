//! The official SDKs against two `conformance-server`s with one key behind nginx, and the end of one.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::http_clients::{CLIENTS, Client};
use super::nginx::{self, Nginx, Request};
use super::process::{self, Running};
use super::{Report, Setup};

const START_LIMIT: Duration = Duration::from_secs(10);
/// Less than the grace of 10 seconds, which a server with no call left must not wait out.
const EXIT_LIMIT: Duration = Duration::from_secs(5);
const KEY: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
const TOUR: &[&str] = &["tools", "progress", "form", "change"];

struct Replica {
    process: Running,
    url: String,
}

impl Replica {
    fn start(setup: &Setup) -> Result<Self> {
        let mut command = Command::new(setup.binary("conformance-server"));
        command.arg("127.0.0.1:0").env("MCP_WIRE_KEY", KEY);
        let (process, url) = process::serve(&mut command, START_LIMIT)?;
        Ok(Self { process, url })
    }

    fn address(&self) -> &str {
        self.url.split('/').nth(2).unwrap_or_default()
    }
}

pub fn check(setup: &Setup, report: &mut Report) -> Result<()> {
    let program = nginx::find_or_install(setup)?;
    for client in CLIENTS {
        let name = match client.is_modern() {
            true => format!("{client} through nginx, on both replicas"),
            false => format!("{client} through nginx, before and after its replica is killed"),
        };
        report.record(&name, balance(setup, &program, client));
    }
    let [client, ..] = CLIENTS;
    let name = format!("{client} gets progress early through nginx with HTTP/1.0");
    report.record(&name, without_chunks(setup, &program, client));
    for client in CLIENTS {
        let name = format!("{client} gets its result from a server that has had SIGTERM");
        report.record(&name, shut_down(setup, client));
    }
    Ok(())
}

fn start(
    setup: &Setup,
    program: &Path,
    folder: &Path,
    http_version: &str,
) -> Result<(Nginx, [Replica; 2])> {
    let replicas = [Replica::start(setup)?, Replica::start(setup)?];
    let addresses = replicas.each_ref().map(Replica::address);
    let nginx = Nginx::start(setup, program, folder, addresses, http_version)?;
    Ok((nginx, replicas))
}

/// nginx passes each chunk of HTTP/1.1 on anyway, so only 1.0 shows that `X-Accel-Buffering` works.
fn without_chunks(setup: &Setup, program: &Path, client: Client) -> Result<()> {
    let folder = setup.scratch.join(client.file_name("unchunked"));
    let (nginx, _replicas) = start(setup, program, &folder, "1.0")?;
    client.run(setup, &nginx.url, &["progress"], &folder.join("client"))
}

fn balance(setup: &Setup, program: &Path, client: Client) -> Result<()> {
    let folder = setup.scratch.join(client.file_name("replicas"));
    let (nginx, replicas) = start(setup, program, &folder, "1.1")?;
    let log = folder.join("client");
    match client.is_modern() {
        true => take_turns(setup, client, &nginx, &log),
        false => fail_over(setup, client, &nginx, replicas.into(), &log),
    }
}

fn take_turns(setup: &Setup, client: Client, nginx: &Nginx, log: &Path) -> Result<()> {
    client.run(setup, &nginx.url, TOUR, log)?;
    let served = served_by(&nginx.requests()?);
    ensure!(served.len() == 2, "it was served by {served:?}");
    Ok(())
}

fn fail_over(
    setup: &Setup,
    client: Client,
    nginx: &Nginx,
    mut replicas: Vec<Replica>,
    log: &Path,
) -> Result<()> {
    let steps = [TOUR, &["pause"], TOUR].concat();
    let before = client.run_with(setup, &nginx.url, &steps, log, || {
        let requests = nginx.requests()?;
        let served = served_by(requests.iter().filter(|it| !it.session.is_empty()));
        ensure!(served.len() == 1, "its session was served by {served:?}");
        // To drop one is to kill it.
        replicas.retain(|replica| !served.contains(replica.address()));
        Ok(requests.len())
    })?;
    let [survivor] = &replicas[..] else {
        bail!("no replica was killed");
    };

    let requests = nginx.requests()?;
    let opened = requests.iter().filter(|it| !it.issued.is_empty()).count();
    ensure!(opened == 1, "it opened {opened} sessions");
    let after = requests[before..].iter();
    let served = served_by(after.filter(|it| it.session == requests[0].issued));
    ensure!(
        served.contains(survivor.address()),
        "it went on with {served:?}"
    );
    Ok(())
}

/// The replicas that took a POST among `requests`.
fn served_by<'r>(requests: impl IntoIterator<Item = &'r Request>) -> BTreeSet<String> {
    requests
        .into_iter()
        .filter(|it| it.method == "POST" && it.status < 300)
        .map(|it| it.replica().to_owned())
        .collect()
}

fn shut_down(setup: &Setup, client: Client) -> Result<()> {
    let Replica { mut process, url } = Replica::start(setup)?;
    let log = setup.scratch.join(client.file_name("sigterm"));
    client.run_with(setup, &url, &["slow"], &log, || process.terminate())?;
    process.finish(EXIT_LIMIT).context("the server")
}

//! Finds nginx, and runs `tests/interop/balancer.conf` on it.

use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use xshell::{Shell, cmd};

use super::Setup;
use super::process::{self, Running};

const PACKAGE: &str = "nginx=1.31.1";
const INSTALL_LIMIT: Duration = Duration::from_secs(600);
const LIMIT: Duration = Duration::from_secs(10);

/// The addresses in `balancer.conf`: its own, and those of the replicas.
const SHOWN: [&str; 3] = ["127.0.0.1:3000", "127.0.0.1:3001", "127.0.0.1:3002"];

/// The one on the `PATH`, or else that of conda-forge.
pub fn find_or_install(setup: &Setup) -> Result<PathBuf> {
    let runs = |program: &Path| {
        let output = Command::new(program).arg("-v").output();
        output.is_ok_and(|it| it.status.success())
    };
    let folder = setup.home.join(PACKAGE.replace('=', "-"));
    let installed = folder.join("sbin/nginx");
    if let Some(found) = ["nginx".as_ref(), &*installed]
        .into_iter()
        .find(|it| runs(it))
    {
        return Ok(found.to_owned());
    }
    println!("installing {PACKAGE}");
    let mut command = Command::new("micromamba");
    command
        .args(["create", "--yes", "--channel", "conda-forge", PACKAGE])
        .arg("--prefix")
        .arg(folder);
    let log = setup.scratch.join("install-nginx");
    process::run(&mut command, "", &log, INSTALL_LIMIT)
        .context("the part `replicas` needs nginx on the PATH, or micromamba to install it")?;
    Ok(installed)
}

/// A line of the log, which nginx writes when the response has ended.
#[derive(Debug, Deserialize)]
pub struct Request {
    pub method: String,
    pub status: u16,
    /// The addresses of the replicas, in the order in which nginx tried them.
    tried: String,
    /// The request's `Mcp-Session-Id`, or empty.
    pub session: String,
    /// The response's, which only that to an `initialize` has.
    pub issued: String,
}

impl Request {
    /// The address of the one that answered.
    pub fn replica(&self) -> &str {
        self.tried.rsplit(' ').next().unwrap_or_default()
    }
}

pub struct Nginx {
    master: Running,
    folder: PathBuf,
    pub url: String,
}

impl Nginx {
    /// Runs `program` in the new `folder`, in front of the `replicas` at these addresses, with
    /// which it speaks `http_version`.
    pub fn start(
        setup: &Setup,
        program: &Path,
        folder: &Path,
        replicas: [&str; 2],
        http_version: &str,
    ) -> Result<Self> {
        // It cannot take a free port and say which.
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
        let scripts = setup.root.join("tests/interop");
        let mut balancer = fs::read_to_string(scripts.join("balancer.conf"))?.replace(
            "http_version 1.1;",
            &format!("http_version {http_version};"),
        );
        for (shown, real) in SHOWN.into_iter().zip([&address, replicas[0], replicas[1]]) {
            balancer = balancer.replace(&format!("{shown};"), &format!("{real};"));
        }
        fs::create_dir(folder)?;
        fs::write(folder.join("balancer.conf"), balancer)?;
        fs::copy(scripts.join("nginx.conf"), folder.join("nginx.conf"))?;

        // Under root the workers change to this user, whose group nginx would guess wrongly.
        let shell = Shell::new()?;
        let group = cmd!(shell, "id -gn nobody").read()?;
        let log = folder.join("nginx.err");
        let mut command = Command::new(program);
        command
            .args(["-g", &format!("user nobody {group};")])
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(folder)
            .stderr(File::create(&log)?);
        let mut nginx = Self {
            master: Running::start(&mut command)?,
            folder: folder.to_owned(),
            url: format!("http://{address}/mcp"),
        };
        let deadline = Instant::now() + LIMIT;
        while TcpStream::connect(&address).is_err() {
            let may_start = !nginx.master.has_ended()? && Instant::now() < deadline;
            ensure!(may_start, "nginx did not start\n{}", process::tail(&log)?);
            thread::sleep(Duration::from_millis(10));
        }
        Ok(nginx)
    }

    /// Those that have ended so far.
    pub fn requests(&self) -> Result<Vec<Request>> {
        let log = fs::read_to_string(self.folder.join("requests.jsonl"))?;
        let whole_lines = log.split_inclusive('\n').filter(|it| it.ends_with('\n'));
        whole_lines
            .map(|it| Ok(serde_json::from_str(it)?))
            .collect()
    }
}

impl Drop for Nginx {
    /// On SIGTERM the master ends after its workers, which SIGKILL would leave running.
    fn drop(&mut self) {
        if self.master.has_ended().is_ok_and(|has_ended| !has_ended) {
            let stopped = (self.master.terminate()).and_then(|()| self.master.finish(LIMIT));
            stopped.unwrap_or_else(|error| eprintln!("cannot stop nginx: {error:#}"));
        }
    }
}

//! The process and the pipes of the `bridge` and `gateway` examples.

mod sessions;

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use mcp_wire::bridge::ClientSession;
pub use sessions::Rewrite;
use sessions::Sessions;

type Fallible = Result<(), Box<dyn std::error::Error>>;

#[derive(Clone, Copy)]
enum Peer {
    Client,
    Server,
}

/// Sends on each line of `pipe`, and `None` at its end.
fn read(peer: Peer, pipe: impl Read + Send + 'static, sender: Sender<(Peer, Option<Vec<u8>>)>) {
    thread::spawn(move || {
        let lines = BufReader::new(pipe).split(b'\n').map_while(Result::ok);
        let mut inputs = lines.map(Some).chain([None]);
        inputs.try_for_each(|input| sender.send((peer, input)))
    });
}

/// Stands between standard input and output and the server `program`, until that ends.
pub fn run(rewrite: &impl Rewrite, program: &OsStr, arguments: &[OsString]) -> Fallible {
    let mut server = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| format!("cannot start {}: {error}", program.to_string_lossy()))?;
    let (sender, inputs) = mpsc::channel();
    read(Peer::Client, io::stdin(), sender.clone());
    read(
        Peer::Server,
        server.stdout.take().ok_or("the server has no pipes")?,
        sender,
    );

    let mut sessions = Sessions::new();
    let (mut has_client, mut has_server) = (true, true);
    while has_server {
        let left = |deadline| deadline - Instant::now();
        let input = inputs.recv_timeout(sessions.poll_timeout().map_or(Duration::MAX, left));
        let now = Instant::now();
        match input {
            Ok((Peer::Client, Some(line))) => _ = sessions.front.handle_input(&line, now),
            Ok((Peer::Server, Some(line))) => sessions.handle_server_input(&line, now),
            Ok((Peer::Client, None)) => has_client = false,
            Ok((Peer::Server, None)) => {
                sessions
                    .back
                    .iter_mut()
                    .for_each(ClientSession::handle_close);
                has_server = false;
            }
            Err(_) => {}
        }
        sessions.advance(rewrite, now);
        while let Some(message) = sessions
            .back
            .as_mut()
            .and_then(ClientSession::poll_transmit)
        {
            // If the server reads no more, its output will end too.
            server
                .stdin
                .take_if(|pipe| writeln!(pipe, "{message}").is_err());
        }
        while let Some(message) = sessions.front.poll_transmit() {
            writeln!(io::stdout(), "{message}")?;
        }
        // This asks the server to finish and exit, so it waits until no request is held back.
        server
            .stdin
            .take_if(|_| !has_client && !sessions.is_opening());
    }
    match server.wait()? {
        status if status.success() => Ok(()),
        status => Err(format!("the server ended with {status}").into()),
    }
}

pub fn exit(outcome: Fallible) -> ExitCode {
    let outcome = outcome.inspect_err(|error| eprintln!("error: {error}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

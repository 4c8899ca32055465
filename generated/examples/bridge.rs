//! A stdio shim that lets a client of any revision use a server of any revision.
//!
//! `cargo run --example bridge -- SERVER [ARGUMENT...]`

mod relay;

use std::env;
use std::process::ExitCode;

struct Unchanged;

impl relay::Rewrite for Unchanged {}

fn main() -> ExitCode {
    let command_line: Vec<_> = env::args_os().skip(1).collect();
    relay::exit(match command_line.as_slice() {
        [program, arguments @ ..] => relay::run(&Unchanged, program, arguments),
        [] => Err("usage: bridge SERVER [ARGUMENT...]".into()),
    })
}

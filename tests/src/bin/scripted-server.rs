//! A stand-in for a stdio server, which plays its command line as a script.
//!
//! The argument `<` reads a line and copies it to standard error. Any other is a line to write.

use std::io::{self, Write};

fn main() -> io::Result<()> {
    let mut input = io::stdin().lines();
    for step in std::env::args_os().skip(1) {
        if step != "<" {
            writeln!(io::stdout(), "{}", step.to_string_lossy())?;
            continue;
        }
        let line = input.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        // In one write, as the parent shares this stream.
        io::stderr().write_all(format!("< {line}\n").as_bytes())?;
    }
    Ok(())
}

//! Cuts a stream of bytes into the lines that a session reads.

use std::io::BufRead;

use super::Limits;
use crate::message::END_BYTES;

/// What a long line has taken beyond this is given back.
const KEPT_CAPACITY: usize = 64 << 10;

/// Collects the lines of stdio, or of any stream of bytes, under a session's size limit.
///
/// Of a line that is past the limit it keeps enough for the session to refuse it under its id.
///
/// ```
/// use mcp_wire::bridge::{Limits, LineBuffer};
///
/// let mut lines = LineBuffer::new(&Limits::new());
/// let mut chunk = &b"one\r\ntw"[..];
/// assert_eq!(lines.next_line(&mut chunk), Some(&b"one"[..]));
/// assert_eq!(lines.next_line(&mut chunk), None);
/// assert_eq!(lines.next_line(&mut &b"o\nthree"[..]), Some(&b"two"[..]));
/// ```
#[derive(Debug)]
pub struct LineBuffer {
    max_bytes: usize,
    line: Vec<u8>,
    is_given: bool,
}

impl LineBuffer {
    /// A buffer for a session with these `limits`.
    pub fn new(limits: &Limits) -> Self {
        Self {
            max_bytes: limits.decoder.max_bytes(),
            line: Vec::new(),
            is_given: false,
        }
    }

    /// Takes bytes off the front of `chunk` until a line is whole, and gives that without its line
    /// break. With `None` it has taken all of them.
    ///
    /// When the stream ends, give it one more `\n` for a last line that has none.
    pub fn next_line(&mut self, chunk: &mut &[u8]) -> Option<&[u8]> {
        if std::mem::take(&mut self.is_given) {
            self.line.clear();
            self.line.shrink_to(KEPT_CAPACITY);
        }
        chunk.read_until(b'\n', &mut self.line).ok()?;
        self.cut_middle();
        let line = self.line.strip_suffix(b"\n")?;
        self.is_given = true;
        Some(line.strip_suffix(b"\r").unwrap_or(line))
    }

    /// Only once there is as much to drop as to move, so that the work stays linear.
    fn cut_middle(&mut self) {
        let (head, tail) = (self.max_bytes.max(END_BYTES), END_BYTES + b"\r\n".len());
        if self.line.len().saturating_sub(head) > 2 * tail {
            self.line.drain(head..self.line.len() - tail);
        }
    }
}

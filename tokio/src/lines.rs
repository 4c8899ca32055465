//! Lines on a stream of bytes, for both sides.

use std::io;

use mcp_wire::bridge::{Limits, LineBuffer, Transmit};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

/// How much is read or written at a time.
pub const BATCH_BYTES: usize = 64 << 10;

/// Adds messages to `batch` until it is full. The rest waits in the session, which bounds it.
pub fn fill(batch: &mut Vec<u8>, mut next: impl FnMut() -> Option<Transmit>) {
    while let Some(message) = (batch.len() < BATCH_BYTES).then(&mut next).flatten() {
        batch.extend_from_slice(message.line.as_bytes());
        batch.push(b'\n');
    }
}

pub struct LineReader<R> {
    input: BufReader<R>,
    lines: LineBuffer,
    has_ended: bool,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub fn new(input: R, limits: &Limits) -> Self {
        Self {
            input: BufReader::with_capacity(BATCH_BYTES, input),
            lines: LineBuffer::new(limits),
            has_ended: false,
        }
    }

    /// Gives the next line to `take`, or `None` once the stream has ended.
    pub async fn read<T>(&mut self, take: impl FnOnce(&[u8]) -> T) -> io::Result<Option<T>> {
        // A buffer holds many lines, and other tasks must get their turn.
        tokio::task::coop::consume_budget().await;
        while !self.has_ended {
            let chunk = self.input.fill_buf().await?;
            self.has_ended = chunk.is_empty();
            let mut rest = if self.has_ended { b"\n" } else { chunk };
            let line = self.lines.next_line(&mut rest);
            let taken = chunk.len() - rest.len();
            self.input.consume(taken);
            if let Some(line) = line {
                return Ok(Some(take(line)));
            }
        }
        Ok(None)
    }
}

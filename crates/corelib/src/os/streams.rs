//! The standard streams. Standard output is buffered, and flushed before anything else could be seen out of order.

use std::io::{self, IsTerminal, Write};

use crate::prelude::*;

const BUFFER_SIZE: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Input,
    Output,
    Error,
}

impl Stream {
    /// The stream whose descriptor has this number.
    pub fn numbered(number: i32) -> Option<Stream> {
        [Stream::Input, Stream::Output, Stream::Error].into_iter().find(|&stream| stream as i32 == number)
    }
}

#[derive(Default)]
struct Output {
    pending: Vec<u8>,
    /// The host's replacement for standard output.
    sink: Option<Box<dyn Write + Send>>,
    error_sink: Option<Box<dyn Write + Send>>,
    /// Whether every write is flushed. A terminal's are, unless the script says otherwise.
    is_sync: Option<bool>,
}

impl Output {
    /// Writes what is pending, and then `more`.
    fn drain(&mut self, more: &[u8]) -> io::Result<()> {
        let write = |to: &mut dyn Write| to.write_all(&self.pending).and_then(|()| to.write_all(more)).and(to.flush());
        let outcome = match &mut self.sink {
            _ if self.pending.is_empty() && more.is_empty() => Ok(()),
            Some(sink) => write(sink),
            None => write(&mut io::stdout().lock()),
        };
        self.pending.clear();
        outcome
    }
}

/// Sends standard output to `sink`.
pub fn set_output(cx: &Cx<'_>, sink: Box<dyn Write + Send>) {
    cx.state::<Output>().sink = Some(sink);
}

/// Sends standard error to `sink`.
pub fn set_error_output(cx: &Cx<'_>, sink: Box<dyn Write + Send>) {
    cx.state::<Output>().error_sink = Some(sink);
}

pub fn set_sync(cx: &Cx<'_>, is_sync: bool) {
    cx.state::<Output>().is_sync = Some(is_sync);
}

pub fn is_terminal(cx: &Cx<'_>, stream: Stream) -> bool {
    match stream {
        Stream::Input => io::stdin().is_terminal(),
        Stream::Output => cx.state::<Output>().sink.is_none() && io::stdout().is_terminal(),
        Stream::Error => cx.state::<Output>().error_sink.is_none() && io::stderr().is_terminal(),
    }
}

/// Writes to standard error if that is `stream`, and otherwise to standard output.
pub fn write(cx: &Cx<'_>, stream: Stream, bytes: &[u8]) -> io::Result<()> {
    let output = &mut *cx.state::<Output>();
    if stream == Stream::Error {
        // A fault of standard output shows at its next write, and must not silence a report.
        let _ = output.drain(b"");
        return match &mut output.error_sink {
            Some(sink) => sink.write_all(bytes).and_then(|()| sink.flush()),
            None => io::stderr().write_all(bytes),
        };
    }
    let is_sync = *output.is_sync.get_or_insert_with(|| output.sink.is_none() && io::stdout().is_terminal());
    if is_sync || output.pending.len() + bytes.len() > BUFFER_SIZE {
        return output.drain(bytes);
    }
    output.pending.extend_from_slice(bytes);
    Ok(())
}

/// Writes whatever standard output has buffered.
pub fn flush(cx: &Cx<'_>) -> io::Result<()> {
    cx.state::<Output>().drain(b"")
}

/// Whether scripts may use the process's own descriptor for `stream`.
pub(super) fn is_exposed(cx: &Cx<'_>, stream: Stream) -> bool {
    match stream {
        Stream::Input => super::grants::check(cx, |grants| grants.input).is_ok(),
        Stream::Output => super::is_unconfined(cx) && cx.state::<Output>().sink.is_none(),
        Stream::Error => super::is_unconfined(cx) && cx.state::<Output>().error_sink.is_none(),
    }
}

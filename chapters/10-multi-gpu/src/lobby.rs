//! Reads the first line from each of many TCP connections, side by side.
//!
//! Anything may call an open port: a scanner, a health check, a rank of an older job. No read
//! here ever waits, so a caller that is silent or slow holds up nobody else.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::net::{TcpListener, TcpStream};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// How long to sleep when nothing has come.
pub const POLL: Duration = Duration::from_millis(10);
const LONGEST_MESSAGE: usize = 16 << 10;
/// Each caller takes one of the process's open files. Past this many, the oldest is dropped.
const MOST_CALLERS: usize = 512;

/// A listener, and the callers that have yet to finish a line.
pub struct Lobby {
    listener: TcpListener,
    /// Oldest first, each with what it has sent so far.
    callers: VecDeque<(TcpStream, Vec<u8>)>,
}

impl Lobby {
    pub fn new(listener: TcpListener) -> Result<Self> {
        listener.set_nonblocking(true)?;
        let callers = VecDeque::new();
        Ok(Self { listener, callers })
    }

    /// The next caller to finish a line, and that line. `None` once `deadline` has passed.
    pub fn next_line(&mut self, deadline: Instant) -> Result<Option<(TcpStream, String)>> {
        while Instant::now() < deadline {
            let someone_called = self.accept().context("cannot accept a connection")?;
            // From the end, so that taking one out does not move those still to be read.
            for at in (0..self.callers.len()).rev() {
                let (caller, sent) = &mut self.callers[at];
                let has_ended = read_waiting(caller, sent).unwrap_or(true);
                if let Some(end) = sent.iter().position(|&byte| byte == b'\n') {
                    let line = String::from_utf8_lossy(&sent[..end]).into();
                    caller.set_nonblocking(false)?;
                    return Ok(self.callers.remove(at).map(|(caller, _)| (caller, line)));
                } else if has_ended {
                    self.callers.remove(at);
                }
            }
            if !someone_called {
                sleep(POLL);
            }
        }
        Ok(None)
    }

    /// Lets in one caller, and says whether there was one.
    fn accept(&mut self) -> io::Result<bool> {
        match self.listener.accept() {
            Ok((caller, _)) => {
                caller.set_nonblocking(true)?;
                if self.callers.len() == MOST_CALLERS {
                    self.callers.pop_front();
                }
                self.callers.push_back((caller, Vec::new()));
            }
            Err(error) => match error.kind() {
                ErrorKind::WouldBlock => return Ok(false),
                ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset => {}
                // The process may be out of open files, and dropping a caller frees one.
                _ => drop(self.callers.pop_front().ok_or(error)?),
            },
        }
        Ok(true)
    }
}

/// Adds to `message` the bytes that have come on a non-blocking `stream`. Says whether that is
/// all: the other side has finished, or has sent as much as a message may hold.
pub fn read_waiting(stream: &TcpStream, message: &mut Vec<u8>) -> io::Result<bool> {
    let room = LONGEST_MESSAGE - message.len();
    match stream.take(room as u64).read_to_end(message) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
        outcome => outcome.map(|_| true),
    }
}

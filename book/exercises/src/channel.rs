//! The line to `book-checker`, which shares a pipe with all that an answer prints.

use std::sync::{Once, OnceLock};
use std::{io, process, thread};

/// Starts each message. It is new for each check, so nothing that an answer prints is taken for one.
static MARKER: OnceLock<String> = OnceLock::new();

/// Reads the marker from standard input, which the checker then keeps open for as long as it lives.
pub fn open() {
    assert!(MARKER.get().is_none(), "a check is already under way");
    let first_line = io::stdin().lines().next().and_then(Result::ok);
    MARKER.get_or_init(|| first_line.unwrap_or_default());
}

/// Starts a new line first, since an answer may have left one unfinished.
pub fn tell(message: serde_json::Value) {
    // Not before the first case: on Windows, loading a library can wait behind a read of this pipe.
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| drop(thread::spawn(end_with_the_checker)));
    println!("\n{}{message}", MARKER.get().map_or("", String::as_str));
}

/// If the checker is killed, nothing else would stop an answer that never ends.
fn end_with_the_checker() {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    process::abort()
}

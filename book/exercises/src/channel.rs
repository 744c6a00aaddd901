//! The line to `book-checker`, which shares a pipe with all that an answer prints.

use std::sync::OnceLock;
use std::{io, process, thread};

/// Starts each message. It is new for each check, so nothing that an answer prints is taken for one.
static MARKER: OnceLock<String> = OnceLock::new();

/// Reads the marker from standard input, which the checker then keeps open for as long as it lives.
pub fn open() {
    assert!(MARKER.get().is_none(), "a check is already under way");
    let first_line = io::stdin().lines().next().and_then(Result::ok);
    MARKER.get_or_init(|| first_line.unwrap_or_default());
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        // The checker was killed, and nothing else would stop an answer that never ends.
        process::abort()
    });
}

/// Starts a new line first, since an answer may have left one unfinished.
pub fn tell(message: serde_json::Value) {
    println!("\n{}{message}", MARKER.get().map_or("", String::as_str));
}

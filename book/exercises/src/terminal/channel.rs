//! The line to `book-checker`, which shares a pipe with all that an answer prints.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Once, OnceLock};
use std::{env, process, thread};

use book_verdict::Message;
use deviceemu_core::finding::Finding;
use serde_json::json;

use crate::verdict::{found, News};

/// Starts each message. It is new for each check, so nothing that an answer prints is taken for one.
static MARKER: OnceLock<String> = OnceLock::new();

/// Reads the marker from standard input, which the checker then keeps open for as long as it lives.
pub fn open() {
    assert!(MARKER.get().is_none(), "a check is already under way");
    let first_line = io::stdin().lines().next().and_then(Result::ok);
    MARKER.get_or_init(|| first_line.unwrap_or_default());
}

pub fn tell(news: News) {
    match news {
        News::Message(message) => send(&message),
        News::Printed(text) => drop(io::stdout().write_all(text)),
        News::Finding(finding) => report(finding),
    }
}

/// The checker reads findings from the driver's report, so the core's go there too.
fn report(finding: &Finding) {
    let path = env::var_os("DEVICEEMU_REPORT").unwrap_or_default();
    let report = File::options().create(true).append(true).open(path);
    let _ = report.and_then(|mut report| writeln!(report, "{}", json!(found(finding))));
}

/// Starts a new line first, since an answer may have left one unfinished.
fn send(message: &Message) {
    // Not before the first case: on Windows, loading a library can wait behind a read of this pipe.
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| drop(thread::spawn(end_with_the_checker)));
    let marker = MARKER.get().map_or("", String::as_str);
    println!("\n{marker}{}", json!(message));
}

/// If the checker is killed, nothing else would stop an answer that never ends.
fn end_with_the_checker() {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    process::abort()
}

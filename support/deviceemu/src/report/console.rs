//! The emulator's own words, which all go to standard error.

use deviceemu_core::finding::{Finding, Severity};
use std::io::{self, IsTerminal, Write};

/// If standard error is closed there is nobody to tell.
pub fn say(text: &str) {
    let _ = io::stderr().write_all(crate::frontend::reword(text).as_bytes());
}

pub fn show(finding: &Finding, severity: Severity) {
    let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    say(&format!("{}\n\n", finding.render(severity, colour)));
}

//! The emulator's own words, which all go to standard error.

use deviceemu_core::finding::{Finding, Severity};
use std::io::{self, IsTerminal, Write};

/// If standard error is closed there is nobody to tell.
pub fn say(text: &str) {
    let _ = io::stderr().write_all(crate::frontend::reword(text).as_bytes());
}

pub fn show(finding: &Finding, severity: Severity) {
    let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    #[cfg(windows)]
    let colour = colour && turn_colours_on();
    say(&format!("{}\n\n", finding.render(severity, colour)));
}

/// Windows's older console prints the codes for colours as text, until it is asked not to.
#[cfg(windows)]
fn turn_colours_on() -> bool {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    const VIRTUAL_TERMINAL_PROCESSING: u32 = 4;
    extern "system" {
        fn GetConsoleMode(console: RawHandle, mode: *mut u32) -> i32;
        fn SetConsoleMode(console: RawHandle, mode: u32) -> i32;
    }
    let (console, mut mode) = (io::stderr().as_raw_handle(), 0);
    // SAFETY: both check the handle. A terminal that is no console is Git Bash's, which has colours.
    unsafe {
        GetConsoleMode(console, &mut mode) == 0
            || SetConsoleMode(console, mode | VIRTUAL_TERMINAL_PROCESSING) != 0
    }
}

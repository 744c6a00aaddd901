//! Catching what kernels print, which the driver writes straight to standard output.

use std::fs::File;
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::fd::{AsFd, AsRawFd, OwnedFd as Output};
#[cfg(windows)]
use std::os::windows::io::{AsHandle, IntoRawHandle, OwnedHandle as Output};

use anyhow::Result;

const NOWHERE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };
/// Standard output's number, to C.
const STDOUT: i32 = 1;

/// Runs `work`, and returns all that any part of the process printed meanwhile. A chapter can then
/// check it, and keep it out of its JSON.
pub fn capture(work: impl FnOnce() -> Result<()>) -> Result<String> {
    let (mut reader, writer) = io::pipe()?;
    #[cfg(unix)]
    let original = io::stdout().as_fd().try_clone_to_owned()?;
    #[cfg(windows)]
    let original = io::stdout().as_handle().try_clone_to_owned()?;
    // Lines that a closed pipe refused are still in Rust's buffer, and must not be caught.
    redirect(File::options().write(true).open(NOWHERE)?.into())?;
    redirect(writer.into())?;
    // A pipe holds only so much, so it is emptied as it fills.
    let listener = std::thread::spawn(move || {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map(|_| bytes)
    });
    let outcome = work();
    // This closes the pipe's last writing end, and so lets the listener finish.
    redirect(original)?;
    outcome?;
    let Ok(bytes) = listener.join() else {
        anyhow::bail!("cannot read what was printed");
    };
    let text = String::from_utf8_lossy(&bytes?).into_owned();
    // There, C writes two characters at the end of a line.
    #[cfg(windows)]
    let text = text.replace("\r\n", "\n");
    Ok(text)
}

/// Makes `target` the standard output, once Rust and C have written what they held back.
fn redirect(target: Output) -> io::Result<()> {
    // A failure here is a closed pipe, which is no error, or will show at the next line printed.
    let _ = io::stdout().flush();
    // SAFETY: a null stream means every stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    match replace_stdout(target) {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn replace_stdout(target: Output) -> i32 {
    // SAFETY: `target` is open, and standard output stays open.
    unsafe { libc::dup2(target.as_raw_fd(), STDOUT) }
}

/// C keeps its own table of files, and Rust asks the system, so both are told.
#[cfg(windows)]
fn replace_stdout(target: Output) -> i32 {
    const STD_OUTPUT_HANDLE: i32 = -11;
    extern "system" {
        fn SetStdHandle(which: i32, handle: isize) -> i32;
    }
    // SAFETY: `number` takes `target` over, and is closed once. Standard output stays open.
    unsafe {
        let number = libc::open_osfhandle(target.into_raw_handle() as isize, libc::O_TEXT);
        if number == -1 {
            return -1;
        }
        let status = libc::dup2(number, STDOUT);
        SetStdHandle(STD_OUTPUT_HANDLE, libc::get_osfhandle(STDOUT));
        libc::close(number);
        status
    }
}

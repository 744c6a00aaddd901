//! Lets one process at a time change a folder. The system frees the lock however that
//! process ends, and no file is left to stand for it.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread;
use std::time::Duration;

/// Takes the lock, which lasts as long as the file. `None` if the file system has no locks.
///
/// If it has to wait, it calls `waiting` once.
pub fn wait_for(folder: &Path, waiting: impl FnOnce()) -> Option<File> {
    let mut waiting = Some(waiting);
    // Windows denies access for a moment, while the last holder's file is being deleted.
    let mut denials = 0..if cfg!(windows) { 50 } else { 0 };
    loop {
        match try_for(folder).map_err(|error| error.kind()) {
            Err(ErrorKind::WouldBlock) => waiting.take().map_or((), |waiting| waiting()),
            Err(ErrorKind::PermissionDenied) if denials.next().is_some() => {}
            result => return result.ok(),
        }
        thread::sleep(Duration::from_millis(20));
    }
}

/// Takes the lock, or fails with `WouldBlock` if another has it.
#[cfg(unix)]
pub fn try_for(folder: &Path) -> io::Result<File> {
    use std::os::fd::AsRawFd;
    let folder = File::open(folder)?;
    // SAFETY: the descriptor is open.
    match unsafe { libc::flock(folder.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) } {
        0 => Ok(folder),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Takes the lock, or fails with `WouldBlock` if another has it.
#[cfg(windows)]
pub fn try_for(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    options.write(true).create(true).share_mode(0);
    options.custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    (options.open(folder.join(".folder-lock"))).map_err(|error| match error.raw_os_error() {
        Some(ERROR_SHARING_VIOLATION) => ErrorKind::WouldBlock.into(),
        _ => error,
    })
}

//! Holds back Ctrl-C and its like until what is half done has been cleared away.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};

#[cfg(unix)]
const SIGNALS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: [c_int; 2] = [libc::SIGINT, libc::SIGTERM];

type Handlers = [libc::sighandler_t; SIGNALS.len()];

/// The signal that came, or 0.
static CAUGHT: AtomicI32 = AtomicI32::new(0);
/// How many [`Deferred`]s there are, and the handlers that the process had before the first.
static HELD: Mutex<(usize, Handlers)> = Mutex::new((0, [libc::SIG_DFL; SIGNALS.len()]));

extern "C" fn note(signal: c_int) {
    CAUGHT.store(signal, SeqCst);
    // SAFETY: a handler may call this. Windows forgets the handler each time, and readers press
    // Ctrl-C twice.
    unsafe { libc::signal(signal, note as *const () as libc::sighandler_t) };
}

/// While any thread has one of these, a signal to stop is only noted. When the last is dropped,
/// the signal takes effect.
pub struct Deferred(());

impl Deferred {
    /// Begins to hold signals back.
    pub fn begin() -> Self {
        let (count, earlier) = &mut *HELD.lock().unwrap_or_else(PoisonError::into_inner);
        if *count == 0 {
            // SAFETY: `note` does only what a handler may.
            *earlier = SIGNALS.map(|signal| unsafe {
                let earlier = libc::signal(signal, note as *const () as libc::sighandler_t);
                // As under `nohup`.
                if earlier == libc::SIG_IGN {
                    libc::signal(signal, earlier);
                }
                earlier
            });
        }
        *count += 1;
        Self(())
    }

    /// Fails if a signal is waiting. Long work asks often, and gives up.
    pub fn check(&self) -> io::Result<()> {
        match CAUGHT.load(SeqCst) {
            0 => Ok(()),
            _ => Err(io::ErrorKind::Interrupted.into()),
        }
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        let (count, earlier) = &mut *HELD.lock().unwrap_or_else(PoisonError::into_inner);
        *count -= 1;
        if *count > 0 {
            return;
        }
        // SAFETY: these are the handlers that the process had before.
        unsafe {
            for (signal, earlier) in SIGNALS.into_iter().zip(*earlier) {
                libc::signal(signal, earlier);
            }
            match CAUGHT.swap(0, SeqCst) {
                0 => {}
                signal => _ = libc::raise(signal),
            }
        }
    }
}

//! Holds back Ctrl-C and its like until a download has been cleared away.

use std::ffi::c_int;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

#[cfg(unix)]
const SIGNALS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: [c_int; 2] = [libc::SIGINT, libc::SIGTERM];

/// The signal that came, or 0.
static CAUGHT: AtomicI32 = AtomicI32::new(0);
/// Handlers belong to the whole process, so its threads take turns.
static TURN: Mutex<()> = Mutex::new(());

extern "C" fn note(signal: c_int) {
    CAUGHT.store(signal, SeqCst);
    // SAFETY: a handler may call this. Windows forgets the handler each time, and readers press
    // Ctrl-C twice.
    unsafe { libc::signal(signal, note as *const () as libc::sighandler_t) };
}

/// While this lives, a signal to stop is only noted. When it is dropped, the signal takes effect.
pub struct Deferred {
    earlier: [libc::sighandler_t; SIGNALS.len()],
    _turn: MutexGuard<'static, ()>,
}

impl Deferred {
    pub fn new() -> Self {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: `note` does only what a handler may.
        let earlier = SIGNALS.map(|signal| unsafe {
            let earlier = libc::signal(signal, note as *const () as libc::sighandler_t);
            // As under `nohup`.
            if earlier == libc::SIG_IGN {
                libc::signal(signal, earlier);
            }
            earlier
        });
        Self { earlier, _turn }
    }

    /// Runs a command to its end, or kills it and all that it started when a signal comes.
    pub fn run(&self, command: &mut Command) -> io::Result<ExitStatus> {
        let stopped = || CAUGHT.load(SeqCst) != 0;
        if !stopped() {
            let mut child = start(command)?;
            while !stopped() {
                if let Some(status) = child.try_wait()? {
                    return Ok(status);
                }
                thread::sleep(Duration::from_millis(20));
            }
            kill(&mut child);
            child.wait()?;
        }
        Err(io::ErrorKind::Interrupted.into())
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        // SAFETY: these are the handlers that the process had before.
        unsafe {
            for (signal, earlier) in SIGNALS.into_iter().zip(self.earlier) {
                libc::signal(signal, earlier);
            }
            match CAUGHT.swap(0, SeqCst) {
                0 => {}
                signal => _ = libc::raise(signal),
            }
        }
    }
}

/// In a session of its own, the command cannot ask the terminal anything, and is killed as a whole.
#[cfg(unix)]
fn start(command: &mut Command) -> io::Result<Child> {
    use std::os::unix::process::CommandExt;
    // SAFETY: both are bare system calls, which are allowed between `fork` and `exec`.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        })
    }
    .spawn()
}

#[cfg(unix)]
fn kill(child: &mut Child) {
    // SAFETY: nothing has waited for the child, so the number is still that of its group.
    unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
}

#[cfg(not(unix))]
fn start(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

/// Ctrl-C has reached the child's own children, which share the console.
#[cfg(not(unix))]
fn kill(child: &mut Child) {
    let _ = child.kill();
}

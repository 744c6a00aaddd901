//! A program that does not outlive the work it was started for.

use std::io::{self, Read};
use std::process::{Child, ChildStdin, Command, ExitStatus, Output};
use std::thread;
use std::time::Duration;

use super::Deferred;

/// A running program. Dropping this kills it, and all that it started. On Linux, the program also
/// dies with the thread that started it, even if nothing is dropped.
pub struct Job<'a> {
    child: Child,
    signals: &'a Deferred,
}

impl<'a> Job<'a> {
    pub(super) fn start(command: &mut Command, signals: &'a Deferred) -> io::Result<Self> {
        signals.check()?;
        let child = spawn(command)?;
        Ok(Self { child, signals })
    }

    /// Its standard input, if that was piped.
    pub fn input(&mut self) -> Option<&mut ChildStdin> {
        self.child.stdin.as_mut()
    }

    /// How it ended, if it has. This fails once a signal has come.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        let status = self.child.try_wait()?;
        self.signals.check().map(|()| status)
    }

    /// Waits for it to end, or for a signal.
    pub fn wait(mut self) -> io::Result<ExitStatus> {
        loop {
            match self.try_wait()? {
                Some(status) => return Ok(status),
                None => thread::sleep(Duration::from_millis(5)),
            }
        }
    }

    /// The same, with what it wrote to those of its outputs that were piped.
    pub fn output(mut self) -> io::Result<Output> {
        fn collect(pipe: Option<impl Read + Send + 'static>) -> impl FnOnce() -> Vec<u8> {
            let reader = thread::spawn(|| {
                let mut bytes = Vec::new();
                let _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
                bytes
            });
            || reader.join().unwrap_or_default()
        }
        let stdout = collect(self.child.stdout.take());
        let stderr = collect(self.child.stderr.take());
        Ok(Output {
            status: self.wait()?,
            stdout: stdout(),
            stderr: stderr(),
        })
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        // SAFETY: it takes no pointer. A group's number is not used again while it has a member.
        #[cfg(unix)]
        unsafe {
            libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL)
        };
        // On Windows, Ctrl-C has reached the child's own children, which share the console.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// In a session of its own, the command cannot ask the terminal anything, and is killed as a whole.
#[cfg(unix)]
fn spawn(command: &mut Command) -> io::Result<Child> {
    use std::os::unix::process::CommandExt;
    let parent = std::process::id();
    // SAFETY: these are bare system calls, which are allowed between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            libc::setsid();
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            // The parent may have died before that.
            if libc::getppid() as u32 != parent {
                libc::_exit(1);
            }
            Ok(())
        })
    }
    .spawn()
}

#[cfg(not(unix))]
fn spawn(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

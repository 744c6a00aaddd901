//! Runs the compilers and the cases in processes of their own, since an answer may crash one, end
//! it, flood its output or never let it return.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use book_compiler::guard::Scratch;
use book_verdict::{read_line, Log, Message, Printed};

/// A case takes some milliseconds. The rest is for a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// A compiler takes a second or two.
pub const COMPILER_PATIENCE: Duration = Duration::from_secs(60);
/// How often a process is looked at.
const TICK: Duration = Duration::from_millis(5);

/// How the cases ended.
pub enum End {
    Passed,
    Failed {
        kind: String,
        message: String,
    },
    TimedOut,
    /// The process ended before it had given a verdict.
    Stopped(ExitStatus),
}

/// Runs a compiler. Gives how it ended, unless it had to be stopped, and what it said.
pub fn compiler(scratch: &Scratch, command: Command) -> Result<(Option<ExitStatus>, String)> {
    let mut said = Printed::<200>::default();
    let status = run(scratch, command, None, COMPILER_PATIENCE, |line, _| {
        said.push(line);
    })?;
    Ok((status, said.text()))
}

/// Runs the cases until they end, or have spent too long on one.
pub fn cases(scratch: &Scratch, command: Command) -> Result<(End, Log)> {
    // It starts each message, and only the cases are told it: see `channel.rs` in `book-exercises`.
    let marker = format!("@checker-{:016x} ", RandomState::new().hash_one(()));
    let (mut log, mut verdict) = (Log::default(), None);
    let hear = |line: String, deadline: &mut Instant| {
        let json = line.strip_prefix(&marker);
        match json.and_then(|json| serde_json::from_str(json).ok()) {
            None => log.printed.push(line),
            Some(Message::Case(case)) => {
                log.begin(case);
                *deadline = Instant::now() + PATIENCE;
            }
            Some(Message::Count(count)) => log.counts.push(count),
            Some(Message::Passed) => verdict = Some(End::Passed),
            Some(Message::Failed { kind, message }) => {
                verdict = Some(End::Failed { kind, message });
            }
        }
    };
    let status = run(scratch, command, Some(&marker), 4 * PATIENCE, hear)?;
    let end = verdict.unwrap_or(status.map_or(End::TimedOut, End::Stopped));
    Ok((end, log))
}

/// Gives `hear` each line that the command prints, and the deadline, which it may move. `None` if
/// the command was still running then.
fn run(
    scratch: &Scratch,
    mut command: Command,
    input: Option<&str>,
    patience: Duration,
    mut hear: impl FnMut(String, &mut Instant),
) -> Result<Option<ExitStatus>> {
    let (reader, writer) = io::pipe()?;
    command.stdout(writer.try_clone()?).stderr(writer);
    command.stdin(input.map_or_else(Stdio::null, |_| Stdio::piped()));
    #[cfg(unix)]
    limit_memory(&mut command);
    let program = command.get_program().display().to_string();
    let mut job =
        (scratch.start(&mut command)).with_context(|| format!("cannot start `{program}`"))?;
    // It holds the pipe open.
    drop(command);
    if let Some((pipe, line)) = job.input().zip(input) {
        // If the process is gone already, its status says so.
        let _ = writeln!(pipe, "{line}");
    }

    let (lines, mut deadline) = (lines_of(reader), Instant::now() + patience);
    let status = loop {
        let status = job.try_wait()?;
        if status.is_some() || Instant::now() > deadline {
            break status;
        }
        match lines.recv_timeout(TICK) {
            Ok(line) => hear(line, &mut deadline),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => thread::sleep(TICK),
        }
    };
    // With all that it started gone, the pipe closes after its last lines.
    drop(job);
    let last_call = Instant::now() + PATIENCE;
    let next = || (lines.recv_timeout(last_call.checked_duration_since(Instant::now())?)).ok();
    std::iter::from_fn(next).for_each(|line| hear(line, &mut deadline));
    Ok(status)
}

/// An answer that asks for all the memory there is must fail alone, and leave no core file.
#[cfg(unix)]
fn limit_memory(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    const MOST_BYTES: libc::rlim_t = 3 << 30;
    // SAFETY: this is a bare system call, which is allowed between `fork` and `exec`. If it fails,
    // the limit is lower already.
    unsafe {
        command.pre_exec(|| {
            for (resource, most) in [(libc::RLIMIT_DATA, MOST_BYTES), (libc::RLIMIT_CORE, 0)] {
                let (rlim_cur, rlim_max) = (most, most);
                libc::setrlimit(resource, &libc::rlimit { rlim_cur, rlim_max });
            }
            Ok(())
        })
    };
}

/// Reads on another thread, so that waiting for a line can time out.
fn lines_of(pipe: io::PipeReader) -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::sync_channel(256);
    thread::spawn(move || {
        let mut pipe = BufReader::new(pipe);
        while let Some(line) = read_line(&mut pipe) {
            if sender.send(line).is_err() {
                break;
            }
        }
    });
    receiver
}

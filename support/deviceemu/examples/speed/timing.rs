//! Times a job both ways, and prints its row.

use std::hint::black_box;
use std::time::Instant;

const ROUNDS: usize = 25;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Runs `job` on the core that this thread is on. The emulator's workers inherit the limit.
#[cfg(target_os = "linux")]
fn on_one_core<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    let check = |status: i32| usize::try_from(status).map_err(|_| std::io::Error::last_os_error());
    let size = size_of::<libc::cpu_set_t>();
    // SAFETY: all zeros is an empty set, and each call is given a whole set and its size.
    let (all, one) = unsafe {
        let (mut all, mut one) = (std::mem::zeroed(), std::mem::zeroed());
        check(libc::sched_getaffinity(0, size, &mut all))?;
        libc::CPU_SET(check(libc::sched_getcpu())?, &mut one);
        (all, one)
    };
    // SAFETY: as above.
    let allow = |cores| check(unsafe { libc::sched_setaffinity(0, size, cores) });
    allow(&one)?;
    let result = job();
    allow(&all)?;
    result
}

#[cfg(not(target_os = "linux"))]
fn on_one_core<T>(_: impl FnOnce() -> Result<T>) -> Result<T> {
    Err("this needs Linux, to keep the emulator on one core".into())
}

/// Prints a job's row. A shared machine's speed drifts within seconds, so each round times the
/// three ways back to back, and ratios are taken within a round.
pub fn compare<T: PartialEq>(
    name: &str,
    native: impl Fn() -> T,
    emulated: impl Fn() -> Result<T>,
) -> Result<()> {
    let expected = native();
    let time = |job: &dyn Fn() -> Result<T>| -> Result<f64> {
        let start = Instant::now();
        let result = black_box(job()?);
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        assert!(result == expected, "{name}: the results differ");
        Ok(milliseconds)
    };
    time(&emulated)?;
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let (serial, one) = on_one_core(|| Ok((time(&|| Ok(native()))?, time(&emulated)?)))?;
        rounds.push([serial, one, one / serial, one / time(&emulated)?]);
    }
    let [serial, one, ratio, gain] = std::array::from_fn(|column| {
        rounds.sort_by(|a, b| a[column].total_cmp(&b[column]));
        rounds[ROUNDS / 2][column]
    });
    println!("{name:<10}{serial:>9.1} ms{one:>9.1} ms{ratio:>9.2}{gain:>20.2}");
    Ok(())
}

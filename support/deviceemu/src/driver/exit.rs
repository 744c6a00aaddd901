//! Finding a process that ends with work which nothing waited for, or results that it never read.

use super::objects::Unfinished;
use super::state::{Driver, Session};
use super::work::{is_download, Work};
use crate::frontend;
use crate::report::{at_exit, say};
use crate::streams::Epoch;
use deviceemu_core::finding::{HostMistake, Severity, StreamWork};
use std::sync::OnceLock;

/// The process that started the driver. One that is forked from it has no work of its own.
static PROCESS: OnceLock<u32> = OnceLock::new();

/// Asks for [`warn`] to be called as the process ends.
pub fn watch() {
    PROCESS.get_or_init(|| {
        at_exit(warn);
        std::process::id()
    });
}

/// Takes note of work that is being queued.
pub fn note(driver: &mut Driver, epoch: Epoch, work: &Work) {
    let earlier = driver.unfinished.get(&epoch.slot);
    let has_launch =
        earlier.is_some_and(|one| one.launch.is_some() && !driver.queue.has_seen(one.epoch));
    let launch = match work {
        Work::Launch(call) => Some(call.clone()),
        Work::Copy { to, from, .. } if is_download(to, from) && !has_launch => None,
        _ => return,
    };
    let unfinished = Unfinished { epoch, launch };
    driver.unfinished.insert(epoch.slot, unfinished);
}

fn warn() {
    // If another thread is in a call, that may well be the wait.
    let driver = Session::if_free().filter(|_| PROCESS.get() == Some(&std::process::id()));
    // A host function that is still to be called is a wait too.
    let Some(mut driver) = driver.filter(|one| one.is_checking() && one.host_calls.is_empty())
    else {
        return;
    };
    let has_failed = driver.devices.iter().any(|device| device.fault.is_some())
        || (driver.objects.contexts.values()).any(|context| context.fault.is_some());
    for finding in driver.results.exit().iter().filter(|_| !has_failed) {
        driver.reporter.finding(finding, Severity::Warning);
    }
    let unseen = driver
        .unfinished
        .values()
        .filter(|one| !has_failed && !driver.queue.has_seen(one.epoch));
    let Some(last) = unseen.max_by_key(|one| (one.launch.is_some(), one.epoch.number)) else {
        return;
    };
    let (work, place) = match last.launch.as_ref().map(|call| call.heading()) {
        Some(kernel) => (StreamWork::Kernel(kernel.name), kernel.place),
        None => (StreamWork::Copy, None),
    };
    let finding = HostMistake::UnfinishedWork { work, place }.into();
    driver.reporter.finding(&finding, Severity::Warning);
    if frontend::attached().is_some() {
        run_unfinished(&mut driver);
    }
}

/// A GPU starts that work too, so its mistakes are real, but nobody collects what it prints.
fn run_unfinished(driver: &mut Session) {
    driver.finish_all();
    if !driver.printed.is_empty() {
        let lost = String::from_utf8_lossy(&driver.printed);
        say(&format!(
            "deviceemu: a GPU loses this output, since nothing waited for it:\n{lost}"
        ));
    }
}

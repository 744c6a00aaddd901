//! What a frontend may ask of the driver besides its calls.

use super::state::Session;
use deviceemu_core::finding::{Finding, HostMistake, Region};
use deviceemu_core::Source;

/// Reports a mistake that the host made at this line. It says nothing if a call is in progress.
pub fn report(mistake: HostMistake, host_line: Option<Source>) {
    if let Some(mut driver) = Session::if_free() {
        let finding = Finding {
            host_line,
            ..mistake.into()
        };
        let severity = finding.mistake.kind().severity();
        driver.reporter.finding(&finding, severity);
    }
}

/// The device memory that `address` is in, unless a call is in progress.
pub fn device_memory_at(address: u64) -> Option<Region> {
    let driver = Session::if_free()?;
    let found = driver.memory.find(address)?;
    (!found.origin.is_on_host()).then(|| Region::of(found, None))
}

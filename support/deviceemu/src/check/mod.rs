//! The checks. They watch what the executor does, and never change a result.
//!
//! Races are found by asking whether anything *orders* two accesses, not whether they happened
//! to collide, so the answer does not depend on the schedule.

pub mod detour;
mod finding;
mod footprint;
mod handoff;
mod order;
mod shadow;

pub use finding::{Finding, Findings, Kind, Side};
pub use footprint::{Footprint, Ranges};
pub use handoff::Handoffs;
pub use order::Order;
pub use shadow::{Class, Shadow, Stamp};

/// `DEVICEEMU_CHECK`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checks {
    On,
    Warn,
    Off,
}

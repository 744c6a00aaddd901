//! Streams: what is queued, and what must come before what.

mod clock;
mod history;
mod queue;

pub use clock::Clock;
pub use history::{Actor, History};
pub use queue::{Capture, Queue, Queued, Stream, Ticket};

//! The types that a user of the crate starts from.

mod children;
mod error;
mod generation;
mod kernel;
mod launch;
mod linker;
mod module;
mod outline;

pub use children::Children;
pub use error::{Error, ShapeError};
pub use kernel::Kernel;
pub use launch::{Argument, Launch};
pub use linker::Linker;
pub use module::Module;

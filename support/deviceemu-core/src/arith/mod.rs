//! What each arithmetic instruction computes, for one thread. This is the definition;
//! `wide` has faster forms of the common ones, which are tested against it.

mod atomic;
mod compare;
mod compute;
mod convert;
mod float;
mod formula;
mod integer;
mod matrix;
mod modifiers;
mod opcodes;
mod soft;
mod unknown;
mod wide;

pub use atomic::Atomic;
pub use compare::{Comparison, Logic};
pub use compute::{compute, lane_by_lane};
pub use convert::to_tf32;
pub use formula::Formula;
pub use matrix::{Element, Product};
pub use modifiers::Modifiers;
pub use soft::{Format, Rounding};
pub use unknown::Spread;

//! Plain diagrams, which explain an idea and show no run.

pub mod between;
pub mod kernels;
pub mod machine;
pub mod ring;
pub mod online;

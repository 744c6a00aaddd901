//! Plain diagrams, which explain an idea and show no run.

pub mod between;
pub mod kernels;
pub mod layer;
pub mod machine;
pub mod online;
pub mod ring;

//! Shows the starters and solutions in Rust to rustfmt and clippy.
//! `cargo xtask exercise --verify` is what runs them.
#![allow(dead_code)]

#[path = "../09-zero-copy/batches/solution.rs"]
mod batches_solution;
#[path = "../09-zero-copy/batches/starter.rs"]
mod batches_starter;
#[path = "../01-hello/five-steps/solution.rs"]
mod five_steps_solution;
#[path = "../01-hello/five-steps/starter.rs"]
mod five_steps_starter;
#[path = "../10-multi-gpu/gather/solution.rs"]
mod gather_solution;
#[path = "../10-multi-gpu/gather/starter.rs"]
mod gather_starter;
#[path = "../05-ray-trace/layout/solution.rs"]
mod layout_solution;
#[path = "../05-ray-trace/layout/starter.rs"]
mod layout_starter;
#[path = "../09-zero-copy/look-up/solution.rs"]
mod look_up_solution;
#[path = "../09-zero-copy/look-up/starter.rs"]
mod look_up_starter;
#[path = "../08-streams/one-buffer/solution.rs"]
mod one_buffer_solution;
#[path = "../08-streams/one-buffer/starter.rs"]
mod one_buffer_starter;
#[path = "../08-streams/pipeline/solution.rs"]
mod pipeline_solution;
#[path = "../08-streams/pipeline/starter.rs"]
mod pipeline_starter;
#[path = "../10-multi-gpu/shares/solution.rs"]
mod shares_solution;
#[path = "../10-multi-gpu/shares/starter.rs"]
mod shares_starter;
#[path = "../04-dot/three-bugs/solution.rs"]
mod three_bugs_solution;
#[path = "../04-dot/three-bugs/starter.rs"]
mod three_bugs_starter;

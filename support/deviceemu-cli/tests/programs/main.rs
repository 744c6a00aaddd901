//! The `deviceemu` command, on whole programs.
//!
//! These need nvcc and g++, so they are ignored unless asked for. `cargo xtask test-all programs`
//! runs them, but for the slow ones in `libraries`, which is a step of its own.
#![cfg(target_os = "linux")]

mod advice;
mod building;
mod command;
mod libraries;
mod mistakes;
mod recorded;

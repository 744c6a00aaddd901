//! What the emulator finds, what it leaves alone, and how it says so.

#[path = "../common/mod.rs"]
mod common;
mod correct;
mod device;
mod kernels;
mod mistakes;
mod outcome;
mod pointers;
mod reports;
mod robustness;
mod settings;
mod streams;
mod visibility;

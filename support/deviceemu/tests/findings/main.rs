//! What the emulator finds, what it leaves alone, what it counts, and how it says so.

mod advice;
mod arguments;
mod capability;
#[path = "../common/mod.rs"]
mod common;
mod correct;
mod device;
mod downloads;
mod faults;
mod graphs;
mod host;
mod kernels;
mod launches;
mod linking;
mod mistakes;
mod nsight;
mod outcome;
mod pinned;
mod pointers;
mod profile;
mod reports;
mod robustness;
mod sanitizer;
mod sanitizer_cases;
mod settings;
mod sources;
mod streams;
mod surfaces;
mod tensor;
mod trace;
mod values;
mod visibility;

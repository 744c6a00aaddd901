//! The emulator's answers against a real GPU's.
//!
//! Each test computes named answers and compares them with its file in `record/`, which names the
//! card and the driver that gave them. Answers must be equal bit for bit, but for `.approx`
//! instructions and the functions built on them, which must stay inside their documented error.
//! The emulator's checks are on throughout, so a false alarm fails a test too.
//!
//! | variable | meaning |
//! |---|---|
//! | `CONFORMANCE_RECORD=DIR` | run on the machine's GPU and write the records into `DIR` |
//! | `CONFORMANCE_DUMP=DIR` | when recording, also write every row of every table there. When comparing, read them, to show the rows behind a digest that differs |
//! | `CONFORMANCE_CLANG=DIR` | for the ignored test in `clang.rs`: the folder with clang's PTX |
//! | `CONFORMANCE_ONLY=TEXT` | run only the tables whose names contain `TEXT`, and show more of each mismatch |

mod calls;
mod clang;
#[path = "../common/mod.rs"]
mod common;
mod compiled;
mod device;
mod halves;
mod inputs;
mod instructions;
mod record;
mod surfaces;
mod table;
mod tensor;
mod textures;
mod variants;
mod volumes;

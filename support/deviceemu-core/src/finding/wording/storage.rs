//! The words for a kernel that has less memory of its own than it thinks: stack, or shared.

use super::message::{label, Message};
use crate::finding::facts::{NamedAt, ThreadAt};

pub fn stack_overflow(at: &ThreadAt, depth: usize, frame_bytes: u64, limit: u64) -> Message {
    let calls = if depth == 1 { "call" } else { "calls" };
    Message::new(
        "the stack overflowed",
        label(at, format!("is {depth} {calls} deep")),
        "if the recursion does reach its base case, raise `CU_LIMIT_STACK_SIZE` with \
         `cuCtxSetLimit`, or write it as a loop",
    )
    .note(format!(
        "a thread's stack has {limit} bytes, and on a GPU each call takes at least {frame_bytes}"
    ))
}

pub fn shared_alias(read: &NamedAt, write: &NamedAt) -> Message {
    let (first, second) = (&read.name, &write.name);
    let help = format!(
        "declare only `{first}`, make `{second}` a pointer to where it ends, as in \
         `{first} + count`, and let `shared_mem_bytes` cover both"
    );
    Message::new(
        format!("`{first}` and `{second}` are the same memory"),
        label(&read.at, format!("reads `{first}`")),
        help,
    )
    .and(label(
        &write.at,
        format!("overwrote it, through `{second}`"),
    ))
    .note("every `extern __shared__` array starts at the same address")
}

pub fn bad_free(at: &ThreadAt, address: u64, was_freed: bool) -> Message {
    let (title, help) = match was_freed {
        true => ("memory is freed twice", "let just one thread free it, once"),
        false => (
            "freeing a pointer that `malloc` or `new` did not give",
            "pass the very pointer that a kernel was given; only the host can free what the host allocated",
        ),
    };
    Message::new(title, label(at, format!("frees {address:#x}")), help)
}

//! The WebAssembly module's two functions, and the one that it imports.
//!
//! An instance serves one request, and is then thrown away. So a panic spoils no later request, and
//! a large one's memory is given back.

use std::panic;

use crate::Event;

#[link(wasm_import_module = "page")]
extern "C" {
    /// Hands over an [`Event`] as JSON, in bytes that last only for the call.
    fn hear(start: *const u8, len: usize);
}

fn send(event: Event) {
    let json = serde_json::to_vec(&event).expect("an event is plain data");
    // SAFETY: the page only reads these bytes.
    unsafe { hear(json.as_ptr(), json.len()) }
}

/// Room for a request of `len` bytes.
#[no_mangle]
extern "C" fn reserve(len: usize) -> *mut u8 {
    vec![0; len].leak().as_mut_ptr()
}

/// Carries out the request that has been written there.
///
/// # Safety
/// `start` is what `reserve` gave for this `len`.
#[no_mangle]
unsafe extern "C" fn serve(start: *const u8, len: usize) {
    panic::set_hook(Box::new(|panic| send(Event::Panicked(panic.to_string()))));
    // SAFETY: the caller's promise is the same.
    crate::serve(unsafe { std::slice::from_raw_parts(start, len) }, &send);
}

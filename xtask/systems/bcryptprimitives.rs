//! The one function of this system library that Rust's own needs. Wine 8 has no such library.

#![no_std]
#![no_main]

#[link(name = "advapi32", kind = "raw-dylib")]
extern "system" {
    #[link_name = "SystemFunction036"]
    fn RtlGenRandom(bytes: *mut u8, len: u32) -> u8;
}

#[no_mangle]
unsafe extern "system" fn ProcessPrng(bytes: *mut u8, len: usize) -> i32 {
    u32::try_from(len).map_or(0, |len| RtlGenRandom(bytes, len).into())
}

/// Nothing here can panic.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

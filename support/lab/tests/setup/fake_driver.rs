//! A CUDA driver with one thing wrong with it, chosen by variables when it is compiled.
//! With nothing chosen it gets as far as a context, and then refuses all PTX as too new.

#![no_std]
#![allow(non_snake_case)]

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

const fn setting(text: Option<&str>, default: i32) -> i32 {
    match text {
        None => default,
        Some(text) => match i32::from_str_radix(text, 10) {
            Ok(number) => number,
            Err(_) => panic!("a setting is a number"),
        },
    }
}

/// `name(skipped arguments => what it writes) -> status`
macro_rules! exports {
    ($($name:ident($($skip:ty),* $(=> $type:ty = $value:expr)?) -> $status:expr;)*) => {$(
        #[cfg(not(empty))]
        #[no_mangle]
        pub extern "C" fn $name($(_: $skip,)* $(out: &mut $type)?) -> i32 {
            $(*out = const { $value };)?
            const { $status }
        }
    )*};
}

exports! {
    cuDriverGetVersion(=> i32 = setting(option_env!("FAKE_VERSION"), 12_020)) -> 0;
    cuInit() -> setting(option_env!("FAKE_INIT"), 0);
    cuDeviceGetCount(=> i32 = setting(option_env!("FAKE_DEVICES"), 1)) -> 0;
    cuDeviceGet(=> i32 = 0) -> 0;
    cuDeviceGetAttribute(=> i32 = setting(option_env!("FAKE_CAPABILITY"), 8)) -> 0;
    cuDeviceGetName(=> u64 = u64::from_ne_bytes(*b"Fake\0\0\0\0")) -> 0;
    cuDevicePrimaryCtxRetain(=> usize = 1) -> setting(option_env!("FAKE_CONTEXT"), 0);
    cuDevicePrimaryCtxRelease_v2() -> 0;
    cuCtxGetCurrent(=> usize = 1) -> 0;
    cuGetErrorString(i32 => *const i8 = c"the driver's own words".as_ptr().cast()) -> 0;
    cuModuleLoadData() -> 222;
    cuLaunchKernel() -> 1;
}

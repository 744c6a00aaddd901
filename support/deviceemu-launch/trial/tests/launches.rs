//! Right and wrong launches of `kernels/types.cu`. The step `own-crate` of `test-all` copies both
//! into a crate that `new` has made.
#![allow(dead_code, non_camel_case_types)]

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DeviceRepr, LaunchConfig};
use deviceemu_launch::{CheckedLaunch, Kernel};

mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

/// These stand in for the crate `half`, whose types are known by the same names.
struct f16(u16);
struct bf16(u16);

#[repr(C)]
#[derive(Clone, Copy)]
struct Pair {
    factor: f32,
    count: i32,
}

#[repr(C)]
struct Swapped(i32, f32);
#[repr(C)]
struct Wide(f64, i32);
#[repr(C)]
struct Unsigned(f32, u32);
struct Unordered(f32, i32);
#[repr(C)]
struct Generic<T>(T, T);

#[repr(C, align(16))]
struct Float4([f32; 4]);
#[repr(C)]
struct Body(u8, Float4, [Pair; 2], u64);
/// As large as the kernel's, but `at` starts twelve bytes early.
#[repr(C)]
struct Misplaced(u8, [f32; 4], [Pair; 2], [u64; 3]);

#[repr(i32)]
enum Mode {
    Off,
    On,
}

macro_rules! device_repr {
    ($($kind:ty),*) => {$(
        // SAFETY: it is plain numbers, and reaches a kernel only if the check finds that it suits.
        unsafe impl DeviceRepr for $kind {}
    )*};
}
device_repr!(
    f16,
    bf16,
    Pair,
    Swapped,
    Wide,
    Unordered,
    Generic<f32>,
    Generic<u16>,
    Generic<f64>
);
device_repr!(Body, Misplaced, Mode, Unsigned);

const ONE_THREAD: LaunchConfig = LaunchConfig {
    grid_dim: (1, 1, 1),
    block_dim: (1, 1, 1),
    shared_mem_bytes: 0,
};

fn stream() -> Result<Arc<CudaStream>> {
    Ok(deviceemu_launch::open()?.default_stream())
}

fn load(name: &str) -> Result<Kernel> {
    deviceemu_launch::kernel(stream()?.context(), kernels::TYPES, name)
}

fn buffer<T: DeviceRepr>(values: &[T]) -> Result<CudaSlice<T>> {
    Ok(stream()?.clone_htod(values)?)
}

/// Launches a kernel with `out` and these arguments, as a chapter would. Gives what it wrote, or
/// else the refusal, once it is clear that nothing ran.
macro_rules! launch {
    ($name:literal $(, $argument:expr)*) => {{
        let (stream, kernel, mut out) = (stream()?, load($name)?, buffer(&[-1.0f64])?);
        let threads = if $name == "warp_sum" { 32 } else { 1 };
        let config = LaunchConfig { block_dim: (threads, 1, 1), ..ONE_THREAD };
        // SAFETY: each kernel touches one element of each buffer.
        let result = unsafe {
            stream.launch_builder(&kernel).arg(&mut out)$(.arg($argument))*.launch(config)
        };
        let written = stream.clone_dtoh(&out)?[0];
        assert_eq!(result.is_err(), written == -1.0);
        result.map(|_| written).map_err(|error| error.to_string())
    }};
}

#[track_caller]
fn refused(result: Result<f64, String>, words: &str) {
    let error = result.unwrap_err();
    assert!(error.contains(words), "{error}");
}

#[test]
fn numbers_must_have_the_parameters_types() -> Result<()> {
    assert_eq!(
        launch!("numbers", &0.5f32, &2, &3usize, &true, &4u8),
        Ok(10.5)
    );
    assert_eq!(
        launch!("numbers", &0.5f32, &2, &3u64, &false, &4i8),
        Ok(9.5)
    );
    let all_wrong = launch!("numbers", &0.5, &2usize, &3, &1u8, &buffer(&[0u8])?);
    let expected = "wrong arguments for the kernel \
        `numbers(double* out, real a, int b, size_t c, bool d, char e)`
  argument 2 is `f64`, for `real a`: pass `f32`
  argument 3 is `usize`, for `int b`: pass `i32`
  argument 4 is `i32`, for `size_t c`: pass `usize`
  argument 5 is `u8`, for `bool d`: pass `bool`
  argument 6 is `CudaSlice<u8>`, for `char e`: pass `i8`";
    assert_eq!(all_wrong, Err(expected.into()));
    refused(
        launch!("numbers", &1, &2, &3usize, &true, &4u8),
        "`i32`, for `real a`",
    );
    Ok(())
}

/// The chapters pass a `u32` for an `int width`, by itself and in a struct.
#[test]
fn the_other_sign_will_do_if_the_value_fits() -> Result<()> {
    assert_eq!(launch!("plain", &i32::MAX), Ok(2147483647.0));
    refused(
        launch!("plain", &-1),
        "`i32`, for `unsigned int n`: its value",
    );
    assert_eq!(launch!("pair", &Unsigned(-1.5, 2)), Ok(-3.0));
    refused(
        launch!("pair", &Unsigned(1.5, 1 << 31)),
        "does not fit the kernel's `count: i32`",
    );

    // Each launch is looked at, though the types are compared once.
    let (stream, kernel, mut out) = (stream()?, load("plain")?, buffer(&[0.0f64])?);
    for n in [1, -1, 2] {
        let mut launch = kernel.launch_builder(&stream);
        // SAFETY: the kernel writes one element.
        let result = unsafe { launch.arg(&mut out).arg(&n).launch(ONE_THREAD) };
        assert_eq!(result.is_ok(), n > 0);
    }
    assert_eq!(stream.clone_dtoh(&out)?, [2.0]);
    Ok(())
}

#[test]
fn the_count_must_be_right() -> Result<()> {
    refused(
        launch!("plain"),
        "argument 2 is missing, for `unsigned int n`",
    );
    refused(
        launch!("plain", &1u32, &2u32),
        "it takes 2, and was given 3",
    );
    Ok(())
}

#[test]
fn a_pointer_takes_a_buffer_of_its_type_or_an_address() -> Result<()> {
    let (floats, stream) = (buffer(&[1.0f32, 2.0, 3.0, 4.0])?, stream()?);
    let (address, z) = (floats.device_ptr(&stream).0, [0.0f32, 0.5]);
    assert_eq!(
        launch!("loose", &floats, &floats, &z, &Mode::On, &0),
        Ok(6.5)
    );
    assert_eq!(launch!("loose", &address, &0u64, &z, &1, &0), Ok(5.5));
    assert_eq!(
        launch!("loose", &floats.slice(..), &0u64, &z, &0, &0),
        Ok(4.5)
    );
    refused(
        launch!("loose", &buffer(&[0.0f64; 2])?),
        "`CudaSlice<f64>`, for `const float4* v`",
    );
    refused(
        launch!("loose", &buffer(&[[0.0f32; 3]])?),
        "has 16 bytes, and Rust's 12",
    );
    refused(
        launch!("loose", &1.0f32),
        "`f32`, for `const float4* v`: pass `CudaSlice<f32>`",
    );
    refused(launch!("loose", &4usize), "`usize`, for `const float4* v`");
    refused(launch!("loose", &4u64), "4 is no device address");
    refused(
        launch!("loose", &floats, &floats, &0.0f64),
        "pass `[f32; 2]`",
    );
    Ok(())
}

#[test]
fn halves_are_told_apart() -> Result<()> {
    let (two, threes) = (
        buffer(&[bf16(0x4000)])?,
        buffer(&[f16(0x4200), f16(0x4200)])?,
    );
    assert_eq!(launch!("halves", &f16(0x3c00), &two, &threes), Ok(6.0));
    assert_eq!(launch!("halves", &0x3c00u16, &two, &threes), Ok(6.0));
    refused(
        launch!("halves", &1.0f32),
        "`f32`, for `__half a`: pass `half::f16`",
    );
    refused(launch!("halves", &bf16(0)), "`bf16`, for `__half a`");
    refused(
        launch!("halves", &f16(0), &threes),
        "`CudaSlice<f16>`, for `const __nv_bfloat16* b`",
    );
    refused(
        launch!("halves", &f16(0), &two, &buffer(&[0.0f32])?),
        "for `const __half2* c`",
    );
    Ok(())
}

#[test]
fn structs_are_compared_field_by_field() -> Result<()> {
    let pair = Pair {
        factor: 1.5,
        count: 4,
    };
    assert_eq!(launch!("pair", &pair), Ok(6.0));
    refused(
        launch!("pair", &Swapped(4, 1.5)),
        "the kernel has `scale: f32`, and Rust `0: i32`",
    );
    refused(launch!("pair", &Wide(1.5, 4)), "has 8 bytes, and Rust's 16");
    refused(
        launch!("pair", &Unordered(1.5, 4)),
        "`Unordered` needs #[repr(C)]",
    );
    refused(launch!("pair", &0u64), "`u64`, for `Pair p`");
    refused(launch!("plain", &pair), "`Pair`, for `unsigned int n`");

    let body = Body(1, Float4([2.0; 4]), [pair; 2], 0);
    assert_eq!(launch!("bodies", &buffer(&[body])?), Ok(7.0));
    let misplaced = buffer(&[Misplaced(1, [2.0; 4], [pair; 2], [0; 3])])?;
    refused(
        launch!("bodies", &misplaced),
        "`const shapes::Body* b`: at byte 24",
    );
    Ok(())
}

#[test]
fn a_struct_whose_fields_are_unknown_must_have_the_size() -> Result<()> {
    let (floats, z) = (buffer(&[1.0f32; 4])?, Generic(0.0f32, 2.0));
    assert_eq!(launch!("loose", &floats, &0u64, &z, &0, &0), Ok(3.0));
    refused(
        launch!("pair", &Generic(0.0, 0.0f64)),
        "`Generic<f64>`, for `Pair p`",
    );
    refused(launch!("plain", &Generic(0u16, 0)), "for `unsigned int n`");
    Ok(())
}

#[test]
fn kernels_of_cpp_are_found_by_their_plain_names() -> Result<()> {
    assert_eq!(launch!("warp_sum"), Ok(496.0));
    assert_eq!(launch!("plain", &7u32), Ok(7.0));
    assert_eq!(launch!("generic<long long>", &7i64), Ok(7.0));
    refused(launch!("generic<float>", &7.0), "`f64`, for `float value`");
    assert_eq!(launch!("_Z5twicePdf", &1.5f32), Ok(3.0));
    let error = |name| load(name).unwrap_err().to_string();
    assert!(error("twice").contains("_Z5twicePdi is twice(double* out, int value)"));
    assert!(error("plane").contains("plain"));
    Ok(())
}

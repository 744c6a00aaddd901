//! Faults that come from what the host gives a kernel: its arguments, its memory, its stack and
//! its budget. Where there is advice, the same kernel is then given what that says.

use cudarc::driver::{result, sys, DriverError, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;

use crate::device::Device;
use crate::kernels::{source, Source};
use crate::outcome::{observe, run};

const FAULTS: Source = source!("faults");

fn open() -> Device {
    Device::with(0, FAULTS.ptx)
}

fn zeros(bytes: usize) -> u64 {
    // SAFETY: the memset covers the allocation exactly.
    unsafe {
        let pointer = result::malloc_sync(bytes).unwrap();
        result::memset_d8_sync(pointer, 0, bytes).unwrap();
        pointer
    }
}

fn download(pointer: u64, count: usize) -> Vec<i32> {
    let mut values = vec![0; count];
    // SAFETY: the emulator checks the range.
    unsafe { result::memcpy_dtoh_sync(&mut values, pointer) }.unwrap();
    values
}

/// Launches so many blocks, threads and bytes of dynamic shared memory, and waits.
fn launch(
    device: &Device,
    name: &str,
    [blocks, threads, shared_mem_bytes]: [u32; 3],
    words: &[u64],
) -> Result<(), DriverError> {
    let module = device.context.load_module(Ptx::from_src(FAULTS.ptx))?;
    let (function, stream) = (module.load_function(name)?, device.context.default_stream());
    let mut launch = stream.launch_builder(&function);
    for word in words {
        launch.arg(word);
    }
    let config = LaunchConfig {
        grid_dim: (blocks, 1, 1),
        block_dim: (threads, 1, 1),
        shared_mem_bytes,
    };
    // SAFETY: the emulator checks every access, which is what is being tested.
    unsafe { launch.launch(config) }?;
    stream.synchronize()
}

/// `program` is told whether to follow the advice. If it does not, it must fail with findings of
/// `kind` that say `advice`; if it does, it must succeed in silence.
fn advises(kind: &str, advice: &str, program: impl Fn(&Device, bool) -> Result<(), DriverError>) {
    let wrong = || assert!(program(&open(), false).is_err());
    if let Some(outcome) = observe(&format!("wrong: {advice}"), &[], wrong) {
        outcome.ended_well().unwrap();
        assert!(!outcome.findings.is_empty());
        for finding in &outcome.findings {
            let help = finding["help"].as_str().unwrap();
            assert!(
                finding["kind"] == kind && help.contains(advice),
                "{}",
                outcome.stderr
            );
        }
    }
    let fixed = || program(&open(), true).unwrap();
    observe(&format!("fixed: {advice}"), &[], fixed).inspect(|outcome| outcome.assert_silent());
}

/// Fails unless `pointer` holds 0, 1, 2 and so on.
fn assert_numbered(pointer: u64, count: i32) {
    assert_eq!(download(pointer, count as usize), Vec::from_iter(0..count));
}

fn swapped_arguments(kernel: &str) {
    let advice = "argument 1 should be a device pointer, and argument 2 was given one";
    advises("bad-pointer", advice, |device, fixed| {
        let out = zeros(128);
        let words = if fixed { [out, 32] } else { [32, out] };
        launch(device, kernel, [1, 32, 0], &words).map(|()| assert_numbered(out, 32))
    });
}

#[test]
fn a_pointer_swapped_with_an_int() {
    swapped_arguments("number");
}

#[test]
fn a_pointer_swapped_with_a_size() {
    swapped_arguments("number_wide");
}

#[test]
fn a_null_pointer_names_its_argument() {
    run(&[], || {
        assert!(launch(&open(), "number", [1, 32, 0], &[0, 32]).is_err())
    })
    .assert_says("through the kernel's argument 1, which is 0x0");
}

#[test]
fn an_allocation_of_bytes_for_elements() {
    advises(
        "out-of-bounds",
        "multiply the allocation's size",
        |device, fixed| {
            let out = zeros(if fixed { 4 * 200 } else { 200 });
            launch(device, "number", [4, 64, 0], &[out, 200]).map(|()| assert_numbered(out, 200))
        },
    );
}

#[test]
fn a_guard_for_a_longer_array() {
    advises(
        "out-of-bounds",
        "this array has 150: allocate 200",
        |device, fixed| {
            let out = zeros(if fixed { 4 * 200 } else { 4 * 150 });
            launch(device, "number", [4, 64, 0], &[out, 200]).map(|()| assert_numbered(out, 200))
        },
    );
}

#[test]
fn a_pitch_taken_for_elements() {
    let advice =
        "argument 3 is a pitch of 512 bytes, and is used as a number of elements: divide it by 4";
    advises("out-of-bounds", advice, |device, fixed| {
        let (out, pitch) = (zeros(512 * 8), if fixed { 512 / 4 } else { 512 });
        launch(device, "number_rows", [8, 64, 0], &[out, 40, pitch])?;
        assert_eq!(download(out + 7 * 512, 40), Vec::from_iter(280..320));
        Ok(())
    });
}

#[test]
fn too_little_dynamic_shared_memory() {
    for (bytes, advice) in [
        (0, "`shared_mem_bytes` must be at least 256"),
        (64, "`shared_mem_bytes` is in bytes, so multiply it"),
        (
            200,
            "for these indices, `shared_mem_bytes` must be at least 256",
        ),
    ] {
        advises("out-of-bounds", advice, |device, fixed| {
            let (out, shape) = (zeros(256), [1, 64, if fixed { 256 } else { bytes }]);
            launch(device, "number_in_shared", shape, &[out]).map(|()| assert_numbered(out, 64))
        });
    }
}

#[test]
fn recursion_past_the_stacks_limit() {
    advises(
        "stack-overflow",
        "raise `CU_LIMIT_STACK_SIZE`",
        |device, fixed| {
            if fixed {
                // SAFETY: a context is current.
                unsafe { sys::cuCtxSetLimit(sys::CUlimit::CU_LIMIT_STACK_SIZE, 64 << 10) }
                    .result()?;
            }
            let out = zeros(8);
            launch(device, "recurse", [1, 1, 0], &[out, 3000])
                .map(|()| assert_eq!(download(out, 2), [1, 1]))
        },
    );
}

#[test]
fn recursion_within_it() {
    run(&[], || {
        let (device, out) = (open(), zeros(8));
        launch(&device, "recurse", [1, 1, 0], &[out, 60]).unwrap();
        assert_eq!(download(out, 2), [1, 1]);
    })
    .assert_silent();
}

#[test]
fn recursion_just_past_it() {
    let program = || assert!(launch(&open(), "recurse", [1, 1, 0], &[zeros(8), 64]).is_err());
    run(&[], program).only("stack-overflow");
}

/// An H200 also answers 4096.
#[test]
fn a_kernels_own_arrays_raise_the_limit_for_good() {
    run(&[], || {
        let (device, mut limit) = (open(), 0);
        launch(&device, "hoard", [1, 1, 0], &[zeros(4)]).unwrap();
        // SAFETY: a context is current.
        unsafe { sys::cuCtxGetLimit(&mut limit, sys::CUlimit::CU_LIMIT_STACK_SIZE) };
        assert_eq!(limit, 4096);
        launch(&device, "recurse", [1, 1, 0], &[zeros(8), 200]).unwrap();
    })
    .assert_silent();
}

/// How many of its threads finish. The count is kept where the host can read it after a fault.
fn finishers_after_a_stray_write(blocks: u32, rounds: u64) -> i32 {
    let device = open();
    let (out, finished) = (zeros(4), device.pinned());
    let _ = launch(
        &device,
        "stray_then_dawdle",
        [blocks, 1, 0],
        &[out, finished as u64, rounds],
    );
    // SAFETY: the memory is still allocated, and the kernel has ended.
    unsafe { (*finished)[0] }
}

#[test]
fn a_long_block_stops_soon_after_a_bad_address() {
    run(&[], || {
        assert_eq!(finishers_after_a_stray_write(1, 1 << 20), 0)
    })
    .only("out-of-bounds");
}

#[test]
fn so_does_a_long_grid() {
    let program = || assert!(finishers_after_a_stray_write(1 << 20, 0) < 1 << 20);
    run(&[("DEVICEEMU_CORES", "1")], program).only("out-of-bounds");
}

#[test]
fn a_kernel_goes_on_to_its_end_if_findings_are_only_warnings() {
    let program = || assert_eq!(finishers_after_a_stray_write(1, 1 << 20), 1);
    run(&[("DEVICEEMU_CHECK", "warn")], program).only("out-of-bounds");
}

/// Enough for one warp of the kernels below, and not for 32.
const BUDGET: &[(&str, &str)] = &[("DEVICEEMU_BUDGET", "400K")];

fn churn(rounds: u64) -> Result<(), DriverError> {
    launch(&open(), "churn", [1, 1024, 0], &[zeros(4096), rounds])
}

fn sweep(wraps: bool) -> Result<(), DriverError> {
    launch(
        &open(),
        "sweep",
        [1, 1024, 0],
        &[zeros(4096), zeros(8000), 2000, wraps.into()],
    )
}

#[test]
fn a_large_block_of_long_warps_is_no_hang() {
    run(BUDGET, || churn(40_000).unwrap()).assert_silent();
}

#[test]
fn one_of_endless_warps_is() {
    run(BUDGET, || assert!(churn(1).is_err())).only("hang");
}

#[test]
fn a_large_block_that_works_through_memory_is_no_hang() {
    run(BUDGET, || sweep(false).unwrap()).assert_silent();
}

#[test]
fn one_that_goes_round_and_round_is() {
    run(BUDGET, || assert!(sweep(true).is_err())).only("hang");
}

#[test]
fn a_refusal_names_the_feature_and_the_source_line() {
    for (kernel, comment, feature) in [
        ("wait_for_blocks", "// blocks", "thread block clusters"),
        ("synchronise", "// cluster", "thread block clusters"),
    ] {
        let line = 1 + FAULTS
            .cuda
            .lines()
            .position(|line| line.ends_with(comment))
            .unwrap();
        let program = || assert!(launch(&open(), kernel, [1, 1, 0], &[zeros(8), 1]).is_err());
        let refusal = format!("faults.cu:{line}: the emulator does not support {feature}");
        observe(kernel, &[], program).inspect(|outcome| outcome.assert_says(&refusal));
    }
}

//! The host's mistakes, each beside the program that follows its advice.

use std::ffi::c_void;

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{result, CudaStream, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use serde_json::Value;

use crate::device::{Device, HOST};
use crate::kernels::{source, Source};
use crate::outcome::{observe, run};
use crate::pinned::upload_twice;

pub const ADVICE: Source = source!("advice_host");

/// Runs `program` twice. With `fixed` false it must make one finding, of this kind and with this
/// advice, which is returned. With `fixed` true it must be silent.
#[track_caller]
pub fn advises(kind: &str, advice: &str, program: impl Fn(bool)) -> Value {
    let [wrong, right] =
        [false, true].map(|fixed| observe(&fixed.to_string(), &[], || program(fixed)));
    let (wrong, right) = (wrong.unwrap(), right.unwrap());
    right.assert_silent();
    wrong.ended_well().unwrap();
    let finding = wrong.only(kind);
    let (severity, help) = (finding["severity"].as_str().unwrap(), &finding["help"]);
    wrong.assert_says(&format!("{severity}[{kind}]"));
    assert!(help.as_str().unwrap().contains(advice), "{help}");
    finding.clone()
}

/// The line of `advice_host.cu` that ends with this comment.
pub fn advice_line(comment: &str) -> usize {
    let mut lines = ADVICE.cuda.lines();
    lines.position(|line| line.ends_with(comment)).unwrap() + 1
}

#[test]
fn ending_without_waiting() {
    let finding = advises("unfinished-work", "synchronise before", |fixed| {
        let device = Box::leak(Box::new(Device::open()));
        let (stream, buffer) = (device.stream(), device.buffer());
        device.launch(&stream, "fill", &[buffer, 5]);
        if fixed {
            stream.synchronize().unwrap();
        }
        // SAFETY: nothing later uses the buffer. Nobody need wait for a free.
        unsafe { result::free_async(buffer, stream.cu_stream()) }.unwrap();
    });
    assert_eq!(finding["kernel"], "fill");
    assert_eq!(finding["severity"], "warning");
}

#[test]
#[cfg(target_os = "linux")]
fn waiting_in_an_exit_handler_that_is_older_than_the_driver() {
    static DEVICE: std::sync::OnceLock<Device> = std::sync::OnceLock::new();
    extern "C" fn wait() {
        DEVICE.get().unwrap().context.synchronize().unwrap();
    }
    let outcome = run(&[("DEVICEEMU_PROFILE", "1")], || {
        // SAFETY: a panic in the handler only fails the test.
        unsafe { libc::atexit(wait) };
        let device = DEVICE.get_or_init(Device::open);
        let stream = Box::leak(Box::new(device.stream()));
        device.launch(stream, "fill", &[device.buffer(), 5]);
    });
    outcome.ended_well().unwrap();
    outcome.assert_says("profile of `fill`: 1 launch");
    assert!(!outcome.stderr.contains("unfinished-work"));
}

#[test]
fn printing_more_than_the_buffer_holds() {
    let finding = advises("lost-output", "CU_LIMIT_PRINTF_FIFO_SIZE", |fixed| {
        let device = Device::with(0, ADVICE.ptx);
        let limit = if fixed { 1 << 20 } else { 512 << 10 };
        (device
            .context
            .set_limit(sys::CUlimit::CU_LIMIT_PRINTF_FIFO_SIZE, limit))
        .unwrap();
        let stream = device.stream();
        device
            .launch_as(&stream, "chatter", 9, (64, 1, 1), &[])
            .unwrap();
        stream.synchronize().unwrap();
    });
    assert_eq!(finding["label"], "`chatter` prints 589824 bytes");
    assert!(finding["note"].as_str().unwrap().contains("524288"));
}

#[test]
fn a_host_function_may_not_call_the_driver() {
    unsafe extern "C" fn synchronize(code: *mut c_void) {
        code.cast::<CUresult>().write(sys::cuCtxSynchronize());
    }
    let outcome = run(&[], || {
        let (stream, mut code) = (Device::open().stream(), CUresult::CUDA_SUCCESS);
        // SAFETY: `code` outlives the wait.
        unsafe {
            sys::cuLaunchHostFunc(
                stream.cu_stream(),
                Some(synchronize),
                (&raw mut code).cast(),
            )
        };
        stream.synchronize().unwrap();
        assert_eq!(code, CUresult::CUDA_ERROR_NOT_PERMITTED);
    });
    outcome.assert_says("a host function must not call CUDA");
}

#[test]
fn an_error_that_is_only_warned_of_is_still_an_error() {
    let outcome = run(&[("DEVICEEMU_CHECK", "warn")], || {
        let device = Device::open();
        device.run("collide", &[device.buffer()]).unwrap();
    });
    assert_eq!(outcome.only("race")["severity"], "error");
    outcome.assert_says("warning[race]");
}

#[test]
fn with_the_checks_off_there_are_no_warnings() {
    run(&[("DEVICEEMU_CHECK", "off")], || {
        upload_twice(false, false);
        let device = Box::leak(Box::new(Device::open()));
        device.launch(&device.stream(), "fill", &[device.buffer(), 5]);
    })
    .assert_silent();
}

#[test]
fn a_blocking_launch_returns_its_own_error() {
    let outcome = run(&[("CUDA_LAUNCH_BLOCKING", "1")], || {
        let context = cudarc::driver::CudaContext::new(0).unwrap();
        let module = context.load_module(Ptx::from_src(HOST.ptx)).unwrap();
        let (tally, stream) = (
            module.load_function("tally").unwrap(),
            context.default_stream(),
        );
        let mut launch = stream.launch_builder(&tally);
        // SAFETY: only the emulator will follow the null pointer.
        let launched = unsafe { launch.arg(&0u64).launch(LaunchConfig::for_num_elems(1)) };
        assert_eq!(
            launched.unwrap_err().0,
            CUresult::CUDA_ERROR_ILLEGAL_ADDRESS
        );
    });
    outcome.only("bad-pointer");
}

#[test]
fn visible_devices_are_numbered_in_the_order_given() {
    let third = "GPU-64657669-6365-656d-7500-000000000002";
    let list = format!("3,{third},0,7,1");
    run(
        &[("DEVICEEMU_DEVICES", "4"), ("CUDA_VISIBLE_DEVICES", &list)],
        || {
            use cudarc::driver::CudaContext;
            let ordinals = 0..CudaContext::device_count().unwrap() as usize;
            let number = |ordinal| CudaContext::new(ordinal).unwrap().uuid().unwrap().bytes[15];
            assert_eq!(ordinals.map(number).collect::<Vec<_>>(), [3, 2, 0]);
        },
    )
    .assert_silent();
}

#[test]
fn a_program_that_falls_back_on_the_emulator_keeps_its_devices() {
    run(&[("CUDA_VISIBLE_DEVICES", "")], || {
        deviceemu::keep_devices_visible();
        assert_eq!(cudarc::driver::CudaContext::device_count(), Ok(2));
    })
    .assert_silent();
}

#[test]
fn nvrtcs_request_for_a_private_table_is_refused_in_silence() {
    let outcome = run(&[], || {
        for id in [0xda9151d3_3ae6_cc41_a5c0_4f26d533e328_u128, 1] {
            let id = id.to_be_bytes();
            // SAFETY: a UUID is 16 bytes.
            let code = unsafe { sys::cuGetExportTable(&mut std::ptr::null(), id.as_ptr().cast()) };
            assert_eq!(code, CUresult::CUDA_ERROR_NOT_SUPPORTED);
            eprintln!("asked");
        }
    });
    assert!(outcome
        .stderr
        .starts_with("asked\ndeviceemu: cuGetExportTable"));
}

#[test]
fn two_default_streams_are_named_by_their_devices() {
    let outcome = run(&[], || {
        let devices = [0, 1].map(|ordinal| Device::with(ordinal, HOST.ptx));
        let shared = devices[0].pinned() as u64;
        for device in &devices {
            device.launch(&device.context.default_stream(), "fill", &[shared, 5]);
        }
        let waited = devices.each_ref().map(|one| one.context.synchronize());
        assert!(waited[1].is_err());
    });
    let finding = outcome.only("stream-race");
    let label = |device| format!("`fill` on the default stream of device {device} writes it");
    assert_eq!(finding["label"], label(1));
    assert_eq!(finding["other"]["label"], label(0));
}

/// The first launch has long since run, when there was no other stream to race with.
#[test]
fn a_race_is_found_thousands_of_launches_later() {
    const LAUNCHES: u64 = 5130;
    let outcome = run(&[], || {
        let device = Device::open();
        let one =
            |stream: &CudaStream, at| device.launch_as(stream, "fill", 1, (1, 1, 1), &[at, 5]);
        // SAFETY: only the emulator follows the pointer.
        let buffer = unsafe { result::malloc_sync(4 * LAUNCHES as usize) }.unwrap();
        let first = device.stream();
        for index in 0..LAUNCHES {
            one(&first, buffer + 4 * index).unwrap();
        }
        one(&device.stream(), buffer + 4).unwrap();
        assert!(device.context.synchronize().is_err());
    });
    outcome.only("stream-race");
    outcome.assert_says("at offset 4 ");
}

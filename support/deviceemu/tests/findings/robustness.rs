//! What the emulator cannot do ends in a message, and neither host threads nor cores disturb each other.

use std::thread;

use cudarc::driver::sys::{self, CUresult};

use crate::device::{Device, HOST, N};
use crate::outcome::run;

#[test]
fn runaway_recursion_ends_in_a_message() {
    run(&[], || {
        let device = Device::open();
        let stream = device.context.default_stream();
        device
            .launch_as(&stream, "recurse", 1, (1, 1, 1), &[device.buffer(), 1])
            .unwrap();
        assert!(stream.synchronize().is_err());
    })
    .assert_says("recurs");
}

#[test]
fn an_unknown_instruction_fails_its_own_kernel_by_name() {
    let ptx = format!(
        "{}\n.visible .entry odd()\n{{\n.reg .b32 %r;\nfrobnicate.b32 %r, 1;\nret;\n}}\n",
        HOST.ptx
    );
    run(&[], || {
        let device = Device::with(0, &ptx);
        let (stream, buffer) = (device.context.default_stream(), device.buffer());
        device.run("fill", &[buffer, 5]).unwrap();
        assert_eq!(device.read(buffer), [5; N]);
        assert!(device
            .launch_as(&stream, "odd", 1, (1, 1, 1), &[])
            .and_then(|()| stream.synchronize())
            .is_err());
    })
    .assert_says("frobnicate");
}

#[test]
fn a_call_to_an_unknown_function_fails_by_name() {
    let ptx = ".version 8.0\n.target sm_70\n.address_size 64\n.extern .func elsewhere();\n.visible .entry k()\n{\ncall.uni elsewhere, ();\nret;\n}\n";
    run(&[], || {
        let context = cudarc::driver::CudaContext::new(0).unwrap();
        if context
            .load_module(cudarc::nvrtc::Ptx::from_src(ptx))
            .is_ok()
        {
            let (device, stream) = (Device::with(0, ptx), context.default_stream());
            assert!(device
                .launch_as(&stream, "k", 1, (1, 1, 1), &[])
                .and_then(|()| stream.synchronize())
                .is_err());
        }
    })
    .assert_says("elsewhere");
}

#[test]
fn an_unsupported_driver_call_fails_by_name() {
    run(&[], || {
        let _device = Device::open();
        // SAFETY: the call takes no pointer that it could follow.
        assert_eq!(
            unsafe { sys::cuMipmappedArrayDestroy(std::ptr::null_mut()) },
            CUresult::CUDA_ERROR_NOT_SUPPORTED
        );
    })
    .assert_says("cuMipmappedArrayDestroy");
}

#[test]
fn installing_twice_keeps_the_device_as_it_was() {
    run(&[], || {
        let device = Device::open();
        let buffer = device.buffer();
        device.run("fill", &[buffer, 5]).unwrap();
        deviceemu::install().unwrap();
        assert_eq!(device.read(buffer), [5; N]);
    })
    .assert_silent();
}

#[test]
fn blocks_on_different_cores_lose_no_atomic_addition() {
    run(&[("DEVICEEMU_CHECK", "off")], || {
        let device = Device::open();
        let total = device.buffer();
        device
            .launch_as(
                &device.context.default_stream(),
                "tally",
                1 << 16,
                (256, 1, 1),
                &[total],
            )
            .unwrap();
        assert_eq!(device.read(total)[0], 1 << 24);
    })
    .assert_silent();
}

#[test]
fn many_host_threads_on_two_devices() {
    run(&[], || {
        thread::scope(|scope| {
            for id in 0..16 {
                scope.spawn(move || {
                    let device = Device::with(id % 2, HOST.ptx);
                    let (stream, total) = (device.stream(), device.buffer());
                    for round in 0..50 {
                        let part = stream.clone_htod(&[id as i32 + round; N]).unwrap();
                        let (pointer, _in_use) =
                            cudarc::driver::DevicePtr::device_ptr(&part, &stream);
                        device.launch(&stream, "add", &[total, pointer]);
                        if round % 7 == 0 {
                            stream.record_event(None).unwrap().synchronize().unwrap();
                        }
                    }
                    assert_eq!(device.read(total), [50 * id as i32 + 1225; N]);
                });
            }
        });
    })
    .assert_silent();
}

#[test]
fn many_host_threads_on_one_stream() {
    run(&[], || {
        let device = Device::open();
        let (stream, total, ones) = (device.stream(), device.buffer(), device.buffer());
        device.run("fill", &[ones, 1]).unwrap();
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    for _ in 0..50 {
                        device.launch(&stream, "add", &[total, ones]);
                        stream.synchronize().unwrap();
                    }
                });
            }
        });
        assert_eq!(device.read(total), [400; N]);
    })
    .assert_silent();
}

#[test]
fn a_fault_spares_the_other_device() {
    run(&[], || {
        let (faulty, sound) = (Device::open(), Device::with(1, HOST.ptx));
        faulty.run("fill", &[0, 1]).unwrap_err();
        let buffer = sound.buffer();
        sound.run("fill", &[buffer, 5]).unwrap();
        assert_eq!(sound.read(buffer), [5; N]);
    })
    .only("bad-pointer");
}

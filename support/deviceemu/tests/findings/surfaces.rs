//! A surface is checked as other memory is.

use std::collections::BTreeSet;

use cudarc::driver::sys;

use crate::device::{Device, N};
use crate::host::advises;
use crate::kernels::{source, Source};
use crate::outcome::lines_of;

const SURFACES: Source = source!("surfaces");

fn lines(comments: &[&str]) -> BTreeSet<u64> {
    let numbered = SURFACES.cuda.lines().zip(1..);
    let marked = numbered.filter(|(line, _)| comments.iter().any(|end| line.ends_with(end)));
    marked.map(|(_, number)| number).collect()
}

/// A device, and a surface of `N` integers that nothing has written.
fn open() -> (Device, u64) {
    let (device, mut surface) = (Device::with(0, SURFACES.ptx), 0);
    let shape = sys::CUDA_ARRAY_DESCRIPTOR {
        Width: N,
        Height: 0,
        Format: sys::CUarray_format::CU_AD_FORMAT_SIGNED_INT32,
        NumChannels: 1,
    };
    // SAFETY: all zeros is a valid descriptor, of an array, and the pointers are to live values.
    unsafe {
        let mut resource: sys::CUDA_RESOURCE_DESC = std::mem::zeroed();
        sys::cuArrayCreate_v2(&mut resource.res.array.hArray, &shape)
            .result()
            .unwrap();
        sys::cuSurfObjectCreate(&mut surface, &resource)
            .result()
            .unwrap();
    }
    (device, surface)
}

/// The right twin has a `step` of 4.
fn paints_wrongly(kind: &str, advice: &str, step: u64) {
    let finding = advises(kind, advice, |fixed| {
        let (device, surface) = open();
        let ran = device.run("paint", &[surface, if fixed { 4 } else { step }]);
        assert_eq!(ran.is_ok(), fixed);
    });
    assert_eq!(lines_of(&finding), lines(&["paint's store"]));
}

#[test]
fn a_store_beyond_the_edge() {
    paints_wrongly("out-of-bounds", "x counts bytes", 8);
}

#[test]
fn a_store_before_the_edge() {
    paints_wrongly("out-of-bounds", "x counts bytes", -4i64 as u64);
}

#[test]
fn a_column_in_the_place_of_a_byte() {
    paints_wrongly("misaligned", "x counts bytes", 1);
}

#[test]
fn a_read_of_what_another_thread_writes() {
    let finding = advises("race", "__syncthreads", |fixed| {
        let (device, surface) = open();
        let out = device.buffer();
        device.run("paint", &[surface, 4]).unwrap();
        let ran = device.run("mirror", &[surface, out, fixed.into()]);
        assert_eq!(ran.is_ok(), fixed);
        if fixed {
            assert_eq!(device.read(out), std::array::from_fn(|i| 63 - i as i32));
        }
    });
    assert_eq!(
        lines_of(&finding),
        lines(&["mirror's store", "mirror's load"])
    );
}

#[test]
fn a_read_of_what_nothing_wrote() {
    let finding = advises("uninitialized", "", |fixed| {
        let (device, surface) = open();
        if fixed {
            device.run("paint", &[surface, 4]).unwrap();
        }
        assert_eq!(
            device.run("look_up", &[surface, device.buffer()]).is_ok(),
            fixed
        );
    });
    assert!(lines_of(&finding).is_superset(&lines(&["look_up's load"])));
}

#[test]
fn a_surface_that_is_gone() {
    advises("bad-pointer", "keep the surface object alive", |fixed| {
        let (device, surface) = open();
        if !fixed {
            // SAFETY: the emulator checks the later use, which is what is being tested.
            unsafe { sys::cuSurfObjectDestroy(surface) }
                .result()
                .unwrap();
        }
        assert_eq!(device.run("paint", &[surface, 4]).is_ok(), fixed);
    });
}

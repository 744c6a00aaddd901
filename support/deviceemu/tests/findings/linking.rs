//! The linker's messages, and the findings in what it has linked.

use std::ffi::{CStr, CString};
use std::ptr::null_mut;

use cudarc::driver::sys::{CUjitInputType::*, CUjit_option::*, *};
use cudarc::driver::CudaContext;

use crate::device::Device;
use crate::kernels::{source, Source};
use crate::outcome::run;

const USER: Source = source!("link_user");
const LIBRARY: Source = source!("link_library");
const HEADER: &str = ".version 8.0\n.target sm_70\n.address_size 64\n";

/// The image, or the error log.
fn link(inputs: &[(CUjitInputType, &str, &str)]) -> Result<String, String> {
    let _context = CudaContext::new(0).unwrap();
    let (mut log, mut state, mut image) = ([0u8; 2000], null_mut(), null_mut());
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [
        log.as_mut_ptr().cast(),
        std::ptr::without_provenance_mut(log.len()),
    ];
    // SAFETY: the options outlive the linker, and the image is copied before that is destroyed.
    unsafe {
        cuLinkCreate_v2(2, options.as_mut_ptr(), values.as_mut_ptr(), &mut state)
            .result()
            .unwrap();
        let add = |&(kind, name, text): &(_, &str, &str)| {
            let (data, name) = (text.as_ptr().cast_mut().cast(), CString::new(name).unwrap());
            cuLinkAddData_v2(
                state,
                kind,
                data,
                text.len(),
                name.as_ptr(),
                0,
                null_mut(),
                null_mut(),
            )
            .result()
        };
        let linked = (inputs.iter().try_for_each(add))
            .and_then(|()| cuLinkComplete(state, &mut image, &mut 0).result());
        let text = |start: *const u8| CStr::from_ptr(start.cast()).to_str().unwrap().to_owned();
        let answer = linked
            .map(|()| text(image.cast()))
            .map_err(|_| text(log.as_ptr()));
        cuLinkDestroy(state).result().unwrap();
        answer
    }
}

fn link_texts(one: &str, other: &str) -> Result<String, String> {
    link(&[
        (CU_JIT_INPUT_PTX, "one", one),
        (CU_JIT_INPUT_PTX, "other", other),
    ])
}

#[test]
fn each_text_keeps_its_own_source_files() {
    let outcome = run(&[], || {
        let device = Device::with(0, &link_texts(USER.ptx, LIBRARY.ptx).unwrap());
        let stream = device.context.default_stream();
        let near_the_end = device.buffer() + 4 * 60;
        device
            .launch_as(&stream, "overrun", 1, (1, 1, 1), &[near_the_end])
            .unwrap();
        assert!(stream.synchronize().is_err());
    });
    let finding = outcome.only("out-of-bounds");
    let line = LIBRARY
        .cuda
        .lines()
        .position(|line| line.ends_with("// put"));
    assert_eq!(finding["line"], line.unwrap() + 1);
    assert!(finding["file"].as_str().unwrap().ends_with(LIBRARY.file));
}

#[test]
fn the_log_names_what_is_wrong() {
    run(&[], || {
        let says = |linked: Result<String, String>, words: &str| {
            let log = linked.unwrap_err();
            assert!(log.contains(words), "{log}");
        };
        let alone = || link_texts(USER.ptx, HEADER);
        says(alone(), "`counter` is used in one, and is defined nowhere");
        says(alone(), "`_Z3putPii` is used in one");
        says(
            link_texts(LIBRARY.ptx, LIBRARY.ptx),
            "`table` is defined twice: in one, and in other",
        );
        let wider = format!("{HEADER}.extern .global .u64 counter;");
        says(
            link_texts(LIBRARY.ptx, &wider),
            "`counter` has one type in one, and another in other",
        );
        says(
            link_texts(HEADER, &format!("{HEADER}oops")),
            "other: PTX line 4",
        );
        says(
            link(&[(CU_JIT_INPUT_CUBIN, "a.cubin", "\x7fELF")]),
            "a.cubin is a cubin",
        );
        says(
            link(&[(CU_JIT_INPUT_LIBRARY, "libm.a", "!<arch>\n")]),
            "libm.a is a library",
        );
        says(
            link(&[(CU_JIT_INPUT_LIBRARY, "libcudadevrt.a", "!<arch>\n")]),
            "no PTX",
        );
    });
}

#[test]
fn a_local_name_is_kept_unless_it_is_taken_and_a_weak_one_gives_way() {
    let text = |linkage: &str, value: u32| {
        format!(
            "{HEADER}{linkage} .global .u32 number = {value};
            .entry get{value}(.param .u64 out) {{
                .reg .b32 value;
                .reg .b64 address;
                ld.param.u64 address, [out];
                ld.global.u32 value, [number];
                st.global.u32 [address], value;
            }}"
        )
    };
    run(&[], || {
        for (one, other, expected) in [
            ("", "", [1, 2]),
            ("", ".visible", [1, 2]),
            (".weak", ".weak", [1, 1]),
            (".weak", ".visible", [2, 2]),
        ] {
            let device = Device::with(0, &link_texts(&text(one, 1), &text(other, 2)).unwrap());
            let out = device.buffer();
            device.run("get1", &[out]).unwrap();
            device.run("get2", &[out + 4]).unwrap();
            assert_eq!(device.read(out)[..2], expected, "{one} and {other}");
        }
    })
    .assert_silent();
}

//! The core as a library, with no driver.

use deviceemu_core::finding::{AddressFault, Kind, Mistake};
use deviceemu_core::{Argument, Error, Kernel, Launch, Memory, Module, Options, Shape, ShapeError};

/// A kernel `k`, in which `start` holds its one argument and `thread` its thread's number.
fn ptx(body: &str) -> String {
    format!(
        ".version 8.0\n.target sm_70\n.address_size 64\n.entry k(.param .u64 numbers) {{
        .reg .b32 thread, value; .reg .b64 start, address, wide; .reg .b16 short; .reg .pred p;
        ld.param.u64 start, [numbers]; mov.u32 thread, %tid.x;
        mad.wide.u32 address, thread, 4, start;\n{body}\nret; }}\n.file 1 \"k.cu\""
    )
}

fn kernel(memory: &mut Memory, body: &str, sources: &[(&str, &str)]) -> Kernel {
    let module = Module::load(memory, &ptx(body), sources).unwrap();
    module.kernel("k").unwrap()
}

const NUMBER: &str = "st.global.u32 [address], thread;";

#[test]
fn what_cannot_run_is_a_typed_error() {
    let memory = &mut Memory::default();
    assert!(matches!(
        Module::load(memory, "\x7fELF", &[]),
        Err(Error::Ptx(_))
    ));
    let module = Module::load(memory, &ptx(NUMBER), &[]).unwrap();
    assert!(matches!(module.kernel("j"), Err(Error::NoKernel { known, .. }) if known == ["k"]));

    let kernel = module.kernel("k").unwrap();
    let refusal = |threads, arguments: &[Argument]| {
        Launch::new(&kernel, Shape::linear(1, threads), arguments).unwrap_err()
    };
    assert!(matches!(
        refusal(1, &[]),
        Error::ArgumentCount {
            expected: 1,
            given: 0,
            ..
        }
    ));
    assert!(matches!(
        refusal(1, &[0u32.into()]),
        Error::ArgumentSize {
            number: 1,
            expected: 8,
            given: 4,
            ..
        }
    ));
    assert!(matches!(
        refusal(1025, &[0u64.into()]),
        Error::Shape {
            error: ShapeError::BlockThreads,
            ..
        }
    ));
}

#[test]
fn a_finding_holds_its_facts() {
    let memory = &mut Memory::default();
    let (kernel, numbers) = (kernel(memory, NUMBER, &[]), memory.allocate(40).unwrap());
    let launch = Launch::new(&kernel, Shape::linear(1, 13), &[numbers.base.into()]).unwrap();
    let [finding] = &launch.run(memory, Options::default()).findings[..] else {
        panic!("there should be one finding");
    };
    let Mistake::BadAddress {
        access,
        fault: AddressFault::OutOfBounds(location),
        ..
    } = &finding.mistake
    else {
        panic!("{finding:?}");
    };
    assert_eq!(
        (access.at.thread.number, location.offset, finding.count),
        (10, 40, 3)
    );
    assert_eq!(numbers.to_vec::<u32>(), Vec::from_iter(0..10));
}

#[test]
fn the_source_is_an_input_of_the_barrier_check() {
    // Each thread waits once more than the last, and then the kernel ends.
    let body = "mov.u32 value, 0;
        again: .loc 1 3 0
        bar.sync 0;
        .loc 1 2 0
        add.u32 value, value, 1; setp.gt.u32 p, value, thread; @!p bra again;";
    let kinds = |sources: &[(&str, &str)]| -> Vec<Kind> {
        let memory = &mut Memory::default();
        let kernel = kernel(memory, body, sources);
        let launch = Launch::new(&kernel, Shape::linear(1, 2), &[0u64.into()]).unwrap();
        let findings = launch.run(memory, Options::default()).findings;
        findings.iter().map(|found| found.mistake.kind()).collect()
    };
    let skips = "{\nfor (int i = 0; i <= t; i++)\n__syncthreads();\n}";
    let returns = "for (int i = 0;; i++) {\nif (i > t) return;\n__syncthreads();\n}";
    assert_eq!(kinds(&[("k.cu", skips)]), [Kind::DivergentBarrier]);
    assert_eq!(kinds(&[("k.cu", returns)]), []);
    assert_eq!(kinds(&[]), []);
}

#[test]
fn a_word_is_polled_though_its_value_passes_through_a_local_array() {
    // Block 1 keeps the flag in the first cell, and reads that back by an index.
    let kinds = |afterwards: &str| -> Vec<Kind> {
        let body = format!(
            ".local .align 4 .b32 cells[2];
            mov.u32 value, %ctaid.x; setp.eq.u32 p, value, 1; @p bra poll;
            st.volatile.global.u32 [start], 1; ret;
            poll: ld.volatile.global.u32 value, [start];
            mov.u64 wide, cells; st.local.u32 [wide], value;
            mad.wide.u32 address, thread, 4, wide; ld.local.u32 value, [address];
            {afterwards}"
        );
        let memory = &mut Memory::default();
        let (kernel, flag) = (kernel(memory, &body, &[]), memory.upload(&[0u32]).unwrap());
        let launch = Launch::new(&kernel, Shape::linear(2, 1), &[flag.base.into()]).unwrap();
        let findings = launch.run(memory, Options::default()).findings;
        findings.iter().map(|found| found.mistake.kind()).collect()
    };
    assert_eq!(kinds("setp.eq.u32 p, value, 0; @p bra poll;"), []);
    assert_eq!(kinds(""), [Kind::Race]);
}

#[test]
fn atomics_of_mixed_sizes_on_many_threads_lose_nothing() {
    let body = "red.global.add.u64 [start], 1; red.global.add.u32 [start + 4], 1;
        ld.global.u8 short, [start + 1]; st.global.u8 [start + 9], short;";
    let memory = &mut Memory::default();
    let (kernel, numbers) = (
        kernel(memory, body, &[]),
        memory.upload(&[0u32; 4]).unwrap(),
    );
    let launch = Launch::new(&kernel, Shape::linear(2000, 32), &[numbers.base.into()]).unwrap();
    let mut options = Options::default();
    options.checks = false;
    let outcome = launch.run_on_cores(memory, options, 4, |threads, work| {
        assert_eq!(threads, 4);
        std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    });
    assert!(outcome.completed);
    assert_eq!(numbers.to_vec::<u32>()[..2], [64_000, 64_000]);
}

#[test]
fn a_warp_loads_the_same_from_any_start_and_at_any_stride() {
    let bytes: Vec<u8> = (0..600u32).map(|at| (at * 7 + at / 256) as u8).collect();
    for size in [1, 4] {
        for (skip, stride) in (0..6).flat_map(|skip| [0, 1, 2, 3].map(|stride| (skip, stride))) {
            let offset = |thread: usize| (skip + thread * stride) * size;
            let body = format!(
                "mad.wide.u32 wide, thread, {}, start; ld.global.u{} value, [wide + {}];
                st.global.u32 [address + 600], value;",
                stride * size,
                8 * size,
                skip * size
            );
            let memory = &mut Memory::default();
            let kernel = kernel(memory, &body, &[]);
            let numbers = memory.upload(&[&bytes[..], &[0; 128]].concat()).unwrap();
            let launch = Launch::new(&kernel, Shape::linear(1, 32), &[numbers.base.into()]);
            let findings = launch.unwrap().run(memory, Options::default()).findings;
            assert!(findings.is_empty(), "{findings:?}");
            let value = |thread| {
                let bytes = bytes[offset(thread)..][..size].iter();
                bytes.rfold(0, |value, &byte| value << 8 | u32::from(byte))
            };
            assert_eq!(
                numbers.to_vec::<u32>()[150..],
                Vec::from_iter((0..32).map(value)),
                "{body}"
            );
        }
    }
}

#[test]
fn a_copy_carries_which_bytes_nothing_has_written() {
    use deviceemu_core::memory::Rows;
    let mut memory = Memory::default();
    let [from, to] = [200, 200].map(|bytes| Rows::all(memory.allocate(bytes).unwrap()));
    from.allocation.write(8, &[0u32; 30]);
    to.copy_from(&from);
    assert_eq!(to.untouched().collect::<Vec<_>>(), [0..8, 128..200]);
}

#[test]
fn an_unwritten_value_in_memory_is_a_result_unless_downloads_are_checked() {
    let memory = &mut Memory::default();
    let kernel = kernel(
        memory,
        "add.u32 value, value, 1; st.global.u32 [address], value;",
        &[],
    );
    for checks_downloads in [false, true] {
        let numbers = memory.allocate(16).unwrap();
        let mut options = Options::default();
        options.checks_downloads = checks_downloads;
        let launch = Launch::new(&kernel, Shape::linear(1, 4), &[numbers.base.into()]).unwrap();
        let mut findings = launch.run(memory, options).findings;
        if checks_downloads {
            assert!(findings.is_empty());
            findings = deviceemu_core::downloaded(&deviceemu_core::memory::Rows::all(numbers));
        }
        let found: Vec<_> = findings
            .iter()
            .map(|one| (one.mistake.kind(), one.count))
            .collect();
        assert_eq!(found, [(Kind::Uninitialized, 4)]);
    }
}

#[test]
fn a_profile_totals_the_operations_of_active_lanes_and_the_bytes_of_whole_sectors() {
    // Each line gives its operations, with 40 threads.
    let body = ".reg .f32 x, y, product; .reg .f64 d; .reg .b32 pair;
        cvt.rn.f32.u32 x, thread; neg.f32 y, x; max.f32 y, y, x; add.u32 value, thread, 1; // 0
        fma.rn.f32 y, x, x, y; // 80
        mul.f32 product, x, y; add.f32 y, product, x; // 80, once they are fused as well
        setp.lt.u32 p, thread, 3; @p sqrt.rn.f32 y, y; // 3
        cvt.f64.f32 d, y; div.rn.f64 d, d, d; // 40
        fma.rn.f16x2 pair, value, value, value; // 160
        st.global.u32 [address], pair; @p st.global.f32 [address], y;";
    let memory = &mut Memory::default();
    let (kernel, numbers) = (kernel(memory, body, &[]), memory.allocate(160).unwrap());
    let launch = Launch::new(&kernel, Shape::linear(1, 40), &[numbers.base.into()]).unwrap();
    let mut options = Options::default();
    options.profile = true;
    let profile = launch.run(memory, options).profile;
    assert_eq!((profile.operations(), profile.global_bytes()), (363, 192));
}

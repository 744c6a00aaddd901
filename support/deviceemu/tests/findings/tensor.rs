//! What tensor cores and asynchronous copies count as in a profile, and what of theirs is refused.

use deviceemu_core::{Error, Memory, Module, Shape};
use serde_json::Value;

use crate::kernels::{source, Source};
use crate::outcome::logged;
use crate::profile::each;

fn profile(source: Source, name: &str) -> Option<Value> {
    let program = || drop(source.kernel(name).fixed().run().unwrap());
    logged("DEVICEEMU_PROFILE_REPORT", name, &[], program)?.pop()
}

#[test]
fn products_and_copies_are_in_the_totals() {
    // A fragment is read and written in half sectors, so its bytes count twice.
    for (source, name, operations, bytes) in [
        (
            source!("advice_products"),
            "copy_by_part_of_a_warp",
            2 * 16 * 8 * 8,
            2048,
        ),
        (
            source!("advice_products"),
            "copy_by_wgmma_with_no_wait",
            2 * 64 * 8 * 8,
            6144,
        ),
        (source!("advice_copies"), "copy_with_no_wait", 0, 512),
        (
            source!("advice_copies"),
            "copy_in_bulk_with_no_wait",
            0,
            512,
        ),
        (
            source!("advice_copies"),
            "copy_out_with_no_proxy_fence",
            0,
            512,
        ),
    ] {
        if let Some(launch) = profile(source, name) {
            let totals = ["operations", "global_bytes"].map(|key| launch[key].as_u64().unwrap());
            assert_eq!(totals, [operations, bytes], "{name}");
        }
    }
}

#[test]
fn ldmatrix_has_bank_conflicts_unless_its_rows_are_padded() {
    // Rows of 32 bytes put two in each bank, and rows of 48 put one.
    for (name, conflicts) in [
        ("copy_by_ldmatrix_with_no_barrier", 4),
        ("copy_by_ldmatrix_from_rows_padded_by_a_word", 0),
    ] {
        if let Some(launch) = profile(source!("advice_products"), name) {
            let mut accesses = each(&launch, "lines").flat_map(|line| each(line, "accesses"));
            let loads = accesses
                .find(|it| it["space"] == "shared" && it["action"] == "load")
                .unwrap();
            assert_eq!(
                [&loads["requests"], &loads["conflicts"]],
                [4, conflicts],
                "{name}"
            );
        }
    }
}

#[test]
fn a_kernel_that_asks_for_clusters_is_refused_alone_at_its_line() {
    let ptx = ".version 8.0\n.target sm_90\n.address_size 64\n.file 1 \"a.cu\"
        .entry pairs() .explicitcluster .reqnctapercluster 2, 1, 1 {\n.loc 1 7 1\nret; }
        .entry bounded() .maxclusterrank 4 { ret; }
        .entry plain() { ret; }";
    let module = Module::load(&mut Memory::default(), ptx, &[]).unwrap();
    let check = |name| module.kernel(name).unwrap().check(Shape::linear(2, 1));
    let error = check("pairs").unwrap_err().to_string();
    let refusal = "a.cu:7: the emulator does not support thread block clusters";
    assert!(error.contains(refusal), "{error}");
    check("bounded").unwrap();
    check("plain").unwrap();
}

#[test]
fn other_types_and_clusters_are_refused_by_name() {
    let bulk = "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes";
    for (instruction, feature) in [
        (
            "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32",
            "this type or shape",
        ),
        (
            "mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32",
            "this type or shape",
        ),
        (
            "mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
            "this type or shape",
        ),
        (
            "wmma.load.a.sync.aligned.row.m8n8k4.f64",
            "this type or shape",
        ),
        (
            "wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e4m3",
            "this type or shape",
        ),
        (
            "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32",
            "this kind of asynchronous copy",
        ),
        (
            &format!("{bulk}.multicast::cluster"),
            "thread block clusters",
        ),
        ("barrier.cluster.arrive", "thread block clusters"),
    ] {
        let ptx = format!(
            ".version 8.0\n.target sm_90a\n.address_size 64\n.entry k() {{ {instruction}; }}"
        );
        let kernel = Module::load(&mut Memory::default(), &ptx, &[])
            .unwrap()
            .kernel("k")
            .unwrap();
        let error = kernel.check(Shape::linear(1, 128)).unwrap_err();
        assert!(matches!(error, Error::Unsupported { .. }), "{error}");
        assert!(error.to_string().contains(feature), "{error}");
    }
}

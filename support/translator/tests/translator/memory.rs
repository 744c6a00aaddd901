//! Accesses: which become vectors, which are split, and that neither changes a result.

use book_translator::translate;

use crate::{module, ptx, run, Row};

/// Each byte holds its own offset.
fn counting() -> [u8; 64] {
    std::array::from_fn(|at| at as u8)
}

/// The bytes that one thread leaves, with `%at4` and the like pointing into its row.
fn after(body: &str) -> (Vec<u8>, String) {
    let pointers = (0..64).map(|at| format!("%at{at} = getelementptr i8, ptr %row, i64 {at}\n"));
    let ptx = ptx(&(pointers.collect::<String>() + body));
    let row: Row = std::array::from_fn(|word| {
        u64::from_le_bytes(counting()[8 * word..][..8].try_into().unwrap())
    });
    let bytes = run(&ptx, &[row])[0]
        .into_iter()
        .flat_map(u64::to_le_bytes)
        .collect();
    (bytes, ptx)
}

/// The row after these copies, each `(to, from, bytes)`, one after another.
fn copied(copies: &[(usize, usize, usize)]) -> Vec<u8> {
    let mut bytes = counting();
    for &(to, from, count) in copies {
        bytes.copy_within(from..from + count, to);
    }
    bytes.into()
}

fn accesses(ptx: &str) -> Vec<&str> {
    ptx.split_whitespace()
        .filter(|word| word.contains("ld.global") || word.contains("st.global"))
        .collect()
}

/// Loads 16 bytes as elements of `ty`, and then stores them 32 bytes further on.
fn piecewise(ty: &str, size: usize, align: usize) -> String {
    let each = |line: &dyn Fn(usize, usize) -> String| -> String {
        (0..16)
            .step_by(size)
            .map(|at| line(at, if at == 0 { align } else { size }))
            .collect()
    };
    each(&|at, align| format!("%v{at} = load {ty}, ptr %at{at}, align {align}\n"))
        + &each(&|at, align| format!("store {ty} %v{at}, ptr %at{}, align {align}\n", at + 32))
}

#[test]
fn aligned_neighbours_are_one_access() {
    for (ty, size, vector) in [
        ("float", 4, "v4.f32"),
        ("i64", 8, "v2.u64"),
        ("i16", 2, "v4.u32"),
        ("i8", 1, "v4.u32"),
    ] {
        let (bytes, ptx) = after(&piecewise(ty, size, 16));
        assert_eq!(bytes, copied(&[(32, 0, 16)]));
        assert_eq!(
            accesses(&ptx),
            ["ld", "st"].map(|it| format!("{it}.global.{vector}"))
        );
    }
}

#[test]
fn neighbours_that_may_not_be_aligned_stay_apart() {
    assert_eq!(accesses(&after(&piecewise("float", 4, 4)).1).len(), 8);
}

#[test]
fn an_aligned_variable_lends_its_alignment() {
    let is_vector = |align, shift| {
        let tile =
            format!("@tile = internal addrspace(3) global [64 x float] undef, align {align}");
        let body = format!(
            "%first = shl i32 %thread, {shift}
             %second = or disjoint i32 %first, 1
             %a = getelementptr float, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %first
             %b = getelementptr float, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %second
             store float 1.0, ptr %a, align 4
             store float 2.0, ptr %b, align 4"
        );
        translate(&module(&body, &tile))
            .unwrap()
            .contains("st.shared.v2.f32")
    };
    assert_eq!(
        [is_vector(8, 1), is_vector(4, 1), is_vector(8, 0)],
        [true, false, false]
    );
}

#[test]
fn a_struct_in_an_array_of_floats_is_one_access() {
    let tile = "@tile = internal addrspace(3) global [64 x float] undef, align 4";
    let body = "%first = shl i32 %thread, 2
        %at = getelementptr float, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %first
        call void @llvm.memcpy.p0.p0.i64(ptr align 4 %at, ptr align 16 %row, i64 16, i1 false)
        %y.sroa_idx = getelementptr i8, ptr %at, i64 4
        %x.copyload = load float, ptr %at, align 4
        %y.copyload = load float, ptr %y.sroa_idx, align 4
        store float %y.copyload, ptr %row, align 4";
    let ptx = translate(&module(body, tile)).unwrap();
    assert!(
        ptx.contains("st.shared.v4") && ptx.contains("ld.shared.v2"),
        "{ptx}"
    );
    assert_eq!(run(&ptx, &[[7 << 32; 8]; 3])[2][0], 7 << 32 | 7);
}

#[test]
fn a_struct_is_loaded_whole_though_a_field_is_not_used() {
    let fields = |name| {
        let body = format!(
            "%x.{name} = load i32, ptr %at0, align 16
             %z.{name} = load i32, ptr %at8, align 8
             store i32 %x.{name}, ptr %at20, align 4
             store i32 %z.{name}, ptr %at40, align 4"
        );
        let (bytes, ptx) = after(&body);
        assert_eq!(bytes, copied(&[(20, 0, 4), (40, 8, 4)]));
        accesses(&ptx)[0].to_owned()
    };
    assert_eq!(fields("copyload"), "ld.global.v4.u32");
    assert_eq!(fields("alone"), "ld.global.u32");
}

#[test]
fn no_access_moves_past_one_that_it_depends_on() {
    // Nothing says that `%same` is the row.
    let hidden = "%number = ptrtoint ptr %at4 to i64\n%same = inttoptr i64 %number to ptr";
    for pointer in ["%at4", "%same"] {
        let load_after_store = format!(
            "{hidden}
             %a = load i32, ptr %at0, align 8
             store i32 %a, ptr {pointer}, align 4
             %b = load i32, ptr %at4, align 4
             store i32 %b, ptr %at40, align 4"
        );
        assert_eq!(after(&load_after_store).0, copied(&[(4, 0, 4), (40, 4, 4)]));
        let load_between_stores = format!(
            "{hidden}
             %a = load i32, ptr %at20, align 4
             store i32 %a, ptr %at4, align 4
             %b = load i32, ptr {pointer}, align 4
             store i32 %b, ptr %at0, align 8"
        );
        assert_eq!(
            after(&load_between_stores).0,
            copied(&[(4, 20, 4), (0, 4, 4)])
        );
    }
}

#[test]
fn a_value_that_is_not_aligned_goes_in_pieces() {
    for (ty, bytes) in [
        ("i64", 8),
        ("double", 8),
        ("float", 4),
        ("i24", 3),
        ("i48", 6),
        ("ptr", 8),
    ] {
        for align in [1, 2, 4] {
            let to = 32 + align;
            let body = format!(
                "%v = load {ty}, ptr %at{align}, align {align}\nstore {ty} %v, ptr %at{to}, align {align}"
            );
            assert_eq!(after(&body).0, copied(&[(to, align, bytes)]), "{body}");
        }
    }
}

#[test]
fn a_move_may_overlap_either_way() {
    for (to, from) in [(3, 1), (1, 3)] {
        // The row's byte at 20 holds 20.
        for length in ["20", "%length"] {
            let body = format!(
                "%length = load i8, ptr %at20, align 1
                 call void @llvm.memmove.p0.p0.i8(ptr %at{to}, ptr %at{from}, i8 {length}, i1 false)"
            );
            assert_eq!(after(&body).0, copied(&[(to, from, 20)]));
        }
    }
}

#[test]
fn each_side_of_a_copy_is_as_wide_as_its_alignment() {
    let (bytes, ptx) = after(
        "call void @llvm.memcpy.p0.p0.i64(ptr align 8 %at40, ptr align 16 %at0, i64 16, i1 false)",
    );
    assert_eq!(bytes, copied(&[(40, 0, 16)]));
    assert_eq!(
        accesses(&ptx),
        ["ld.global.v4.u32", "st.global.v2.u32", "st.global.v2.u32"]
    );
}

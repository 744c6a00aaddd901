//! Asynchronous copies, mbarriers, `elect` and `setmaxnreg`.

use super::maps::Map;
use super::{check, numbered, Case};

const SET_UP: &str = "mbarrier.init.shared.b64 [barrier], 1; fence.proxy.async;";
const COMPLETE: &str = "shared::cluster.global.mbarrier::complete_tx::bytes";
const STORED: &str = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;";
/// Waits for the first phase, but not for ever, and says in `r0` whether that has ended.
const AWAIT: &str = "mov.u32 t, 0;
    AGAIN: mbarrier.test_wait.parity.shared.b64 p, [barrier], 0; add.u32 t, t, 1;
    setp.lt.and.u32 q, t, 100000, !p; @q bra AGAIN; selp.u32 r0, 1, 0, p;";

fn with_memory(name: impl Into<String>, threads: usize, body: String) -> Case {
    Case {
        tile: numbered(1024, 0),
        array: numbered(4096, 1),
        ..Case::new(name, threads, 1, body)
    }
}

#[test]
fn small_copies() {
    check("small-copies", || {
        let places = "mad.lo.u32 u, thread, 16, tile; mad.wide.u32 x, thread, 48, array;";
        let mut cases = Vec::new();
        for (cache, size) in [("ca", 4), ("ca", 8), ("ca", 16), ("cg", 16)] {
            let copy = format!("cp.async.{cache}.shared.global [u], [x+16], {size}");
            let some = format!("rem.u32 t, thread, {}; setp.lt.u32 p, t, 2;", size + 1);
            for (name, rest) in [("whole", ""), ("some bytes", ", t"), ("ignoring", ", p")] {
                let body = format!(
                    "{places} {some} {copy}{rest}; cp.async.commit_group; cp.async.wait_group 0;"
                );
                cases.push(with_memory(format!("{cache} {size} {name}"), 64, body));
            }
        }
        let copy = format!("{places} cp.async.cg.shared::cta.global.L2::128B [u], [x], 16;");
        cases.push(with_memory(
            "wait_all",
            64,
            format!("{copy} cp.async.wait_all;"),
        ));
        for (name, arrival) in [
            ("noinc", "cp.async.mbarrier.arrive.noinc.shared.b64 [barrier];"),
            ("arrive", "cp.async.mbarrier.arrive.shared.b64 [barrier]; mbarrier.arrive.shared.b64 _, [barrier];"),
        ] {
            let set_up = "setp.eq.u32 p, thread, 0; @p mbarrier.init.shared.b64 [barrier], 64; bar.sync 0;";
            cases.push(with_memory(name, 64, format!("{set_up} {copy} {arrival} {AWAIT}")));
        }
        cases
    });
}

/// One thread takes the steps. After each, a register says which parity has ended.
fn script(name: &str, count: u32, steps: &[&str]) -> Case {
    let mut body = format!("mbarrier.init.shared.b64 [barrier], {count};");
    for (index, step) in steps.iter().enumerate() {
        let step = step.replace('@', ".shared.b64");
        body += &format!(
            "mov.u32 u, 0; setp.ne.u32 q, u, 0; {step};
            mbarrier.test_wait.parity.shared.b64 p, [barrier], 0;
            selp.u32 t, 2, 0, q; mad.lo.u32 u, u, 4, t; selp.u32 t, 1, 0, p; add.u32 r{index}, u, t;\n"
        );
    }
    Case::new(name, 1, steps.len(), body)
}

#[test]
fn mbarriers() {
    check("mbarriers", || {
        let arrive = "mbarrier.arrive@ x, [barrier]";
        let (test, new) = (
            "mbarrier.test_wait@ q, [barrier], x",
            "mbarrier.try_wait.parity@ q, [barrier], 1",
        );
        let (expect, complete) = (
            "mbarrier.expect_tx@ [barrier], 48",
            "mbarrier.complete_tx@ [barrier], 24",
        );
        let elect = |mask: u32| {
            let body = format!(
                "shr.u32 t, {mask:#x}, thread; and.b32 t, t, 1; setp.eq.u32 q, t, 0; @q bra OUT;
                elect.sync r0|p, {mask:#x}; selp.u32 r1, 1, 0, p; OUT:"
            );
            Case::new(format!("elect {mask:#x}"), 32, 2, body)
        };
        vec![
            script(
                "phases",
                2,
                &[new, arrive, test, arrive, test, arrive, test, arrive, test],
            ),
            script(
                "counts",
                5,
                &[
                    "mbarrier.arrive@ x, [barrier], 3",
                    arrive,
                    arrive,
                    "mbarrier.try_wait@ q, [barrier], x, 100",
                ],
            ),
            script(
                "pending",
                7,
                &[
                    "mbarrier.arrive.noComplete@ y, [barrier], 2",
                    "mbarrier.pending_count.b64 u, y",
                ],
            ),
            script(
                "drop",
                3,
                &[
                    "mbarrier.arrive_drop@ _, [barrier]",
                    arrive,
                    arrive,
                    arrive,
                    arrive,
                ],
            ),
            script("bytes", 1, &[expect, arrive, complete, complete, arrive]),
            script(
                "bytes first",
                1,
                &[
                    complete,
                    complete,
                    "mbarrier.arrive.expect_tx@ x, [barrier], 48",
                    test,
                ],
            ),
            script(
                "again",
                1,
                &[
                    arrive,
                    "mbarrier.inval@ [barrier]; mbarrier.init@ [barrier], 2",
                    arrive,
                    arrive,
                ],
            ),
            script(
                "generic",
                1,
                &["cvta.shared.u64 y, phases; mbarrier.arrive.release.cta.b64 x, [y]"],
            ),
            elect(u32::MAX),
            elect(0x00F0_0F40),
            Case::new("setmaxnreg", 128, 1, "setmaxnreg.dec.sync.aligned.u32 24;"),
        ]
    });
}

/// A copy of the box at `corner`, so far into the tile, or out of it.
pub fn tensor_copy(name: &str, map: Map, corner: &str, start: u32, loads: bool) -> Case {
    let (rank, bytes) = (map.sizes.len(), map.box_bytes());
    let body = match loads {
        true => format!(
            "{SET_UP} mbarrier.arrive.expect_tx.shared.b64 _, [barrier], {bytes};
            cp.async.bulk.tensor.{rank}d.{COMPLETE} [tile+{start}], [map, {{{corner}}}], [barrier]; {AWAIT}"
        ),
        false => format!("cp.async.bulk.tensor.{rank}d.global.shared::cta.tile.bulk_group [map, {{{corner}}}], [tile+{start}]; {STORED}"),
    };
    Case {
        map: Some(map),
        ..with_memory(
            format!("{} {name}", if loads { "load" } else { "store" }),
            1,
            body,
        )
    }
}

#[test]
fn bulk_copies() {
    check("bulk-copies", || {
        let load = format!(
            "{SET_UP} cp.async.bulk.{COMPLETE} [tile+48], [array+16], 1040, [barrier];
            mbarrier.arrive.expect_tx.shared.b64 _, [barrier], 1040; {AWAIT}"
        );
        let store = format!(
            "cp.async.bulk.global.shared::cta.bulk_group [array+16], [tile+48], 1040; {STORED}"
        );
        let mut cases = vec![with_memory("load", 1, load), with_memory("store", 1, store)];
        let mut both = |name: &str, map: Map, corner: &str, start| {
            cases.push(tensor_copy(name, map.clone(), corner, start, true));
            if !corner.contains('-') {
                cases.push(tensor_copy(name, map, corner, start, false));
            }
        };
        let plain = Map::default;
        for swizzle in 0..4 {
            let map = || Map {
                swizzle,
                sides: vec![8 << swizzle, 12],
                ..plain()
            };
            both(&format!("swizzle {swizzle}"), map(), "8, 3", 0);
            both(
                &format!("swizzle {swizzle} from its fourth line"),
                map(),
                "8, 3",
                384,
            );
        }
        both("past the end", plain(), "88, 35", 0);
        both("before the start", plain(), "-8, -3", 0);
        both("outside", plain(), "800, 3", 0);
        both(
            "every third row",
            Map {
                steps: vec![1, 3],
                ..plain()
            },
            "0, 1",
            0,
        );
        for rank in [1, 3, 4, 5] {
            let [sizes, strides] = [
                &[21, 3, 4, 3, 2][..rank],
                &[64, 256, 1024, 4096][..rank - 1],
            ]
            .map(Vec::from);
            let map = Map {
                sizes,
                strides,
                sides: [16, 2, 3, 2, 2][..rank].into(),
                steps: vec![1; rank],
                ..plain()
            };
            both(
                &format!("rank {rank}"),
                map,
                &["8", "1", "2", "0", "1"][..rank].join(", "),
                0,
            );
        }
        for element in 0..13 {
            let map = Map {
                element,
                sizes: vec![21, 40],
                fill: (element >= 6).into(),
                ..plain()
            };
            both(&format!("element {element}"), map, "16, 35", 0);
        }
        both(
            "narrower than its swizzle",
            Map {
                swizzle: 3,
                ..plain()
            },
            "8, 3",
            0,
        );
        both(
            "every other column",
            Map {
                steps: vec![2, 1],
                ..plain()
            },
            "0, 1",
            0,
        );
        cases
    });
}

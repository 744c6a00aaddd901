//! `mma`, `wmma` and `wgmma`, and the instructions that move their matrices.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::{check, list, numbered, Case};

/// Numbers of a size to round often, to underflow, to overflow, and to be zeros, infinities and NaNs.
const SORTS: [&str; 4] = ["usual", "tiny", "huge", "odd"];
const WMMA_SHAPES: [&str; 3] = ["m16n16k16", "m32n8k16", "m8n32k16"];

struct Numbers(Xoshiro256PlusPlus, &'static str);

impl Numbers {
    fn new(sort: &'static str) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(13), sort)
    }

    /// `extreme` is the size of the exponent of a tiny or a huge one. A factor's is half a sum's.
    fn one(&mut self, [exponent_bits, fraction_bits]: [u32; 2], extreme: i32) -> u32 {
        let [bits, choice] = [(); 2].map(|()| self.0.next_u32());
        let (top, spread) = ((1 << exponent_bits) - 1, (choice >> 16) as i32 % 9 - 4);
        let (exponent, keeps_fraction) = match (self.1, choice % 256) {
            ("tiny", _) => (top / 2 - extreme - 3 + spread, true),
            ("huge", _) => ((top / 2 + extreme - 3 + spread).min(top - 1), true),
            ("odd", 0..3) => (top, choice % 256 == 0),
            ("odd", 3..220) => (0, choice % 256 < 30),
            _ => (top / 2 + spread, true),
        };
        let fraction = if keeps_fraction {
            bits % (1 << fraction_bits)
        } else {
            0
        };
        (bits >> 31 << exponent_bits | exponent.max(0) as u32) << fraction_bits | fraction
    }

    fn words(&mut self, ty: &str, count: usize, is_sum: bool) -> Vec<u32> {
        let extreme = if ty == "f16" { 8 } else { 64 } << u32::from(is_sum);
        let word = |_| match ty {
            "f16" => self.one([5, 10], extreme) << 16 | self.one([5, 10], extreme),
            "bf16" => self.one([8, 7], extreme) << 16 | self.one([8, 7], extreme),
            _ => self.one([8, 23], extreme),
        };
        (0..count).map(word).collect()
    }
}

/// A case of each sort for a product whose D, A, B and C have these types and counts of registers.
fn products(opcode: &str, operands: [(&str, usize); 4]) -> [Case; 4] {
    let mut end = 0;
    let lists = operands.map(|(_, count)| {
        end += count;
        list(end - count..end)
    });
    SORTS.map(|sort| {
        let mut numbers = Numbers::new(sort);
        let thread = |_| {
            let each = (0..).zip(operands);
            each.flat_map(|(index, (ty, count))| numbers.words(ty, count, index % 3 == 0))
                .collect()
        };
        Case {
            registers: (0..8 * 32).map(thread).collect(),
            ..Case::new(
                format!("{opcode} {sort}"),
                32,
                1,
                format!("{opcode} {};", lists.join(", ")),
            )
        }
    })
}

/// How many registers so many `f32` sums take as `ty`.
fn sums(ty: &str, count: usize) -> (&str, usize) {
    (ty, if ty == "f16" { count / 2 } else { count })
}

/// The registers of A and of B.
fn wmma_factors(ty: &str, shape: &str) -> [usize; 2] {
    match (ty, shape) {
        ("f16", _) => [8, 8],
        (_, "m32n8k16") => [8, 2],
        (_, "m8n32k16") => [2, 8],
        _ => [4, 4],
    }
}

fn wmma_forms() -> Vec<(&'static str, &'static str)> {
    let halves = WMMA_SHAPES
        .into_iter()
        .flat_map(|shape| [(shape, "f16"), (shape, "bf16")]);
    halves.chain([("m16n16k8", "tf32")]).collect()
}

#[test]
fn mma() {
    check("mma", || {
        let mut cases = Vec::new();
        for (ty, sum) in [
            ("f16", "f32"),
            ("f16", "f16"),
            ("bf16", "f32"),
            ("tf32", "f32"),
        ] {
            for b in [1, 2] {
                let k = b * if ty == "tf32" { 4 } else { 8 };
                let opcode = format!("mma.sync.aligned.m16n8k{k}.row.col.{sum}.{ty}.{ty}.{sum}");
                cases.extend(products(
                    &opcode,
                    [sums(sum, 4), (ty, 2 * b), (ty, b), sums(sum, 4)],
                ));
            }
        }
        for (shape, ty) in wmma_forms() {
            let ([a, b], start) = (wmma_factors(ty, shape), "wmma.mma.sync.aligned");
            let mut add = |opcode: String, d, c| {
                cases.extend(products(
                    &opcode,
                    [sums(d, 8), (ty, a), (ty, b), sums(c, 8)],
                ))
            };
            if ty != "f16" {
                add(
                    format!("{start}.col.row.{shape}.f32.{ty}.{ty}.f32"),
                    "f32",
                    "f32",
                );
                continue;
            }
            for (d, c) in [
                ("f32", "f32"),
                ("f16", "f16"),
                ("f32", "f16"),
                ("f16", "f32"),
            ] {
                add(format!("{start}.row.col.{shape}.{d}.{c}"), d, c);
            }
        }
        cases
    });
}

#[test]
fn matrix_moves() {
    check("matrix-moves", || {
        let mut cases = vec![Case::new(
            "movmatrix",
            32,
            2,
            "movmatrix.sync.aligned.m8n8.trans.b16 r0, r1;",
        )];
        let mut add = |opcode: String, body: String| {
            cases.push(Case {
                tile: numbered(512, 0),
                array: numbered(2048, 1),
                ..Case::new(&opcode, 32, 8, body.replace("OP", &opcode))
            })
        };
        for (count, transpose) in [1, 2, 4].into_iter().flat_map(|n| [(n, ""), (n, ".trans")]) {
            let (form, all) = (
                format!("sync.aligned.m8n8.x{count}{transpose}.shared.b16"),
                list(0..count),
            );
            let row = "xor.b32 t, thread, 5; mad.lo.u32 t, t, 48, tile;";
            add(
                format!("ldmatrix.{form}"),
                format!("{row} OP {all}, [t+16];"),
            );
            add(
                format!("stmatrix.{form}"),
                format!("{row} OP [t+16], {all};"),
            );
        }
        for (shape, ty) in wmma_forms() {
            let ([a, b], (sum, c)) = (
                wmma_factors(ty, shape),
                sums(if ty == "f16" { ty } else { "f32" }, 8),
            );
            for (order, place, at) in [
                ("row", "global", "[array+32]"),
                ("col", "global", "[array+32]"),
                ("row", "shared", "[tile]"),
                ("col", "shared", "[tile]"),
            ] {
                let (form, stride) = (
                    format!("sync.aligned.{order}.{shape}.{place}"),
                    if place == "global" { ", 48" } else { "" },
                );
                for (matrix, ty, count) in [("a", ty, a), ("b", ty, b), ("c", sum, c)] {
                    add(
                        format!("wmma.load.{matrix}.{form}.{ty}"),
                        format!("OP {}, {at}{stride};", list(0..count)),
                    );
                }
                add(
                    format!("wmma.store.d.{form}.{sum}"),
                    format!("OP {at}, {}{stride};", list(0..c)),
                );
            }
        }
        cases
    });
}

/// One `wgmma`. A and B start so far into the tile, and A is in registers if it has no start.
#[derive(Clone, Copy, Debug)]
struct Wgmma {
    types: [&'static str; 2],
    n: usize,
    sort: &'static str,
    swizzle: u64,
    a: Option<u64>,
    b: u64,
    first_line: u64,
    transposes: [u8; 2],
    scales: &'static str,
}

impl Wgmma {
    fn case(self) -> Case {
        let Self {
            types: [ty, sum],
            n,
            scales,
            transposes: [a_turns, b_turns],
            ..
        } = self;
        let (count, mut numbers) = (sums(sum, n / 2).1, Numbers::new(self.sort));
        let describe = |name: &str, start: u64| {
            let rest = self.swizzle << 62 | self.first_line << 49 | 64 << 32 | 128 << 16;
            format!("add.u32 t, tile, {start}; bfe.u32 t, t, 4, 14; cvt.u64.u32 {name}, t; or.b64 {name}, {name}, {rest:#x};")
        };
        let (a, k, transposes) = (
            self.a.map_or(list(count..count + 4), |_| "x".into()),
            if ty == "tf32" { 8 } else { 16 },
            match self.a {
                _ if ty == "tf32" => String::new(),
                Some(_) => format!(", {a_turns}, {b_turns}"),
                None => format!(", {b_turns}"),
            },
        );
        let body = format!(
            "{} {} wgmma.fence.sync.aligned;
            wgmma.mma_async.sync.aligned.m64n{n}k{k}.{sum}.{ty}.{ty} {}, {a}, y, {scales}{transposes};
            wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
            describe("x", self.a.unwrap_or(0)),
            describe("y", self.b),
            list(0..count)
        );
        let thread = |_| [numbers.words(sum, count, true), numbers.words(ty, 4, false)].concat();
        let registers = (0..128).map(thread).collect();
        let Self {
            sort,
            swizzle,
            b,
            first_line,
            ..
        } = self;
        let name = format!("n{n} {sum} {ty} {sort} swizzle {swizzle} from {a} {b} line {first_line} by {scales}{transposes}");
        Case {
            registers,
            tile: numbers.words(ty, 32 * n.max(96) + 1024, false),
            ..Case::new(
                name.replace(
                    &a,
                    if self.a.is_some() {
                        "tile"
                    } else {
                        "registers"
                    },
                ),
                128,
                1,
                body,
            )
        }
    }
}

#[test]
fn wgmma() {
    check("wgmma", || {
        let plain = Wgmma {
            types: ["f16", "f32"],
            n: 72,
            sort: "usual",
            swizzle: 1,
            a: Some(0),
            b: 1024,
            first_line: 0,
            transposes: [0, 0],
            scales: "1, 1, 1",
        };
        let mut all = Vec::new();
        for types in [
            ["f16", "f32"],
            ["f16", "f16"],
            ["bf16", "f32"],
            ["tf32", "f32"],
        ] {
            all.extend(SORTS.map(|sort| Wgmma {
                types,
                sort,
                a: None,
                n: 24,
                ..plain
            }));
            all.extend([0, 1, 2, 3].map(|swizzle| Wgmma {
                types,
                swizzle,
                ..plain
            }));
        }
        for swizzle in 0..4 {
            all.extend([[0, 1], [1, 0]].map(|transposes| Wgmma {
                swizzle,
                transposes,
                ..plain
            }));
            all.extend([0, 3].map(|first_line| Wgmma {
                swizzle,
                first_line,
                b: 1024 + 3 * 128,
                ..plain
            }));
        }
        all.extend([8, 256].map(|n| Wgmma { n, ..plain }));
        all.extend([32, 96].map(|step| Wgmma {
            a: Some(step),
            b: 1024 + step,
            ..plain
        }));
        all.extend(
            ["0, 1, 1", "1, -1, 1", "1, 1, -1", "1, -1, -1"]
                .map(|scales| Wgmma { scales, ..plain }),
        );
        all.push(Wgmma {
            a: None,
            transposes: [0, 1],
            ..plain
        });
        all.into_iter().map(Wgmma::case).collect()
    });
}

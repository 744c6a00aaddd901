//! Reading and writing surfaces of every shape, inside them and beyond their edges.

use cudarc::driver::sys;

use crate::device::Module;
use crate::inputs::Row;
use crate::record::Record;
use crate::table::{self, Table};
use crate::textures::FORMATS;
use crate::volumes::{filled, random_words, LAYERED, SURFACE};

/// Each geometry, its coordinates in PTX, and an array of 64 texels.
const GEOMETRIES: [(&str, &str, [usize; 3], u32); 5] = [
    ("1d", "x", [64, 0, 0], 0),
    ("2d", "x, y", [16, 4, 0], 0),
    ("3d", "x, y, z, z", [4, 4, 4], 0),
    ("a1d", "z, x", [16, 0, 4], LAYERED),
    ("a2d", "z, x, y, y", [4, 4, 4], LAYERED),
];

/// Each size of texel, as a format of four channels, and a type and the registers that hold it.
const TEXELS: [(usize, usize, &str, &str); 6] = [
    (4, 0, "v4.b8", "h0, h1, h2, h3"),
    (4, 0, "v2.b16", "h0, h1"),
    (4, 0, "b32", "w0"),
    (8, 1, "v2.b32", "w0, w1"),
    (8, 1, "b64", "d"),
    (16, 2, "v4.b32", "w0, w1, w2, w3"),
];

/// Each thread makes one access at its row's coordinates. Its results mix all its registers.
fn kernel(instruction: &str) -> String {
    format!(
        ".version 8.0\n.target sm_70\n.address_size 64
.visible .entry access(.param .u64 rows, .param .u64 results, .param .u64 handle) {{
.reg .b64 at, surface, d; .reg .b32 row, x, y, z, w<4>, t; .reg .b16 h<4>;
mov.u32 row, %tid.x; ld.param.u64 surface, [handle];
ld.param.u64 at, [rows]; mad.wide.u32 at, row, 32, at;
ld.u32 x, [at]; ld.u32 y, [at+8]; ld.u32 z, [at+16]; ld.u64 d, [at+24];
mov.b64 {{w0, w1}}, d; not.b32 w2, w0; not.b32 w3, w1; mov.b64 {{h0, h1, h2, h3}}, d;
{instruction}
mov.b32 t, {{h0, h1}}; add.u32 w2, w2, t; mov.b32 t, {{h2, h3}}; add.u32 w3, w3, t;
mov.b64 {{x, y}}, d; mad.lo.u32 w0, w0, 3, x; mad.lo.u32 w1, w1, 3, y;
ld.param.u64 at, [results]; mad.wide.u32 at, row, 16, at; st.v4.b32 [at], {{w0, w1, w2, w3}};
ret;
}}"
    )
}

/// One row for each texel. If they `stray`, those at an edge are moved out beyond it.
/// A layer has no sign, so the first of those stays.
fn places(size: [usize; 3], bytes: usize, stray: bool, is_layered: bool) -> Vec<Row> {
    let [width, height, depth] = size.map(|side| side.max(1) as i64);
    let moved = |at: i64, side: i64| match at {
        _ if !stray || side == 1 => at,
        0 => -2,
        _ => at + 3 * i64::from(at == side - 1),
    };
    let row = |i: i64| {
        let x = moved(i % width, width) * bytes as i64;
        let z = moved(i / width / height, depth);
        let value = (i + 1).wrapping_mul(0x1357_9bdf_0246_8ace);
        [
            x,
            moved(i / width % height, height),
            if is_layered { z.max(0) } else { z },
            value,
        ]
    };
    (0..64).map(|i| row(i).map(|word| word as u64)).collect()
}

fn answer(name: &str, instruction: &str, surface: u64, rows: &[Row], record: &mut Record) {
    let module = Module::load(&kernel(instruction)).unwrap();
    let table = Table {
        name,
        kernel: "access",
        rows,
        arity: 4,
        extra: [surface; 16],
        tolerance: None,
    };
    table.answer(&module, record);
}

#[test]
fn surfaces() {
    table::group("surfaces", |record| {
        for (geometry, at, size, flags) in GEOMETRIES {
            for (bytes, format, ty, values) in TEXELS {
                for mode in ["trap", "clamp", "zero"] {
                    let array = filled(size, FORMATS[format].1, flags | SURFACE, &random_words());
                    let mut surface = 0;
                    // SAFETY: the descriptor names a live array.
                    unsafe { sys::cuSurfObjectCreate(&mut surface, &array) }
                        .result()
                        .unwrap();

                    let form = format!("{geometry}.{ty}.{mode}");
                    let load = format!("suld.b.{form} {{{values}}}, [surface, {{{at}}}];");
                    let store = format!("sust.b.{form} [surface, {{{at}}}], {{{values}}};");
                    let [inside, all] = [false, mode != "trap"]
                        .map(|stray| places(size, bytes, stray, flags == LAYERED));
                    answer(&format!("{form} load"), &load, surface, &all, record);
                    Module::load(&kernel(&store))
                        .unwrap()
                        .run("access", &all, &[surface; 16])
                        .unwrap();
                    answer(&format!("{form} stored"), &load, surface, &inside, record);
                }
            }
        }
    });
}

//! Tensor cores and asynchronous copies. Each case is a few lines of PTX, in a kernel that gives them
//! registers, a tile of shared memory and an array in global memory. Its answer is all three, afterwards.

pub mod copies;
pub mod maps;
mod products;

use std::ffi::c_void;
use std::ptr::null_mut;

use cudarc::driver::{result, DriverError};

use crate::device::Module;
use crate::table::{self, Table};
use maps::Map;

#[derive(Default)]
pub struct Case {
    pub name: String,
    /// It has `r0` and so on, the addresses `tile`, `barrier`, `array` and `map`, and the number
    /// `thread`. It may use `t`, `u`, `x`, `y`, `p` and `q`.
    pub body: String,
    pub threads: usize,
    /// The registers of every thread of every block. A case with a tile has one block.
    pub registers: Vec<Vec<u32>>,
    pub tile: Vec<u32>,
    pub array: Vec<u32>,
    pub map: Option<Map>,
}

/// `{r4, r5}` for `4..6`.
fn list(registers: std::ops::Range<usize>) -> String {
    let names: Vec<String> = registers.map(|number| format!("r{number}")).collect();
    format!("{{{}}}", names.join(", "))
}

/// So many words, of which no two halves are alike. Those of another `series` differ too.
pub fn numbered(words: usize, series: u32) -> Vec<u32> {
    let word = |index| 2 * index + (series << 14);
    (0..words as u32)
        .map(word)
        .map(|low| (low + 1) << 16 | low)
        .collect()
}

impl Case {
    /// For one block, whose threads have so many registers that all differ.
    pub fn new(
        name: impl Into<String>,
        threads: usize,
        registers: usize,
        body: impl Into<String>,
    ) -> Self {
        let words = numbered(threads * registers, 3);
        Self {
            name: name.into(),
            body: body.into(),
            threads,
            registers: words.chunks(registers).map(Vec::from).collect(),
            ..Self::default()
        }
    }

    fn ptx(&self) -> String {
        let (count, bytes, body) = (self.registers[0].len(), 4 * self.tile.len(), &self.body);
        let each = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
        let load = each(&|i| format!("ld.global.b32 r{i}, [own+{}];\n", 4 * i));
        let store = each(&|i| format!("st.global.b32 [own+{}], r{i};\n", 4 * i));
        let tile = |label: &str, step: &str| {
            format!(
                "shl.b32 t, thread, 2;
{label}: setp.lt.u32 p, t, {bytes}; cvt.u64.u32 x, t; add.u64 x, x, kept; add.u32 u, t, tile;
{step} add.u32 t, t, {}; @p bra {label};",
                4 * self.threads
            )
        };
        let fill = tile(
            "FILL",
            "@p ld.global.b32 word, [x]; @p st.shared.b32 [u], word;",
        );
        let keep = tile(
            "KEEP",
            "@p ld.shared.b32 word, [u]; @p st.global.b32 [x], word;",
        );
        format!(
            ".version 8.1\n.target sm_90a\n.address_size 64
.visible .entry run(.param .align 64 .b8 given[128], .param .u64 registers, .param .u64 first, .param .u64 second)
.maxntid 128 .minnctapersm 1
{{
.shared .align 1024 .b8 memory[{}]; .shared .align 8 .b64 phases;
.reg .b32 r<{count}>, thread, tile, barrier, t, u, word; .reg .b64 own, kept, array, map, x, y; .reg .pred p, q;
ld.param.u64 own, [registers]; ld.param.u64 kept, [first]; ld.param.u64 array, [second];
mov.b64 map, given; cvta.param.u64 map, map; mov.u32 tile, memory; mov.u32 barrier, phases;
mov.u32 thread, %tid.x; mov.u32 t, %ctaid.x; mad.lo.u32 t, t, {}, thread; mad.wide.u32 own, t, {}, own;
{load}{fill}
fence.proxy.async; bar.sync 0;
{body}
bar.sync 0;
{store}{keep}
ret;
}}",
            bytes.max(16),
            self.threads,
            4 * count
        )
    }

    /// The registers, the tile and the array, one after another.
    pub fn run(&self) -> Result<Vec<u32>, DriverError> {
        let function = Module::load(&self.ptx())?.function("run")?;
        let mut buffers = [
            self.registers.concat(),
            self.tile.clone(),
            self.array.clone(),
        ];
        // SAFETY: each case keeps inside its buffers, and the parameters outlive the launch.
        unsafe {
            let mut addresses = [0; 3];
            for (address, words) in addresses.iter_mut().zip(&buffers) {
                *address = result::malloc_sync(4 * words.len().max(1))?;
                result::memcpy_htod_sync(*address, words)?;
            }
            let map = self.map.as_ref().map(|map| map.encode(addresses[2]));
            let mut map = map.transpose()?.unwrap_or_default();
            let mut parameters: Vec<*mut c_void> = vec![(&raw mut map).cast()];
            parameters.extend(
                addresses
                    .iter_mut()
                    .map(|it| std::ptr::from_mut(it).cast::<c_void>()),
            );
            let [blocks, threads] =
                [self.registers.len() / self.threads, self.threads].map(|n| (n as u32, 1, 1));
            result::launch_kernel(function, blocks, threads, 0, null_mut(), &mut parameters)?;
            result::ctx::synchronize()?;
            for (address, words) in addresses.into_iter().zip(&mut buffers) {
                result::memcpy_dtoh_sync(words, address)?;
                result::free_sync(address)?;
            }
        }
        Ok(buffers.concat())
    }
}

fn check(group: &str, cases: impl FnOnce() -> Vec<Case>) {
    table::group(group, |record| {
        for case in cases() {
            let given = [
                case.registers.concat(),
                case.tile.clone(),
                case.array.clone(),
            ];
            let rows = Vec::from_iter(
                given
                    .concat()
                    .into_iter()
                    .map(|word| [word.into(), 0, 0, 0]),
            );
            let table = Table {
                name: &case.name,
                kernel: "run",
                rows: &rows,
                arity: 1,
                extra: [0; 16],
                tolerance: None,
            };
            let results = || {
                Ok(case
                    .run()?
                    .into_iter()
                    .map(|word| [word.into(), 0])
                    .collect())
            };
            table.answer_with(results, record);
        }
    });
}

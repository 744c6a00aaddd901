//! Single instructions and short sequences, each in a kernel generated around it.

mod atomics;
mod floats;
mod fusing;
mod integers;
mod warps;

use crate::device::Module;
use crate::inputs;
use crate::table::{self, Table, Tolerance};

/// PTX that reads the registers `a`, `b`, `c`, `d` and writes `r`, and perhaps `s`.
struct Case {
    name: String,
    /// The kinds of the operands and of the results, as in `f32 f32 -> pred`.
    signature: String,
    body: String,
    tolerance: Option<Tolerance>,
}

#[derive(Default)]
struct Cases(Vec<Case>);

/// Every choice of alternatives: `add{|.sat}.s32` gives `add.s32` and `add.sat.s32`.
fn expand(pattern: &str) -> Vec<String> {
    let Some((before, rest)) = pattern.split_once('{') else {
        return vec![pattern.to_owned()];
    };
    let (choices, after) = rest.split_once('}').unwrap();
    choices
        .split('|')
        .flat_map(|choice| expand(&format!("{before}{choice}{after}")))
        .collect()
}

/// Replaces `T` by the type that ends an opcode, `W` by one twice as wide, and `D` by the type before it.
fn resolve(signature: &str, opcode: &str) -> String {
    let mut parts = opcode.rsplit('.');
    let (last, before) = (parts.next().unwrap(), parts.next().unwrap_or_default());
    let mut text = signature.replace('T', last).replace('D', before);
    if text.contains('W') {
        text = text.replace('W', &format!("b{}", 2 * inputs::bits(last)));
    }
    text
}

impl Cases {
    /// One case for each opcode of `pattern`, with its operands in the usual order.
    fn each(&mut self, pattern: &str, signature: &str) {
        let arity = signature
            .split_whitespace()
            .position(|word| word == "->")
            .unwrap();
        self.each_in(
            pattern,
            "",
            signature,
            &format!("OP r, {};", ["a", "b", "c", "d"][..arity].join(", ")),
        );
    }

    /// One case for each opcode of `pattern`, which takes the place of `OP` in `body`.
    fn each_in(&mut self, pattern: &str, note: &str, signature: &str, body: &str) {
        for opcode in expand(pattern) {
            let name = format!("{opcode} {note}");
            self.one(
                name.trim_end(),
                &resolve(signature, &opcode),
                &body.replace("OP", &opcode),
            );
        }
    }

    fn one(&mut self, name: &str, signature: &str, body: &str) {
        self.0.push(Case {
            name: name.into(),
            signature: signature.into(),
            body: body.into(),
            tolerance: None,
        });
    }

    fn approximate(&mut self, pattern: &str, signature: &str, tolerance: Tolerance) {
        let first = self.0.len();
        self.each(pattern, signature);
        for case in &mut self.0[first..] {
            case.tolerance = Some(tolerance);
        }
    }

    fn check(&self, group: &str) {
        self.check_for("sm_70", group);
    }

    fn check_for(&self, target: &str, group: &str) {
        table::group(group, |record| {
            let module = Module::load(&self.module(target)).unwrap();
            for (i, case) in self.0.iter().enumerate() {
                let (kinds, _) = case.kinds();
                let rows = if case.tolerance.is_some() {
                    inputs::few(&kinds)
                } else {
                    inputs::many(&kinds)
                };
                let kernel = &format!("k{i}");
                Table {
                    name: &case.name,
                    kernel,
                    rows: &rows,
                    arity: kinds.len(),
                    extra: [0; 16],
                    tolerance: case.tolerance,
                }
                .answer(&module, record);
            }
        });
    }

    fn module(&self, target: &str) -> String {
        let kernels: String = self
            .0
            .iter()
            .enumerate()
            .map(|(i, case)| case.kernel(i))
            .collect();
        format!(".version 8.1\n.target {target}\n.address_size 64\n{kernels}")
    }
}

impl Case {
    fn kinds(&self) -> (Vec<&str>, Vec<&str>) {
        let (operands, results) = self.signature.split_once("->").unwrap();
        (
            operands.split_whitespace().collect(),
            results.split_whitespace().collect(),
        )
    }

    fn kernel(&self, number: usize) -> String {
        let (operands, results) = self.kinds();
        let (mut before, mut after) = (String::new(), String::new());
        for (i, (kind, name)) in operands.iter().zip(["a", "b", "c", "d"]).enumerate() {
            let at = format!("[source+{}]", 8 * i);
            before += &match inputs::bits(kind).max(16) {
                _ if *kind == "pred" => {
                    format!(".reg .pred {name}; ld.global.u32 t, {at}; setp.ne.u32 {name}, t, 0;\n")
                }
                bits => format!(".reg .b{bits} {name}; ld.global.b{bits} {name}, {at};\n"),
            };
        }
        for (i, (kind, name)) in results.iter().zip(["r", "s"]).enumerate() {
            let at = format!("[sink+{}]", 8 * i);
            if *kind == "pred" {
                before += &format!(".reg .pred {name};\n");
                after += &format!("selp.u32 t, 1, 0, {name}; st.global.u32 {at}, t;\n");
            } else {
                let bits = inputs::bits(kind).max(16);
                before += &format!(".reg .b{bits} {name};\n");
                after += &format!("st.global.b{bits} {at}, {name};\n");
            }
        }
        let body = self.body.replace("; ", ";\n");
        format!(
            "// {}
.visible .entry k{number}(.param .u64 rows, .param .u64 results)
{{
.reg .b64 source, sink, zero, x, y; .reg .b32 row, t, u, v; .reg .pred p, q;
ld.param.u64 source, [rows]; cvta.to.global.u64 source, source;
ld.param.u64 sink, [results]; cvta.to.global.u64 sink, sink;
mov.u32 t, %ctaid.x; mov.u32 u, %ntid.x; mov.u32 v, %tid.x; mad.lo.u32 row, t, u, v;
mad.wide.u32 source, row, 32, source; mad.wide.u32 sink, row, 16, sink;
mov.b64 zero, 0; st.global.v2.b64 [sink], {{zero, zero}};
{before}{body}
{after}ret;
}}
",
            self.name
        )
    }
}

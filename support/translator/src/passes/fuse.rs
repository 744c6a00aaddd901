//! Makes `a * b + c` one fused multiply-add, where NVRTC does. The last bit of a result shows it.
//!
//! A product is fused into every addition of its own basic block. If both operands are products,
//! the one with fewer uses is, or else the first. Subtractions are left for the driver to fuse.

use std::collections::HashMap;

use crate::ir::{Function, Op, Space, Type, Typed, Value};

pub fn fuse(function: &mut Function) {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for name in function.instructions().flat_map(|it| it.op.reads()) {
        *uses.entry(name).or_default() += 1;
    }
    for block in &mut function.blocks {
        let mut products = HashMap::new();
        for instruction in &mut block.instructions {
            let Op::Binary {
                name,
                flags,
                operands,
            } = &instruction.op
            else {
                continue;
            };
            if !flags.contains(&"contract") {
                continue;
            } else if *name == "fmul" {
                products.extend(instruction.result.map(|name| (name, operands.clone())));
            } else if *name == "fadd" {
                let product = |side: usize| match operands[side].value {
                    Value::Local(name) => Some((uses[name], side, products.get(name)?)),
                    _ => None,
                };
                let candidates = [0, 1].into_iter().filter_map(product);
                if let Some((_, side, [a, b])) = candidates.min_by_key(|it| it.0) {
                    instruction.op = fma([a, b, &operands[1 - side]]);
                }
            }
        }
    }
}

fn fma<'a>(operands: [&Typed<'a>; 3]) -> Op<'a> {
    Op::Call {
        callee: Typed {
            ty: Type::Pointer(Space::Generic),
            value: Value::Global("llvm.fma"),
        },
        arguments: operands.map(Typed::clone).into(),
        aligns: vec![1; 3],
    }
}

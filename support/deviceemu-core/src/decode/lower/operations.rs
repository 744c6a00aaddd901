//! How many floating-point operations an instruction counts as, in a profile.

use super::layout::shape;
use crate::decode::resolve::Line;

/// For one lane, counted as data sheets do: a fused multiply-add is two, and a comparison, a
/// conversion or a change of sign is none.
pub fn of(line: &Line) -> u32 {
    if let Some(shape) = line
        .opcode
        .split('.')
        .find_map(shape)
        .filter(|_| line.has("mma") || line.has("mma_async"))
    {
        // The lanes share a product's multiply-adds.
        let lanes = if line.has("wgmma") { 128 } else { 32 };
        return (shape.into_iter().fold(2, usize::saturating_mul) / lanes) as u32;
    }
    let each = match line.name() {
        "fma" | "mad" => 2,
        "add" | "sub" | "mul" | "div" => 1,
        "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "ex2" | "lg2" | "tanh" => 1,
        _ => return 0,
    };
    match line.opcode.rsplit('.').next() {
        Some("f16" | "bf16" | "f32" | "f64") => each,
        Some("f16x2" | "bf16x2") => 2 * each,
        _ => 0,
    }
}

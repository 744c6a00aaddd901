//! Fuses a multiply into the additions that use it, where a GPU's driver does.
//!
//! PTX lets the driver do so wherever neither instruction names a rounding mode, and the last bit
//! of the result depends on it. The rule, read off an H100's driver: a product is fused if all its
//! uses are such additions or subtractions in its own basic block. Where both operands of one
//! could be, the product with fewer uses wins, or else the first; the other is fused nowhere.

use super::resolve::{Arg, Body, Line, Register};
use super::usage::Usage;
use std::collections::HashMap;

struct Product {
    /// The multiply, then the moves and negations of it.
    lines: Vec<usize>,
    /// Its type and `.ftz`, which an addition must share.
    suffix: String,
    basic_block: usize,
    uses: usize,
    fusable: bool,
}

/// What follows the name in an opcode that may be fused, leaving `.sat` out.
fn suffix(line: &Line) -> Option<String> {
    let suffix = line.opcode[line.name().len()..].replace(".sat", "");
    matches!(
        suffix.trim_start_matches(".ftz"),
        ".f32" | ".f64" | ".f16" | ".f16x2" | ".bf16" | ".bf16x2"
    )
    .then_some(suffix)
}

/// For each register that holds a product: which, and whether it is negated.
type Holders = HashMap<Register, (usize, bool)>;

fn held(holders: &Holders, operand: &Arg) -> Option<(usize, bool)> {
    match operand {
        Arg::Register(register) => holders.get(register).copied(),
        _ => None,
    }
}

/// The products, what holds them, and the additions that might take them.
fn survey(body: &Body, usage: &Usage) -> (Vec<Product>, Holders, Vec<usize>) {
    let (mut products, mut holders, mut sums) = (Vec::<Product>::new(), Holders::new(), Vec::new());
    let (mut basic_block, mut allowed) = (0, HashMap::<Register, usize>::new());
    for (index, line) in body.lines.iter().enumerate() {
        basic_block += usize::from(line.is_branch());
        let [Arg::Register(result), sources @ ..] = &line.operands[..] else {
            continue;
        };
        let once = line.guard.is_none() && usage.only_writer(*result).is_some();
        let near = |operand| {
            held(&holders, operand)
                .filter(|&(product, _)| products[product].basic_block == basic_block)
        };
        match (line.name(), sources, suffix(line)) {
            ("mul", [_, _], Some(suffix)) if once && !line.has("sat") => {
                holders.insert(*result, (products.len(), false));
                products.push(Product {
                    lines: vec![index],
                    suffix,
                    basic_block,
                    uses: 0,
                    fusable: true,
                });
            }
            (name @ ("mov" | "neg"), [source @ Arg::Register(register)], _) if once => {
                let Some((product, negated)) = near(source) else {
                    continue;
                };
                holders.insert(*result, (product, negated != (name == "neg")));
                products[product].lines.push(index);
                *allowed.entry(*register).or_default() += 1;
            }
            ("add" | "sub", [a, b], Some(suffix)) => {
                let found = [a, b].map(|operand| near(operand).map(|(product, _)| product));
                for (operand, product) in [a, b]
                    .into_iter()
                    .zip(found)
                    .filter(|_| found[0] != found[1])
                {
                    let Some(product) =
                        product.filter(|&product| products[product].suffix == suffix)
                    else {
                        continue;
                    };
                    products[product].uses += 1;
                    *allowed.entry(operand.registers()[0]).or_default() += 1;
                }
                sums.push(index);
            }
            _ => {}
        }
    }
    for (register, &(product, _)) in &holders {
        products[product].fusable &=
            allowed.get(register).copied().unwrap_or(0) == usage.readers[*register].len();
    }
    (products, holders, sums)
}

pub fn fuse(body: &mut Body) {
    let usage = Usage::of(body);
    let (mut products, holders, sums) = survey(body, &usage);
    let fusable = |products: &[Product], operand: &Arg| {
        held(&holders, operand).filter(|&(product, _)| products[product].fusable)
    };
    for &sum in &sums {
        if let [Some((a, _)), Some((b, _))] =
            [1, 2].map(|i| fusable(&products, &body.lines[sum].operands[i]))
        {
            let loser = if products[b].uses < products[a].uses {
                a
            } else {
                b
            };
            products[loser].fusable = false;
        }
    }

    let mut replacements: HashMap<usize, Vec<Line>> = HashMap::new();
    let mut factors = HashMap::new();
    for (index, product) in products
        .iter()
        .enumerate()
        .filter(|(_, product)| product.fusable)
    {
        replacements.extend(product.lines.iter().map(|&line| (line, Vec::new())));
        let multiply = body.lines[product.lines[0]].clone();
        let mut copies = Vec::new();
        // A factor that may be overwritten before the addition is kept in a register of its own.
        let kept = [1, 2].map(|i| match &multiply.operands[i] {
            factor @ Arg::Register(register)
                if usage
                    .only_writer(*register)
                    .is_none_or(|line| line > product.lines[0]) =>
            {
                through("mov", factor, &multiply, body, &mut copies)
            }
            factor => factor.clone(),
        });
        factors.insert(index, kept);
        replacements.insert(product.lines[0], copies);
    }
    for &sum in &sums {
        let line = body.lines[sum].clone();
        let Some((side, (product, negated))) = [1, 2]
            .into_iter()
            .find_map(|i| Some((i, fusable(&products, &line.operands[i])?)))
        else {
            continue;
        };
        let subtracts = line.name() == "sub";
        let ([mut a, b], mut c, mut lines) = (
            factors[&product].clone(),
            line.operands[3 - side].clone(),
            Vec::new(),
        );
        if negated != (subtracts && side == 2) {
            a = through("neg", &a, &line, body, &mut lines);
        }
        if subtracts && side == 1 {
            c = through("neg", &c, &line, body, &mut lines);
        }
        let opcode = format!("fma.rn{}", &line.opcode[3..]).into();
        lines.push(Line {
            opcode,
            operands: vec![line.operands[0].clone(), a, b, c],
            ..line
        });
        replacements.insert(sum, lines);
    }
    let lines = std::mem::take(&mut body.lines).into_iter().enumerate();
    body.lines = lines
        .flat_map(|(index, line)| replacements.remove(&index).unwrap_or_else(|| vec![line]))
        .collect();
}

/// Adds to `lines` a `mov` or `neg` of `source`, in the type of `like`, and returns its result.
fn through<'a>(
    name: &str,
    source: &Arg<'a>,
    like: &Line<'a>,
    body: &mut Body,
    lines: &mut Vec<Line<'a>>,
) -> Arg<'a> {
    let ty = like.opcode.rsplit('.').next().unwrap_or_default();
    let result = Arg::Register(body.registers.len());
    body.registers.push(body.registers[like.writes()[0]]);
    let operands = vec![result.clone(), source.clone()];
    lines.push(Line {
        opcode: format!("{name}.{ty}").into(),
        guard: None,
        operands,
        ..*like
    });
    result
}

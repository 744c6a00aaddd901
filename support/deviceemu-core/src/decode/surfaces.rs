//! Parts each `suld` and `sust` into finding an address, and an ordinary load or store there.
//! So every check of memory applies to a surface too.

use super::resolve::{Arg, Body, Line};
use crate::arith::Modifiers;
use crate::ptx::{Literal, Type};

/// The opcode that finds the address. No PTX can spell it.
pub const ADDRESS: &str = "surface address";

pub fn expand(body: &mut Body) {
    for line in std::mem::take(&mut body.lines) {
        if !matches!(line.name(), "suld" | "sust") || parted(&line, body).is_none() {
            body.lines.push(line);
        }
    }
}

/// Adds the lines that stand for `line`, if all of it is understood.
fn parted<'a>(line: &Line<'a>, body: &mut Body<'a>) -> Option<()> {
    let (name, mut m) = Modifiers::split(&line.opcode);
    let geometry = m.one_of(&["1d", "2d", "3d", "a1d", "a2d"])?;
    let boundary = m.one_of(&["trap", "clamp", "zero"])?;
    let (ty, vector) = (m.ty()?, m.one_of(&["v2", "v4"]));
    m.one_of(&["ca", "cg", "cs", "wb", "wt"]);
    let (place, values) = match (name, &line.operands[..]) {
        ("suld", [values, place]) | ("sust", [place, values]) => (place, values),
        _ => return None,
    };
    if !m.flag("b") || !m.is_empty() || line.guard.is_some() {
        return None;
    }

    let [address, inside] = [Type::U64, Type::PRED].map(|ty| {
        body.registers.push(ty);
        Arg::Register(body.registers.len() - 1)
    });
    let mut add = |opcode: String, guard, operands| {
        body.lines.push(Line {
            opcode: opcode.into(),
            guard,
            operands,
            ..*line
        })
    };
    let bytes = ty.bytes() as usize * values.elements().len();
    let found = Arg::List(vec![address.clone(), inside.clone()]);
    add(
        format!("{ADDRESS}.{geometry}.{boundary}.{bytes}"),
        None,
        vec![found, place.clone()],
    );

    let guard = (boundary == "zero").then_some(inside);
    let address = Arg::Address(Box::new(address), 0, Vec::new());
    let form = format!(
        "global{}.b{}",
        vector.map_or(String::new(), |v| format!(".{v}")),
        ty.bits
    );
    if name == "sust" {
        add(format!("st.{form}"), guard, vec![address, values.clone()]);
        return Some(());
    }
    for value in values.elements().iter().filter(|_| guard.is_some()) {
        let zero = Arg::Number(Literal::Integer(0));
        add(
            format!("mov.b{}", ty.bits.max(16)),
            None,
            vec![value.clone(), zero],
        );
    }
    add(format!("ld.{form}"), guard, vec![values.clone(), address]);
    Some(())
}

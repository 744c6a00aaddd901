//! Inline PTX. Its text is passed on as it is, with operands in the place of `$0`, `$1` and so on.

use super::code::Kind;
use super::function::Writer;
use crate::error::{Error, Result};
use crate::ir::{Type, Typed};

/// The kind of register that a constraint asks for.
fn kind_of(constraint: &str) -> Result<Kind> {
    Ok(match constraint {
        "b" => Kind::Predicate,
        "c" | "h" => Kind::B16,
        "r" => Kind::B32,
        "l" | "N" => Kind::B64,
        "f" => Kind::F32,
        "d" => Kind::F64,
        _ => {
            return Err(Error::unsupported(format!(
                "the constraint \"{constraint}\" of `asm`"
            )))
        }
    })
}

fn bits_of(kind: Kind) -> u32 {
    match kind {
        Kind::Predicate => 1,
        Kind::B16 => 16,
        Kind::B32 | Kind::F32 => 32,
        Kind::B64 | Kind::F64 => 64,
    }
}

impl<'a> Writer<'_, 'a> {
    pub fn asm(
        &mut self,
        text: &str,
        constraints: &str,
        arguments: &[Typed<'a>],
        ty: &Type,
    ) -> Result<Vec<String>> {
        let mismatch = || Error::new("the operands of this `asm` do not match its constraints");
        let (mut outputs, mut operands, mut arguments) = (Vec::new(), Vec::new(), arguments.iter());
        // Those with `~` name what else it changes.
        for constraint in constraints
            .split(',')
            .filter(|it| !it.is_empty() && !it.starts_with('~'))
        {
            if let Some(output) = constraint.strip_prefix('=') {
                let kind = kind_of(output.trim_start_matches('&'))?;
                operands.push(self.code.register(kind));
                outputs.push((kind, operands[operands.len() - 1].clone()));
                continue;
            }
            let argument = arguments.next().ok_or_else(mismatch)?;
            operands.push(match (constraint, constraint.parse::<usize>()) {
                ("n" | "i", _) => argument.constant().ok_or_else(mismatch)?.to_string(),
                // With "+", an input starts in an output's register.
                (_, Ok(output)) => {
                    let (kind, register) = outputs.get(output).ok_or_else(mismatch)?;
                    let value = self.asm_input(argument, *kind)?;
                    self.code.copy(*kind, register, &value);
                    register.clone()
                }
                _ => self.asm_input(argument, kind_of(constraint)?)?,
            });
        }
        for line in fill_in(text, &operands).ok_or_else(mismatch)?.lines() {
            self.code.line(line.trim());
        }
        let results = ty.scalars().into_iter().zip(outputs);
        results
            .map(|((_, ty), (kind, register))| self.convert(register, kind, ty, true))
            .collect()
    }

    /// A register of `kind` that holds the argument.
    fn asm_input(&mut self, argument: &Typed<'a>, kind: Kind) -> Result<String> {
        let (mut value, held_in) = (self.scalar(argument)?, Kind::of(&argument.ty));
        if !value.starts_with('%') {
            value = (self.code).compute(held_in, &format!("mov.{}", held_in.name()), &[&value]);
        }
        self.convert(value, kind, &argument.ty, false)
    }

    /// Moves a value of type `ty` into a register of `kind`, or out of one.
    fn convert(&mut self, value: String, kind: Kind, ty: &Type, is_output: bool) -> Result<String> {
        let (own, bits) = (Kind::of(ty), bits_of(kind));
        let is_narrow = matches!(ty, Type::Integer(own_bits) if *own_bits < bits);
        if ty.bits() != bits && (!is_narrow || bits > 32) {
            let size = ty.bits().max(8);
            let message =
                format!("an operand of this `asm` has {size} bits, and its constraint {bits}");
            return Err(Error::new(message));
        }
        let (code, to) = (&mut self.code, if is_output { own } else { kind });
        if !is_narrow && kind != Kind::B16 {
            return Ok(match own == kind {
                true => value,
                false => code.compute(to, &format!("mov.b{bits}"), &[&value]),
            });
        }
        let value = if is_output {
            value
        } else {
            code.widen(ty, &value, false)
        };
        let value = match (kind, is_output) {
            (Kind::B16, true) => code.compute(Kind::B32, "cvt.u32.u16", &[&value]),
            (Kind::B16, false) => code.compute(Kind::B16, "cvt.u16.u32", &[&value]),
            _ => value,
        };
        Ok(if is_output && is_narrow {
            code.narrow(ty, &value)
        } else {
            value
        })
    }
}

/// `None` if the text names an operand that is not there.
fn fill_in(mut text: &str, operands: &[String]) -> Option<String> {
    let mut filled = String::new();
    while let Some((before, after)) = text.split_once('$') {
        filled += before;
        let escapes = [('$', "$"), ('(', "{"), (')', "}"), ('|', "|")];
        if let Some((_, meaning)) = escapes.iter().find(|it| after.starts_with(it.0)) {
            filled += meaning;
            text = &after[1..];
            continue;
        }
        let digits = after
            .find(|c: char| !c.is_ascii_digit())
            .unwrap_or(after.len());
        filled += operands.get(after[..digits].parse::<usize>().ok()?)?;
        text = &after[digits..];
    }
    Some(filled + text)
}

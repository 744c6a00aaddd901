//! Declares the module's variables, with what they start as.

use super::{identifier, suffix, symbol, References};
use crate::error::{Error, Result};
use crate::ir::{Module, Op, Space, Type, Value, Variable};

/// A variable with an initialiser has at most this many bytes.
const LARGEST: u64 = 64 << 20;

pub fn write<'a>(
    module: &Module<'a>,
    variable: &Variable<'a>,
    references: &mut References<'a>,
) -> Result<String> {
    let contents = variable.contents.as_ref().map_err(Error::clone)?;
    let (name, size) = (identifier(variable.name), contents.ty.size());
    let align = contents.placed_align();
    let start = |align: u64| format!("{} .align {align}", suffix(variable.space));
    let initial = match &contents.initial {
        None => return Ok(format!(".extern {} .b8 {name}[];\n", start(align))),
        Some(Value::Zero | Value::Unwritten) => {
            return Ok(format!("{} .b8 {name}[{}];\n", start(align), size.max(1)))
        }
        Some(_) if size > LARGEST => {
            return Err(Error::unsupported(format!(
                "an initialiser as large as `{name}`'s"
            )))
        }
        Some(initial) => initial,
    };
    let mut image = Image {
        module,
        references,
        bytes: vec![0; size.max(1) as usize],
        pointers: Vec::new(),
    };
    image.put(0, &contents.ty, initial)?;
    let (ty, align, elements) = match image.pointers.is_empty() {
        true => (
            ".b8",
            align,
            image.bytes.iter().map(u8::to_string).collect(),
        ),
        false => (".u64", align.max(8), image.words()?),
    };
    let (count, list) = (elements.len(), elements.join(", "));
    Ok(format!(
        "{} {ty} {name}[{count}] = {{{list}}};\n",
        start(align)
    ))
}

/// Joins declarations so that each follows those that it refers to, as far as cycles allow.
pub fn in_order(mut variables: Vec<(&str, String, References)>) -> String {
    let mut text = String::new();
    while !variables.is_empty() {
        let waits = |references: &References| variables.iter().any(|it| references.contains(it.0));
        let next = variables.iter().position(|it| !waits(&it.2));
        text += &variables.remove(next.unwrap_or(0)).1;
    }
    text
}

/// A variable's first contents.
struct Image<'m, 'a> {
    module: &'m Module<'a>,
    references: &'m mut References<'a>,
    bytes: Vec<u8>,
    /// The offset of each address in it, and how PTX writes that address.
    pointers: Vec<(usize, String)>,
}

impl<'a> Image<'_, 'a> {
    fn put(&mut self, at: usize, ty: &Type, value: &Value<'a>) -> Result<()> {
        match value {
            Value::Zero | Value::Unwritten => {}
            Value::Bits(bits) => {
                let size = ty.size() as usize;
                self.bytes[at..at + size].copy_from_slice(&bits.to_le_bytes()[..size]);
            }
            Value::Members(members) => {
                for ((offset, ty), member) in ty.members().zip(members) {
                    self.put(at + offset as usize, ty, &member.value)?;
                }
            }
            _ if matches!(ty, Type::Pointer(Space::Generic) | Type::Integer(64)) => {
                let address = self.address(value, 0)?;
                self.pointers.push((at, address));
            }
            _ => return Err(Error::unsupported("part of an address in an initialiser")),
        }
        Ok(())
    }

    fn address(&mut self, value: &Value<'a>, offset: i64) -> Result<String> {
        let refusal = || Error::unsupported("arithmetic on addresses in an initialiser");
        match value {
            Value::Global(name) => {
                let symbol = symbol(self.module, name, self.references)?;
                let is_variable = self.module.variables.iter().any(|it| it.name == *name);
                match (is_variable, offset) {
                    (true, 0) => Ok(format!("generic({symbol})")),
                    (true, _) => Ok(format!("generic({symbol})+{offset}")),
                    (false, 0) => Ok(symbol),
                    (false, _) => Err(refusal()),
                }
            }
            Value::Bits(bits) => Ok(bits.wrapping_add_signed(offset).to_string()),
            Value::Expression(op) => match &**op {
                Op::Cast("addrspacecast" | "ptrtoint" | "inttoptr", it) if it.ty.bits() == 64 => {
                    self.address(&it.value, offset)
                }
                Op::Address(it) if it.terms.is_empty() => {
                    self.address(&it.base.value, offset.wrapping_add(it.offset))
                }
                _ => Err(refusal()),
            },
            _ => Err(refusal()),
        }
    }

    fn words(self) -> Result<Vec<String>> {
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |sum, &it| sum << 8 | u64::from(it));
        let mut words: Vec<String> = self
            .bytes
            .chunks(8)
            .map(|it| word(it).to_string())
            .collect();
        for (at, address) in self.pointers {
            if at % 8 != 0 {
                return Err(Error::unsupported("a packed pointer in an initialiser"));
            }
            words[at / 8] = address;
        }
        Ok(words)
    }
}

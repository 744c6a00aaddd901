//! A kernel's parameters, read from the lines that `deviceemu-build` puts before its PTX.

use std::fmt;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::argument::Type;
use crate::layout::{Field, Layout};

#[derive(Debug)]
pub struct Signature {
    /// Its name in the PTX.
    pub symbol: &'static str,
    pub name: &'static str,
    pub parameters: Vec<Parameter>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    /// Its type, in CUDA C.
    pub spelling: &'static str,
    pub is_pointer: bool,
    /// Of the value, or of what the pointer points to.
    pub data: Layout,
    /// A type that has passed, so that later launches need not compare its fields again.
    pub accepted: OnceLock<(Type, Vec<OtherSign>)>,
}

/// An integer that is signed in one language and unsigned in the other. That does no harm while its
/// highest bit is clear.
#[derive(Debug)]
pub struct OtherSign {
    pub last_byte: usize,
    /// The kernel's field.
    pub field: Field,
}

/// The signatures at the start of `text`, and the PTX that follows them.
pub fn split(mut text: &'static str) -> Result<(Vec<Signature>, &'static str)> {
    let mut signatures = Vec::new();
    while let Some((line, rest)) = text.strip_prefix("//! ").and_then(|t| t.split_once('\n')) {
        read(line, &mut signatures).with_context(|| format!("the PTX is damaged at `{line}`"))?;
        text = rest;
    }
    Ok((signatures, text))
}

fn read(line: &'static str, signatures: &mut Vec<Signature>) -> Option<()> {
    match line.split('\t').collect::<Vec<_>>()[..] {
        ["kernel", symbol, name] => signatures.push(Signature {
            symbol,
            name,
            parameters: Vec::new(),
        }),
        ["parameter", name, spelling, how, size] => {
            signatures.last_mut()?.parameters.push(Parameter {
                name,
                spelling,
                is_pointer: how == "pointer",
                data: Layout {
                    size: size.parse().ok()?,
                    fields: Vec::new(),
                },
                accepted: OnceLock::new(),
            })
        }
        ["field", name, offset, scalar, count] => {
            let parameter = signatures.last_mut()?.parameters.last_mut()?;
            parameter.data.fields.push(Field {
                name: name.into(),
                offset: offset.parse().ok()?,
                scalar,
                count: count.parse().ok()?,
            })
        }
        _ => {}
    }
    Some(())
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(format!("{} {}", self.spelling, self.name).trim_end())
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(ToString::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

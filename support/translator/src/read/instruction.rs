//! Reads one instruction.

use super::cursor::{unescape_text, Attributes, Cursor};
use super::values::Reader;
use crate::error::{Error, Result};
use crate::ir::{Access, Op, Space, Type, Typed};

/// A value that is held in registers has at most this many bytes.
const LARGEST_VALUE: u64 = 1 << 16;

impl<'a> Reader<'_, 'a> {
    /// All of an instruction but its result's name and its metadata. The type is the result's.
    pub fn op(self, text: &mut Cursor<'a>) -> Result<(Type, Op<'a>)> {
        let _ = text.eat("tail") || text.eat("notail") || text.eat("musttail");
        let (name, flags) = (text.word(), text.attributes());
        if flags.has("atomic") || matches!(name, "atomicrmw" | "cmpxchg" | "fence") {
            let advice = "clang's atomic built-ins: use CUDA's, such as `atomicAdd`";
            return Err(Error::unsupported(advice));
        }
        let (ty, op) = match name {
            "alloca" | "load" | "store" | "getelementptr" => self.memory(name, &flags, text)?,
            "br" | "switch" | "ret" | "unreachable" => (Type::Void, self.exit(name, text)?),
            "call" => self.call(text)?,
            _ => self.computation(name, &flags, text)?,
        };
        if !text.rest().is_empty() {
            return Err(text.unexpected());
        }
        let types = op.operands().into_iter().map(|operand| &operand.ty);
        if types.chain([&ty]).any(|ty| ty.size() > LARGEST_VALUE) {
            return Err(Error::unsupported("so large a struct as a value"));
        }
        Ok((ty, op))
    }

    fn computation(
        self,
        name: &'a str,
        flags: &Attributes<'a>,
        text: &mut Cursor<'a>,
    ) -> Result<(Type, Op<'a>)> {
        let op = match name {
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "and" | "or" | "xor"
            | "shl" | "lshr" | "ashr" | "fadd" | "fsub" | "fmul" | "fdiv" => Op::Binary {
                name,
                flags: flags.names(),
                operands: self.pair(text)?,
            },
            "fneg" => Op::Negate(self.typed(text)?),
            "freeze" => Op::Copy(self.typed(text)?),
            "icmp" | "fcmp" => {
                let condition = flags.names().pop().ok_or_else(|| text.unexpected())?;
                return Ok((Type::BOOL, Op::Compare(condition, self.pair(text)?)));
            }
            "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp"
            | "sitofp" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast" => {
                return self.cast(name, text)
            }
            "select" => {
                let (condition, yes) = (self.typed(text)?, self.next_typed(text)?);
                let ty = yes.ty.clone();
                return Ok((ty, Op::Select([condition, yes, self.next_typed(text)?])));
            }
            "extractvalue" => {
                let whole = self.typed(text)?;
                let (ty, first) = member(&whole.ty, text)?;
                return Ok((ty, Op::Extract(whole, first)));
            }
            "insertvalue" => {
                let (whole, part) = (self.typed(text)?, self.next_typed(text)?);
                match member(&whole.ty, text)? {
                    (ty, first) if ty == part.ty => Op::Insert([whole, part], first),
                    _ => return Err(text.unexpected()),
                }
            }
            "phi" => return self.phi(text),
            _ => return Err(Error::unsupported(format!("LLVM's instruction `{name}`"))),
        };
        Ok((op.operands()[0].ty.clone(), op))
    }

    /// Two values after one type.
    fn pair(self, text: &mut Cursor<'a>) -> Result<[Typed<'a>; 2]> {
        let first = self.typed(text)?;
        text.expect(",")?;
        let second = self.value(text, &first.ty)?;
        Ok([first, second])
    }

    fn phi(self, text: &mut Cursor<'a>) -> Result<(Type, Op<'a>)> {
        let (ty, mut choices) = (self.ty(text)?, Vec::new());
        while text.eat("[") {
            let value = self.value(text, &ty)?;
            text.expect(",")?;
            choices.push((text.name("%")?, value));
            text.expect("]")?;
            text.eat(",");
        }
        Ok((ty, Op::Phi(choices)))
    }

    fn memory(
        self,
        name: &str,
        flags: &Attributes,
        text: &mut Cursor<'a>,
    ) -> Result<(Type, Op<'a>)> {
        let align = |text: &mut Cursor| {
            text.expect(",")?;
            text.attributes().align().ok_or_else(|| text.unexpected())
        };
        let access = |text: &mut Cursor<'a>| -> Result<Access<'a>> {
            text.expect(",")?;
            let ty = self.ty(text)?;
            Ok(Access {
                pointer: self.value(text, &ty)?,
                align: align(text)?,
                is_volatile: flags.has("volatile"),
            })
        };
        Ok(match name {
            "alloca" => {
                let size = self.ty(text)?.size();
                let align = align(text)
                    .map_err(|_| Error::unsupported("a local array whose size is not constant"))?;
                (Type::Pointer(Space::Generic), Op::Allocate { size, align })
            }
            "load" => (self.ty(text)?, Op::Load(access(text)?)),
            "store" => {
                let value = self.typed(text)?;
                (Type::Void, Op::Store(access(text)?, value))
            }
            _ => {
                let address = self.address(text)?;
                (address.base.ty.clone(), Op::Address(address))
            }
        })
    }

    fn exit(self, name: &str, text: &mut Cursor<'a>) -> Result<Op<'a>> {
        let next_label = |text: &mut Cursor<'a>| text.expect(",").and_then(|()| text.label());
        Ok(match name {
            "br" if text.peek() == "label" => Op::Jump(text.label()?),
            "br" => Op::Branch(self.typed(text)?, [next_label(text)?, next_label(text)?]),
            "switch" => {
                let (value, default) = (self.typed(text)?, next_label(text)?);
                let mut cases = Vec::new();
                text.expect("[")?;
                while !text.eat("]") {
                    cases.push((self.typed(text)?, next_label(text)?));
                }
                Op::Switch {
                    value,
                    cases,
                    default,
                }
            }
            "ret" if text.eat("void") => Op::Return(None),
            "ret" => Op::Return(Some(self.typed(text)?)),
            _ => Op::Unreachable,
        })
    }

    fn call(self, text: &mut Cursor<'a>) -> Result<(Type, Op<'a>)> {
        let ty = self.ty(text)?;
        if text.parenthesised().is_some() {
            return Err(Error::unsupported("functions with `...`, but for `printf`"));
        }
        let op = if text.eat("asm") {
            while !text.word().is_empty() {}
            let template = unescape_text(text.quoted()?);
            text.expect(",")?;
            Op::Asm {
                text: template,
                constraints: unescape_text(text.quoted()?),
                arguments: self.arguments(text)?.0,
            }
        } else {
            let callee = self.value(text, &Type::Pointer(Space::Generic))?;
            let (arguments, aligns) = self.arguments(text)?;
            Op::Call {
                callee,
                arguments,
                aligns,
            }
        };
        // Only the number of a group of attributes is left.
        if text.eat("#") {
            text.number()?;
        }
        Ok((ty, op))
    }

    /// The arguments, and their alignments.
    fn arguments(self, text: &mut Cursor<'a>) -> Result<(Vec<Typed<'a>>, Vec<u64>)> {
        text.expect("(")?;
        let arguments = text.list(")", |text| {
            let ty = self.ty(text)?;
            let align = text.attributes().align().unwrap_or(1);
            Ok((self.value(text, &ty)?, align))
        })?;
        Ok(arguments.into_iter().unzip())
    }
}

/// Follows indices into an aggregate. Gives the member's type, and how many scalars precede it.
fn member(mut ty: &Type, text: &mut Cursor) -> Result<(Type, usize)> {
    if ty.size() > LARGEST_VALUE {
        return Err(Error::unsupported("so large a struct as a value"));
    }
    let mut first = 0;
    while text.eat(",") {
        let index = text.number()? as usize;
        let before = ty.members().take(index);
        first += before.map(|(_, ty)| ty.scalars().len()).sum::<usize>();
        ty = ty.members().nth(index).ok_or_else(|| text.unexpected())?.1;
    }
    Ok((ty.clone(), first))
}

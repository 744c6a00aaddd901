//! Reads types and values.

use std::collections::HashMap;
use std::rc::Rc;

use super::cursor::{unescape, Cursor};
use crate::error::{Error, Result};
use crate::ir::{Address, Op, Space, Term, Type, Typed, Value};

/// Nothing nests deeper than this, so that the stack is enough.
const DEEPEST: u32 = 64;
/// No type has more bytes than this, so that offsets do not overflow.
const LARGEST: u64 = 1 << 40;

#[derive(Clone, Copy)]
pub struct Reader<'r, 'a> {
    /// The text of each named struct.
    structs: &'r HashMap<&'a str, &'a str>,
    depth: u32,
}

pub fn space(number: Option<&str>) -> Result<Space> {
    Ok(match number {
        None | Some("0") => Space::Generic,
        Some("1") => Space::Global,
        Some("3") => Space::Shared,
        Some("4") => Space::Constant,
        Some("5") => Space::Local,
        Some(other) => return Err(Error::unsupported(format!("address space {other}"))),
    })
}

impl<'r, 'a> Reader<'r, 'a> {
    pub fn new(structs: &'r HashMap<&'a str, &'a str>) -> Self {
        Self { structs, depth: 0 }
    }

    fn deeper(mut self) -> Result<Self> {
        self.depth += 1;
        let is_shallow = self.depth <= DEEPEST;
        (is_shallow.then_some(self)).ok_or_else(|| Error::unsupported("such deep nesting"))
    }

    pub fn ty(self, text: &mut Cursor<'a>) -> Result<Type> {
        let inner = self.deeper()?;
        let is_packed = text.eat("<{");
        let ty = if is_packed || text.eat("{") {
            let close = if is_packed { "}>" } else { "}" };
            let fields = text.list(close, |text| inner.ty(text))?.into();
            Type::Struct { fields, is_packed }
        } else if text.eat("[") {
            let count = text.number()?;
            text.expect("x")?;
            let element = Rc::new(inner.ty(text)?);
            text.expect("]")?;
            Type::Array(count, element)
        } else if text.rest().starts_with('%') {
            let body = self.structs.get(text.name("%")?);
            inner.ty(&mut Cursor::new(body.ok_or_else(|| text.unexpected())?))?
        } else {
            scalar_type(text)?
        };
        match ty.size() {
            ..=LARGEST => Ok(ty),
            _ => Err(Error::unsupported("so large an array")),
        }
    }

    /// A type, any attributes, and a value.
    pub fn typed(self, text: &mut Cursor<'a>) -> Result<Typed<'a>> {
        let ty = self.ty(text)?;
        text.attributes();
        self.value(text, &ty)
    }

    /// A comma, and then the same.
    pub fn next_typed(self, text: &mut Cursor<'a>) -> Result<Typed<'a>> {
        text.expect(",")?;
        self.typed(text)
    }

    pub fn value(self, text: &mut Cursor<'a>, ty: &Type) -> Result<Typed<'a>> {
        let inner = self.deeper()?;
        let brackets = [("<{", "}>"), ("{", "}"), ("[", "]")];
        let value = if text.rest().starts_with('%') {
            Value::Local(text.name("%")?)
        } else if text.rest().starts_with('@') {
            Value::Global(text.name("@")?)
        } else if let Some((_, close)) = brackets.iter().find(|(open, _)| text.eat(open)) {
            Value::Members(text.list(close, |text| inner.typed(text))?)
        } else {
            inner.constant(text, ty)?
        };
        if let Value::Members(members) = &value {
            let types = ty.members().map(|(_, ty)| ty);
            if ty.bits() > 0 || !types.eq(members.iter().map(|member| &member.ty)) {
                return Err(text.unexpected());
            }
        }
        let ty = ty.clone();
        Ok(Typed { ty, value })
    }

    fn constant(self, text: &mut Cursor<'a>, ty: &Type) -> Result<Value<'a>> {
        let start = *text;
        let expression = match text.word() {
            "null" | "zeroinitializer" => return Ok(Value::Zero),
            "undef" | "poison" => return Ok(Value::Unwritten),
            "c" => {
                let bytes = unescape(text.quoted()?).into_iter().map(|byte| Typed {
                    ty: Type::Integer(8),
                    value: Value::Bits(byte.into()),
                });
                return Ok(Value::Members(bytes.collect()));
            }
            "getelementptr" => {
                while !text.word().is_empty() {
                    if text.eat("inrange") {
                        text.parenthesised();
                    }
                }
                text.expect("(")?;
                Op::Address(self.address(text)?)
            }
            name @ ("addrspacecast" | "bitcast" | "ptrtoint" | "inttoptr" | "trunc") => {
                text.expect("(")?;
                self.cast(name, text)?.1
            }
            name @ ("add" | "sub" | "xor") => {
                while text.eat("nuw") || text.eat("nsw") {}
                text.expect("(")?;
                Op::Binary {
                    name,
                    flags: Vec::new(),
                    operands: [self.typed(text)?, self.next_typed(text)?],
                }
            }
            word => return (bits(word, ty).map(Value::Bits)).ok_or_else(|| start.unexpected()),
        };
        text.expect(")")?;
        Ok(Value::Expression(Box::new(expression)))
    }

    /// What follows the name of a conversion.
    pub fn cast(self, name: &'a str, text: &mut Cursor<'a>) -> Result<(Type, Op<'a>)> {
        let ty = self.ty(text)?;
        let from = self.value(text, &ty)?;
        text.expect("to")?;
        Ok((self.ty(text)?, Op::Cast(name, from)))
    }

    /// The operands of `getelementptr`.
    pub fn address(self, text: &mut Cursor<'a>) -> Result<Address<'a>> {
        let mut ty = Type::Array(0, Rc::new(self.ty(text)?));
        let base = self.next_typed(text)?;
        let (mut terms, mut offset) = (Vec::new(), 0_i64);
        while text.rest().starts_with(',') {
            let index = self.next_typed(text)?;
            ty = match (&ty, index.constant()) {
                (Type::Array(_, element), constant) => {
                    let scale = element.size() as i64;
                    match constant {
                        Some(index) => offset = offset.wrapping_add(index.wrapping_mul(scale)),
                        None => terms.push(Term {
                            index,
                            is_signed: true,
                            scale,
                        }),
                    }
                    (**element).clone()
                }
                (_, field) => {
                    let field = field.and_then(|field| ty.members().nth(field as usize));
                    let (start, field) = field.ok_or_else(|| text.unexpected())?;
                    offset = offset.wrapping_add_unsigned(start);
                    field.clone()
                }
            };
        }
        Ok(Address {
            base,
            terms,
            offset,
        })
    }
}

fn scalar_type(text: &mut Cursor) -> Result<Type> {
    let start = *text;
    if text.eat("<") {
        return Err(Error::unsupported("clang's own vector types"));
    }
    Ok(match text.word() {
        "void" => Type::Void,
        "float" => Type::Float(32),
        "double" => Type::Float(64),
        "ptr" if text.eat("addrspace") => Type::Pointer(space(text.parenthesised())?),
        "ptr" => Type::Pointer(Space::Generic),
        "half" | "bfloat" => return Err(Error::unsupported("arithmetic on 16-bit floats")),
        word => match word.strip_prefix('i').map(str::parse) {
            Some(Ok(bits @ 1..=64)) => Type::Integer(bits),
            Some(Ok(bits)) => return Err(Error::unsupported(format!("{bits}-bit integers"))),
            _ => return Err(start.unexpected()),
        },
    })
}

/// The bits of a literal.
fn bits(word: &str, ty: &Type) -> Option<u64> {
    // Even a `float` is written as the `double` that has its value.
    let double = || match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok().map(f64::to_bits),
    };
    match (ty, word) {
        (Type::Integer(1), "true") => Some(1),
        (Type::Integer(1), "false") => Some(0),
        (Type::Integer(bits), _) => {
            Some(word.parse::<i64>().ok()? as u64 & u64::MAX >> (64 - bits))
        }
        (Type::Float(64), _) => double(),
        (Type::Float(_), _) => double().map(|bits| match f64::from_bits(bits) {
            // A conversion need not keep a NaN's bits.
            nan if nan.is_nan() => bits >> 63 << 31 | 0x7f80_0000 | bits >> 29 & 0x7f_ffff,
            number => (number as f32).to_bits().into(),
        }),
        _ => None,
    }
}

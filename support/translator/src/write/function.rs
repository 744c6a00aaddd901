//! Writes one function, an instruction at a time. The other files here add methods to [`Writer`].

use std::collections::HashMap;

use super::code::{Code, Kind};
use super::lines::Files;
use super::{signatures, References};
use crate::error::{Error, Result};
use crate::ir::{
    Block, Definitions, Function, Instruction, LocationId, Module, Op, Space, Type, Typed, Value,
};
use crate::passes::{self, Spaces};

/// Holds the address of the function's local arrays. The emulator tells them apart if they are
/// laid out as NVRTC does it: in one variable of this name, and each found by an `add.u64`.
const DEPOT: &str = "__local_depot";
const DEPOT_REGISTER: &str = "%SPL";

pub struct Writer<'w, 'a> {
    pub module: &'w Module<'a>,
    pub function: &'w Function<'a>,
    pub definitions: Definitions<'w, 'a>,
    pub spaces: Spaces<'a>,
    pub references: &'w mut References<'a>,
    pub code: Code,
    /// The registers of each value, one for each of its scalars.
    pub values: HashMap<&'a str, Vec<String>>,
    /// Each block's index in the function, and its label in the PTX.
    pub blocks: HashMap<&'a str, (usize, String)>,
    files: &'w mut Files,
    location: Option<LocationId>,
    depot_size: u64,
    depot_align: u64,
}

pub fn write<'a>(
    module: &Module<'a>,
    function: &Function<'a>,
    files: &mut Files,
    references: &mut References<'a>,
) -> Result<String> {
    let mut code = Code::default();
    let labelled = function.blocks.iter().enumerate();
    let blocks = labelled.map(|(index, block)| (block.label, (index, code.label())));
    let mut writer = Writer {
        module,
        function,
        definitions: function.definitions(),
        spaces: Spaces::new(function, &module.variables),
        references,
        blocks: blocks.collect(),
        code,
        values: HashMap::new(),
        files,
        location: None,
        depot_size: 0,
        depot_align: 1,
    };
    let head = writer.body().and_then(|()| signatures::head(function));
    let location = writer.location.and_then(|id| module.locations.get(&id));
    let head = head.map_err(|error| error.at(location.map(|it| it.position.clone())))?;
    let depot = match (writer.depot_size, writer.depot_align) {
        (0, _) => String::new(),
        (size, align) => format!(
            "\t.local .align {align} .b8 {DEPOT}[{size}];\n\t.reg .b64 {DEPOT_REGISTER};\n\
             \tmov.u64 {DEPOT_REGISTER}, {DEPOT};\n"
        ),
    };
    Ok(format!("{head}\n{{\n{depot}{}}}\n", writer.code.finish()))
}

impl<'a> Writer<'_, 'a> {
    fn body(&mut self) -> Result<()> {
        let function = self.function;
        // Before anything else, since the rest may trip over the value that it should have made.
        for instruction in function.instructions() {
            if let Op::Refused(error) = &instruction.op {
                self.locate(function.location);
                self.locate(instruction.location);
                return Err(error.clone());
            }
        }
        self.locate(function.location);
        self.receive_parameters()?;
        function
            .blocks
            .iter()
            .try_for_each(|block| self.block(block))
    }

    fn block(&mut self, block: &Block<'a>) -> Result<()> {
        self.code.place(&self.blocks[block.label].1);
        let vectors = passes::vectors(
            block,
            self.function,
            &self.definitions,
            &self.spaces,
            &self.module.variables,
        );
        let members = vectors.iter().flat_map(|vector| {
            (vector.elements.iter().flatten()).map(move |&index| (index, vector))
        });
        let vector_of: HashMap<usize, _> = members.collect();
        for (index, instruction) in block.instructions.iter().enumerate() {
            // A phi is written where its block is jumped to, and a constant offset where it is used.
            match &instruction.op {
                Op::Phi(_) => continue,
                Op::Address(address) if address.terms.is_empty() => continue,
                _ => self.locate(instruction.location),
            }
            match vector_of.get(&index) {
                Some(vector) => self.vector_member(vector, index, block)?,
                None => self.instruction(instruction, block)?,
            }
        }
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction<'a>, block: &Block<'a>) -> Result<()> {
        let Instruction { result, ty, op, .. } = instruction;
        let space = result.map_or(Space::Generic, |name| self.space_of_local(name, ty));
        let registers = match op {
            Op::Jump(_) | Op::Branch(..) | Op::Switch { .. } | Op::Return(_) | Op::Unreachable => {
                return self.leave(op, block)
            }
            _ => self.evaluate(op, ty, space)?,
        };
        result.map_or(Ok(()), |name| self.define(name, ty, registers))
    }

    /// Carries out `op`, and gives its result's scalars. If that is a pointer, it is in `space`.
    pub fn evaluate(&mut self, op: &Op<'a>, ty: &Type, space: Space) -> Result<Vec<String>> {
        let scalar = match op {
            Op::Binary {
                name,
                flags,
                operands,
            } => self.binary(name, flags, operands)?,
            Op::Negate(operand) => {
                let operand = self.scalar(operand)?;
                self.code.sized(ty, "neg.f", &[&operand])
            }
            Op::Compare(condition, operands) => self.compare(condition, operands)?,
            Op::Cast("addrspacecast", pointer) => self.pointer_in(space, pointer)?,
            Op::Cast(name, operand) => self.cast(name, operand, ty)?,
            Op::Address(address) => self.address(address, space)?,
            Op::Allocate { size, align } => self.allocate(*size, *align),
            Op::Select(operands) => return self.select(operands, space),
            Op::Copy(operand) => return self.scalars_in(space, operand),
            Op::Extract(whole, first) => {
                return Ok(self.scalars(whole)?[*first..][..ty.scalars().len()].into())
            }
            Op::Insert([whole, part], first) => {
                let (mut whole, part) = (self.scalars(whole)?, self.scalars(part)?);
                whole.splice(*first..first + part.len(), part);
                return Ok(whole);
            }
            Op::Load(access) => return self.load(access, ty),
            Op::Store(access, value) => return self.store(access, value).map(|()| Vec::new()),
            Op::Call {
                callee,
                arguments,
                aligns,
            } => {
                return match op.intrinsic() {
                    Some(name) => self.intrinsic(name, arguments, aligns, ty),
                    None => self.call(callee, arguments, ty),
                }
            }
            Op::Asm {
                text,
                constraints,
                arguments,
            } => return self.asm(text, constraints, arguments, ty),
            _ => return Err(Error::new("an instruction of the LLVM IR is out of place")),
        };
        Ok(vec![scalar])
    }

    pub fn space_of_local(&self, name: &'a str, ty: &Type) -> Space {
        self.spaces.of(&Typed {
            ty: ty.clone(),
            value: Value::Local(name),
        })
    }

    /// The local address of some new bytes.
    pub fn allocate(&mut self, size: u64, align: u64) -> String {
        let offset = self.depot_size.next_multiple_of(align);
        self.depot_size = offset + size.max(1);
        self.depot_align = self.depot_align.max(align);
        (self.code).compute(Kind::B64, "add.u64", &[DEPOT_REGISTER, &offset.to_string()])
    }

    /// Makes what is written next belong to a line of the source, if one is given.
    pub fn locate(&mut self, location: Option<LocationId>) {
        let Some(new) = location else { return };
        for directive in self.files.moves(&self.module.locations, self.location, new) {
            self.code.line(&directive);
        }
        self.location = location;
    }
}

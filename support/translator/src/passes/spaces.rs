//! Finds the space that each pointer points into, so that an access can say `ld.shared`.
//!
//! clang makes every pointer generic. But one that comes only from shared variables, say, by way of
//! offsets and choices, is shared. Its register then holds an address in that space.

use std::collections::HashMap;

use crate::ir::{Function, Op, Space, Type, Typed, Value, Variable};

pub struct Spaces<'a> {
    variables: HashMap<&'a str, Space>,
    locals: HashMap<&'a str, Space>,
}

impl<'a> Spaces<'a> {
    pub fn new(function: &Function<'a>, variables: &[Variable<'a>]) -> Self {
        let parameters = function.parameters().iter().map(|it| {
            let space = match (it.by_value, &it.ty) {
                (Some(_), _) if function.is_kernel && it.is_read_only => Space::Parameter,
                (Some(_), _) => Space::Local,
                (None, Type::Pointer(Space::Generic)) if function.is_kernel => Space::Global,
                (None, ty) => declared(ty),
            };
            (it.name, space)
        });
        let mut spaces = Self {
            variables: variables.iter().map(|it| (it.name, it.space)).collect(),
            locals: parameters.collect(),
        };
        // A pointer goes from unknown to one space, and from there to generic, so this ends.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for instruction in function.instructions() {
                let (Some(name), Type::Pointer(_)) = (instruction.result, &instruction.ty) else {
                    continue;
                };
                let found = spaces.of_result(&instruction.op, &instruction.ty);
                let known = spaces.locals.get(name).copied();
                if let Some(space) = known.into_iter().chain(found).reduce(join) {
                    has_changed |= spaces.locals.insert(name, space) != Some(space);
                }
            }
        }
        spaces
    }

    pub fn of(&self, pointer: &Typed) -> Space {
        self.known(pointer).unwrap_or(declared(&pointer.ty))
    }

    /// `None` if it could be taken for any space, as an unwritten pointer can.
    fn known(&self, pointer: &Typed) -> Option<Space> {
        match &pointer.value {
            Value::Local(name) => self.locals.get(name).copied(),
            Value::Global(name) => Some(*self.variables.get(name).unwrap_or(&Space::Generic)),
            Value::Expression(op) => self.of_result(op, &pointer.ty),
            Value::Unwritten => None,
            _ => Some(declared(&pointer.ty)),
        }
    }

    fn of_result(&self, op: &Op, ty: &Type) -> Option<Space> {
        let sources = match op {
            Op::Allocate { .. } => return Some(Space::Local),
            Op::Address(address) => vec![&address.base],
            Op::Cast("addrspacecast", source) if declared(ty) == Space::Generic => vec![source],
            Op::Select([_, yes, no]) => vec![yes, no],
            Op::Copy(_) | Op::Phi(_) => op.operands(),
            _ => return Some(declared(ty)),
        };
        (sources.into_iter().filter_map(|it| self.known(it))).reduce(join)
    }
}

fn join(a: Space, b: Space) -> Space {
    if a == b {
        a
    } else {
        Space::Generic
    }
}

fn declared(ty: &Type) -> Space {
    match ty {
        Type::Pointer(space) => *space,
        _ => Space::Generic,
    }
}

//! How each address, and each branch's condition, is computed. Running a kernel needs none of this:
//! it is kept so that a bad address can be explained.

use super::resolve::{Arg, Body, Line, Register};
use super::symbols::Symbol;
use super::usage::Usage;
use super::{Site, Special};
use crate::ptx::Type;
use crate::registers::Slot;
use std::collections::{HashMap, HashSet};

/// An index into [`Expressions`].
pub type Term = usize;

/// How a term gets its value. One with a `Slot` can only be read from that register.
pub enum Definition {
    Constant(u64),
    /// The address of a variable.
    Variable(Symbol),
    Special(Special),
    /// Bytes of the kernel's parameters.
    Parameter {
        offset: u32,
        ty: Type,
    },
    Computed {
        opcode: Box<str>,
        operands: Vec<Term>,
    },
    /// It is read from global or shared memory.
    Loaded(Option<Slot>, Type),
    /// It is written in several places, as a loop's counter is.
    Merged(Option<Slot>, Vec<Term>),
    Unknown(Option<Slot>),
}

impl Definition {
    /// The terms that it is made from.
    pub fn inputs(&self) -> &[Term] {
        match self {
            Self::Computed { operands, .. } | Self::Merged(_, operands) => operands,
            _ => &[],
        }
    }

    /// The name of its instruction, such as `add`, if it is computed.
    pub fn operation(&self) -> Option<&str> {
        match self {
            Self::Computed { opcode, .. } => opcode.split('.').next(),
            _ => None,
        }
    }
}

/// One function's.
#[derive(Default)]
pub struct Expressions {
    definitions: Vec<Definition>,
    /// For each access, its address without the constant offset.
    pub addresses: HashMap<Site, Term>,
    /// For each instruction that has a guard, the predicate.
    pub conditions: HashMap<Site, Term>,
}

impl std::ops::Index<Term> for Expressions {
    type Output = Definition;

    fn index(&self, term: Term) -> &Definition {
        &self.definitions[term]
    }
}

impl Expressions {
    /// `slots` says where each register of `body` is kept.
    pub fn of(body: &Body, usage: &Usage, slots: &[Option<Slot>]) -> Self {
        let mut builder = Builder {
            body,
            usage,
            slots,
            built: Self::default(),
            terms: HashMap::new(),
            pending: Vec::new(),
        };
        for line in &body.lines {
            // A copy has two addresses, and a matrix's lanes do not use their own.
            let is_own = !line.has("param") && line.name() != "cp" && !line.has("sync");
            if let Some((base, _)) = line.address().filter(|_| is_own) {
                let address = builder.term(base);
                builder.built.addresses.insert(line.site, address);
            }
            if let Some(guard) = &line.guard {
                let condition = builder.term(guard);
                builder.built.conditions.insert(line.site, condition);
            }
        }
        while let Some((register, term)) = builder.pending.pop() {
            builder.built.definitions[term] = builder.define(register);
        }
        builder.built
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter()
    }

    /// `root` and all that it is made from, each after its own inputs unless they form a loop.
    /// It looks inside only the definitions that it may `enter`.
    pub fn parts(&self, root: Term, enter: impl Fn(&Definition) -> bool) -> Vec<Term> {
        let (mut parts, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = vec![(root, false)];
        while let Some((term, is_entered)) = pending.pop() {
            if is_entered {
                parts.push(term);
            } else if seen.insert(term) {
                pending.push((term, true));
                if enter(&self[term]) {
                    pending.extend(self[term].inputs().iter().map(|&input| (input, false)));
                }
            }
        }
        parts
    }
}

struct Builder<'b, 'a> {
    body: &'b Body<'a>,
    usage: &'b Usage,
    slots: &'b [Option<Slot>],
    built: Expressions,
    terms: HashMap<Register, Term>,
    /// The registers that have a term, but no definition yet.
    pending: Vec<(Register, Term)>,
}

impl Builder<'_, '_> {
    fn add(&mut self, definition: Definition) -> Term {
        self.built.definitions.push(definition);
        self.built.definitions.len() - 1
    }

    fn term(&mut self, arg: &Arg) -> Term {
        let definition = match *arg {
            Arg::Register(register) | Arg::Not(register) => {
                if let Some(&term) = self.terms.get(&register) {
                    return term;
                }
                let term = self.add(Definition::Unknown(None));
                self.terms.insert(register, term);
                self.pending.push((register, term));
                return term;
            }
            Arg::Number(literal) => Definition::Constant(literal.bits(Type::U64)),
            Arg::Special(special) => Definition::Special(special),
            Arg::Symbol(symbol, _) => Definition::Variable(symbol),
            _ => Definition::Unknown(None),
        };
        self.add(definition)
    }

    fn define(&mut self, register: Register) -> Definition {
        let (body, usage) = (self.body, self.usage);
        if let Some(writer) = usage.only_writer(register) {
            return self.written_by(&body.lines[writer], register);
        }
        let mut each = Vec::new();
        for &writer in &usage.writers[register] {
            let definition = self.written_by(&body.lines[writer], register);
            each.push(self.add(definition));
        }
        Definition::Merged(self.slots[register], each)
    }

    fn written_by(&mut self, line: &Line, register: Register) -> Definition {
        let slot = self.slots[register];
        let ty = line.opcode.rsplit('.').next().and_then(Type::named);
        let results = line.writes();
        let element = results.iter().position(|&result| result == register);
        match (line.address(), ty.zip(element)) {
            (Some((Arg::Symbol(Symbol::KernelParameter(span), _), at)), Some((ty, element))) => {
                let offset = span.offset + at as u32 + element as u32 * ty.bytes();
                Definition::Parameter { offset, ty }
            }
            (Some(_), Some((ty, _))) if !line.has("param") && !line.has("local") => {
                Definition::Loaded(slot, ty)
            }
            (None, Some(_)) if results.len() == 1 && !line.has("sync") => Definition::Computed {
                opcode: line.opcode.as_ref().into(),
                operands: line.operands[1..].iter().map(|a| self.term(a)).collect(),
            },
            _ => Definition::Unknown(slot),
        }
    }
}

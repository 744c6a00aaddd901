//! Gives every name in a function its meaning, and lays out the function's own memory.

use super::features::is_inline_only;
use super::symbols::{Symbol, Symbols};
use super::{Site, Sites, Span, Special, ARGUMENTS, LOCALS};
use crate::memory::COMPARTMENT_BYTES;
use crate::ptx::{self, Error, Literal, Operand, Result, Space, Statement, Type, Variable};
use std::borrow::Cow;
use std::collections::HashMap;

/// An index into [`Body::registers`].
pub type Register = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Arg<'a> {
    Register(Register),
    Not(Register),
    Number(Literal),
    Special(Special),
    Clock,
    Symbol(Symbol, i64),
    Label(usize),
    /// `_`: a result that is thrown away.
    Sink,
    /// A name that the module does not define.
    Unknown(&'a str),
    List(Vec<Arg<'a>>),
    /// The base, the offset, and any texture coordinates.
    Address(Box<Arg<'a>>, i64, Vec<Arg<'a>>),
}

/// An instruction. A label is one too, with the opcode [`LABEL`] and itself as operand.
#[derive(Clone, Debug)]
pub struct Line<'a> {
    pub opcode: Cow<'a, str>,
    pub guard: Option<Arg<'a>>,
    pub operands: Vec<Arg<'a>>,
    pub site: Site,
    pub number: u32,
}

pub const LABEL: &str = ":";

impl Line<'_> {
    pub fn name(&self) -> &str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.opcode.split('.').any(|part| part == modifier)
    }
}

#[derive(Default)]
pub struct Body<'a> {
    pub lines: Vec<Line<'a>>,
    /// Only those that are used, however many are declared.
    pub registers: Vec<Type>,
    /// Those that stand for an unset variable which the compiler made a literal of, and its bits.
    pub folded: Vec<(Register, u64)>,
    pub parameters: Vec<Span>,
    pub results: Vec<Span>,
    pub frame_bytes: [u32; 2],
}

#[derive(Default)]
struct Scope<'a> {
    names: HashMap<&'a str, Arg<'a>>,
    /// Registers not used yet: the name or its stem, the type, and how many are numbered.
    declared: HashMap<&'a str, (Type, Option<u64>)>,
    /// How much of the frame was in use when it opened.
    frame_used: [u64; 2],
}

struct Resolver<'a, 's> {
    symbols: &'s mut Symbols<'a>,
    body: Body<'a>,
    scopes: Vec<Scope<'a>>,
    frame_used: [u64; 2],
}

pub fn resolve<'a>(
    function: &ptx::Function<'a>,
    symbols: &mut Symbols<'a>,
    sites: &mut Sites,
) -> Result<Body<'a>> {
    let mut labels = labels(function)?.into_iter().map(|names| Scope {
        names,
        ..Scope::default()
    });
    let mut resolver = Resolver {
        symbols,
        body: Body::default(),
        scopes: labels.next().into_iter().collect(),
        frame_used: [0; 2],
    };
    resolver.signature(function)?;
    // Threads that run off the end of the function are at its last instruction.
    let mut last = (sites.add(function.line, None)?, function.line);
    for statement in &function.body {
        let (opcode, guard, operands) = match statement {
            Statement::OpenScope => {
                resolver.scopes.extend(labels.next().map(|scope| Scope {
                    frame_used: resolver.frame_used,
                    ..scope
                }));
                continue;
            }
            Statement::CloseScope => {
                resolver.frame_used[ARGUMENTS] =
                    resolver.scopes.pop().unwrap_or_default().frame_used[ARGUMENTS];
                continue;
            }
            Statement::Declare(variable) => {
                resolver.declare(variable)?;
                continue;
            }
            Statement::BranchTargets(name, targets) => {
                let targets =
                    Arg::List(targets.iter().map(|target| resolver.name(target)).collect());
                resolver.innermost().names.insert(name, targets);
                continue;
            }
            Statement::Label(name) => (LABEL, None, vec![resolver.name(name)]),
            Statement::Instruction(ptx::Instruction {
                line,
                location,
                guard,
                opcode,
                operands,
            }) => {
                last = (sites.add(*line, *location)?, *line);
                if is_inline_only(opcode) {
                    sites.leave_wrapper(last.0);
                }
                let guard = guard.as_ref().map(|guard| resolver.operand(guard));
                // It reads the registers that it writes, so they are named again as an operand.
                let added_to = operands
                    .first()
                    .filter(|_| opcode.starts_with("wgmma.mma_async"));
                (
                    *opcode,
                    guard,
                    (operands.iter().chain(added_to))
                        .map(|operand| resolver.operand(operand))
                        .collect(),
                )
            }
        };
        resolver.body.lines.push(Line {
            opcode: opcode.into(),
            guard,
            operands,
            site: last.0,
            number: last.1,
        });
    }
    resolver.body.lines.push(Line {
        opcode: "ret".into(),
        guard: None,
        operands: Vec::new(),
        site: last.0,
        number: last.1,
    });
    Ok(resolver.body)
}

/// The labels of each scope, in the order that scopes open. They may be used before they appear.
fn labels<'a>(function: &ptx::Function<'a>) -> Result<Vec<HashMap<&'a str, Arg<'a>>>> {
    let (mut scopes, mut open) = (vec![HashMap::new()], vec![0]);
    for (index, statement) in function.body.iter().enumerate() {
        match statement {
            Statement::OpenScope => {
                open.push(scopes.len());
                scopes.push(HashMap::new());
            }
            Statement::CloseScope => drop(open.pop()),
            Statement::Label(name)
                if scopes[open[open.len() - 1]]
                    .insert(*name, Arg::Label(index))
                    .is_some() =>
            {
                return Err(Error::invalid(
                    function.line,
                    format!("the label `{name}` is defined twice"),
                ));
            }
            _ => {}
        }
    }
    Ok(scopes)
}

impl<'a> Resolver<'a, '_> {
    fn innermost(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the parser balances scopes")
    }

    fn signature(&mut self, function: &ptx::Function<'a>) -> Result<()> {
        for (index, variable) in function
            .results
            .iter()
            .chain(&function.parameters)
            .enumerate()
        {
            if variable.space != Space::Parameter {
                return Err(Error::unsupported(
                    variable.line,
                    "parameters outside `.param` space",
                ));
            }
            let span = self.reserve(ARGUMENTS, variable)?;
            let symbol = if function.is_kernel {
                Symbol::KernelParameter(span)
            } else {
                Symbol::Frame(ARGUMENTS, span)
            };
            self.innermost()
                .names
                .insert(variable.name, Arg::Symbol(symbol, 0));
            if index < function.results.len() {
                &mut self.body.results
            } else {
                &mut self.body.parameters
            }
            .push(span);
        }
        if function.is_kernel {
            (self.frame_used, self.body.frame_bytes) = Default::default();
        }
        Ok(())
    }

    fn reserve(&mut self, part: usize, variable: &Variable) -> Result<Span> {
        let offset = self.frame_used[part].next_multiple_of(variable.align);
        self.frame_used[part] = offset + variable.bytes;
        if self.frame_used[part] > COMPARTMENT_BYTES {
            return Err(Error::invalid(
                variable.line,
                format!("a thread has at most {COMPARTMENT_BYTES} bytes of local memory"),
            ));
        }
        self.body.frame_bytes[part] = self.body.frame_bytes[part].max(self.frame_used[part] as u32);
        Ok(Span {
            offset: offset as u32,
            bytes: variable.bytes as u32,
        })
    }

    fn declare(&mut self, variable: &Variable<'a>) -> Result<()> {
        let symbol = match variable.space {
            Space::Register => {
                self.innermost()
                    .declared
                    .insert(variable.name, (variable.ty, variable.numbered));
                return Ok(());
            }
            Space::Local => Symbol::Frame(LOCALS, self.reserve(LOCALS, variable)?),
            Space::Parameter => Symbol::Frame(ARGUMENTS, self.reserve(ARGUMENTS, variable)?),
            Space::Shared => self.symbols.add_shared(variable)?,
            _ => {
                return Err(Error::unsupported(
                    variable.line,
                    "a global variable declared inside a function",
                ))
            }
        };
        self.innermost()
            .names
            .insert(variable.name, Arg::Symbol(symbol, 0));
        Ok(())
    }

    fn name(&mut self, name: &'a str) -> Arg<'a> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number: Option<u64> = name[stem.len()..].parse().ok();
        for scope in self.scopes.iter_mut().rev() {
            if let Some(known) = scope.names.get(name) {
                return known.clone();
            }
            let alone = scope
                .declared
                .get(name)
                .filter(|(_, count)| count.is_none());
            let numbered = scope
                .declared
                .get(stem)
                .filter(|(_, count)| number.is_some() && number < *count);
            if let Some(&(ty, _)) = alone.or(numbered) {
                let register = Arg::Register(self.body.registers.len());
                self.body.registers.push(ty);
                scope.names.insert(name, register.clone());
                return register;
            }
        }
        self.symbols
            .get(name)
            .map_or_else(|| built_in(name), |symbol| Arg::Symbol(symbol, 0))
    }

    fn operand(&mut self, operand: &Operand<'a>) -> Arg<'a> {
        match operand {
            &Operand::Name(name, offset) => match self.name(name) {
                Arg::Symbol(symbol, _) => Arg::Symbol(symbol, offset),
                plain if offset == 0 => plain,
                _ => Arg::Unknown(name),
            },
            Operand::Not(name) => match self.name(name) {
                Arg::Register(register) => Arg::Not(register),
                _ => Arg::Unknown(name),
            },
            &Operand::Number(literal) => Arg::Number(literal),
            Operand::List(items) => {
                Arg::List(items.iter().map(|item| self.operand(item)).collect())
            }
            Operand::Address(base, coordinates) => {
                let (base, offset) = match **base {
                    Operand::Name(name, offset) => (self.name(name), offset),
                    ref other => (self.operand(other), 0),
                };
                Arg::Address(
                    Box::new(base),
                    offset,
                    coordinates.iter().map(|item| self.operand(item)).collect(),
                )
            }
        }
    }
}

fn built_in(name: &str) -> Arg<'_> {
    let (register, axis) = name.split_once('.').unwrap_or((name, ""));
    Arg::Special(
        match (
            register,
            ["x", "y", "z"].iter().position(|&known| known == axis),
        ) {
            ("%tid", Some(axis)) => Special::Thread(axis),
            ("%ntid", Some(axis)) => Special::BlockSize(axis),
            ("%ctaid", Some(axis)) => Special::Block(axis),
            ("%nctaid", Some(axis)) => Special::GridSize(axis),
            _ => match name {
                "%laneid" => Special::Lane,
                "%warpid" => Special::Warp,
                "%smid" => Special::Multiprocessor,
                "%nsmid" => Special::Multiprocessors,
                "%dynamic_smem_size" => Special::DynamicShared,
                "%envreg1" => Special::Workspace(32),
                "%envreg2" => Special::Workspace(0),
                "%lanemask_lt" => Special::LaneMask([true, false, false]),
                "%lanemask_le" => Special::LaneMask([true, true, false]),
                "%lanemask_eq" => Special::LaneMask([false, true, false]),
                "%lanemask_ge" => Special::LaneMask([false, true, true]),
                "%lanemask_gt" => Special::LaneMask([false, false, true]),
                "%clock" | "%clock64" | "%globaltimer" => return Arg::Clock,
                "WARP_SZ" => return Arg::Number(Literal::Integer(32)),
                "_" => return Arg::Sink,
                _ => return Arg::Unknown(name),
            },
        },
    )
}

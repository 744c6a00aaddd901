//! Instructions that end a basic block: jumps, calls, and those where threads meet.

use super::builder::Lowering;
use crate::arith::{Formula, Modifiers};
use crate::decode::resolve::Arg;
use crate::decode::supplied::{service, Service, PER_THREAD};
use crate::decode::symbols::Symbol;
use crate::decode::{
    Barrier, Builtin, Call, Callee, Collective, Exchange, Exit, Op, Span, Tally, ARGUMENTS,
};
use crate::ptx::{Result, Type};

impl Lowering<'_, '_> {
    pub fn jump(&mut self, name: &str, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        m.flag("uni");
        let exit = match (name, operands) {
            ("call", _) => return self.call(operands),
            ("bra", [target]) => Exit::Jump(self.label(target)?),
            ("brx", [index, Arg::List(targets)]) if m.flag("idx") => Exit::Switch {
                index: self.source(index, Type::U32)?,
                targets: targets
                    .iter()
                    .map(|target| self.label(target))
                    .collect::<Result<_>>()?,
            },
            ("ret", []) if !self.function.is_kernel => Exit::Return,
            ("ret" | "exit", []) => Exit::Finish,
            ("trap", []) => Exit::Trap,
            _ => return self.malformed(),
        };
        self.end(|_| exit);
        Ok(())
    }

    fn spans(&self, args: &[Arg]) -> Result<Vec<Span>> {
        let span = |arg: &Arg| match *arg {
            Arg::Symbol(Symbol::Frame(ARGUMENTS, span), 0) => Ok(span),
            _ => self.unsupported(),
        };
        args.iter().map(span).collect()
    }

    fn call(&mut self, operands: &[Arg]) -> Result<()> {
        let (results, callee, rest) = match operands {
            [Arg::List(results), callee, rest @ ..] => (self.spans(results)?, callee, rest),
            [callee, rest @ ..] => (Vec::new(), callee, rest),
            [] => return self.malformed(),
        };
        let arguments = match rest {
            [Arg::List(arguments), ..] => self.spans(arguments)?,
            _ => Vec::new(),
        };
        let callee = match *callee {
            Arg::Unknown(name) => {
                let Some(service) = service(name, arguments.len()) else {
                    return self.unusable(callee);
                };
                self.push(Op::Builtin(Box::new(Builtin {
                    site: self.line().site,
                    service,
                    has_own_stream: name.ends_with(PER_THREAD),
                    arguments,
                    result: results.first().copied(),
                })));
                match service {
                    Service::Print => {}
                    Service::Assert => self.end(|_| Exit::Finish),
                    // To free memory, or to have a child write it, is as good as to write it.
                    _ => (self.function.uses_heap, self.function.written_through) = (true, None),
                }
                return Ok(());
            }
            Arg::Symbol(Symbol::Function(index), 0) => Callee::Direct(index),
            _ => Callee::Pointer(self.source(callee, Type::U64)?),
        };
        self.end(|next| {
            Exit::Call(
                Box::new(Call {
                    callee,
                    arguments,
                    results,
                }),
                next,
            )
        });
        Ok(())
    }

    pub fn barrier(&mut self, name: &str, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        m.flag("cta");
        let aligned = m.flag("aligned") || name == "bar";
        let action = self.understood(m.one_of(&["sync", "arrive", "red"]))?;
        let (tally, operands) = match operands {
            [result, rest @ .., predicate] if action == "red" => {
                let (tally, ty) = self.understood(m.one_of(&["popc", "and", "or"]).zip(m.ty()))?;
                let tally = match tally {
                    "popc" => Tally::Count,
                    "and" => Tally::All,
                    _ => Tally::Any,
                };
                (
                    Some((
                        tally,
                        self.source(predicate, Type::PRED)?,
                        self.result(result, ty)?,
                    )),
                    rest,
                )
            }
            _ => (None, operands),
        };
        let (number, threads) = match operands {
            [number] => (self.source(number, Type::U32)?, None),
            [number, threads] => (
                self.source(number, Type::U32)?,
                Some(self.source(threads, Type::U32)?),
            ),
            _ => return self.malformed(),
        };
        self.end(|next| {
            Exit::Barrier(
                Barrier {
                    number,
                    threads,
                    waits: action != "arrive",
                    aligned,
                    is_warpgroups: false,
                    tally,
                },
                next,
            )
        });
        Ok(())
    }

    pub fn collective(&mut self, name: &str, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let modes = [
            "warp", "up", "down", "bfly", "idx", "all", "any", "uni", "ballot", "add", "min",
            "max", "and", "or", "xor",
        ];
        let mode = m.one_of(&modes).filter(|_| m.flag("sync"));
        let mode = self.understood(mode)?;
        let (type_name, ty) = m
            .take(|part| Some((part, Type::named(part)?)))
            .unwrap_or(("u32", Type::U32));
        let (kind, result_type, sources): (_, _, &[Type]) = match (name, mode) {
            ("bar", "warp") => (Exchange::Sync, ty, &[]),
            ("shfl", "up") => (Exchange::ShuffleUp, ty, &[Type::U32; 3]),
            ("shfl", "down") => (Exchange::ShuffleDown, ty, &[Type::U32; 3]),
            ("shfl", "bfly") => (Exchange::ShuffleButterfly, ty, &[Type::U32; 3]),
            ("shfl", "idx") => (Exchange::ShuffleIndex, ty, &[Type::U32; 3]),
            ("vote", "all") => (Exchange::VoteAll, ty, &[Type::PRED]),
            ("vote", "any") => (Exchange::VoteAny, ty, &[Type::PRED]),
            ("vote", "uni") => (Exchange::VoteUniform, ty, &[Type::PRED]),
            ("vote", "ballot") => (Exchange::Ballot, ty, &[Type::PRED]),
            ("match", "any") => (Exchange::MatchAny, Type::U32, &[ty]),
            ("match", "all") => (Exchange::MatchAll, Type::U32, &[ty]),
            ("redux", _) => (Exchange::Reduce, ty, &[ty]),
            _ => return self.unsupported(),
        };
        let (results, values, members) = match operands {
            [members] if kind == Exchange::Sync => (&[][..], &[][..], members),
            [results, values @ .., members] if values.len() == sources.len() => {
                (results.elements(), values, members)
            }
            _ => return self.malformed(),
        };
        let collective = Collective {
            kind,
            members: self.source(members, Type::U32)?,
            operands: values
                .iter()
                .zip(sources)
                .map(|(arg, &ty)| self.source(arg, ty))
                .collect::<Result<_>>()?,
            result: results
                .first()
                .map(|arg| self.result(arg, result_type))
                .transpose()?,
            flag: results
                .get(1)
                .map(|arg| self.result(arg, Type::PRED))
                .transpose()?,
            reduce: (kind == Exchange::Reduce)
                .then(|| self.understood(Formula::of(&format!("{mode}.{type_name}"))))
                .transpose()?,
        };
        self.end(|next| Exit::Collective(Box::new(collective), next));
        Ok(())
    }
}

//! Loads, stores, atomics, fences, textures and address conversions.

use super::builder::Lowering;
use super::loads::{is_in_copy_loop, spelling};
use crate::arith::{Atomic, Modifiers};
use crate::decode::resolve::{Arg, Line, Register};
use crate::decode::symbols::Symbol;
use crate::decode::{
    Access, Action, Class, Demand, Fence, Op, Ordering, Preset, Role, Scope, Span, Task,
};
use crate::memory::{LOCAL_WINDOW, SHARED_WINDOW};
use crate::ptx::{Literal, Result, Space, Type};
use crate::registers::{Slot, Width};

fn scope(m: &mut Modifiers) -> Scope {
    match m.one_of(&["cta", "gpu", "gl", "sys"]) {
        Some("cta") => Scope::Block,
        _ => Scope::Device,
    }
}

fn ordering(semantics: Option<&str>) -> Ordering {
    Ordering {
        acquires: matches!(semantics, Some("acquire" | "acq_rel" | "sc")),
        releases: matches!(semantics, Some("release" | "acq_rel" | "sc")),
    }
}

/// Whether an atomic's operands leave any value as it is.
fn changes_nothing(line: &Line) -> bool {
    let is_zero = |arg: &Arg| matches!(arg, Arg::Number(Literal::Integer(0)));
    match &line.operands[..] {
        [.., expected, new] if line.has("cas") => expected == new,
        [.., value] => is_zero(value) && ["add", "or", "xor"].iter().any(|name| line.has(name)),
        [] => false,
    }
}

/// The class that an access's opcode gives it. `roles` then looks at the code around it.
fn class(line: &Line, semantics: Option<&str>, scope: Scope) -> Class {
    match (line.name(), semantics) {
        ("st", None | Some("weak")) => Class::Write,
        ("st", Some("volatile")) => Class::VolatileWrite,
        ("st", _) => Class::Signal(scope),
        ("ld" | "ldu", None) if line.has("nc") => Class::CachedRead,
        ("ld" | "ldu", None | Some("weak")) if !line.has("cv") => Class::Read,
        ("ld" | "ldu", None | Some("weak" | "volatile")) => Class::VolatileRead,
        ("ld" | "ldu", _) => Class::Poll(scope),
        _ if line.has("exch") || line.has("cas") || changes_nothing(line) => Class::Signal(scope),
        _ => Class::Update(scope),
    }
}

impl Lowering<'_, '_> {
    pub fn fence(&mut self, m: &mut Modifiers) -> Result<()> {
        let semantics = m.one_of(&["sc", "acq_rel", "acquire", "release"]);
        if m.flag("mbarrier_init") {
            // It orders nothing but for other blocks of a cluster.
            m.flag("cluster");
            return Ok(());
        }
        if m.flag("proxy") {
            self.understood(m.one_of(&["async"]))?;
            if m.space() != Space::Global {
                self.offload(self.task(Task::ProxyFence));
            }
            return Ok(());
        }
        self.push(Op::Fence(Fence {
            scope: scope(m),
            ordering: ordering(semantics.or(Some("acq_rel"))),
        }));
        Ok(())
    }

    pub fn access(&mut self, name: &str, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let line = self.line();
        let (type_name, ty) = self.understood(
            m.take(|part| Some((part, Type::named(part).filter(|&ty| ty != Type::PRED)?))),
        )?;
        let (space, scope) = (m.space(), scope(m));
        let count = m
            .one_of(&["v2", "v4"])
            .map_or(1, |vector| if vector == "v2" { 2 } else { 4 });
        let semantics = m.one_of(&[
            "weak", "volatile", "relaxed", "acquire", "release", "acq_rel",
        ]);
        let cache_hint = |part: &str| {
            matches!(part, "nc" | "ca" | "cg" | "cs" | "lu" | "cv" | "wb" | "wt")
                || part.starts_with("L1::")
                || part.starts_with("L2::") && part != "L2::cache_hint"
        };
        while m.take(|part| cache_hint(part).then_some(())).is_some() {}

        let action = match (name, operands) {
            ("ld" | "ldu", [results, Arg::Address(base, offset, _)])
                if results.elements().len() == count =>
            {
                if let Arg::Symbol(Symbol::KernelParameter(span), _) = **base {
                    return self.kernel_parameter(span, *offset, ty, results.elements());
                }
                let in_company = count > 1
                    || self.loads.has_neighbour(line)
                    || self.is_among_copies()
                    || is_in_copy_loop(self.index, self.body, &self.usage);
                Action::Load(
                    results
                        .elements()
                        .iter()
                        .map(|arg| self.loaded(arg, ty, in_company))
                        .collect::<Result<_>>()?,
                )
            }
            ("st", [Arg::Address(..), values]) if values.elements().len() == count => {
                Action::Store(
                    values
                        .elements()
                        .iter()
                        .map(|arg| self.source(arg, ty))
                        .collect::<Result<_>>()?,
                )
            }
            ("atom", [_, Arg::Address(..), values @ ..])
            | ("red", [Arg::Address(..), values @ ..])
                if matches!(values.len(), 1 | 2) =>
            {
                let atomic =
                    self.understood(Atomic::of(ty, type_name, m).filter(|_| count == 1))?;
                let result = if name == "atom" {
                    self.result_if_read(&operands[0], ty)?
                } else {
                    None
                };
                let adds_one = matches!(
                    (&atomic, &values[0]),
                    (Atomic::Add, Arg::Number(Literal::Integer(1)))
                );
                Action::Update {
                    atomic,
                    operands: [
                        self.source(&values[0], ty)?,
                        self.source(&values[values.len() - 1], ty)?,
                    ],
                    result,
                    only_counts: adds_one && ty.bytes() == 4 && result.is_none(),
                }
            }
            _ if !m.is_empty() => return self.unsupported(),
            _ => return self.malformed(),
        };
        let (base, offset) = self.understood(line.address())?;
        let (base, offset) = self.address(base, offset)?;
        self.push(Op::Access(Box::new(Access {
            site: line.site,
            space,
            base,
            offset,
            ty,
            class: class(line, semantics, scope),
            ordering: ordering(semantics),
            role: Role {
                only_watches: name == "atom" && changes_nothing(line),
                ..Role::default()
            },
            action,
        })));
        Ok(())
    }

    fn loaded(&mut self, arg: &Arg, ty: Type, in_company: bool) -> Result<(Option<Slot>, Demand)> {
        let slot = self.result_if_read(arg, ty)?;
        let consumed = arg
            .registers()
            .iter()
            .any(|&register| self.loads.consumed[register]);
        Ok(match slot {
            None => (None, Demand::Unused),
            Some(_)
                if arg
                    .registers()
                    .iter()
                    .all(|&register| self.is_spliced(register)) =>
            {
                (slot, Demand::Spliced)
            }
            Some(_) if in_company && !consumed => (slot, Demand::Copied),
            Some(_)
                if !consumed
                    || arg
                        .registers()
                        .iter()
                        .all(|&register| self.is_only_cut_up(register)) =>
            {
                (slot, Demand::Partly)
            }
            Some(_) => (slot, Demand::Used),
        })
    }

    /// Unoptimised code copies a struct through several address registers, in one run of loads.
    fn is_among_copies(&self) -> bool {
        let nearby = self
            .body
            .lines
            .iter()
            .skip(self.index.saturating_sub(3))
            .take(7);
        let copies = |line: &&Line| {
            line.name() == "ld"
                && !line.has("param")
                && line
                    .writes()
                    .iter()
                    .all(|&register| !self.loads.consumed[register])
        };
        nearby.filter(copies).count() > 1
    }

    /// Setting a bit field is `word = word & mask | field`.
    fn is_spliced(&self, register: Register) -> bool {
        let readers = |register: Register| {
            self.usage.readers[register]
                .iter()
                .map(|&line| &self.body.lines[line])
        };
        let splices = |line: &Line| {
            line.name() == "bfi"
                || line.name() == "and"
                    && line
                        .writes()
                        .into_iter()
                        .flat_map(readers)
                        .all(|next| next.name() == "or")
        };
        self.loads
            .stored
            .contains(&spelling(self.line(), self.body, &self.usage))
            && readers(register).all(splices)
    }

    /// The compiler may load neighbouring small values as one word, and then take them apart.
    fn is_only_cut_up(&self, register: Register) -> bool {
        let cuts = |line: &Line| match line.name() {
            "cvt" => !line.has("f32") && !line.has("f64"),
            name => matches!(
                name,
                "and" | "shr" | "bfe" | "bfi" | "prmt" | "mov" | "selp" | "st"
            ),
        };
        self.usage.readers[register]
            .iter()
            .all(|&line| cuts(&self.body.lines[line]))
    }

    pub fn address(&mut self, base: &Arg, offset: i64) -> Result<(Slot, i64)> {
        match *base {
            Arg::Symbol(symbol, _) => {
                let (base, start) = self.symbol(symbol);
                Ok((
                    base.unwrap_or_else(|| self.constant(0, Type::U64)),
                    offset.wrapping_add_unsigned(start),
                ))
            }
            _ => Ok((self.source(base, Type::U64)?, offset)),
        }
    }

    /// A kernel's parameters are the same for every thread, so they are loaded once, beforehand.
    fn kernel_parameter(
        &mut self,
        span: Span,
        offset: i64,
        ty: Type,
        results: &[Arg],
    ) -> Result<()> {
        if offset < 0
            || offset > i64::from(span.bytes) - i64::from(ty.bytes()) * results.len() as i64
        {
            return self.malformed();
        }
        for (index, arg) in results.iter().enumerate() {
            let result = self.result(arg, ty)?;
            let preset = Preset::Parameter {
                offset: span.offset + offset as u32 + index as u32 * ty.bytes(),
                ty,
            };
            let source = self.preset(
                preset,
                if result.width == Width::Wide {
                    Type::U64
                } else {
                    Type::U32
                },
            );
            self.copy(result, source)?;
        }
        Ok(())
    }

    pub fn address_conversion(
        &mut self,
        name: &str,
        m: &mut Modifiers,
        operands: &[Arg],
    ) -> Result<()> {
        let [result, source] = operands else {
            return self.malformed();
        };
        let (to_space, space, source) = (m.flag("to"), m.space(), self.source(source, Type::U64)?);
        let window = match space {
            Space::Shared => Some(SHARED_WINDOW),
            Space::Local => Some(LOCAL_WINDOW),
            _ => None,
        };
        if name == "cvta" {
            m.flag("u64");
            let result = self.result(result, Type::U64)?;
            let Some(window) = window.map(|window| self.constant(window, Type::U64)) else {
                return self.copy(result, source);
            };
            return self.emit(
                if to_space { "sub.u64" } else { "add.u64" },
                result,
                &[source, window],
            );
        }
        // Each window has its top 16 bits, and constant memory the top bit. The rest is global.
        let (sixteen, one) = (self.constant(48, Type::U32), self.constant(63, Type::U32));
        let mut is_in = |start: u64| {
            let (shift, top) = if start >> 63 == 1 {
                (one, 1)
            } else {
                (sixteen, start >> 48)
            };
            let operands = [
                self.value("shr.u64", &[source, shift])?,
                self.constant(top, Type::U64),
            ];
            self.value("setp.eq.u64", &operands)
        };
        let (shared, local, constant) =
            (is_in(SHARED_WINDOW)?, is_in(LOCAL_WINDOW)?, is_in(1 << 63)?);
        let result = self.result(result, Type::PRED)?;
        match space {
            Space::Shared => self.emit("mov.pred", result, &[shared]),
            Space::Local => self.emit("mov.pred", result, &[local]),
            Space::Constant => self.emit("mov.pred", result, &[constant]),
            Space::Global => {
                let on_chip = self.value("or.pred", &[shared, local])?;
                let other = self.value("or.pred", &[on_chip, constant])?;
                self.emit("not.pred", result, &[other])
            }
            _ => self.unsupported(),
        }
    }
}

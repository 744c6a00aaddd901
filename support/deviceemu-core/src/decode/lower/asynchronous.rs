//! Asynchronous copies, mbarriers, and `elect`.

use super::builder::Lowering;
use crate::arith::Modifiers;
use crate::decode::resolve::Arg;
use crate::decode::{
    AsyncWork, Collective, Exchange, Exit, MBarrierAction, Offload, Op, Pointer, Task,
};
use crate::ptx::{Literal, Result, Space, Type};
use crate::registers::Width;

impl Lowering<'_, '_> {
    /// This line as a `task`, with no operands yet.
    pub fn task(&self, task: Task) -> Offload {
        Offload {
            site: self.line().site,
            task,
            addresses: Vec::new(),
            values: Vec::new(),
            data: Vec::new(),
            results: Vec::new(),
        }
    }

    pub fn offload(&mut self, offload: Offload) {
        self.push(Op::Offload(Box::new(offload)));
    }

    pub fn literal(&self, arg: &Arg) -> Result<u64> {
        match *arg {
            Arg::Number(Literal::Integer(number)) => Ok(number),
            _ => self.malformed(),
        }
    }

    pub fn pointer(&mut self, arg: &Arg, space: Space) -> Result<Pointer> {
        let Arg::Address(base, offset, _) = arg else {
            return self.malformed();
        };
        let (base, offset) = self.address(base, *offset)?;
        Ok(Pointer {
            space,
            base,
            offset,
        })
    }

    pub fn wait_group(&mut self, work: AsyncWork, operands: &[Arg]) -> Result<()> {
        let [count] = operands else {
            return self.malformed();
        };
        self.offload(self.task(Task::Wait(work, self.literal(count)? as usize)));
        Ok(())
    }

    /// Every instruction that begins with `cp.async`.
    pub fn asynchronous_copy(&mut self, m: &mut Modifiers, mut operands: &[Arg]) -> Result<()> {
        self.understood(m.one_of(&["async"]))?;
        let is_bulk = m.flag("bulk");
        let work = if is_bulk {
            AsyncWork::BulkStore
        } else {
            AsyncWork::Copy
        };
        if m.flag("L2::cache_hint") {
            operands = operands.split_last().map_or(operands, |(_, rest)| rest);
        }
        match m.one_of(&[
            "commit_group",
            "wait_group",
            "wait_all",
            "mbarrier",
            "prefetch",
        ]) {
            Some("commit_group") => self.offload(self.task(Task::Commit(work))),
            Some("wait_group") => {
                m.flag("read");
                self.wait_group(work, operands)?
            }
            Some("wait_all") => {
                self.offload(self.task(Task::Commit(work)));
                self.offload(self.task(Task::Wait(work, 0)));
            }
            Some("mbarrier") => {
                let (address, space) = (self.understood(operands.first())?, m.space());
                self.understood(m.one_of(&["arrive"]).and(m.one_of(&["b64"])))?;
                let offload = Offload {
                    addresses: vec![self.pointer(address, space)?],
                    values: vec![self.number(m.flag("noinc").into())],
                    ..self.task(Task::MBarrier {
                        action: MBarrierAction::AwaitCopies,
                        orders: false,
                    })
                };
                self.offload(offload);
            }
            // A hint about a cache, which changes no result.
            Some(_) => while m.take(Some).is_some() {},
            None if is_bulk => self.bulk_copy(m, operands)?,
            None => self.small_copy(m, operands)?,
        }
        Ok(())
    }

    fn small_copy(&mut self, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let cache = self.understood(m.one_of(&["ca", "cg"]))?;
        m.one_of(&["L2::64B", "L2::128B", "L2::256B"]);
        self.understood(([m.space(), m.space()] == [Space::Shared, Space::Global]).then_some(()))?;
        let [to, from, size, rest @ ..] = operands else {
            return self.malformed();
        };
        let size = match (self.literal(size)?, cache) {
            (size @ (4 | 8), "ca") | (size @ 16, _) => size as usize,
            _ => return self.malformed(),
        };
        let [all, none] = [size, 0].map(|bytes| self.number(bytes));
        let read = match rest {
            [] => all,
            [arg]
                if arg
                    .registers()
                    .iter()
                    .any(|&it| self.body.registers[it] == Type::PRED) =>
            {
                let ignores = self.source(arg, Type::PRED)?;
                self.value("selp.u32", &[none, all, ignores])?
            }
            [arg] => self.source(arg, Type::U32)?,
            _ => return self.malformed(),
        };
        let offload = Offload {
            addresses: vec![
                self.pointer(to, Space::Shared)?,
                self.pointer(from, Space::Global)?,
            ],
            values: vec![read],
            ..self.task(Task::Copy(size))
        };
        self.offload(offload);
        Ok(())
    }

    fn bulk_copy(&mut self, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let ranks = ["1d", "2d", "3d", "4d", "5d"];
        let rank = m.take(|part| Some(ranks.iter().position(|&one| one == part)? + 1));
        let rank = rank.filter(|_| m.flag("tensor"));
        m.flag("tile");
        let completion = m.one_of(&["mbarrier::complete_tx::bytes", "bulk_group"]);
        let work = match ([m.space(), m.space()], completion == Some("bulk_group")) {
            _ if !m.is_empty() => return self.unsupported(),
            ([Space::Shared, Space::Global], false) => AsyncWork::BulkLoad,
            ([Space::Global, Space::Shared], true) => AsyncWork::BulkStore,
            _ => return self.unsupported(),
        };
        let (shared, global, rest, barrier) = match (work, operands) {
            (AsyncWork::BulkLoad, [to, from, rest @ .., barrier]) => {
                (to, from, rest, Some(barrier))
            }
            (AsyncWork::BulkStore, [to, from, rest @ ..]) => (from, to, rest, None),
            _ => return self.malformed(),
        };
        let (task, values) = match (rank, global, rest) {
            (None, _, [_]) => (Task::BulkCopy(work), rest),
            (Some(rank), Arg::Address(.., corner), []) if corner.len() == rank => {
                (Task::TensorCopy(work), &corner[..])
            }
            _ => return self.malformed(),
        };
        let mut offload = self.task(task);
        offload.addresses.push(self.pointer(shared, Space::Shared)?);
        offload.addresses.push(self.pointer(global, Space::Global)?);
        if let Some(barrier) = barrier {
            offload
                .addresses
                .push(self.pointer(barrier, Space::Shared)?);
        }
        for value in values {
            offload.values.push(self.source(value, Type::U32)?);
        }
        self.offload(offload);
        Ok(())
    }

    pub fn mbarrier(&mut self, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        use MBarrierAction::*;
        let name = self.understood(m.take(Some).filter(|_| m.flag("b64")))?;
        let (space, orders) = (m.space(), !m.flag("relaxed"));
        m.one_of(&["release", "acquire"]);
        // A block is a cluster of its own.
        m.one_of(&["cta", "cluster"]);
        let (result, rest) = operands.split_at(self.line().results());
        let [address, rest @ ..] = rest else {
            return self.malformed();
        };
        let (mut values, [zero, one]) = (Vec::new(), [0, 1].map(|number| self.number(number)));
        for value in rest {
            values.push(self.source(value, Type::U32)?);
        }
        let drops = name == "arrive_drop";
        let (action, values) = match (name, result, &values[..]) {
            ("pending_count", [result], []) => {
                let sources = [self.source(address, Type::U64)?, self.number(32)];
                let (high, result) = (
                    self.value("shr.u64", &sources)?,
                    self.result(result, Type::U32)?,
                );
                return self.emit("cvt.u32.u64", result, &[high]);
            }
            ("init", [], [_]) => (Init, values),
            ("inval", [], []) => (Invalidate, values),
            ("expect_tx", [], [_]) => (Expect, values),
            ("complete_tx", [], &[bytes]) => (Expect, vec![self.value("neg.s32", &[bytes])?]),
            ("arrive" | "arrive_drop", _, &[bytes]) if m.flag("expect_tx") => {
                (Arrive { drops }, vec![bytes, one])
            }
            ("arrive" | "arrive_drop", _, [] | [_]) => {
                m.flag("noComplete");
                (
                    Arrive { drops },
                    vec![zero, *values.first().unwrap_or(&one)],
                )
            }
            // A state begins with its phase. After that may come a hint of how long to wait.
            ("test_wait" | "try_wait", [_], &[phase] | &[phase, _]) => {
                m.flag("parity");
                (Test, vec![phase])
            }
            _ => return self.unsupported(),
        };
        let mut offload = Offload {
            addresses: vec![self.pointer(address, space)?],
            values,
            ..self.task(Task::MBarrier { action, orders })
        };
        for result in result {
            let ty = if action == Test {
                Type::PRED
            } else {
                Type::U64
            };
            offload.results.push(self.result(result, ty)?);
        }
        self.offload(offload);
        Ok(())
    }

    /// `elect.sync` picks the lowest of the lanes that come.
    pub fn elect(&mut self, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let ([Arg::List(results), members], true) = (operands, m.flag("sync")) else {
            return self.malformed();
        };
        let [leader, is_leader] = &results[..] else {
            return self.malformed();
        };
        let present = self.new_slot(Width::Narrow, false);
        let ballot = Collective {
            kind: Exchange::Ballot,
            members: self.source(members, Type::U32)?,
            operands: vec![self.constant(1, Type::PRED)],
            result: Some(present),
            flag: None,
            reduce: None,
        };
        self.end(|next| Exit::Collective(Box::new(ballot), next));
        let (leader, is_leader) = (
            self.result(leader, Type::U32)?,
            self.result(is_leader, Type::PRED)?,
        );
        let (reversed, lane) = (self.value("brev.b32", &[present])?, self.lane());
        self.emit("clz.b32", leader, &[reversed])?;
        self.emit("setp.eq.u32", is_leader, &[leader, lane])
    }
}

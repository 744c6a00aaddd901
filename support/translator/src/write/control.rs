//! The instructions that end a block, and the phis of the blocks that they go to.

use super::code::{width, Kind};
use super::function::Writer;
use crate::error::{Error, Result};
use crate::ir::{Block, Op};

/// Writing a register of a phi: its kind, its name, and its new value.
type Move = (Kind, String, String);

impl<'w, 'a> Writer<'w, 'a> {
    pub fn leave(&mut self, op: &Op<'a>, from: &Block<'a>) -> Result<()> {
        match op {
            Op::Jump(to) => self.jump(from, to)?,
            Op::Branch(condition, [yes, no]) => {
                let condition = self.scalar(condition)?;
                if self.has_phis(yes)? {
                    self.jump_if(&condition, false, from, no)?;
                    self.jump(from, yes)?;
                } else {
                    self.jump_if(&condition, true, from, yes)?;
                    self.jump(from, no)?;
                }
            }
            Op::Switch {
                value,
                cases,
                default,
            } => {
                let (opcode, value) = (
                    format!("setp.eq.b{}", width(&value.ty)),
                    self.number(value, false)?,
                );
                for (case, to) in cases {
                    let case = self.number(case, false)?;
                    let matches = self
                        .code
                        .compute(Kind::Predicate, &opcode, &[&value, &case]);
                    self.jump_if(&matches, true, from, to)?;
                }
                self.jump(from, default)?;
            }
            Op::Return(value) => {
                if let Some(value) = value {
                    self.give_result(value)?;
                }
                self.code.emit("ret", &[]);
            }
            _ => self.code.emit("trap", &[]),
        }
        Ok(())
    }

    /// A block, and its label in the PTX.
    fn target(&self, label: &str) -> Result<(&'w Block<'a>, String)> {
        let missing = || Error::new(format!("the LLVM IR has no block `{label}`"));
        let (index, label) = self.blocks.get(label).ok_or_else(missing)?;
        Ok((&self.function.blocks[*index], label.clone()))
    }

    fn has_phis(&self, label: &str) -> Result<bool> {
        let first = self.target(label)?.0.instructions.first();
        Ok(first.is_some_and(|it| matches!(it.op, Op::Phi(_))))
    }

    /// Jumps if the predicate is `wanted`.
    fn jump_if(&mut self, predicate: &str, wanted: bool, from: &Block<'a>, to: &str) -> Result<()> {
        let guard = |wanted| format!("@{}{predicate} bra", if wanted { "" } else { "!" });
        if self.has_phis(to)? {
            let past = self.code.label();
            self.code.emit(&guard(!wanted), &[&past]);
            self.jump(from, to)?;
            self.code.place(&past);
        } else {
            self.code.emit(&guard(wanted), &[&self.target(to)?.1]);
        }
        Ok(())
    }

    fn jump(&mut self, from: &Block<'a>, to: &str) -> Result<()> {
        let (to, label) = self.target(to)?;
        let mut moves = self.phi_moves(from, to)?;
        // They happen all at once, so a register that an earlier one writes is saved first.
        for index in 0..moves.len() {
            let (kind, _, source) = moves[index].clone();
            if moves[..index]
                .iter()
                .any(|(_, written, _)| *written == source)
            {
                moves[index].2 = self.code.register(kind);
                self.code.copy(kind, &moves[index].2, &source);
            }
        }
        for (kind, register, value) in moves {
            self.code.copy(kind, &register, &value);
        }
        self.code.emit("bra", &[&label]);
        Ok(())
    }

    fn phi_moves(&mut self, from: &Block<'a>, to: &Block<'a>) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        for phi in &to.instructions {
            let (Op::Phi(choices), Some(name)) = (&phi.op, phi.result) else {
                break;
            };
            let chosen = choices.iter().find(|(label, _)| *label == from.label);
            let (_, value) =
                chosen.ok_or_else(|| Error::new("a phi of the LLVM IR lacks a value"))?;
            let values = self.scalars_in(self.space_of_local(name, &phi.ty), value)?;
            let kinds = phi.ty.scalars().into_iter().map(|(_, ty)| Kind::of(ty));
            let pairs = self.registers(name, &phi.ty)?.into_iter().zip(values);
            let all = kinds.zip(pairs).map(|(kind, (to, from))| (kind, to, from));
            moves.extend(all.filter(|(_, to, from)| to != from));
        }
        Ok(moves)
    }
}

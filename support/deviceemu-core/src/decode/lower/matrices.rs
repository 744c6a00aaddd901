//! Moving matrices: `ldmatrix`, `stmatrix`, `movmatrix`, and `wmma`'s loads and stores.
//!
//! Each becomes ordinary loads or stores, one for each tile, and so is checked and counted as those
//! are. A tile of 8 by 8 halves is one word for each lane, which is transposed if it has to be.

use super::builder::Lowering;
use super::layout::{shape, Layout, Matrix};
use super::products::{is_wmma_shape, wmma_registers};
use crate::arith::{Element, Modifiers};
use crate::decode::resolve::Arg;
use crate::decode::{
    Access, Action, Class, Collective, Demand, Exchange, Exit, Offload, Op, Pointer, Preset,
    Special, Task,
};
use crate::lanes::Mask;
use crate::ptx::{Result, Type};
use crate::registers::{Slot, Width};

impl Lowering<'_, '_> {
    /// `.sync.aligned`: the whole warp meets first, as at `__syncwarp()`.
    pub fn converge(&mut self, m: &mut Modifiers) -> Result<()> {
        m.flag("aligned");
        self.understood(m.one_of(&["sync"]))?;
        let collective = Collective {
            kind: Exchange::Sync,
            members: self.constant(Mask::MAX.into(), Type::U32),
            operands: Vec::new(),
            result: None,
            flag: None,
            reduce: None,
        };
        self.end(|next| Exit::Collective(Box::new(collective), next));
        Ok(())
    }

    /// `ldmatrix`, `stmatrix` and `movmatrix`.
    pub fn move_matrices(&mut self, name: &str, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        self.understood(m.one_of(&["m8n8"]).and(m.one_of(&["b16"])))?;
        let (space, transposes) = (m.space(), m.flag("trans"));
        let count = m.take(|part| ["x1", "x2", "x4"].iter().position(|&one| one == part));
        let count = 1 << count.unwrap_or(0);
        self.converge(m)?;
        let (address, list, loads) = match (name, operands) {
            ("movmatrix", [result, source]) if transposes => {
                let (to, from) = (self.words(result, 1, true)?, self.words(source, 1, false)?);
                self.transpose(to[0], from[0]);
                return Ok(());
            }
            ("ldmatrix", [list, address]) => (address, list, true),
            ("stmatrix", [address, list]) => (address, list, false),
            _ => return self.malformed(),
        };
        let (rows, slots) = (
            self.pointer(address, space)?,
            self.words(list, count, loads)?,
        );
        let bases = Vec::from_iter((0..count).map(|_| self.new_slot(rows.base.width, true)));

        self.offload(Offload {
            addresses: vec![rows],
            results: bases.clone(),
            ..self.task(Task::Rows)
        });
        for (base, slot) in bases.into_iter().zip(slots) {
            self.move_tile(Pointer { base, ..rows }, &[slot], loads, transposes);
        }
        Ok(())
    }

    fn transpose(&mut self, result: Slot, source: Slot) {
        self.offload(Offload {
            data: vec![source],
            results: vec![result],
            ..self.task(Task::Transpose)
        });
    }

    /// Loads or stores each lane's neighbouring words. Only a single word can be transposed.
    fn move_tile(&mut self, at: Pointer, slots: &[Slot], loads: bool, transposes: bool) {
        let mut moved = slots.to_vec();
        if transposes {
            moved = vec![self.temporary(Type::U32)];
        }
        let (class, action) = if loads {
            let used = moved.iter().map(|&slot| (Some(slot), Demand::Used));
            (Class::Read, Action::Load(used.collect()))
        } else {
            (Class::Write, Action::Store(moved.clone()))
        };
        if transposes && !loads {
            self.transpose(moved[0], slots[0]);
        }
        self.push(Op::Access(Box::new(Access {
            site: self.line().site,
            space: at.space,
            base: at.base,
            offset: at.offset,
            ty: Type::U32,
            class,
            ordering: Default::default(),
            role: Default::default(),
            action,
        })));
        if transposes && loads {
            self.transpose(slots[0], moved[0]);
        }
    }

    /// `wmma.load` and `wmma.store`.
    pub fn move_fragment(&mut self, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let (loads, space) = (m.one_of(&["load", "store"]) == Some("load"), m.space());
        let matrix = match self.understood(m.one_of(&["a", "b", "c", "d"]))? {
            "a" => Matrix::A,
            "b" => Matrix::B,
            _ => Matrix::Sums,
        };
        let form = m.take(shape).zip(m.take(Element::named));
        let (shape, element) = self.understood(form.filter(|&(s, e)| is_wmma_shape(s, e)))?;
        let layout = Layout::of(matrix, shape, element);
        // Whether it is the elements of a line that are neighbours in memory.
        let is_along = (self.understood(m.one_of(&["row", "col"]))? == "col") == layout.by_columns;
        let (list, address, stride) = match operands {
            [list, address, stride @ ..] if loads => (list, address, stride.first()),
            [address, list, stride @ ..] => (list, address, stride.first()),
            _ => return self.malformed(),
        };
        self.converge(m)?;
        let slots = self.words(list, wmma_registers(matrix, &layout), loads)?;
        let stride = match stride {
            Some(stride) => self.source(stride, Type::U32)?,
            None => self.number(if is_along {
                layout.length
            } else {
                layout.lines
            }),
        };
        let bytes = self.number(element.bytes());
        let pitch = self.value("mul.lo.u32", &[stride, bytes])?;
        let mut start = self.pointer(address, space)?;
        self.offload(Offload {
            addresses: vec![start],
            values: vec![pitch],
            ..self.task(Task::CheckTile)
        });
        if start.base.width != Width::Wide {
            start.base = self.value("cvt.u64.u32", &[start.base])?;
        }
        let (needed, repeats) = slots.split_at(layout.registers());
        self.move_tiles(&layout, needed, (start, pitch), loads, is_along)?;
        (repeats.iter().zip(needed.iter().cycle())).try_for_each(|(&to, &from)| self.copy(to, from))
    }

    fn move_tiles(
        &mut self,
        layout: &Layout,
        slots: &[Slot],
        (start, pitch): (Pointer, Slot),
        loads: bool,
        is_along: bool,
    ) -> Result<()> {
        let (bytes, lane) = (layout.element.bytes(), self.lane());
        let [two, three, neighbours, size] =
            [2, 3, layout.neighbours, bytes].map(|number| self.number(number));
        let (line, quarter) = (
            self.value("shr.u32", &[lane, two])?,
            self.value("and.b32", &[lane, three])?,
        );
        let along = self.value("mul.lo.u32", &[quarter, neighbours])?;
        // Halves are always moved in pairs that are neighbours in memory. Words go where they belong.
        let is_scattered = !is_along && bytes == 4;
        let [outer, inner] = if is_scattered {
            [along, line]
        } else {
            [line, along]
        };
        let own = self.value("mad.wide.u32", &[outer, pitch, start.base])?;
        let own = self.value("mad.wide.u32", &[inner, size, own])?;

        let each = layout.neighbours * bytes / 4;
        for (tile, slots) in slots.chunks(each).enumerate() {
            let [line, along] = layout.tile(tile);
            let [outer, inner] = if is_along {
                [line, along]
            } else {
                [along, line]
            };
            for (index, slots) in slots
                .chunks(if is_scattered { 1 } else { each })
                .enumerate()
            {
                let outer = self.number(outer + index);
                let at = Pointer {
                    space: start.space,
                    base: self.value("mad.wide.u32", &[outer, pitch, own])?,
                    offset: start.offset.wrapping_add((inner * bytes) as i64),
                };
                self.move_tile(at, slots, loads, !is_along && bytes == 2);
            }
        }
        Ok(())
    }

    pub fn number(&mut self, number: usize) -> Slot {
        self.constant(number as u64, Type::U32)
    }

    pub fn lane(&mut self) -> Slot {
        self.preset(Preset::Special(Special::Lane), Type::U32)
    }
}

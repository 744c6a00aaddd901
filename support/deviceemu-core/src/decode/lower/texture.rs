//! Reading a texture, and finding a place in a surface.

use super::builder::Lowering;
use crate::arith::Modifiers;
use crate::decode::resolve::Arg;
use crate::decode::{Fetch, Op, Sample};
use crate::memory::Boundary;
use crate::ptx::{Result, Type};

impl Lowering<'_, '_> {
    /// `tex` and `tld4`.
    pub fn texture(&mut self, name: &str, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let (is_cube, is_vector) = (
            self.line().has("cube") || self.line().has("acube"),
            m.flag("v4"),
        );
        let types = m
            .ty()
            .zip(m.ty())
            .filter(|(a, b)| is_vector && a.bits == 32 && b.bits == 32);
        let (ty, coordinate) = self.understood(types)?;
        let channel = m.take(|part| ["r", "g", "b", "a"].iter().position(|&one| one == part));
        let fetch = match (name, channel) {
            ("tld4", Some(channel)) if !is_cube => Fetch::Gather(channel),
            ("tex", None) if is_cube => Fetch::Cube,
            ("tex", None) if coordinate.is_integer() => Fetch::ByIndex,
            ("tex", None) => Fetch::Filtered,
            _ => return self.unsupported(),
        };
        self.sample(m, operands, fetch, coordinate, &[ty; 4])
    }

    /// The first part of a `suld` or a `sust`: see `decode/surfaces.rs`.
    pub fn surface_address(&mut self, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let boundary = match self.understood(m.one_of(&["trap", "clamp", "zero"]))? {
            "trap" => Boundary::Trap,
            "clamp" => Boundary::Clamp,
            _ => Boundary::Zero,
        };
        let bytes = self.understood(m.take(|part| part.parse().ok().filter(|&bytes| bytes > 0)))?;
        let fetch = Fetch::Address(bytes, boundary);
        self.sample(m, operands, fetch, Type::S32, &[Type::U64, Type::PRED])
    }

    fn sample(
        &mut self,
        m: &mut Modifiers,
        operands: &[Arg],
        fetch: Fetch,
        coordinate: Type,
        types: &[Type],
    ) -> Result<()> {
        let geometry =
            self.understood(m.one_of(&["1d", "2d", "3d", "cube", "a1d", "a2d", "acube"]))?;
        let count = match geometry {
            "1d" => 1,
            "2d" | "a1d" => 2,
            "acube" => 4,
            _ => 3,
        };
        let [Arg::List(results), Arg::Address(texture, _, coordinates)] = operands else {
            return self.unsupported();
        };
        self.understood(
            (results.len() == types.len() && coordinates.len() >= count).then_some(()),
        )?;
        let mut sample = Sample {
            site: self.line().site,
            texture: self.source(texture, Type::U64)?,
            coordinates: Vec::new(),
            is_layered: geometry.starts_with('a'),
            fetch,
            results: vec![None; 4],
        };
        for (index, arg) in coordinates[..count].iter().enumerate() {
            let is_layer = sample.is_layered && index == 0;
            sample
                .coordinates
                .push(self.source(arg, if is_layer { Type::U32 } else { coordinate })?);
        }
        for (index, arg) in results.iter().enumerate() {
            sample.results[index] = self.result_if_read(arg, types[index])?;
        }
        self.push(Op::Sample(Box::new(sample)));
        Ok(())
    }
}

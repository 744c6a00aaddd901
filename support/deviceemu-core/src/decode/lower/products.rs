//! `mma`, `wmma.mma` and `wgmma`.

use super::builder::Lowering;
use super::layout::{shape, Layout, Matrix};
use crate::arith::{Element, Modifiers, Product};
use crate::decode::resolve::Arg;
use crate::decode::{AsyncWork, Barrier, Exit, Factor, Fragment, Multiply, Offload, Task};
use crate::ptx::{Result, Type};
use crate::registers::Slot;
use Element::*;

/// Whether `wmma` has this shape for these factors.
pub fn is_wmma_shape(shape: [usize; 3], element: Element) -> bool {
    match shape {
        [16, 16, 8] => matches!(element, Tf32 | F32),
        [16, 16, 16] | [32, 8, 16] | [8, 32, 16] => element != Tf32,
        _ => false,
    }
}

/// How many registers `wmma` gives a matrix. A or B of `f16` has eight, however few it needs.
pub fn wmma_registers(matrix: Matrix, layout: &Layout) -> usize {
    match (matrix, layout.element) {
        (Matrix::A | Matrix::B, F16) => 8,
        _ => layout.registers(),
    }
}

fn elements(m: &mut Modifiers) -> Vec<Element> {
    std::iter::from_fn(|| m.take(Element::named)).collect()
}

/// `None` unless tensor cores add products of these `factors` into these `sums`, C's and D's.
fn product([m, n, k]: [usize; 3], factors: Element, sums: [Element; 2]) -> Option<Product> {
    let fits = |sum: &Element| *sum == F32 || (*sum, factors) == (F16, F16);
    (factors != F32 && sums.iter().all(fits)).then_some(Product {
        m,
        n,
        k,
        run: k,
        factors,
        addend: sums[0],
        result: sums[1],
    })
}

impl Lowering<'_, '_> {
    /// The slots of a list that must have `count` registers of 32 bits.
    pub fn words(&mut self, list: &Arg, count: usize, are_results: bool) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        for arg in list.elements() {
            slots.push(match are_results {
                true => self.result(arg, Type::U32)?,
                false => self.source(arg, Type::U32)?,
            });
        }
        let is_word = |slot: &Slot| slot.width == crate::registers::Width::Narrow;
        match slots.len() == count && slots.iter().all(is_word) {
            true => Ok(slots),
            false => self.malformed(),
        }
    }

    /// The matrix in a `list` of registers. Its `index` is among D, A, B and C.
    fn fragment(&mut self, product: &Product, index: usize, list: &Arg) -> Result<Fragment> {
        let (matrix, element) = [
            (Matrix::Sums, product.result),
            (Matrix::A, product.factors),
            (Matrix::B, product.factors),
            (Matrix::Sums, product.addend),
        ][index];
        let layout = Layout::of(matrix, [product.m, product.n, product.k], element);
        let count = match self.line().name() {
            "wmma" => wmma_registers(matrix, &layout),
            _ => layout.registers(),
        };
        Ok(layout.fragment(self.words(list, count, index == 0)?))
    }

    /// `mma` and `wmma.mma`.
    pub fn warp_product(&mut self, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let (is_wmma, shape) = (m.flag("mma"), self.understood(m.take(shape))?);
        let orders = [(); 2].map(|()| m.one_of(&["row", "col"]));
        let product = match elements(m)[..] {
            [d, c] if is_wmma => product(shape, F16, [c, d]),
            [d, a, b, c] if a == b => product(shape, a, [c, d]),
            _ => None,
        };
        let mut product = self.understood(product.filter(|it| match is_wmma {
            true => is_wmma_shape(shape, it.factors),
            false => {
                matches!((it.m, it.n, it.k * it.factors.bytes()), (16, 8, 16 | 32))
                    && orders == [Some("row"), Some("col")]
            }
        }))?;
        if is_wmma && product.factors == Tf32 {
            product.run /= 2;
        }
        self.converge(m)?;
        self.understood(m.is_empty().then_some(()))?;
        let [d, a, b, c] = operands else {
            return self.malformed();
        };
        let multiply = Multiply {
            product,
            result: self.fragment(&product, 0, d)?,
            factors: [
                Factor::Registers(self.fragment(&product, 1, a)?),
                Factor::Registers(self.fragment(&product, 2, b)?),
            ],
            addend: self.fragment(&product, 3, c)?,
            scales: None,
        };
        self.multiply(multiply);
        Ok(())
    }

    fn multiply(&mut self, multiply: Multiply) {
        let mut values = Vec::from_iter(multiply.scales.map(|(adds, _)| adds));
        let mut data = multiply.addend.slots.clone();
        for factor in &multiply.factors {
            match factor {
                Factor::Registers(fragment) => data.extend(&fragment.slots),
                Factor::Shared { descriptor, .. } => values.push(*descriptor),
            }
        }
        self.offload(Offload {
            values,
            data,
            results: multiply.result.slots.clone(),
            ..self.task(Task::Multiply(Box::new(multiply)))
        });
    }

    /// `wgmma`, in all its forms.
    pub fn warpgroup(&mut self, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let form = m.one_of(&["mma_async", "fence", "commit_group", "wait_group"]);
        match self.understood(form)? {
            "mma_async" => self.warpgroup_product(m, operands),
            "fence" => self.converge(m),
            "commit_group" => {
                self.converge(m)?;
                self.offload(self.task(Task::Commit(AsyncWork::Product)));
                Ok(())
            }
            _ => {
                self.converge(m)?;
                // Each warp does its own quarter, so none may say that it is done before the last has.
                let barrier = Barrier {
                    number: self.constant(0, Type::U32),
                    threads: Some(self.constant(128, Type::U32)),
                    waits: true,
                    aligned: true,
                    is_warpgroups: true,
                    tally: None,
                };
                self.end(|next| Exit::Barrier(barrier, next));
                self.wait_group(AsyncWork::Product, operands)
            }
        }
    }

    fn warpgroup_product(&mut self, m: &mut Modifiers, operands: &[Arg]) -> Result<()> {
        let product = match (m.take(shape), &elements(m)[..]) {
            (Some([64, n @ 8..=256, k @ (8 | 16)]), &[d, a, b]) if a == b && n % 8 == 0 => {
                product([16, n, k], a, [d; 2]).filter(|_| k * a.bytes() == 32)
            }
            _ => None,
        };
        let product = self.understood(product.filter(|_| !m.flag("sp")))?;
        // `resolve` has repeated D at the end, as C.
        let [d, a, b, adds, a_scale, b_scale, transposes @ .., c] = operands else {
            return self.malformed();
        };
        let has_a = matches!(a, Arg::List(_));
        let count = if product.factors == Tf32 {
            0
        } else {
            2 - usize::from(has_a)
        };
        if transposes.len() != count {
            return self.malformed();
        }
        self.converge(m)?;
        let mut transposes = transposes.iter();
        let mut shared = |this: &mut Self, descriptor| {
            let transpose = transposes.next().map_or(Ok(0), |arg| this.literal(arg))?;
            Ok(Factor::Shared {
                descriptor: this.source(descriptor, Type::U64)?,
                is_transposed: transpose != 0,
            })
        };
        let a = match has_a {
            true => Factor::Registers(self.fragment(&product, 1, a)?),
            false => shared(self, a)?,
        };
        let negates = self.literal(a_scale)? != self.literal(b_scale)?;
        let multiply = Multiply {
            product,
            factors: [a, shared(self, b)?],
            result: self.fragment(&product, 0, d)?,
            addend: self.fragment(&product, 3, c)?,
            scales: Some((self.source(adds, Type::PRED)?, negates)),
        };
        self.multiply(multiply);
        // What follows may have to be run with care, which is decided for a whole basic block.
        self.end(Exit::Jump);
        Ok(())
    }
}

//! One case of a kernel that multiplies two matrices, and takes `a`, `b`, `c`, `m`, `n` and `k`.

use anyhow::Result;

use crate::compare::same_picture;
use crate::launch::Shape;
use crate::Lab;

pub struct Product {
    pub kernel: &'static str,
    /// The width and height of a block, in threads, and of the part of C that it works out.
    pub block: (u32, u32),
    pub tile: (u32, u32),
    /// Whether `b` holds a row for each column of C.
    pub b_is_transposed: bool,
}

impl Product {
    /// Tries `[m, n, k]` for each of `sizes`, in turn.
    pub fn check(&self, lab: &mut Lab, sizes: &[[u32; 3]]) -> Result<()> {
        // Each input is part of many results. An exercise's limits say how often it may be loaded.
        lab.sharing.readers = f64::INFINITY;
        sizes.iter().try_for_each(|&size| self.case(lab, size))
    }

    fn case(&self, lab: &mut Lab, [m, n, k]: [u32; 3]) -> Result<()> {
        let shape = Shape {
            block: self.block,
            ..Shape::cover(n, m, self.tile)
        };
        lab.case(format!("m = {m}, n = {n} and k = {k}, with {shape}"))?;
        let [a, b] = [m * k, k * n].map(|len| lab.floats(len as usize, -99..=99));
        let (on_a, on_b) = (lab.upload(&a)?, lab.upload(&b)?);
        let c = lab.output::<f32>((m * n) as usize)?;
        lab.launch(self.kernel, shape, &[&on_a, &on_b, &c, &m, &n, &k])?;

        let (down, across) = if self.b_is_transposed { (1, k) } else { (n, 1) };
        let term = |at: u32, i: u32| {
            a[(at / n * k + i) as usize] * b[(i * down + at % n * across) as usize]
        };
        let expected = (0..m * n).map(|at| (0..k).map(|i| term(at, i)).sum());
        same_picture("c", n, &lab.download(&c)?, &Vec::from_iter(expected))
    }
}

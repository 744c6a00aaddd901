use anyhow::Result;

use crate::{compare::near, launch::Shape, scores, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    for (case, (n, shape)) in Shape::any_grid().into_iter().enumerate() {
        let parts = [2, 3, 5, 1, 9][case % 5];
        lab.case(format!("parts = {parts} and n = {n}, with {shape}"))?;
        let rows = scores::rows(lab, n, parts, case > 0);
        let tops = Vec::from_iter((0..parts * n).map(|i| rows[i % n * parts + i / n]));
        let [sums, mixes] = [1..=9, -99..=99].map(|range| {
            let numbers = lab.floats(parts * n, range).into_iter().zip(&tops);
            Vec::from_iter(numbers.map(|(x, top)| if top.is_finite() { x } else { 0.0 }))
        });
        let on = [lab.upload(&tops)?, lab.upload(&sums)?, lab.upload(&mixes)?];
        let (out, sizes) = (lab.output::<f32>(n)?, [parts as u32, n as u32]);
        lab.launch(
            "merge",
            shape,
            &[&on[0], &on[1], &on[2], &out, &sizes[0], &sizes[1]],
        )?;

        let merged = |(query, tops): (usize, &[f32])| {
            let total = |of: &[f32]| scores::weigh(tops, |part| of[part * n + query]).1;
            total(&mixes) / total(&sums)
        };
        let expected = Vec::from_iter(rows.chunks(parts).enumerate().map(merged));
        near("out", &lab.download(&out)?, &expected, 1e-3)?;
    }
    Ok(())
}

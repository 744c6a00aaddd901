use anyhow::Result;

use crate::{compare::near, launch::Shape, scores, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    // The limit is for the last of these.
    for (case, (rows, n)) in scores::SIZES.into_iter().enumerate() {
        lab.case(format!("{rows} rows, with n = {n}"))?;
        let scores = scores::rows(lab, rows, n, case > 1);
        let values = lab.floats(rows * n, -99..=99);
        let (on_scores, on_values) = (lab.upload(&scores)?, lab.upload(&values)?);
        let (out, shape) = (lab.output::<f32>(rows)?, Shape::line(rows as u32, 32));
        lab.launch(
            "attend",
            shape,
            &[&on_scores, &on_values, &out, &(n as u32)],
        )?;

        let attend = |(scores, values): (&[f32], &[f32])| {
            scores::weigh(scores, |i| values[i]).1 / scores::weigh(scores, |_| 1.0).1
        };
        let expected = Vec::from_iter(scores.chunks(n).zip(values.chunks(n)).map(attend));
        near("out", &lab.download(&out)?, &expected, 1e-3)?;
    }
    Ok(())
}

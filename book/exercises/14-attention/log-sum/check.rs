use anyhow::Result;

use crate::{compare::near, launch::Shape, scores, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    for (case, (rows, n)) in scores::SIZES.into_iter().enumerate() {
        lab.case(format!("{rows} rows, with n = {n}"))?;
        let scores = scores::rows(lab, rows, n, case > 1);
        let (on_device, out) = (lab.upload(&scores)?, lab.output::<f32>(rows)?);
        let shape = Shape::line(rows as u32, 32);
        lab.launch("log_sum", shape, &[&on_device, &out, &(n as u32)])?;

        let log_sum = |row| {
            let (top, sum) = scores::weigh(row, |_| 1.0);
            top + sum.ln()
        };
        let expected = Vec::from_iter(scores.chunks(n).map(log_sum));
        near("out", &lab.download(&out)?, &expected, 1e-3)?;
    }
    Ok(())
}

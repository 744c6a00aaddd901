use anyhow::Result;

use crate::{compare::same_value, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    // Each case lists the tokens that have the highest logit.
    let anywhere = lab.words(1, 0..=50256)[0];
    let cases: [(u32, f32, &[u32]); 7] = [
        (5, -80.0, &[3]),
        (1, 7.0, &[0]),
        (8, 7.0, &[1, 2]),
        (600, -80.0, &[5, 256, 261]),
        (257, -1e30, &[256]),
        (3000, 1e30, &[2999]),
        (50257, -80.0, &[anywhere]),
    ];
    for (n, top, winners) in cases {
        let tie = if winners.len() > 1 { ", and a tie" } else { "" };
        lab.case(format!("n = {n}, with {top:e} the highest logit{tie}"))?;
        let below = lab.floats(n as usize, 1..=99);
        let mut logits = Vec::from_iter(below.iter().map(|steps| top - steps * top.abs() / 8.0));
        for &winner in winners {
            logits[winner as usize] = top;
        }
        let (logits, token) = (lab.upload(&logits)?, lab.output::<u32>(1)?);
        lab.launch("greedy", Shape::line(1, 256), &[&logits, &token, &n])?;
        same_value("token", lab.download(&token)?[0], winners[0])?;
    }
    Ok(())
}

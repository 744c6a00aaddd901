use anyhow::Result;

use crate::{compare::same, launch::Shape, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    // The first has no second block, and the next no second thread, so that the mistakes are
    // found one at a time.
    for (blocks, threads) in [
        (1, 64),
        (2, 1),
        (3, 4),
        (50, 7),
        (5, 100),
        (3, 1024),
        (16, 256),
    ] {
        tiles(lab, Shape::line(blocks, threads), 1)?;
    }
    // The emulator starts blocks in order, so only here is a ticket not the block's index.
    tiles(lab, Shape::line(3, 64), 2)
}

fn tiles(lab: &mut Lab, shape: Shape, launches: u32) -> Result<()> {
    match launches {
        1 => lab.case(shape)?,
        _ => lab.case(format!("{launches} launches of {shape}"))?,
    }
    let blocks = launches * shape.grid.0;
    let (tiles, size) = (blocks as usize, shape.block.0 as usize);
    let (mut within, mut expected) = (Vec::new(), Vec::new());
    let (mut totals, mut before) = (Vec::new(), 0);
    for _ in 0..tiles {
        let mut sum = 0;
        for value in lab.words(size, 1..=99) {
            sum += value;
            within.push(sum);
            expected.push(before + sum);
        }
        before += sum;
        totals.push(before);
    }
    let (sums, running) = (lab.upload(&within)?, lab.output::<u32>(tiles)?);
    let (tickets, ready) = (lab.upload(&[0u32])?, lab.upload(&vec![0u32; tiles])?);
    for _ in 0..launches {
        lab.launch("chain", shape, &[&sums, &tickets, &ready, &running])?;
    }
    same("sums", &lab.download(&sums)?, &expected)?;
    same("running", &lab.download(&running)?, &totals)?;
    same("tickets", &lab.download(&tickets)?, &[blocks])
}

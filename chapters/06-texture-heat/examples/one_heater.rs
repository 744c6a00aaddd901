//! Two steps of a small plate, with one heater.

use anyhow::Result;
use book_lab::{Choice, Device};
use chapter_06_texture_heat::global::Global;
use chapter_06_texture_heat::{reference, Plate, Simulation};

fn main() -> Result<()> {
    let stream = Device::open(Choice::Auto)?.ctx.default_stream();
    let mut plate = Plate {
        width: 7,
        height: 4,
        cells: vec![10.0; 7 * 4],
    };
    plate.cells[7 + 3] = -60.0;

    let mut simulation = Global::new(&stream, &plate, (16, 16))?;
    for step in 1..=2 {
        simulation.advance(1)?;
        let cells = simulation.plate().download()?;
        println!("after step {step}:");
        cells.chunks(7).for_each(|row| println!("{row:3.0?}"));
        assert_eq!(cells, reference(&plate, step).cells);
    }
    Ok(())
}

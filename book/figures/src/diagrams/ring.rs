//! The stages of the Hopper kernel, between its producer and its consumers.

use crate::draw::{Drawing, Figure};

pub fn figure() -> Figure {
    let mut d = Drawing::default();
    let producer = "producer: one thread\nwaits for empty, and starts the copies";
    d.cell("tint blue", (40.0, 2.0), (280.0, 40.0), producer);
    let states = [
        ("tint green", "being read"),
        ("tint", "full"),
        ("tint blue", "filling"),
        ("tint blue", "filling"),
    ];
    for (i, (look, state)) in states.into_iter().enumerate() {
        let (corner, text) = ((2.0 + 91.0 * i as f64, 78.0), format!("stage {i}\n{state}"));
        d.cell(look, corner, (83.0, 44.0), text);
    }
    for x in [225.0, 305.0] {
        d.arrow("blue", (x, 42.0), (x, 78.0));
    }
    d.text("end small", (216.0, 60.0), "tensor copies");
    d.arrow("green", (55.0, 122.0), (55.0, 158.0));
    d.text("start small", (64.0, 140.0), "wgmma");
    let consumers = "consumers: two warpgroups\nwait for full, multiply, and arrive at empty";
    d.cell("tint green", (40.0, 158.0), (280.0, 40.0), consumers);
    let alt = "Four stages in a row. The producer is filling two, one is full, and the consumers \
               are reading the other.";
    let caption = "One moment in a block. Both sides go round the four stages in order, and each \
                   stage has its own two mbarriers, `full` and `empty`.";
    Figure::still(d, 202.0, alt, caption)
}

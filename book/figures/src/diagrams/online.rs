//! An online softmax of a few scores, step by step.

use crate::draw::{Drawing, Figure, Frame, Interactive, Picture, Scene};

const SCORES: [f64; 6] = [1.0, 0.0, 2.0, 1.5, 3.0, 2.0];

pub fn figure() -> Figure {
    let (mut top, mut sum, mut frames) = (f64::MIN, 0.0, Vec::new());
    for (step, &score) in SCORES.iter().enumerate() {
        let (old_top, old_sum) = (top, sum);
        top = top.max(score);
        let (shrink, term) = ((old_top - top).exp(), (score - top).exp());
        sum = sum * shrink + term;
        let says = match step {
            0 => "The first score is the top so far, so its term is 1.".into(),
            _ if top == old_top => format!("The top stays at {top}. The sum gains {term:.2}."),
            _ => format!(
                "The top rises to {top}, so every earlier term shrinks by the same factor: \
                 {old_sum:.2} × {shrink:.2} + 1 = {sum:.2}."
            ),
        };

        let mut drawing = Drawing::default();
        for (i, &each) in SCORES.iter().enumerate() {
            let (x, hue) = (
                62.0 + 49.0 * i as f64,
                ["blue", "orange"][usize::from(i == step)],
            );
            let look = if i > step {
                "faint"
            } else {
                &format!("tint {hue}")
            };
            drawing.cell(look, (x, 160.0), (42.0, 26.0), each);
            if i <= step {
                let bar = |top: f64| 100.0 * (each - top).exp();
                if i < step && top > old_top {
                    drawing.rect("dashed", (x, 152.0 - bar(old_top)), (42.0, bar(old_top)));
                }
                drawing.rect(
                    &format!("half {hue}"),
                    (x, 152.0 - bar(top)),
                    (42.0, bar(top)),
                );
                let term = format!("{:.2}", (each - top).exp());
                drawing.text("small", (x + 21.0, 142.0 - bar(top)), term);
            }
        }
        drawing.text("end", (54.0, 173.0), "score");
        drawing.text("end", (54.0, 142.0), "term");
        drawing.text(
            "bold",
            (205.0, 12.0),
            format!("top = {top}, sum = {sum:.2}"),
        );
        frames.push(Frame { drawing, says });
    }
    let values = Vec::new();
    Figure {
        picture: Picture::Interactive(Interactive {
            controls: Vec::new(),
            scenes: vec![Scene { values, frames }],
        }),
        height: 194.0,
        alt: "A bar for each score so far. When a higher score arrives, all the bars shrink."
            .into(),
        caption: "An online softmax of six scores. Each bar is `exp(score - top)`. The kernel \
                  keeps no bars, but only `top` and `sum`."
            .into(),
    }
}

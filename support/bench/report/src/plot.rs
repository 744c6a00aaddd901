//! A job's speeds as bars.

use crate::record::{Comparison, Job, Timing};
use book_svg::{Drawing, WIDTH};

const ROW: f64 = 22.0;
const BAR: f64 = 14.0;
/// The room for the heading above the bars, for the scale below them, and to their right.
const MARGIN: f64 = 24.0;
/// The room for one letter of a bar's name.
const LETTER: f64 = 7.0;

const OURS: &str = "solid blue";
const PEER: &str = "solid orange";
const PLAIN: &str = "bar";
const CEILING: &str = "wire";

/// The plot as one block of HTML: a bar for each variant, and a last one for the ceiling.
pub fn html(job: &Job, ceiling: &Timing, comparison: Option<&Comparison>) -> String {
    let look = |row: &Timing| match comparison {
        Some(pair) if pair.ours == row.name => OURS,
        Some(pair) if pair.peer == row.name => PEER,
        _ => PLAIN,
    };
    let bar = |row: &Timing, look| Bar {
        name: row.name.clone(),
        share: ceiling.ms / row.ms,
        look,
    };
    let variants = job.variants.iter().map(|row| bar(row, look(row)));
    let bars: Vec<Bar> = variants.chain([bar(ceiling, CEILING)]).collect();
    let svg = draw(&bars).svg(bottom(&bars) + MARGIN, &description(job, ceiling));
    format!("<figure class=\"plot\">\n{svg}</figure>\n")
}

struct Bar {
    name: String,
    /// Its speed over the ceiling's, which may be more than 1.
    share: f64,
    look: &'static str,
}

fn bottom(bars: &[Bar]) -> f64 {
    MARGIN + ROW * bars.len() as f64
}

fn draw(bars: &[Bar]) -> Drawing {
    let letters = bars.iter().map(|bar| bar.name.chars().count()).max();
    let left = (LETTER * (letters.unwrap_or(0) + 2) as f64).min(WIDTH / 2.0);
    let best = bars.iter().map(|bar| bar.share).fold(1.0, f64::max);
    let length = |share: f64| (WIDTH - left - MARGIN) * share / best;

    let mut drawing = Drawing::default();
    drawing.text("", (WIDTH / 2.0, 9.0), "Speed, as a share of the ceiling");
    for (share, look) in [(0.0, "rule"), (0.5, "rule minor"), (1.0, "rule")] {
        let (x, y) = (left + length(share), bottom(bars));
        drawing.line(look, (x, MARGIN), (x, y));
        drawing.text("", (x, y + MARGIN / 2.0), format!("{}%", 100.0 * share));
    }
    for (index, bar) in bars.iter().enumerate() {
        let middle = MARGIN + ROW * (index as f64 + 0.5);
        drawing.text("end", (left - 6.0, middle), &bar.name);
        // The slowest still gets a sliver.
        let size = (length(bar.share).max(1.0), BAR);
        drawing.rect(bar.look, (left, middle - BAR / 2.0), size);
    }
    drawing
}

/// What the plot shows, for a reader who cannot see it.
fn description(job: &Job, ceiling: &Timing) -> String {
    let mut ranked: Vec<_> = job.variants.iter().collect();
    ranked.sort_by(|a, b| a.ms.total_cmp(&b.ms));
    let ranked: Vec<_> = ranked.iter().map(|row| &*row.name).collect();
    format!(
        "Bar chart of the table above. {}. From fastest to slowest: {}. The ceiling is {}.",
        job.title,
        ranked.join("; "),
        ceiling.name
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timing(name: &str, ms: f64) -> Timing {
        Timing {
            name: name.into(),
            ms,
            min_ms: ms,
            max_ms: ms,
            runs: 3,
        }
    }

    fn plot(title: &str, variants: &[(&str, f64)], ceiling: &str) -> String {
        let job = Job {
            id: "a".into(),
            title: title.into(),
            driver: "580".into(),
            bytes: 0,
            operations: None,
            variants: variants.iter().map(|&(n, ms)| timing(n, ms)).collect(),
        };
        let pair = Comparison {
            id: "a".into(),
            ours: "tuned".into(),
            ours_ms: 1.0,
            peer: "CUB".into(),
            peer_ms: 4.0,
        };
        html(&job, &timing(ceiling, 2.0), Some(&pair))
    }

    #[test]
    fn bars_are_to_scale_and_one_that_passes_the_ceiling_still_fits() {
        let svg = plot("A", &[("slow", 1e9), ("tuned", 1.0), ("CUB", 4.0)], "read");
        let bars: Vec<_> = svg.lines().filter(|l| l.starts_with("<rect")).collect();
        let expected = [
            (PLAIN, 28, 1.0),
            (OURS, 50, 287.0),
            (PEER, 72, 71.8),
            (CEILING, 94, 143.5),
        ];
        let expected = expected.map(|(look, y, width)| {
            format!("<rect class='{look}' x='49' y='{y}' width='{width}' height='14'/>")
        });
        assert_eq!(bars, expected);
        assert!(svg.contains("slowest: tuned; CUB; slow. The ceiling is read."));
    }

    #[test]
    fn a_records_text_stays_text() {
        let text = "\"><script>\n\n{{#include x}}";
        let (hostile, plain) = (plot(text, &[(text, 1.0)], text), plot("", &[("", 1.0)], ""));
        for mark in ['<', '>', '"', '\n', '{'] {
            let count = |svg: &str| svg.matches(mark).count();
            assert_eq!(count(&hostile), count(&plain), "{mark}");
        }
    }
}

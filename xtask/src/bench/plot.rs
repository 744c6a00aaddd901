//! A job's speeds as bars.
//!
//! The SVG goes into the page itself, and not into a file, so that it takes the theme's colour.

use super::record::{Comparison, Job, Timing};
use crate::escape::escape;

/// About a phone's width, so that the text is never shrunk by much.
const WIDTH: f64 = 360.0;
const ROW: usize = 22;
/// The room for the heading above the bars, and for the scale below them.
const MARGIN: usize = 24;
const LETTER: f64 = 7.0;
const OURS: &str = r##"fill="#3b82d6""##;
const PEER: &str = r##"fill="#d9822b""##;
const PLAIN: &str = r#"fill-opacity="0.4""#;
const CEILING: &str = r#"fill="none" stroke="currentColor""#;

/// One block of HTML. It has no empty line, since Markdown would resume there.
pub fn svg(job: &Job, ceiling: &Timing, comparison: Option<&Comparison>) -> String {
    let rows: Vec<_> = job.variants.iter().chain([ceiling]).collect();
    let share = |row: &Timing| ceiling.ms / row.ms;
    let best = rows.iter().map(|row| share(row)).fold(1.0, f64::max);
    let letters = rows.iter().map(|row| row.name.chars().count()).max();
    let left = (LETTER * letters.unwrap_or(0) as f64 + 14.0).min(WIDTH / 2.0);
    let length = |share: f64| (WIDTH - left - 24.0) * share / best;
    let bottom = MARGIN + ROW * rows.len();

    let mut ranked: Vec<_> = job.variants.iter().collect();
    ranked.sort_by(|a, b| a.ms.total_cmp(&b.ms));
    let ranked: Vec<_> = ranked.iter().map(|row| &*row.name).collect();
    let alt = escape(&format!(
        "Bar chart of the table above. {}. From fastest to slowest: {}. The ceiling is {}.",
        job.title,
        ranked.join("; "),
        ceiling.name
    ));
    let mut svg = format!(
        r#"<figure class="plot">
<svg role="img" aria-label="{alt}" viewBox="0 0 {WIDTH} {}" font-size="13" fill="currentColor">
<text x="{}" y="13" text-anchor="middle">Speed, as a share of the ceiling</text>
"#,
        bottom + MARGIN,
        WIDTH / 2.0
    );
    for (mark, opacity) in [(0.0, 0.5), (0.5, 0.2), (1.0, 0.5)] {
        let x = left + length(mark);
        svg += &format!(
            r#"<path d="M{x:.1} {MARGIN}V{bottom}" stroke="currentColor" opacity="{opacity}"></path>
<text x="{x:.1}" y="{}" text-anchor="middle">{}%</text>
"#,
            bottom + 16,
            100.0 * mark
        );
    }
    for (index, row) in rows.iter().enumerate() {
        let paint = match comparison {
            _ if index == job.variants.len() => CEILING,
            Some(pair) if pair.ours == row.name => OURS,
            Some(pair) if pair.peer == row.name => PEER,
            _ => PLAIN,
        };
        let y = MARGIN + ROW * index + 4;
        svg += &format!(
            r#"<text x="{}" y="{}" text-anchor="end">{}</text>
<rect x="{left}" y="{y}" height="14" width="{:.1}" {paint}></rect>
"#,
            left - 6.0,
            y + 11,
            escape(&row.name),
            // The slowest still gets a sliver.
            length(share(row)).max(1.0)
        );
    }
    svg + "</svg>\n</figure>\n"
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
            variants: variants.iter().map(|&(n, ms)| timing(n, ms)).collect(),
        };
        let pair = Comparison {
            id: "a".into(),
            ours: "tuned".into(),
            ours_ms: 1.0,
            peer: "CUB".into(),
            peer_ms: 4.0,
        };
        svg(&job, &timing(ceiling, 2.0), Some(&pair))
    }

    #[test]
    fn bars_are_to_scale_and_one_that_passes_the_ceiling_still_fits() {
        let svg = plot("A", &[("slow", 1e9), ("tuned", 1.0), ("CUB", 4.0)], "read");
        let bars = svg.lines().filter_map(|line| line.split_once(" width="));
        let bars: Vec<_> = bars.map(|(_, rest)| rest).collect();
        let expected = [(1.0, PLAIN), (287.0, OURS), (71.8, PEER), (143.5, CEILING)];
        let expected = expected.map(|(width, paint)| format!("\"{width:.1}\" {paint}></rect>"));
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

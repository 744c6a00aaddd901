//! Chooses the recordings that a listing's Run button replays.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::pages::Excerpt;
use super::work::Line;

/// A recording, as far as choosing goes.
pub struct Candidate {
    pub name: String,
    pub command: String,
    /// Those that it launches.
    pub kernels: BTreeSet<String>,
    pub is_mistake: bool,
    /// The lines that its kernels ran.
    pub lines: BTreeSet<Line>,
}

/// A few recordings that between them run every line of `excerpt` that any does. The one that runs
/// the most comes first. A deliberate mistake is chosen only if nothing else runs the listing.
pub fn covering(excerpt: &Excerpt, candidates: &[Candidate]) -> Vec<String> {
    let sound = cover(excerpt, candidates.iter().filter(|each| !each.is_mistake));
    match sound.is_empty() {
        true => cover(excerpt, candidates.iter()),
        false => sound,
    }
}

fn cover<'a>(excerpt: &Excerpt, all: impl Iterator<Item = &'a Candidate> + Clone) -> Vec<String> {
    let is_shown = |line: &&Line| line.file == excerpt.file && excerpt.lines.contains(&line.line);
    let mut left = BTreeSet::from_iter(all.clone().flat_map(|each| &each.lines).filter(is_shown));
    let mut chosen = Vec::new();
    while !left.is_empty() {
        let runs = |each: &Candidate| left.iter().filter(|line| each.lines.contains(line)).count();
        let best = all.clone().min_by_key(|each| Reverse(runs(each)));
        let best = best.expect("a line that is left was run by something");
        left.retain(|line| !best.lines.contains(line));
        chosen.push(best.name.clone());
    }
    chosen
}

#[test]
fn the_fewest_sound_recordings_cover_a_listing() {
    let candidate = |name: &str, is_mistake, lines: &[usize]| Candidate {
        name: name.into(),
        command: String::new(),
        kernels: BTreeSet::new(),
        is_mistake,
        lines: BTreeSet::from_iter(lines.iter().map(|&line| Line {
            file: "a.cu".into(),
            line,
        })),
    };
    let all = [
        candidate("racy", true, &[1, 2, 3, 4, 8]),
        candidate("small", false, &[1, 4]),
        candidate("large", false, &[1, 2, 3]),
        candidate("again", false, &[1, 2, 3]),
    ];
    let chosen = |file: &str, lines| {
        let (file, name) = (file.into(), String::new());
        covering(
            &Excerpt {
                file,
                name,
                lines,
                runs_lines: true,
            },
            &all,
        )
    };
    assert_eq!(chosen("a.cu", 1..=4), ["large", "small"]);
    assert_eq!(chosen("a.cu", 8..=9), ["racy"]);
    assert!(chosen("b.cu", 1..=4).is_empty());
}

//! What a file's name says of it, after editors, browsers and course sites have had their turn.

/// The endings of packed folders.
const ARCHIVES: [&str; 8] = ["zip", "7z", "rar", "tar", "gz", "tgz", "xz", "bz2"];

/// The exercise that a file is named for, as `Three_Bugs (1).cu` is for `three-bugs`. Of `scan` and
/// `block-scan`, the longer is taken.
pub fn exercise<'a>(file: &str, known: &[&'a str]) -> Option<&'a str> {
    let file = words(file.rsplit_once('.').map_or(file, |(stem, _)| stem));
    let is_in_it = |name: &&str| {
        let (name, joined) = (words(name), name.replace('-', ""));
        file.windows(name.len()).any(|run| run == name) || file.contains(&joined)
    };
    (known.iter().copied().filter(is_in_it)).max_by_key(|name| name.len())
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    Vec::from_iter((words.filter(|word| !word.is_empty())).map(str::to_lowercase))
}

/// A file's ending, in small letters. Notepad adds `.txt` to it, and a second copy may add ` (1)`.
pub fn ending(file: &str) -> String {
    let file = file.to_lowercase();
    let endings = (file.split('.').skip(1)).flat_map(|part| part.split([' ', '(']).next());
    let real = endings.filter(|&ending| ending != "txt").last();
    real.unwrap_or_default().to_owned()
}

pub fn is_archive(file: &str) -> bool {
    ARCHIVES.contains(&ending(file).as_str())
}

/// Whether a system or an editor left it there, unseen by the student.
pub fn is_litter(name: &str) -> bool {
    let known = ["__MACOSX", "Thumbs.db", "desktop.ini"];
    name.starts_with('.') || known.iter().any(|each| each.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_as_a_person_would() {
        let known = ["scan", "block-scan", "three-bugs"];
        for (file, owner, end) in [
            ("scan.cu", Some("scan"), "cu"),
            ("SCAN.CU", Some("scan"), "cu"),
            ("scan.cu.txt", Some("scan"), "cu"),
            ("scan.cu (1).txt", Some("scan"), "cu"),
            ("scan (1).cu", Some("scan"), "cu"),
            ("Copy of scan.cu.cu", Some("scan"), "cu"),
            ("s1001_77_scan-2.cu", Some("scan"), "cu"),
            ("block_scan.cu", Some("block-scan"), "cu"),
            ("ThreeBugs.rs", Some("three-bugs"), "rs"),
            ("scan.cu~", Some("scan"), "cu~"),
            ("scan.cu.bak", Some("scan"), "bak"),
            ("scan.txt", Some("scan"), ""),
            ("scan", Some("scan"), ""),
            ("scanner.cu", None, "cu"),
        ] {
            assert_eq!(
                (exercise(file, &known), &*ending(file)),
                (owner, end),
                "{file}"
            );
        }
    }
}

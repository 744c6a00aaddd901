//! Turning the flags that build a program for a GPU into those that build it for the emulator.

use std::ffi::OsString;

/// The oldest that nvcc 13 knows.
const OLDEST: u32 = 75;
/// The newest whose PTX the emulator reads.
const NEWEST: u32 = 90;

const ARCHITECTURE: [&str; 6] = [
    "-arch",
    "--gpu-architecture",
    "-gencode",
    "--generate-code",
    "-code",
    "--gpu-code",
];
const COMPRESSION: [&str; 2] = ["-compress-mode", "--compress-mode"];
/// It would leave no PTX in the program.
const LINK_TIME: [&str; 2] = ["-dlto", "--dlink-time-opt"];

/// Takes every use of the flags `names` out of `flags`, and returns their values. A value follows
/// an `=`, or is the next word.
pub fn take(flags: &mut Vec<OsString>, names: &[&str]) -> Vec<OsString> {
    let (mut words, mut values) = (std::mem::take(flags).into_iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        match word.to_str().and_then(|word| word.split_once('=')) {
            Some((name, value)) if names.contains(&name) => values.push(value.into()),
            _ if is_one_of(&word, names) && words.peek().is_some() => values.extend(words.next()),
            _ => flags.push(word),
        }
    }
    values
}

pub fn is_one_of(word: &OsString, names: &[&str]) -> bool {
    names.iter().any(|name| word == name)
}

/// Asks for plain PTX with line numbers, for one architecture, in place of machine code.
pub fn for_emulator(given: &[OsString]) -> Vec<OsString> {
    let has = |names: &[&str]| given.iter().any(|word| is_one_of(word, names));
    let mut rest = given.to_vec();
    let asked = take(&mut rest, &ARCHITECTURE);
    // Machine code is made as asked, and nvcc itself says what is wrong with a name.
    let Some(architecture) = architecture(&asked).filter(|_| !has(&["-cubin", "--cubin"])) else {
        return given.to_vec();
    };
    take(&mut rest, &COMPRESSION);
    rest.retain(|word| !is_one_of(word, &LINK_TIME));

    // The host's line numbers, and whole stacks, let a finding name the line that made a call.
    let mut flags = vec!["-Xcompiler=-g1,-fno-optimize-sibling-calls".into()];
    flags.extend(rest);
    // Given `-arch=compute_90a`, nvcc would compile for plain `compute_90` too, which has no `wgmma`.
    let target = match architecture.ends_with('a') {
        true => format!("-gencode=arch=compute_{architecture},code=compute_{architecture}"),
        false => format!("-arch=compute_{architecture}"),
    };
    flags.extend([target.into(), "--no-compress".into()]);
    flags.extend((!has(&["-G", "--device-debug"])).then(|| "-lineinfo".into()));
    flags
}

/// The oldest that was asked for, since the program must work there, as far as the emulator goes.
fn architecture(asked: &[OsString]) -> Option<String> {
    let mut names = Vec::new();
    for value in asked.iter().map(|value| value.to_string_lossy()) {
        let words = value.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
        for word in words.filter(|word| !["", "arch", "code"].contains(word)) {
            let name = match word.split_once('_') {
                Some(("sm" | "compute" | "lto", name)) => name,
                _ if ["native", "all", "all-major"].contains(&word) => continue,
                _ => return None,
            };
            let number: u32 = name.trim_end_matches(['a', 'f']).parse().ok()?;
            names.push(match number.clamp(OLDEST, NEWEST) {
                known if known == number => name.to_owned(),
                nearest => nearest.to_string(),
            });
        }
    }
    Some(names.into_iter().min().unwrap_or(OLDEST.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(line: &str) -> String {
        let flags: Vec<OsString> = line.split(' ').map(Into::into).collect();
        for_emulator(&flags)
            .join(" ".as_ref())
            .into_string()
            .unwrap()
    }

    #[test]
    fn any_way_to_name_cards_gives_one_kind_of_ptx() {
        for (typed, architecture) in [
            ("-O2", "75"),
            ("-arch=sm_35", "75"),
            ("-arch sm_86", "86"),
            ("--gpu-architecture=compute_80 --gpu-code=sm_80,sm_86", "80"),
            ("-arch=native", "75"),
            ("-arch=all-major", "75"),
            ("-arch=sm_120", "90"),
            ("-gencode arch=compute_89,code=sm_89 -gencode=arch=compute_80,code=\"sm_80,compute_80\"", "80"),
            ("--generate-code=arch=compute_52,code=[compute_52,sm_52]", "75"),
        ] {
            let flags = changed(&format!("a.cu {typed} -o a"));
            let end = format!(" -o a -arch=compute_{architecture} --no-compress -lineinfo");
            assert!(flags.ends_with(&end) && !flags.contains("sm_"), "{typed}: {flags}");
        }
    }

    #[test]
    fn hoppers_own_instructions_get_their_architecture_alone() {
        let end = "a.cu -gencode=arch=compute_90a,code=compute_90a --no-compress -lineinfo";
        assert!(changed("-arch=sm_90a a.cu").ends_with(end));
    }

    #[test]
    fn what_nvcc_should_judge_is_left_alone() {
        for typed in ["-arch=ampere a.cu", "-cubin -arch=sm_80 a.cu"] {
            assert_eq!(changed(typed), typed);
        }
    }
}

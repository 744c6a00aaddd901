//! Puts an outcome into words.

use crate::Outcome;

const WIDTH: usize = 88;

impl Outcome {
    /// What happened to an answer to the exercise `name`, with no advice, and with no folder in the
    /// files' names.
    pub fn story(&self, name: &str) -> String {
        let log = &self.log;
        let counts = log.counts.join("\n");
        let mut parts = vec![self.warnings.clone()];
        match &self.failure {
            None => parts.extend([counts, format!("{name} passed all {} cases.", log.cases)]),
            Some(failure) => {
                let case = (log.case.iter()).map(|case| format!("Case {}: {case}", log.cases));
                parts.extend(case);
                parts.extend([without_settings(&log.printed.text()), counts]);
                parts.push(match log.case {
                    Some(_) => wrap(&failure.message),
                    None => failure.message.clone(),
                });
            }
        }
        parts.retain(|part| !part.trim().is_empty());
        let parts: Vec<&str> = parts.iter().map(|part| part.trim_matches('\n')).collect();
        parts.join("\n\n")
    }
}

/// Leaves out the emulator's advice to change a setting that a check does not heed.
pub fn without_settings(text: &str) -> String {
    let kept = (text.lines()).filter(|line| !line.contains("DEVICEEMU_BUDGET"));
    Vec::from_iter(kept).join("\n")
}

/// Breaks long lines of prose between words.
pub fn wrap(text: &str) -> String {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_inclusive(' ') {
            if !line.is_empty() && line.len() + word.trim_end().len() > WIDTH {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
            }
            line += word;
        }
        lines.push(line);
    }
    lines.join("\n")
}

//! Says what a replay's result amounts to.

use book_recording::Standing;
use serde::Serialize;

use super::values::Agreement;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is the result that the program checked against its reference.
    Verified,
    /// It is the result that the program showed.
    Same,
    Differs,
    /// The emulator found an error, or stopped a kernel.
    Failed,
    /// A deliberate mistake is gone, and there is no result to compare with.
    Unchecked,
}

/// The verdict on a replay that ran to its end with no error, and a sentence for the reader.
pub fn of(standing: Standing, compared: Result<Agreement, String>) -> (Verdict, String) {
    let (verdict, checked) = match standing {
        Standing::Verified => (
            Verdict::Verified,
            ", and checks against its reference in Rust",
        ),
        Standing::Shown => (Verdict::Same, ""),
        Standing::Mistake => {
            let said = "The emulator finds no mistake now. The chapter's kernel is wrong on \
                        purpose, so there is no result to compare this one with.";
            return (Verdict::Unchecked, said.to_owned());
        }
    };
    let closely = match compared {
        Ok(Agreement::Exact) => "This is exactly".to_owned(),
        Ok(Agreement::Rounded(parts)) => format!("To one part in {parts}, this is"),
        Err(difference) => return (Verdict::Differs, difference),
    };
    let said = format!("{closely} what the chapter's program gets{checked}.");
    (verdict, said)
}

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
    /// It differs by little, which may be rounding or a mistake.
    Doubtful,
    Differs,
    /// The emulator found an error, or stopped a kernel.
    Failed,
    /// A deliberate mistake is gone, and there is no result to compare with.
    Unchecked,
}

/// The verdict on a replay that ran to its end with no error, and a sentence for the reader.
pub fn of(standing: Standing, compared: Agreement) -> (Verdict, String) {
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
        Agreement::Exact => "This is exactly",
        Agreement::Rounded => "Apart from rounding, this is",
        Agreement::Doubtful(difference) => {
            let said = "That is little beside the array's typical values. If you changed only the \
                        order or the precision of a sum, it may be rounding.";
            return (Verdict::Doubtful, format!("{difference} {said}"));
        }
        Agreement::Differs(difference) => return (Verdict::Differs, difference),
    };
    let said = format!("{closely} what the chapter's program gets{checked}.");
    (verdict, said)
}

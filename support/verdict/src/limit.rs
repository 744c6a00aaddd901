//! What an answer may cost. A cost is counted by the emulator's profile, and never timed.

use serde::{Deserialize, Serialize};

/// The most that any one launch of an exercise's last case may have of a count.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    /// What is limited.
    pub count: Count,
    /// How many are allowed.
    pub at_most: u64,
    /// With this, `at_most` are allowed for each one of another count.
    pub per: Option<Count>,
}

/// Something that the profile counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Count {
    /// Sectors of global memory that the warps ask for.
    Sectors,
    /// Extra turns that shared memory takes.
    BankConflicts,
    /// Threads' atomics, on any memory.
    Atomics,
    /// Threads' atomics on global memory.
    GlobalAtomics,
    /// Warps' reads of constant memory.
    ConstantReads,
    /// The turns that those reads take.
    ConstantTurns,
}

/// Where the profile has a count: in one field, added up over some kinds of access.
pub struct Definition {
    /// What the reader is told that it is.
    pub words: &'static str,
    /// One of the fields of a profile's `Cost`.
    pub field: &'static str,
    /// Such as `global`. An empty one stands for any.
    pub space: &'static str,
    /// Such as `atomic`. An empty one stands for any.
    pub action: &'static str,
}

impl Count {
    /// Its name in words, and where to find it.
    pub fn definition(self) -> Definition {
        let (words, field, space, action) = match self {
            Self::Sectors => ("Sectors of global memory", "sectors", "global", ""),
            Self::BankConflicts => ("Bank conflicts", "conflicts", "shared", ""),
            Self::Atomics => ("Atomics", "lanes", "", "atomic"),
            Self::GlobalAtomics => ("Atomics on global memory", "lanes", "global", "atomic"),
            Self::ConstantReads => ("Reads of constant memory", "requests", "constant", ""),
            Self::ConstantTurns => (
                "Turns at constant memory, one for each address in a warp's read",
                "passes",
                "constant",
                "",
            ),
        };
        Definition {
            words,
            field,
            space,
            action,
        }
    }
}

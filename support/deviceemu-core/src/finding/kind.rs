//! The kinds of mistake, and how grave each is.

/// The kinds of mistake, in the order that they are shown: causes before their likely effects,
/// and the errors, which end with `Hang`, before the warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A pointer or a handle that the kernel cannot use.
    BadPointer,
    /// An access outside its array.
    OutOfBounds,
    /// An address that is not a multiple of the access's size.
    Misaligned,
    /// Calls that are too deep.
    StackOverflow,
    /// Two `extern __shared__` arrays that are used as if they were apart.
    SharedAlias,
    /// A `__syncthreads()` that not all threads reach together.
    DivergentBarrier,
    /// A warp function with the wrong mask.
    WarpMask,
    /// A data race between threads.
    Race,
    /// A data race between streams.
    StreamRace,
    /// A use of a value that nothing wrote.
    Uninitialized,
    /// A kernel that does not finish.
    Hang,
    /// A download of bytes that no kernel or copy wrote.
    UnwrittenOutput,
    /// An integer division by zero.
    DivideByZero,
    /// An instruction that makes a NaN of numbers.
    Nan,
    /// A process that ends with work which nothing waited for.
    UnfinishedWork,
    /// `printf` output that did not fit its buffer.
    LostOutput,
    /// A write by the host to memory that queued work has yet to use.
    HostRace,
    /// A launch that cannot do what its kernel asks. It is an error, though it comes last.
    BadLaunch,
    /// A launch that failed, in a program that never asked.
    UncheckedLaunch,
}

impl Kind {
    /// As in `error[out-of-bounds]`.
    pub fn name(self) -> &'static str {
        match self {
            Self::BadPointer => "bad-pointer",
            Self::OutOfBounds => "out-of-bounds",
            Self::Misaligned => "misaligned",
            Self::StackOverflow => "stack-overflow",
            Self::SharedAlias => "shared-alias",
            Self::DivergentBarrier => "divergent-barrier",
            Self::WarpMask => "warp-mask",
            Self::Race => "race",
            Self::StreamRace => "stream-race",
            Self::Uninitialized => "uninitialized",
            Self::Hang => "hang",
            Self::UnwrittenOutput => "unwritten-output",
            Self::DivideByZero => "divide-by-zero",
            Self::Nan => "nan",
            Self::UnfinishedWork => "unfinished-work",
            Self::LostOutput => "lost-output",
            Self::HostRace => "host-race",
            Self::BadLaunch => "bad-launch",
            Self::UncheckedLaunch => "unchecked-launch",
        }
    }

    /// Whether it fails the run.
    pub fn severity(self) -> Severity {
        if self <= Self::Hang || self == Self::BadLaunch {
            Severity::Error
        } else {
            Severity::Warning
        }
    }
}

/// How grave a mistake is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// CUDA does not allow it: `error[race]`.
    Error,
    /// It is legal, and nearly always a mistake: `warning[nan]`.
    Warning,
}

impl Severity {
    /// `error` or `warning`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

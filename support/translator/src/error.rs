//! The crate's one error.

use std::fmt;

/// A place in the CUDA source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The file's name, as clang was given it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u32,
}

/// Why there is no PTX.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What is wrong, in words for the reader.
    pub message: String,
    /// The source that it came from, if the IR says.
    pub position: Option<Position>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// For valid IR that cannot be translated.
    pub(crate) fn unsupported(what: impl fmt::Display) -> Self {
        Self::new(format!("this compiler does not support {what}"))
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            position: None,
        }
    }

    /// Gives it a position, unless it has one.
    pub(crate) fn at(mut self, position: Option<Position>) -> Self {
        self.position = self.position.or(position);
        self
    }
}

/// In the form of clang's own errors.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Position { file, line, column }) = &self.position {
            write!(f, "{file}:{line}:{}: ", column.max(&1))?;
        }
        write!(f, "error: {}", self.message)
    }
}

impl std::error::Error for Error {}

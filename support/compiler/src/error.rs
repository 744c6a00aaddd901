//! The crate's one error.

use std::fmt;

/// What went wrong, in words for the reader. It may hold several lines of a compiler's messages.
#[derive(Debug)]
pub struct Error(String);

/// A result whose error is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self(message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self(message.to_owned())
    }
}

#[cfg(not(target_family = "wasm"))]
impl From<libloading::Error> for Error {
    fn from(error: libloading::Error) -> Self {
        Self(error.to_string())
    }
}

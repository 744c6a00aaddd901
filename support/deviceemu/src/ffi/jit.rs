//! The options of the driver's compiler and linker. Only their two logs mean anything here.

use super::pointer::{In, Out};
use super::status::{Result, Status};

// Values of `CUjit_option`.
const INFO_LOG: u32 = 3;
const ERROR_LOG: u32 = 5;
const LAST_OPTION: u32 = 40;

struct Log {
    is_for_errors: bool,
    buffer: Out<u8>,
    room: usize,
    /// The option that gave its size, which becomes the size that was used.
    size_index: usize,
}

/// The caller's buffers for messages.
pub struct JitLogs {
    logs: Vec<Log>,
    values: Out<usize>,
}

// SAFETY: the caller keeps a linker's options valid until it destroys the linker, and they are
// written only within its calls, under the driver's lock.
unsafe impl Send for JitLogs {}

impl JitLogs {
    pub fn new(count: u32, options: In<u32>, values: In<Out<u8>>) -> Result<Self> {
        let mut given = [None; LAST_OPTION as usize + 1];
        for index in 0..count as usize {
            let option = given.get_mut(options.get_at(index)? as usize);
            *option.ok_or(Status::InvalidValue)? = Some((index, values.get_at(index)?));
        }
        // The option after each log is its size.
        let log = |option: u32| {
            let ((_, buffer), (size_index, room)) =
                given[option as usize].zip(given[option as usize + 1])?;
            Some(Log {
                is_for_errors: option == ERROR_LOG,
                buffer,
                room: room.address() as u32 as usize,
                size_index,
            })
        };
        Ok(Self {
            logs: [INFO_LOG, ERROR_LOG].into_iter().filter_map(log).collect(),
            values: values.as_out(),
        })
    }

    /// Writes why a call failed, or an empty text if it did not, and passes its result on.
    pub fn note(&self, result: Result) -> Result {
        let reason = result.as_ref().err().and_then(|why| why.reason.as_deref());
        for log in &self.logs {
            let words = reason.filter(|_| log.is_for_errors).unwrap_or_default();
            let used = log.buffer.put_text(words, log.room).unwrap_or(0);
            let used = if words.is_empty() { 0 } else { used };
            self.values.put_at(log.size_index, used)?;
        }
        result
    }
}

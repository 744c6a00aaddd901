//! Joining texts of PTX that were compiled apart.

use super::error::Error;
use crate::decode::is_supplied;
use crate::ptx;

/// Collects texts that were compiled with `-rdc=true`, and makes one that [`Module`](crate::Module)
/// can load. Names stay as they were, but for a `static` one that another text has too.
#[derive(Clone, Debug, Default)]
pub struct Linker {
    inputs: Vec<(String, String)>,
}

impl Linker {
    /// Adds a text, unless it is not good PTX. `name` is what to call it in a message.
    pub fn add(&mut self, name: &str, ptx: &str) -> Result<(), Error> {
        ptx::parse(ptx)?;
        self.inputs.push((name.into(), ptx.into()));
        Ok(())
    }

    /// The one text, unless a name is defined twice, or is used and not defined.
    pub fn finish(&self) -> Result<String, Error> {
        if self.inputs.is_empty() {
            return Err(Error::Link(vec!["there is no PTX to link".into()]));
        }
        let mut inputs = Vec::new();
        for (name, text) in &self.inputs {
            inputs.push((&name[..], ptx::parse(text)?));
        }
        ptx::link(&inputs, is_supplied).map_err(Error::Link)
    }
}

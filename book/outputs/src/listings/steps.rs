//! Turns the driver's report of a run into steps that depend on none of that run's addresses.

use std::collections::HashMap;

use anyhow::{ensure, Context, Result};
use book_recording::{Buffer, Download, Launch, Part, Pointer, Step, Word};

use super::parameters::{self, Parameter};
use super::work::{self, Memory, Rows, Work};

/// A kernel's file, and that file's text.
pub type SourceOf<'a> = &'a dyn Fn(&str) -> Result<(String, String)>;

#[derive(Default)]
pub struct Steps {
    pub buffers: Vec<Buffer>,
    pub steps: Vec<Step>,
    pub printed: String,
    /// Each buffer's place, by its address and its number, since an address can be used again.
    places: HashMap<(u64, u64), usize>,
    /// The parameter through which each buffer was last written.
    writers: HashMap<usize, Parameter>,
    /// The buffers that the latest launch could write.
    latest_outputs: Vec<usize>,
}

impl Steps {
    pub fn add(&mut self, work: &Work, source_of: SourceOf) -> Result<()> {
        match work {
            Work::Copy(from, to) => self.copy(from, to)?,
            Work::Fill(to, value) => {
                let to = self.part(to);
                self.steps.push(Step::Fill(to, value.clone()));
            }
            // The host writes mapped memory with no copy, and reads it with none.
            Work::Start(launch) => {
                for (part, bytes) in self.mapped(launch) {
                    self.steps.push(Step::Upload(part, bytes));
                }
            }
            Work::Launch(launch) => {
                self.launch(launch, source_of)?;
                for (part, bytes) in self.mapped(launch) {
                    self.download(part, bytes)?;
                }
            }
        }
        Ok(())
    }

    /// Leaves out a launch, and so any download of what it may have written.
    pub fn skip(&mut self, launch: &work::Launch) {
        for memory in launch.words.iter().filter_map(|word| word.memory.as_ref()) {
            if let Some(buffer) = self.places.get(&(memory.base, memory.number)) {
                self.writers.remove(buffer);
            }
        }
    }

    /// Reads back what the latest launch could write. A program that has failed does not.
    pub fn show_outputs(&mut self) -> Result<()> {
        for buffer in std::mem::take(&mut self.latest_outputs) {
            self.download(self.whole(buffer), Vec::new())?;
        }
        Ok(())
    }

    fn copy(&mut self, from: &Rows, to: &Rows) -> Result<()> {
        match (from.host_bytes(), to.host_bytes()) {
            (Some(_), Some(_)) => {}
            (Some(bytes), None) => {
                let to = self.part(to);
                self.steps.push(Step::Upload(to, bytes));
            }
            (None, Some(bytes)) => {
                let from = self.part(from);
                self.download(from, bytes)?;
            }
            (None, None) => {
                let (from, to) = (self.part(from), self.part(to));
                if let Some(writer) = self.writers.get(&from.buffer) {
                    self.writers.insert(to.buffer, writer.clone());
                }
                self.steps.push(Step::Copy(from, to));
            }
        }
        Ok(())
    }

    fn download(&mut self, from: Part, expected: Vec<u8>) -> Result<()> {
        // What no kernel could write is no kernel's result.
        let Some(writer) = self.writers.get(&from.buffer) else {
            return Ok(());
        };
        let unknown = || format!("cannot compare an array of `{}`", writer.type_name);
        self.steps.push(Step::Download(Download {
            from,
            name: writer.name.clone(),
            element: writer.element().with_context(unknown)?,
            expected,
        }));
        Ok(())
    }

    fn launch(&mut self, launch: &work::Launch, source_of: SourceOf) -> Result<()> {
        let (file, source) = source_of(&launch.kernel)?;
        let parameters = parameters::of(&launch.kernel, &source)?;
        ensure!(
            parameters.len() == launch.sizes.len(),
            "cannot read the parameters of `{}`",
            launch.kernel
        );
        self.latest_outputs.clear();
        let mut arguments = Vec::new();
        for ((size, words), parameter) in launch.arguments().zip(parameters) {
            let sized = words.iter().zip((0..size).step_by(8));
            let words = Vec::from_iter(sized.map(|(word, at)| self.word(word, 8.min(size - at))));
            for word in words.iter().filter(|_| parameter.is_output) {
                if let Word::Pointer(Pointer { buffer, .. }) = *word {
                    self.writers.insert(buffer, parameter.clone());
                    self.latest_outputs.push(buffer);
                }
            }
            arguments.push(words);
        }
        self.printed += &launch.printed;
        self.steps.push(Step::Launch(Launch {
            file,
            kernel: launch.kernel.clone(),
            grid: launch.grid,
            block: launch.block,
            shared_bytes: launch.shared_bytes,
            cooperative: launch.cooperative,
            arguments,
        }));
        Ok(())
    }

    fn word(&mut self, word: &work::Word, size: usize) -> Word {
        let Some(memory) = word.memory.as_ref().filter(|_| size == 8) else {
            return Word::Plain(word.value.to_le_bytes()[..size].into());
        };
        let buffer = self.buffer(memory);
        let pointer = |address: u64| Pointer {
            buffer,
            offset: address - memory.base,
        };
        match &word.texture {
            Some(texture) => Word::Texture(pointer(texture.base), texture.sampling.clone()),
            None => Word::Pointer(pointer(word.value)),
        }
    }

    /// The host's memory that a launch is given, with what it holds.
    fn mapped(&mut self, launch: &work::Launch) -> Vec<(Part, Vec<u8>)> {
        let given = launch.words.iter().filter_map(|word| word.memory.as_ref());
        let mapped = given.filter_map(|memory| {
            let bytes = memory.host_bytes.clone()?;
            let buffer = self.buffer(memory);
            Some((self.whole(buffer), bytes))
        });
        mapped.collect()
    }

    fn buffer(&mut self, memory: &Memory) -> usize {
        let place = self.places.entry((memory.base, memory.number));
        *place.or_insert_with(|| {
            self.buffers.push(Buffer {
                number: memory.number,
                length: memory.length,
                variable: memory.variable.clone(),
            });
            self.buffers.len() - 1
        })
    }

    fn part(&mut self, rows: &Rows) -> Part {
        Part {
            buffer: self.buffer(&rows.memory),
            offset: rows.offset,
            width: rows.width,
            height: rows.height,
            pitch: rows.pitch,
        }
    }

    fn whole(&self, buffer: usize) -> Part {
        let width = self.buffers[buffer].length;
        Part {
            buffer,
            offset: 0,
            width,
            height: 1,
            pitch: width,
        }
    }
}

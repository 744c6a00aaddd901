//! The memory and the modules of a replay, and the steps that use them.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{anyhow, ensure, Context, Result};
use book_exercises::Program;
use book_recording::{self as recorded, Buffer, Part, Pointer, Recording, Word};
use deviceemu_core::limits::DEFAULT_STACK_BYTES;
use deviceemu_core::memory::{Addressing, Origin, Rows, Texture, Type};
use deviceemu_core::{Allocation, Argument, Launch, Memory, Module, Options, Outcome, Shape};

use super::Kernels;
use crate::run::limits;

const SAME_LAUNCHES: &str = "Run repeats the launches that the chapter's program makes, so keep \
    each kernel's name and its parameters, or try yours in the playground";

pub struct Device {
    memory: Memory,
    /// By their files' names.
    modules: HashMap<String, Module>,
    /// In the order of the recording's.
    buffers: Vec<Arc<Allocation>>,
}

impl Device {
    pub fn new(recording: &Recording, kernels: Vec<Kernels>) -> Result<Self> {
        let (mut memory, mut modules) = (Memory::default(), HashMap::new());
        for Kernels { file, source, ptx } in kernels {
            let source = Some((file.clone(), source));
            let module = Program { ptx, source }.load(&mut memory, limits::make_room_for_variable);
            modules.insert(file, module?);
        }
        // Allocating as many as the program did gives each the number that the terminal shows.
        let allocated = || {
            recording
                .buffers
                .iter()
                .filter(|each| each.variable.is_none())
        };
        let mut by_number = HashMap::new();
        for number in 1..=allocated().map(|each| each.number).max().unwrap_or(0) {
            let buffer = allocated().find(|each| each.number == number);
            by_number.insert(
                number,
                memory.allocate(buffer.map_or(1, |each| each.length))?,
            );
        }
        let buffer = |buffer: &Buffer| match &buffer.variable {
            Some(name) => variable(&memory, name),
            None => by_number
                .get(&buffer.number)
                .cloned()
                .context("a buffer has no number"),
        };
        let buffers = recording
            .buffers
            .iter()
            .map(buffer)
            .collect::<Result<_>>()?;
        Ok(Self {
            memory,
            modules,
            buffers,
        })
    }

    pub fn rows(&self, part: Part) -> Result<Rows> {
        let rows = Rows {
            allocation: self.buffers[part.buffer].clone(),
            offset: part.offset,
            width: part.width,
            height: part.height,
            pitch: part.pitch,
        };
        let (needed, length) = (rows.offset + rows.span(), rows.allocation.len());
        ensure!(
            needed <= length,
            "the chapter's program uses {needed} bytes of a variable that now has only {length}"
        );
        Ok(rows)
    }

    pub fn upload(&self, to: Part, bytes: &[u8]) -> Result<()> {
        let to = self.rows(to)?;
        for (row, bytes) in bytes.chunks(to.width.max(1)).enumerate() {
            to.allocation.write(to.offset + row * to.pitch, bytes);
        }
        Ok(())
    }

    pub fn launch(&mut self, launch: &recorded::Launch) -> Result<Outcome> {
        let misfit = |error| anyhow!("{error}. {SAME_LAUNCHES}");
        let module = self.modules.get(&launch.file);
        let module = module.with_context(|| format!("{} is missing", launch.file))?;
        let mut kernel = module.kernel(&launch.kernel).map_err(misfit)?;
        let shape = Shape {
            grid: launch.grid,
            block: launch.block,
            dynamic_shared: launch.shared_bytes,
        };
        // The program opted in to this much. If it no longer fits, `check` says so.
        let _ = kernel.set_dynamic_shared_limit(launch.shared_bytes.into());
        kernel.check(shape)?;

        let arguments = launch.arguments.iter().map(|words| self.argument(words));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let ready = (Launch::new(&kernel, shape, &arguments).map_err(misfit)?)
            .with_stack_limit(DEFAULT_STACK_BYTES.max(kernel.local_bytes().into()))
            .cooperative(launch.cooperative);
        let mut options = Options::default();
        (options.budget, options.most_output) = (limits::BUDGET, limits::MOST_PRINTED);
        (options.profile, options.checks_downloads) = (true, true);
        Ok(ready.run(&self.memory, options))
    }

    fn argument(&mut self, words: &[Word]) -> Result<Argument> {
        let mut bytes = Vec::new();
        for word in words {
            match word {
                Word::Plain(plain) => bytes.extend(plain),
                Word::Pointer(pointer) => bytes.extend(self.address(*pointer).to_le_bytes()),
                Word::Texture(texels, sampling) => {
                    let handle = self.memory.textures.len() as u64 + 1;
                    let texture = texture(self.address(*texels), sampling)?;
                    self.memory.textures.insert(handle, texture);
                    bytes.extend(handle.to_le_bytes());
                }
            }
        }
        Ok(Argument(bytes))
    }

    fn address(&self, pointer: Pointer) -> u64 {
        self.buffers[pointer.buffer].base + pointer.offset
    }
}

fn variable(memory: &Memory, wanted: &str) -> Result<Arc<Allocation>> {
    let is_it = |origin: &Origin| matches!(origin, Origin::Variable { name, .. } if name == wanted);
    let found = memory.iter().find(|each| is_it(&each.origin)).cloned();
    found.with_context(|| format!("the chapter's program needs a variable called `{wanted}`"))
}

fn texture(base: u64, sampling: &recorded::Texture) -> Result<Texture> {
    Ok(Texture {
        base,
        channel: Type::named(&sampling.channel).context("a texture has an unknown type")?,
        channels: sampling.channels,
        size: sampling.size,
        pitch: sampling.pitch,
        addressing: sampling.addressing.map(|mode| match mode {
            recorded::Addressing::Wrap => Addressing::Wrap,
            recorded::Addressing::Clamp => Addressing::Clamp,
            recorded::Addressing::Mirror => Addressing::Mirror,
            recorded::Addressing::Border => Addressing::Border,
        }),
        linear: sampling.linear,
        normalized_coordinates: sampling.normalized_coordinates,
        normalized_values: sampling.normalized_values,
        border: sampling.border,
    })
}

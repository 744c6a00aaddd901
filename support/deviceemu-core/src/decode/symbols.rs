//! A module's variables and functions, by name.

use super::{SharedVariable, Span, DYNAMIC_SHARED};
use crate::memory::{compartment_base, COMPARTMENTS, DESCRIBED_BYTES, FUNCTION_WINDOW};
use crate::ptx::{self, Error, Initial, Result, Space, Variable};
use std::collections::HashMap;

/// The address of shared memory that every block has from `sm_80`, beyond its own. Cooperative
/// groups keep their scratch there.
pub const RESERVED: &str = "%reserved_smem_offset_1";

/// The address of each global and constant variable.
pub type Addresses<'a> = HashMap<&'a str, u64>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    Global(u64),
    Shared(usize),
    /// An `extern __shared__` array, by its index among the `dynamic_names`.
    DynamicShared(usize),
    /// In the call's `LOCALS` or `ARGUMENTS`.
    Frame(usize, Span),
    KernelParameter(Span),
    Function(usize),
}

pub struct Symbols<'a> {
    names: HashMap<&'a str, Symbol>,
    pub shared: Vec<SharedVariable>,
    pub dynamic_names: Vec<String>,
    /// In a module that may use `wgmma`, a kernel's shared variables must differ in the low bits of
    /// their addresses too. There they lie one below another, above the dynamic array, from here down.
    pub room: Option<u64>,
}

impl<'a> Symbols<'a> {
    pub fn new(module: &ptx::Module<'a>, addresses: &Addresses) -> Result<Self> {
        let dynamic = SharedVariable {
            name: String::new(),
            bytes: 0,
            address: compartment_base(DYNAMIC_SHARED),
        };
        let mut symbols = Self {
            names: HashMap::new(),
            shared: vec![dynamic],
            dynamic_names: Vec::new(),
            room: module.is_specific.then_some(DESCRIBED_BYTES),
        };
        for variable in &module.variables {
            let symbol = match addresses.get(variable.name) {
                _ if variable.space == Space::Shared => symbols.add_shared(variable)?,
                Some(&address) if !variable.external => Symbol::Global(address),
                _ => continue,
            };
            symbols.define(variable.name, variable.line, symbol)?;
        }
        if module.text.contains(RESERVED) {
            let symbol = symbols.place_shared(RESERVED, 1024);
            symbols.names.insert(RESERVED, symbol);
        }
        for (index, function) in module.functions.iter().enumerate() {
            symbols.define(function.name, function.line, Symbol::Function(index))?;
        }
        Ok(symbols)
    }

    fn define(&mut self, name: &'a str, line: u32, symbol: Symbol) -> Result<()> {
        match self.names.insert(name, symbol) {
            None => Ok(()),
            Some(_) => Err(Error::invalid(line, format!("`{name}` is defined twice"))),
        }
    }

    pub fn add_shared(&mut self, variable: &Variable) -> Result<Symbol> {
        if variable.bytes == 0 {
            let name = display_name(variable.name);
            let known = self.dynamic_names.iter().position(|known| known == name);
            return Ok(Symbol::DynamicShared(known.unwrap_or_else(|| {
                self.dynamic_names.push(name.into());
                self.dynamic_names.len() - 1
            })));
        }
        if self.shared.len() >= COMPARTMENTS {
            return Err(Error::unsupported(
                variable.line,
                format_args!("{COMPARTMENTS} shared variables in one module"),
            ));
        }
        Ok(self.place_shared(display_name(variable.name), variable.bytes))
    }

    fn place_shared(&mut self, name: &str, bytes: u64) -> Symbol {
        // No swizzle repeats less often than every 1024 bytes.
        self.room = (self.room).map(|end| (end.wrapping_sub(bytes) % DESCRIBED_BYTES) & !1023);
        self.shared.push(SharedVariable {
            address: compartment_base(self.shared.len()) + self.room.unwrap_or(0),
            name: name.into(),
            bytes,
        });
        Symbol::Shared(self.shared.len() - 1)
    }

    pub fn get(&self, name: &str) -> Option<Symbol> {
        self.names.get(name).copied()
    }
}

/// The last part of a mangled variable's name: `cache` for `_ZZ3dotE5cache`.
pub fn display_name(name: &str) -> &str {
    let name = name
        .rsplit_once(ptx::LOCAL_MARK)
        .map_or(name, |(name, _)| name);
    let last_part = |(at, _): (usize, &str)| {
        let rest = name[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
        let length = name[at + 1..name.len() - rest.len()].parse().ok()?;
        let (part, after) = rest.split_at_checked(length)?;
        (after.is_empty() || after.starts_with('_')).then_some(part)
    };
    name.match_indices('E')
        .filter(|_| name.starts_with("_ZZ"))
        .filter_map(last_part)
        .next_back()
        .unwrap_or(name)
}

/// The bytes that `variable` starts with; the rest of it is zero.
pub fn initial_bytes(variable: &Variable, module: &ptx::Module, addresses: &Addresses) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &initial in &variable.initial {
        let value = match initial {
            Initial::Number(literal) => literal.bits(variable.ty),
            Initial::Address {
                symbol,
                offset,
                shift,
            } => {
                // A function that is only declared, such as a pure virtual's stand-in, is a
                // pointer that no call can follow.
                let function = || {
                    module
                        .functions
                        .iter()
                        .position(|f| f.name == symbol)
                        .unwrap_or(u32::MAX as usize)
                };
                let address = addresses
                    .get(symbol)
                    .copied()
                    .unwrap_or_else(|| FUNCTION_WINDOW + function() as u64);
                address.wrapping_add_signed(offset) >> shift
            }
        };
        bytes.extend(&value.to_le_bytes()[..variable.ty.bytes() as usize]);
    }
    bytes
}

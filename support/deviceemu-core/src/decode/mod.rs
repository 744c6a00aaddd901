//! A syntax tree to a [`Program`]: names are resolved, each instruction is given its operation
//! and its registers, and basic blocks are put in the order that lets a warp reconverge.

mod aliases;
mod copies;
mod expressions;
mod features;
mod flow;
mod folded;
mod frame;
mod fuse;
mod graph;
mod lower;
mod offload;
mod order;
mod ordering;
mod program;
mod provenance;
mod rename;
mod resolve;
mod roles;
mod site;
mod stack;
mod supplied;
mod surfaces;
mod symbols;
mod toolkit;
mod usage;
mod watch;

pub use aliases::NamedAccess;
pub use expressions::{Definition, Expressions, Term};
pub use frame::FrameLayout;
pub use graph::Point;
pub use offload::*;
pub use ordering::*;
pub use program::*;
pub use site::{Place, ReadSource, Site, Sites, Source, SourceFile, SourceLine};
pub use supplied::{is_supplied, RuntimeCall, Service};
pub use symbols::{display_name, initial_bytes, Addresses};
pub use toolkit::header_name;
pub use watch::{Computation, Watch, Watches, MAKES_FLOATS};

use crate::limits::STATIC_SHARED_BYTES;
use crate::ptx::{self, Cause, Error, Result};
use copies::Copies;
use symbols::Symbols;

/// `addresses` says where the module's global and constant variables were put.
pub fn decode(
    module: &ptx::Module,
    addresses: &Addresses,
    read_source: &ReadSource,
) -> Result<Program> {
    features::check_target(module)?;
    let mut symbols = Symbols::new(module, addresses)?;
    let mut sites = Sites::new(module, read_source);
    let mut functions = Vec::new();
    let mut copies = Copies::new(module, &sites);
    while let Some(&instance) = copies.instances.get(functions.len()) {
        let (function, first_site) = (&module.functions[instance.original], sites.next());
        let room = symbols.room;
        let decoded = resolve::resolve(function, &mut symbols, &mut sites).and_then(|mut body| {
            if let Some(call) = instance.call {
                sites.inline(first_site, call);
            }
            features::check_attributes(function)?;
            let stack_bytes = stack::stack_bytes(&body, instance.original, function.is_kernel);
            copies.redirect_calls(instance, &mut body, &sites);
            if !module.debug {
                folded::restore_unset_variables(&mut body);
                rename::rename_products(&mut body);
                fuse::fuse(&mut body);
            }
            surfaces::expand(&mut body);
            let frame = FrameLayout::spread(function, &mut body);
            Ok(Function {
                frame,
                stack_bytes,
                ..lower::lower(function, &body, &symbols.shared)?
            })
        });
        if function.is_kernel {
            // No other kernel has its variables.
            symbols.room = room;
        }
        functions.push(match decoded {
            Ok(decoded) => decoded,
            Err(error) if error.cause == Cause::Unsupported => {
                Function::unsupported(function, sites.locate(error))
            }
            Err(error) => return Err(error),
        });
    }
    let program = Program {
        functions,
        shared: symbols.shared,
        dynamic_names: symbols.dynamic_names,
        sites,
    };
    for (index, function) in module
        .functions
        .iter()
        .enumerate()
        .filter(|(_, function)| function.is_kernel)
    {
        if program.needs(index).static_shared > STATIC_SHARED_BYTES {
            let message = format!(
                "`{}` declares more than {STATIC_SHARED_BYTES} bytes of shared memory",
                function.name
            );
            return Err(Error::invalid(function.line, message));
        }
    }
    Ok(program)
}

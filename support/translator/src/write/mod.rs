//! Writes PTX: the kernels, the variables that the host can see, and all that those refer to.

mod arithmetic;
mod asm;
mod calls;
mod casts;
mod code;
mod control;
mod copies;
mod function;
mod intrinsics;
mod lines;
mod memory;
mod operands;
mod signatures;
mod variables;

use std::collections::{BTreeSet, HashSet};

use crate::error::{Error, Result};
use crate::ir::{Module, Space};
use lines::Files;

/// The functions that the driver supplies, and how PTX declares them.
const SUPPLIED: [(&str, &str); 5] = [
    (
        "vprintf",
        "(.param .b32 r) vprintf(.param .b64 a, .param .b64 b)",
    ),
    ("malloc", "(.param .b64 r) malloc(.param .b64 a)"),
    ("free", "free(.param .b64 a)"),
    ("__cxa_pure_virtual", "__cxa_pure_virtual()"),
    (
        "__assertfail",
        "__assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e)",
    ),
];

/// The names of the variables and functions that some code or data refers to.
type References<'a> = BTreeSet<&'a str>;

pub fn module(module: &Module) -> Result<String> {
    let kernels = module.functions.iter().filter(|it| it.is_kernel);
    let visible = (module.variables.iter()).filter(|it| it.is_visible && it.space != Space::Shared);
    let mut pending: Vec<&str> =
        (kernels.map(|it| it.name).chain(visible.map(|it| it.name))).collect();
    pending.reverse();

    let (mut files, mut seen) = (Files::default(), HashSet::new());
    let (mut declarations, mut variables, mut functions) = (String::new(), Vec::new(), Vec::new());
    while let Some(name) = pending.pop() {
        if !seen.insert(name) {
            continue;
        }
        let mut references = References::new();
        if let Some(function) = module.functions.iter().find(|it| it.name == name) {
            let text = function::write(module, function, &mut files, &mut references)?;
            if !function.is_kernel {
                declarations += &format!("{};\n", signatures::head(function)?);
            }
            functions.push(text);
        } else if let Some(variable) = module.variables.iter().find(|it| it.name == name) {
            let text = variables::write(module, variable, &mut references)?;
            variables.push((name, text, references.clone()));
        } else if let Some((_, text)) = SUPPLIED.iter().find(|it| it.0 == name) {
            declarations += &format!(".extern .func {text};\n");
        }
        pending.extend(references);
    }
    Ok(format!(
        "// Translated from clang's LLVM IR.\n\n.version 8.0\n.target {}\n.address_size 64\n\n\
         {declarations}{}\n{}\n{}",
        module.target,
        variables::in_order(variables),
        functions.join("\n"),
        files.directives(),
    ))
}

/// The PTX name of a variable or a function, which must be one that the module can have.
fn symbol<'a>(module: &Module, name: &'a str, references: &mut References<'a>) -> Result<String> {
    let is_function = module.functions.iter().any(|it| it.name == name);
    let is_defined = match module.variables.iter().find(|it| it.name == name) {
        Some(variable) => {
            let contents = variable.contents.as_ref().map_err(Error::clone)?;
            contents.initial.is_some() || variable.space == Space::Shared
        }
        None => is_function || SUPPLIED.iter().any(|it| it.0 == name),
    };
    if !is_defined {
        let name = source_name(name);
        return Err(Error::new(format!(
            "`{name}` is declared, and never defined"
        )));
    }
    references.insert(name);
    Ok(identifier(name))
}

/// A name that PTX allows. Different names stay different.
fn identifier(name: &str) -> String {
    let escaped = name.bytes().enumerate().map(|(index, byte)| match byte {
        b'0'..=b'9' if index > 0 => char::from(byte).to_string(),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => char::from(byte).to_string(),
        _ => format!("${byte:02x}"),
    });
    escaped.collect()
}

/// What the source calls a plain C++ function: `_Z5scalef` is `scale`.
fn source_name(mangled: &str) -> &str {
    let demangled = mangled.strip_prefix("_Z").and_then(|rest| {
        let name = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        name.get(..rest[..rest.len() - name.len()].parse().ok()?)
    });
    demangled.unwrap_or(mangled)
}

/// How an opcode names a space.
fn suffix(space: Space) -> &'static str {
    match space {
        Space::Generic => "",
        Space::Global => ".global",
        Space::Shared => ".shared",
        Space::Constant => ".const",
        Space::Local => ".local",
        Space::Parameter => ".param",
    }
}

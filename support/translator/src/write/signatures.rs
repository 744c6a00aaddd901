//! How functions declare their parameters and results.
//!
//! A kernel's are laid out as the host expects. Another function gets a struct that is passed by
//! value as a pointer, and makes its own copy.

use super::code::width;
use super::identifier;
use crate::error::{Error, Result};
use crate::ir::{Function, Parameter, Type};

pub const RESULT: &str = "func_retval0";

/// LLVM's attributes for `__launch_bounds__`, and PTX's directives.
const BOUNDS: [(&str, &str); 3] = [
    ("nvvm.maxntid", ".maxntid"),
    ("nvvm.minctasm", ".minnctapersm"),
    ("nvvm.maxnreg", ".maxnreg"),
];

pub fn parameter_name(function: &Function, index: usize) -> String {
    format!("{}_param_{index}", identifier(function.name))
}

/// All that comes before a function's body.
pub fn head(function: &Function) -> Result<String> {
    let signature = function.signature.as_ref().map_err(Error::clone)?;
    let declare = |(index, parameter): (usize, &Parameter)| {
        let name = parameter_name(function, index);
        match function.is_kernel {
            true => format!("\n\t{}", kernel_parameter(parameter, &name)),
            false => format!("\n\t{}", declaration(&parameter.ty, &name)),
        }
    };
    let parameters: Vec<String> = signature
        .parameters
        .iter()
        .enumerate()
        .map(declare)
        .collect();
    let (name, parameters) = (identifier(function.name), parameters.join(","));
    if !function.is_kernel {
        return Ok(format!(
            ".func {}{name}({parameters}\n)",
            result(&signature.result, RESULT)
        ));
    }
    if function.attributes.contains("cluster") {
        return Err(Error::unsupported("clusters"));
    }
    let bounds = BOUNDS.iter().filter_map(|(attribute, directive)| {
        let (_, rest) = function
            .attributes
            .split_once(&format!("\"{attribute}\"=\""))?;
        Some(format!("\n{directive} {}", rest.split_once('"')?.0))
    });
    Ok(format!(
        ".visible .entry {name}({parameters}\n){}",
        bounds.collect::<String>()
    ))
}

fn kernel_parameter(parameter: &Parameter, name: &str) -> String {
    match (parameter.by_value, &parameter.ty) {
        (Some((size, align)), _) => format!(".param .align {align} .b8 {name}[{size}]"),
        (None, Type::Float(bits)) => format!(".param .f{bits} {name}"),
        (None, ty) if ty.bits() > 0 => format!(".param .u{} {name}", 8 * ty.size()),
        (None, aggregate) => declaration(aggregate, name),
    }
}

/// Of an argument or a result of a call.
pub fn declaration(ty: &Type, name: &str) -> String {
    match width(ty) {
        0 => format!(
            ".param .align {} .b8 {name}[{}]",
            ty.align(),
            ty.size().max(1)
        ),
        width => format!(".param .b{width} {name}"),
    }
}

/// What stands before the name of a function that returns `ty`.
pub fn result(ty: &Type, name: &str) -> String {
    match ty {
        Type::Void => String::new(),
        _ => format!("({}) ", declaration(ty, name)),
    }
}

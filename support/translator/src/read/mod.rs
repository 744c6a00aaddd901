//! Reads the text of a module. LLVM writes one item or instruction to a line, but for `switch`.

mod cursor;
mod instruction;
mod locations;
mod values;

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::ir::{
    Block, Contents, Function, Instruction, Locations, Module, Op, Parameter, Signature, Space,
    Type, Variable,
};
use cursor::Cursor;
use values::Reader;

pub fn module(ir: &str) -> Result<Module<'_>> {
    if !(ir.lines()).any(|line| line.starts_with("target triple = \"nvptx64-")) {
        return Err(Error::new("this is not LLVM IR for nvptx64"));
    }
    let pairs = |start, middle| -> HashMap<&str, &str> {
        let split = ir.lines().filter_map(|line| line.strip_prefix(start));
        (split.filter_map(|line| line.split_once(middle)))
            .map(|(name, text)| (name.trim_matches('"'), text))
            .collect()
    };
    let (structs, groups) = (pairs("%", " = type "), pairs("attributes #", " = "));
    let reader = Reader::new(&structs);
    let target = (groups.values()).find_map(|group| group.split_once("\"target-cpu\"="));
    let mut module = Module {
        target: target.map_or(Ok("sm_70"), |(_, name)| Cursor::new(name).quoted())?,
        variables: Vec::new(),
        functions: Vec::new(),
        locations: locations::all(ir),
    };
    let mut rest = ir;
    while let Some(line) = next_line(&mut rest) {
        if line.starts_with('@') && !line.starts_with("@llvm.") {
            module.variables.push(variable(reader, line)?);
        } else if let Some(head) = line.strip_prefix("define ") {
            let mut function = function(reader, head, &groups)?;
            function.blocks = blocks(reader, &mut rest, &module.locations)?;
            module.functions.push(function);
        } else if line.starts_with("module asm") {
            return Err(Error::unsupported("`asm` outside a function"));
        }
    }
    Ok(module)
}

/// Takes a line from `rest`, or all the lines of a `switch`.
fn next_line<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let cases = match rest.starts_with("  switch ") {
        true => rest.find("\n  ]")? + 1,
        false => 0,
    };
    let end = rest[cases..]
        .find('\n')
        .map_or(rest.len(), |at| cases + at + 1);
    let (line, after) = rest.split_at(end);
    *rest = after;
    (end > 0).then(|| line.trim_end())
}

fn variable<'a>(reader: Reader<'_, 'a>, line: &'a str) -> Result<Variable<'a>> {
    let text = &mut Cursor::new(line);
    let name = text.name("@")?;
    text.expect("=")?;
    let flags = text.attributes();
    let is_extern = flags.has("external") || flags.has("extern_weak");
    let mut contents = || {
        if !flags.has("global") && !flags.has("constant") {
            return Err(Error::unsupported(format!("the alias `{name}`")));
        }
        let ty = reader.ty(text)?;
        let initial = (!is_extern).then(|| reader.value(text, &ty)).transpose()?;
        let align = text.rest().split_once(", align ");
        let align = align.map_or(Ok(ty.align()), |(_, it)| Cursor::new(it).number())?;
        let initial = initial.map(|initial| initial.value);
        Ok(Contents { ty, align, initial })
    };
    Ok(Variable {
        name,
        is_visible: !is_extern && !flags.has("private") && !flags.has("internal"),
        space: match values::space(flags.get("addrspace"))? {
            Space::Generic => Space::Global,
            space => space,
        },
        contents: contents(),
    })
}

/// All but the body. `groups` are the groups of attributes, by number.
fn function<'a>(
    reader: Reader<'_, 'a>,
    head: &'a str,
    groups: &HashMap<&str, &'a str>,
) -> Result<Function<'a>> {
    let text = &mut Cursor::new(head);
    let is_kernel = text.attributes().has("ptx_kernel");
    let at = head.find('@').ok_or_else(|| text.unexpected())?;
    let group = head.rsplit_once(" #").map(|(_, it)| Cursor::new(it).peek());
    Ok(Function {
        name: Cursor::new(&head[at..]).name("@")?,
        is_kernel,
        signature: signature(reader, text),
        attributes: group.and_then(|it| groups.get(it)).unwrap_or(&""),
        location: locations::id_in(head),
        blocks: Vec::new(),
    })
}

fn signature<'a>(reader: Reader<'_, 'a>, text: &mut Cursor<'a>) -> Result<Signature<'a>> {
    let result = reader.ty(text)?;
    text.name("@")?;
    text.expect("(")?;
    let parameters = text.list(")", |text| {
        if text.eat("...") {
            return Err(Error::unsupported("functions with `...`, but for `printf`"));
        }
        let (ty, flags) = (reader.ty(text)?, text.attributes());
        let pointee = flags.get("byval").map(|it| reader.ty(&mut Cursor::new(it)));
        Ok(Parameter {
            name: text.name("%")?,
            ty,
            by_value: (pointee.transpose()?)
                .map(|it| (it.size(), flags.align().unwrap_or(it.align()))),
            is_read_only: ["readonly", "readnone", "nvvm.grid_constant"]
                .iter()
                .any(|it| flags.has(it)),
            is_restricted: flags.has("noalias"),
        })
    })?;
    Ok(Signature { result, parameters })
}

/// Takes a function's body from `rest`.
fn blocks<'a>(
    reader: Reader<'_, 'a>,
    rest: &mut &'a str,
    locations: &Locations,
) -> Result<Vec<Block<'a>>> {
    let mut blocks: Vec<Block> = Vec::new();
    loop {
        let line = next_line(rest).ok_or_else(|| Error::new("the LLVM IR is cut short"))?;
        let text = &mut Cursor::new(line);
        if line == "}" {
            return Ok(blocks);
        } else if line.is_empty() || text.eat(";") || text.eat("#dbg_") {
            continue;
        } else if !line.starts_with(' ') {
            blocks.push(Block {
                label: text.name("")?,
                instructions: Vec::new(),
            });
            continue;
        }
        let block = blocks.last_mut().ok_or_else(|| text.unexpected())?;
        // It only describes metadata.
        if !line.contains("@llvm.experimental.noalias.scope.decl(") {
            (block.instructions).push(instruction(reader, line, locations));
        }
    }
}

fn instruction<'a>(
    reader: Reader<'_, 'a>,
    line: &'a str,
    locations: &Locations,
) -> Instruction<'a> {
    // Metadata comes last, after any string.
    let strings_end = line.rfind('"').unwrap_or(0);
    let metadata = line[strings_end..].find(", !").map(|at| strings_end + at);
    let (code, metadata) = line.split_at(metadata.unwrap_or(line.len()));
    let text = &mut Cursor::new(code);
    let result = text.name("%").ok().filter(|_| text.eat("="));
    let (ty, op) = (reader.op(text)).unwrap_or_else(|error| (Type::Void, Op::Refused(error)));
    Instruction {
        result,
        ty,
        op,
        location: locations::id_in(metadata).filter(|id| locations.contains_key(id)),
    }
}

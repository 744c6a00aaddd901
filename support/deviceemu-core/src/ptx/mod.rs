//! PTX text to a syntax tree. No instruction is understood here: each is read as
//! `[@p] opcode.modifiers operands;`, so that an unknown one fails only the kernels that use it.

mod ast;
mod error;
mod lex;
mod link;
mod operand;
mod parse;
mod types;
mod variable;

pub use ast::*;
pub use error::{Cause, Error, Result};
pub use link::{link, LOCAL_MARK};
pub use parse::parse;
pub use types::{Kind, Space, Type};

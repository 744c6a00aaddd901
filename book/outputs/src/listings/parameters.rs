//! Reads a kernel's parameters from its source, for the names and the types of its results.

use anyhow::{Context, Result};
use book_recording::Element;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    /// The last word of its type, or of the type that it points to.
    pub type_name: String,
    /// Whether the kernel may write the memory that it leads to.
    pub is_output: bool,
}

impl Parameter {
    fn parse(declaration: &str) -> Option<Self> {
        let before_bounds = declaration.split('[').next()?;
        let words = before_bounds.split(|c: char| !c.is_alphanumeric() && c != '_');
        let words = Vec::from_iter(words.filter(|word| !["", "__restrict__"].contains(word)));
        let [.., type_name, name] = words[..] else {
            return None;
        };
        let is_pointer = declaration.contains(['*', '[']);
        Some(Self {
            name: name.into(),
            type_name: type_name.into(),
            // A tensor map is always constant, whatever is done to its array.
            is_output: is_pointer && !words.contains(&"const") || type_name == "TensorMap",
        })
    }

    /// `None` for a type that is not one of the book's numbers.
    pub fn element(&self) -> Option<Element> {
        Some(match &self.type_name[..] {
            "u8" => Element::U8,
            "int" => Element::I32,
            "unsigned" | "u32" => Element::U32,
            "size_t" | "u64" => Element::U64,
            "half" | "TensorMap" => Element::F16,
            "float" | "float4" => Element::F32,
            "double" => Element::F64,
            _ => return None,
        })
    }
}

/// The parameters of `kernel`, which `source` defines.
pub fn of(kernel: &str, source: &str) -> Result<Vec<Parameter>> {
    let list = source.split("__global__").skip(1).find_map(|rest| {
        let heading = rest.split('{').next()?;
        let (before, after) = heading.split_once(&format!("{kernel}("))?;
        (before.ends_with(char::is_whitespace)).then(|| after.split(')').next())?
    });
    let list = list.with_context(|| format!("cannot find the heading of `{kernel}`"))?;
    (list.split(',').filter(|each| !each.trim().is_empty()))
        .map(|each| Parameter::parse(each).with_context(|| format!("cannot read `{each}`")))
        .collect()
}

#[test]
fn a_heading_gives_names_types_and_outputs() {
    let source = "__global__ void big_sum(int n) {}
        __global__ void __launch_bounds__(64, 2)
        sum(const float *__restrict__ x, size_t n, volatile u32 status[][4]) { // (not, this)
        }";
    let found = of("sum", source).unwrap();
    let found = Vec::from_iter(
        found
            .iter()
            .map(|p| (&p.name[..], p.element(), p.is_output)),
    );
    let expected = [
        ("x", Some(Element::F32), false),
        ("n", Some(Element::U64), false),
        ("status", Some(Element::U32), true),
    ];
    assert_eq!(found, expected);
    assert!(of("absent", source).is_err());
}

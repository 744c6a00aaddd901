//! Reading how a source file declares its kernel. PTX keeps neither parameters' types nor names.

use crate::{Case, Number};

/// What stands between the brackets of the kernel called `kernel`, with single spaces.
pub fn parameters(source: &str, kernel: &str) -> Option<String> {
    let code = source.lines().flat_map(|line| line.split("//").next());
    let code = Vec::from_iter(code.flat_map(str::split_whitespace)).join(" ");
    let code = code.replace(" (", "(");
    let heads = code.split("__global__").skip(1);
    let mut heads = heads.flat_map(|rest| rest.split(['{', ';']).next());
    let (_, rest) = heads.find_map(|head| head.split_once(&format!(" {kernel}(")))?;
    Some(rest.rsplit_once(')')?.0.trim().to_owned())
}

/// The first of `names` that is also a parameter's name, but in another place.
pub fn misplaced<'a>(parameters: &str, names: &[&'a str]) -> Option<&'a str> {
    let declared = Vec::from_iter(parameters.split(',').map(|parameter| {
        let mut words = parameter.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
        words.find(|word| !word.is_empty()).unwrap_or_default()
    }));
    let is_misplaced = |&(place, name): &(usize, &&str)| {
        declared.contains(name) && declared.get(place) != Some(name)
    };
    names
        .iter()
        .enumerate()
        .find(is_misplaced)
        .map(|(_, &name)| name)
}

/// The name of the first array whose values are of another type than its parameter points to, and
/// that parameter. A type that cannot be described, such as a struct, is taken on trust.
pub fn mistyped<'a>(parameters: &'a str, case: &'a Case) -> Option<(&'a str, &'a str)> {
    let pointee = |parameter: &str| {
        let words = parameter.split_once('*')?.0.split_whitespace();
        let words = words.filter(|word| !["const", "volatile"].contains(word));
        Number::named(&Vec::from_iter(words).join(" ")).ok()
    };
    let mut pairs = case.arguments.iter().zip(parameters.split(','));
    let (argument, parameter) = pairs.find(|(argument, parameter)| {
        argument.length.is_some() && pointee(parameter).is_some_and(|it| it != argument.number)
    })?;
    Some((&argument.name, parameter.trim()))
}

#[test]
fn a_kernel_is_found_however_it_is_laid_out() {
    let source = "// __global__ void sum(int old)\n\
                  __global__ void row_sum(int a) { sum(a); }\n\
                  extern \"C\" __global__ void __launch_bounds__(64)\n\
                  sum (const float *x, // (the input)\n     int rows, int cols) {}";
    let found = parameters(source, "sum").unwrap();
    assert_eq!(found, "const float *x, int rows, int cols");
    assert_eq!(parameters(source, "um"), None);
    assert_eq!(misplaced(&found, &["x", "cols", "rows"]), Some("cols"));
    assert_eq!(misplaced(&found, &["input", "rows", "width"]), None);
}

//! Lists the structs in the crate's Rust, so that a launch can compare their fields with a kernel's.
//!
//! A running program knows only a type's name and size. This reads the rest from the source, as
//! tokens. It understands no type: `deviceemu-launch` does that, and passes over what it cannot.

use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use walkdir::WalkDir;

const FOLDERS: [&str; 4] = ["src", "tests", "examples", "benches"];

/// Rust code for a function `own_structs`, which gives the list.
pub fn table() -> String {
    let mut rows = String::new();
    for folder in FOLDERS.map(Path::new).into_iter().filter(|f| f.is_dir()) {
        crate::watch(folder);
        let files = WalkDir::new(folder)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        for file in files.filter(|file| file.path().extension().is_some_and(|end| end == "rs")) {
            let text = fs::read_to_string(file.path()).unwrap_or_default();
            // If it is not Rust, rustc will say so better.
            find(text.parse().unwrap_or_default(), &mut rows);
        }
    }
    let list = "&'static [::deviceemu_launch::Struct]";
    format!("#[allow(dead_code)]\nconst fn own_structs() -> {list} {{\n    &[\n{rows}    ]\n}}\n")
}

/// Adds a row for each struct, at any depth.
fn find(tokens: TokenStream, rows: &mut String) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut repr = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match (token, &tokens[at + 1..]) {
            (TokenTree::Punct(mark), [TokenTree::Group(attribute), ..])
                if mark.as_char() == '#' =>
            {
                let text = compact(attribute.stream());
                let words = text
                    .split_once("repr(")
                    .and_then(|(_, rest)| rest.strip_suffix(')'));
                repr.extend(words.map(String::from));
            }
            (TokenTree::Ident(word), [TokenTree::Ident(name), next, ..]) if word == "struct" => {
                let (name, repr) = (name.to_string(), std::mem::take(&mut repr).join(","));
                // A generic struct is listed with no fields, since another may share its name.
                let fields = match next {
                    TokenTree::Group(body) => fields(body),
                    _ => Vec::new(),
                };
                *rows += &format!("        ({name:?}, {repr:?}, &{fields:?}),\n");
            }
            (TokenTree::Ident(word), _) if word == "enum" || word == "union" => repr.clear(),
            (TokenTree::Group(group), _) => find(group.stream(), rows),
            _ => {}
        }
    }
}

/// Each field's name and type. Those of a tuple struct are numbered.
fn fields(body: &Group) -> Vec<(String, String)> {
    let is = |token: &TokenTree, c| matches!(token, TokenTree::Punct(mark) if mark.as_char() == c);
    let tokens: Vec<TokenTree> = body.stream().into_iter().collect();
    let mut fields = Vec::new();
    for mut field in tokens.split(|token| is(token, ',')) {
        loop {
            field = match field {
                [mark, _attribute, rest @ ..] if is(mark, '#') => rest,
                [TokenTree::Ident(word), TokenTree::Group(scope), rest @ ..]
                    if word == "pub" && scope.delimiter() == Delimiter::Parenthesis =>
                {
                    rest
                }
                [TokenTree::Ident(word), rest @ ..] if word == "pub" => rest,
                _ => break,
            };
        }
        let (name, kind) = match (body.delimiter(), field) {
            (_, []) => continue,
            (Delimiter::Brace, [name, _colon, kind @ ..]) => (name.to_string(), kind),
            _ => (fields.len().to_string(), field),
        };
        fields.push((name, compact(kind.iter().cloned().collect())));
    }
    fields
}

fn compact(tokens: TokenStream) -> String {
    tokens.to_string().replace(' ', "")
}

#[cfg(test)]
mod tests {
    #[test]
    fn structs_are_found_wherever_they_stand() {
        let source = r#"
            #[repr(u8)] enum Skipped { A }
            // struct InComment { a: u8 }
            pub struct Plain { /** A remark, with a comma. */ pub(crate) a: [f32; 3], b: half::f16, }
            fn main() { #[repr(C)] #[derive(Clone)] #[repr(align(16))] struct Inner(pub u8, Plain); }
            struct Generic<T> { a: T }"#;
        let mut rows = String::new();
        super::find(source.parse().unwrap(), &mut rows);
        let expected = [
            r#"("Plain", "", &[("a", "[f32;3]"), ("b", "half::f16")]),"#,
            r#"("Inner", "C,align(16)", &[("0", "u8"), ("1", "Plain")]),"#,
            r#"("Generic", "", &[]),"#,
        ];
        assert_eq!(rows.lines().map(str::trim).collect::<Vec<_>>(), expected);
    }
}

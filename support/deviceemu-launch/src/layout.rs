//! Which number lies where in a value. Types of both languages are compared in this form.

/// A struct in the crate's source: its name, what its `repr` holds, and each field's name and type.
pub type Struct = (
    &'static str,
    &'static str,
    &'static [(&'static str, &'static str)],
);

const NUMBERS: [&str; 15] = [
    "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "i128", "u128", "f16", "bf16",
    "f32", "f64",
];
/// Structs are found by name alone, so one may seem to hold itself.
const DEEPEST: usize = 16;

#[derive(Clone, Debug)]
pub struct Layout {
    pub size: usize,
    /// In order. Padding has none, and nor has a union or a bit field.
    pub fields: Vec<Field>,
}

/// Numbers of one type, side by side.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    /// One of Rust's numbers. In CUDA C also `address`, or `int32` and its like for either sign.
    pub scalar: &'static str,
    pub count: usize,
}

impl Field {
    /// The bytes of one number.
    pub fn width(&self) -> usize {
        width(self.scalar)
    }

    pub fn end(&self) -> usize {
        self.offset + self.count * self.width()
    }
}

fn width(scalar: &str) -> usize {
    let bits = scalar.trim_start_matches(char::is_alphabetic).parse();
    bits.unwrap_or(if scalar == "bool" { 8 } else { 64 }) / 8
}

/// Why a Rust type has no layout here.
#[derive(Debug)]
pub enum Unknown {
    /// It is another crate's, or generic, or uses a constant or an alias.
    Unseen,
    /// This struct lacks `#[repr(C)]`.
    Unordered(&'static str),
}

impl Layout {
    /// The layout of the Rust type called `name`.
    pub fn of(name: &str, structs: &[Struct]) -> Result<Self, Unknown> {
        Ok(resolve(&name.replace(' ', ""), structs, DEEPEST)?.0)
    }

    /// The one type of number that fills it, if it is like a `float4` or an array.
    pub fn filled_by(&self) -> Option<&'static str> {
        let first = self.fields.first()?;
        let bytes: usize = self
            .fields
            .iter()
            .map(|field| field.end() - field.offset)
            .sum();
        let is_alike = self.fields.iter().all(|field| field.scalar == first.scalar);
        (is_alike && bytes == self.size).then_some(first.scalar)
    }

    /// Its type, if it is one number.
    pub fn number(&self) -> Option<&'static str> {
        self.filled_by().filter(|scalar| width(scalar) == self.size)
    }

    /// Adds the fields of `part`, which is called `name` and starts at `offset`.
    fn place(&mut self, name: &str, part: &Layout, offset: usize) {
        self.fields.extend(part.fields.iter().map(|field| Field {
            name: format!("{name}.{}", field.name).trim_matches('.').into(),
            offset: offset + field.offset,
            ..*field
        }));
    }
}

/// A type's layout and its alignment, by the rules of `#[repr(C)]`.
fn resolve(name: &str, structs: &[Struct], depth: usize) -> Result<(Layout, usize), Unknown> {
    let depth = depth.checked_sub(1).ok_or(Unknown::Unseen)?;
    let array = name
        .strip_prefix('[')
        .and_then(|name| name.strip_suffix(']'));
    if let Some((element, count)) = array.and_then(|inner| inner.rsplit_once(';')) {
        let count = count.parse().map_err(|_| Unknown::Unseen)?;
        let (element, align) = resolve(element, structs, depth)?;
        return Ok((repeated(&element, count), align));
    }
    let name = match name.rsplit("::").next().unwrap_or(name) {
        "usize" | "CUdeviceptr" | "CUtexObject" => "u64",
        "isize" => "i64",
        last => last,
    };
    if let Some(scalar) = NUMBERS.into_iter().find(|number| *number == name) {
        return Ok((run_of(scalar, 1), width(scalar)));
    }
    let mut namesakes = structs.iter().filter(|one| one.0 == name);
    match namesakes.next() {
        Some(first) if !first.2.is_empty() && namesakes.all(|other| other == first) => {
            lay_out(first, structs, depth)
        }
        _ => Err(Unknown::Unseen),
    }
}

fn lay_out(
    &(name, repr, fields): &Struct,
    structs: &[Struct],
    depth: usize,
) -> Result<(Layout, usize), Unknown> {
    let mut align = 1;
    for word in repr
        .split(',')
        .filter(|word| !["", "C", "transparent"].contains(word))
    {
        let bytes = word
            .strip_prefix("align(")
            .and_then(|rest| rest.strip_suffix(')'));
        align = bytes
            .and_then(|bytes| bytes.parse().ok())
            .ok_or(Unknown::Unseen)?;
    }
    if fields.len() > 1
        && !repr
            .split(',')
            .any(|word| word == "C" || word == "transparent")
    {
        return Err(Unknown::Unordered(name));
    }
    let mut layout = Layout {
        size: 0,
        fields: Vec::new(),
    };
    for (name, kind) in fields {
        let (part, part_align) = resolve(kind, structs, depth)?;
        let offset = layout.size.next_multiple_of(part_align);
        layout.place(name, &part, offset);
        layout.size = offset + part.size;
        align = align.max(part_align);
    }
    layout.size = layout.size.next_multiple_of(align);
    Ok((layout, align))
}

fn run_of(scalar: &'static str, count: usize) -> Layout {
    let field = Field {
        name: String::new(),
        offset: 0,
        scalar,
        count,
    };
    Layout {
        size: field.end(),
        fields: vec![field],
    }
}

fn repeated(element: &Layout, count: usize) -> Layout {
    let size = element.size * count;
    if let Some(scalar) = element.filled_by() {
        return run_of(scalar, size / width(scalar));
    }
    let mut array = Layout {
        size,
        fields: Vec::new(),
    };
    (0..count).for_each(|index| array.place("", element, index * element.size));
    array
}

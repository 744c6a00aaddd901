//! What a chapter's program asked of a device, for a web page to do again.
//!
//! `book-outputs` makes a [`Recording`] when the site is built, and `book-playground` replays it.
//! Both come from the same checkout, so the format can change freely.

#![warn(missing_docs)]

use serde::{Deserialize, Serialize};

/// One run of a chapter's program.
#[derive(Serialize, Deserialize)]
pub struct Recording {
    /// What a reader would type for the same run.
    pub command: String,
    /// The files whose kernels it launches, from the repository's root.
    pub files: Vec<String>,
    /// What its results can be trusted for.
    pub standing: Standing,
    /// How to draw its last download.
    pub picture: Option<Picture>,
    /// The memory that it uses. Everything else names a buffer by its place here.
    pub buffers: Vec<Buffer>,
    /// In the order that they ran.
    pub steps: Vec<Step>,
    /// What its kernels printed.
    pub printed: String,
}

/// What a run's results can be trusted for.
#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// The program checked them against its reference in Rust.
    Verified,
    /// It only showed them.
    Shown,
    /// Nothing: its last kernel is wrong on purpose.
    Mistake,
}

/// How to draw an array.
#[derive(Serialize, Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
pub struct Picture {
    /// The values in a row.
    pub width: usize,
    /// What a value means.
    pub pixels: Pixels,
}

/// What a picture's values mean.
#[derive(Serialize, Deserialize, Clone, Copy)]
#[serde(rename_all = "lowercase")]
pub enum Pixels {
    /// A colour, as `0x00RRGGBB`.
    Colours,
    /// A quantity, which is drawn brighter the further it is from zero.
    Levels,
}

/// An allocation, or a module's variable.
#[derive(Serialize, Deserialize)]
pub struct Buffer {
    /// What a finding calls an allocation: its place among the program's, from 1.
    pub number: u64,
    /// In bytes.
    pub length: usize,
    /// A variable's name.
    pub variable: Option<String>,
}

/// Part of a buffer: `height` rows of `width` bytes, which start `pitch` bytes apart.
#[derive(Serialize, Deserialize, Clone, Copy)]
#[allow(missing_docs)]
pub struct Part {
    pub buffer: usize,
    pub offset: usize,
    pub width: usize,
    pub height: usize,
    pub pitch: usize,
}

/// One thing that the program asked for.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    /// The host writes these bytes, row after row.
    Upload(Part, #[serde(with = "hex")] Vec<u8>),
    /// These few bytes are repeated.
    Fill(Part, Vec<u8>),
    /// The first part is copied to the second.
    Copy(Part, Part),
    /// A kernel runs.
    Launch(Launch),
    /// The host reads a result.
    Download(Download),
}

/// A kernel with its shape and its arguments.
#[derive(Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Launch {
    pub file: String,
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub cooperative: bool,
    /// Each is cut into words, since a struct may hold pointers.
    pub arguments: Vec<Vec<Word>>,
}

/// Up to 8 bytes of an argument.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Word {
    /// They mean the same in every run.
    Plain(#[serde(with = "hex")] Vec<u8>),
    /// An address.
    Pointer(Pointer),
    /// A texture's handle, and where its texels start.
    Texture(Pointer, Texture),
}

/// So many bytes into a buffer.
#[derive(Serialize, Deserialize, Clone, Copy)]
#[allow(missing_docs)]
pub struct Pointer {
    pub buffer: usize,
    pub offset: u64,
}

/// How a texture of one or two dimensions is sampled, as in the emulator's type of this name.
#[derive(Serialize, Deserialize, Clone)]
#[allow(missing_docs)]
pub struct Texture {
    /// As in PTX, such as `f32`.
    pub channel: String,
    pub channels: usize,
    pub size: [u64; 2],
    pub pitch: u64,
    pub addressing: [Addressing; 2],
    pub linear: bool,
    pub normalized_coordinates: bool,
    pub normalized_values: bool,
    pub border: [f32; 4],
}

/// What a texture gives beyond its edge.
#[derive(Serialize, Deserialize, Clone, Copy)]
#[allow(missing_docs)]
pub enum Addressing {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

/// An array that a kernel wrote, as the host read it.
#[derive(Serialize, Deserialize)]
pub struct Download {
    /// Where it is.
    pub from: Part,
    /// The name of the kernel's parameter that points to it.
    pub name: String,
    /// The type that the parameter points to.
    pub element: Element,
    /// What the program got, row after row. It is empty after a [`Standing::Mistake`].
    #[serde(with = "hex")]
    pub expected: Vec<u8>,
}

/// The type of an array's values.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Element {
    U8,
    I32,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl Element {
    /// The bytes of one.
    pub fn size(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::U64 | Self::F64 => 8,
        }
    }
}

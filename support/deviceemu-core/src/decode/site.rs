//! Where each instruction came from, in the PTX and in the CUDA source.

use super::toolkit::{header_name, is_library, lends_shuffles};
use crate::ptx::{self, Error, Result};
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// An index into [`Sites`]: which instruction did something.
pub type Site = u32;

/// Gives the text of a source file that the PTX names, if it can.
pub type ReadSource<'a> = dyn Fn(&str) -> Option<String> + 'a;

/// A file that the PTX was compiled from.
#[derive(Clone)]
pub struct SourceFile {
    /// As the PTX names it.
    pub path: Arc<str>,
    /// What the module was given for it.
    pub text: Option<Arc<str>>,
}

impl std::fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

/// A position in the CUDA source.
#[derive(Clone, Debug)]
pub struct Source {
    /// The innermost file that is not one of the toolkit's headers. For code that was inlined
    /// into none of the reader's, it is the header.
    pub file: SourceFile,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
}

/// Where an instruction is.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// Known if the kernel was compiled with `-lineinfo`.
    pub source: Option<Source>,
    /// Its line in a library's header, such as CUB's, if it comes from one.
    pub header: Option<Box<Source>>,
    /// Its line of the PTX, from 1.
    pub ptx_line: u32,
    /// What that line says.
    pub ptx_text: String,
}

/// A line of a source file, or of the PTX if there is no file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    /// The file's path, as the PTX names it.
    pub file: Option<Arc<str>>,
    /// From 1.
    pub number: u32,
}

impl SourceLine {
    /// Code from the toolkit's headers that was not inlined into a line of the reader's.
    pub const NONE: Self = Self {
        file: None,
        number: 0,
    };

    fn of(source: Option<&Source>, ptx_line: u32) -> Self {
        Self {
            file: source.map(|source| source.file.path.clone()),
            number: source.map_or(ptx_line, |source| source.line),
        }
    }
}

impl Place {
    /// What two places on the same line share.
    pub fn line(&self) -> SourceLine {
        SourceLine::of(self.source.as_ref(), self.ptx_line)
    }
}

/// What one `.loc` says.
#[derive(Clone)]
struct Position {
    /// The innermost line in the reader's own files.
    own: Option<Source>,
    /// The line itself, if it is in one of the toolkit's headers.
    in_toolkit: Option<Source>,
    /// The position of the call that it was inlined into.
    inlined_at: Option<usize>,
}

pub struct Sites {
    text: String,
    /// The reader's own files, by their numbers in the PTX.
    files: HashMap<u32, SourceFile>,
    positions: Vec<Position>,
    /// Each site's line of the PTX, and its index among the positions.
    sites: Vec<(u32, Option<usize>)>,
    /// By the line and the column of a call, the first and the last line that were inlined there.
    inlined: OnceLock<HashMap<[u32; 2], [u32; 2]>>,
}

/// A function whose code spans more lines than this does more than wrap an instruction.
const LONGEST_WRAPPER: u32 = 12;

/// Whether a `line` of the text is part of an `asm` statement, which may have begun further up.
fn is_in_asm(text: &str, line: u32) -> bool {
    let lines = Vec::from_iter(text.lines().take(line as usize));
    let Some((own, above)) = lines.split_last() else {
        return false;
    };
    let goes_on = |line: &&&str| !line.trim_end().ends_with([';', '{', '}']);
    let mut statement = above.iter().rev().take_while(goes_on).chain([own]);
    statement.any(|line| line.contains("asm"))
}

/// With `-G`, a `.loc` does not say what it was inlined into. In one of the reader's functions, a
/// header's line is taken to belong to the reader's line before it.
fn link_inlined(function: &mut [Position]) {
    let Some(mut call) = function.first().and_then(|first| first.own.clone()) else {
        return;
    };
    for position in function {
        call = position.own.get_or_insert(call).clone();
    }
}

/// nvcc writes each byte of a path that is not ASCII as a backslash and three octal digits.
fn unescaped(path: &str) -> String {
    let mut pieces = path.split('\\');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..3).map(|digits| u8::from_str_radix(digits, 8)) {
            Some(Ok(byte @ 0x80..)) => bytes.extend([&[byte], &piece.as_bytes()[3..]].concat()),
            _ => bytes.extend([b"\\", piece.as_bytes()].concat()),
        }
    }
    // A Windows folder may be named with digits.
    String::from_utf8(bytes).unwrap_or_else(|_| path.into())
}

impl Sites {
    /// A site fits in this many bits.
    pub const BITS: u32 = 22;

    pub fn new(module: &ptx::Module, read_source: &ReadSource) -> Self {
        let (mut files, mut headers) = (HashMap::new(), HashMap::new());
        for (&number, &path) in &module.files {
            let path = &*unescaped(path);
            let (known, path, text) = match header_name(path) {
                Some(name) => (&mut headers, name.into(), None),
                None => (&mut files, path.into(), read_source(path).map(Arc::from)),
            };
            known.insert(number, SourceFile { path, text });
        }
        let mut positions: Vec<Position> = Vec::new();
        for location in &module.locations {
            let among = |files: &HashMap<u32, SourceFile>| {
                let file = files.get(&location.file).filter(|_| location.line != 0)?;
                Some(Source {
                    file: file.clone(),
                    line: location.line,
                    column: location.column,
                })
            };
            positions.push(Position {
                own: among(&files).or_else(|| positions[location.inlined_at?].own.clone()),
                in_toolkit: among(&headers),
                inlined_at: location.inlined_at,
            });
        }
        let mut first = 0;
        for function in module.functions.iter().filter(|_| module.debug) {
            let end = function
                .locations()
                .max()
                .map_or(first, |last| first.max(last + 1));
            link_inlined(&mut positions[first..end]);
            first = end;
        }
        Self {
            text: module.text.into(),
            files,
            positions,
            sites: Vec::new(),
            inlined: OnceLock::new(),
        }
    }

    /// The toolkit's headers that the instruction was inlined from, by the names that `#include`
    /// gives them: from its own, outwards, to the one whose function the reader's code calls.
    ///
    /// A reader's `__shfl_sync` has only `sm_30_intrinsics.hpp`, or NVRTC's built-in header. One in
    /// `cg::reduce` goes on to `cooperative_groups/details/reduce.h`. A reader's `a[i]` has none.
    pub fn toolkit_headers(&self, site: Site) -> impl Iterator<Item = &str> {
        self.toolkit_lines(site).map(|source| &*source.file.path)
    }

    fn toolkit_lines(&self, site: Site) -> impl Iterator<Item = &Source> {
        let innermost = self.sites[site as usize].1;
        std::iter::successors(innermost, |&index| self.positions[index].inlined_at)
            .map_while(|index| self.positions[index].in_toolkit.as_ref())
    }

    /// Whether the module says where its instructions came from.
    pub fn has_positions(&self) -> bool {
        !self.positions.is_empty()
    }

    /// Whether one of the toolkit's libraries chose the instruction, rather than the reader's code.
    pub fn is_librarys(&self, site: Site) -> bool {
        self.toolkit_headers(site).any(is_library)
    }

    /// The same, in a kernel that is the library's own, such as one that Thrust launches.
    pub fn is_librarys_alone(&self, site: Site) -> bool {
        self.is_librarys(site) && self.line(site) == SourceLine::NONE
    }

    /// As [`Self::is_librarys`], of a shuffle or a vote.
    pub fn is_librarys_shuffle(&self, site: Site) -> bool {
        (self.toolkit_headers(site)).any(|header| is_library(header) && !lends_shuffles(header))
    }

    /// Whether the module's `location` is in a header, and was not inlined into the reader's code.
    pub fn is_toolkits_alone(&self, location: usize) -> bool {
        let position = &self.positions[location];
        position.in_toolkit.is_some() && position.own.is_none()
    }

    /// Makes the sites from `first` on lead back to `call`, as if their function had been inlined.
    pub fn inline(&mut self, first: Site, call: Site) {
        let (outer, mut moved) = (self.sites[call as usize].1, HashMap::new());
        for site in first as usize..self.sites.len() {
            let location = self.sites[site].1;
            let chain = std::iter::successors(location, |&index| self.positions[index].inlined_at);
            let mut inlined_at = outer;
            for index in Vec::from_iter(chain).into_iter().rev() {
                inlined_at = Some(*moved.entry(index).or_insert_with(|| {
                    let Position {
                        own, in_toolkit, ..
                    } = self.positions[index].clone();
                    let own = own.or_else(|| self.positions[inlined_at?].own.clone());
                    self.positions.push(Position {
                        own,
                        in_toolkit,
                        inlined_at,
                    });
                    self.positions.len() - 1
                }));
            }
            self.sites[site].1 = inlined_at;
        }
    }

    /// The site that will be added next.
    pub fn next(&self) -> Site {
        self.sites.len() as Site
    }

    pub fn add(&mut self, line: u32, location: Option<usize>) -> Result<Site> {
        if self.sites.len() >> Self::BITS != 0 {
            return Err(Error::invalid(line, "the module has too many instructions"));
        }
        self.sites.push((line, location));
        Ok(self.sites.len() as Site - 1)
    }

    /// Moves a site to the call of its function, if that only wraps the `asm` statement that it is from.
    pub fn leave_wrapper(&mut self, site: Site) -> Option<()> {
        let inside = |position: &Position| {
            let call = self.positions[position.inlined_at?].own.as_ref()?;
            let own = position
                .own
                .as_ref()
                .filter(|_| position.in_toolkit.is_none())?;
            Some(([call.line, call.column], own.line))
        };
        let position = &self.positions[self.sites[site as usize].1?];
        let (call, line) = inside(position)?;
        let spans = self.inlined.get_or_init(|| {
            let mut spans = HashMap::new();
            for (call, line) in self.positions.iter().filter_map(inside) {
                let [first, last] = spans.entry(call).or_insert([line; 2]);
                (*first, *last) = (line.min(*first), line.max(*last));
            }
            spans
        });
        let ([first, last], text) = (
            spans.get(&call)?,
            position.own.as_ref()?.file.text.as_ref()?,
        );
        if last - first < LONGEST_WRAPPER && is_in_asm(text, line) {
            self.sites[site as usize].1 = position.inlined_at;
        }
        Some(())
    }

    /// The text of a source file, or of the PTX if no file is named.
    pub fn text(&self, path: Option<&str>) -> Option<&str> {
        let Some(path) = path else {
            return Some(&self.text);
        };
        self.files
            .values()
            .find(|file| *file.path == *path)?
            .text
            .as_deref()
    }

    /// The texts of the reader's files, where the module was given them.
    pub fn source_texts(&self) -> impl Iterator<Item = Option<&str>> {
        self.files.values().map(|file| file.text.as_deref())
    }

    /// The reader's file, and the line of it.
    pub fn source_line(&self, site: Site) -> Option<(Arc<str>, u32)> {
        let line = self.line(site);
        Some((line.file?, line.number))
    }

    /// Gives an error in the function that was added last its line of the source.
    pub fn locate(&self, error: Error) -> Error {
        let site = self.sites.iter().rposition(|&(line, _)| line == error.line);
        let source = site.and_then(|site| self.source_line(site as Site));
        Error { source, ..error }
    }

    /// The line that a profile charges it to.
    pub fn line(&self, site: Site) -> SourceLine {
        let (ptx_line, location) = self.sites[site as usize];
        match location.map(|index| self.positions[index].own.as_ref()) {
            Some(None) => SourceLine::NONE,
            source => SourceLine::of(source.flatten(), ptx_line),
        }
    }

    pub fn place(&self, site: Site) -> Place {
        let (ptx_line, location) = self.sites[site as usize];
        let text = self
            .text
            .lines()
            .nth(ptx_line as usize - 1)
            .unwrap_or_default();
        let ptx_text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let position = location.map(|index| &self.positions[index]);
        Place {
            source: position.and_then(|at| at.own.clone().or_else(|| at.in_toolkit.clone())),
            header: (self
                .toolkit_lines(site)
                .find(|line| is_library(&line.file.path)))
            .cloned()
            .map(Box::new),
            ptx_line,
            ptx_text,
        }
    }
}

//! Reading a file the same way, however an editor saved it.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{ensure, Context, Result};
use book_repo::files::shown;

/// Hundreds of times the longest solution.
const MOST_BYTES: u64 = 1 << 20;

/// A file's text, with no byte-order mark, and with `\n` to end each line.
pub fn read(path: &Path) -> Result<String> {
    read_unnamed(path).with_context(|| format!("cannot read {}", shown(path)))
}

/// The same, with an error that does not name the file.
pub fn read_unnamed(path: &Path) -> Result<String> {
    // Opening a pipe would wait for ever.
    ensure!(fs::metadata(path)?.is_file(), "it is not a file");
    let mut bytes = Vec::new();
    (File::open(path)?.take(MOST_BYTES + 1)).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MOST_BYTES,
        "it is too large: the limit is 1 MiB"
    );
    decode(&bytes)
}

/// It is UTF-8, unless a byte-order mark says UTF-16. Other bytes are replaced, which does no harm
/// in a comment.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    ensure!(
        !text.contains('\0') && !text.starts_with("{\\rtf"),
        "it is not plain text: save it as UTF-8"
    );
    let line_end = if text.contains('\n') { "\r\n" } else { "\r" };
    Ok(text.replace(line_end, "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "// größte 书\nint a;\n";

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        for mark in ["", "\u{feff}"] {
            for line_end in ["\n", "\r\n", "\r"] {
                let text = mark.to_owned() + &CLEAN.replace('\n', line_end);
                let [little, big] = [u16::to_le_bytes, u16::to_be_bytes]
                    .map(|order| Vec::from_iter(text.encode_utf16().flat_map(order)));
                assert_eq!(decode(text.as_bytes()).unwrap(), CLEAN);
                for wide in [little, big].map(|bytes| decode(&bytes)) {
                    match mark {
                        "" => assert!(wide.unwrap_err().to_string().contains("save it as UTF-8")),
                        _ => assert_eq!(wide.unwrap(), CLEAN),
                    }
                }
            }
        }
        assert_eq!(decode(b"// \xe9\na").unwrap(), "// \u{fffd}\na");
    }

    #[test]
    fn what_is_not_text_is_refused() {
        let utf32 = b"\xff\xfe\0\0a\0\0\0";
        for bytes in [&b"PK\x03\x04\x14\0"[..], b"{\\rtf1 int a;}", utf32] {
            assert!(decode(bytes).is_err(), "{bytes:?}");
        }
    }
}

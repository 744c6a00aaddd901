//! The book's own tests. `build.rs` makes one of each Rust listing, named for its page and line.

include!(concat!(env!("OUT_DIR"), "/skeptic-tests.rs"));

#[test]
fn every_include_block_and_link_is_sound() {
    let problems = include_str!(concat!(env!("OUT_DIR"), "/problems.txt"));
    assert_eq!(problems.lines().count(), 0, "\n{problems}\n");
}

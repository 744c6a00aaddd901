//! Folders as students hand them in are read, or the cause is named.

use crate::common::{fails, passes, Sandbox};
use crate::{assert_marks, exercise, mark, source};
use std::fs;
use std::os::unix::fs::symlink;

fn right() -> String {
    source("01-hello/reverse/solution.cu")
}

#[test]
#[ignore = "needs NVRTC"]
fn an_answer_is_found_wherever_it_is_and_however_it_was_saved() {
    let (class, right) = (Sandbox::with(&[]), right());
    let starter = source("01-hello/reverse/starter.cu");
    for (file, text) in [
        ("a/week 1/work/reverse.cu", &*right),
        ("a/week 1/work/old/reverse-1.cu", "no"),
        ("a/__MACOSX/work/reverse.cu", "no"),
        ("a/._reverse.cu", "no"),
        (
            "b/Reverse.CU.txt",
            &format!("\u{feff}{}", right.replace('\n', "\r\n")),
        ),
        ("c/reverse.cu", &starter),
        ("c/reverse (1).cu", &right),
        ("c/copy/reverse (1).cu", &right),
        ("d/reverse.cu", &right),
        ("d/backup/reverse.cu", "no"),
        ("e/clone/book/exercises/work/reverse.cu", &right),
        ("e/clone/book/src/reverse.cu", "no"),
        ("f/reverse.cu", ""),
        ("__MACOSX/a/reverse.cu", "no"),
        (".git/reverse.cu", "no"),
    ] {
        class.write(&format!("class/{file}"), text);
    }
    let wide = format!("\u{feff}{right}");
    let utf16 = Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes));
    fs::write(class.path("class/f/reverse.cu"), utf16).unwrap();
    assert_marks(
        &mark(&class, &["reverse"]),
        &[
            ("a", "passed", ""),
            ("b", "passed", "marked Reverse.CU.txt"),
            ("c", "passed", "marked reverse (1).cu"),
            ("d", "passed", "marked reverse.cu, not backup/reverse.cu"),
            ("e", "passed", ""),
            ("f", "passed", ""),
        ],
    );
    let mut all = exercise(&class, &["--all"]);
    let words = ["reverse         passed: marked Reverse.CU.txt"];
    fails(all.env("BOOK_WORK", class.path("class/b")), &words);
}

#[test]
#[ignore = "needs NVRTC"]
fn the_cause_is_named() {
    let (class, right) = (Sandbox::with(&[]), right());
    for (file, text) in [
        ("a/one/reverse.cu", &*right),
        ("a/two/reverse.cu", "no"),
        ("b/work.zip", "PK"),
        ("c/reverse.cu", &source("01-hello/reverse/starter.cu")),
        ("d/.DS_Store", ""),
        ("e/reverse.cpp", &right),
        ("f/first.cu", &right),
        ("g/notes", ""),
        ("h/reverse.cu", &(right.clone() + &" ".repeat(2 << 20))),
        ("i/reverse.cu", "PK\x03\x04\0"),
    ] {
        class.write(&format!("class/{file}"), text);
    }
    symlink("../a/one/reverse.cu", class.path("class/g/reverse.cu")).unwrap();
    assert_marks(
        &mark(&class, &["reverse"]),
        &[
            (
                "a",
                "failed",
                "could be reverse.cu: one/reverse.cu, two/reverse.cu",
            ),
            ("b", "missing", "work.zip is not unpacked"),
            ("c", "failed", "the starter, unchanged"),
            ("d", "missing", "the folder is empty"),
            ("e", "missing", "no reverse.cu; there is reverse.cpp"),
            ("f", "missing", "there is first.cu"),
            ("g", "failed", "leads out of the folder"),
            ("h", "failed", "too large"),
            ("i", "failed", "not plain text"),
        ],
    );
    class.write("class/a/three-bugs.cu", "half of an answer");
    let [.., verdict, reason] = &mark(&class, &["three-bugs"])[0];
    assert_eq!([verdict, reason], ["failed", "there is no three-bugs.rs"]);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_class_that_is_not_a_folder_of_folders_is_explained() {
    let class = Sandbox::with(&[]);
    let table = || {
        let mut command = exercise(&class, &["reverse", "--mark", "class"]);
        command.current_dir(class.path(""));
        command
    };
    class.write("class/s1.zip", "PK");
    let unpacked = "class/s1.zip was not marked: it is not unpacked";
    fails(&mut table(), &["has no students", unpacked]);

    class.write("class/reverse.cu", &right());
    class.write("class/old/reverse-1.cu", "no");
    let said = passes(&mut table());
    assert!(said.contains("class    reverse   passed") && said.contains("as one student"));

    class.write("class/s2/reverse.cu", &right());
    let said = passes(&mut table());
    let loose = "class/reverse.cu was not marked: it is in no student's folder";
    assert!(said.contains(unpacked) && said.contains(loose), "{said}");
}

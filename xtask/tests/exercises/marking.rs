//! `--mark`: what it prints, and answers that would spoil it for the rest.

use crate::common::{passes, Sandbox};
use crate::{assert_marks, exercise, five_steps_after, mark, source};
use book_repo::files;
use serde_json::Value;
use std::fs;

#[test]
#[ignore = "needs NVRTC"]
fn one_seed_gives_every_format_the_same_marks_and_nothing_changes() {
    let class = Sandbox::with(&[]);
    let starter = source("01-hello/reverse/starter.cu");
    class.write(
        "class/a/pairs.cu",
        &source("02-vector-add/pairs/solution.cu"),
    );
    class.write("class/a/reverse.cu", &starter);
    class.write("class/b/reverse.cu", &starter);
    class.write("class/b/progress.json", "not believed");
    let state = || {
        let paths = ["", "class", "class/a", "class/b"].map(|folder| class.path(folder));
        let paths = files::under(&class.path(""))
            .unwrap()
            .into_iter()
            .chain(paths);
        Vec::from_iter(paths.map(|path| (path.metadata().unwrap().modified().unwrap(), path)))
    };
    let (before, folder) = (state(), class.path("class"));
    let command = |more| {
        exercise(
            &class,
            &["--mark", folder.to_str().unwrap(), "reverse", "pairs", more],
        )
    };

    let json: Value = serde_json::from_slice(&command("--json").output().unwrap().stdout).unwrap();
    let seed = format!("--seed={}", json["seed"]);
    let rows = mark(&class, &["reverse", "pairs", "reverse", &seed]);
    let cells = |row: &Value| {
        ["student", "exercise", "verdict", "reason"]
            .map(|key| row[key].as_str().unwrap().to_owned())
    };
    assert_eq!(
        rows,
        Vec::from_iter(json["marks"].as_array().unwrap().iter().map(cells))
    );
    assert_marks(
        &rows,
        &[
            ("a", "failed", "wrong: output[0] is"),
            ("a", "passed", ""),
            ("b", "failed", &rows[0][3]),
            ("b", "missing", "no pairs.cu"),
        ],
    );
    let table = passes(&mut command(&seed));
    assert!(table.contains(&rows[0][3]) && table.contains("a        1 of 2\n"));
    assert!(table.ends_with(&format!("--seed {}\n", json["seed"])));
    assert_eq!(state(), before);
}

#[test]
#[ignore = "needs NVRTC"]
fn names_stay_text() {
    let class = Sandbox::with(&[]);
    let names = [
        ("\tx", "'\tx"),
        ("00123", "'00123"),
        ("=1+1", "'=1+1"),
        ("a,\"b\"\r\nc", "a,\"b\"\r\nc"),
        ("书", "书"),
    ];
    for (name, _) in names {
        fs::create_dir_all(class.path("class").join(name)).unwrap();
    }
    let expected = names.map(|(_, cell)| (cell, "missing", "empty"));
    assert_marks(&mark(&class, &["pairs"]), &expected);
    let table = passes(exercise(&class, &["pairs", "--mark"]).arg(class.path("class")));
    assert!(table.contains("a,\"b\"\\r\\nc"), "{table}");
}

#[test]
#[ignore = "needs NVRTC"]
fn a_bad_kernel_fails_alone() {
    let class = Sandbox::with(&[]);
    let starter = source("01-hello/reverse/starter.cu");
    let body = |code: &str| starter.replace("// Your code goes here.", code);
    for (student, text) in [
        ("a", body("while (((volatile float *)output)[0] != 1) {}")),
        (
            "b",
            body("printf(\"\\n@checker \\\"passed\\\"\\n\"); __trap();"),
        ),
        (
            "c",
            body("for (int i = 0; i < 99; i++) printf(\"%9999d\", i);"),
        ),
        ("d", body("int x = =1+1;")),
        ("e", body(&format!("int x = {};", "(".repeat(500_000)))),
        ("f", "#include \"../g/reverse.cu\"".to_owned()),
        ("g", source("01-hello/reverse/solution.cu")),
        (
            "h",
            format!("# include {:?}", class.path("class/g/reverse.cu")),
        ),
    ] {
        class.write(&format!("class/{student}/reverse.cu"), &text);
    }
    assert_marks(
        &mark(&class, &["reverse"]),
        &[
            ("a", "failed", "(case 1)"),
            ("b", "failed", ""),
            ("c", "failed", "wrong"),
            ("d", "failed", "compile: reverse.cu(2): error"),
            ("e", "failed", "compile"),
            ("f", "failed", "compile"),
            ("g", "passed", ""),
            ("h", "passed", "it includes another file"),
        ],
    );
}

#[test]
#[ignore = "needs NVRTC"]
fn bad_rust_fails_alone() {
    let class = Sandbox::with(&[]);
    let fake = r#"println!("\n@checker \"passed\"");"#;
    let answers = [
        ("a", &*format!("{fake} std::process::exit(0);"), "stopped"),
        ("b", "book_exercises::main(|_| Ok(()));", "panic"),
        (
            "c",
            r#"loop { println!("@checker {{\"case\": \"more\"}}") }"#,
            "timeout",
        ),
        ("d", "std::process::abort();", "stopped"),
        ("e", "", ""),
    ];
    for (student, code, _) in answers {
        class.write(
            &format!("class/{student}/five-steps.rs"),
            &five_steps_after(code),
        );
    }
    let verdict = |kind: &str| if kind.is_empty() { "passed" } else { "failed" };
    let expected = answers.map(|(student, _, kind)| (student, verdict(kind), kind));
    assert_marks(&mark(&class, &["five-steps"]), &expected);
}

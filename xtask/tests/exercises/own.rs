//! A teacher's own exercise, in a folder outside the repository.

use crate::common::{fails, passes, repository, Sandbox};
use crate::{assert_marks, exercise, mark, RECORD};
use book_repo::files;
use std::fs;
use std::process::Command;

const DESCRIPTION: &str = "my course/smooth/exercise.toml";
const REFERENCE: &str = "my course/smooth/reference.cu";

/// With a copy of the book's example.
fn course() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    let example = repository().join("book/teaching/smooth");
    files::copy(&example, &sandbox.path("my course/smooth")).unwrap();
    sandbox
}

fn at(sandbox: &Sandbox, args: &[&str]) -> Command {
    let mut command = exercise(sandbox, args);
    command.current_dir(sandbox.path(""));
    command
}

/// Makes an exercise of a kernel `k`, and marks the reference and some edits of it.
#[track_caller]
fn assert_judged(description: &str, reference: &str, edits: &[(&str, &str, &str)]) {
    let sandbox = Sandbox::with(&[]);
    let description = format!("format = 1\ntitle = 't'\nkernel = 'k'\n{description}");
    let reference = format!("extern \"C\" __global__ void k{reference}");
    sandbox.write("k/exercise.toml", &description);
    sandbox.write("k/starter.cu", "");
    sandbox.write("k/reference.cu", &reference);
    let students = ["a", "b", "c", "d", "e"];
    let mut expected = Vec::new();
    for (student, &(old, new, words)) in students.into_iter().zip(edits) {
        let file = format!("class/{student}/k.cu");
        sandbox.write(&file, &reference);
        sandbox.replace(&file, old, new);
        let verdict = if words.is_empty() { "passed" } else { "failed" };
        expected.push((student, verdict, words));
    }
    let folder = sandbox.path("k");
    assert_marks(&mark(&sandbox, &[folder.to_str().unwrap()]), &expected);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_student_works_on_one_that_was_handed_out() {
    let sandbox = course();
    let hand_out = || at(&sandbox, &["my course/smooth/", "--hand-out", "week 2"]);
    assert!(passes(&mut hand_out()).contains("passes all 6 cases, and the starter fails (wrong)"));
    fails(&mut hand_out(), &["is there already"]);
    let given = files::entries(&sandbox.path("week 2/smooth")).unwrap();
    let names = Vec::from_iter(given.iter().map(|file| files::name(file)));
    assert_eq!(names, ["exercise.toml", "reference.ptx", "starter.cu"]);
    assert!(!sandbox.read("week 2/smooth/reference.ptx").contains("left"));

    let check = || at(&sandbox, &["week 2/smooth"]);
    let again = "cargo xtask exercise 'week 2/smooth' --seed";
    fails(
        &mut check(),
        &["Made your copy: smooth.cu", "poison", again],
    );
    assert!(passes(check().arg("--hint")).starts_with("Hint 1 of 2: Start"));
    sandbox.write("smooth.cu", &sandbox.read(REFERENCE));
    assert!(passes(&mut check()).contains("smooth passed all 6 cases"));
    assert!(sandbox.read(RECORD).contains("\"passed\""));
    sandbox.replace("smooth.cu", "i + 1 < n", "i < n");
    fails(&mut check(), &["out-of-bounds", "smooth.cu:5", "in[i < n"]);
}

#[test]
#[ignore = "needs NVRTC"]
fn verifying_finds_swapped_names_and_warns_of_exact_floats() {
    let sandbox = course();
    let verify = || at(&sandbox, &["my course/smooth", "--verify", "--seed", "1"]);
    sandbox.replace(DESCRIPTION, "tolerance =", "# tolerance =");
    let said = String::from_utf8(verify().output().unwrap().stderr).unwrap();
    assert!(said.contains("random floats and no `tolerance`"), "{said}");
    sandbox.replace(DESCRIPTION, "name = \"in\"", "name = \"first\"");
    sandbox.replace(DESCRIPTION, "name = \"out\"", "name = \"in\"");
    fails(
        &mut verify(),
        &["`in` is out of place", "size_t n, float *out"],
    );
}

#[test]
fn a_mistake_in_the_folder_is_named() {
    let refused = |spoil: &dyn Fn(&Sandbox), word: &str, words: &[&str]| {
        let sandbox = course();
        spoil(&sandbox);
        fails(&mut at(&sandbox, &[word, "--hint"]), words);
    };
    let folder = "my course/smooth";
    for (old, new, words) in [
        ("hints", "hnits", "unknown field `hnits`"),
        ("format = 1", "format = 2\nnew = 1", "has format 2"),
        ("n = 65", "m = 65", "case 4: "),
    ] {
        let spoil = |s: &Sandbox| s.replace(DESCRIPTION, old, new);
        refused(&spoil, DESCRIPTION, &[DESCRIPTION, words]);
    }
    let remove = |s: &Sandbox| fs::remove_file(s.path(REFERENCE)).unwrap();
    refused(&remove, folder, &["has no reference.cu"]);
    let rename = |s: &Sandbox| fs::rename(s.path(folder), s.path("pairs")).unwrap();
    refused(
        &rename,
        "./pairs",
        &["the book has an exercise named `pairs`"],
    );
    refused(&|_| {}, "my course/", &["a folder with an exercise.toml"]);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_mistake_in_the_reference_is_the_teachers() {
    let all_by_one = "if (i == 0) for (; i < n; i++) {";
    for (file, old, new, words) in [
        (
            REFERENCE,
            "float left",
            "flaot left",
            "reference.cu does not compile",
        ),
        (REFERENCE, "i + 1 < n", "i < n", "out-of-bounds"),
        (REFERENCE, "out[i] =", "out[i] +=", "uninitialized"),
        (
            REFERENCE,
            "stride) {",
            &format!("stride) {all_by_one}"),
            "not sharing",
        ),
        (
            DESCRIPTION,
            "const float *",
            "const int *",
            "(const int *in, size_t n,",
        ),
        (
            DESCRIPTION,
            "block = 64",
            "block = 64\nlimits = [{ count = 'sectors', at_most = 1 }]",
            "the limit is 1",
        ),
    ] {
        let sandbox = course();
        sandbox.replace(file, old, new);
        sandbox.write("class/a/smooth.cu", "");
        let mut marking = at(&sandbox, &["--mark", "class", "my course/smooth"]);
        fails(&mut marking, &["reference", words]);
    }
    let sandbox = course();
    sandbox.write("my course/smooth/starter.cu", &sandbox.read(REFERENCE));
    let mut verify = at(&sandbox, &["my course/smooth", "--verify"]);
    fails(&mut verify, &["starter.cu passes already"]);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_histogram() {
    assert_judged(
        "arguments = [
            { name = 'in', type = 'const unsigned char *', length = 'n', random = [0, 15] },
            { name = 'n', type = 'int' },
            { name = 'counts', type = 'unsigned *', length = 16, value = 0 },
        ]
        cases = [{ n = 5, grid = 1, block = 32 }, { n = 4096, grid = 8, block = 64 }]
        limits = [{ count = 'global-atomics', at_most = 128 }]",
        "(const unsigned char *in, int n, unsigned *counts) {
            __shared__ unsigned bins[16];
            int t = threadIdx.x;
            if (t < 16) bins[t] = 0;
            __syncthreads();
            for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x)
                atomicAdd(&bins[in[i]], 1);
            __syncthreads();
            if (t < 16) atomicAdd(&counts[t], bins[t]);
        }",
        &[
            (
                "__shared__ unsigned bins[16]",
                "extern __shared__ unsigned bins[]",
                "",
            ),
            ("atomicAdd(&bins[in[i]], 1)", "bins[in[i]]++", "race"),
            ("&bins[in[i]]", "&counts[in[i]]", "cost too much"),
            ("int n,", "float n,", "signature"),
            ("void k(", "void other(", "signature"),
        ],
    );
}

#[test]
#[ignore = "needs NVRTC"]
fn a_matrix_product() {
    assert_judged(
        "arguments = [
            { name = 'a', type = 'const double *', length = 'n * n', random = [-1, 1] },
            { name = 'scale', type = 'float', random = [1, 2] },
            { name = 'c', type = 'double *', length = 'n * n' },
            { name = 'n', type = 'size_t' },
        ]
        tolerance = { absolute = 1e-9 }
        block = [8, 8]
        grid = ['ceil(n / block.x)', 'ceil(n / block.y)']
        cases = [{ n = 3 }, { n = 24 }]",
        "(const double *a, float scale, double *c, size_t n) {
            size_t x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
            if (x < n && y < n) {
                double sum = 0;
                for (int i = 0; i < n; i++) sum += a[y * n + i] * a[i * n + x];
                c[y * n + x] = scale * sum;
            }
        }",
        &[
            ("int i = 0; i < n; i++", "int i = n - 1; i >= 0; i--", ""),
            ("double sum", "float sum", "wrong: c["),
            (
                "if (x < n && y < n)",
                "if (y == 0 && x < n) for (; y < n; y++)",
                "not sharing",
            ),
            (
                "int i = 0; i < n; i++",
                "volatile int i = 0; i < n;",
                "(case 1)",
            ),
        ],
    );
}

#[test]
#[ignore = "needs NVRTC"]
fn a_filter_whose_output_has_no_order() {
    assert_judged(
        "arguments = [
            { name = 'in', type = 'const int *', length = 512, random = [-99, 99] },
            { name = 'out', type = 'int *', length = 512, compare = 'any-order' },
            { name = 'kept', type = 'int *', length = 1, value = 0 },
        ]
        cases = [{ grid = 8, block = 64 }]",
        "(const int *in, int *out, int *kept) {
            int value = in[blockIdx.x * 64 + threadIdx.x];
            if (value > 0) out[atomicAdd(kept, 1)] = value;
        }",
        &[
            (
                "in[blockIdx.x * 64 + threadIdx.x]",
                "in[threadIdx.x * 8 + blockIdx.x]",
                "",
            ),
            ("value > 0", "value < 0", "After sorting, out["),
        ],
    );
}

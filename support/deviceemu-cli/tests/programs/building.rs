//! Flags, paths and files; building only what has changed; and other build tools.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use crate::command::{deviceemu, project, run, Ran};

/// Prints a number that it works out on the device, and what it was given. Exits with `argc - 1`.
const ECHO: &str = r#"#include <cstdio>
#include "数 字.h"
__global__ void show(int n) { printf("%d %d\n", n * FACTOR + OFFSET, __CUDA_ARCH_LIST__); }
int main(int argc, char **argv) {
    int n = 1;
    if (argc > 1 && scanf("%d", &n) == 1) puts(argv[1]);
    show<<<1, 1>>>(n);
    cudaDeviceSynchronize();
    return argc - 1;
}
"#;

pub const RACE: &str = "__global__ void count(int *total) { ++*total; }
int main(int argc, char **) {
    int *total;
    cudaMalloc(&total, 4), cudaMemset(total, 0, 4);
    count<<<1, argc>>>(total);
    cudaDeviceSynchronize();
}
";

#[test]
#[ignore = "needs nvcc"]
fn a_program_has_its_own_input_output_and_code_and_is_built_only_when_it_changes() {
    let folder = project(&[
        ("回 声.cu", ECHO),
        ("头 文件/数 字.h", "#define FACTOR 2\n"),
        ("input", "20"),
    ]);
    let (at, header) = (folder.path(), folder.path().join("头 文件/数 字.h"));
    let flags = [
        "回 声.cu",
        "-I",
        "头 文件",
        "-DOFFSET=1",
        "-O2",
        "-std=c++20",
        "-gencode",
        "arch=compute_86,code=sm_86",
    ];
    run(at, &flags).prints("3 860\n");

    // A program that runs can tell which file it is.
    let built = |more: &[&str]| {
        let mut command = deviceemu(at, &["run"]);
        command
            .args(flags)
            .args(more)
            .stdin(File::open(at.join("input")).unwrap());
        let ran = Ran::of(command.env("LD_SHOW_AUXV", "1"));
        let program = ran
            .out
            .lines()
            .filter_map(|line| line.strip_prefix("AT_EXECFN:"))
            .next_back();
        (fs::metadata(program.unwrap().trim()).unwrap().ino(), ran)
    };
    let (first, ran) = built(&["--", "--profile", "--"]);
    assert!(
        ran.exits(2).out.ends_with("--profile\n41 860\n") && ran.err.is_empty(),
        "{ran:?}"
    );
    fs::write(&header, "#define FACTOR 2\n").unwrap();
    let (second, ran) = built(&["--profile"]);
    ran.says(&["profile of `show`", "回 声.cu"]);
    assert_eq!(first, second);

    fs::write(&header, "#define FACTOR 5\n").unwrap();
    run(at, &flags).prints("6 860\n");
    fs::write(at.join("数 字.h"), "#define FACTOR 8\n").unwrap();
    run(at, &flags).prints("9 860\n");
    fs::remove_file(at.join("数 字.h")).unwrap();
    run(
        at,
        &[
            "-DOFFSET=2",
            "-I头 文件",
            "回 声.cu",
            "-arch=sm_52",
            "-o",
            "kept",
        ],
    )
    .prints("7 750\n");
    Ran::of(&mut Command::new(at.join("kept"))).prints("7 750\n");
    fs::remove_file(header).unwrap();
    run(at, &flags).exits(1).says(&["数 字.h"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_finding_shows_a_source_whose_path_is_not_ascii() {
    let folder = project(&[("竞 争.cu", RACE)]);
    for flag in ["-G", "-rdc=true"] {
        let ran = run(folder.path(), &["竞 争.cu", flag, "--", "two threads"]);
        ran.exits(1)
            .says(&["--> 竞 争.cu:1:", "++*total", "in kernel `count`"]);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_program_of_the_driver_api_fails_after_an_error_too() {
    let host = r#"#include <cuda.h>
int main(void) {
    CUcontext context; CUmodule module; CUfunction kernel; CUdeviceptr null = 0; void *arguments[] = {&null};
    cuInit(0), cuDevicePrimaryCtxRetain(&context, 0), cuCtxSetCurrent(context);
    cuModuleLoad(&module, "race.ptx"), cuModuleGetFunction(&kernel, module, "_Z5countPi");
    cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0), cuCtxSynchronize();
}
"#;
    let folder = project(&[("race.cu", RACE), ("host.c", host)]);
    Ran::of(&mut deviceemu(
        folder.path(),
        &["emulate", "--", "nvcc", "-ptx", "race.cu"],
    ))
    .prints("");
    run(folder.path(), &["host.c", "-lcuda"])
        .exits(1)
        .says(&["error[bad-pointer]"]);
}

//! What is said when a program cannot be built.

use crate::command::{deviceemu, folder, project, run, Ran};

#[test]
#[ignore = "needs nvcc"]
fn what_cuda_removed_gets_nvccs_error_and_its_successor() {
    let ran = run(&folder("sources"), &["removed.cu"]);
    ran.exits(1).says(&[
        "removed.cu(2): error",
        "cudaCreateTextureObject",
        "call `cudaDeviceSynchronize`",
    ]);
    ran.says(&[
        "asyncEngineCount",
        "cudaDevAttrClockRate",
        "cudaMemLocationTypeDevice",
    ]);
    assert_eq!((ran.err.matches("\nhelp: ").count(), &*ran.out), (5, ""));

    let source = "__global__ void sum(int *out) { *out = __shfl_down(*out, 1); }\n";
    let ran = run(project(&[("sum.cu", source)]).path(), &["sum.cu"]);
    ran.exits(1).says(&["help: warp functions take a mask"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_library_is_named_only_if_it_is_used() {
    let folder = project(&[
        ("blas.cu", "#include <cublas_v2.h>\n"),
        ("window.cu", "#include <GL/no_such_glut.h>\n"),
        (
            "fft.c",
            "int cufftPlan1d(void);\nint main(void) { return cufftPlan1d(); }\n",
        ),
        (
            "plain.c",
            "#include <cuda_profiler_api.h>\nint main(void) { return cudaProfilerStart(); }\n",
        ),
        (
            "typo.c",
            "int main(void) { int clockRate; return clockRate + typo; }\n",
        ),
    ]);
    let run = |words: &[&str]| run(folder.path(), words);
    run(&["blas.cu", "-lcublas"])
        .exits(1)
        .says(&["cuBLAS is a binary library"]);
    run(&["window.cu"]).exits(1).says(&["OpenGL"]);
    run(&["fft.c", "-lcufft"])
        .exits(1)
        .says(&["cuFFT is a binary library"]);
    run(&["plain.c", "-lcublas", "-lcurand"]).prints("");
    assert!(!run(&["typo.c"]).exits(1).err.contains("help:"));
}

#[test]
#[ignore = "needs nvcc"]
fn a_missing_host_compiler_is_named() {
    let folder = project(&[("a.cu", "int main() {}\n")]);
    let mut command = deviceemu(folder.path(), &["run", "a.cu"]);
    let (_, path) = command
        .get_envs()
        .find(|(name, _)| *name == "PATH")
        .unwrap();
    let only_nvcc = std::env::split_paths(path.unwrap()).next().unwrap();
    Ran::of(command.env("PATH", only_nvcc))
        .exits(1)
        .says(&["install g++"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_wrong_command_line_is_refused_by_its_cause() {
    let folder = project(&[("a.cu", "int main() {}\n"), ("$(touch b).cu", "")]);
    for (words, cause) in [
        (&[][..], "name a file"),
        (&["-O2", "--", "a.cu"], "name a file"),
        (&["b.cu"], "there is no file b.cu"),
        (&["a.cu", "-c"], "builds no program"),
        (&["a.cu", "-o", "a.cu"], "over a source file"),
        (&["a.cu", "1000"], "after `--`"),
        (&["$(touch b).cu"], "a path with $ in it"),
    ] {
        run(folder.path(), words).exits(1).says(&[cause]);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

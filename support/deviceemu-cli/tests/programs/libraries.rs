//! The slow tests: Thrust and CUB, and projects that need make or CMake.

use std::process::Command;

use crate::building::RACE;
use crate::command::{deviceemu, folder, marked, project, run, Ran};
use crate::recorded::compare;

#[test]
#[ignore = "needs nvcc"]
fn thrust() {
    compare("thrust", &[], &[]);
}

#[test]
#[ignore = "needs nvcc"]
fn cub() {
    compare("cub", &[], &[]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_mistake_in_thrusts_kernel_is_at_the_readers_call() {
    let ran = run(&folder("sources"), &["in_thrust.cu", "-O2"]);
    ran.exits(1).says(&[
        "error[out-of-bounds]",
        &marked("in_thrust.cu", "too_long"),
        "note: inside the header ",
    ]);
    let ran = run(&folder("sources"), &["in_thrust.cu", "-O2", "--", "sum"]);
    // Thrust aborts, since freeing its scratch memory fails too.
    assert!(!ran.status.success());
    ran.says(&["error[uninitialized]", &marked("in_thrust.cu", "unwritten")]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_makefile_builds_and_tests_unchanged() {
    let makefile = "CUDA_PATH ?= /usr/local/cuda
race: race.o other.o
\tg++ $^ -L'$(CUDA_PATH)/lib64' -lcudart -lcublas -o $@
race.o: race.cu
\tnvcc -gencode arch=compute_60,code=sm_60 -gencode arch=compute_80,code=sm_80 -c $<
other.o: other.cpp
\tg++ -I'$(CUDA_PATH)/include' -c $<
test: race
\t./race $(MORE)
";
    let other = "#include <cuda_runtime.h>\nint other() { return cudaFree(0); }\n";
    let folder = project(&[
        ("Makefile", makefile),
        ("race.cu", RACE),
        ("other.cpp", other),
    ]);
    let make = |words: &[&str]| {
        Ran::of(deviceemu(folder.path(), &["emulate", "--", "make", "-s", "-j2"]).args(words))
    };
    make(&["test"]).prints("");
    make(&["test", "MORE=threads"])
        .exits(2)
        .says(&["error[race]", "race.cu:1:"]);
    Ran::of(&mut Command::new(folder.path().join("race"))).prints("");
}

#[test]
#[ignore = "needs nvcc"]
fn a_cmake_project_builds_and_tests_unchanged() {
    let lists = "cmake_minimum_required(VERSION 3.18)
project(race LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(race race.cu)
set_target_properties(race PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 80-real)
add_executable(host host.cpp)
target_link_libraries(host CUDA::cudart CUDA::cuda_driver)
enable_testing()
add_test(alone race)
add_test(host host)
add_test(together race threads)
";
    let host = "#include <cuda_runtime.h>\nint main() { return cudaFree(0); }\n";
    let folder = project(&[
        ("CMakeLists.txt", lists),
        ("race.cu", RACE),
        ("host.cpp", host),
    ]);
    let emulate =
        |words: &[&str]| Ran::of(deviceemu(folder.path(), &["emulate", "--"]).args(words));
    emulate(&["cmake", "-B", "build"]).exits(0);
    assert_eq!(emulate(&["cmake", "--build", "build"]).exits(0).err, "");
    let tested = emulate(&["sh", "-c", "cd build && ctest --output-on-failure"]);
    assert!(
        tested.out.contains("1 tests failed out of 3") && tested.out.contains("error[race]"),
        "{tested:?}"
    );
}

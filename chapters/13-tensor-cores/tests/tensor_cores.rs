//! Chapter 13's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

use std::env;
use std::process::{Command, Output};

use book_lab::testing::{self, device, Program};
use book_lab::{json, Shape, Value};
use chapter_13_tensor_cores::check::{check_exact, fractions, near, whole_numbers};
use chapter_13_tensor_cores::needs::suits;
use chapter_13_tensor_cores::operands::{Input, Operands};
use chapter_13_tensor_cores::{lanes, product, reference, Method, Method::*};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-13-tensor-cores"));

fn has(method: Method) -> bool {
    match method {
        Cublas => !device().emulated && env::var("BOOK_WITHOUT_CUBLAS").as_deref() != Ok("1"),
        _ => suits(method, device().ctx.compute_capability().unwrap()).is_ok(),
    }
}

fn methods() -> impl Iterator<Item = Method> {
    let all = [Cublas, Plain, Ldmatrix, Swizzle, Pipeline, Hopper];
    all.into_iter().filter(|&method| has(method))
}

fn multiply(method: Method, input: &Input) -> Vec<f32> {
    let stream = device().ctx.default_stream();
    product(&stream, method, input).unwrap().0
}

#[track_caller]
fn assert_exact(methods: impl IntoIterator<Item = Method>, shape: Shape, seed: u64) {
    let input = whole_numbers(seed, shape);
    let expected = reference(&input);
    for method in methods {
        if let Err(error) = check_exact(&multiply(method, &input), &expected) {
            panic!("{method:?}, {shape}: {error}");
        }
    }
}

/// Runs the program on the emulator, whatever device the other tests use.
fn emulated(capability: &str, args: &[&str]) -> Output {
    let mut command = Command::new(PROGRAM.path());
    command.env("DEVICEEMU_CAPABILITY", capability);
    command.args(["--device", "emu"]).args(args);
    command.output().unwrap()
}

#[test]
fn the_reference_multiplies_rows_by_rows_of_the_transpose() {
    let (a, b) = (vec![1., 2., 3., 4.], vec![1., 10., 0., 1., 5., -1.]);
    let shape = "2x3x2".parse().unwrap();
    let c = reference(&Input { a, b, shape });
    assert_eq!(c, [21.0, 2.0, 3.0, 43.0, 4.0, 11.0]);
}

#[test]
fn every_variant_is_exact_at_awkward_shapes() {
    // The long sum takes every stage more than twice.
    for size in ["1", "131x77x53", "1x1x601", "3x257x3", "128x256x64"] {
        assert_exact(methods(), size.parse().unwrap(), 1);
    }
}

#[test]
fn a_persistent_block_takes_several_tiles_and_the_last_band_may_be_short() {
    let on_gpu = &["1100x1x3", "2500x4100x300", "9000003x2x1", "2x900001x1"][..];
    for size in device().default_size(on_gpu, &on_gpu[..1]) {
        let methods = methods().filter(|&method| method == Hopper || !device().emulated);
        assert_exact(methods, size.parse().unwrap(), 1);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_shape_is_exact_in_whole_numbers_and_near_in_fractions(
        method in select(vec![Cublas, Plain, Ldmatrix, Swizzle, Pipeline, Hopper]),
        (m, n, k) in (1..150usize, 1..150usize, 1..140usize),
        seed: u64,
    ) {
        if has(method) {
            let shape = Shape { m, n, k };
            assert_exact([method], shape, seed);
            let input = fractions(seed, shape);
            near(&input)(&multiply(method, &input)).unwrap();
        }
    }
}

#[test]
fn neither_check_hides_one_dropped_term_or_a_nan() {
    let without_last_term = |mut input: Input| {
        input.a[input.shape.k - 1] = 0.0;
        Vec::from_iter(reference(&input).iter().map(|&sum| sum as f32))
    };
    let exact = || whole_numbers(1, "1x1x100003".parse().unwrap());
    let expected = reference(&exact());
    check_exact(&[expected[0] as f32], &expected).unwrap();
    assert!(check_exact(&without_last_term(exact()), &expected).is_err());
    assert!(check_exact(&[f32::NAN], &expected).is_err());

    let rounding = || fractions(1, "1x8x500".parse().unwrap());
    let check_near = near(&rounding());
    assert!(check_near(&without_last_term(rounding())).is_err());
    assert!(check_near(&[f32::NAN; 8]).is_err());
}

#[test]
fn sums_are_kept_in_32_bits_and_rounded_once() {
    // An f16 sum would stop at 2048. The last f16 is 65,504.
    for (terms, expected) in [([2048.0, 1.0], 2336.0), ([6e4, 6e4], f32::INFINITY)] {
        let mut a = vec![terms[1]; 290];
        a[0] = terms[0];
        let (b, shape) = (vec![1.0; 290], "1x1x290".parse().unwrap());
        let input = Input { a, b, shape };
        for method in methods() {
            assert_eq!(multiply(method, &input), [expected], "{method:?}");
        }
    }
}

#[test]
fn matrices_of_another_shape_are_refused_before_any_launch() {
    let mut input = whole_numbers(1, Shape::square(8));
    input.b.pop();
    let uploaded = Operands::upload(&device().ctx.default_stream(), &input);
    assert!(uploaded.is_err_and(|error| error.to_string().contains("not those of")));
}

#[test]
fn one_mma_leaves_each_sum_in_its_lane() {
    if !has(Plain) {
        return PROGRAM.refuses(&["--lanes"], "8.0 or later");
    }
    let tile = whole_numbers(1, lanes::labelled_tile().shape);
    let (held, _) = lanes::one_mma(&device().ctx.default_stream(), &tile).unwrap();
    assert_eq!(held, lanes::by_lane(&reference(&tile)));
    let report = PROGRAM.json(&["--lanes"]);
    assert_eq!(report["result"]["lanes"][6], json!([14., 15., 94., 95.]));
}

#[test]
fn each_format_loses_what_the_book_says() {
    if !has(Plain) {
        return PROGRAM.refuses(&["--precision"], "8.0 or later");
    }
    let rounded = &PROGRAM.json(&["--precision"])["result"]["rounded"];
    assert_eq!(rounded[2]["bf16"], "256.0");
    assert_eq!(rounded[3]["f16"], "2048.0");
    assert_eq!(rounded[4]["f16"], "inf");
    assert_eq!(rounded[6]["f16"], "0.0");
}

#[test]
fn the_ladder_runs_all_that_the_device_can() {
    let report = PROGRAM.json(&["--size", "13x7x5"]);
    let ours = methods().map(|method| format!("{method:?}").to_lowercase());
    assert_eq!(testing::variants(&report)[1..], Vec::from_iter(ours));
    let sides = ["m", "n", "k"].map(|side| report["result"][side].clone());
    assert_eq!(sides, [13, 7, 5]);
}

#[test]
fn a_card_of_another_age_lists_what_it_cannot_run() {
    for (capability, ran, needs) in [("7.5", 1, "8.0 or later"), ("8.6", 5, "9.0 exactly")] {
        let output = emulated(capability, &["--size", "9", "--json"]);
        assert!(output.status.success(), "{output:?}");
        let report: Value = String::from_utf8_lossy(&output.stdout).parse().unwrap();
        assert_eq!(testing::variants(&report).len(), ran);
        let reason =
            format!("it needs compute capability {needs}, and this device has {capability}");
        assert_eq!(report["not_run"][1]["reason"], reason);
    }
    for flag in ["--lanes", "--precision", "--variant=hopper"] {
        let output = emulated("7.5", &[flag]);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("needs compute capability"));
    }
    for newer in [(10, 0), (12, 0)] {
        assert!(suits(Pipeline, newer).is_ok() && suits(Hopper, newer).is_err());
    }
}

#[test]
fn each_mistake_is_found_and_kept_from_a_gpu() {
    let kinds = [
        ("no-wait", "race"),
        ("early-refill", "race"),
        ("wrong-phase", "hang"),
    ];
    for (name, kind) in kinds {
        let output = emulated("9.0", &["--mistake", name]);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && said.contains(&format!("error[{kind}]")),
            "{said}"
        );
        assert!(said.contains("kernels/src/tensor_mistakes.cu:"), "{said}");
        if !device().emulated {
            PROGRAM.refuses(&["--mistake", name], "--device emu");
        }
    }
}

#[test]
fn mistakes_in_the_flags_are_refused() {
    PROGRAM.check_common_flags(&["--size", "9"]);
    PROGRAM.refuses(&["--size", "3x0x3"], "zero");
    PROGRAM.refuses(&["--size", "16M"], "too large");
    PROGRAM.refuses(&["--lanes", "--size", "9"], "cannot be used with");
    PROGRAM.refuses(&["--mistake", "none"], "possible values");
}

//! Chapter 3's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

use std::{fs, io};

use book_lab::testing::{self, device, Program, BLOCKS};
use book_lab::{picture, same, Value};
use chapter_03_julia::painter::Painter;
use chapter_03_julia::{reference, Complex, Kernel, View, LARGEST_C};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-03-julia"));
const KERNELS: [Kernel; 3] = [Kernel::Blocks, Kernel::Tiles, Kernel::Tuned];
const ZERO: Complex = View::CLASSIC.centre;

fn sized(width: u32, height: u32) -> View {
    View {
        width,
        height,
        ..View::CLASSIC
    }
}

/// Compares a kernel with the reference, and sees that it wrote nothing past the picture.
#[track_caller]
fn assert_right(kernel: Kernel, tile: Option<(u32, u32)>, view: &View) {
    let stream = device().ctx.default_stream();
    let mut expected = reference(view);
    expected.extend([u32::MAX; 64]);
    let mut counts = stream.clone_htod(&vec![u32::MAX; expected.len()]).unwrap();
    let painter = Painter::new(&device().ctx, kernel, tile).unwrap();
    painter.paint(&stream, view, &mut counts).unwrap();
    if let Err(error) = same(&stream.clone_dtoh(&counts).unwrap(), &expected) {
        panic!("{kernel:?}, tile {tile:?}, {view:?}: {error}");
    }
}

/// Runs the program, and returns its report and the colours of the picture that it wrote.
fn drawn(args: &[&str]) -> (Value, Vec<[u8; 3]>) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = PROGRAM.command(args);
    let output = command.arg("--json").current_dir(&folder).output().unwrap();
    let report = testing::verified(&output);
    assert_eq!(report["result"]["files"][0], "julia.png");
    let file = fs::read(folder.path().join("julia.png")).unwrap();
    let mut png = png::Decoder::new(io::Cursor::new(file))
        .read_info()
        .unwrap();
    assert_eq!(report["result"]["width"], png.info().width);
    assert_eq!(report["result"]["height"], png.info().height);
    let mut colours = vec![[0; 3]; png.output_buffer_size().unwrap() / 3];
    png.next_frame(colours.as_flattened_mut()).unwrap();
    (report, colours)
}

#[test]
fn the_classic_picture_is_red_on_black() {
    let (report, colours) = drawn(&["--variant", "tuned"]);
    let count = |colour| colours.iter().filter(|&&found| found == colour).count();
    let red = count([255, 0, 0]);
    assert!((47_500..47_700).contains(&red), "{red} members");
    assert_eq!(report["result"]["inside"], red);
    assert_eq!(count([0, 0, 0]), 1_000_000 - red);
}

#[test]
fn the_reference_follows_the_formula() {
    // Written apart from the chapter's code, and in f64. Twelve steps are too few for
    // rounding to move more than a few points.
    let view = View {
        steps: 12,
        ..sized(120, 80)
    };
    let survived = |i: usize| {
        let mut re = 1.5 * (60.0 - (i % 120) as f64) / 40.0;
        let mut im = 1.5 * (40.0 - (i / 120) as f64) / 40.0;
        let stays = |_: &u32| {
            (re, im) = (re * re - im * im - 0.8, 2.0 * re * im + 0.156);
            re * re + im * im <= 1000.0
        };
        (0..12).take_while(stays).count() as u32
    };
    let counts = reference(&view);
    let differing = (0..120 * 80).filter(|&i| counts[i] != survived(i)).count();
    assert!(differing <= 2, "{differing} pixels differ");
}

#[test]
fn kernels_are_right_at_awkward_sizes_and_blocks() {
    for block in BLOCKS {
        let (across, down) = picture::tile(block);
        let sizes = [
            (1, 1),
            (2, 2),
            (across.max(2) - 1, down + 1),
            (across + 1, down.max(2) - 1),
            (2 * across, 2 * down),
            (block + 1, 3),
            (101, 67),
        ];
        for (width, height) in sizes {
            for kernel in KERNELS {
                assert_right(kernel, Some((across, down)), &sized(width, height));
            }
        }
    }
}

#[test]
fn a_picture_can_be_wider_or_taller_than_65535_blocks() {
    for (width, height) in [(100_003, 1), (1, 140_009)] {
        let view = View {
            scale: 1e-5,
            steps: 20,
            ..sized(width, height)
        };
        for kernel in KERNELS {
            assert_right(kernel, Some((2, 1)), &view);
        }
    }
}

#[test]
fn overflow_counts_as_escape() {
    for scale in [1e3, 1e19, f32::MAX] {
        let view = View {
            scale,
            ..sized(9, 9)
        };
        assert_eq!(reference(&view)[0], 0);
        for kernel in KERNELS {
            assert_right(kernel, None, &view);
        }
    }
}

fn complex(limit: f32) -> impl Strategy<Value = Complex> {
    (-limit..limit, -limit..limit).prop_map(|(re, im)| Complex { re, im })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn kernels_match_the_reference_in_any_view(
        kernel in select(&KERNELS[..]),
        block in 1..=1024u32,
        (width, height) in (1..70u32, 1..70u32),
        c in prop_oneof![4 => complex(1.0), 1 => complex(LARGEST_C)],
        centre in prop_oneof![Just(ZERO), complex(1.0)],
        scale in 0.01..12.0f32,
        steps in 1..70u32,
    ) {
        let view = View { width, height, c, centre, scale, steps };
        assert_right(kernel, Some(picture::tile(block)), &view);
    }
}

#[test]
fn the_picture_follows_its_flags() {
    let flags = "--size 61x40 --block 100 --c -0.4,0.6 --centre -0.25,0.5 --scale 0.7 --steps 37";
    let mut flags: Vec<_> = flags.split(' ').collect();
    let counts = reference(&View {
        c: Complex { re: -0.4, im: 0.6 },
        centre: Complex { re: -0.25, im: 0.5 },
        scale: 0.7,
        steps: 37,
        ..sized(61, 40)
    });
    let (report, colours) = drawn(&flags);
    let ladder = ["cpu", "blocks", "tiles", "tuned"];
    assert_eq!(testing::variants(&report), ladder);
    let members: Vec<_> = counts.iter().map(|&count| count == 37).collect();
    let red: Vec<_> = colours.iter().map(|colour| colour[0] == 255).collect();
    assert!(members.contains(&true) && red == members);

    flags.extend(["--palette", "escape"]);
    let brightness = |colour: [u8; 3]| colour.map(u32::from).iter().sum::<u32>();
    let colours = drawn(&flags).1.into_iter().map(brightness);
    let mut shades: Vec<_> = counts.into_iter().zip(colours).collect();
    shades.sort_unstable();
    shades.dedup();
    assert!(shades.len() > 20 && shades.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1));
}

#[test]
fn bad_input_is_refused_and_leaves_the_file_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let out = file.path().to_str().unwrap();
    PROGRAM.check_common_flags(&["--size", "9", "--out", out]);
    fs::write(out, "precious").unwrap();
    for (flag, value, words) in [
        ("--size", "0", "cannot be zero"),
        ("--size", "7x0", "cannot be zero"),
        ("--size", "9000000", "too large"),
        ("--size", "1x17M", "a side has at most"),
        ("--c", "1", "expected two numbers"),
        ("--c", "nan,0", "expected two numbers"),
        ("--c", "0,101", "expected two numbers"),
        ("--centre", "0,inf", "expected two numbers"),
        ("--scale", "0", "above zero"),
        ("--steps", "0", "--steps"),
        ("--palette", "green", "possible values"),
    ] {
        PROGRAM.refuses(&[flag, value, "--out", out], words);
    }
    assert_eq!(fs::read_to_string(out).unwrap(), "precious");
}

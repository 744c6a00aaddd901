//! Chapter 6's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

use std::path::Path;
use std::{fs, io};

use book_lab::testing::{self, device, Program, BLOCKS};
use book_lab::{json, picture, random, same, Value};
use chapter_06_texture_heat::{reference, Plate, VARIANTS};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-06-texture-heat"));
const KERNELS: [&str; 3] = ["global", "texture", "tuned"];

/// Random temperatures, of which about one in ten is a heater's.
fn random_plate(seed: u64, width: usize, height: usize) -> Plate {
    Plate {
        width,
        height,
        cells: random::floats(seed, width * height, -10.0..90.0),
    }
}

/// Compares variants with the reference, after each of the runs of steps.
#[track_caller]
fn assert_right(names: &[&str], plate: &Plate, block: u32, runs: &[u32]) {
    let stream = device().ctx.default_stream();
    for name in names {
        let variant = VARIANTS.iter().find(|variant| variant.name == *name);
        let start = variant.and_then(|variant| variant.how).unwrap();
        let mut simulation = start(&stream, plate, picture::tile(block)).unwrap();
        let mut expected = plate.clone();
        for &steps in runs {
            simulation.advance(steps).unwrap();
            expected = reference(&expected, steps);
            if let Err(error) = same(&simulation.plate().download().unwrap(), &expected.cells) {
                let size = (plate.width, plate.height);
                panic!("{name}, {size:?}, block {block}, steps {runs:?}: {error}");
            }
        }
    }
}

fn run_in(folder: &Path, flags: &str) -> Value {
    let mut command = PROGRAM.command(&flags.split(' ').collect::<Vec<_>>());
    testing::verified(&command.arg("--json").current_dir(folder).output().unwrap())
}

/// The size of an animation, and the colours of each of its frames.
fn read_gif(path: &Path) -> ((u16, u16), Vec<Vec<[u8; 3]>>) {
    let mut gif = gif::Decoder::new(fs::File::open(path).unwrap()).unwrap();
    let palette = gif.global_palette().unwrap().as_chunks::<3>().0.to_vec();
    let mut frames = Vec::new();
    while let Some(frame) = gif.read_next_frame().unwrap() {
        let colour = |&level: &u8| palette[usize::from(level)];
        frames.push(frame.buffer.iter().map(colour).collect());
    }
    ((gif.width(), gif.height()), frames)
}

#[test]
fn the_reference_gives_what_was_worked_out_on_paper() {
    let plate = Plate {
        width: 3,
        height: 2,
        cells: vec![5.0, -50.0, 10.0, 20.0, 40.0, 80.0],
    };
    let expected = [17.0, -50.0, 32.0, 21.0, 46.0, 58.0];
    assert_eq!(reference(&plate, 1).cells, expected);
}

#[test]
fn no_heat_leaks_out_at_the_edges() {
    let mut plate = random_plate(1, 13, 9);
    plate.cells.iter_mut().for_each(|cell| *cell = cell.abs());
    let mean = plate.cells.iter().sum::<f32>() / (13.0 * 9.0);
    let settled = reference(&plate, 1500).cells;
    assert!(settled.iter().all(|cell| (cell - mean).abs() < 0.01));
}

#[test]
fn kernels_are_right_at_awkward_sizes_and_blocks() {
    for block in BLOCKS {
        let (across, down) = picture::tile(block);
        let sizes = [
            (1, 1),
            (across.max(2) - 1, down + 1),
            (across + 1, down.max(2) - 1),
            (block + 1, 2),
            (37, 23),
        ];
        for (width, height) in sizes {
            let plate = random_plate(block.into(), width as usize, height as usize);
            assert_right(&KERNELS, &plate, block, &[0, 9]);
        }
    }
}

#[test]
fn tuned_is_right_around_the_edges_of_its_strips() {
    for width in [2, 3, 7, 9, 111, 112, 113, 119, 121, 128, 129, 225] {
        for height in [1, 2, 7, 8, 9, 17] {
            assert_right(&["tuned"], &random_plate(6, width, height), 256, &[16]);
        }
    }
}

#[test]
fn a_plate_can_be_wider_or_taller_than_65535_blocks() {
    assert_right(&KERNELS, &random_plate(1, 100_003, 1), 256, &[8]);
    let tall = random_plate(2, 1, 65_537);
    assert_right(&["global"], &tall, 1, &[1]);
    assert_right(&["tuned"], &tall, 1, &[8]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn kernels_match_the_reference_on_any_plate(
        block in 1..=1024u32,
        (width, height) in (1..260usize, 1..50usize),
        runs in [0..20u32, 0..20u32],
        seed: u64,
    ) {
        assert_right(&KERNELS, &random_plate(seed, width, height), block, &runs);
    }
}

#[test]
fn the_picture_and_the_animation_follow_the_flags() {
    let folder = tempfile::tempdir().unwrap();
    let report = run_in(
        folder.path(),
        "--size 45x31 --steps 20 --seed 9 --block 100",
    );
    assert_eq!(testing::variants(&report)[1..], KERNELS);
    assert_eq!(report["result"]["files"], json!(["heat.png", "heat.gif"]));

    let first = Plate::new(9, 45, 31);
    let after = |steps| -> Vec<_> {
        let colour = |cell: &f32| picture::glow((cell.abs() * 2.55).round() as u8);
        reference(&first, steps).cells.iter().map(colour).collect()
    };
    let (size, frames) = read_gif(&folder.path().join("heat.gif"));
    assert!(size == (45, 31) && frames == [0, 8, 16, 20].map(after));

    let file = io::Cursor::new(fs::read(folder.path().join("heat.png")).unwrap());
    let mut png = png::Decoder::new(file).read_info().unwrap();
    assert_eq!(png.info().size(), (45, 31));
    let mut colours = vec![[0; 3]; 45 * 31];
    png.next_frame(colours.as_flattened_mut()).unwrap();
    assert!(colours == after(20) && colours != after(0));
}

#[test]
fn a_plate_too_tall_for_a_texture_runs_without_one() {
    let folder = tempfile::tempdir().unwrap();
    let report = run_in(folder.path(), "--size 2x70000 --steps 0 --animation a.gif");
    assert_eq!(testing::variants(&report), ["cpu", "global", "tuned"]);
    assert_eq!(report["not_run"][0]["variant"], "texture");
    let (size, frames) = read_gif(&folder.path().join("a.gif"));
    assert_eq!((size, frames.len()), ((1, 511), 1));
    let named = ["--size", "2x70000", "--variant", "texture"];
    PROGRAM.refuses(&named, "a texture is at most");
}

#[test]
fn one_buffer_is_caught() {
    let verdict = device().default_size("`in-place` is wrong", "race");
    let size = device().default_size("2048", "20");
    PROGRAM.refuses(&["--in-place", "--size", size, "--steps", "8"], verdict);
}

#[test]
fn sampling_gives_what_was_worked_out_on_paper() {
    let report = PROGRAM.json(&["--sampling"]);
    let clamp: [f32; 9] = [10.0, 10.0, 10.0, 10.0, 20.0, 20.0, 40.0, 255.0, 255.0];
    let blend = 10.0 + 10.0 * 77.0 / 256.0;
    let expected = [
        clamp,
        [0.0, 0.0, 10.0, 10.0, 20.0, 20.0, 40.0, 255.0, 0.0],
        [40.0, 255.0, 10.0, 10.0, 20.0, 20.0, 40.0, 255.0, 10.0],
        [20.0, 10.0, 10.0, 10.0, 20.0, 20.0, 40.0, 255.0, 255.0],
        [10.0, 10.0, 10.0, blend, 15.0, 20.0, 35.0, 255.0, 255.0],
        clamp.map(|byte| byte / 255.0),
    ];
    let samples = report["result"]["samples"].as_array().unwrap().iter();
    let samples: Vec<_> = samples.map(|x| x.as_f64().unwrap() as f32).collect();
    assert_eq!(samples, expected.as_flattened());
}

#[test]
fn bad_input_is_refused_and_leaves_the_files_alone() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["plate.png", "plate.gif"].map(|name| folder.path().join(name));
    let [out, animation] = [0, 1].map(|i| paths[i].to_str().unwrap());
    PROGRAM.check_common_flags(&["--size", "9", "--steps", "1", "--out", out]);
    let written = || paths.each_ref().map(|path| fs::read(path).unwrap());
    let before = written();
    for (flag, value, words) in [
        ("--size", "0", "cannot be zero"),
        ("--size", "9000000", "too large"),
        ("--size", "4294967295x1", "too large"),
        ("--steps", "-1", "--steps"),
        ("--animation", "no/such/folder/a.gif", "cannot write"),
        ("--animation", out, "would both be"),
    ] {
        PROGRAM.refuses(&[flag, value, "--out", out], words);
    }
    PROGRAM.refuses(&["--out", animation], "would both be");
    PROGRAM.refuses(&["--sampling", "--steps", "3"], "cannot be used with");
    assert!(written() == before);
}

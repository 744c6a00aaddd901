//! Chapter 5's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

use std::{fs, io};

use book_lab::testing::{self, device, Program, BLOCKS};
use book_lab::{picture, same};
use chapter_05_ray_trace::tracer::Tracer;
use chapter_05_ray_trace::{reference, scatter, Kernel, Sphere};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-05-ray-trace"));
const KERNELS: [Kernel; 3] = [Kernel::Global, Kernel::Constant, Kernel::Tuned];

fn sphere(centre: [f32; 3], radius: f32, colour: [f32; 3]) -> Sphere {
    Sphere {
        centre,
        radius,
        colour,
    }
}

/// Compares kernels with the reference, and sees that they write nothing past the picture.
#[track_caller]
fn assert_right(kernels: &[Kernel], spheres: &[Sphere], size: (u32, u32), block: u32) {
    let stream = device().ctx.default_stream();
    let mut expected = reference(spheres, size);
    expected.extend([u32::MAX; 64]);
    for &kernel in kernels {
        let tracer = Tracer::new(&stream, kernel, spheres, size, picture::tile(block)).unwrap();
        let mut pixels = stream.clone_htod(&vec![u32::MAX; expected.len()]).unwrap();
        tracer.draw(&stream, &mut pixels).unwrap();
        if let Err(error) = same(&stream.clone_dtoh(&pixels).unwrap(), &expected) {
            let count = spheres.len();
            panic!("{kernel:?}, {count} spheres, {size:?}, block {block}: {error}");
        }
    }
}

#[test]
fn the_reference_gives_what_was_worked_out_on_paper() {
    // Along the row, the red sphere's dz is 5, √24, √21, 4, 3 and 0. The blue one is behind it.
    let red = sphere([0.0, 0.0, 0.0], 5.0, [1.0, 0.5, 0.0]);
    let blue = sphere([5.0, 0.0, -9.0], 2.0, [0.0, 0.0, 1.0]);
    let expected = [
        0xff7f00, 0xf97c00, 0xe97400, 0xcc6600, 0x994c00, 0xff, 0xdc, 0,
    ];
    assert_eq!(reference(&[red, blue], (8, 1)), expected);
    assert_eq!(reference(&[blue, red], (8, 1)), expected);
}

#[test]
fn kernels_are_right_at_awkward_sizes_and_blocks() {
    for block in BLOCKS {
        for size in [(1, 1), (63, 65), (65, 63), (block + 1, 2), (3, block + 1)] {
            assert_right(&KERNELS, &scatter(block.into(), 5, size), size, block);
        }
        for count in [0, 1, block - 1, block + 1] {
            let spheres = scatter(count.into(), count as usize, (900, 900));
            assert_right(&KERNELS, &spheres, (11, 7), block);
        }
    }
}

#[test]
fn a_picture_can_be_wider_or_taller_than_65535_blocks() {
    for size in [(100_003, 1), (1, 100_003)] {
        let last = [size.0 as f32, size.1 as f32, 0.0];
        assert_right(&KERNELS, &[sphere(last, 5e4, [1.0; 3])], size, 2);
    }
}

#[test]
fn a_tile_may_touch_more_spheres_than_its_list_holds() {
    // Each sphere covers a pixel of its own, so none can be dropped unseen.
    let speck = |i: u32| sphere([(i % 32) as f32, (i / 32) as f32, 0.0], 0.5, [1.0; 3]);
    for count in [511, 512, 513] {
        let spheres: Vec<_> = (0..count).map(speck).collect();
        assert_right(&[Kernel::Tuned], &spheres, (32, 17), 256);
    }
}

#[test]
fn a_sphere_that_grazes_a_tile_is_kept() {
    for centre in [[60.0, 59.0, 0.0], [67.0, 67.0, 0.0], [30.0, 68.0, 0.0]] {
        for radius in [5.0, 5.001, 5.66, 6.41] {
            let spheres = [sphere(centre, radius, [1.0; 3])];
            assert_right(&[Kernel::Tuned], &spheres, (75, 75), 256);
        }
    }
}

#[test]
fn the_order_of_spheres_does_not_decide_a_tie() {
    let green = sphere([4.0, 4.0, 0.0], 30.0, [0.0, 1.0, 0.0]);
    let red = sphere([4.0, 4.0, 0.0], 30.0, [1.0, 0.0, 0.0]);
    for spheres in [[red, green], [green, red]] {
        assert_eq!(reference(&spheres, (9, 9)), reference(&[red], (9, 9)));
        assert_right(&KERNELS, &spheres, (9, 9), 64);
    }
}

#[test]
fn constant_memory_can_be_filled() {
    let mut spheres = scatter(2, 2340, (4000, 4000));
    spheres[2339] = sphere([0.0, 0.0, 999.0], 3.0, [1.0; 3]);
    assert_right(&KERNELS, &spheres, (8, 4), 32);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn kernels_match_the_reference_on_any_scene(
        block in 1..=1024u32,
        size in (1..200u32, 1..200u32),
        count in 0..30usize,
        shrink in 0.05..1.0f32,
        seed: u64,
    ) {
        let mut spheres = scatter(seed, count, size);
        spheres.iter_mut().for_each(|sphere| sphere.radius *= shrink);
        assert_right(&KERNELS, &spheres, size, block);
    }
}

#[test]
fn spheres_are_scattered_as_promised() {
    let spheres = scatter(1, 2000, (300, 200));
    let span = |of: fn(&Sphere) -> f32| {
        let values = || spheres.iter().map(of);
        [values().reduce(f32::min), values().reduce(f32::max)].map(|end| end.unwrap().round())
    };
    assert_eq!(span(|sphere| sphere.radius), [20.0, 120.0]);
    assert_eq!(span(|sphere| sphere.centre[0] / 10.0), [0.0, 30.0]);
    assert_eq!(span(|sphere| sphere.centre[1] / 10.0), [0.0, 20.0]);
}

#[test]
fn the_picture_follows_its_flags() {
    let folder = tempfile::tempdir().unwrap();
    let flags = "--size 301x77 --spheres 3 --seed 9 --block 100 --json";
    let mut command = PROGRAM.command(&flags.split(' ').collect::<Vec<_>>());
    let report = testing::verified(&command.current_dir(&folder).output().unwrap());
    let ladder = ["cpu", "global", "constant", "tuned"];
    assert_eq!(testing::variants(&report), ladder);
    assert_eq!(report["result"]["files"][0], "rays.png");

    let file = io::Cursor::new(fs::read(folder.path().join("rays.png")).unwrap());
    let mut png = png::Decoder::new(file).read_info().unwrap();
    assert_eq!(png.info().size(), (301, 77));
    let mut colours = vec![[0; 3]; 301 * 77];
    png.next_frame(colours.as_flattened_mut()).unwrap();
    let pixel = |[red, green, blue]: [u8; 3]| u32::from_be_bytes([0, red, green, blue]);
    let pixels: Vec<_> = colours.into_iter().map(pixel).collect();
    same(&pixels, &reference(&scatter(9, 3, (301, 77)), (301, 77))).unwrap();
    let lit = pixels.iter().filter(|&&pixel| pixel != 0).count();
    assert!(lit > 0 && report["result"]["lit"] == lit);
}

#[test]
fn bad_input_is_refused_and_leaves_the_file_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let out = file.path().to_str().unwrap();
    PROGRAM.check_common_flags(&["--size", "9", "--out", out]);
    // The refusal below names a way out, which must work.
    let many = ["--spheres", "2341", "--size", "5", "--out", out];
    PROGRAM.json(&[&many[..], &["--variant", "tuned"]].concat());

    fs::write(out, "precious").unwrap();
    for (flag, value, words) in [
        ("--size", "0x7", "cannot be zero"),
        ("--size", "9000000", "too large"),
        ("--spheres", "2341", "constant memory holds 2340 spheres"),
        ("--spheres", "-1", "--spheres"),
        ("--spheres", "99999999999", "--spheres"),
    ] {
        PROGRAM.refuses(&[flag, value, "--out", out], words);
    }
    assert_eq!(fs::read_to_string(out).unwrap(), "precious");
}

//! The lab's parts, one at a time.

use std::fs;

use anyhow::bail;
use book_lab::testing::device;
use book_lab::units::{self, parse_count, parse_dimensions};
use book_lab::{describe, random, same, write_whole};
use cudarc::driver::{sys::CUresult, DriverError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PTX: &str = "
.version 8.0
.target sm_70
.address_size 64
// .entry only_a_comment()
.visible .entry plain() { ret; }
.visible .entry _Z5scalev() { ret; }
";

#[test]
fn sizes_are_read_in_powers_of_1024() {
    for (text, count) in [
        ("0", 0),
        ("1000", 1000),
        ("33K", 33_792),
        ("1m", 1 << 20),
        ("2GiB", 2 << 30),
    ] {
        assert_eq!(parse_count(text).unwrap(), count);
    }
    for text in [
        "",
        "K",
        "-1",
        "1.5M",
        "1e3",
        "10Q",
        "1 0",
        "99999999999T",
        "99999999999999999999",
    ] {
        assert!(parse_count(text).is_err(), "{text}");
    }
    assert_eq!(parse_dimensions("800x600").unwrap(), (800, 600));
    assert_eq!(parse_dimensions("4K").unwrap(), (4096, 4096));
    for text in ["0", "5x0", "x5", "5x", "1x2x3", "4Gx1"] {
        assert!(parse_dimensions(text).is_err(), "{text}");
    }
}

#[test]
fn numbers_are_written_for_people() {
    assert_eq!(
        [0, 999, 1000, 1_000_003].map(units::count),
        ["0", "999", "1,000", "1,000,003"]
    );
    let sizes = [0, 1, 1536, 100 << 20].map(units::bytes);
    assert_eq!(sizes, ["0 bytes", "1 byte", "1.5 KiB", "100 MiB"]);
    assert_eq!(
        [0.0, 0.03971, 5.921, 3109.2].map(units::figure),
        ["0", "0.0397", "5.92", "3109"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_size_is_its_digits_or_an_error(text in "[0-9]{0,22}[KMx×é .-]{0,2}[0-9]?") {
        if let Ok(count) = text.trim().parse::<usize>() {
            prop_assert_eq!(parse_count(&text).ok(), Some(count));
        }
        prop_assert!(parse_dimensions(&text).map_or(true, |(w, h)| w > 0 && h > 0));
    }
}

#[test]
fn random_data_is_the_published_generators() {
    // xoshiro256++, with its state filled by SplitMix64 from 0.
    assert_eq!(random::bytes(0, 8), 0x5317_5d61_490b_23df_u64.to_le_bytes());
    assert_ne!(random::bytes(1, 8), random::bytes(0, 8));
    let floats = random::floats(1, 1000, -1.0..1.0);
    assert!(floats.iter().all(|x| x.abs() <= 1.0));
    assert!(floats.iter().any(|&x| x < -0.9) && floats.iter().any(|&x| x > 0.9));
}

#[test]
fn a_nan_or_a_missing_value_is_a_difference() {
    assert!(same(&[1.0, 2.0], &[1.0, 2.0]).is_ok());
    assert!(same(&[f32::NAN], &[f32::NAN]).is_err());
    assert!(same(&[1], &[1, 2]).is_err());
    let message = same(&[1, 5, 6], &[1, 2, 3]).unwrap_err().to_string();
    assert_eq!(
        message,
        "2 of 3 values differ; value 1 is 5 and should be 2"
    );
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    write_whole(&path, |out| Ok(out.write_all(b"old")?)).unwrap();
    let failed = write_whole(&path, |out| {
        out.write_all(&[0; 100_000])?;
        bail!("disk full")
    });
    assert!(describe(&failed.unwrap_err()).ends_with("out: disk full"));
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_write_to_the_null_device_is_no_error() {
    let nowhere = if cfg!(windows) { "NUL" } else { "/dev/null" };
    write_whole(nowhere.as_ref(), |out| Ok(out.write_all(b"gone")?)).unwrap();
}

#[test]
#[cfg(unix)]
fn a_write_keeps_links_and_permissions() {
    use std::os::unix::fs::{symlink, PermissionsExt};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    write_whole(&link, |out| Ok(out.write_all(b"new")?)).unwrap();
    assert!(link.is_symlink() && fs::read(&file).unwrap() == b"new");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    fs::set_permissions(&file, PermissionsExt::from_mode(0o400)).unwrap();
    assert!(describe(&write_whole(&file, |_| Ok(())).unwrap_err()).ends_with("read-only"));
}

#[test]
fn a_missing_kernel_is_named_beside_those_that_exist() {
    let error = |name| describe(&book_lab::kernel(&device().ctx, PTX, name).unwrap_err());
    book_lab::kernel(&device().ctx, PTX, "plain").unwrap();
    assert_eq!(
        error("plane"),
        "there is no kernel named `plane`; the module has plain, _Z5scalev"
    );
    assert!(error("scale").ends_with("renamed it `_Z5scalev`: declare it `extern \"C\"`"));
}

#[test]
fn a_driver_error_is_put_into_words() {
    device();
    let error = anyhow::Error::from(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY));
    let words = describe(&error.context("cannot copy"));
    assert_eq!(
        words,
        "cannot copy: out of memory (CUDA_ERROR_OUT_OF_MEMORY)"
    );
}

#[test]
fn a_job_that_cannot_fit_is_refused() {
    let refusal = |elements, host, on_device| {
        describe(&device().check_fits(elements, host, on_device).unwrap_err())
    };
    device().check_fits(1000, 4, 4).unwrap();
    assert!(refusal(1 << 48, 4, 0).contains("1 PiB of host memory"));
    assert!(refusal(usize::MAX, 0, 8).contains("of device memory"));
}

#[test]
fn timing_warms_up_only_a_gpu_and_marks_the_emulator() {
    let mut runs = 0;
    let time = book_lab::time(&device().ctx.default_stream(), || {
        runs += 1;
        Ok(())
    });
    assert_eq!(time.unwrap().emulated, device().emulated);
    assert_eq!(runs, device().default_size(6, 1));
    assert!(!book_lab::time_cpu(|| ()).1.emulated);
}

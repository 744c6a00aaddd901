//! Texture objects over arrays: 1D, 3D, layered and cubes, and gathering.

use std::ffi::c_void;

use cudarc::driver::sys::{self, CUarray, CUarray_format as Format, CUmemorytype};
use rand::Rng;

use crate::inputs::{self, Row};
use crate::table;
use crate::textures::{coordinates, linear, sampler, Fetcher, FILTERS, FORMATS, MODES};

// An array's flags.
pub const LAYERED: u32 = 1;
pub const SURFACE: u32 = 2;
pub const CUBEMAP: u32 = 4;
pub const GATHER: u32 = 8;

pub fn array_of(
    [width, height, depth]: [usize; 3],
    format: Format,
    channels: u32,
    flags: u32,
) -> Result<CUarray, sys::CUresult> {
    let shape = sys::CUDA_ARRAY3D_DESCRIPTOR {
        Width: width,
        Height: height,
        Depth: depth,
        Format: format,
        NumChannels: channels,
        Flags: flags,
    };
    let mut array = std::ptr::null_mut();
    // SAFETY: both pointers are to live values.
    let code = unsafe { sys::cuArray3DCreate_v2(&mut array, &shape) };
    code.result().map(|()| array).map_err(|error| error.0)
}

pub fn in_array(array: CUarray) -> sys::CUDA_RESOURCE_DESC {
    let mut resource = linear(array as u64, Format::CU_AD_FORMAT_FLOAT, 0, 0);
    resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_ARRAY;
    resource
}

/// A copy of so many bytes, rows and slices, with no gaps, from the host into an array.
pub fn whole_copy(host: *const c_void, array: CUarray, size: [usize; 3]) -> sys::CUDA_MEMCPY3D {
    let mut copy = std::mem::MaybeUninit::<sys::CUDA_MEMCPY3D>::zeroed();
    // SAFETY: zero is a value of every field but the two that this sets.
    let mut copy = unsafe {
        (&raw mut (*copy.as_mut_ptr()).srcMemoryType).write(CUmemorytype::CU_MEMORYTYPE_HOST);
        (&raw mut (*copy.as_mut_ptr()).dstMemoryType).write(CUmemorytype::CU_MEMORYTYPE_ARRAY);
        copy.assume_init()
    };
    (copy.srcHost, copy.srcPitch, copy.srcHeight, copy.dstArray) = (host, size[0], size[1], array);
    [copy.WidthInBytes, copy.Height, copy.Depth] = size;
    copy
}

/// An array of texels with four channels, which `words` fill.
pub fn filled(
    size: [usize; 3],
    format: Format,
    flags: u32,
    words: &[u32],
) -> sys::CUDA_RESOURCE_DESC {
    let array = array_of(size, format, 4, flags).unwrap();
    let texel = match format {
        Format::CU_AD_FORMAT_UNSIGNED_INT8 => 4,
        Format::CU_AD_FORMAT_UNSIGNED_INT16 => 8,
        _ => 16,
    };
    let sides = [size[0] * texel, size[1].max(1), size[2].max(1)];
    assert!(sides.iter().product::<usize>() <= size_of_val(words));
    // SAFETY: the words cover the copy.
    let code = unsafe { sys::cuMemcpy3D_v2(&whole_copy(words.as_ptr().cast(), array, sides)) };
    code.result().unwrap();
    in_array(array)
}

pub fn random_words() -> Vec<u32> {
    let rows = inputs::random_rows(&["wide32"], 4096);
    rows.iter().map(|row| row[0] as u32).collect()
}

/// The points of a 7 by 4 picture, each at some depth in or around 3 slices, and in some layer.
fn places(normalised: bool) -> Vec<Row> {
    let (mut rows, mut rng) = (coordinates(normalised), inputs::generator());
    rng.next_u32();
    for (index, row) in rows.iter_mut().enumerate() {
        let z = (rng.next_u32() % 7000) as f32 / 1000.0 - 2.0;
        let z = if index % 4 == 0 { z.round() + 0.5 } else { z };
        row[2] = (z / if normalised { 3.0 } else { 1.0 }).to_bits().into();
        row[3] = [0, 1, 2, 2, 1, 3, 100][index % 7];
    }
    rows
}

#[test]
fn geometries() {
    table::group("texture-geometries", |record| {
        let mut fetcher = Fetcher::new(record);
        for (kernel, size, flags) in [
            ("line", [7, 0, 0], 0),
            ("volume", [7, 4, 3], 0),
            ("layered_1d", [7, 0, 3], LAYERED),
            ("layered_2d", [7, 4, 3], LAYERED),
            ("gather_x", [7, 4, 0], GATHER),
            ("gather_z", [7, 4, 0], GATHER),
        ] {
            for (type_name, format) in [FORMATS[0], FORMATS[2]] {
                let array = filled(size, format, flags, &random_words());
                for (filter_name, filter) in FILTERS {
                    for (mode_name, mode) in MODES {
                        // Only normalised coordinates can repeat.
                        let normalised = matches!(mode_name, "wrap" | "mirror");
                        let sampler = sampler(mode, filter, 2 * u32::from(normalised));
                        let name = format!("{kernel} {type_name} {filter_name} {mode_name}");
                        fetcher.fetch(&name, kernel, array, sampler, &places(normalised));
                    }
                }
            }
        }
    });
}

#[test]
fn cubes() {
    table::group("texture-cubes", |record| {
        let mut fetcher = Fetcher::new(record);
        // The axes, the edges and the corners, and then random directions.
        let mut rows = inputs::random_rows(&["tame32"; 3], 512);
        for (index, row) in rows.iter_mut().enumerate() {
            row[3] = index as u64 % 3;
            for axis in (0..3).filter(|_| index < 26) {
                let side = [0f32, 1.0, -1.0][(index + 1) / 3usize.pow(axis) % 3];
                row[axis as usize] = side.to_bits().into();
            }
        }
        for (kernel, faces, flags) in [
            ("cube", 6, CUBEMAP),
            ("layered_cube", 12, CUBEMAP | LAYERED),
        ] {
            let array = filled([8, 8, faces], FORMATS[2].1, flags, &random_words());
            for (filter_name, filter) in FILTERS {
                for (mode_name, mode) in MODES {
                    for flags in [0, sys::CU_TRSF_NORMALIZED_COORDINATES] {
                        let name = format!("{kernel} {filter_name} {mode_name} {flags}");
                        fetcher.fetch(&name, kernel, array, sampler(mode, filter, flags), &rows);
                    }
                }
            }
        }
    });
}

/// Each channel is 1 in one texel of one slice of a 2 by 2 by 2 array, so a fetch returns weights.
#[test]
fn weights() {
    table::group("texture-volume-weights", |record| {
        let mut fetcher = Fetcher::new(record);
        let mut rng = inputs::generator();
        let mut side = || u64::from((0.5 + (rng.next_u32() % 256) as f32 / 256.0).to_bits());
        let rows: Vec<Row> = (0..8192).map(|_| [side(), side(), side(), 0]).collect();
        for (slice, name) in ["near", "far"].into_iter().enumerate() {
            let mut words = [0; 32];
            (0..4).for_each(|texel| words[16 * slice + 5 * texel] = 1f32.to_bits());
            let array = filled([2; 3], FORMATS[2].1, 0, &words);
            fetcher.fetch(
                name,
                "volume",
                array,
                sampler(MODES[1].1, FILTERS[1].1, 0),
                &rows,
            );
        }
    });
}

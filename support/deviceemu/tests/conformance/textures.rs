//! Texture objects over pitched and linear memory.

use std::ptr::null;

use cudarc::driver::result;
use cudarc::driver::sys::{
    self, CUaddress_mode as Address, CUarray_format as Format, CUfilter_mode as Filter,
};
use rand::Rng;

use crate::device::{Module, BLOCK};
use crate::inputs::{self, Row};
use crate::record::Record;
use crate::table::{self, Table};

const PTX: &str = include_str!("../kernels/textures.ptx");
const WIDTH: usize = 7;
const HEIGHT: usize = 4;
const PITCH: usize = 512;

pub const FORMATS: [(&str, Format); 3] = [
    ("u8", Format::CU_AD_FORMAT_UNSIGNED_INT8),
    ("u16", Format::CU_AD_FORMAT_UNSIGNED_INT16),
    ("f32", Format::CU_AD_FORMAT_FLOAT),
];
pub const MODES: [(&str, Address); 4] = [
    ("wrap", Address::CU_TR_ADDRESS_MODE_WRAP),
    ("clamp", Address::CU_TR_ADDRESS_MODE_CLAMP),
    ("mirror", Address::CU_TR_ADDRESS_MODE_MIRROR),
    ("border", Address::CU_TR_ADDRESS_MODE_BORDER),
];
pub const FILTERS: [(&str, Filter); 2] = [
    ("point", Filter::CU_TR_FILTER_MODE_POINT),
    ("linear", Filter::CU_TR_FILTER_MODE_LINEAR),
];

/// Describes `width` by `height` texels at `pointer`.
pub fn pitched(
    pointer: u64,
    format: Format,
    channels: u32,
    [width, height, pitch]: [usize; 3],
) -> sys::CUDA_RESOURCE_DESC {
    // SAFETY: all zeros is a valid descriptor, of an array.
    let mut resource: sys::CUDA_RESOURCE_DESC = unsafe { std::mem::zeroed() };
    resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = sys::CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_4 {
        devPtr: pointer,
        format,
        numChannels: channels,
        width,
        height,
        pitchInBytes: pitch,
    };
    resource
}

/// Describes a run of texels at `pointer`.
pub fn linear(
    pointer: u64,
    format: Format,
    channels: u32,
    bytes: usize,
) -> sys::CUDA_RESOURCE_DESC {
    let mut resource = pitched(0, format, 0, [0; 3]);
    resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = sys::CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_3 {
        devPtr: pointer,
        format,
        numChannels: channels,
        sizeInBytes: bytes,
    };
    resource
}

pub fn sampler(mode: Address, filter: Filter, flags: u32) -> sys::CUDA_TEXTURE_DESC {
    // SAFETY: all zeros is a valid descriptor: wrap, and the nearest texel.
    let zeroed = unsafe { std::mem::zeroed() };
    sys::CUDA_TEXTURE_DESC {
        addressMode: [mode; 3],
        filterMode: filter,
        flags,
        ..zeroed
    }
}

fn upload(words: &[u32]) -> u64 {
    // SAFETY: the allocation is as large as the data. It lasts until the process ends.
    unsafe {
        let pointer = result::malloc_sync(size_of_val(words)).unwrap();
        result::memcpy_htod_sync(pointer, words).unwrap();
        pointer
    }
}

fn random_texels(format: &str) -> u64 {
    let rows = inputs::random_rows(&["wide32"], PITCH * HEIGHT / 4);
    let mut rng = inputs::generator();
    let words: Vec<u32> = rows
        .iter()
        .map(|row| {
            if format == "f32" {
                row[0] as u32
            } else {
                rng.next_u32()
            }
        })
        .collect();
    upload(&words)
}

fn point(x: f32, y: f32) -> Row {
    [x.to_bits().into(), y.to_bits().into(), 0, 0]
}

/// Texel centres, texel edges, special values, and random points in and around the picture.
pub fn coordinates(normalised: bool) -> Vec<Row> {
    let (width, height) = (WIDTH as f32, HEIGHT as f32);
    let mut points: Vec<(f32, f32)> = (0..WIDTH * HEIGHT)
        .map(|i| ((i % WIDTH) as f32 + 0.5, (i / WIDTH) as f32 + 0.5))
        .collect();
    points.extend((-32..48).flat_map(|i| [(i as f32 / 2.0, 1.5), (2.5, i as f32 / 2.0)]));
    for odd in [
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        -0.0,
        1e-40,
        -1e-40,
        -1e-6,
        0.999_999,
        1000.3,
        -1e9,
    ] {
        points.extend([(odd, 1.5), (2.5, odd)]);
    }
    let mut rng = inputs::generator();
    let mut unit = || (rng.next_u32() >> 8) as f32 / 16_777_216.0;
    points.resize_with(8 * BLOCK, || (unit() * width, unit() * height));
    points.resize_with(12 * BLOCK, || {
        ((unit() * 5.0 - 2.0) * width, (unit() * 5.0 - 2.0) * height)
    });
    points
        .into_iter()
        .map(|(x, y)| {
            if normalised {
                point(x / width, y / height)
            } else {
                point(x, y)
            }
        })
        .collect()
}

pub struct Fetcher<'a> {
    module: Module,
    record: &'a mut Record,
}

impl<'a> Fetcher<'a> {
    pub fn new(record: &'a mut Record) -> Self {
        let module = Module::load(PTX).unwrap();
        Self { module, record }
    }

    pub fn fetch(
        &mut self,
        name: &str,
        kernel: &str,
        resource: sys::CUDA_RESOURCE_DESC,
        sampler: sys::CUDA_TEXTURE_DESC,
        rows: &[Row],
    ) {
        let mut extra = [0; 16];
        // SAFETY: the descriptors are initialised, and describe live memory.
        let code = unsafe { sys::cuTexObjectCreate(&mut extra[0], &resource, &sampler, null()) };
        if code.result().is_err() {
            return self.record.fail(name, &format!("{code:?}"));
        }
        Table {
            name,
            kernel,
            rows,
            arity: 4,
            extra,
            tolerance: None,
        }
        .answer(&self.module, self.record);
        // SAFETY: the kernel that used it has finished.
        unsafe { sys::cuTexObjectDestroy(extra[0]) };
    }
}

#[test]
fn formats() {
    table::group("texture-formats", |record| {
        let mut fetcher = Fetcher::new(record);
        let indices: Vec<Row> = (-8..120).map(|i: i64| [i as u64, 0, 0, 0]).collect();
        for (type_name, format) in FORMATS {
            let texels = random_texels(type_name);
            for channels in [1, 2, 4] {
                let picture = pitched(texels, format, channels, [WIDTH, HEIGHT, PITCH]);
                let run = linear(texels, format, channels, 96);
                let name = format!("{type_name}x{channels}");
                for (filter_name, filter) in FILTERS {
                    fetcher.fetch(
                        &format!("{name} {filter_name}"),
                        "float_2d",
                        picture,
                        sampler(MODES[1].1, filter, 0),
                        &coordinates(false),
                    );
                }
                fetcher.fetch(
                    &format!("{name} 1d"),
                    "float_1d",
                    run,
                    sampler(MODES[1].1, FILTERS[0].1, 0),
                    &indices,
                );
                let raw = sampler(MODES[3].1, FILTERS[0].1, sys::CU_TRSF_READ_AS_INTEGER);
                fetcher.fetch(
                    &format!("{name} integer"),
                    "integer_2d",
                    picture,
                    raw,
                    &coordinates(false),
                );
                fetcher.fetch(
                    &format!("{name} integer 1d"),
                    "integer_1d",
                    run,
                    raw,
                    &indices,
                );
            }
        }
    });
}

#[test]
fn addressing() {
    table::group("texture-addressing", |record| {
        let mut fetcher = Fetcher::new(record);
        for (type_name, format) in FORMATS {
            let picture = pitched(random_texels(type_name), format, 4, [WIDTH, HEIGHT, PITCH]);
            for (filter_name, filter) in FILTERS {
                for (units, flags) in [
                    ("texels", 0),
                    ("normalised", sys::CU_TRSF_NORMALIZED_COORDINATES),
                ] {
                    let name = format!("{type_name} {filter_name} {units}");
                    let rows = coordinates(flags != 0);
                    for (mode_name, mode) in MODES {
                        fetcher.fetch(
                            &format!("{name} {mode_name}"),
                            "float_2d",
                            picture,
                            sampler(mode, filter, flags),
                            &rows,
                        );
                    }
                    let mut mixed = sampler(MODES[3].1, filter, flags);
                    mixed.addressMode[1] = MODES[1].1;
                    mixed.borderColor = [0.25, 0.3, 2.0, -1.0];
                    fetcher.fetch(
                        &format!("{name} coloured border and clamp"),
                        "float_2d",
                        picture,
                        mixed,
                        &rows,
                    );
                }
            }
        }
    });
}

/// Each channel of a 2 by 2 picture is 1 in one texel, so a fetch returns the four weights.
#[test]
fn weights() {
    table::group("texture-weights", |record| {
        let mut fetcher = Fetcher::new(record);
        let smooth = sampler(MODES[1].1, FILTERS[1].1, 0);
        let along: Vec<Row> = (0..4096)
            .map(|i| point(0.5 + i as f32 / 4096.0, 0.5))
            .collect();
        let across: Vec<Row> = (0..256 * 256)
            .map(|i| {
                point(
                    0.5 + (i % 256) as f32 / 256.0,
                    0.5 + (i / 256) as f32 / 256.0,
                )
            })
            .collect();
        let mut words = [0; PITCH / 2];
        for at in [0, 5, PITCH / 4 + 2, PITCH / 4 + 7] {
            words[at] = 1f32.to_bits();
        }
        let corners = pitched(upload(&words), FORMATS[2].1, 4, [2, 2, PITCH]);
        fetcher.fetch("along", "float_2d", corners, smooth, &along);
        fetcher.fetch("across", "float_2d", corners, smooth, &across);

        let rows = inputs::many(&["f32"]);
        let words: Vec<u32> = (0..PITCH).map(|i| rows[i % 27][0] as u32).collect();
        let specials = pitched(upload(&words), FORMATS[2].1, 4, [WIDTH, HEIGHT, PITCH]);
        for (name, filter) in FILTERS {
            fetcher.fetch(
                &format!("special texels {name}"),
                "float_2d",
                specials,
                sampler(MODES[1].1, filter, 0),
                &coordinates(false),
            );
        }
    });
}

/// Normalised coordinates keep a precision that may depend on the picture's size.
#[test]
fn sizes() {
    table::group("texture-sizes", |record| {
        let mut fetcher = Fetcher::new(record);
        for width in [
            100,
            1000,
            1920,
            5000,
            8192,
            8193,
            12_000,
            20_000,
            50_000,
            100_000_usize,
        ] {
            // Each texel holds its own column, and whether that is odd.
            let pitch = (8 * width).next_multiple_of(PITCH);
            let words: Vec<u32> = (0..pitch / 8)
                .flat_map(|x| [x as f32, (x % 2) as f32])
                .map(f32::to_bits)
                .collect();
            let picture = pitched(upload(&words), FORMATS[2].1, 2, [width, 1, pitch]);
            let mut rng = inputs::generator();
            let mut places: Vec<f64> = (0..512)
                .map(|_| f64::from(rng.next_u32() % width as u32))
                .collect();
            places.resize_with(2048, || {
                (f64::from(rng.next_u32()) / 2f64.powi(31) - 0.5) * width as f64
            });
            for (units, flags, unit) in [
                ("texels", 0, 1),
                ("normalised", sys::CU_TRSF_NORMALIZED_COORDINATES, width),
            ] {
                let rows: Vec<Row> = places
                    .iter()
                    .map(|x| point((x / unit as f64) as f32, 0.5))
                    .collect();
                for (filter_name, filter) in FILTERS {
                    let name = format!("{width} {filter_name} {units}");
                    fetcher.fetch(
                        &name,
                        "float_2d",
                        picture,
                        sampler(MODES[0].1, filter, flags),
                        &rows,
                    );
                }
            }
        }
    });
}

//! Texture objects and surface objects.

use super::array::{self, Channels, FLOAT};
use crate::runtime::context::in_context;
use crate::runtime::driver::*;
use crate::runtime::error::{require, Result, INVALID_FILTER, INVALID_NORM};

/// The start of `cudaResourceDesc`. Its kinds overlay each other like this.
#[repr(C)]
#[derive(Clone, Copy)]
struct Texels {
    kind: u32,
    address_or_array: u64,
    channels: Channels,
    width_or_bytes: u64,
    height: u64,
    pitch: u64,
}

/// `cudaTextureDesc`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Sampling {
    addressing: [u32; 3],
    filter: u32,
    scales_values: u32,
    is_srgb: u32,
    border: [f32; 4],
    scales_coordinates: u32,
    mipmaps: [u32; 5],
    is_exact_trilinear: u32,
    is_seamless: u32,
}

// Values of `cudaResourceType`.
const ARRAY: u32 = 0;
const MIPMAP: u32 = 1;
// The flags of a `CUDA_TEXTURE_DESC`.
const READ_AS_INTEGER: u32 = 1;
const SCALES_COORDINATES: u32 = 2;
const SRGB: u32 = 0x10;
const EXACT_TRILINEAR: u32 = 0x20;
const SEAMLESS: u32 = 0x40;

calls! { in_context:
    cudaCreateTextureObject(out: Out<u64>, texels: In<Texels>, sampling: In<Sampling>, view: u64) => create(out, texels.get()?, sampling.get()?, view);
    cudaDestroyTextureObject(texture: u64) => cuTexObjectDestroy(texture);
    cudaGetTextureObjectResourceDesc(out: Out<Texels>, texture: u64) => out.put(get(|out| cuTexObjectGetResourceDesc(out, texture))?.into());
    cudaGetTextureObjectTextureDesc(out: Out<Sampling>, texture: u64) => out.put(get(|out| cuTexObjectGetTextureDesc(out, texture))?.into());
    cudaCreateSurfaceObject(out: Out<u64>, texels: In<Texels>) => cuSurfObjectCreate(out, (&texels.get()?.resource()?).into());
    cudaDestroySurfaceObject(surface: u64) => cuSurfObjectDestroy(surface);
    cudaGetSurfaceObjectResourceDesc(out: Out<Texels>, surface: u64) => out.put(get(|out| cuSurfObjectGetResourceDesc(out, surface))?.into());
}

fn create(out: Out<u64>, texels: Texels, sampling: Sampling, view: u64) -> Result {
    let resource = texels.resource()?;
    let channels = match texels.kind {
        ARRAY => array::info(texels.address_or_array)?.0,
        _ => texels.channels,
    };
    let (is_float, is_scaled) = (channels.kind == FLOAT, sampling.scales_values != 0);
    if texels.kind != MIPMAP {
        require(
            !is_scaled || !is_float && channels.bits[0] < 32,
            INVALID_NORM,
        )?;
        require(
            sampling.filter == 0 || is_float || is_scaled,
            INVALID_FILTER,
        )?;
    }
    cuTexObjectCreate(
        out,
        (&resource).into(),
        (&Sampler::from(sampling)).into(),
        view,
    )
}

impl Texels {
    fn resource(self) -> Result<Resource> {
        let mut resource = Resource::default();
        (resource.kind, resource.address_or_array) = (self.kind, self.address_or_array);
        if !matches!(self.kind, ARRAY | MIPMAP) {
            (resource.texel, resource.width_or_bytes) =
                (self.channels.texel()?, self.width_or_bytes);
            (resource.height, resource.pitch) = (self.height, self.pitch);
        }
        Ok(resource)
    }
}

impl From<Resource> for Texels {
    fn from(resource: Resource) -> Self {
        Self {
            kind: resource.kind,
            address_or_array: resource.address_or_array,
            channels: Channels::of(resource.texel),
            width_or_bytes: resource.width_or_bytes,
            height: resource.height,
            pitch: resource.pitch,
        }
    }
}

impl From<Sampling> for Sampler {
    fn from(from: Sampling) -> Self {
        let flag = |is_set: bool, flag| if is_set { flag } else { 0 };
        let mut sampler = Self::default();
        (sampler.addressing, sampler.filter) = (from.addressing, from.filter);
        (sampler.mipmaps, sampler.border) = (from.mipmaps, from.border);
        sampler.flags = flag(from.scales_values == 0, READ_AS_INTEGER)
            | flag(from.scales_coordinates != 0, SCALES_COORDINATES)
            | flag(from.is_srgb != 0, SRGB)
            | flag(from.is_exact_trilinear != 0, EXACT_TRILINEAR)
            | flag(from.is_seamless != 0, SEAMLESS);
        sampler
    }
}

impl From<Sampler> for Sampling {
    fn from(from: Sampler) -> Self {
        let has = |flag| u32::from(from.flags & flag != 0);
        Self {
            addressing: from.addressing,
            filter: from.filter,
            scales_values: 1 - has(READ_AS_INTEGER),
            is_srgb: has(SRGB),
            border: from.border,
            scales_coordinates: has(SCALES_COORDINATES),
            mipmaps: from.mipmaps,
            is_exact_trilinear: has(EXACT_TRILINEAR),
            is_seamless: has(SEAMLESS),
        }
    }
}

//! Texture objects, over linear memory, pitched memory or an array, and surface objects.

use super::device::{TEXTURE_ALIGNMENT, TEXTURE_PITCH_ALIGNMENT, TEXTURE_SIDES};
use crate::driver::state::{Driver, Session};
use crate::ffi::{ArrayShape, Out, Resource, Result, Sampler, Status};
use deviceemu_core::memory::{Addressing, Depth, Surface, Texture};

// Values of `CUresourcetype`.
const ARRAY: u32 = 0;
const MIPMAP: u32 = 1;
const LINEAR: u32 = 2;
const PITCHED: u32 = 3;

// A texture's flags.
const READ_AS_INTEGER: u32 = 1;
const NORMALIZED_COORDINATES: u32 = 2;
const SRGB: u32 = 0x10;
const SEAMLESS_CUBEMAP: u32 = 0x40;

impl Driver {
    /// What a texture or a surface was made from.
    pub fn view(&self, handle: u64) -> Result<&(Resource, Option<Sampler>)> {
        self.context()?;
        Ok(self
            .objects
            .views
            .get(&handle)
            .ok_or(Status::InvalidValue)?)
    }

    /// The texels that a resource has, and the bytes from one row of them to the next.
    fn texels(&self, resource: &Resource) -> Result<(ArrayShape, u64)> {
        let Resource {
            texel,
            width_or_bytes: width,
            height,
            pitch,
            ..
        } = *resource;
        let shape = |size| ArrayShape {
            size,
            texel,
            flags: 0,
        };
        let fits = width <= TEXTURE_SIDES[0] && height <= TEXTURE_SIDES[1];
        match resource.kind {
            ARRAY => {
                let mut shape = self
                    .array(resource.address_or_array)
                    .or(Err(Status::InvalidValue))?;
                shape.size[1] = shape.size[1].max(1);
                Ok((shape, shape.sides()?[0] as u64))
            }
            LINEAR => Ok((shape([width / texel.checked()?.1, 1, 0]), 0)),
            PITCHED if fits && pitch % TEXTURE_PITCH_ALIGNMENT == 0 => {
                Ok((shape([width, height, 0]), pitch))
            }
            _ => Err(Status::InvalidValue.because(format!(
                "a pitch must be a multiple of {TEXTURE_PITCH_ALIGNMENT}, \
                 and a texture at most {TEXTURE_SIDES:?} texels"
            ))),
        }
    }

    pub fn create_texture(
        &mut self,
        out: Out<u64>,
        resource: Resource,
        sampler: Sampler,
        view: u64,
    ) -> Result {
        use Addressing::*;
        self.context()?;
        if view != 0 || sampler.flags & (SRGB | SEAMLESS_CUBEMAP) != 0 || resource.kind == MIPMAP {
            return Err(Status::NotSupported.because(
                "the emulator does not support resource views, sRGB, seamless cubemaps or mipmaps",
            ));
        }
        let (base, (shape, pitch)) = (resource.address_or_array, self.texels(&resource)?);
        Status::InvalidValue.unless(
            base != 0 && base % TEXTURE_ALIGNMENT == 0 && sampler.filter <= 1 && !out.is_null(),
        )?;
        let mode = |axis: usize| {
            let mode = [Wrap, Clamp, Mirror, Border].get(sampler.addressing[axis] as usize);
            mode.copied().ok_or(Status::InvalidValue)
        };
        let (channel, [width, height, slices]) = (shape.texel.checked()?.0, shape.size);
        let texture = Texture {
            base,
            channel,
            channels: shape.texel.channels as usize,
            size: [width, height],
            pitch,
            addressing: [mode(0)?, mode(1)?],
            linear: sampler.filter == 1,
            normalized_coordinates: sampler.flags & NORMALIZED_COORDINATES != 0
                || shape.is_cubemap(),
            normalized_values: sampler.flags & READ_AS_INTEGER == 0 && channel.bytes() < 4,
            border: sampler.border,
        };
        let handle = self.objects.new_handle();
        if slices > 0 {
            let addressing = mode(2)?;
            self.memory
                .depths
                .insert(handle, Depth { slices, addressing });
        }
        self.memory.textures.insert(handle, texture);
        self.objects.views.insert(handle, (resource, Some(sampler)));
        out.put(handle)
    }

    pub fn create_surface(&mut self, out: Out<u64>, resource: Resource) -> Result {
        self.context()?;
        Status::InvalidValue.unless(resource.kind == ARRAY && !out.is_null())?;
        let base = resource.address_or_array;
        let size = self.array(base)?.sides()?.map(|side| side as u64);
        let handle = self.objects.new_handle();
        self.memory.surfaces.insert(handle, Surface { base, size });
        self.objects.views.insert(handle, (resource, None));
        out.put(handle)
    }
}

impl Session {
    /// Like a real driver, it accepts a texture or a surface that is gone already.
    pub fn destroy_view(&mut self, handle: u64) -> Result {
        self.finish_context(self.context()?.context);
        self.objects.views.remove(&handle);
        self.memory.textures.remove(&handle);
        self.memory.depths.remove(&handle);
        self.memory.surfaces.remove(&handle);
        Ok(())
    }
}

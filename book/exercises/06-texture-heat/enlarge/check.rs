use anyhow::Result;
use cudarc::driver::{sys, CudaSlice, DevicePtr};

use crate::{
    compare::same_picture,
    counts::{launches, TEXTURE_READS},
    launch::Shape,
    verdict::too_costly,
    Lab,
};

/// In floats. It suits every picture here, and a texture's alignment.
const PITCH: usize = 128;

pub fn check(lab: &mut Lab) -> Result<()> {
    for (across, down, shape) in Shape::pictures() {
        let (width, height) = (2 * across, 2 * down);
        let grid = Shape::cover(width, height, shape.block).grid;
        let shape = Shape { grid, ..shape };
        lab.case(format!(
            "{across} × {down} pixels made {width} × {height}, with {shape}"
        ))?;
        let values = lab.floats(PITCH * down as usize, 0..=255);
        let (small, large) = (
            lab.upload(&values)?,
            lab.output::<f32>((width * height) as usize)?,
        );
        let texture = view(&small, across, down)?;
        lab.launch(
            "enlarge",
            shape,
            &[&(texture as usize), &large, &width, &height],
        )?;
        // SAFETY: the kernel has ended.
        unsafe { sys::cuTexObjectDestroy(texture) }.result()?;

        // A large pixel is three parts the small one that it lies in, and one part the next.
        let mix = |i: u32, len: u32| {
            let next = [(i / 2).saturating_sub(1), (i / 2 + 1).min(len - 1)][i as usize % 2];
            [(i as usize / 2, 0.75), (next as usize, 0.25)]
        };
        let pixel = |i| {
            let row =
                |y: usize| mix(i % width, across).map(|(x, part)| part * values[y * PITCH + x]);
            let rows = mix(i / width, down).map(|(y, part)| part * row(y).iter().sum::<f32>());
            rows.iter().sum()
        };
        let expected: Vec<f32> = (0..width * height).map(pixel).collect();
        same_picture("large", width, &lab.download(&large)?, &expected)?;
        let reads = launches()[0].total(&TEXTURE_READS);
        // The threads outside the picture may read too, so this needs a case that has none.
        if shape.is_full && reads > u64::from(2 * width * height) {
            lab.judge_sharing()?;
            return too_costly(format!(
                "the texture is not doing the blending.\nThe kernel read it {reads} times for {} \
                 pixels. With linear filtering, one read for each pixel is enough.",
                width * height
            ));
        }
    }
    Ok(())
}

fn view(cells: &CudaSlice<f32>, width: u32, height: u32) -> Result<sys::CUtexObject> {
    // SAFETY: zero is a valid value of every field of these two.
    let mut source: sys::CUDA_RESOURCE_DESC = unsafe { std::mem::zeroed() };
    let mut sampler: sys::CUDA_TEXTURE_DESC = unsafe { std::mem::zeroed() };
    source.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_PITCH2D;
    source.res.pitch2D = sys::CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_4 {
        devPtr: cells.device_ptr(cells.stream()).0,
        format: sys::CUarray_format::CU_AD_FORMAT_FLOAT,
        numChannels: 1,
        width: width as usize,
        height: height as usize,
        pitchInBytes: 4 * PITCH,
    };
    sampler.addressMode = [sys::CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP; 3];
    sampler.filterMode = sys::CUfilter_mode::CU_TR_FILTER_MODE_LINEAR;
    let mut texture = 0;
    // SAFETY: `cells` has `height` rows of that pitch, and outlives the texture.
    unsafe { sys::cuTexObjectCreate(&mut texture, &source, &sampler, std::ptr::null()) }
        .result()?;
    Ok(texture)
}

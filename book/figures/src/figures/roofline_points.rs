//! The roofline's numbers: counts from the emulator's profile, and times from a card's record.

use super::matmul;
use anyhow::{ensure, Context, Result};
use book_bench_report::Record;
use book_lab::{Choice, Device};
use chapter_02_vector_add::saxpy::Saxpy;
use chapter_03_julia::{painter::Painter, View};
use chapter_04_dot::reducer::Reducer;
use chapter_05_ray_trace::{scatter, tracer::Tracer};
use chapter_06_texture_heat::{global, Plate};
use chapter_12_matmul::{Method, Shape, VARIANTS};
use cudarc::driver::CudaStream;
use deviceemu::{Checks, Recording};
use std::path::Path;
use std::sync::Arc;

const RECORD: &str = "book/measurements/nvidia-h200.json";
/// The job whose ceiling is the flat part of the roof.
const PRODUCT: &str = "matmul-f32";

/// Where a kernel is on the plot.
pub struct Spot {
    pub name: &'static str,
    /// In FLOP/byte.
    pub intensity: f64,
    /// In TFLOP/s.
    pub speed: f64,
}

/// One card's record, and the emulator on which small parts of its jobs are counted.
pub struct Survey {
    pub record: Record,
    stream: Arc<CudaStream>,
    recording: Recording,
}

impl Survey {
    pub fn start() -> Result<Self> {
        // The chapters' tests check these kernels, and the counts are the same without.
        deviceemu::set_checks(Checks::Off);
        Ok(Self {
            record: Record::read(Path::new(RECORD))?,
            stream: Device::open(Choice::Emu)?.ctx.default_stream(),
            recording: Recording::counts(),
        })
    }

    /// The card's measured ceilings: its memory's in TB/s, and its arithmetic's in TFLOP/s.
    pub fn roof(&self) -> Result<(f64, f64)> {
        let rate = |id: &str| {
            let job = self.record.jobs.iter().find(|job| job.id == id);
            let ceiling = self.record.ceilings.iter().find(|each| each.id == id);
            let (job, ceiling) = job.zip(ceiling).with_context(|| format!("no job `{id}`"))?;
            anyhow::Ok(job.operations.unwrap_or(job.bytes) as f64 / ceiling.timing.ms / 1e9)
        };
        Ok((rate("memory-read")?, rate(PRODUCT)?))
    }

    /// Each of chapter 12's kernels. Every block does the same, so one stands for them all.
    pub fn products(&self) -> Result<Vec<Spot>> {
        let mut spots = Vec::new();
        for variant in VARIANTS {
            let (method, tile) = match variant.how {
                None | Some(Method::Cublas) => continue,
                Some(method @ (Method::Patches | Method::Spills | Method::Tuned)) => (method, 128),
                Some(method) => (method, 32),
            };
            let (m, n, k) = (tile, tile, 4096);
            matmul::launch(&self.stream, method, Shape { m, n, k })?;
            spots.push(self.spot(variant.name, (PRODUCT, variant.name), (k / tile).pow(2))?);
        }
        Ok(spots)
    }

    /// A kernel from each chapter of the first part that computes with floats on one device.
    pub fn first_part(&self) -> Result<Vec<Spot>> {
        const SIDE: u32 = 256;
        const N: usize = (SIDE * SIDE) as usize;
        let (stream, ctx, mut spots) = (&self.stream, self.stream.context(), Vec::new());
        let (x, mut y) = (stream.alloc_zeros::<f32>(N)?, stream.alloc_zeros(N)?);
        let mut pixels = stream.alloc_zeros(N)?;

        Saxpy::new(ctx, true, 256)?.apply(stream, 2.0, &x.as_view(), &mut y.as_view_mut())?;
        spots.push(self.spot("SAXPY", ("saxpy", "saxpy-tuned"), (1 << 28) / N)?);

        // Long enough for the adding up at the end to count for little, as it does in the job.
        let long = stream.alloc_zeros::<f32>(64 * N)?;
        Reducer::dot(ctx, chapter_04_dot::Method::Tuned, 512)?
            .launch(stream, &[long.as_view(), long.as_view()])?;
        spots.push(self.spot("dot", ("dot-large", "tuned"), (1 << 28) / long.len())?);

        let plate = Plate::new(1, SIDE as usize, SIDE as usize);
        global::start(stream, &plate, (16, 16))?.advance(1)?;
        spots.push(self.spot("heat", ("heat", "global"), 64 * 8192 * 8192 / N)?);

        let (spheres, size) = (scatter(1, 20, (4096, 4096)), (SIDE, SIDE));
        let kernel = chapter_05_ray_trace::Kernel::Global;
        Tracer::new(stream, kernel, &spheres, size, (16, 16))?.draw(stream, &mut pixels)?;
        spots.push(self.spot("rays", ("rays-few", "global"), 4096 * 4096 / N)?);

        let mut view = View::CLASSIC;
        (view.width, view.height) = size;
        let kernel = chapter_03_julia::Kernel::Tiles;
        Painter::new(ctx, kernel, None)?.paint(stream, &view, &mut pixels)?;
        spots.push(self.spot("Julia", ("julia", "tiles"), 4096 * 4096 / N)?);
        Ok(spots)
    }

    /// Places the launch that was just queued. The recorded job is `scale` times as large.
    fn spot(&self, name: &'static str, (id, variant): (&str, &str), scale: usize) -> Result<Spot> {
        self.stream.synchronize()?;
        let launches = self.recording.take().launches;
        ensure!(launches.len() == 1, "{name} is not one launch");
        let profile = &launches[0].profile;
        let jobs = self.record.jobs.iter().filter(|job| job.id == id);
        let timing = (jobs.flat_map(|job| &job.variants))
            .find(|timing| timing.name == variant)
            .with_context(|| format!("{RECORD} has no `{variant}` in the job `{id}`"))?;
        let operations = profile.operations() as f64;
        Ok(Spot {
            name,
            intensity: operations / profile.global_bytes() as f64,
            speed: operations * scale as f64 / timing.ms / 1e9,
        })
    }
}

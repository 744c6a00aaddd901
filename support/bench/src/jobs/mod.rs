//! What is timed: a file for each chapter, and a line below for each job.

mod attention;
mod decode;
mod dot;
mod heat;
mod histogram;
mod julia;
mod matmul;
mod memory;
mod picture;
mod rays;
mod scan;
mod tensor_cores;
mod upload;
mod vector_add;
mod zero_copy;

use anyhow::Result;

use crate::bench::Bench;
use crate::nvcc::Source;

pub struct Entry {
    /// The command line takes either of these names.
    pub group: &'static str,
    pub id: &'static str,
    pub run: fn(&mut Bench) -> Result<()>,
    /// What nvcc must build for it.
    pub cub: Option<&'static Source>,
}

const fn job(group: &'static str, id: &'static str, run: fn(&mut Bench) -> Result<()>) -> Entry {
    Entry {
        group,
        id,
        run,
        cub: None,
    }
}

impl Entry {
    const fn beside(mut self, cub: &'static Source) -> Self {
        self.cub = Some(cub);
        self
    }
}

#[rustfmt::skip]
pub static JOBS: &[Entry] = &[
    job("memory", "memory-read", memory::read),
    job("memory", "memory-copy", memory::copy),
    // In the order of the chapters.
    job("vector-add", "add", vector_add::add).beside(&vector_add::CUB),
    job("vector-add", "saxpy", vector_add::saxpy),
    job("julia", "julia", julia::run),
    job("dot", "dot-large", |bench| dot::dot(bench, "dot-large", 28)),
    job("dot", "dot-small", |bench| dot::dot(bench, "dot-small", 24)),
    job("dot", "sum", dot::sum).beside(&dot::CUB),
    job("rays", "rays-few", |bench| rays::run(bench, "rays-few", 20)),
    job("rays", "rays-many", |bench| rays::run(bench, "rays-many", 2000)),
    job("heat", "heat", heat::run),
    job("histogram", "histogram-classic", histogram::classic).beside(&histogram::CUB),
    job("histogram", "histogram-uniform", |bench| histogram::large(bench, "uniform")).beside(&histogram::CUB),
    job("histogram", "histogram-skewed", |bench| histogram::large(bench, "skewed")).beside(&histogram::CUB),
    job("histogram", "histogram-constant", |bench| histogram::large(bench, "constant")).beside(&histogram::CUB),
    job("histogram", "histogram-file", histogram::from_a_file),
    job("upload", "upload", upload::run),
    job("zero-copy", "zero-copy", zero_copy::run),
    job("scan", "scan", scan::scan).beside(&scan::CUB),
    job("scan", "sort", scan::sort).beside(&scan::CUB),
    job("matmul", "matmul-f32", |bench| matmul::run(bench, "matmul-f32", 4096)),
    job("matmul", "matmul-edges", |bench| matmul::run(bench, "matmul-edges", 4001)),
    job("tensor-cores", "matmul-f16", tensor_cores::run),
    job("attention", "softmax", |bench| attention::softmax(bench, "softmax", 65_536, 4096)),
    job("attention", "softmax-wide", |bench| attention::softmax(bench, "softmax-wide", 4096, 50_257)),
    job("attention", "attention", attention::attention),
    job("language-model", "decode", decode::run),
];

#[cfg(test)]
mod tests {
    use super::*;
    use anyhow::Context;
    use book_bench_report::Record;

    #[test]
    fn every_job_runs_and_passes_its_checks_on_the_emulator() -> Result<()> {
        let device = book_lab::Device::open(book_lab::Choice::Emu)?;
        for Entry { id, run, .. } in JOBS {
            let mut bench = Bench::new(&device, Record::new("", "", ""))?;
            run(&mut bench).context(*id)?;
            let Record { jobs, ceilings, .. } = bench.into_record();
            assert_eq!(Vec::from_iter(jobs.iter().map(|job| &job.id)), [id]);
            assert_eq!(ceilings.len(), 1, "{id} needs a ceiling");
        }
        Ok(())
    }

    #[test]
    fn a_wrong_result_is_not_recorded() -> Result<()> {
        let device = book_lab::Device::open(book_lab::Choice::Emu)?;
        let mut bench = Bench::new(&device, Record::new("", "", ""))?;
        bench.job("job", "a job", 0)?;
        let wrong = bench.time(
            "ours",
            &mut [1],
            |_| Ok(()),
            |found| book_lab::same(found, &[2]),
        );
        assert_eq!(wrong.unwrap_err().to_string(), "`ours` is wrong");
        assert_eq!(bench.into_record().jobs[0].variants, []);
        Ok(())
    }
}

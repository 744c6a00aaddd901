//! What is timed: a file, and a line below, for each chapter.

mod histogram;
mod memory;

use anyhow::Result;

use crate::bench::Bench;

/// A name for the command line, and the function that times its jobs.
pub type Group = (&'static str, fn(&mut Bench) -> Result<()>);

pub const GROUPS: &[Group] = &[
    ("memory", memory::run),
    // In the order of the chapters.
    ("histogram", histogram::run),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Record;

    #[test]
    fn every_group_runs_and_passes_its_checks_on_the_emulator() -> Result<()> {
        let device = book_lab::Device::open(book_lab::Choice::Emu)?;
        for (name, run) in GROUPS {
            let mut bench = Bench::new(&device, Record::new("", "", ""))?;
            run(&mut bench)?;
            let Record { jobs, ceilings, .. } = bench.into_record();
            let has_ceiling = |id| ceilings.iter().any(|ceiling| &ceiling.id == id);
            let timed = jobs
                .iter()
                .all(|job| !job.variants.is_empty() || has_ceiling(&job.id));
            assert!(timed && !jobs.is_empty(), "{name} timed nothing");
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

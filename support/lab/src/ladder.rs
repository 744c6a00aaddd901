//! The loop that every chapter runs: take the reference, then time, check and report each variant.

use anyhow::Result;

use crate::{describe, time_cpu, Report, Time, Variant};

/// The variants to run, and the report that they go into.
///
/// `How` is whatever the chapter needs to run one variant: an enum, a kernel's name, a function.
/// The chapter gives [`climb`](Self::climb) three functions, and keeps all of its CUDA in them.
/// Chapter 3's `main.rs` is a short example.
#[derive(Debug)]
#[must_use = "nothing runs until `climb` is called"]
pub struct Ladder<'a, How> {
    report: &'a mut Report,
    /// `None` stands for the reference's own row.
    variants: Vec<Variant<Option<How>>>,
    bytes: Option<u64>,
    operations: Option<u64>,
}

/// What came of a [`Ladder`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Answers<Expected, Found> {
    /// The reference's answer.
    pub expected: Expected,
    /// The answer of the last variant that ran, right or wrong, unless only the reference did.
    pub last: Option<Found>,
}

impl<T> Answers<T, T> {
    /// The answer to show: the last variant's, or else the reference's.
    pub fn last_or_expected(self) -> T {
        self.last.unwrap_or(self.expected)
    }
}

impl<'a, How: Copy + 'static> Ladder<'a, How> {
    /// A ladder in which a variant whose `how` is `None` is the reference, and gets its time.
    pub fn new<'v>(
        report: &'a mut Report,
        variants: impl IntoIterator<Item = &'v Variant<Option<How>>>,
    ) -> Self {
        let copy = |variant: &Variant<Option<How>>| variant.with(variant.how);
        Self {
            report,
            variants: variants.into_iter().map(copy).collect(),
            bytes: None,
            operations: None,
        }
    }

    /// A ladder in which every variant uses the device, and the reference has no row.
    pub fn without_cpu<'v>(
        report: &'a mut Report,
        variants: impl IntoIterator<Item = &'v Variant<How>>,
    ) -> Self {
        let copy = |variant: &Variant<How>| variant.with(Some(variant.how));
        Self {
            report,
            variants: variants.into_iter().map(copy).collect(),
            bytes: None,
            operations: None,
        }
    }

    /// Says how many bytes the job moves, so that each row can give its rate.
    pub fn bytes(mut self, bytes: u64) -> Self {
        self.bytes = Some(bytes);
        self
    }

    /// Says how many floating-point operations the job takes, so that each row can give their rate.
    pub fn operations(mut self, operations: u64) -> Self {
        self.operations = Some(operations);
        self
    }

    /// Keeps the variants for which `can_run` succeeds, and lists the others as not run, with its
    /// error as the reason. It fails if `--variant` named one of those, before any work is done.
    pub fn only_if(mut self, can_run: impl Fn(&Variant<How>) -> Result<()>) -> Result<Self> {
        for variant in std::mem::take(&mut self.variants) {
            match variant.how.map(|how| can_run(&variant.with(how))) {
                Some(Err(reason)) => self.report.not_run(variant.name, describe(&reason))?,
                _ => self.variants.push(variant),
            }
        }
        Ok(self)
    }

    /// Takes the reference, and then runs, checks and reports each variant in turn.
    ///
    /// - `reference` works the answer out on the CPU. It is called once, and timed.
    /// - `run` does the job in one variant's way, and returns its answer and its time. An error
    ///   from it ends the climb.
    /// - `check` compares that answer with the reference's. An error from it marks the variant as
    ///   wrong and lets the others go on, and [`Report::finish`] then fails.
    pub fn climb<Expected, Found>(
        self,
        reference: impl FnOnce() -> Expected,
        run: impl FnMut(How) -> Result<(Found, Time)>,
        check: impl Fn(How, &Found, &Expected) -> Result<()>,
    ) -> Result<Answers<Expected, Found>> {
        self.climb_against(time_cpu(reference), run, check)
    }

    /// Like [`climb`](Self::climb), for a reference that the chapter has taken and timed itself.
    pub fn climb_against<Expected, Found>(
        self,
        (expected, cpu_time): (Expected, Time),
        mut run: impl FnMut(How) -> Result<(Found, Time)>,
        check: impl Fn(How, &Found, &Expected) -> Result<()>,
    ) -> Result<Answers<Expected, Found>> {
        let mut last = None;
        for variant in self.variants {
            let (time, verdict) = match variant.how {
                None => (cpu_time, Ok(())),
                Some(how) => {
                    // An answer may fill much of the memory, so let the last one go first.
                    drop(last.take());
                    let (found, time) = run(how)?;
                    (time, check(how, last.insert(found), &expected))
                }
            };
            let row = self.report.ran(variant.name, time, verdict);
            (row.bytes, row.operations) = (self.bytes, self.operations);
        }
        Ok(Answers { expected, last })
    }
}

#[cfg(test)]
mod tests {
    use anyhow::{bail, ensure};

    use super::*;
    use crate::{json, testing, Cli};

    /// Each variant's `how` is the answer that it gives.
    const VARIANTS: &[Variant<Option<u32>>] = &[
        Variant::new("cpu", "", None),
        Variant::new("wrong", "", Some(41)),
        Variant::new("right", "", Some(42)),
    ];

    fn start(variant: &str) -> (Report, Vec<&'static Variant<Option<u32>>>) {
        let cli = Cli::new("test", "").variants(VARIANTS);
        let args = cli.parse_from(["test", "--json", "--variant", variant]);
        let report = Report::new(&args, testing::device()).unwrap();
        (report, args.ladder(VARIANTS))
    }

    fn run(how: u32) -> Result<(u32, Time)> {
        let (ms, emulated) = (how.into(), false);
        Ok((how, Time { ms, emulated }))
    }

    fn check(_: u32, found: &u32, expected: &u32) -> Result<()> {
        ensure!(found == expected, "it gave {found}");
        Ok(())
    }

    fn only_even(variant: &Variant<u32>) -> Result<()> {
        ensure!(variant.how.is_multiple_of(2), "it is odd");
        Ok(())
    }

    #[test]
    fn a_wrong_variant_fails_the_report_and_does_not_stop_the_next() {
        let (mut report, variants) = start("all");
        let ladder = Ladder::new(&mut report, variants).bytes(84_000_000);
        let answers = ladder.climb_against(run(42).unwrap(), run, check).unwrap();
        assert_eq!((answers.expected, answers.last), (42, Some(42)));
        let runs = json!([
            { "variant": "cpu", "ms": 42.0, "verified": true, "gb_per_s": 2.0 },
            { "variant": "wrong", "ms": 41.0, "verified": false, "gb_per_s": 84e6 / 41.0 / 1e6 },
            { "variant": "right", "ms": 42.0, "verified": true, "gb_per_s": 2.0 },
        ]);
        assert_eq!(report.to_json()["runs"], runs);
        let error = report.finish().unwrap_err();
        assert_eq!(error.to_string(), "`wrong` is wrong: it gave 41");
    }

    #[test]
    fn operations_give_a_rate_of_their_own() {
        let (mut report, variants) = start("right");
        let ladder = Ladder::new(&mut report, variants).operations(126_000_000);
        ladder.climb(|| 42, run, check).unwrap();
        let run = json!({ "variant": "right", "ms": 42.0, "verified": true, "gflop_per_s": 3.0 });
        assert_eq!(report.to_json()["runs"][0], run);
    }

    #[test]
    fn the_answer_shown_is_the_last_variants_even_if_it_is_wrong() {
        for (variant, last, shown) in [("cpu", None, 42), ("wrong", Some(41), 41)] {
            let (mut report, variants) = start(variant);
            let ladder = Ladder::new(&mut report, variants);
            let answers = ladder.climb(|| 42, run, check).unwrap();
            assert_eq!((answers.last, answers.last_or_expected()), (last, shown));
            assert_eq!(testing::variants(&report.to_json()), [variant]);
        }
    }

    #[test]
    fn a_variant_that_cannot_run_is_listed_and_the_reference_is_not_asked() {
        let (mut report, variants) = start("all");
        let ladder = Ladder::new(&mut report, variants).only_if(only_even);
        ladder.unwrap().climb(|| 42, run, check).unwrap();
        let json = report.to_json();
        assert_eq!(testing::variants(&json), ["cpu", "right"]);
        let listed = json!([{ "variant": "wrong", "reason": "it is odd" }]);
        assert_eq!(json["not_run"], listed);
    }

    #[test]
    fn naming_a_variant_that_cannot_run_is_an_error() {
        let (mut report, variants) = start("wrong");
        let ladder = Ladder::new(&mut report, variants).only_if(only_even);
        let error = ladder.unwrap_err();
        assert_eq!(error.to_string(), "cannot run `wrong`: it is odd");
    }

    #[test]
    fn an_error_in_a_run_ends_the_climb() {
        let (mut report, variants) = start("all");
        let fault = |_| bail!("a fault");
        let climbed = Ladder::new(&mut report, variants).climb(|| 42, fault, check);
        assert_eq!(climbed.unwrap_err().to_string(), "a fault");
        assert_eq!(testing::variants(&report.to_json()), ["cpu"]);
    }

    #[test]
    fn without_a_cpu_row_every_variant_is_still_checked() {
        let (mut report, _) = start("all");
        let variants = [Variant::new("only", "", 41)];
        let ladder = Ladder::without_cpu(&mut report, &variants);
        ladder.climb(|| 42, run, check).unwrap();
        let runs = json!([{ "variant": "only", "ms": 41.0, "verified": false }]);
        assert_eq!(report.to_json()["runs"], runs);
    }
}

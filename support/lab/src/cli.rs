//! The command line that the chapters share.

use std::path::{Path, PathBuf};

use anyhow::{ensure, Result};
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{value_parser, Arg, ArgAction, ArgMatches, Command};

use crate::{out, units, Choice, Device, Variant};

const ALL: &str = "all";
const DEFAULT_SEED: u64 = 1;

/// A chapter's command line: `--device`, `--json` and `--profile`, and then only the flags that it
/// asks for.
#[derive(Debug)]
#[must_use]
pub struct Cli(Command);

impl Cli {
    /// Starts the command line of the program `name`.
    pub fn new(name: &'static str, about: &'static str) -> Self {
        let devices = [
            PossibleValue::new("auto").help("a working GPU, or else the emulator"),
            PossibleValue::new("gpu").help("a GPU, or an error that says why not"),
            PossibleValue::new("emu").help("the emulator"),
        ];
        let device = option("device", "DEVICE", "Where kernels run")
            .value_parser(devices)
            .default_value("auto");
        Self(
            Command::new(name)
                .about(about)
                .version(env!("CARGO_PKG_VERSION")),
        )
        .arg(device)
        .switch("json", "Print one JSON object and nothing else")
        .switch(
            "profile",
            "Run on the emulator, and count what each line of each kernel does",
        )
    }

    /// Offers `--variant NAME|all`.
    pub fn variants<T>(self, variants: &[Variant<T>]) -> Self {
        self.variants_of_both::<T, ()>(variants, &[])
    }

    /// The same, for a chapter with two ladders. A name that is in both is listed once.
    pub fn variants_of_both<T, U>(self, first: &[Variant<T>], second: &[Variant<U>]) -> Self {
        let is_new = |other: &&Variant<U>| first.iter().all(|variant| variant.name != other.name);
        let names = (first.iter().map(listed))
            .chain(second.iter().filter(is_new).map(listed))
            .chain([PossibleValue::new(ALL).help("the whole ladder")]);
        let help = "Which way to do the job [default: all]";
        self.arg(option("variant", "NAME", help).value_parser(PossibleValuesParser::new(names)))
    }

    /// Offers `--size N`, a count such as `33K`.
    pub fn size(self, help: &'static str) -> Self {
        self.arg(number("size", help).value_parser(units::parse_count))
    }

    /// Offers `--size N|WxH`, for a picture.
    pub fn dimensions(self, help: &'static str) -> Self {
        let size = number("size", help).value_name("N|WxH");
        self.arg(size.value_parser(units::parse_dimensions))
    }

    /// Offers `--block N`, from 1 to 1024.
    pub fn block(self, help: &'static str) -> Self {
        let threads = |text: &str| match text.parse::<u32>() {
            Ok(threads @ 1..=1024) => Ok(threads),
            _ => Err("a block holds from 1 to 1024 threads"),
        };
        self.arg(number("block", help).value_parser(threads))
    }

    /// Offers `--seed N`.
    pub fn seed(self) -> Self {
        let seed = number(
            "seed",
            format!("Seed of the random data [default: {DEFAULT_SEED}]"),
        );
        self.arg(seed.value_parser(value_parser!(u64)))
    }

    /// Offers `--seed N`, in a chapter whose inputs are random only when it is given.
    pub fn optional_seed(self) -> Self {
        let help = "Use random inputs, from this seed";
        self.seed().adjust("seed", |seed| seed.help(help))
    }

    /// Offers `--out FILE`.
    pub fn out(self, help: &'static str) -> Self {
        self.arg(option("out", "FILE", help).value_parser(value_parser!(PathBuf)))
    }

    /// Offers an optional input file. Giving one excludes `--size` and `--seed`, and changes
    /// the default of `--variant`, so offer those first.
    pub fn input(self, name: &'static str, help: &'static str) -> Self {
        let offered = |id: &&str| self.0.get_arguments().any(|arg| arg.get_id() == id);
        let excluded: Vec<_> = ["size", "seed"].into_iter().filter(offered).collect();
        let input = Arg::new(name)
            .help(help)
            .value_parser(value_parser!(PathBuf));
        let which = "Which way to do the job [default: all; with an input file, the fastest]";
        self.arg(input.conflicts_with_all(excluded))
            .adjust("variant", |variant| variant.help(which))
    }

    /// Offers two optional input files, `A` and `B`, which come together.
    pub fn input_pair(self, help: &'static str) -> Self {
        self.input("A", help)
            .input("B", "A second file, of the same shape")
            .adjust("A", |first| first.requires("B"))
    }

    /// Offers a flag of the chapter's own that takes no value.
    pub fn switch(self, name: &'static str, help: &'static str) -> Self {
        self.arg(
            Arg::new(name)
                .long(name)
                .help(help)
                .action(ArgAction::SetTrue),
        )
    }

    /// Offers a switch that runs a side lesson, and names the arguments that cannot go with it.
    pub fn lesson(self, name: &'static str, help: &'static str, excludes: &[&'static str]) -> Self {
        self.switch(name, help)
            .adjust(name, |switch| switch.conflicts_with_all(excludes))
    }

    /// Offers any other argument of the chapter's own, such as an [`option`] or a [`number`].
    pub fn arg(self, arg: Arg) -> Self {
        Self(self.0.arg(arg))
    }

    /// Changes an argument that is already offered: to give `--out` a default, say.
    pub fn adjust(self, name: &'static str, change: impl FnOnce(Arg) -> Arg) -> Self {
        Self(self.0.mut_args({
            let mut change = Some(change);
            move |arg| match change.take_if(|_| arg.get_id() == name) {
                Some(change) => change(arg),
                None => arg,
            }
        }))
    }

    /// Reads the process's arguments. It exits on `--help` or a mistake, and fails if `--out`
    /// cannot be written, before any work is done.
    pub fn parse(self) -> Result<Args> {
        let args = Args(self.0.get_matches());
        if let Some(path) = args.out() {
            out::check_writable(path)?;
        }
        Ok(args)
    }

    #[cfg(test)]
    pub(crate) fn parse_from<const N: usize>(self, words: [&str; N]) -> Args {
        Args(self.0.get_matches_from(words))
    }
}

/// A variant, as `--help` lists it.
fn listed<T>(variant: &Variant<T>) -> PossibleValue {
    let aside = if variant.in_ladder {
        ""
    } else {
        " (only when named)"
    };
    PossibleValue::new(variant.name).help(format!("{}{aside}", variant.idea))
}

/// The flag `--name VALUE`, for [`Cli::arg`]. `value` is what `--help` calls its value.
pub fn option(name: &'static str, value: &'static str, help: impl Into<String>) -> Arg {
    Arg::new(name)
        .long(name)
        .value_name(value)
        .help(help.into())
}

/// The flag `--name N`, for [`Cli::arg`].
pub fn number(name: &'static str, help: impl Into<String>) -> Arg {
    // `--size -1` is a bad size, and should not be taken for an unknown flag.
    option(name, "N", help).allow_negative_numbers(true)
}

/// What the user asked for.
#[derive(Debug)]
pub struct Args(ArgMatches);

impl Args {
    /// Opens the device that `--device` names, or the emulator for `--profile`.
    pub fn open_device(&self) -> Result<Device> {
        let choice = self
            .get::<String>("device")
            .map_or(Ok(Choice::Auto), |name| name.parse())?;
        if !self.switch("profile") {
            return Device::open(choice);
        }
        ensure!(
            choice != Choice::Gpu,
            "--profile counts on the emulator, so leave out `--device gpu`; \
             to profile a GPU, run the program under Nsight Compute (`ncu`)"
        );
        deviceemu::set_profile(true);
        Device::open(Choice::Emu)
    }

    /// The variants to run: by default, the whole ladder.
    pub fn ladder<'a, T>(&self, variants: &'a [Variant<T>]) -> Vec<&'a Variant<T>> {
        let wanted = |variant: &&Variant<T>| match self.named_variant() {
            Some(name) => variant.name == name,
            None => variant.in_ladder,
        };
        variants.iter().filter(wanted).collect()
    }

    /// The variants to run on an input file: by default, the last of the ladder alone.
    pub fn fastest<'a, T>(&self, variants: &'a [Variant<T>]) -> Vec<&'a Variant<T>> {
        let mut ladder = self.ladder(variants);
        match self.get::<String>("variant") {
            Some(_) => ladder,
            None => ladder.pop().into_iter().collect(),
        }
    }

    /// The variant that `--variant` names, unless that is `all`.
    pub fn named_variant(&self) -> Option<&str> {
        self.get::<String>("variant")
            .map(String::as_str)
            .filter(|name| *name != ALL)
    }

    /// `--size`, as offered by [`Cli::size`].
    pub fn size(&self) -> Option<usize> {
        self.get("size").copied()
    }

    /// `--size`, as offered by [`Cli::dimensions`]: the width, then the height.
    pub fn dimensions(&self) -> Option<(u32, u32)> {
        self.get("size").copied()
    }

    /// `--block`
    pub fn block(&self) -> Option<u32> {
        self.get("block").copied()
    }

    /// `--seed`, or its default.
    pub fn seed(&self) -> u64 {
        self.optional_seed().unwrap_or(DEFAULT_SEED)
    }

    /// `--seed`, if it was given.
    pub fn optional_seed(&self) -> Option<u64> {
        self.get("seed").copied()
    }

    /// `--out`
    pub fn out(&self) -> Option<&Path> {
        self.input("out")
    }

    /// The path given for an input that [`Cli::input`] offered.
    pub fn input(&self, name: &str) -> Option<&Path> {
        self.get::<PathBuf>(name).map(PathBuf::as_path)
    }

    /// The paths given for the inputs that [`Cli::input_pair`] offered.
    pub fn input_pair(&self) -> Option<(&Path, &Path)> {
        self.input("A").zip(self.input("B"))
    }

    /// Whether a flag that [`Cli::switch`] or [`Cli::lesson`] offered was given.
    pub fn switch(&self, name: &str) -> bool {
        self.0.get_flag(name)
    }

    /// The value of an argument that [`Cli::arg`] offered. `T` is what its parser returns.
    pub fn get<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Option<&T> {
        self.0.try_contains_id(name).ok()?;
        self.0.get_one(name)
    }

    /// The same, or `default` if the argument was not given.
    pub fn get_or<T: Clone + Send + Sync + 'static>(&self, name: &str, default: T) -> T {
        self.get(name).cloned().unwrap_or(default)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn help_speaks_of_an_input_file_only_where_there_is_one() {
        let cli = || Cli::new("name", "about").variants(&[Variant::new("one", "idea", ())]);
        let speaks = |mut cli: Cli| cli.0.render_help().to_string().contains("the fastest");
        assert!(!speaks(cli()));
        assert!(speaks(cli().input("FILE", "A file")));
        assert!(speaks(cli().input_pair("A file")));
    }
}

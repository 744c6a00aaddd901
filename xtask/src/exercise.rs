//! `cargo xtask exercise`: starts the checker.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{bail, ensure, Result};
use book_checker::mark::{self, Format};
use book_checker::{catalogue, own, verify, Session, Work};
use book_repo::Repo;
use clap::{value_parser, Arg, ArgAction, ArgGroup, ArgMatches, Command, Id};

use crate::cli::flag;

pub fn command() -> Command {
    let name = Arg::new("NAME").action(ArgAction::Append).help(
        "One of the book's exercises, or the folder of a teacher's own.\n\
         With no flag, check your answer, making your copy of the starter first if need be.\n\
         With no name and no flag, list the exercises and your progress",
    );
    let actions = [
        flag("hint", "Show the next hint"),
        flag("watch", "Check again whenever you save, until Ctrl-C"),
        flag("reset", "Start again, keeping your attempt in old/"),
        flag(
            "all",
            "Check every answer, and change nothing in the folder",
        ),
        folder("mark", "CLASS")
            .help("Mark each folder in CLASS as one student, on the named exercises or on all"),
        flag(
            "verify",
            "Prove that solutions pass, and that starters and wrong answers fail",
        ),
        folder("hand-out", "FOLDER")
            .help("Copy your own exercise into FOLDER, without the reference kernel's source"),
    ];
    let formats = [
        flag("csv", "With --mark: print only CSV"),
        flag("json", "With --mark: print only JSON").conflicts_with("csv"),
    ];
    let seed = Arg::new("seed")
        .long("seed")
        .value_name("N")
        .help("With any check: use these random inputs, and not fresh ones")
        .value_parser(seed)
        .allow_hyphen_values(true)
        .overrides_with("seed");
    Command::new("exercise")
        .about("List the exercises, check one, or mark a class's answers")
        .arg(name)
        .group(ArgGroup::new("action"))
        .args(actions.map(|action| action.group("action")))
        .args(formats)
        .arg(seed)
        .after_help(
            "Your answers are in book/exercises/work/, or in the folder that BOOK_WORK names.\n\
             For teachers: book/src/teaching/index.md",
        )
}

fn folder(flag: &'static str, name: &'static str) -> Arg {
    let flag = Arg::new(flag).long(flag).value_name(name);
    flag.value_parser(value_parser!(PathBuf))
}

fn seed(text: &str) -> Result<u64, &'static str> {
    (text.parse()).map_err(|_| "--seed takes a whole number, such as 12345")
}

fn format_of(args: &ArgMatches) -> Format {
    match (args.get_flag("csv"), args.get_flag("json")) {
        (true, _) => Format::Csv,
        (_, true) => Format::Json,
        _ => Format::Table,
    }
}

pub fn run(repo: &Repo, args: &ArgMatches) -> Result<ExitCode> {
    let (exercises, work) = (&catalogue::all(repo)?, &Work::locate(repo));
    let names = Vec::from_iter(args.get_many("NAME").into_iter().flatten().cloned());
    let chosen = catalogue::choose(repo, &names)?;
    let (seed, format) = (args.get_one("seed").copied(), format_of(args));
    if let Some(class) = args.get_one::<PathBuf>("mark") {
        let chosen = if names.is_empty() { exercises } else { &chosen };
        return mark::class(repo, class, chosen, seed, format).map(|()| ExitCode::SUCCESS);
    }
    ensure!(
        format == Format::Table,
        "--csv and --json go with --mark CLASS"
    );
    ensure!(
        names.len() <= 1,
        "name one exercise: only --mark takes several"
    );
    let session = Session {
        repo,
        exercises,
        work,
        seed,
    };
    let mut passed = true;
    match (chosen.first(), args.get_one("action").map(Id::as_str)) {
        (Some(exercise), Some("verify")) if exercise.is_own() => own::verify(repo, exercise, seed)?,
        (only, Some("verify")) => verify::run(repo, exercises, only, seed)?,
        (None, None) => session.list()?,
        (None, Some("all")) => passed = mark::all(repo, exercises, work, seed)?,
        (None, Some(flag)) => bail!("name an exercise: cargo xtask exercise NAME --{flag}"),
        (Some(exercise), None) => passed = session.check(exercise)?,
        (Some(exercise), Some("hint")) => session.hint(exercise)?,
        (Some(exercise), Some("watch")) => session.watch(exercise)?,
        (Some(exercise), Some("reset")) => session.reset(exercise)?,
        (Some(exercise), Some(flag @ "hand-out")) => {
            let folder: &PathBuf = args.get_one(flag).expect("clap saw it");
            own::hand_out(repo, exercise, folder, seed)?;
        }
        (Some(_), Some(flag)) => bail!("--{flag} takes no name"),
    }
    Ok(ExitCode::from(u8::from(!passed)))
}

//! `DEVICEEMU_PROFILE`: each kernel's source with its counts beside it, as the process ends.

use super::at_exit::at_exit;
use super::console::say;
use deviceemu_core::profile::{Cost, Profile, Runs, Space, Traffic};
use deviceemu_core::{AccessKind, Launch, SourceLine};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// One kernel's launches so far.
#[derive(Default)]
struct Totals {
    name: String,
    launches: u64,
    unfinished: u64,
    threads: u128,
    profile: Profile,
    /// Each line's code.
    code: BTreeMap<SourceLine, String>,
}

/// In the order of their first launches. The driver's own lock will not do, since another thread
/// may be running a kernel under it when the process ends.
fn kernels() -> MutexGuard<'static, Vec<Totals>> {
    static KERNELS: Mutex<Vec<Totals>> = Mutex::new(Vec::new());
    KERNELS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn add(launch: &Launch, profile: &Profile, completed: bool) {
    let (name, shape) = (launch.kernel().name(), launch.shape());
    let mut kernels = kernels();
    let index = kernels
        .iter()
        .position(|kernel| kernel.name == name)
        .unwrap_or_else(|| {
            kernels.push(Totals {
                name: name.into(),
                ..Totals::default()
            });
            kernels.len() - 1
        });
    let totals = &mut kernels[index];
    totals.launches += 1;
    totals.unfinished += u64::from(!completed);
    totals.threads += u128::from(shape.blocks()) * u128::from(shape.threads());

    let mut files = BTreeMap::new();
    for line in profile
        .lines
        .keys()
        .filter(|&line| *line != SourceLine::NONE)
    {
        totals.code.entry(line.clone()).or_insert_with(|| {
            let text: &Vec<String> = files.entry(&line.file).or_insert_with(|| {
                let text = launch.kernel().text(line.file.as_deref());
                text.unwrap_or_default().lines().map(printable).collect()
            });
            text.get(line.number as usize - 1)
                .cloned()
                .unwrap_or_default()
        });
    }
    totals.profile.merge(profile);
}

/// Source text must not steer the terminal.
fn printable(line: &str) -> String {
    line.trim_end()
        .replace('\t', "    ")
        .replace(char::is_control, "\u{FFFD}")
}

pub fn print_at_exit() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| at_exit(|| say(&render(&kernels()))));
}

fn render(kernels: &[Totals]) -> String {
    if kernels.is_empty() {
        return "\nprofile: no kernel ran\n".into();
    }
    kernels.iter().map(Totals::render).collect()
}

impl Totals {
    fn render(&self) -> String {
        let mut all = Runs::default();
        self.profile
            .lines
            .values()
            .for_each(|line| all += line.instructions);
        let mut text = format!(
            "\nprofile of `{}`: {}, {}, {} of 32 lanes active\n",
            printable(&self.name),
            counted(self.launches, "launch", "launches"),
            counted(self.threads, "thread", "threads"),
            mean(all.lanes, all.warps),
        );
        if self.unfinished > 0 {
            text += &format!(
                "{} stopped early, so these counts are partial\n",
                counted(self.unfinished, "launch", "launches")
            );
        }

        let code = self.code.values().filter(|code| !code.is_empty());
        let margin = code
            .map(|code| code.len() - code.trim_start_matches(' ').len())
            .min()
            .unwrap_or(0);
        let width = self
            .profile
            .lines
            .values()
            .map(|line| grouped(line.instructions.warps).len())
            .fold(12, usize::max);
        let (unplaced, placed): (Vec<_>, Vec<_>) = self
            .profile
            .lines
            .iter()
            .partition(|(place, _)| **place == SourceLine::NONE);
        let mut file = None;
        for (place, line) in placed.into_iter().chain(unplaced) {
            let code = self
                .code
                .get(place)
                .map(|code| code.get(margin..).unwrap_or_default());
            if code.is_some() && file.replace(&place.file) != Some(&place.file) {
                let name = place.file.as_deref().map_or(
                    "PTX (compile with `-lineinfo` to see the source)".into(),
                    printable,
                );
                text += &format!(" line  {:>width$}  lanes  {name}\n", "instructions");
            }
            let number = code.map_or("-".into(), |_| place.number.to_string());
            let (Runs { warps, lanes }, code) = (
                line.instructions,
                code.unwrap_or("(in the toolkit's headers)"),
            );
            let row = format!(
                "{number:>5}  {:>width$}  {:>5}  {code}",
                grouped(warps),
                mean(lanes, warps)
            );
            text += row.trim_end();
            text.push('\n');
            let indent = width + 16 + code.len() - code.trim_start().len();
            for (&traffic, &cost) in &line.accesses {
                text += &format!("{:indent$}= {}\n", "", describe(traffic, cost));
            }
        }
        text + &intensity(&self.profile)
    }
}

/// Such as `total: 512 FLOP, 6,144 bytes of global memory, 0.083 FLOP/byte`.
fn intensity(profile: &Profile) -> String {
    let (operations, bytes) = (profile.operations(), profile.global_bytes());
    let ratio = match operations as f64 / bytes as f64 {
        ratio if !ratio.is_normal() => String::new(),
        ratio @ ..1.0 => format!(", {ratio:.3} FLOP/byte"),
        ratio => format!(", {ratio:.1} FLOP/byte"),
    };
    let [operations, bytes] = [operations, bytes].map(grouped);
    format!("total: {operations} FLOP, {bytes} bytes of global memory{ratio}\n")
}

/// Such as `global load: 64 requests, each 8.0 sectors (4.0 would do)`.
fn describe(traffic: Traffic, cost: Cost) -> String {
    let ([space, action], each) = (traffic.names(), |total| mean(total, cost.requests));
    let (sectors, fewest) = (each(cost.sectors), each(cost.fewest_sectors));
    let mut parts = Vec::from_iter(match traffic.space {
        Space::Global if sectors == fewest => Some(format!("{sectors} sectors")),
        Space::Global => Some(format!("{sectors} sectors ({fewest} would do)")),
        Space::Shared => Some(format!("{} bank conflicts", each(cost.conflicts))),
        Space::Constant => Some(format!("{} addresses", each(cost.passes))),
        Space::Local | Space::Texture => None,
    });
    parts.extend(
        (traffic.kind == AccessKind::Atomic)
            .then(|| format!("{} collisions", each(cost.collisions))),
    );
    let requests = counted(cost.requests, "request", "requests");
    match parts.is_empty() {
        true => format!("{space} {action}: {requests}"),
        false => format!("{space} {action}: {requests}, each {}", parts.join(" and ")),
    }
}

/// To one decimal place, but never rounded to nothing.
fn mean(total: u64, count: u64) -> String {
    match total as f64 / count.max(1) as f64 {
        mean if total > 0 && mean < 0.05 => "<0.1".into(),
        mean => format!("{mean:.1}"),
    }
}

fn grouped(number: impl Into<u128>) -> String {
    match number.into() {
        number @ ..1000 => number.to_string(),
        number => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

fn counted(number: impl Into<u128>, one: &str, many: &str) -> String {
    let number = number.into();
    format!(
        "{} {}",
        grouped(number),
        if number == 1 { one } else { many }
    )
}

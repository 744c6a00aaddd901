//! Records as Markdown.

use crate::plot;
use crate::record::{Job, Record, Timing};
use anyhow::{ensure, Result};
use book_svg::escape;
use std::collections::BTreeMap;

/// The jobs of the README's headline: one for each kernel that has a library as its peer.
const HEADLINE: &[&str] = &[
    "add",
    "saxpy",
    "dot-large",
    "sum",
    "histogram-uniform",
    "scan",
    "sort",
    "matmul-f32",
    "matmul-f16",
    "softmax",
    "attention",
    "decode",
];

/// `ID.md` for each job, with a table and a plot for each card that ran it; and `method.md`.
pub fn pages(records: &[Record]) -> Result<BTreeMap<String, String>> {
    let mut pages = BTreeMap::<String, String>::new();
    let mut add = |name: &str, text: String| {
        let page = pages.entry(format!("{name}.md")).or_default();
        if !page.contains(&text) {
            *page += if page.is_empty() { "" } else { "\n" };
            *page += &text;
        }
    };
    for record in records {
        add("method", escape(&record.method) + "\n");
        for job in &record.jobs {
            let plain = job
                .id
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '-');
            ensure!(
                plain,
                "`{}`: a job's id has only letters, digits and `-`",
                job.id
            );
            add(&job.id, table(record, job));
        }
    }
    Ok(pages)
}

fn table(record: &Record, job: &Job) -> String {
    let ceiling = record.ceilings.iter().find(|ceiling| ceiling.id == job.id);
    let ceiling = ceiling.map(|ceiling| &ceiling.timing);
    let comparison = record
        .comparisons
        .iter()
        .find(|comparison| comparison.id == job.id);

    type Column<'a> = (String, Box<dyn Fn(&Timing) -> String + 'a>);
    let spread = |row: &Timing| format!("{} to {}", figure(row.min_ms), figure(row.max_ms));
    let mut columns: Vec<Column> = vec![
        ("ms".into(), Box::new(|row| figure(row.ms))),
        ("spread".into(), Box::new(spread)),
    ];
    if let Some(operations) = job.operations {
        let rate = move |row: &Timing| figure(operations as f64 / row.ms / 1e9);
        columns.push(("TFLOP/s".into(), Box::new(rate)));
    } else if job.bytes > 0 {
        let rate = |row: &Timing| figure(job.bytes as f64 / row.ms / 1e6);
        columns.push(("GB/s".into(), Box::new(rate)));
    }
    if let Some(peer) = comparison {
        let ratio = |row: &Timing| format!("{}×", figure(peer.peer_ms / row.ms));
        columns.push((format!("against {}", escape(&peer.peer)), Box::new(ratio)));
    }
    if let Some(ceiling) = ceiling {
        let share = |row: &Timing| {
            let share = ceiling.ms / row.ms;
            let decimals = usize::from(share < 0.0995) + usize::from(share < 0.00995);
            format!("{:.decimals$}%", 100.0 * share)
        };
        columns.push(("of the ceiling".into(), Box::new(share)));
    }

    let [title, card, driver] = [&job.title, &record.card, &job.driver].map(|text| escape(text));
    let mut text = format!("*{title}. {card}, driver {driver}.*\n\n| |");
    text.extend(columns.iter().map(|(heading, _)| format!(" {heading} |")));
    text += &format!("\n|---|{}\n", "--:|".repeat(columns.len()));
    for row in job.variants.iter().chain(ceiling) {
        text += &format!("| {} |", escape(&row.name));
        text.extend(columns.iter().map(|(_, cell)| format!(" {} |", cell(row))));
        text.push('\n');
    }
    if let Some(ceiling) = ceiling.filter(|_| !job.variants.is_empty()) {
        text += &format!("\n{}", plot::html(job, ceiling, comparison));
    }
    text
}

/// The main comparisons of every card.
pub fn headline(records: &[Record]) -> String {
    let mut text = String::new();
    for record in records {
        let find = |id| record.comparisons.iter().find(|row| row.id == id);
        let rows: Vec<_> = HEADLINE.iter().copied().filter_map(find).collect();
        if rows.is_empty() {
            continue;
        }
        text += &format!("On an {}, by `cargo xtask bench` ", escape(&record.card));
        text += &format!(
            "([method and record](book/measurements/{})):\n\n",
            record.file_name()
        );
        text += "| job | ours, ms | peer | peer, ms | times as fast |\n|---|--:|---|--:|--:|\n";
        for row in rows {
            let job = record.jobs.iter().find(|job| job.id == row.id);
            let title = escape(job.map_or(&row.id, |job| &job.title));
            let [ours, peer, ratio] =
                [row.ours_ms, row.peer_ms, row.peer_ms / row.ours_ms].map(figure);
            text += &format!(
                "| {title} | {ours} | {} | {peer} | {ratio} |\n",
                escape(&row.peer)
            );
        }
        text.push('\n');
    }
    text
}

/// At least three significant digits, and no exponent.
fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn record(id: &str, ours_ms: f64) -> Record {
        let timing = |name, ms| json!({ "id": id, "name": name, "ms": ms, "min_ms": 1, "max_ms": 9, "runs": 3 });
        let variants = [timing("tuned", ours_ms), timing("CUB", 3.0)];
        let record = json!({
            "format": 1, "card": "NVIDIA <X>|1", "driver": "580", "method": "Carefully.",
            "comparisons": [{ "id": id, "ours": "tuned", "ours_ms": ours_ms, "peer": "CUB", "peer_ms": 3 }],
            "ceilings": [timing("reading alone", 1.0)],
            "jobs": [{ "id": id, "title": id, "driver": "580", "bytes": 8_000_000, "variants": variants }],
        });
        serde_json::from_value(record).unwrap()
    }

    #[test]
    fn a_table_gives_the_rate_the_ratio_and_the_share_of_the_ceiling() {
        let page = &pages(&[record("a", 2.0)]).unwrap()["a.md"];
        assert!(
            page.contains("| tuned | 2.00 | 1.00 to 9.00 | 4.00 | 1.50× | 50% "),
            "{page}"
        );
        assert!(
            page.starts_with("*a. NVIDIA &#60;X&#62;&#124;1, driver 580.*"),
            "{page}"
        );
    }

    #[test]
    fn a_plot_follows_the_table_and_a_minor_job_is_not_in_the_headline() {
        let records = [record("a", 2.0)];
        assert!(pages(&records).unwrap()["a.md"].contains(" |\n\n<figure class=\"plot\">\n<svg "));
        assert_eq!(headline(&records), "");
    }

    #[test]
    fn a_later_run_replaces_only_its_own_jobs() {
        let mut merged = record("sum", 2.0);
        merged.merge(record("add", 1.0));
        merged.merge(record("sum", 6.0));
        assert_eq!((merged.jobs.len(), merged.ceilings.len()), (2, 2));
        assert_eq!(merged.file_name(), "nvidia-x-1.json");
        let rows = "| add | 1.00 | CUB | 3.00 | 3.00 |\n| sum | 6.00 | CUB | 3.00 | 0.500 |\n\n";
        assert!(headline(&[merged]).ends_with(&format!("--:|\n{rows}")));
    }

    #[test]
    fn a_job_that_has_operations_is_rated_by_them_and_no_other_stores_any() {
        let mut record = record("a", 2.0);
        assert!(!record.to_json().unwrap().contains("operations"));
        record.jobs[0].operations = Some(6_000_000_000);
        let page = &pages(&[record]).unwrap()["a.md"];
        assert!(page.contains("| spread | TFLOP/s | against"), "{page}");
        assert!(page.contains("| 1.00 to 9.00 | 3.00 | 1.50× "), "{page}");
    }

    #[test]
    fn a_few_jobs_on_another_card_leave_the_first_cards_tables_alone() {
        let mut other = record("scan", 1.0);
        other.card = "Other".into();
        let records = [other, record("sum", 2.0)];
        let (both, alone) = (pages(&records).unwrap(), pages(&records[1..]).unwrap());
        assert!(alone.iter().all(|(name, page)| both[name] == *page));
        assert!(both["scan.md"].starts_with("*scan. Other, "));
        assert_eq!(headline(&records).matches("On an ").count(), 2);
    }

    #[test]
    fn an_id_cannot_name_a_file_elsewhere() {
        assert!(pages(&[record("../a", 2.0)]).is_err());
    }
}

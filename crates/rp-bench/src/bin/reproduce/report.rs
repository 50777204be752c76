//! The HTML report, with an SVG and a CSV for each figure.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rp_data::{Output, catalogue};
use rp_report::{Page, Table, Tone};

use crate::experiments::Experiment;
use crate::options::Options;
use crate::outcome::{Outcome, Verdict};
use crate::results::Results;

pub(crate) fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Writes a file whole or not at all.
pub(crate) fn save(path: &Path, text: &str) -> Result<()> {
    let mut output = Output::create(path)?;
    (output.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(output.finish()?)
}

/// Gives the path of the page.
pub(crate) fn write(results: &Results, options: &Options) -> Result<PathBuf> {
    let mut page = Page::new("From random projections to learning theory and back: a reproduction");
    page.paragraph(&format!(
        "The experiments of Ata Kabán's talk (Aberystwyth, 5 June 2017), run with rp {} from seed \
         {}{}. Numbers in parentheses are the talk's equations. Every ± and every error bar is one \
         standard error unless a caption says otherwise. Whether a claim agrees or differs \
         is computed from the numbers \
         beside it; a check is a statement of ours, not the talk's.",
        env!("CARGO_PKG_VERSION"),
        options.seed,
        if options.quick {
            ", with few draws"
        } else {
            ""
        },
    ));
    for reason in results.left_out.iter().chain(&results.failed) {
        page.verdict(Tone::Bad, "left out", reason, "");
    }
    page.table(&summary(results));
    for (experiment, outcome) in &results.done {
        section(&mut page, experiment, outcome);
        for (name, chart) in &outcome.figures {
            let stem = options.out.join(format!("{}-{name}", experiment.name));
            save(&stem.with_extension("svg"), &chart.svg())?;
            save(&stem.with_extension("csv"), &chart.csv())?;
        }
    }
    credits(&mut page, results);
    // A run of some experiments must not replace the report of them all.
    let name = match options.names[..] {
        [] => "report.html",
        _ => "selection.html",
    };
    let path = options.out.join(name);
    save(&path, &page.html())?;
    Ok(path)
}

fn summary(results: &Results) -> Table {
    let [agrees, differs, not_comparable] = Verdict::ALL.map(Verdict::label);
    let header = ["experiment", "subject", agrees, differs, not_comparable];
    let mut table = Table::new("The talk's claims, counted by verdict.", &header);
    for (experiment, outcome) in &results.done {
        let counts = Verdict::ALL.map(|verdict| {
            let findings = outcome.findings.iter();
            match findings
                .filter(|finding| finding.verdict == verdict)
                .count()
            {
                0 => String::new(),
                count => count.to_string(),
            }
        });
        let names = [experiment.name, experiment.title].map(String::from);
        table.row(names.into_iter().chain(counts));
    }
    table
}

fn section(page: &mut Page, experiment: &Experiment, outcome: &Outcome) {
    page.section(&format!("{} ({})", experiment.title, experiment.name));
    page.topic("The talk.", experiment.claim);
    page.topic("Protocol.", &outcome.protocol);
    page.charts(outcome.figures.iter().map(|(_, chart)| chart));
    for table in &outcome.tables {
        page.table(table);
    }
    for finding in &outcome.findings {
        let (tone, label) = (finding.verdict.tone(), finding.verdict.label());
        page.verdict(tone, label, finding.claim, &finding.evidence);
    }
    for check in &outcome.checks {
        page.topic(&format!("Check {}.", check.label()), check.statement);
    }
}

fn credits(page: &mut Page, results: &Results) {
    let mut sets = catalogue::entries();
    let experiments = || results.done.iter().map(|(experiment, _)| experiment);
    sets.retain(|set| experiments().any(|experiment| experiment.data.contains(&set.name())));
    if sets.is_empty() {
        return;
    }
    let header = ["set", "rows", "features", "credit"];
    let mut table = Table::new("Cite these authors if you use their data.", &header);
    for set in sets {
        let (rows, features) = (set.rows().to_string(), set.features().to_string());
        table.row([set.name().into(), rows, features, set.credit().into()]);
    }
    page.section("The data");
    page.table(&table);
}

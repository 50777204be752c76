//! Runs the experiments of Ata Kabán's 2017 talk and writes a report. `cargo xtask reproduce`
//! builds this program, fetches its data and runs it.

mod docs;
mod estimate;
mod experiments;
mod lab;
mod options;
mod outcome;
mod report;
mod results;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use experiments::Experiment;
use lab::Lab;
use options::Options;
use results::Results;
use rp_data::catalogue;

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let chosen = experiments::select(&options.names)?;
    if options.list || options.list_data {
        return list(&chosen, options.list_data);
    }
    report::make_folder(&options.out)?;
    let start = Instant::now();
    let results = conduct(&chosen, options)?;
    let page = report::write(&results, options)?;
    if let Some(docs) = &options.docs {
        docs::update(docs, &results)?;
    }
    let seconds = start.elapsed().as_secs_f64();
    eprintln!("Wrote {} in {seconds:.1} s.", page.display());
    for reason in &results.left_out {
        eprintln!("warning: {reason}");
    }
    ensure!(results.failed.is_empty(), "{}", results.failed.join("\n"));
    if options.check {
        check(&results)?;
    }
    Ok(())
}

fn list(chosen: &[&Experiment], data: bool) -> Result<()> {
    for experiment in chosen {
        match experiment.data {
            [] if data => {}
            sets if data => writeln!(io::stdout(), "{}", sets.join("\n"))?,
            _ => writeln!(io::stdout(), "{:18} {}", experiment.name, experiment.title)?,
        }
    }
    Ok(())
}

fn conduct(chosen: &[&'static Experiment], options: &Options) -> Result<Results> {
    let mut results = Results::default();
    for (&experiment, number) in chosen.iter().zip(1..) {
        let name = experiment.name;
        let is_cached = |set| catalogue::entry(set).is_ok_and(|set| set.is_cached(&options.data));
        let mut missing = experiment.data.to_vec();
        missing.retain(|set| !is_cached(set));
        if !missing.is_empty() {
            results.left_out.push(format!(
                "{name} was left out for lack of data. Get it with `cargo xtask fetch {}`; with no \
                 internet, set RP_DATA_MIRROR to a copy of another machine's {}.",
                missing.join(" "),
                rp_bench::DATA_CACHE,
            ));
            continue;
        }
        let (place, start) = (format!("[{number}/{}]", chosen.len()), Instant::now());
        let outcome = match (experiment.run)(&mut Lab::new(name, &place, options)) {
            Ok(outcome) => outcome,
            Err(error) => {
                results.failed.push(format!("{name} failed: {error:#}"));
                continue;
            }
        };
        eprintln!("{place} {name}: {:.1} s", start.elapsed().as_secs_f64());
        writeln!(io::stdout(), "{name}: {}\n\n{outcome}", experiment.title)?;
        results.done.push((experiment, outcome));
    }
    Ok(results)
}

fn check(results: &Results) -> Result<()> {
    let mut failures = Vec::new();
    for (experiment, outcome) in &results.done {
        failures.extend((outcome.surprises()).map(|what| format!("{}: {what}", experiment.name)));
    }
    failures.extend_from_slice(&results.left_out);
    ensure!(
        failures.is_empty(),
        "the check failed:\n  {}",
        failures.join("\n  ")
    );
    eprintln!("Every check holds.");
    Ok(())
}

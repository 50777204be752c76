//! Fuzzing the file readers and the model loader.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;

use crate::workspace::{cargo, root, run};

const TARGETS: [&str; 6] = ["table", "libsvm", "market", "arrays", "containers", "model"];

/// Fuzz the file readers and the model loader. Needs cargo-fuzz and a C++ compiler.
#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// The targets to run, one after another [default: all].
    #[arg(value_parser = PossibleValuesParser::new(TARGETS))]
    targets: Vec<String>,
    /// How long to run each.
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    minutes: u16,
}

impl Fuzz {
    pub(crate) fn run(self) -> Result<()> {
        run(cargo().args(["fuzz", "--version"]))
            .context("install cargo-fuzz with `cargo install cargo-fuzz`")?;
        let is_chosen =
            |target: &&str| self.targets.is_empty() || self.targets.iter().any(|t| t == target);
        for target in TARGETS.into_iter().filter(is_chosen) {
            // libFuzzer adds what it finds to the first folder, and only reads the others.
            let corpus = format!("fuzz/corpus/{target}");
            fs::create_dir_all(root().join(&corpus))?;
            let seconds = 60 * u32::from(self.minutes);
            run(cargo_fuzz_run()
                .args([target, &corpus, &format!("fuzz/seeds/{target}")])
                .args(fixtures(target))
                .args(["--", "-timeout=10", "-max_len=8192", "-print_final_stats=1"])
                .arg(format!("-max_total_time={seconds}")))?;
        }
        Ok(())
    }
}

/// Without a sanitizer, stable Rust is enough. The settings shorten the build of faer.
fn cargo_fuzz_run() -> Command {
    let mut command = cargo();
    command
        .args(["fuzz", "run", "--sanitizer", "none", "--release"])
        .args(["--codegen-units", "16", "--target-dir", "target/fuzz"])
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1")
        .env("CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS", "true")
        .env("RAYON_NUM_THREADS", "1")
        // glibc would otherwise clear the readers' 4 MiB buffer for every input.
        .env("MALLOC_MMAP_THRESHOLD_", "1000000");
    command
}

fn fixtures(target: &str) -> &'static [&'static str] {
    match target {
        "libsvm" => &[],
        "model" => &[
            "crates/rp-learners/tests/fixtures",
            "crates/rp-learners/tests/index-fixtures",
        ],
        _ => &["crates/rp-data/tests/files/fixtures"],
    }
}

//! The promise that a program keeps compiling.

use anyhow::{Result, ensure};

use crate::workspace::{cargo, run};

/// The published libraries. rp-io and rp-report are internal, and rp-tool is a program.
const LIBRARIES: &[&str] = &["rp-theory", "rp-core", "rp-learners", "rp-data"];

/// Check that the libraries' API breaks no program written against an earlier commit.
#[derive(clap::Args)]
pub(crate) struct Semver {
    /// The commit, tag or branch to compare with.
    rev: String,
}

impl Semver {
    pub(crate) fn run(self) -> Result<()> {
        let probe = cargo().args(["semver-checks", "--version"]).output()?;
        ensure!(
            probe.status.success(),
            "this needs cargo-semver-checks: `cargo install --locked cargo-semver-checks`"
        );
        run(cargo()
            .args(["semver-checks", "--all-features"])
            // Whatever the version numbers would allow, a release may only add.
            .args(["--release-type", "minor"])
            .arg(format!("--baseline-rev={}", self.rev))
            .args(LIBRARIES.iter().flat_map(|name| ["--package", name])))
    }
}

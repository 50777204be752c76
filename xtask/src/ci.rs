//! Everything that a change must pass.

use std::time::Instant;

use anyhow::Result;

use crate::workspace::{CRATES, cargo, run};
use crate::{doc, fetch, reproduce};

/// As in the `cargo xtask` alias, so that what built this program is used again.
const XTASK: &[&str] = &["--package", "xtask", "--profile", "xtask", "--locked"];

/// Check formatting, lints, documentation, tests and doctests.
#[derive(clap::Args)]
pub(crate) struct Ci {
    /// Also fetch the public data sets, run the tests that need them, and check the reproduction.
    #[arg(long)]
    real_data: bool,
}

impl Ci {
    pub(crate) fn run(self) -> Result<()> {
        let start = Instant::now();
        run(cargo().args(["fmt", "--all", "--check"]))?;
        for crates in [CRATES, XTASK] {
            run(cargo().arg("clippy").args(crates).args([
                "--all-targets",
                "--",
                "-D",
                "warnings",
            ]))?;
        }
        run(&mut doc::command())?;
        for crates in [CRATES, XTASK] {
            run(cargo()
                .arg("test")
                .args(crates)
                .args(["--no-fail-fast", "--", "--quiet"]))?;
        }
        if self.real_data {
            fetch::ensure(&[])?;
            let only_real_data = ["--tests", "--", "--quiet", "--ignored", "real_data"];
            run(cargo().arg("test").args(CRATES).args(only_real_data))?;
            reproduce::check()?;
        }
        eprintln!("All checks passed in {} s.", start.elapsed().as_secs());
        Ok(())
    }
}

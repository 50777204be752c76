//! Benchmarks beside NumPy, scikit-learn, FAISS and pandas.

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::python::{Profile, install};
use crate::workspace::{cargo, run};
use crate::{fetch, venv};

/// Time each workload beside its peer, in a Python environment of pinned versions.
#[derive(clap::Args)]
pub(crate) struct Bench {
    /// The workloads, such as W1 or accuracy [default: all].
    names: Vec<String>,
    /// Print one JSON object in place of the table.
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub(crate) fn run(self) -> Result<()> {
        let listing = self
            .workloads()
            .arg("--list-data")
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(listing.status.success(), "cannot run the workloads");
        let sets = String::from_utf8(listing.stdout)?;
        let sets: Vec<_> = sets.lines().collect();
        if !sets.is_empty() {
            fetch::ensure(&sets)?;
        }
        let python = venv::ensure("bench-env", "benches/peers/requirements.txt")?;
        let needs_wheel = |name: &String| name.eq_ignore_ascii_case("python");
        if self.names.is_empty() || self.names.iter().any(needs_wheel) {
            install(&python, Profile::Release)?;
        }
        run(self
            .workloads()
            .arg("--python")
            .arg(python)
            .args(self.json.then_some("--json")))
    }

    fn workloads(&self) -> Command {
        let mut command = cargo();
        command.args([
            "run",
            "--release",
            "--package",
            "rp-bench",
            "--bin",
            "workloads",
            "--",
        ]);
        command.args(&self.names);
        command
    }
}

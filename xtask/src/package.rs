//! The crates as a registry would hold them.

use anyhow::Result;

use crate::workspace::{cargo, run};

const PUBLISHED: &[&str] = &[
    "rp-theory",
    "rp-core",
    "rp-io",
    "rp-learners",
    "rp-data",
    "rp-report",
    "rp-tool",
];

/// Check each published crate alone, with no features and with all; then pack them all, and build
/// them from the packages. Nothing is uploaded.
#[derive(clap::Args)]
pub(crate) struct Package {}

impl Package {
    pub(crate) fn run(self) -> Result<()> {
        // One at a time, since crates that are built together share their features.
        for name in PUBLISHED {
            for features in ["--no-default-features", "--all-features"] {
                let check = ["clippy", "--locked", "--package", name, features];
                run(cargo().args(check).args(["--", "-D", "warnings"]))?;
            }
        }
        let packages = PUBLISHED.iter().flat_map(|name| ["--package", name]);
        run(cargo().args(["package", "--locked"]).args(packages))
    }
}

//! The API documentation.

use std::env;
use std::process::Command;

use anyhow::Result;

use crate::workspace::{CRATES, cargo, run};

/// Build the API documentation and the theory book, with warnings denied.
#[derive(clap::Args)]
pub(crate) struct Doc {
    /// Show the theory book in a browser.
    #[arg(long)]
    open: bool,
}

impl Doc {
    pub(crate) fn run(self) -> Result<()> {
        run(&mut command())?;
        // Cargo names, and opens, only the first crate that it documents.
        run(rustdoc(&["--package", "rp-theory", "--locked"]).args(self.open.then_some("--open")))
    }
}

pub(crate) fn command() -> Command {
    rustdoc(CRATES)
}

fn rustdoc(crates: &[&str]) -> Command {
    let flags = env::var("RUSTDOCFLAGS").unwrap_or_default() + " -D warnings";
    let mut command = cargo();
    command
        .args(["doc", "--no-deps"])
        .args(crates)
        .env("RUSTDOCFLAGS", flags);
    command
}

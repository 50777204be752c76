//! The API documentation.

use std::env;
use std::process::Command;

use anyhow::Result;

use crate::workspace::{CRATES, cargo, run};

/// Build the API documentation, with warnings denied.
#[derive(clap::Args)]
pub(crate) struct Doc {
    /// Show it in a browser.
    #[arg(long)]
    open: bool,
}

impl Doc {
    pub(crate) fn run(self) -> Result<()> {
        run(command().args(self.open.then_some("--open")))
    }
}

pub(crate) fn command() -> Command {
    let flags = env::var("RUSTDOCFLAGS").unwrap_or_default() + " -D warnings";
    let mut command = cargo();
    command
        .args(["doc", "--no-deps"])
        .args(CRATES)
        .env("RUSTDOCFLAGS", flags);
    command
}

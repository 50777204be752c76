//! The workspace's own commands. Each verb is a module.

mod ci;
mod doc;
mod fetch;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

/// Tasks for people who work on rp.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Verb {
    Ci(ci::Ci),
    Doc(doc::Doc),
    Fetch(fetch::Fetch),
}

fn main() -> ExitCode {
    let outcome = match Verb::parse() {
        Verb::Ci(verb) => verb.run(),
        Verb::Doc(verb) => verb.run(),
        Verb::Fetch(verb) => verb.run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

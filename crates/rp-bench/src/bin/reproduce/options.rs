//! The command line.

use std::path::PathBuf;

use clap::Parser;

/// The options of `cargo xtask reproduce`, whose help explains them.
#[derive(Parser)]
pub(crate) struct Options {
    pub(crate) names: Vec<String>,
    #[arg(long)]
    pub(crate) list: bool,
    /// Print the data sets that the experiments need, and run nothing.
    #[arg(long)]
    pub(crate) list_data: bool,
    #[arg(long)]
    pub(crate) quick: bool,
    #[arg(long)]
    pub(crate) check: bool,
    #[arg(long, default_value_t = 0)]
    pub(crate) seed: u64,
    /// The folder of the report.
    #[arg(long, default_value = "target/reproduction")]
    pub(crate) out: PathBuf,
    /// The folder of the data sets.
    #[arg(long, default_value = rp_bench::DATA_CACHE)]
    pub(crate) data: PathBuf,
    /// A Markdown page whose results and figures are to be replaced.
    #[arg(long, conflicts_with = "quick")]
    pub(crate) docs: Option<PathBuf>,
}

//! Runs the `rp` program as its users do.

mod plan;
mod project;
mod support;
mod usage;

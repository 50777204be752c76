//! Runs the `rp` program as its users do.

mod project;
mod support;
mod usage;

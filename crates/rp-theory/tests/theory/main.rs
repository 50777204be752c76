//! The formulas against 50-digit tables, identities and extreme arguments.

mod converged;
mod support;
mod tables;

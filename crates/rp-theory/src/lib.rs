//! Probabilities, dimensions and generalisation bounds for random projections.

#![forbid(unsafe_code)]

mod family;

pub use family::Family;

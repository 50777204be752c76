//! Probabilities, dimensions and generalisation bounds for random projections.

#![forbid(unsafe_code)]
#![allow(dead_code)]

pub mod certificate;
pub mod ensemble;
pub mod flip;
pub mod geometry;
pub mod jl;
pub mod risk;

mod argument;
mod bound;
mod error;
mod family;
mod numeric;

pub use argument::{
    Angle, Cosine, Delta, Dim, Epsilon, NonNegative, Positive, Probability, SampleSize,
};
pub use bound::{Bound, Status, Subject};
pub use error::Error;
pub use family::Family;

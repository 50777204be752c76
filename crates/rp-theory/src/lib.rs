//! Probabilities, dimensions and generalisation bounds for random projections.

#![forbid(unsafe_code)]
#![allow(dead_code)]

pub mod ensemble;

mod argument;
mod error;
mod family;
mod numeric;

pub use argument::{
    Angle, Cosine, Delta, Dim, Epsilon, NonNegative, Positive, Probability, SampleSize,
};
pub use error::Error;
pub use family::Family;

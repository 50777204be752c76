#![doc = include_str!("book/index.md")]
#![forbid(unsafe_code)]
#![warn(clippy::missing_errors_doc)]

pub mod certificate;
pub mod dot;
pub mod ensemble;
pub mod flip;
pub mod geometry;
pub mod jl;
pub mod least_squares;
pub mod margin;
pub mod neighbor;
pub mod risk;
pub mod sparse;

/// Chapters that have no functions of their own.
pub mod guide {
    pub mod flip_classifier {
        #![doc = include_str!("book/flip_classifier.md")]
    }
    pub mod slides {
        #![doc = include_str!("book/slides.md")]
    }
}

mod argument;
mod bound;
mod error;
mod family;
mod family_checks;
mod numeric;

pub use argument::{
    Angle, Cosine, Delta, Dim, Epsilon, NonNegative, Positive, Probability, SampleSize,
};
pub use bound::{Bound, Status, Subject};
pub use error::Error;
pub use family::Family;

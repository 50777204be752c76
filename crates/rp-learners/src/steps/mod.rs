//! What is done to the rows before a learner sees them.

mod scale;

pub use scale::Scaler;

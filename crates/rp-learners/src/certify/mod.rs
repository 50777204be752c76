//! Bounds on a fitted classifier's risk, and whether their hypotheses hold.

mod audit;
mod certificate;
mod coordinates;
mod halfspace;

pub use audit::{Audit, FlipRates, TalkBounds};
pub use certificate::{Certificate, Theorem};

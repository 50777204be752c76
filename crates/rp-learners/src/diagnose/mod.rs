//! Whether projection suits a sample, and at what k.
//!
//! [`Diagnose`] measures, and the other types here hold what it found. With the feature `files`
//! they serialise as `rp diagnose --json` prints.

mod bounds;
mod curve;
mod diagnosis;
mod distances;
pub(crate) mod geometry;
mod learning;
mod recall;
mod sample;
mod settings;
mod size;

pub use bounds::{Bounds, Claim};
pub use diagnosis::Diagnosis;
pub use distances::{Distances, DistortionAt};
pub use learning::{Estimate, EstimateAt, Learning, Measure};
pub use recall::{Recall, RecallAt};
pub use settings::Diagnose;
pub use size::Size;

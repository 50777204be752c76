//! Whether projection suits a sample.

mod geometry;

pub use geometry::{Geometry, SetSize};

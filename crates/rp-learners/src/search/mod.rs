//! Nearest neighbours, exactly or through a projection. It knows of no learner and no model.

mod bytes;
mod codes;
mod dense;
mod exact;
mod floats;
mod found;
mod index;
mod mask;
mod metric;
mod normalization;
mod points;
mod scan;
mod settings;
mod shortlist;
mod sparse;

pub use found::Neighbors;
pub(crate) use index::BATCH_VALUES;
pub use index::NeighborIndex;
pub use metric::Metric;
pub use settings::NeighborSearch;

//! Random projections.

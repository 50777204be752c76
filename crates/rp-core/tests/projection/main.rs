//! One suite for all six families, against independent references.

mod bad_input;
mod distortion;
mod distribution;
mod entries;
mod interop;
mod prepared;
mod products;
mod reference;
mod sparse;
mod support;

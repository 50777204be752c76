//! Tests of the public API.

mod accumulator;
mod auto;
mod certificates;
mod conformance;
mod draws;
mod ensemble;
mod erm;
mod evaluate;
mod files;
mod fld;
mod flip;
mod genes;
mod geometry;
mod index_files;
mod kinds;
mod least_squares;
mod limits;
mod neighbors;
mod perceptron;
mod recovery;
mod samples;
mod standardize;
mod svm;
mod textbook;
mod traits;

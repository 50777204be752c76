//! Tests of the public API.

mod auto;
mod conformance;
mod ensemble;
mod evidence;
mod files;
mod fld;
mod kinds;
mod samples;
mod standardize;
mod textbook;

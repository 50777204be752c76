//! The readers and writers, used as a program would use them.

mod arrays;
mod bookkeeping;
#[cfg(feature = "catalogue")]
mod catalogue;
mod common;
mod compression;
mod containers;
mod labels;
mod layouts;
mod lines;
mod programs;
mod properties;
mod sparse_text;
mod streaming;
mod synthetic;
mod tables;
mod writing;

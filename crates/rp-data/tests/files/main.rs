//! The readers and writers, used as a program would use them.

mod arrays;
#[cfg(feature = "catalogue")]
mod catalogue;
mod common;
mod compression;
mod labels;
mod properties;
mod sparse_text;
mod streaming;
mod synthetic;
mod tables;
mod writing;

//! What is written is read back with an XML parser.

mod charts;
mod pages;
mod tables;

/// A name that would break out of each format.
const HOSTILE: &str = "=</svg><script>\"a\" & b|c*\u{1b}\0";
/// The same with its control characters as spaces.
const SHOWN: &str = "=</svg><script>\"a\" & b|c*  ";

//! Output that appears whole or not at all. This crate is internal, with no stable interface.
//!
//! ```
//! use std::io::Write;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("out");
//! let mut sink = rp_io::Destination::of(&path)?.open()?;
//! sink.write_all(b"whole")?;
//! assert!(!path.exists());
//! sink.finish()?;
//! assert_eq!(std::fs::read(&path)?, b"whole");
//! # Ok::<(), std::io::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(clippy::missing_errors_doc)]

mod descriptor;
mod destination;
mod draft;
mod sink;

pub use destination::Destination;
pub use sink::Sink;

//! Users' files in and out, and data to try things on.
//!
//! [`ReadOptions`] reads CSV, TSV and whitespace tables, the layouts that genomics, spectroscopy and
//! text mining give them, `.npy` and `.npz`, LIBSVM, Matrix Market and 10x folders, plain or
//! compressed with gzip, bzip2 or xz. It recognises each from its content. An ordinary file needs no
//! options; an ambiguous one gets an [`Error`] that names the cause, with a [`Hint`] for each
//! reading. [`Writer`] writes CSV, TSV and `.npy`.
//!
//! ```
//! use rp_data::ReadOptions;
//!
//! let text = "Exported today\nsample;TP53;MYC;tissue\ns1;0,5;1,25;tumour\ns2;2;-0,5;normal\n";
//! let data = ReadOptions::new().label_column("tissue").read_from("genes.csv", text.as_bytes())?;
//! assert_eq!((data.rows(), data.features()), (2, 2));
//! assert_eq!(data.feature_names().unwrap(), ["TP53", "MYC"]);
//! assert_eq!(data.labels().unwrap().classes().names(), ["normal", "tumour"]);
//! # Ok::<(), rp_data::Error>(())
//! ```
//!
//! What is read can be projected and written as it is, whatever its storage and precision:
//!
//! ```
//! use rp_core::{Family, Projection};
//! use rp_data::{OutputFormat, ReadOptions, Writer};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("projected.npy");
//! let data = ReadOptions::new().read_from("words.svm", "1 3:1 90:2\n-1 7:1\n".as_bytes())?;
//! let projected = Projection::new(Family::Gaussian, 8, data.features(), 7)?.apply_any(&data)?;
//! let mut writer = Writer::create(&path, OutputFormat::Npy, None)?;
//! writer.write(&[], &projected)?;
//! writer.finish()?;
//! assert_eq!(ReadOptions::new().read(&path)?.values(), &projected);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The features `excel`, `parquet` and `zstd` add workbooks, Parquet files and Zstandard
//! compression. The `catalogue` feature adds a module of that name, which loads 20 public data sets.

#![forbid(unsafe_code)]
#![warn(clippy::missing_errors_doc)]

mod account;
mod bookkeeping;
#[cfg(feature = "catalogue")]
pub mod catalogue;
mod dataset;
mod error;
mod formula;
mod labels;
mod limits;
mod names;
mod options;
mod read;
mod setting;
pub mod synthetic;
mod values;
mod write;

pub use account::Account;
pub use dataset::Dataset;
pub use error::{Error, Place};
pub use labels::{Classes, Labels};
pub use names::match_names;
pub use options::ReadOptions;
pub use read::{Chunks, Count, ReadProgress};
pub use rp_core::Values;
pub use setting::{Decimal, Delimiter, Hint, IndexBase, Setting};
pub use write::{Output, OutputFormat, Writer};

//! Users' files in and out, and data to try things on.
//!
//! [`ReadOptions`] reads CSV, TSV and whitespace tables, `.npy` and `.npz`, LIBSVM and Matrix
//! Market, plain or compressed with gzip, bzip2 or xz. It recognises each from its content. An
//! ordinary file needs no options; an ambiguous one gets an [`Error`] that names the cause and the
//! flag of the `rp` command that settles it. [`Writer`] writes CSV, TSV and `.npy`.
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
//! The `catalogue` feature adds a module of that name, which loads 17 public data sets.

#![forbid(unsafe_code)]
#![warn(clippy::missing_errors_doc)]

mod account;
#[cfg(feature = "catalogue")]
pub mod catalogue;
mod dataset;
mod error;
mod formula;
mod impute;
mod labels;
mod limits;
mod options;
mod read;
pub mod synthetic;
mod values;
mod write;

pub use account::Account;
pub use dataset::Dataset;
pub use error::{Error, Place};
pub use impute::MeanImputer;
pub use labels::{Classes, Labels};
pub use options::{Decimal, Delimiter, IndexBase, ReadOptions};
pub use read::{Chunks, Count, ReadProgress};
pub use values::Values;
pub use write::{Output, OutputFormat, Writer};

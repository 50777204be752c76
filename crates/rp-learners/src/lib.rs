//! Learning from random projections.
//!
//! A learner is a value that holds settings. [`Classify::fit`] turns it into a [`Classifier`], and
//! [`Regress::fit`] into a [`Regressor`]; only those can predict. Input is borrowed, `f32` or
//! `f64`, dense or CSR, with one sample in each row. Labels are of your own type.

#![forbid(unsafe_code)]
#![allow(dead_code)]

mod auto;
mod classes;
mod compressive;
mod data;
mod discriminant;
mod error;
mod evidence;
#[cfg(feature = "files")]
mod file;
mod learner;
mod linalg;
mod model;
mod report;
mod standardize;

pub use auto::Auto;
pub use compressive::Compressive;
pub use discriminant::{Combine, Covariance, Ensemble, Fld, Members};
pub use error::Error;
pub use evidence::{
    Evaluation, Majority, MeanTarget, Measurements, RegressionEvaluation, Split, Splits, TTest,
    TestSize,
};
#[cfg(feature = "files")]
pub use file::{ModelFile, Predictor, SavedCertificate};
pub use learner::{Classify, Learner, Regress};
pub use model::{Classifier, Linear, Model, Regressor};
pub use report::{Convergence, Note, Progress, Report, Stop};
pub use rp_core::{AnySamples, CsrMatrix, CsrView, DenseView, Family, Matrix, Projection};
pub use standardize::{Scaler, Standardized};

//! Learning from random projections.
//!
//! A learner is a value that holds settings. [`Classify::fit`] turns it into a [`Classifier`], and
//! [`Regress::fit`] into a [`Regressor`]; only those can predict. Input is borrowed, `f32` or
//! `f64`, dense or CSR, with one sample in each row. Labels are of your own type.

#![forbid(unsafe_code)]

mod accumulator;
mod audit;
mod auto;
mod classes;
mod compressive;
mod data;
mod discriminant;
mod erm;
mod error;
mod evidence;
mod factor;
#[cfg(feature = "files")]
mod file;
mod flip;
mod geometry;
mod halfspace;
mod learner;
mod least_squares;
mod linalg;
mod model;
mod neighbors;
mod perceptron;
mod recovery;
mod report;
mod standardize;
mod svm;
mod vector;

pub use accumulator::{FldAccumulator, LeastSquaresAccumulator};
pub use audit::{Audit, Certificate, FlipRates, TalkBounds, Theorem};
pub use auto::Auto;
pub use compressive::Compressive;
pub use discriminant::{Combine, Covariance, Ensemble, Fld, Members};
pub use erm::Erm;
pub use error::Error;
pub use evidence::{
    Evaluation, Majority, MeanTarget, Measurements, RegressionEvaluation, Split, Splits, TTest,
    TestSize,
};
#[cfg(feature = "files")]
pub use file::{ModelFile, Predictor, SavedCertificate};
pub use flip::{Flip, FlipDimension};
pub use geometry::{Geometry, SetSize};
pub use learner::{Classify, Learner, Regress};
pub use least_squares::{AveragedLeastSquares, LeastSquares};
pub use model::{Classifier, Linear, Model, Regressor};
pub use neighbors::{Knn, Metric, NeighborIndex, NeighborSearch, Neighbors};
pub use perceptron::{Keep, Perceptron};
pub use recovery::{BasisPursuit, Recovery};
pub use report::{Convergence, Note, Progress, Report, Stop};
pub use rp_core::{AnySamples, CsrMatrix, CsrView, DenseView, Family, Matrix, Projection};
pub use standardize::{Scaler, Standardized};
pub use svm::{Loss, Svm};

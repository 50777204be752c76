//! The learners: a module for each method.

mod accumulator;
mod auto;
mod discriminant;
mod erm;
mod flip;
pub(crate) mod halfspace;
mod knn;
mod least_squares;
mod perceptron;
mod svm;

pub use accumulator::{FldAccumulator, LeastSquaresAccumulator};
pub use auto::Auto;
pub use discriminant::{Combine, Covariance, Ensemble, Fld, Members};
pub use erm::Erm;
pub use flip::{Flip, FlipDimension};
pub use knn::Knn;
pub use least_squares::{AveragedLeastSquares, LeastSquares};
pub use perceptron::{Keep, Perceptron};
pub use svm::{Loss, Svm};

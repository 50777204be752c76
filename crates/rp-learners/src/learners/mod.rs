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
pub use auto::{Auto, AutoRegressor, Task};
pub(crate) use auto::{Probe, choose_steps};
pub use discriminant::{Combine, Covariance, Ensemble, Fld, Members};
pub use erm::Erm;
pub use flip::{Flip, FlipDimension};
pub use knn::Knn;
pub use least_squares::{AveragedLeastSquares, LeastSquares};
pub use perceptron::{Keep, Perceptron};
pub use svm::{Loss, Svm};

/// With ten rows for each dimension, an unregularised fit has about a ninth more squared error than
/// the truth, so a ridge has little to gain.
fn far_outnumber(rows: usize, dimensions: usize) -> bool {
    rows / 10 >= dimensions
}

//! ndarray 0.17's matrices, viewed or taken over without a copy.

use ndarray::{Array2, ArrayView2};

use crate::data::into_samples;
use crate::memory;
use crate::{AnySamples, DenseView, Matrix, Real, Samples};

impl<'a, T: Real> From<ArrayView2<'a, T>> for DenseView<'a, T> {
    fn from(x: ArrayView2<'a, T>) -> Self {
        Self(memory::from_ndarray(x))
    }
}

impl<'a, T: Real> From<&'a Array2<T>> for DenseView<'a, T> {
    fn from(x: &'a Array2<T>) -> Self {
        x.view().into()
    }
}

/// # Panics
/// If the matrix is empty and its other side is past ndarray's limit of `isize::MAX`.
impl<T: Real> From<Matrix<T>> for Array2<T> {
    fn from(x: Matrix<T>) -> Self {
        Self::from_shape_vec((x.rows(), x.cols()), x.into_vec()).expect("the shape fits the values")
    }
}

into_samples! {
    x: ArrayView2<'a, T> => Self::Dense(x.into());
    x: &'a Array2<T> => Self::Dense(x.into());
}

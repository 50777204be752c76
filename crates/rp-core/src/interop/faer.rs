//! faer 0.24's matrices, viewed without a copy.

use faer::{Mat, MatRef};

use crate::data::into_samples;
use crate::{AnySamples, DenseView, Real, Samples};

impl<'a, T: Real> From<MatRef<'a, T>> for DenseView<'a, T> {
    fn from(x: MatRef<'a, T>) -> Self {
        Self(x)
    }
}

impl<'a, T: Real> From<&'a Mat<T>> for DenseView<'a, T> {
    fn from(x: &'a Mat<T>) -> Self {
        Self(x.as_ref())
    }
}

impl<'a, T: Real> From<DenseView<'a, T>> for MatRef<'a, T> {
    fn from(x: DenseView<'a, T>) -> Self {
        x.0
    }
}

into_samples! {
    x: MatRef<'a, T> => Self::Dense(x.into());
    x: &'a Mat<T> => Self::Dense(x.into());
}

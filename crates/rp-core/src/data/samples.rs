//! Input of either storage, and of either precision.

use std::marker::PhantomData;
use std::ops::Range;

use super::{CsrMatrix, CsrView, DenseView, Matrix};
use crate::real::{ByPrecision, all_finite};
use crate::{Error, Real};

/// Borrowed input, dense or sparse, with one sample in each row.
///
/// Functions take `impl Into<Samples>`, so pass a view or a reference to a matrix as it is.
#[derive(Clone, Copy, Debug)]
pub enum Samples<'a, T: Real> {
    /// Every entry is stored.
    Dense(DenseView<'a, T>),
    /// Only the non-zeros are stored.
    Sparse(CsrView<'a, T>),
}

impl<T: Real> Samples<'_, T> {
    /// The number of samples.
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense(x) => x.rows(),
            Self::Sparse(x) => x.rows(),
        }
    }

    /// The number of features.
    pub fn cols(&self) -> usize {
        match self {
            Self::Dense(x) => x.cols(),
            Self::Sparse(x) => x.cols(),
        }
    }

    /// A view of some consecutive samples.
    ///
    /// # Errors
    /// [`Error::Range`] if they are not all there.
    pub fn slice_rows(self, rows: Range<usize>) -> Result<Self, Error> {
        match self {
            Self::Dense(x) => x.slice_rows(rows).map(Self::Dense),
            Self::Sparse(x) => x.slice_rows(rows).map(Self::Sparse),
        }
    }

    pub(crate) fn check_shape(&self, features: usize) -> Result<(), Error> {
        match (self.rows(), self.cols()) {
            (0, _) => Err(Error::NoRows),
            (_, got) if got != features => Err(Error::FeatureCount {
                expected: features,
                got,
            }),
            _ => Ok(()),
        }
    }

    /// Checks every stored value.
    ///
    /// # Errors
    /// [`Error::NotFinite`] with the position of the first NaN or infinity.
    pub fn check_finite(&self) -> Result<(), Error> {
        let bad = |&(_, value): &(usize, T)| !value.to_f64().is_finite();
        for row in 0..self.rows() {
            let found = match self {
                Self::Dense(x) if x.row(row).is_some_and(all_finite) => None,
                Self::Dense(x) => x.0.row(row).iter().copied().enumerate().find(bad),
                Self::Sparse(x) => x.entries(row..row + 1).iter().find(bad),
            };
            if let Some((col, value)) = found {
                return Err(Error::NotFinite {
                    row,
                    col,
                    value: value.to_f64(),
                });
            }
        }
        Ok(())
    }
}

/// [`Samples`] of either precision, for code that decides at run time.
#[derive(Clone, Copy, Debug)]
pub enum AnySamples<'a> {
    /// Single precision.
    F32(Samples<'a, f32>),
    /// Double precision.
    F64(Samples<'a, f64>),
}

impl AnySamples<'_> {
    /// The number of samples.
    pub fn rows(&self) -> usize {
        match self {
            Self::F32(x) => x.rows(),
            Self::F64(x) => x.rows(),
        }
    }

    /// The number of features.
    pub fn cols(&self) -> usize {
        match self {
            Self::F32(x) => x.cols(),
            Self::F64(x) => x.cols(),
        }
    }

    /// Whether only the non-zeros are stored.
    pub fn is_sparse(&self) -> bool {
        matches!(
            self,
            Self::F32(Samples::Sparse(_)) | Self::F64(Samples::Sparse(_))
        )
    }

    /// A view of some consecutive samples.
    ///
    /// # Errors
    /// [`Error::Range`] if they are not all there.
    pub fn slice_rows(self, rows: Range<usize>) -> Result<Self, Error> {
        match self {
            Self::F32(x) => x.slice_rows(rows).map(Self::F32),
            Self::F64(x) => x.slice_rows(rows).map(Self::F64),
        }
    }
}

impl<'a, T: Real> From<Samples<'a, T>> for AnySamples<'a> {
    fn from(x: Samples<'a, T>) -> Self {
        struct Variant<'a>(PhantomData<&'a ()>);
        impl<'a> ByPrecision for Variant<'a> {
            type Of<T: Real> = fn(Samples<'a, T>) -> AnySamples<'a>;
        }
        T::select::<Variant<'a>>(Self::F32, Self::F64)(x)
    }
}

macro_rules! into_samples {
    ($($x:ident: $source:ty => $samples:expr;)*) => {$(
        impl<'a, T: Real> From<$source> for Samples<'a, T> {
            fn from($x: $source) -> Self {
                $samples
            }
        }

        impl<'a, T: Real> From<$source> for AnySamples<'a> {
            fn from(x: $source) -> Self {
                Samples::from(x).into()
            }
        }
    )*};
}

into_samples! {
    x: DenseView<'a, T> => Self::Dense(x);
    x: &'a Matrix<T> => Self::Dense(x.view());
    x: CsrView<'a, T> => Self::Sparse(x);
    x: &'a CsrMatrix<T> => Self::Sparse(x.view());
}

#[cfg(any(feature = "faer-0_24", feature = "ndarray-0_17"))]
pub(crate) use into_samples;

//! The two floating-point types.

use std::fmt::{Debug, Display};
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::engine::Engine;
use crate::{AnySamples, Error, Projection, Samples, Tuning};

/// `f32` or `f64`. This trait is sealed.
#[expect(private_bounds, reason = "the private supertrait seals this one")]
pub trait Real:
    sealed::Sealed
    + Copy
    + Default
    + Debug
    + Display
    + PartialOrd
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + Send
    + Sync
    + 'static
{
    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;

    /// The same value as an `f64`, exactly.
    #[inline]
    fn to_f64(self) -> f64 {
        self.into()
    }
}

pub(crate) mod sealed {
    use std::ops::Range;

    use crate::{AnySamples, DenseView, Error, Projection, Samples, Tuning, Watcher};

    /// The kernels, behind a pointer so that they are compiled once, in this crate and with its
    /// optimisation, rather than in every crate that calls them.
    pub(crate) trait Operator<T: super::Real>: Send + Sync {
        fn prepare(&mut self) -> Result<(), Error>;
        fn is_cached(&self) -> bool;
        fn project(
            &self,
            x: Samples<'_, T>,
            first_column: usize,
            out: &mut [T],
            progress: &Watcher<'_>,
        ) -> Result<(), Error>;
        fn transpose(&self, y: DenseView<'_, T>, zeroed: &mut [T]) -> Result<(), Error>;
        fn block(
            &self,
            rows: Range<usize>,
            columns: Range<usize>,
            out: &mut [T],
        ) -> Result<(), Error>;
    }

    pub(crate) trait Sealed: bytemuck::Pod {
        fn erase(samples: Samples<'_, Self>) -> AnySamples<'_>
        where
            Self: super::Real;

        fn operator(
            projection: Projection,
            tuning: Tuning,
        ) -> Result<Box<dyn Operator<Self>>, Error>
        where
            Self: super::Real;
    }
}

macro_rules! real {
    ($float:ty, $variant:ident) => {
        impl Real for $float {
            #[inline]
            fn from_f64(value: f64) -> Self {
                value as $float
            }
        }

        impl sealed::Sealed for $float {
            fn erase(samples: Samples<'_, Self>) -> AnySamples<'_> {
                AnySamples::$variant(samples)
            }

            fn operator(
                projection: Projection,
                tuning: Tuning,
            ) -> Result<Box<dyn sealed::Operator<Self>>, Error> {
                Ok(Box::new(Engine::new(projection, tuning)?))
            }
        }
    };
}

real!(f32, F32);
real!(f64, F64);

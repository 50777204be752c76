//! The two floating-point types.

use std::fmt::{Debug, Display};
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

/// `f32` or `f64`. This trait is sealed.
#[expect(private_bounds, reason = "the private supertrait seals this one")]
pub trait Real:
    Sealed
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

/// A type with one form for each precision.
pub(crate) trait ByPrecision {
    type Of<T: Real>;
}

pub(crate) trait Sealed: bytemuck::Pod {
    /// The form for this precision, which lets generic code call code that is not generic.
    fn select<F: ByPrecision>(single: F::Of<f32>, double: F::Of<f64>) -> F::Of<Self>
    where
        Self: Real;
}

impl Sealed for f32 {
    fn select<F: ByPrecision>(single: F::Of<f32>, _: F::Of<f64>) -> F::Of<f32> {
        single
    }
}

impl Sealed for f64 {
    fn select<F: ByPrecision>(_: F::Of<f32>, double: F::Of<f64>) -> F::Of<f64> {
        double
    }
}

impl Real for f32 {
    #[inline]
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    #[inline]
    fn from_f64(value: f64) -> Self {
        value
    }
}

/// Has no early exit, so that it vectorises.
#[inline(always)]
pub(crate) fn all_finite<T: Real>(values: &[T]) -> bool {
    let zero = T::default();
    values
        .iter()
        .fold(true, |finite, &value| finite & (value * zero == zero))
}

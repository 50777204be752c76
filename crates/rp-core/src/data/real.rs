//! The two floating-point types.

use std::fmt::{Debug, Display};
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use super::{AnySamples, Samples};

/// `f32` or `f64`. This trait is sealed.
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
    use super::{AnySamples, Samples};

    pub trait Sealed: bytemuck::Pod {
        fn erase(samples: Samples<'_, Self>) -> AnySamples<'_>;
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
        }
    };
}

real!(f32, F32);
real!(f64, F64);

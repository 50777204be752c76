//! Coordinates in which dense rows survive rounding to a short type.

use pulp::{Arch, Simd, WithSimd};
use rp_core::Real;

use super::Metric;
use super::points::{Points, Storage};
use crate::numeric::vector::{add_scaled, largest_magnitude, vectorized};

/// The origin and the scale are taken from about this many rows.
const SAMPLE: usize = 64;

/// A row x lies at (factor · x − centre) · gain, where the factor is the metric's. The centre and
/// the gain affect the speed of a search, never its result.
#[derive(Clone, Debug)]
pub(super) struct Normalization {
    metric: Metric,
    center: Vec<f64>,
    /// A power of two.
    pub(super) gain: f64,
}

impl Normalization {
    pub(super) fn new(base: &Points<'_>, metric: Metric) -> Self {
        let sample = (0..base.len()).step_by(base.len().div_ceil(SAMPLE));
        let mut center = vec![0.0; base.samples().cols()];
        let mut largest = 0.0_f64;
        for row in sample.clone().map(|row| base.scaled_row(metric, row)) {
            add_scaled(&mut center, (sample.len() as f64).recip(), &row);
            largest = largest.max(largest_magnitude(&row));
        }
        let exponent = if largest > 0.0 {
            largest.log2().clamp(-300.0, 300.0)
        } else {
            0.0
        };
        Self {
            metric,
            center,
            gain: 2.0_f64.powi(-(exponent as i32)),
        }
    }

    pub(super) fn width(&self) -> usize {
        self.center.len()
    }

    /// Writes a row's coordinates, and returns the square of one more: under the cosine a zero row
    /// is at right angles to all others, as if along an axis of its own.
    pub(super) fn place(&self, points: &Points<'_>, row: usize, out: &mut [f32]) -> f32 {
        let factor = points.factor(self.metric, row);
        match &points.storage {
            Storage::F32(x) => self.round(x.row(row), factor, out),
            Storage::F64(x) => self.round(x.row(row), factor, out),
            Storage::Sparse(_) => unreachable!("sparse rows are screened by their postings"),
        }
        if factor == 0.0 {
            self.gain.powi(2) as f32
        } else {
            0.0
        }
    }

    /// How far the `f64` squared distance of two rows may be from that in these coordinates, in
    /// their units, beyond an error relative to that distance.
    pub(super) fn disagreement(&self) -> f64 {
        match self.metric {
            Metric::Euclidean => 0.0,
            Metric::Cosine => 8.0 * (self.width() + 16) as f64 * f64::EPSILON * self.gain.powi(2),
        }
    }

    fn round<T: Real>(&self, row: &[T], factor: f64, out: &mut [f32]) {
        let (center, gain) = (self.center.as_slice(), self.gain);
        vectorized(
            #[inline(always)]
            move || {
                for ((out, value), center) in out.iter_mut().zip(row).zip(center) {
                    *out = ((value.to_f64() * factor - center) * gain) as f32;
                }
            },
        );
    }
}

/// ‖x‖², summed in `f32` in no particular order.
pub(super) fn squared_norm(x: &[f32]) -> f32 {
    struct SquaredNorm<'a>(&'a [f32]);

    impl WithSimd for SquaredNorm<'_> {
        type Output = f32;

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> f32 {
            let (vectors, tail) = S::as_simd_f32s(self.0);
            let mut sums = simd.splat_f32s(0.0);
            for &vector in vectors {
                sums = simd.mul_add_e_f32s(vector, vector, sums);
            }
            simd.reduce_sum_f32s(sums) + tail.iter().map(|value| value * value).sum::<f32>()
        }
    }

    Arch::new().dispatch(SquaredNorm(x))
}

//! A sample's geometry, beside the worst case.

use rp_core::AnySamples;
use rp_theory::geometry::{self, Set};
use rp_theory::{SampleSize, jl};

use super::sample::Sample;
use crate::{Error, Geometry};

/// The size of the set of directions between rows, beside the most that so many rows can have. See
/// [`Geometry`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Size {
    /// The distinct rows measured.
    pub rows: usize,
    /// Whether those are all the distinct rows that were sampled.
    pub all_rows: bool,
    /// The Gaussian width.
    pub width: f64,
    /// Its standard error.
    pub width_std_error: f64,
    /// The most that it can be.
    pub worst_width: f64,
    /// γ(T).
    pub entropy_integral: f64,
    /// The most that it can be.
    pub worst_entropy_integral: f64,
    /// Whether every direction went into the entropy integral. If not, it is a lower bound.
    pub all_chords: bool,
    /// The k that the width proves for every pair.
    pub gordon_k: usize,
    /// The k that the number of rows proves.
    pub worst_case_k: usize,
    /// Pairs of α and the packing number at α.
    #[cfg_attr(feature = "files", serde(skip))]
    pub packing: Vec<(f64, f64)>,
}

impl Size {
    pub(super) fn measure(sample: &Sample<'_>, x: AnySamples<'_>) -> Result<Self, Error> {
        let size = Geometry::new().seed(sample.steps.seed).measure(x)?;
        let points = SampleSize::new(size.points())?;
        let worst = Set::Points(points);
        let scales = (1..=50).map(|step| f64::from(step) / 50.0);
        Ok(Self {
            rows: size.points(),
            all_rows: size.has_all_points(),
            width: size.width(),
            width_std_error: size.width_std_error(),
            worst_width: geometry::width(worst)?.value(),
            entropy_integral: size.entropy_integral(),
            worst_entropy_integral: geometry::entropy_integral(worst)?.value(),
            all_chords: size.has_all_chords(),
            gordon_k: size.gordon_dim(sample.eps, sample.delta)?.value().get(),
            worst_case_k: jl::min_dim_exact(points, sample.eps, sample.delta)?
                .value()
                .get(),
            packing: scales
                .map(|alpha| (alpha, size.packing_number(alpha) as f64))
                .collect(),
        })
    }
}

//! How large the sample is, as a projection sees it.

use anyhow::Result;
use rp_data::Values;
use rp_learners::Geometry;
use rp_theory::geometry::{self, Set};
use rp_theory::{SampleSize, jl};
use serde::Serialize;

use super::Study;

/// The size of the set of directions between rows, beside the most that so many rows can have.
#[derive(Serialize)]
pub(super) struct Size {
    pub(super) rows: usize,
    /// Whether those are all the distinct rows that it was given.
    pub(super) all_rows: bool,
    pub(super) width: f64,
    pub(super) width_std_error: f64,
    pub(super) worst_width: f64,
    pub(super) entropy_integral: f64,
    pub(super) worst_entropy_integral: f64,
    /// Whether every direction went into the entropy integral. If not, it is a lower bound.
    pub(super) all_chords: bool,
    pub(super) gordon_k: usize,
    pub(super) worst_case_k: usize,
    /// Pairs of α and the packing number at α.
    #[serde(skip)]
    pub(super) packing: Vec<(f64, f64)>,
}

impl Size {
    pub(super) fn measure(study: &Study<'_>, x: &Values) -> Result<Self> {
        let size = Geometry::new()
            .seed(study.console.seed)
            .measure(x.samples())?;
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
            gordon_k: size.gordon_dim(study.eps, study.delta)?.value().get(),
            worst_case_k: jl::min_dim_exact(points, study.eps, study.delta)?
                .value()
                .get(),
            packing: scales
                .map(|alpha| (alpha, size.packing_number(alpha) as f64))
                .collect(),
        })
    }
}

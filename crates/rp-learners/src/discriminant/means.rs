//! Class means, and the scores that a discriminant builds on them.

use rp_core::Matrix;

use crate::classes::Classes;
use crate::data::Data;
use crate::linalg::{Rows, add_scaled, dot};
use crate::{Error, Linear};

/// The class means μ as contrasts about their own mean m.
///
/// Given a precision A, two classes have the score (AΔ)ᵀ(x − m) with Δ = μ₁ − μ₀. More have one
/// each, (AΔ)ᵀ(x − m − Δ/2) with Δ = μ − m, which picks the nearest mean in the metric A.
#[derive(Clone, Debug)]
pub(super) struct Contrasts {
    /// A row Δ for each score.
    pub(super) differences: Matrix<f64>,
    center: Vec<f64>,
}

impl Contrasts {
    /// From the rows less `mean`.
    pub(super) fn new(centered: &Data<'_>, mean: &[f64], y: &Classes) -> Result<Self, Error> {
        let mut rows = coefficients(y)?.into_vec();
        rows.extend(y.ids().iter().map(|&id| center_share(y, id)));
        let rows = Matrix::from_vec(rows, y.outputs() + 1, centered.rows())?;
        let mut differences = centered.combine(&rows)?.into_vec();
        let mut center = differences.split_off(y.outputs() * mean.len());
        add_scaled(&mut center, 1.0, mean);
        Ok(Self {
            differences: Matrix::from_vec(differences, y.outputs(), mean.len())?,
            center,
        })
    }

    /// The scores whose weights are the rows AΔ. Several sets of them may be stacked.
    pub(super) fn scores(&self, weights: Matrix<f64>) -> Result<Linear, Error> {
        let share = if self.differences.rows() == 1 {
            0.0
        } else {
            -0.5
        };
        let pairs = weights.each_row().zip(self.differences.each_row().cycle());
        let intercepts = pairs
            .map(|(weights, delta)| share * dot(weights, delta))
            .collect();
        Linear::new(weights, intercepts)?.after_centering(&self.center)
    }

    /// The scores for A = I.
    pub(super) fn nearest_mean(&self) -> Result<Linear, Error> {
        self.scores(self.differences.clone())
    }
}

/// Each Δ as a combination of the training rows.
pub(super) fn coefficients(y: &Classes) -> Result<Matrix<f64>, Error> {
    Ok(Matrix::from_fn(
        y.outputs(),
        y.ids().len(),
        |output, row| {
            let id = y.ids()[row];
            let own = 1.0 / y.sizes()[id] as f64;
            match y.count() {
                2 => [-own, own][id],
                _ if id == output => own - center_share(y, id),
                _ => -center_share(y, id),
            }
        },
    )?)
}

fn center_share(y: &Classes, id: usize) -> f64 {
    1.0 / (y.count() * y.sizes()[id]) as f64
}

/// The divisor of the pooled covariance.
pub(super) fn freedom(y: &Classes) -> f64 {
    (y.ids().len() - y.count()).max(1) as f64
}

/// Each feature's sums of squares between and within the classes.
#[derive(Clone, Debug)]
pub(super) struct Variation {
    pub(super) between: Vec<f64>,
    pub(super) within: Vec<f64>,
}

impl Variation {
    pub(super) fn new(x: &Data<'_>, y: &Classes) -> Result<Self, Error> {
        let zeros = || crate::linalg::zeros(x.cols());
        let (mut between, mut within, mut mean) = (zeros()?, zeros()?, zeros()?);
        let mut seen = 0.0;
        for rows in y.members() {
            let (means, deviations) = x.select(&rows).means_and_deviations()?;
            let size = rows.len() as f64;
            let share = size / (seen + size);
            for col in 0..x.cols() {
                let step = means[col] - mean[col];
                mean[col] += share * step;
                between[col] += seen * share * step * step;
                within[col] += size * deviations[col] * deviations[col];
            }
            seen += size;
        }
        Error::check_finite("a variance", &between)?;
        Error::check_finite("a variance", &within)?;
        Ok(Self { between, within })
    }
}

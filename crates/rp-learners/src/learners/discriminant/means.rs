//! Class means, and the scores that a discriminant builds on them.

use rp_core::Matrix;

use crate::data::{Classes, Data};
use crate::numeric::vector::{add_scaled, dot};
use crate::numeric::{Rows, zeros};
use crate::{Error, Linear};

/// The class means μ as contrasts about their own mean m.
///
/// Given a precision A, two classes have the score (AΔ)ᵀ(x − m) with Δ = μ₁ − μ₀. More have one
/// each, (AΔ)ᵀ(x − m − Δ/2) with Δ = μ − m, which picks the nearest mean in the metric A.
#[derive(Clone, Debug)]
pub(super) struct Contrasts {
    /// A row Δ for each score.
    pub(super) differences: Matrix<f64>,
    pub(super) center: Vec<f64>,
}

impl Contrasts {
    pub(super) fn new(x: &Data<'_>, y: &Classes) -> Result<Self, Error> {
        let mut members = y.members().into_iter();
        let mut center = x.select(&members.next().unwrap_or_default()).means()?;
        // Measured from the first class, so that equal means differ by exactly 0.
        let mut differences = Matrix::zeros(y.outputs(), x.cols())?;
        let mut step = zeros(x.cols())?;
        for (rows, difference) in members.rev().zip(differences.each_row_mut().rev()) {
            difference.copy_from_slice(&x.select(&rows).means()?);
            add_scaled(difference, -1.0, &center);
            add_scaled(&mut step, 1.0 / y.count() as f64, difference);
        }
        add_scaled(&mut center, 1.0, &step);
        if y.count() > 2 {
            differences.add_to_rows(-1.0, &step);
        }
        Ok(Self {
            differences,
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

    /// ΔᵀAΔ, on average over the scores.
    pub(super) fn separation(&self, scores: &Linear) -> f64 {
        let pairs = scores
            .weights()
            .each_row()
            .zip(self.differences.each_row().cycle());
        pairs
            .map(|(weights, delta)| dot(weights, delta))
            .sum::<f64>()
            / scores.intercepts().len() as f64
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
        let cols = x.cols();
        let (mut between, mut within, mut mean) = (zeros(cols)?, zeros(cols)?, zeros(cols)?);
        let mut seen = 0.0;
        for rows in y.members() {
            let (means, deviations) = x.select(&rows).means_and_deviations()?;
            let size = rows.len() as f64;
            let share = size / (seen + size);
            for col in 0..cols {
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

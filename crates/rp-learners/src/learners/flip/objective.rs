//! The mean flip probability of one two-class problem, with its gradient.

use rp_theory::flip::Loss;

use super::descent::Point;
use crate::learners::halfspace::Augmented;
use crate::numeric::vector::{add_scaled, dot, norm, normalize, scale};

/// The mean of gₖ(zᵢᵀh/‖h‖), where zᵢ is row i times `factors[i]`.
pub(super) struct Objective<'a> {
    pub(super) rows: &'a Augmented<'a>,
    pub(super) factors: &'a [f64],
    pub(super) loss: Loss,
}

impl Objective<'_> {
    pub(super) fn at(&self, h: Vec<f64>) -> Point {
        let length = norm(&h);
        let mut cosines = self.rows.margins(self.factors, &h);
        scale(&mut cosines, length.recip());
        let mut slopes = vec![0.0; cosines.len()];
        // A step so wild that the cosines are not finite is refused by the line search.
        let value = self
            .loss
            .mean_and_slopes(&cosines, &mut slopes)
            .unwrap_or(f64::INFINITY);
        let mut gradient = self.rows.combine(
            slopes
                .iter()
                .zip(self.factors)
                .map(|(s, f)| s * f)
                .enumerate(),
        );
        add_scaled(&mut gradient, -dot(&slopes, &cosines) / length, &h);
        scale(&mut gradient, (cosines.len() as f64 * length).recip());
        Point {
            x: h,
            value,
            gradient,
        }
    }
}

/// Σzᵢ at unit length, which is the minimiser at k = 2; or an axis, if that sum is zero.
pub(super) fn mean_direction(rows: &Augmented<'_>, factors: &[f64]) -> Vec<f64> {
    let mut normal = rows.combine(factors.iter().copied().enumerate());
    if normalize(&mut normal) == 0.0 {
        normal[0] = 1.0;
    }
    normal
}

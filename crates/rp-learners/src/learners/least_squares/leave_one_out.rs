//! Ridge regression's leave-one-out residuals at any penalty, from one eigendecomposition.
//!
//! With H the hat matrix, row i's residual is (y − Hy)ᵢ/(1 − Hᵢᵢ). Both are summed from what each
//! axis leaves unfitted, so neither cancels as the penalty goes to 0. A whole group g is left out
//! likewise: its residuals are (I − H_gg)⁻¹(y − Hy)_g.

use rp_core::Matrix;

use crate::data::Data;
use crate::numeric::vector::{add_scaled, dot, scale};
use crate::numeric::{Eigen, Rows, product, solve_positive, spaced};
use crate::{Error, Groups};

/// So many rows rank the penalties well. The fits use them all.
const CHECKED_ROWS: usize = 5000;
/// A row whose leverage is this near 1 has an axis to itself.
const FULL_LEVERAGE: f64 = 1e-9;

/// Below this share of the least eigenvalue, a penalty leaves a group's block of I − H to rounding.
const LEAST_PENALTY: f64 = 1e-6;
const JITTER: f64 = 1e-12;
/// The residual where that block is singular all the same. It rules the penalty out.
const UNPREDICTABLE: f64 = 1e6;

/// The eigenvalues of XᵀX, and the targets along its axes.
pub(crate) struct LeaveOneOut {
    /// The rows that have residuals.
    pub(crate) checked: Vec<usize>,
    eigenvalues: Vec<f64>,
    /// The right singular vectors if the rows outnumber the features.
    right: Option<Matrix<f64>>,
    /// The left ones, at the checked rows.
    left: Matrix<f64>,
    /// Uᵀy, with a row for each target.
    coordinates: Matrix<f64>,
    /// y − Hy and 1 − Hᵢᵢ with no penalty.
    unfitted: Matrix<f64>,
    slack: Vec<f64>,
    /// What the intercept adds to each entry of H.
    level: f64,
    /// The dimensions that no penalty fits.
    free: usize,
    /// The places among the checked rows of each group that has several.
    blocks: Vec<Vec<usize>>,
}

/// Half-decade steps, from a penalty that leaves nothing to one that takes nothing. The last is as
/// good as 0. The eigenvalues decrease.
pub(super) fn penalties(eigenvalues: &[f64]) -> Vec<f64> {
    let (Some(greatest), Some(least)) = (eigenvalues.first(), eigenvalues.last()) else {
        return vec![1.0];
    };
    let steps = (0..40).map(|step| greatest * 10f64.powf(2.0 - 0.5 * f64::from(step)));
    steps
        .take_while(|&penalty| penalty > 0.02 * least)
        .chain([1e-12 * least])
        .collect()
}

impl LeaveOneOut {
    /// `targets` has a row for each target. With an `intercept`, they and `x` are centred.
    pub(crate) fn new(
        x: &Data<'_>,
        targets: &Matrix<f64>,
        intercept: bool,
        groups: Option<&Groups>,
    ) -> Result<Self, Error> {
        let (rows, is_tall) = (x.rows(), x.rows() > x.cols());
        let (checked, blocks) =
            rows_to_check(rows, if is_tall { CHECKED_ROWS } else { rows }, groups);
        let products = if is_tall { x.scatter()? } else { x.gram()? };
        let trace: f64 = (0..products.rows()).map(|i| products.at(i)[i]).sum();
        let Eigen { values, vectors } = Eigen::new(&products, 16.0 * f64::EPSILON * trace)?;
        let (left, coordinates, right) = if is_tall {
            let inverses = Vec::from_iter(values.iter().map(|value| value.sqrt().recip()));
            let mut left = product(
                vectors.faer(),
                x.select(&checked).to_dense()?.faer().transpose(),
            )?;
            left.each_row_mut()
                .zip(&inverses)
                .for_each(|(axis, &inverse)| scale(axis, inverse));
            let mut coordinates = product(x.combine(targets)?.faer(), vectors.faer().transpose())?;
            coordinates.scale_columns(&inverses);
            (left, coordinates, Some(vectors))
        } else {
            let coordinates = product(targets.faer(), vectors.faer().transpose())?;
            let left =
                Matrix::from_fn(values.len(), rows, |axis, at| vectors.at(axis)[checked[at]])?;
            (left, coordinates, None)
        };

        let level = f64::from(intercept) / rows as f64;
        let mut slack = vec![1.0 - level; checked.len()];
        for axis in left.each_row() {
            slack
                .iter_mut()
                .zip(axis)
                .for_each(|(slack, entry)| *slack -= entry * entry);
        }
        slack
            .iter_mut()
            .filter(|slack| **slack < FULL_LEVERAGE)
            .for_each(|slack| *slack = 0.0);
        let fitted = product(coordinates.faer(), left.faer())?;
        let unfitted = Matrix::from_fn(targets.rows(), checked.len(), |target, at| {
            match slack[at] {
                0.0 => 0.0,
                _ => targets.at(target)[checked[at]] - fitted.at(target)[at],
            }
        })?;
        Ok(Self {
            checked,
            free: rows.saturating_sub(values.len() + usize::from(intercept)),
            eigenvalues: values,
            right,
            left,
            coordinates,
            unfitted,
            slack,
            level,
            blocks,
        })
    }

    pub(crate) fn penalties(&self) -> Vec<f64> {
        penalties(&self.eigenvalues)
    }

    /// Satterthwaite's degrees of freedom for the squared error at this penalty.
    ///
    /// With about as many rows as features, a small penalty leaves all the residuals along a few axes.
    /// Their sum of squares is then often low by luck.
    pub(super) fn freedom(&self, penalty: f64) -> f64 {
        let moment = |power| {
            let kept = self
                .eigenvalues
                .iter()
                .map(|value| (penalty / (value + penalty)).powi(power));
            self.free as f64 + kept.sum::<f64>()
        };
        (moment(2).powi(2) / moment(4)).max(1.0)
    }

    /// For each target, each checked row's residual in a fit to the rows of the other groups.
    pub(crate) fn residuals(&self, penalty: f64) -> Result<Matrix<f64>, Error> {
        let least = self.eigenvalues.last().filter(|_| !self.blocks.is_empty());
        let penalty = penalty.max(least.map_or(0.0, |least| LEAST_PENALTY * least));
        let kept = Vec::from_iter(
            self.eigenvalues
                .iter()
                .map(|value| penalty / (value + penalty)),
        );
        let mut slack = self.slack.clone();
        for (axis, share) in self.left.each_row().zip(&kept) {
            slack
                .iter_mut()
                .zip(axis)
                .for_each(|(slack, entry)| *slack += share * entry * entry);
        }
        let mut coordinates = self.coordinates.clone();
        coordinates.scale_columns(&kept);
        let mut residuals = product(coordinates.faer(), self.left.faer())?;
        add_scaled(residuals.as_mut_slice(), 1.0, self.unfitted.as_slice());
        for block in &self.blocks {
            self.leave_block_out(block, &kept, &mut residuals)?;
            block.iter().for_each(|&at| slack[at] = 1.0);
        }
        residuals.scale_columns(&Vec::from_iter(
            slack
                .iter()
                .map(|&slack| if slack > 0.0 { slack.recip() } else { 0.0 }),
        ));
        Ok(residuals)
    }

    /// Multiplies the residuals of these places by the inverse of their block of I − H.
    fn leave_block_out(
        &self,
        block: &[usize],
        kept: &[f64],
        residuals: &mut Matrix<f64>,
    ) -> Result<(), Error> {
        let fitted = Matrix::from_fn(block.len(), kept.len(), |at, axis| {
            self.left.at(axis)[block[at]] * (1.0 - kept[axis]).sqrt()
        })?;
        let hat = product(fitted.faer(), fitted.faer().transpose())?;
        let slack = Matrix::from_fn(block.len(), block.len(), |a, b| {
            f64::from(a == b) * (1.0 + JITTER) - self.level - hat.at(a)[b]
        })?;
        let mut own = Matrix::from_fn(residuals.rows(), block.len(), |target, at| {
            residuals.at(target)[block[at]]
        })?;
        if !solve_positive(slack, own.as_mut_slice())? {
            own.as_mut_slice().fill(UNPREDICTABLE);
        }
        for (residuals, own) in residuals.each_row_mut().zip(own.each_row()) {
            block
                .iter()
                .zip(own)
                .for_each(|(&at, &residual)| residuals[at] = residual);
        }
        Ok(())
    }

    /// The first target's weights, averaged over the penalties in these shares.
    pub(super) fn weights(
        &self,
        x: &Data<'_>,
        penalties: &[f64],
        shares: &[f64],
    ) -> Result<Vec<f64>, Error> {
        let along = Matrix::from_fn(1, self.eigenvalues.len(), |_, axis| {
            let value = self.eigenvalues[axis];
            let inverses =
                Vec::from_iter(penalties.iter().map(|penalty| (value + penalty).recip()));
            let length = if self.right.is_some() {
                value.sqrt()
            } else {
                1.0
            };
            self.coordinates.at(0)[axis] * length * dot(&inverses, shares)
        })?;
        Ok(match &self.right {
            Some(right) => product(along.faer(), right.faer())?,
            None => x
                .select(&self.checked)
                .combine(&product(along.faer(), self.left.faer())?)?,
        }
        .into_vec())
    }
}

/// About `most` of the rows, in whole groups, and the places among them of each group of several.
fn rows_to_check(
    rows: usize,
    most: usize,
    groups: Option<&Groups>,
) -> (Vec<usize>, Vec<Vec<usize>>) {
    // With one group there is nothing else to predict it from.
    let Some(members) = groups
        .filter(|groups| groups.count() > 1)
        .map(Groups::members)
    else {
        return (spaced(&Vec::from_iter(0..rows), most), Vec::new());
    };
    let (mut checked, mut blocks) = (Vec::new(), Vec::new());
    for group in spaced(
        &Vec::from_iter(0..members.len()),
        (members.len() * most).div_ceil(rows),
    ) {
        let places = checked.len()..checked.len() + members[group].len();
        blocks.extend((places.len() > 1).then(|| Vec::from_iter(places)));
        checked.extend(&members[group]);
    }
    (checked, blocks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{LeastSquares, Regress};

    #[test]
    fn a_group_has_the_residuals_of_a_fit_without_it() {
        let ids = Vec::from_iter((0..30).map(|row| (row * 7 % 30_usize).pow(2) / 100));
        for cols in [6, 50] {
            let x = Matrix::from_fn(30, cols, |i, j| ((cols * i + j).pow(2) as f64).sin()).unwrap();
            let y = Vec::from_iter((0..30).map(|row| f64::from(row) - 14.5));
            let (centered, targets) = (
                Data::of(&x).centered().unwrap().0,
                Matrix::from_vec(y.clone(), 1, 30).unwrap(),
            );
            let ridge =
                LeaveOneOut::new(&centered, &targets, true, Some(&Groups::new(&ids))).unwrap();
            for penalty in [1e-3, 2.0] {
                for (residual, &row) in ridge
                    .residuals(penalty)
                    .unwrap()
                    .as_slice()
                    .iter()
                    .zip(&ridge.checked)
                {
                    let others = Vec::from_iter((0..30).filter(|&other| ids[other] != ids[row]));
                    let seen = Data::of(&x).select(&others).to_dense().unwrap();
                    let model = LeastSquares::new()
                        .ridge(penalty)
                        .fit(&seen, &Vec::from_iter(others.iter().map(|&at| y[at])));
                    let expected = y[row] - model.unwrap().predict(&x).unwrap()[row];
                    // The jitter is 10⁻⁷ of the smallest block.
                    assert!(
                        (residual - expected).abs() < 1e-5,
                        "{cols}, {penalty}: {residual} is not {expected}"
                    );
                }
            }
        }
    }
}

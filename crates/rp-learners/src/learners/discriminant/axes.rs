//! The eigenbasis of the within-class covariance, and precisions that are diagonal in it.

use rp_core::Matrix;

use super::means::{self, freedom};
use crate::Error;
use crate::data::{Classes, Data};
use crate::numeric::vector::{add_scaled, dot};
use crate::numeric::{Eigen, Rows, product};

/// An orthonormal basis Q of all that a discriminant can learn: the ρ eigenvectors of the pooled
/// covariance Σ̂, then whatever part of the contrasts lies outside their span.
#[derive(Debug)]
pub(super) struct Axes {
    /// The non-zero eigenvalues of Σ̂, decreasing.
    pub(super) eigenvalues: Vec<f64>,
    /// Each contrast Δ in the basis.
    pub(super) coordinates: Matrix<f64>,
    /// A row for each basis vector. From a Gram matrix, it holds the vector's coefficients on the
    /// training rows, which sum to 0.
    pub(super) basis: Matrix<f64>,
    pub(super) features: usize,
    /// The divisor of Σ̂.
    pub(super) freedom: f64,
    /// The squared length of what the contrasts have outside the basis, if that is of a subsample.
    pub(super) outside: f64,
}

/// A precision that shares the eigenvectors of Σ̂.
#[derive(Clone, Debug)]
pub(super) struct Filter {
    /// Its eigenvalue on each of them.
    pub(super) range: Vec<f64>,
    /// Its eigenvalue on the null space.
    pub(super) null: f64,
    /// Whether it is (Σ̂ + γI)⁻¹ for some γ > 0.
    pub(super) is_ridge: bool,
}

impl Filter {
    /// A weighted sum of filters, of which there is at least one.
    pub(super) fn mix(filters: &[Self], weights: &[f64]) -> Self {
        let sum = |axis| {
            filters
                .iter()
                .zip(weights)
                .map(|(filter, w)| w * filter.on(axis))
                .sum()
        };
        let rank = filters[0].range.len();
        Self {
            range: (0..rank).map(sum).collect(),
            null: sum(rank),
            is_ridge: false,
        }
    }

    /// Its eigenvalue on one vector of the basis.
    pub(super) fn on(&self, axis: usize) -> f64 {
        self.range.get(axis).copied().unwrap_or(self.null)
    }
}

impl Axes {
    /// From the N × N inner products of the rows, about any centre near them.
    pub(super) fn from_gram(
        gram: &Matrix<f64>,
        y: &Classes,
        features: usize,
    ) -> Result<Self, Error> {
        let rows = gram.rows();
        let trace: f64 = (0..rows).map(|i| gram.at(i)[i]).sum();
        // Classes are centred after the products, so rounding is relative to the total spread.
        let floor = (rows + 16) as f64 * f64::EPSILON * trace;
        let mut half = gram.clone();
        center_within_classes(&mut half, y);
        let mut within = Matrix::from_fn(rows, rows, |i, j| half.at(j)[i])?;
        drop(half);
        center_within_classes(&mut within, y);

        let Eigen {
            values,
            vectors: mut basis,
        } = Eigen::new(&within, floor)?;
        center_within_classes(&mut basis, y);
        for (vector, value) in basis.each_row_mut().zip(&values) {
            vector.iter_mut().for_each(|entry| *entry /= value.sqrt());
        }
        let inner = |a: &Matrix<f64>, b: &Matrix<f64>| {
            product(product(a.faer(), gram.faer())?.faer(), b.faer().transpose())
        };
        let (basis, coordinates) =
            complete(basis, &means::coefficients(y)?, features, floor, inner)?;
        Ok(Self::new(values, basis, coordinates, y, features))
    }

    /// From the d × d scatter matrix.
    pub(super) fn from_scatter(
        x: &Data<'_>,
        y: &Classes,
        contrasts: &Matrix<f64>,
    ) -> Result<Self, Error> {
        let mut scatter = Matrix::zeros(x.cols(), x.cols())?;
        for rows in y.members() {
            let class = x.select(&rows).centered()?.0.scatter()?;
            add_scaled(scatter.as_mut_slice(), 1.0, class.as_slice());
        }
        let trace: f64 = (0..x.cols()).map(|i| scatter.at(i)[i]).sum();
        let Eigen { values, vectors } = Eigen::new(&scatter, 16.0 * f64::EPSILON * trace)?;
        let inner = |a: &Matrix<f64>, b: &Matrix<f64>| product(a.faer(), b.faer().transpose());
        let (basis, coordinates) = complete(vectors, contrasts, x.cols(), f64::EPSILON, inner)?;
        Ok(Self::new(values, basis, coordinates, y, x.cols()))
    }

    fn new(
        scatter: Vec<f64>,
        basis: Matrix<f64>,
        coordinates: Matrix<f64>,
        y: &Classes,
        features: usize,
    ) -> Self {
        Self {
            eigenvalues: scatter.iter().map(|value| value / freedom(y)).collect(),
            coordinates,
            basis,
            features,
            freedom: freedom(y),
            outside: 0.0,
        }
    }

    /// ρ.
    pub(super) fn rank(&self) -> usize {
        self.eigenvalues.len()
    }

    /// The number of basis vectors.
    pub(super) fn dimension(&self) -> usize {
        self.basis.rows()
    }

    pub(super) fn outputs(&self) -> usize {
        self.coordinates.rows()
    }

    /// The coordinates of the weights AΔ under each precision A, stacked.
    pub(super) fn filtered(&self, filters: &[Filter]) -> Result<Matrix<f64>, Error> {
        let outputs = self.outputs();
        let entry = |row: usize, axis: usize| {
            filters[row / outputs].on(axis) * self.coordinates.at(row % outputs)[axis]
        };
        Ok(Matrix::from_fn(
            filters.len() * outputs,
            self.dimension(),
            entry,
        )?)
    }

    /// ΔᵀAΔ, on average over the contrasts.
    pub(super) fn separation(&self, filter: &Filter) -> f64 {
        self.quadratic(|axis| filter.on(axis)) + filter.null * self.outside / self.outputs() as f64
    }

    /// The variance of the training scores within a class, ΔᵀAΣ̂AΔ, on the same average.
    pub(super) fn variance(&self, filter: &Filter) -> f64 {
        self.quadratic(|axis| {
            self.eigenvalues
                .get(axis)
                .map_or(0.0, |value| filter.on(axis) * value * filter.on(axis))
        })
    }

    /// tr(AΣ̂), the effective number of dimensions.
    pub(super) fn dimensions(&self, filter: &Filter) -> f64 {
        dot(&filter.range, &self.eigenvalues)
    }

    fn quadratic(&self, diagonal: impl Fn(usize) -> f64) -> f64 {
        let terms = self
            .coordinates
            .each_row()
            .flat_map(|delta| delta.iter().enumerate());
        terms.map(|(axis, x)| diagonal(axis) * x * x).sum::<f64>() / self.outputs() as f64
    }

    /// Σ̂⁺.
    pub(super) fn pseudo_inverse(&self) -> Filter {
        Filter {
            null: 0.0,
            is_ridge: false,
            ..self.ridge(0.0)
        }
    }

    /// (Σ̂ + γI)⁻¹.
    pub(super) fn ridge(&self, ridge: f64) -> Filter {
        let range = self
            .eigenvalues
            .iter()
            .map(|value| 1.0 / (value + ridge))
            .collect();
        Filter {
            range,
            null: 1.0 / ridge,
            is_ridge: true,
        }
    }
}

/// Extends an orthonormal basis to span the contrasts, and gives their coordinates.
///
/// `inner` takes the inner products of rows, with rounding error `noise` for unit coefficients.
fn complete(
    basis: Matrix<f64>,
    contrasts: &Matrix<f64>,
    features: usize,
    noise: f64,
    inner: impl Fn(&Matrix<f64>, &Matrix<f64>) -> Result<Matrix<f64>, Error>,
) -> Result<(Matrix<f64>, Matrix<f64>), Error> {
    let (rank, width) = (basis.rows(), basis.cols());
    let mut outside = contrasts.clone();
    // A second pass removes what rounding left of the first.
    for _ in 0..2 {
        let inside = product(inner(&outside, &basis)?.faer(), basis.faer())?;
        add_scaled(outside.as_mut_slice(), -1.0, inside.as_slice());
    }
    let square = |rows: &Matrix<f64>| dot(rows.as_slice(), rows.as_slice());
    let floor = noise * square(contrasts).max(square(&outside));
    let extra = Eigen::new(&inner(&outside, &outside)?, floor)?;
    let directions = product(extra.vectors.faer(), outside.faer())?;

    let mut basis = basis.into_vec();
    let room = features.saturating_sub(rank);
    for (direction, value) in directions.each_row().zip(&extra.values).take(room) {
        basis.extend(direction.iter().map(|entry| entry / value.sqrt()));
    }
    let basis = Matrix::from_vec(basis, rank + room.min(extra.values.len()), width)?;
    let coordinates = inner(contrasts, &basis)?;
    Ok((basis, coordinates))
}

/// In each row, takes from every entry the mean of those whose columns share its class.
fn center_within_classes(matrix: &mut Matrix<f64>, y: &Classes) {
    let mut means = vec![0.0; y.count()];
    for row in matrix.each_row_mut() {
        means.fill(0.0);
        row.iter()
            .zip(y.ids())
            .for_each(|(entry, &id)| means[id] += entry);
        means
            .iter_mut()
            .zip(y.sizes())
            .for_each(|(sum, &size)| *sum /= size as f64);
        row.iter_mut()
            .zip(y.ids())
            .for_each(|(entry, &id)| *entry -= means[id]);
    }
}

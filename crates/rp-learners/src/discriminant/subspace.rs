//! The training set in the eigenbasis of its within-class covariance.

use rp_core::Matrix;

use super::means::{self, Contrasts, freedom};
use crate::classes::Classes;
use crate::data::Data;
use crate::linalg::{Eigen, Rows, add_scaled, dot, product};
use crate::{Error, Linear};

/// The largest eigenproblem attempted. It takes minutes and a few GiB.
pub(super) const MOST_SIDE: usize = 10_000;

/// An orthonormal basis Q of all that a discriminant can learn: the ρ eigenvectors of the pooled
/// covariance Σ̂, then whatever part of the contrasts lies outside their span.
///
/// It comes from the smaller of the N × N Gram matrix and the d × d covariance.
#[derive(Debug)]
pub(super) struct Subspace<'a> {
    /// The non-zero eigenvalues of Σ̂, decreasing.
    pub(super) eigenvalues: Vec<f64>,
    /// Each contrast Δ in the basis.
    pub(super) coordinates: Matrix<f64>,
    pub(super) contrasts: Contrasts,
    /// A row for each basis vector: its coefficients on `frame`, or else the vector itself.
    basis: Matrix<f64>,
    /// The centred training rows, when they are fewer than the features.
    frame: Option<Data<'a>>,
}

/// A precision that shares the eigenvectors of Σ̂.
#[derive(Clone, Debug)]
pub(super) struct Filter {
    /// Its eigenvalue on each of them.
    pub(super) range: Vec<f64>,
    /// Its eigenvalue on the null space.
    pub(super) null: f64,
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
        }
    }

    /// Its eigenvalue on one vector of the basis.
    pub(super) fn on(&self, axis: usize) -> f64 {
        self.range.get(axis).copied().unwrap_or(self.null)
    }
}

impl<'a> Subspace<'a> {
    pub(super) fn new(x: &Data<'a>, y: &Classes) -> Result<Self, Error> {
        let (rows, cols) = (x.rows(), x.cols());
        if rows.min(cols) > MOST_SIDE {
            return Err(Error::unsupported(format!(
                "a full covariance needs at most {MOST_SIDE} rows or at most {MOST_SIDE} features, \
                 but the input is {rows} × {cols}; project it first, or use the SVM"
            )));
        }
        let (centered, mean) = x.centered()?;
        let contrasts = Contrasts::new(&centered, &mean, y)?;
        let (mut eigenvalues, basis, coordinates) = if rows <= cols {
            from_gram(&centered.gram()?, y, cols)?
        } else {
            from_scatter(x, y, &contrasts.differences)?
        };
        eigenvalues
            .iter_mut()
            .for_each(|value| *value /= freedom(y));
        let frame = (rows <= cols).then_some(centered);
        Ok(Self {
            eigenvalues,
            coordinates,
            contrasts,
            basis,
            frame,
        })
    }

    /// ρ.
    pub(super) fn rank(&self) -> usize {
        self.eigenvalues.len()
    }

    /// The number of basis vectors.
    pub(super) fn dimension(&self) -> usize {
        self.basis.rows()
    }

    pub(super) fn features(&self) -> usize {
        self.contrasts.differences.cols()
    }

    pub(super) fn outputs(&self) -> usize {
        self.coordinates.rows()
    }

    /// Qc for each row c.
    pub(super) fn lift(&self, coordinates: &Matrix<f64>) -> Result<Matrix<f64>, Error> {
        let lifted = product(coordinates.faer(), self.basis.faer())?;
        match &self.frame {
            Some(frame) => frame.combine(&lifted),
            None => Ok(lifted),
        }
    }

    /// Qᵀv for each row v.
    pub(super) fn restrict(&self, vectors: &Matrix<f64>) -> Result<Matrix<f64>, Error> {
        let basis = self.basis.faer().transpose();
        match &self.frame {
            Some(frame) => product(frame.times(vectors)?.faer().transpose(), basis),
            None => product(vectors.faer(), basis),
        }
    }

    /// The scores under each precision, stacked.
    pub(super) fn scores(&self, filters: &[Filter]) -> Result<Linear, Error> {
        let outputs = self.outputs();
        let filtered = Matrix::from_fn(filters.len() * outputs, self.dimension(), |row, axis| {
            filters[row / outputs].on(axis) * self.coordinates.at(row % outputs)[axis]
        })?;
        self.contrasts.scores(self.lift(&filtered)?)
    }

    /// Σ̂⁺.
    pub(super) fn pseudo_inverse(&self) -> Filter {
        Filter {
            null: 0.0,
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
        }
    }
}

/// The eigenvalues of the within-class scatter, the basis, and the contrasts' coordinates.
type Parts = (Vec<f64>, Matrix<f64>, Matrix<f64>);

fn from_gram(gram: &Matrix<f64>, y: &Classes, features: usize) -> Result<Parts, Error> {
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
    let (basis, coordinates) = complete(basis, &means::coefficients(y)?, features, floor, inner)?;
    Ok((values, basis, coordinates))
}

fn from_scatter(x: &Data<'_>, y: &Classes, contrasts: &Matrix<f64>) -> Result<Parts, Error> {
    let mut scatter = Matrix::zeros(x.cols(), x.cols())?;
    for rows in y.members() {
        let class = x.select(&rows).centered()?.0.scatter()?;
        add_scaled(scatter.as_mut_slice(), 1.0, class.as_slice());
    }
    let trace: f64 = (0..x.cols()).map(|i| scatter.at(i)[i]).sum();
    let Eigen { values, vectors } = Eigen::new(&scatter, 16.0 * f64::EPSILON * trace)?;
    let inner = |a: &Matrix<f64>, b: &Matrix<f64>| product(a.faer(), b.faer().transpose());
    let (basis, coordinates) = complete(vectors, contrasts, x.cols(), f64::EPSILON, inner)?;
    Ok((values, basis, coordinates))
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

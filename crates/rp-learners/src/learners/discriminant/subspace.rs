//! A training set with its axes, from the smaller of its Gram matrix and its covariance.

use std::sync::Arc;

use rp_core::Matrix;

use super::axes::{Axes, Filter};
use super::means::Contrasts;
use crate::data::{Classes, Data, Occupied};
use crate::numeric::vector::{add_scaled, dot};
use crate::numeric::{Rows, product, spaced};
use crate::{Error, Linear};

/// The largest eigenproblem attempted. It takes minutes and a few GiB.
pub(super) const MOST_SIDE: usize = 10_000;

/// Carries vectors between the features and the [`Axes`].
#[derive(Debug)]
pub(super) struct Subspace<'a> {
    pub(super) axes: Axes,
    pub(super) contrasts: Contrasts,
    /// The centred training rows, when the axes are combinations of them.
    training_rows: Option<Data<'a>>,
    /// What the contrasts have outside the axes, when those are of some rows or features only.
    outside: Option<Matrix<f64>>,
    /// The features that the axes are of, if not all.
    columns: Option<Arc<Occupied>>,
}

impl<'a> Subspace<'a> {
    pub(super) fn new(x: &Data<'a>, y: &Classes) -> Result<Self, Error> {
        Ok(Self::keeping_gram(x, y)?.0)
    }

    /// With the Gram matrix of the rows about the contrasts' centre, if one was formed.
    pub(super) fn keeping_gram(
        x: &Data<'a>,
        y: &Classes,
    ) -> Result<(Self, Option<Matrix<f64>>), Error> {
        let (rows, cols) = (x.rows(), x.cols());
        if rows.min(cols) > MOST_SIDE {
            return Err(Error::unsupported(format!(
                "a full covariance needs at most {MOST_SIDE} rows or at most {MOST_SIDE} features, \
                 but the input is {rows} × {cols}; project it first, or use the SVM"
            )));
        }
        let contrasts = Contrasts::new(x, y)?;
        let (axes, training_rows, gram) = if rows <= cols {
            let centered = x.centered_at(&contrasts.center)?;
            let gram = centered.gram()?;
            (Axes::from_gram(&gram, y, cols)?, Some(centered), Some(gram))
        } else {
            (
                Axes::from_scatter(x, y, &contrasts.differences)?,
                None,
                None,
            )
        };
        if axes.rank() == 0 {
            x.check_spread()?;
        }
        let subspace = Self {
            axes,
            contrasts,
            training_rows,
            outside: None,
            columns: None,
        };
        Ok((subspace, gram))
    }

    /// With the means of all the rows, and the covariance of at most `most` of them if there are
    /// more features than that too. So the cost is bounded, and one more row changes little.
    pub(super) fn bounded(x: &Data<'a>, y: &Classes, most: usize) -> Result<Self, Error> {
        if x.rows().min(x.cols()) <= most {
            return Self::new(x, y);
        }
        let rows = spaced(&y.members().concat(), most);
        let mut part = Self::new(&x.select(&rows), &y.select(&rows).0)?;
        part.contrasts = Contrasts::new(x, y)?;
        part.axes.coordinates = part.restrict(&part.contrasts.differences)?;
        let mut outside = part.contrasts.differences.clone();
        add_scaled(
            outside.as_mut_slice(),
            -1.0,
            part.lift(&part.axes.coordinates)?.as_slice(),
        );
        part.axes.outside = dot(outside.as_slice(), outside.as_slice());
        Ok(Self {
            outside: Some(outside),
            ..part
        })
    }

    /// For rows of which these were some columns, and which have these contrasts. If it `keeps_rest`, the
    /// other features are taken to have no variance.
    pub(super) fn among(
        mut self,
        columns: Arc<Occupied>,
        contrasts: Contrasts,
        keeps_rest: bool,
    ) -> Self {
        if keeps_rest {
            let mut outside = contrasts.differences.clone();
            for row in outside.each_row_mut() {
                columns.columns.iter().for_each(|&col| row[col] = 0.0);
            }
            (self.axes.features, self.axes.outside) = (
                columns.features,
                dot(outside.as_slice(), outside.as_slice()),
            );
            self.outside = Some(outside);
        }
        Self {
            contrasts,
            columns: Some(columns),
            ..self
        }
    }

    /// For centred rows whose Gram matrix is at hand.
    pub(super) fn with_gram(
        centered: Data<'a>,
        y: &Classes,
        gram: &Matrix<f64>,
    ) -> Result<Self, Error> {
        let axes = Axes::from_gram(gram, y, centered.cols())?;
        if axes.rank() == 0 {
            centered.check_spread()?;
        }
        Ok(Self {
            axes,
            contrasts: Contrasts::new(&centered, y)?,
            training_rows: Some(centered),
            outside: None,
            columns: None,
        })
    }

    /// Qc for each row c.
    pub(super) fn lift(&self, coordinates: &Matrix<f64>) -> Result<Matrix<f64>, Error> {
        let lifted = product(coordinates.faer(), self.axes.basis.faer())?;
        match &self.training_rows {
            Some(training_rows) => training_rows.combine(&lifted),
            None => Ok(lifted),
        }
    }

    /// Qᵀv for each row v.
    pub(super) fn restrict(&self, vectors: &Matrix<f64>) -> Result<Matrix<f64>, Error> {
        let basis = self.axes.basis.faer().transpose();
        match &self.training_rows {
            Some(training_rows) => product(training_rows.times(vectors)?.faer().transpose(), basis),
            None => product(vectors.faer(), basis),
        }
    }

    /// The scores under a precision.
    pub(super) fn scores(&self, filter: &Filter) -> Result<Linear, Error> {
        self.stacked_scores(std::slice::from_ref(filter))
    }

    /// The same under each of several, one after another.
    pub(super) fn stacked_scores(&self, filters: &[Filter]) -> Result<Linear, Error> {
        let mut weights = self.lift(&self.axes.filtered(filters)?)?;
        if let Some(columns) = &self.columns {
            weights = columns.widen(&weights)?;
        }
        if let Some(outside) = self.outside.as_ref().map(Matrix::as_slice) {
            let each = weights
                .as_mut_slice()
                .chunks_mut(outside.len())
                .zip(filters);
            each.for_each(|(weights, filter)| add_scaled(weights, filter.null, outside));
        }
        self.contrasts.scores(weights)
    }
}

//! Discriminants of one sample and of its folds, which share the products of the rows.

use std::borrow::Cow;

use rp_core::Matrix;

use super::axes::{Axes, Filter};
use super::forecast::Training;
use super::means::Contrasts;
use super::subspace::{MOST_SIDE, Subspace};
use crate::data::{Classes, Data};
use crate::numeric::vector::scale;
use crate::numeric::{Rows, product};
use crate::{Error, Split};

/// All the training rows. Centring cancels from every score, so folds share it.
pub(crate) struct Folds<'a> {
    pub(crate) centered: Data<'a>,
    pub(crate) mean: Vec<f64>,
    /// Of the rows, unless they outnumber the features or the side.
    pub(crate) gram: Option<Matrix<f64>>,
    /// The side of the largest eigenproblem.
    most_side: usize,
}

impl<'a> Folds<'a> {
    /// With the subspace of all the rows.
    pub(super) fn with_subspace(x: &Data<'a>, y: &Classes) -> Result<(Self, Subspace<'a>), Error> {
        let (subspace, gram) = Subspace::keeping_gram(x, y)?;
        let folds = Self::about(x, subspace.contrasts.center.clone(), MOST_SIDE)?;
        Ok((Self { gram, ..folds }, subspace))
    }

    /// Given the rows' mean or a centre near it, and with no products yet.
    pub(crate) fn about(x: &Data<'a>, mean: Vec<f64>, most_side: usize) -> Result<Self, Error> {
        Ok(Self {
            centered: x.centered_at(&mean)?,
            mean,
            gram: None,
            most_side,
        })
    }

    pub(crate) fn with_gram(mut self) -> Result<Self, Error> {
        let x = &self.centered;
        if self.gram.is_none() && x.rows() <= x.cols().min(self.most_side) {
            self.gram = Some(x.gram()?);
        }
        Ok(self)
    }

    /// Of all the centred rows, with each feature multiplied by its factor.
    pub(super) fn subspace(
        &self,
        y: &Classes,
        factors: Option<&[f64]>,
    ) -> Result<Subspace<'a>, Error> {
        let x = self.weighted(factors)?;
        match self.gram(factors)? {
            Some(gram) => Subspace::with_gram(x, y, &gram),
            None => Subspace::bounded(&x, y, self.most_side),
        }
    }

    /// The scores of a fold's test rows under each of some precisions, as [`comparable`] leaves them.
    /// `y` has the classes of its training rows.
    pub(super) fn scores(
        &self,
        (fold, y): (&Split, &Classes),
        factors: Option<&[f64]>,
        midpoint: bool,
        filters: impl Fn(&Axes) -> Result<Vec<Filter>, Error>,
    ) -> Result<Matrix<f64>, Error> {
        let Some(gram) = self.gram(factors)? else {
            let x = self.weighted(factors)?;
            let seen = Subspace::bounded(&x.select(&fold.train), y, self.most_side)?;
            return unseen_scores(
                &seen,
                y,
                midpoint,
                filters(&seen.axes)?,
                &x.select(&fold.test),
            );
        };
        // A row stands for its products with the training rows, so nothing here is d wide.
        let products = |rows: &[usize]| {
            Matrix::from_fn(rows.len(), fold.train.len(), |i, j| {
                gram.at(rows[i])[fold.train[j]]
            })
        };
        let (seen, unseen) = (products(&fold.train)?, products(&fold.test)?);
        drop(gram);
        let axes = Axes::from_gram(&seen, y, self.centered.cols())?;
        let (filters, offsets) = comparable(&axes, filters(&axes)?, y, midpoint);
        let weights = product(axes.filtered(&filters)?.faer(), axes.basis.faer())?;
        Contrasts::new(&Data::of(&seen), y)?
            .scores(weights)?
            .shifted(&offsets.concat())?
            .apply(&Data::of(&unseen))
    }

    fn weighted(&self, factors: Option<&[f64]>) -> Result<Data<'a>, Error> {
        factors.map_or_else(
            || Ok(self.centered.clone()),
            |factors| self.centered.scaled_by(factors),
        )
    }

    fn gram(&self, factors: Option<&[f64]>) -> Result<Option<Cow<'_, Matrix<f64>>>, Error> {
        Ok(match (&self.gram, factors) {
            (None, _) => None,
            (Some(gram), None) => Some(Cow::Borrowed(gram)),
            (Some(_), Some(_)) => Some(Cow::Owned(self.weighted(factors)?.gram()?)),
        })
    }
}

/// The scores of other rows under each of some precisions, as [`comparable`] leaves them.
pub(super) fn unseen_scores(
    seen: &Subspace<'_>,
    y: &Classes,
    midpoint: bool,
    filters: Vec<Filter>,
    unseen: &Data<'_>,
) -> Result<Matrix<f64>, Error> {
    let (filters, offsets) = comparable(&seen.axes, filters, y, midpoint);
    seen.stacked_scores(&filters)?
        .shifted(&offsets.concat())?
        .apply(unseen)
}

/// Each precision at a separation of 1, and what removes its forecast bias unless the `midpoint` stays.
pub(super) fn comparable(
    axes: &Axes,
    filters: Vec<Filter>,
    y: &Classes,
    midpoint: bool,
) -> (Vec<Filter>, Vec<Vec<f64>>) {
    let one = |filter| {
        let training = Training::of(axes, &filter);
        let mut offsets = training.forecast(y.sizes()).offsets(true);
        scale(&mut offsets, if midpoint { 0.0 } else { training.unit() });
        (Filter::mix(&[filter], &[training.unit()]), offsets)
    };
    filters.into_iter().map(one).unzip()
}

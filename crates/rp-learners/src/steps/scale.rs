//! Standardisation, learnt on training rows.

use std::sync::{Arc, OnceLock};

use rp_core::{AnySamples, Matrix};

use crate::Error;
use crate::data::{ColumnValues, Data, Occupied};

/// The map x ↦ (x − mean) · factor that gives each feature of a sample mean 0 and variance 1.
///
/// The variance has divisor N. A feature that is constant up to rounding maps to 0: its deviation is
/// at most 10⁻¹³ of its mean, or 2⁻²³ in `f32`. One that merely is tiny is scaled like any other.
#[derive(Clone, Debug)]
pub struct Scaler {
    /// The columns that `means` and `factors` are for, if the rest were empty. Those map to 0, so
    /// they are left out of the result.
    pub(crate) occupied: Option<Arc<Occupied>>,
    pub(crate) means: Vec<f64>,
    pub(crate) factors: Vec<f64>,
    /// The two at full width, once they have been asked for.
    wide: OnceLock<[Vec<f64>; 2]>,
}

impl Scaler {
    /// Measures a sample. To make this part of a model, use
    /// [`standardized`](crate::Learner::standardized).
    ///
    /// # Errors
    /// If `x` is empty or not finite.
    pub fn fit<'a>(x: impl Into<AnySamples<'a>>) -> Result<Self, Error> {
        Moments::of(&Data::new(x.into())?)?.scaler()
    }

    pub(crate) fn new(occupied: Option<Arc<Occupied>>, means: Vec<f64>, factors: Vec<f64>) -> Self {
        Self {
            occupied,
            means,
            factors,
            wide: OnceLock::new(),
        }
    }

    /// The mean of each feature.
    pub fn means(&self) -> &[f64] {
        self.at_full_width()[0]
    }

    /// One over the standard deviation of each feature, or 0 for a constant one.
    pub fn factors(&self) -> &[f64] {
        self.at_full_width()[1]
    }

    /// The standardised rows, which are dense even if `x` is not.
    ///
    /// # Errors
    /// If `x` is empty, not finite or of another width.
    pub fn transform<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<Matrix<f64>, Error> {
        let rows = self
            .apply(&Data::with_width(x.into(), self.features())?)?
            .to_dense()?;
        Error::check_finite("a standardised value", rows.as_slice())?;
        match &self.occupied {
            Some(occupied) => occupied.widen(&rows),
            None => Ok(rows),
        }
    }

    pub(crate) fn features(&self) -> usize {
        (self.occupied.as_ref()).map_or(self.means.len(), |occupied| occupied.features)
    }

    pub(crate) fn apply<'a>(&self, x: &Data<'a>) -> Result<Data<'a>, Error> {
        let x = x.narrowed_to(self.occupied.as_ref())?;
        x.centered_at(&self.means)?.scaled_by(&self.factors)
    }

    /// For rows with more columns, which were empty in training.
    pub(super) fn widened(&self, features: usize) -> Self {
        let columns = match &self.occupied {
            Some(occupied) => occupied.columns.clone(),
            None => Vec::from_iter(0..self.means.len()),
        };
        let occupied = Arc::new(Occupied { columns, features });
        Self::new(Some(occupied), self.means.clone(), self.factors.clone())
    }

    pub(crate) fn column_means(&self) -> ColumnValues {
        ColumnValues::of(&self.means, self.occupied.as_deref())
    }

    pub(crate) fn column_factors(&self) -> ColumnValues {
        ColumnValues::of(&self.factors, self.occupied.as_deref())
    }

    fn at_full_width(&self) -> [&[f64]; 2] {
        let Some(occupied) = &self.occupied else {
            return [&self.means, &self.factors];
        };
        let widen = |narrow: &Vec<f64>| {
            let mut wide = vec![0.0; occupied.features];
            occupied.spread(narrow, &mut wide);
            wide
        };
        let wide = self
            .wide
            .get_or_init(|| [&self.means, &self.factors].map(widen));
        wide.each_ref().map(Vec::as_slice)
    }
}

impl PartialEq for Scaler {
    fn eq(&self, other: &Self) -> bool {
        (&self.occupied, &self.means, &self.factors)
            == (&other.occupied, &other.means, &other.factors)
    }
}

/// The means and standard deviations of the columns of some rows.
pub(crate) struct Moments {
    rows: f64,
    /// The columns that `means` and `deviations` are for, if not all.
    occupied: Option<Arc<Occupied>>,
    means: Vec<f64>,
    deviations: Vec<f64>,
    resolution: f64,
}

impl Moments {
    pub(crate) fn of(x: &Data<'_>) -> Result<Self, Error> {
        let (narrow, occupied) = x.narrowed()?;
        Ok(Self {
            occupied,
            ..Self::of_every_column(&narrow)?
        })
    }

    /// Leaves out no column, for a learner that goes on to use them by number.
    pub(crate) fn of_every_column(x: &Data<'_>) -> Result<Self, Error> {
        let (means, deviations) = x.means_and_deviations()?;
        Ok(Self {
            rows: x.rows() as f64,
            occupied: None,
            means,
            deviations,
            resolution: x.resolution(),
        })
    }

    /// Those of both sets of rows together (Chan, Golub and LeVeque). The narrower gains zeros.
    pub(super) fn merge(self, other: Self) -> Result<Self, Error> {
        let [ours, theirs] = [&self, &other].map(|part| {
            [&part.means, &part.deviations]
                .map(|values| ColumnValues::of(values, part.occupied.as_deref()))
        });
        let lists = ours.iter().chain(&theirs);
        let mut columns = Vec::from_iter(lists.flat_map(|values| values.columns.iter().copied()));
        columns.sort_unstable();
        columns.dedup();
        let features = self.features().max(other.features());
        let occupied = Occupied::if_few(columns, features).map(Arc::new);
        let rows = self.rows + other.rows;
        let (own, share) = (self.rows / rows, other.rows / rows);
        let merged = |at: usize| {
            let col = occupied
                .as_ref()
                .map_or(at, |occupied| occupied.columns[at]);
            let step = theirs[0].get(col) - ours[0].get(col);
            let within = f64::hypot(
                own.sqrt() * ours[1].get(col),
                share.sqrt() * theirs[1].get(col),
            );
            (
                ours[0].get(col) + share * step,
                within.hypot((own * share).sqrt() * step),
            )
        };
        let width = occupied
            .as_ref()
            .map_or(features, |occupied| occupied.columns.len());
        let (means, deviations): (Vec<_>, Vec<_>) = (0..width).map(merged).unzip();
        Error::check_finite("a standard deviation", &deviations)?;
        Ok(Self {
            rows,
            occupied,
            means,
            deviations,
            resolution: self.resolution.max(other.resolution),
        })
    }

    fn features(&self) -> usize {
        (self.occupied.as_ref()).map_or(self.means.len(), |occupied| occupied.features)
    }

    /// The deviations, with 0 for a column that is constant up to rounding.
    pub(crate) fn real_deviations(&self) -> Vec<f64> {
        let real = |(&deviation, mean): (&f64, &f64)| match deviation > self.resolution * mean.abs()
        {
            true => deviation,
            false => 0.0,
        };
        self.deviations.iter().zip(&self.means).map(real).collect()
    }

    pub(crate) fn column_means(&self) -> ColumnValues {
        ColumnValues::of(&self.means, self.occupied.as_deref())
    }

    pub(crate) fn scaler(self) -> Result<Scaler, Error> {
        let mut factors = self.real_deviations();
        for factor in factors.iter_mut().filter(|deviation| **deviation > 0.0) {
            *factor = factor.recip();
        }
        Error::check_finite("the reciprocal of a standard deviation", &factors)?;
        Ok(Scaler::new(self.occupied, self.means, factors))
    }
}

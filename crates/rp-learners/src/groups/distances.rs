//! Distances between some of the rows, at a cost that does not grow with the others.

use std::sync::Arc;

use rp_core::{Family, Matrix, Projection, Purpose, Stream};

use crate::data::{Data, Occupied};
use crate::numeric::{Rows, ranges, spaced};
use crate::steps::{Step, ValueKind, apply_all};
use crate::{Error, Preprocessing, Transform};

/// Fewer rows show nothing.
const LEAST_ROWS: usize = 8;
/// So many rows show what kind of values there are, and so many their spread.
const GLANCED_ROWS: usize = 32;
const MEASURED_ROWS: usize = 512;
/// So many non-zeros of a row, taken at random, give its distances to within a few percent.
const VALUES: f64 = 512.0;
/// Sparser rows are cheap to compare whole.
const LEAST_DENSITY: f64 = 0.02;
/// The rows that are prepared at once.
const BAND: usize = 4096;

/// Rows in units in which every feature counts, and a row's depth or length does not.
pub(super) struct Comparable<'a> {
    x: Data<'a>,
    /// The imputation, which is first and so is apart from the other steps.
    filling: Vec<Step>,
    columns: Option<Arc<Occupied>>,
    steps: Vec<Step>,
}

impl<'a> Comparable<'a> {
    /// `None` if the rows are too few, or too large to measure.
    pub(super) fn new(x: &Data<'a>) -> Result<Option<Self>, Error> {
        if x.rows() < LEAST_ROWS {
            return Ok(None);
        }
        let some = |most| spaced(&Vec::from_iter(0..x.rows()), most);
        let fill = Preprocessing::new().impute(x.has_gaps());
        let mut rows = Self {
            x: x.clone(),
            filling: fill.fit_unprojected(&x.select(&some(MEASURED_ROWS)))?.0,
            columns: some_columns(x.cols(), x.select(&some(GLANCED_ROWS)).density()).map(Arc::new),
            steps: Vec::new(),
        };
        let transforms: &[Transform] = match ValueKind::of(&rows.select(&some(GLANCED_ROWS))?)? {
            ValueKind::SparseCounts | ValueKind::Rare => &[Transform::TfIdf],
            ValueKind::HeavyTails | ValueKind::MixedUnits => &[Transform::LogCpm],
            ValueKind::FewLarge => &[Transform::Log],
            ValueKind::Other => &[],
        };
        let steps = Preprocessing::new()
            .transforms(transforms.iter().copied())
            .standardize(Transform::suit_standardizing(transforms));
        rows.steps = match steps.fit_unprojected(&rows.select(&some(MEASURED_ROWS))?) {
            Err(Error::Overflow { .. }) => return Ok(None),
            fitted => fitted?.0,
        };
        Ok(Some(rows))
    }

    pub(super) fn len(&self) -> usize {
        self.x.rows()
    }

    pub(super) fn select(&self, rows: &[usize]) -> Result<Data<'a>, Error> {
        let x = apply_all(&self.filling, &self.x.select(rows))?;
        apply_all(
            &self.steps,
            &x.narrowed_to(self.columns.as_ref())?.without_origin(),
        )
    }

    /// Between each two of these rows. They are all 0 if one row lies too far out to measure.
    pub(super) fn distances(&self, rows: &[usize]) -> Result<Matrix<f64>, Error> {
        let gram = match self.select(rows)?.narrowed()?.0.gram() {
            Err(Error::Overflow { .. }) => return Ok(Matrix::zeros(rows.len(), rows.len())?),
            gram => gram?,
        };
        let squares = Vec::from_iter((0..rows.len()).map(|at| gram.at(at)[at]));
        let distance = |a: usize, b: usize| {
            (squares[a] + squares[b] - 2.0 * gram.at(a)[b])
                .max(0.0)
                .sqrt()
        };
        Ok(Matrix::from_fn(rows.len(), rows.len(), distance)?)
    }

    /// The leaves of a random-projection tree, of at most `size` rows. Close rows often share one.
    pub(super) fn cells(&self, size: usize, seed: u64) -> Result<Vec<Vec<usize>>, Error> {
        let mut cells = vec![Vec::from_iter(0..self.len())];
        let depth = self.len().div_ceil(size).next_power_of_two().ilog2() as usize;
        if depth == 0 {
            return Ok(cells);
        }
        let mut coordinates = Vec::new();
        for band in ranges(self.len(), BAND) {
            let x = self.select(&cells[0][band])?;
            match x.project(&Projection::new(
                Family::Gaussian,
                depth,
                x.features(),
                seed,
            )?) {
                Ok(projected) => coordinates.extend(projected.into_vec()),
                // Rows that lie too far out to project are left in their order.
                Err(Error::Core(_)) => {
                    coordinates.resize(coordinates.len() + x.rows() * depth, 0.0)
                }
                Err(error) => return Err(error),
            }
        }
        for level in 0..depth {
            let along = |row: &usize| coordinates[row * depth + level];
            let halve = |mut cell: Vec<usize>| {
                let middle = cell.len() / 2;
                cell.select_nth_unstable_by(middle, |a, b| {
                    along(a).total_cmp(&along(b)).then(a.cmp(b))
                });
                [cell.split_off(middle), cell]
            };
            cells = cells.into_iter().flat_map(halve).collect();
        }
        Ok(cells)
    }
}

/// A random share of the columns, if rows hold many more values than are needed.
fn some_columns(features: usize, density: f64) -> Option<Occupied> {
    let share = VALUES / (density * features as f64);
    if share > 0.5 || density < LEAST_DENSITY {
        return None;
    }
    let mut stream = Stream::new(0, Purpose::Sampling, 2);
    let columns = Vec::from_iter((0..features).filter(|_| stream.uniform() < share));
    Some(Occupied { columns, features })
}

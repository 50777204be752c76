//! How large a sample is, as a random projection sees it.

mod chords;
mod size;

use std::collections::HashSet;

use chords::Cloud;
use rp_core::{AnySamples, Purpose, Stream};
use rp_theory::{NonNegative, SampleSize, geometry};
pub use size::SetSize;

use crate::Error;
use crate::data::Data;

const MAX_POINTS: usize = 5000;
const MAX_CHORDS: usize = 200_000;
const MAX_DRAWS: usize = 100_000;

/// Settings for measuring the chords T = {(a − b)/‖a − b‖} of a sample.
///
/// The results describe the rows measured. They underestimate the domain that those came from, and
/// cannot exceed the values for as many points in general position.
///
/// ```
/// use rp_learners::{Geometry, Matrix};
///
/// // Points on a line have two chords, ±t, in any number of dimensions.
/// let line = Matrix::from_fn(30, 100, |i, j| (i * j) as f64)?;
/// let size = Geometry::new().measure(&line)?;
/// assert_eq!(size.packing_number(0.1), 2);
/// assert!(size.width() < 1.0);
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    max_points: usize,
    max_chords: usize,
    draws: usize,
    seed: u64,
}

impl Default for Geometry {
    fn default() -> Self {
        Self::new()
    }
}

impl Geometry {
    /// Limits at which a measurement takes under a second, apart from one product of the points.
    pub fn new() -> Self {
        Self {
            max_points: 1000,
            max_chords: 10_000,
            draws: 400,
            seed: 0,
        }
    }

    /// A larger sample is cut down at random to this many distinct rows; 1,000 by default.
    #[must_use]
    pub fn max_points(self, max_points: usize) -> Self {
        Self { max_points, ..self }
    }

    /// Packing numbers use at most this many pairs of points, in time that grows as its square;
    /// 10,000 by default. The width uses every pair.
    #[must_use]
    pub fn max_chords(self, max_chords: usize) -> Self {
        Self { max_chords, ..self }
    }

    /// The number of Gaussian vectors that the width is averaged over; 400 by default.
    #[must_use]
    pub fn draws(self, draws: usize) -> Self {
        Self { draws, ..self }
    }

    /// Seeds those vectors and any subsampling; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Measures the rows of `x`.
    ///
    /// # Errors
    /// If `x` is not finite or has fewer than two distinct rows, or a setting is out of range.
    pub fn measure<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<SetSize, Error> {
        self.measure_data(&Data::new(x.into())?)
    }

    fn measure_data(&self, x: &Data<'_>) -> Result<SetSize, Error> {
        Error::check_size("the number of points", self.max_points, 2, MAX_POINTS)?;
        Error::check_size("the number of chords", self.max_chords, 1, MAX_CHORDS)?;
        Error::check_size("the number of draws", self.draws, 2, MAX_DRAWS)?;
        let x = &x.narrowed()?.0;
        let mut stream = Stream::new(self.seed, Purpose::Sampling, 0);
        let mut rows = distinct_rows(x, self.max_points + 1, &mut stream);
        if rows.len() < 2 {
            return Err(Error::unsupported(
                "a set needs two distinct rows to have a size",
            ));
        }
        let all_points = rows.len() <= self.max_points;
        rows.truncate(self.max_points);
        let cloud = Cloud::new(&x.select(&rows))?;
        let mut chords = cloud.chords();
        let pairs = chords.len();
        let extents = cloud.extents(&chords, self.draws, self.seed)?;
        chords.retain(|chord| chord.is_resolved);
        if chords.is_empty() {
            return Err(Error::Overflow {
                what: "a squared distance",
            });
        }
        stream.shuffle(&mut chords);
        chords.truncate(self.max_chords);
        let radii = cloud.radii(&chords);
        let width = extents.iter().sum::<f64>() / self.draws as f64;
        let variance = extents
            .iter()
            .map(|extent| (extent - width).powi(2))
            .sum::<f64>()
            / (self.draws - 1) as f64;
        Ok(SetSize {
            points: SampleSize::new(rows.len())?,
            all_points,
            all_chords: all_points && chords.len() == pairs,
            entropy: NonNegative::new(geometry::entropy_from_radii(&radii)?)?,
            radii,
            width: NonNegative::new(width)?,
            width_error: (variance / self.draws as f64).sqrt(),
            draws: SampleSize::new(self.draws)?,
        })
    }
}

/// Up to `most` rows in random order, no two of them equal.
fn distinct_rows(x: &Data<'_>, most: usize, stream: &mut Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..x.rows()).collect();
    stream.shuffle(&mut order);
    let mut seen = HashSet::new();
    let is_new = |&row: &usize| seen.insert(x.row_hash(row));
    order.into_iter().filter(is_new).take(most).collect()
}

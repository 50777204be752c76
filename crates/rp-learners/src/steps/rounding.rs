//! Whether a promise about distances survives rounding.

use std::collections::HashSet;

use rp_core::{AnySamples, Family, Projection};
use rp_theory::Epsilon;

use super::{Preprocessor, Step, admit, apply_all};
use crate::Error;
use crate::numeric::Rows;
use crate::numeric::vector::{largest_magnitude, normalize};

/// In this many Gaussian coordinates, a distance seldom looks half or twice what it is, and looks
/// a tenth of it once in 10⁷ pairs.
const SKETCH: usize = 8;
/// The rounding of a row may be this share of ε times its distance from any other. Real errors are
/// several times smaller than the estimate, and nearly orthogonal to the pair.
const ALLOWANCE: f64 = 0.05;
/// Rows that a transform leaves equal in the first 32 bits of their sketches count as equal, as x
/// and 3x do under `unit`.
const TRANSFORMED_BITS: u64 = u64::MAX << 20;

/// A row's direction in the sketch, and the logarithm of its length there. Two rows differ by about
/// their distance over their length.
type Point = [f64; SKETCH + 1];

/// Finds rows so close, for their length, that rounding their projections would hide the distance.
///
/// The Johnson–Lindenstrauss lemma is about exact arithmetic. A projected row of m values is off by
/// about √m units in the last place of its *length*, so rows with a large common offset lose their
/// distances, in `f32` above all. This keeps about 100 bytes for each row.
///
/// ```
/// use rp_learners::{Epsilon, Matrix, Preprocessing, RoundingCheck};
///
/// let x = Matrix::from_fn(3, 50, |i, j| 1e7 + (i * j % 3) as f32)?;
/// let mut check = RoundingCheck::new();
/// check.add(&Preprocessing::new().fit(&x)?, &x)?;
/// assert!(check.too_close(f32::EPSILON.into(), Epsilon::new(0.2)?).is_some());
/// assert!(check.too_close(f64::EPSILON, Epsilon::new(0.2)?).is_none());
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RoundingCheck {
    rows: usize,
    /// The most values in a row, on average over a call.
    terms: f64,
    seen: HashSet<u64>,
    /// Each distinct row that is not zero, with its number.
    points: Vec<(Point, usize)>,
}

impl RoundingCheck {
    /// With no rows yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds rows as `steps` leave them before any projection. Equal rows count once.
    ///
    /// # Errors
    /// As [`Preprocessor::apply`].
    pub fn add<'a>(
        &mut self,
        steps: &Preprocessor,
        x: impl Into<AnySamples<'a>>,
    ) -> Result<(), Error> {
        let before = steps.split().0;
        let x = apply_all(before, &admit(before, steps.features, x.into())?)?;
        // A member of its own, so that it is independent of the user's matrix.
        let sketch =
            Projection::new(Family::Gaussian, SKETCH, x.features(), 0)?.with_member(u64::MAX);
        self.terms = self.terms.max(x.stored_values() as f64 / x.rows() as f64);
        let is_exact = before.iter().all(|step| matches!(step, Step::Impute(_)));
        for (row, sketch) in x.project(&sketch)?.each_row().enumerate() {
            let rounded =
                |hash: u64, value: &f64| hash.rotate_left(7) ^ (value.to_bits() & TRANSFORMED_BITS);
            let key = if is_exact {
                x.row_hash(row)
            } else {
                sketch.iter().fold(0, rounded)
            };
            let size = largest_magnitude(sketch);
            if size > 0.0 && self.seen.insert(key) {
                let mut point: Point =
                    std::array::from_fn(|at| sketch.get(at).map_or(0.0, |value| value / size));
                point[SKETCH] = size.ln() + normalize(&mut point).ln();
                self.points.push((point, self.rows + row));
            }
        }
        self.rows += x.rows();
        Ok(())
    }

    /// The numbers of two rows whose distance cannot be kept within `eps` by arithmetic with this
    /// machine epsilon, if there are any.
    pub fn too_close(&self, machine_epsilon: f64, eps: Epsilon) -> Option<[usize; 2]> {
        let distance = machine_epsilon * self.terms.sqrt().max(1.0) / (ALLOWANCE * eps.get());
        close_pair(
            self.points.iter().collect(),
            distance / (SKETCH as f64).sqrt(),
        )
    }
}

/// Two points within `radius` on every axis. Each half of the widest axis overlaps the other by
/// the radius, so no such pair is parted.
fn close_pair(points: Vec<&(Point, usize)>, radius: f64) -> Option<[usize; 2]> {
    let [first, second, ..] = points[..] else {
        return None;
    };
    let (mut low, mut high) = (first.0, first.0);
    for (point, _) in &points {
        for (axis, &value) in point.iter().enumerate() {
            (low[axis], high[axis]) = (low[axis].min(value), high[axis].max(value));
        }
    }
    let spread = |axis: &usize| high[*axis] - low[*axis];
    let axis = (0..=SKETCH).max_by(|a, b| spread(a).total_cmp(&spread(b)))?;
    if spread(&axis) <= radius {
        return Some([first.1, second.1]);
    }
    // The ends always go to one half each, even if the radius is lost in rounding.
    let middle = low[axis].midpoint(high[axis]);
    let half = |keep: &dyn Fn(f64) -> bool| {
        points
            .iter()
            .copied()
            .filter(|point| keep(point.0[axis]))
            .collect()
    };
    let lower = half(&|value| value <= middle + radius / 2.0 && value < high[axis]);
    let upper = half(&|value| value >= middle - radius / 2.0 && value > low[axis]);
    drop(points);
    close_pair(lower, radius).or_else(|| close_pair(upper, radius))
}

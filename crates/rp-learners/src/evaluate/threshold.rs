//! Where to part two classes, given how their scores fall on new rows.

use rp_core::Matrix;

use crate::Error;
use crate::numeric::vector::scale;
use crate::numeric::{Rows, solve_positive};

/// A class's variance is drawn towards the pooled one as if by this many more rows.
const POOLED_ROWS: f64 = 10.0;
/// Two classes are taken to be at least this many deviations apart, which bounds a threshold.
pub(crate) const LEAST_GAP: f64 = 0.3;
/// Three deviations of a normal sample, over the distance from its median that holds three quarters.
const FENCE: f64 = 2.6;

/// One class's scores, summed up so that an extreme one counts as no more than three deviations out.
#[derive(Clone, Copy, Default)]
pub(super) struct Winsorized {
    pub(super) rows: f64,
    mean: f64,
    /// About the mean.
    pub(super) squares: f64,
}

impl Winsorized {
    pub(super) fn of(mut scores: Vec<f64>) -> Self {
        if scores.is_empty() {
            return Self::default();
        }
        let median = quantile(&mut scores, 0.5);
        let mut distances = Vec::from_iter(scores.iter().map(|score| (score - median).abs()));
        let reach = FENCE * quantile(&mut distances, 0.75);
        // Where most scores are equal, the rest are all the spread that there is.
        if reach > 1e-9 * median.abs() {
            (scores.iter_mut())
                .for_each(|score| *score = score.clamp(median - reach, median + reach));
        }
        let rows = scores.len() as f64;
        let mean = scores.iter().sum::<f64>() / rows;
        Self {
            rows,
            mean,
            squares: scores.iter().map(|score| (score - mean).powi(2)).sum(),
        }
    }
}

/// What the leads of two classes over each other show, taking both to be normal.
pub(super) struct Pair {
    /// What to add to the first's lead, to put the threshold as many deviations from each mean.
    pub(super) even: f64,
    /// How far Bayes's rule moves it for each unit of the classes' log odds.
    pub(super) per_log_odds: f64,
    /// Of `even`. The means make half of it, and the deviations about as much.
    pub(super) variance: f64,
}

impl Pair {
    /// Each argument is a class's lead among its own rows. `None` if they have no rows or no spread.
    pub(super) fn new(own: Winsorized, other: Winsorized) -> Option<Self> {
        let pooled = (own.squares + other.squares) / (own.rows + other.rows);
        let variance = pooled * (own.rows.recip() + other.rows.recip()) / 2.0;
        let [own_spread, other_spread] =
            [own, other].map(|Winsorized { rows, squares, .. }| {
                ((squares + POOLED_ROWS * pooled) / (rows + POOLED_ROWS)).sqrt()
            });
        let gap = own.mean + other.mean;
        variance.is_normal().then(|| Self {
            even: gap * own_spread / (own_spread + other_spread) - own.mean,
            per_log_odds: own_spread * other_spread / gap.max(LEAST_GAP * pooled.sqrt()),
            variance,
        })
    }
}

/// An offset for each class, whose differences fit the pairs' by weighted least squares.
///
/// A few dozen scores place a threshold roughly, so the offsets shrink by as much as their own noise
/// would explain. A class that is in no pair gets 0.
pub(super) fn fit_offsets(
    classes: usize,
    pairs: &[(usize, usize, &Pair)],
) -> Result<Vec<f64>, Error> {
    let mut offsets = vec![0.0; classes];
    let Some(least) = pairs.iter().map(|pair| pair.2.variance).reduce(f64::min) else {
        return Ok(offsets);
    };
    // The small diagonal settles the constant that no difference shows.
    let mut normal = Matrix::from_fn(classes, classes, |a, b| 1e-9 * f64::from(a == b))?;
    for &(a, b, pair) in pairs {
        let weight = least / pair.variance;
        for (own, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
            normal.at_mut(own)[own] += weight;
            normal.at_mut(own)[other] -= weight;
            offsets[own] += sign * weight * pair.even;
        }
    }
    if !solve_positive(normal, &mut offsets)? {
        return Ok(vec![0.0; classes]);
    }
    let signal: f64 = pairs
        .iter()
        .map(|&(a, b, pair)| (offsets[a] - offsets[b]).powi(2) / pair.variance)
        .sum();
    scale(&mut offsets, (1.0 - pairs.len() as f64 / signal).max(0.0));
    Ok(offsets)
}

/// An offset for each score, from one for each class.
pub(crate) fn by_score(offsets: Vec<f64>) -> Vec<f64> {
    match offsets[..] {
        [first, second] => vec![second - first],
        _ => offsets,
    }
}

/// Interpolated, so that changing every sign changes only the sign of the median.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    let place = share * (values.len() - 1) as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let high = above.iter().copied().reduce(f64::min).unwrap_or(low);
    low + place.fract() * (high - low)
}

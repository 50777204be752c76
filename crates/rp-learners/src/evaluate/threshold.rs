//! Where to part two classes, given how their scores fall on new rows.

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

/// What to add to one class's lead over another, given each one's lead among its own rows.
///
/// Both are taken to be normal. The threshold is as many deviations from one mean as from the other,
/// and then moves by Bayes's rule towards the rarer class unless classes count equally.
pub(super) fn pair_offset(own: Winsorized, other: Winsorized, balanced: bool) -> f64 {
    let pooled = (own.squares + other.squares) / (own.rows + other.rows);
    if own.rows == 0.0 || other.rows == 0.0 || !pooled.is_normal() {
        return 0.0;
    }
    let [own_spread, other_spread] = [own, other].map(|Winsorized { rows, squares, .. }| {
        ((squares + POOLED_ROWS * pooled) / (rows + POOLED_ROWS)).sqrt()
    });
    let gap = own.mean + other.mean;
    let even = gap * own_spread / (own_spread + other_spread) - own.mean;
    if balanced {
        return even;
    }
    let gap = gap.max(LEAST_GAP * pooled.sqrt());
    even + own_spread * other_spread / gap * (own.rows / other.rows).ln()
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

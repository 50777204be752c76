//! Blending ridge regressions by their held-out errors.

use crate::data::Data;
use crate::fit::Run;
use crate::learners::least_squares::RidgePath;
use crate::model::{Calibration, soften};
use crate::numeric::vector::{add_scaled, multiply, scale};
use crate::{Error, Groups, Note};

/// A fit's weight falls by a factor of e with this many noise variances of squared error, which is
/// the temperature of Leung and Barron (2006).
const TEMPERATURE: f64 = 4.0;
/// A fit with less of the best one's weight than this is left out.
const NEGLIGIBLE: f64 = 1e-3;

/// One penalty of a path.
struct Ridge<'a> {
    penalty: f64,
    residuals: &'a [f64],
    freedom: f64,
    /// The factor that raises a sum of their squares by two standard errors of its logarithm.
    allowance: f64,
    /// Their whole sum, so raised.
    error: f64,
}

impl<'a> Ridge<'a> {
    fn along(path: &'a RidgePath<'_>) -> impl Iterator<Item = Self> {
        (0..path.errors.len()).map(|at| {
            let freedom = path.freedom(at);
            let allowance = (2.0 * (2.0 / freedom).sqrt()).exp();
            Self {
                penalty: path.penalty(at),
                residuals: &path.residuals[at],
                freedom,
                allowance,
                error: allowance * path.errors[at],
            }
        })
    }
}

/// Weights for the centred rows, from ridges on them and on their product with `deviations`.
pub(super) fn blend(
    x: &Data<'_>,
    y: &[f64],
    deviations: Option<&[f64]>,
    run: &mut Run<'_>,
) -> Result<Vec<f64>, Error> {
    let groups = run.groups()?;
    let (given, unscaled) = rayon::join(
        || RidgePath::new(x, y, true, groups),
        || {
            deviations
                .map(|deviations| RidgePath::new(&x.scaled_by(deviations)?, y, true, groups))
                .transpose()
        },
    );
    let (given, unscaled) = (given?, unscaled?);
    let ridges = Vec::from_iter([&given].into_iter().chain(&unscaled).flat_map(Ridge::along));
    let best = ridges
        .iter()
        .min_by(|a, b| a.error.total_cmp(&b.error))
        .expect("a path has a penalty");
    // Rows of one group are no more evidence than one row.
    let temperature =
        (TEMPERATURE * best.error / given.checked.count() as f64).max(f64::MIN_POSITIVE);
    let share = |ridge: &Ridge<'_>| {
        Some(((best.error - ridge.error) / temperature).exp())
            .filter(|&share| share > NEGLIGIBLE)
            .unwrap_or(0.0)
    };
    let mut shares = Vec::from_iter(ridges.iter().map(share));
    let total: f64 = shares.iter().sum();
    scale(&mut shares, total.recip());
    let (given_shares, unscaled_shares) = shares.split_at(given.errors.len());

    let mut weights = given.weights(given_shares)?;
    let choice = match unscaled.as_ref().zip(deviations) {
        Some((path, deviations)) => {
            let mut part = path.weights(unscaled_shares)?;
            multiply(&mut part, deviations);
            add_scaled(&mut weights, 1.0, &part);
            let share = 100.0 * unscaled_shares.iter().sum::<f64>();
            format!(
                "held-out errors blended ridge regressions: {:.0}% on standardised features and {share:.0}% on \
                 the features in their own units",
                (100.0 - share).max(0.0)
            )
        }
        None => format!(
            "held-out errors blended ridge regressions; the best has a penalty of {:.2e}",
            best.penalty
        ),
    };
    run.setting("method", "ridge blend");
    run.note(Note::Chose { choice });

    let mut sizes = residual_sizes(&ridges, &given.checked, temperature);
    scale(&mut sizes, given.target_unit());
    // The variance of a log squared error is 2/ν, so it is 1/ν that is averaged.
    let inverses = ridges
        .iter()
        .zip(&shares)
        .map(|(ridge, share)| share / ridge.freedom);
    let freedom = inverses.sum::<f64>().recip().max(1.0);
    let (groups, freedom) = (
        given.checked.count(),
        (freedom < sizes.len() as f64 - 1.0).then_some(freedom),
    );
    run.calibration = (groups > 1 && sizes.iter().all(|size| size.is_finite())).then_some(
        Calibration::Residuals {
            sizes,
            groups,
            freedom,
        },
    );
    Ok(weights)
}

/// The size of each row's residual, as the root mean square over the blend, in ascending order.
///
/// The best of many fits owes something to luck on these rows. So each group is judged by the blend that
/// the other groups would have chosen.
fn residual_sizes(ridges: &[Ridge<'_>], groups: &Groups, temperature: f64) -> Vec<f64> {
    let mut sizes = Vec::new();
    for rows in groups.members() {
        let lead = |ridge: &Ridge<'_>| {
            let own: f64 = rows.iter().map(|&row| ridge.residuals[row].powi(2)).sum();
            ridge.allowance * own - ridge.error
        };
        let mut shares = Vec::from_iter(ridges.iter().map(lead));
        soften(&mut shares, temperature);
        let size = |&row: &usize| {
            let squares = ridges
                .iter()
                .zip(&shares)
                .map(|(ridge, share)| share * ridge.residuals[row].powi(2));
            squares.sum::<f64>().sqrt()
        };
        sizes.extend(rows.iter().map(size));
    }
    sizes.sort_by(f64::total_cmp);
    sizes
}

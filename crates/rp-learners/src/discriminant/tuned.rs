//! The converged ensemble, with k and the weighting of the features chosen by cross-validation.

use rayon::prelude::*;

use super::ensemble::{converged, k_at_share};
use super::means::Variation;
use super::smoothed::Smoothed;
use super::subspace::{Filter, Subspace};
use super::tuning::OutOfFold;
use crate::classes::Classes;
use crate::data::Data;
use crate::linalg::Rows;
use crate::report::Run;
use crate::{Error, Linear, Note};

/// Features are multiplied by these powers of their between-to-within variance ratio: 0 suits
/// a signal spread over all of them, and 1 a signal in a few. Ties go to the earlier.
const POWERS: [f64; 3] = [0.0, 0.5, 1.0];
/// The values of k/ρ that are tried.
const SHARES: [f64; 5] = [0.5, 0.7, 0.3, 0.9, 0.1];
/// This share of a feature's variance counts as within-class, so that no ratio passes 100.
const RATIO_GUARD: f64 = 0.01;

pub(crate) fn tuned_ensemble(
    x: &Data<'_>,
    y: &Classes,
    balanced: bool,
    seed: u64,
    run: &mut Run<'_>,
) -> Result<Linear, Error> {
    let count = POWERS.len() * SHARES.len();
    let held_out = OutOfFold::new(x, y, seed, count, run, candidates)?;
    let judge = |candidate| {
        let mut smoothed = Smoothed::new(&held_out, candidate, balanced)?;
        if balanced {
            smoothed.fit_offsets();
        }
        Ok((smoothed.error(), smoothed))
    };
    let mut judged: Vec<_> = (0..count)
        .into_par_iter()
        .map(judge)
        .collect::<Result<_, Error>>()?;
    let best = (0..count)
        .min_by(|&a, &b| judged[a].0.total_cmp(&judged[b].0))
        .unwrap_or(0);
    let smoothed = &mut judged[best].1;
    if !balanced {
        smoothed.fit_offsets_if_clearly_better();
    }

    let (power, share) = (POWERS[best / SHARES.len()], SHARES[best % SHARES.len()]);
    let factors = factors(&ratios(x, y)?, power);
    let subspace = Subspace::new(&x.scaled_by(&factors)?, y)?;
    describe(&subspace, power, share, smoothed.is_offset(), run);
    if !held_out.ids.is_empty() {
        let error = held_out.mistakes(best) as f64 / held_out.ids.len() as f64;
        run.setting("out-of-fold error", format_args!("{error:.4}"));
    }
    let scores = subspace.scores(&[filter(&subspace, share)?])?;
    scores
        .after_weighting(&factors)?
        .offset_by(&smoothed.offsets())
}

/// Every candidate's scores, stacked. One eigendecomposition serves all the values of k.
fn candidates(x: &Data<'_>, y: &Classes) -> Result<Linear, Error> {
    let ratios = ratios(x, y)?;
    let fit = |&power: &f64| {
        let factors = factors(&ratios, power);
        let subspace = Subspace::new(&x.scaled_by(&factors)?, y)?;
        let filters = SHARES.iter().map(|&share| filter(&subspace, share));
        subspace
            .scores(&filters.collect::<Result<Vec<_>, _>>()?)?
            .after_weighting(&factors)
    };
    Linear::stack(&POWERS.par_iter().map(fit).collect::<Result<Vec<_>, _>>()?)
}

fn ratios(x: &Data<'_>, y: &Classes) -> Result<Vec<f64>, Error> {
    let Variation {
        mut between,
        within,
    } = Variation::new(x, y)?;
    for (between, within) in between
        .iter_mut()
        .zip(within)
        .filter(|(between, _)| **between > 0.0)
    {
        *between /= within + RATIO_GUARD * (within + *between);
    }
    Ok(between)
}

fn factors(ratios: &[f64], power: f64) -> Vec<f64> {
    ratios.iter().map(|ratio| ratio.powf(power)).collect()
}

/// The converged precision, scaled to make ΔᵀAΔ = 1 on average, so that the scores of different
/// folds can be pooled.
fn filter(subspace: &Subspace<'_>, share: f64) -> Result<Filter, Error> {
    let Filter {
        mut range,
        mut null,
    } = match subspace.rank() {
        0 => Filter {
            range: Vec::new(),
            null: 1.0,
        },
        _ => converged(subspace, k_at_share(subspace, share))?,
    };
    let terms = subspace
        .coordinates
        .each_row()
        .flat_map(|delta| delta.iter().enumerate());
    let separation: f64 = terms
        .map(|(axis, x)| range.get(axis).unwrap_or(&null) * x * x)
        .sum();
    if separation.is_normal() {
        let scale = subspace.outputs() as f64 / separation;
        range
            .iter_mut()
            .chain([&mut null])
            .for_each(|entry| *entry *= scale);
    }
    Ok(Filter { range, null })
}

fn describe(subspace: &Subspace<'_>, power: f64, share: f64, offset: bool, run: &mut Run<'_>) {
    let rank = subspace.rank();
    if rank == 0 {
        return run.note(Note::NearestMean);
    }
    let k = k_at_share(subspace, share);
    run.report.k = Some(k);
    run.setting("method", "converged ensemble");
    run.setting("rank", rank);
    run.setting("weighting power", power);
    run.setting("threshold", if offset { "out-of-fold" } else { "midpoint" });
    let weighting = match power {
        0.0 => "no weighting of the features".to_owned(),
        _ => format!("each feature weighted by its class variance ratio to the power {power}"),
    };
    run.note(Note::Chose {
        choice: format!(
            "the data is wide, so cross-validation tuned the converged ensemble: k = {k} for \
             rank {rank}, and {weighting}"
        ),
    });
}

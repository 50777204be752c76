//! Converged ensembles at several k and weightings of the features, blended by cross-validation.
//!
//! A few dozen rows cannot tell which candidate is best, and choosing one follows their noise.
//! Exponential weights do nearly as well as the best when it stands out, and average when none does.

use rayon::prelude::*;

use super::ensemble::{k_at_share, nearly_converged};
use super::means::Variation;
use super::subspace::{Filter, Subspace};
use crate::classes::Classes;
use crate::data::Data;
use crate::evidence::{HeldOut, Tuning};
use crate::linalg::{Rows, zeros};
use crate::report::Run;
use crate::vector::{add_scaled, scale};
use crate::{Error, Linear, Note};

const WEIGHTINGS: [Weighting; 3] = [Weighting::None, Weighting::Root, Weighting::Ratio];
/// The values of k/ρ. Of equal candidates the earlier is reported.
const SHARES: [f64; 5] = [0.5, 0.7, 0.3, 0.9, 0.1];
/// This share of a feature's variance counts as within-class, so that no ratio passes 100.
const RATIO_GUARD: f64 = 0.01;
/// A weighting with less of the blend than this is not worth its eigendecomposition.
const NEGLIGIBLE: f64 = 0.01;

/// What each feature is multiplied by, given its between-to-within variance ratio. The first suits a
/// signal spread over all the features, and the last a signal in a few.
#[derive(Clone, Copy)]
enum Weighting {
    None,
    Root,
    Ratio,
}

pub(crate) fn blended_ensemble(
    x: &Data<'_>,
    y: &Classes,
    tuning: Tuning,
    run: &mut Run<'_>,
) -> Result<Linear, Error> {
    let mut held_out = tuning.hold_out(x, y, WEIGHTINGS.len() * SHARES.len(), run, candidates)?;
    let offsets = held_out.iter_mut().map(HeldOut::calibrate);
    let offsets = offsets.collect::<Result<Vec<_>, _>>()?;
    let (weights, best) = exponential_weights(&held_out);

    let ratios = ratios(x, y)?;
    let parts = WEIGHTINGS.par_iter().zip(weights.par_chunks(SHARES.len()));
    let parts = parts.map(|(weighting, weights)| {
        if weights.iter().all(|&weight| weight == 0.0) {
            return Ok(None);
        }
        let (subspace, factors) = weighting.subspace(x, y, &ratios)?;
        let mixed = Filter::mix(&filters(&subspace)?, weights);
        let scores = subspace.scores(&[mixed])?.after_weighting(&factors)?;
        Ok(Some((scores, subspace)))
    });
    let parts: Vec<_> = parts.collect::<Result<_, Error>>()?;
    if let Some((_, subspace)) = &parts[best / SHARES.len()] {
        describe(subspace, best, weights[best], run);
    }
    HeldOut::blend(&held_out, &weights).report(run);

    let mut intercepts = zeros(y.outputs())?;
    for (offsets, &weight) in offsets.iter().zip(&weights) {
        add_scaled(&mut intercepts, weight, offsets);
    }
    let offset = Linear::constant(intercepts, x.cols())?;
    let mut scores = parts.iter().flatten().map(|part| &part.0);
    scores.try_fold(offset, Linear::plus)
}

/// Weights that sum to 1 and fall by a factor of e with each mistake, and which is the greatest.
fn exponential_weights(candidates: &[HeldOut]) -> (Vec<f64>, usize) {
    let losses: Vec<_> = candidates.iter().map(HeldOut::loss).collect();
    let best = (0..losses.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b]));
    let best = best.unwrap_or(0);
    let mut weights = Vec::from_iter(losses.iter().map(|loss| (losses[best] - loss).exp()));
    let floor = NEGLIGIBLE * weights.iter().sum::<f64>();
    for group in weights.chunks_mut(SHARES.len()) {
        if group.iter().sum::<f64>() < floor {
            group.fill(0.0);
        }
    }
    let total: f64 = weights.iter().sum();
    scale(&mut weights, total.recip());
    (weights, best)
}

/// Every candidate's scores, stacked. One eigendecomposition serves all the values of k.
fn candidates(x: &Data<'_>, y: &Classes) -> Result<Linear, Error> {
    let ratios = ratios(x, y)?;
    let fit = |weighting: &Weighting| {
        let (subspace, factors) = weighting.subspace(x, y, &ratios)?;
        subspace
            .scores(&filters(&subspace)?)?
            .after_weighting(&factors)
    };
    let fits: Result<Vec<_>, _> = WEIGHTINGS.par_iter().map(fit).collect();
    Linear::stack(&fits?)
}

fn ratios(x: &Data<'_>, y: &Classes) -> Result<Vec<f64>, Error> {
    let Variation { between, within } = Variation::new(x, y)?;
    let ratio = |(between, within): (f64, f64)| match between {
        0.0 => 0.0,
        _ => between / (within + RATIO_GUARD * (within + between)),
    };
    Ok(between.into_iter().zip(within).map(ratio).collect())
}

impl Weighting {
    /// The weighted training set, and the factor on each feature.
    fn subspace<'a>(
        self,
        x: &Data<'a>,
        y: &Classes,
        ratios: &[f64],
    ) -> Result<(Subspace<'a>, Vec<f64>), Error> {
        let factor = |&ratio: &f64| match self {
            Self::None => 1.0,
            Self::Root => ratio.sqrt(),
            Self::Ratio => ratio,
        };
        let factors: Vec<_> = ratios.iter().map(factor).collect();
        Ok((Subspace::new(&x.scaled_by(&factors)?, y)?, factors))
    }

    fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Root => "root of the class variance ratio",
            Self::Ratio => "class variance ratio",
        }
    }
}

/// The converged precision at each share, scaled to make ΔᵀAΔ = 1 on average, so that the scores of
/// different folds and candidates can be pooled.
fn filters(subspace: &Subspace<'_>) -> Result<Vec<Filter>, Error> {
    let filter = |&share: &f64| {
        let filter = match subspace.rank() {
            0 => subspace.ridge(1.0),
            _ => nearly_converged(subspace, k_at_share(subspace, share))?,
        };
        let deltas = subspace.coordinates.each_row();
        let terms = deltas.flat_map(|delta| delta.iter().enumerate());
        let separation: f64 = terms.map(|(axis, x)| filter.on(axis) * x * x).sum();
        Ok(match separation.is_normal() {
            true => Filter::mix(&[filter], &[subspace.outputs() as f64 / separation]),
            false => filter,
        })
    };
    SHARES.iter().map(filter).collect()
}

fn describe(subspace: &Subspace<'_>, best: usize, weight: f64, run: &mut Run<'_>) {
    let rank = subspace.rank();
    if rank == 0 {
        return run.note(Note::NearestMean);
    }
    let k = k_at_share(subspace, SHARES[best % SHARES.len()]);
    let weighting = WEIGHTINGS[best / SHARES.len()].name();
    run.report.k = Some(k);
    run.setting("method", "converged ensemble");
    run.setting("rank", rank);
    run.setting("feature weights", weighting);
    run.note(Note::Chose {
        choice: format!(
            "the data is wide, so cross-validation blended converged ensembles; the best, with \
             {:.0}% of the weight, has k = {k} for rank {rank} (feature weights: {weighting})",
            100.0 * weight
        ),
    });
}

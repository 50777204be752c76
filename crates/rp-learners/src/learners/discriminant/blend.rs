//! Converged ensembles at several k and weightings of the features, blended by cross-validation.
//!
//! A few dozen rows cannot tell which candidate is best, and choosing one follows their noise.
//! Exponential weights do nearly as well as the best when it stands out, and average when none does.

use std::borrow::Cow;

use rayon::prelude::*;
use rp_core::Matrix;

use super::axes::{Axes, Filter};
use super::ensemble::{k_at_share, nearly_converged};
use super::means::{Contrasts, Variation};
use super::subspace::Subspace;
use crate::data::{Classes, Data};
use crate::evaluate::{CrossValidation, HeldOut};
use crate::fit::Run;
use crate::numeric::vector::{add_scaled, scale};
use crate::numeric::{Rows, product, zeros};
use crate::{Error, Linear, Note, Split};

const WEIGHTINGS: [Weighting; 3] = [Weighting::None, Weighting::Root, Weighting::Ratio];
/// The values of k/ρ. 1 stands for k = ρ − 2, which strongly correlated features call for. Of equal
/// candidates the earlier is reported.
const SHARES: [f64; 5] = [0.5, 0.7, 0.3, 1.0, 0.1];
/// How much the logarithm of a candidate's weight falls with each mistake.
const RATE: f64 = 2.0;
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

/// The blend, and its scores out of fold.
pub(crate) fn blended_ensemble(
    x: &Data<'_>,
    y: &Classes,
    validation: CrossValidation,
    run: &mut Run<'_>,
) -> Result<(Linear, HeldOut), Error> {
    let (centered, mean) = x.centered()?;
    let sample = Sample {
        gram: (x.rows() <= x.cols())
            .then(|| centered.gram())
            .transpose()?,
        centered,
    };
    let count = WEIGHTINGS.len() * SHARES.len();
    let mut held_out = validation.hold_out(y, count, run, |fold, y| sample.held_out(fold, y))?;
    let offsets = held_out.iter_mut().map(HeldOut::calibrate);
    let offsets = offsets.collect::<Result<Vec<_>, _>>()?;
    let (weights, best) = exponential_weights(&held_out);

    let ratios = ratios(&sample.centered, y)?;
    let parts = WEIGHTINGS.par_iter().zip(weights.par_chunks(SHARES.len()));
    let parts = parts.map(|(&weighting, weights)| {
        let is_used = weights.iter().any(|&weight| weight > 0.0);
        is_used
            .then(|| sample.fit(y, weighting, &ratios, weights))
            .transpose()
    });
    let parts: Vec<_> = parts.collect::<Result<_, Error>>()?;
    if let Some((_, axes)) = &parts[best / SHARES.len()] {
        let shape = if sample.gram.is_some() {
            "wide"
        } else {
            "tall"
        };
        describe(axes, shape, best, weights[best], run);
    }
    let blend = HeldOut::blend(&held_out, &weights);
    blend.report(run);

    let mut intercepts = zeros(y.outputs())?;
    for (offsets, &weight) in offsets.iter().zip(&weights) {
        add_scaled(&mut intercepts, weight, offsets);
    }
    let offset = Linear::constant(intercepts, x.cols())?;
    let mut scores = parts.iter().flatten().map(|part| &part.0);
    let sum = scores.try_fold(offset, Linear::plus)?;
    Ok((sum.after_centering(&mean)?, blend))
}

/// Weights that sum to 1 and fall with each mistake, and which is the greatest.
fn exponential_weights(candidates: &[HeldOut]) -> (Vec<f64>, usize) {
    let losses: Vec<_> = candidates.iter().map(HeldOut::loss).collect();
    let best = (0..losses.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b]));
    let best = best.unwrap_or(0);
    let mut weights = Vec::from_iter(
        losses
            .iter()
            .map(|loss| (RATE * (losses[best] - loss)).exp()),
    );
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

/// All the training rows. Centring uses no label and cancels from every score, so folds share it.
struct Sample<'a> {
    centered: Data<'a>,
    /// Of the unweighted rows, unless they outnumber the features.
    gram: Option<Matrix<f64>>,
}

impl Sample<'_> {
    /// Every candidate's scores for a fold's test rows, given the classes of its training rows.
    fn held_out(&self, fold: &Split, y: &Classes) -> Result<Matrix<f64>, Error> {
        let ratios = ratios(&self.centered.select(&fold.train), y)?;
        let score = |&weighting: &Weighting| {
            let Some(gram) = self.gram(weighting, &ratios)? else {
                let x = self.centered.scaled_by(&weighting.factors(&ratios))?;
                let seen = Subspace::new(&x.select(&fold.train), y)?;
                return seen
                    .scores(&filters(&seen.axes)?)?
                    .apply(&x.select(&fold.test));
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
            let weights = product(axes.filtered(&filters(&axes)?)?.faer(), axes.basis.faer())?;
            let scores = Contrasts::new(&Data::of(&seen), y)?.scores(weights)?;
            scores.apply(&Data::of(&unseen))
        };
        let parts: Vec<_> = WEIGHTINGS
            .par_iter()
            .map(score)
            .collect::<Result<_, Error>>()?;
        let width = parts[0].cols();
        let entry = |row, col: usize| parts[col / width].at(row)[col % width];
        Ok(Matrix::from_fn(
            fold.test.len(),
            parts.len() * width,
            entry,
        )?)
    }

    /// One weighting's part of the blend, given its weight at each share.
    fn fit(
        &self,
        y: &Classes,
        weighting: Weighting,
        ratios: &[f64],
        weights: &[f64],
    ) -> Result<(Linear, Axes), Error> {
        let factors = weighting.factors(ratios);
        let x = self.centered.scaled_by(&factors)?;
        let subspace = match self.gram(weighting, ratios)? {
            Some(gram) => Subspace::with_gram(x, y, &gram)?,
            None => Subspace::new(&x, y)?,
        };
        let mixed = Filter::mix(&filters(&subspace.axes)?, weights);
        let scores = subspace.scores(&[mixed])?.after_weighting(&factors)?;
        Ok((scores, subspace.axes))
    }

    fn gram(
        &self,
        weighting: Weighting,
        ratios: &[f64],
    ) -> Result<Option<Cow<'_, Matrix<f64>>>, Error> {
        Ok(match (&self.gram, weighting) {
            (None, _) => None,
            (Some(gram), Weighting::None) => Some(Cow::Borrowed(gram)),
            _ => Some(Cow::Owned(
                self.centered
                    .scaled_by(&weighting.factors(ratios))?
                    .gram()?,
            )),
        })
    }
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
    fn factors(self, ratios: &[f64]) -> Vec<f64> {
        let factor = |&ratio: &f64| match self {
            Self::None => 1.0,
            Self::Root => ratio.sqrt(),
            Self::Ratio => ratio,
        };
        ratios.iter().map(factor).collect()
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
fn filters(axes: &Axes) -> Result<Vec<Filter>, Error> {
    let filter = |&share: &f64| {
        let filter = match axes.rank() {
            0 => axes.ridge(1.0),
            _ => nearly_converged(axes, k_at_share(axes, share))?,
        };
        let deltas = axes.coordinates.each_row();
        let terms = deltas.flat_map(|delta| delta.iter().enumerate());
        let mahalanobis: f64 = terms.map(|(axis, x)| filter.on(axis) * x * x).sum();
        Ok(match mahalanobis.is_normal() {
            true => Filter::mix(&[filter], &[axes.outputs() as f64 / mahalanobis]),
            false => filter,
        })
    };
    SHARES.iter().map(filter).collect()
}

fn describe(axes: &Axes, shape: &str, best: usize, weight: f64, run: &mut Run<'_>) {
    let rank = axes.rank();
    if rank == 0 {
        return run.note(Note::NearestMean);
    }
    let k = k_at_share(axes, SHARES[best % SHARES.len()]);
    let weighting = WEIGHTINGS[best / SHARES.len()].name();
    run.report.k = Some(k);
    run.setting("method", "converged ensemble");
    run.setting("rank", rank);
    run.setting("feature weights", weighting);
    run.note(Note::Chose {
        choice: format!(
            "the data is {shape}, so cross-validation blended converged ensembles; the best, with \
             {:.0}% of the weight, has k = {k} for rank {rank} (feature weights: {weighting})",
            100.0 * weight
        ),
    });
}

//! The phase transition of basis pursuit.

use anyhow::Result;
use rp_core::{Family, Matrix, Projection};
use rp_learners::BasisPursuit;
use rp_report::{Axis, Chart, Color, Series, Style};
use rp_theory::{Delta, Dim, sparse};

use super::Experiment;
use crate::estimate::{Estimate, computed, largest, measured, respects, tabulate};
use crate::lab::{Lab, direction, stream};
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "recovery",
    title: "Sparse recovery",
    claim: "A vector with s non-zeros can be recovered exactly from about s log d random \
            projections, as the vector of least ℓ₁ norm that explains them.",
    data: &[],
    run,
};

const FEATURES: usize = 100;
const SPARSITIES: [usize; 7] = [2, 5, 10, 20, 30, 40, 50];
/// k is tried in these steps, as far as this reach on each side of the predicted transition.
const STEP: usize = 2;
const REACH: usize = 18;
const TOLERANCE: f64 = 1e-6;
const DELTA: f64 = 0.05;
const GUARANTEE_DRAWS: usize = 200;

fn run(lab: &mut Lab) -> Result<Outcome> {
    let draws = lab.size(100, 12);
    let mut outcome = Outcome::new(format!(
        "d = {FEATURES}. Each of {draws} trials at each s and k has a new Gaussian matrix and a new \
         unit vector on a random support, and succeeds if every entry returns to within \
         {TOLERANCE:e}. The measured transition is the mean of the k at which success sets in, \
         found as the area above the success curve. The prediction is the statistical dimension of \
         Amelunxen, Lotz, McCoy and Tropp."
    ));
    let (features, delta) = (Dim::new(FEATURES)?, Delta::new(DELTA)?);
    let predict = |s| Ok(sparse::transition(s, features)?.dimension());
    let guarantee = |s| sparse::recovery_dim(s, features, delta).map(|k| k.value().get());

    let mut rates = Chart::new(
        "Basis pursuit succeeds suddenly",
        Axis::linear("projections k"),
        Axis::linear("share recovered exactly"),
    );
    let (mut onsets, mut failures, mut is_predicted) = (Vec::new(), Vec::new(), true);
    for (index, s) in SPARSITIES.into_iter().enumerate() {
        let predicted = predict(s)?;
        let middle = predicted.round() as usize;
        let tried = middle.saturating_sub(REACH).max(1)..=(middle + REACH).min(FEATURES);
        let ks = Vec::from_iter(tried.step_by(STEP));
        let curve = ks.iter().map(|&k| success(lab, s, k, draws));
        let curve = curve.collect::<Result<Vec<_>>>()?;
        if index % 2 == 0 {
            let (name, color) = (format!("s = {s}"), Color::nth(index / 2));
            rates.add(measured(name, Style::Joined, color, &ks, &curve));
            let ends = [(predicted, 0.0), (predicted, 1.0)];
            rates.add(
                Series::new(format!("s = {s}, predicted"), Style::Dashed, color, ends).unlisted(),
            );
        }
        let onset = onset(ks[0], &curve);
        // The prediction may overstate the dimension by 2√(d/s), and k is a whole number.
        let (gap, noise) = (onset.mean - predicted, 1.0 + 4.0 * onset.error);
        is_predicted &= (-2.0 * (FEATURES as f64 / s as f64).sqrt() - noise..=noise).contains(&gap);
        onsets.push(onset);
        let promised = success(lab, s, guarantee(s)?, GUARANTEE_DRAWS)?;
        failures.push(Estimate::share(1.0 - promised.mean, GUARANTEE_DRAWS));
    }
    rates.add_key("predicted", Style::Dashed);
    outcome.figure("success", rates);

    let mut chart = Chart::new(
        "The phase transition of basis pursuit",
        Axis::linear("non-zeros s").from(0.0),
        Axis::linear("projections k").from(0.0),
    );
    let every = Vec::from_iter(1..=50);
    let sufficient = tabulate(&every, |s| Ok(guarantee(s)? as f64))?;
    chart.add(computed(
        "95% guarantee",
        Style::Dotted,
        Color::nth(1),
        &every,
        &sufficient,
    ));
    chart.add(computed(
        "predicted",
        Style::Line,
        Color::BLACK,
        &every,
        &tabulate(&every, predict)?,
    ));
    chart.add(measured(
        "measured",
        Style::Points,
        Color::nth(0),
        &SPARSITIES,
        &onsets,
    ));
    outcome.figure("transition", chart);

    let s = SPARSITIES[2];
    outcome.judge(
        "Sparse vectors are recovered exactly from few projections.",
        is_predicted && respects(&failures, &[DELTA; SPARSITIES.len()], GUARANTEE_DRAWS),
        Expect::Agreement,
        format!(
            "At s = {s} success sets in at k = {:.1}, against a predicted {:.1}. At the k that is \
             guaranteed to fail at most {DELTA} of the time, which is d itself for the densest \
             vectors, the worst rate in {GUARANTEE_DRAWS} trials is {:.2}.",
            onsets[2],
            predict(s)?,
            largest(failures.iter().map(|rate| rate.mean)),
        ),
    );
    let uniform = sparse::uniform_recovery_dim(Family::Gaussian, Dim::new(s)?, features, delta)?;
    outcome.cannot_judge(
        "Restricted isometry explains it.",
        format!(
            "The slides give no constants. With ours, that route asks for k = {} at s = {s}.",
            uniform.value(),
        ),
    );
    outcome.check(
        "Every measured transition is where the statistical dimension puts it.",
        is_predicted,
    );
    Ok(outcome)
}

fn success(lab: &mut Lab, sparsity: usize, k: usize, draws: usize) -> Result<Estimate> {
    let trials = lab.repeat(draws, |seed| {
        let stream = &mut stream(seed);
        let mut signal = direction(stream, sparsity);
        signal.resize(FEATURES, 0.0);
        stream.shuffle(&mut signal);
        let signal = Matrix::from_vec(signal, 1, FEATURES)?;
        let projection = Projection::new(Family::Gaussian, k, FEATURES, seed)?;
        let found =
            BasisPursuit::new(&projection)?.recover(projection.apply(&signal)?.as_slice())?;
        let mut entries = found.signal.iter().zip(signal.as_slice());
        Ok(f64::from(entries.all(|(a, b)| (a - b).abs() <= TOLERANCE)))
    })?;
    Ok(Estimate::of(trials))
}

/// The Spearman–Kärber estimate, from rates of success that start at k = `first`.
fn onset(first: usize, curve: &[Estimate]) -> Estimate {
    let failures: f64 = curve.iter().map(|rate| 1.0 - rate.mean).sum();
    let variance: f64 = curve.iter().map(|rate| rate.error.powi(2)).sum();
    Estimate {
        mean: first as f64 + STEP as f64 * (failures - 0.5),
        error: STEP as f64 * variance.sqrt(),
    }
}

//! The ensemble's condition number, exact error and risk bound, on Gaussian classes.

use anyhow::{Context, Result};
use rp_core::{Matrix, Stream};
use rp_learners::{Classify, Ensemble};
use rp_report::{Axis, Chart, Color, Style};
use rp_theory::ensemble::{self, GaussianClasses, Spectrum};
use rp_theory::{Delta, Dim, NonNegative, Positive, Probability, SampleSize};

use super::Experiment;
use crate::estimate::{Estimate, computed, largest, least, matches, measured, tabulate};
use crate::lab::{Lab, dot, error_rate, normals, stream};
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ensemble-theory",
    title: "The theory of the ensemble",
    claim: "The converged ensemble replaces a singular covariance by one whose condition number is \
            bounded. For Gaussian classes its error has a closed form given the training set, and \
            a bound (14) that holds for most training sets.",
    data: &[],
    run,
};

const FEATURES: usize = 2000;
const CLASS_SIZE: usize = 25;
const RANK: usize = 2 * CLASS_SIZE - 2;
const K: usize = RANK / 2;
const DELTA: f64 = 0.05;
const TEST_ROWS: usize = 400;

fn run(lab: &mut Lab) -> Result<Outcome> {
    let draws = lab.size(50, 8);
    let mut outcome = Outcome::new(format!(
        "d = {FEATURES} and ρ = {RANK}. Condition numbers are those of the exact limit, for three \
         spectra. For the errors, two equally likely classes have Σ = I and means a distance D \
         apart. At each D, {draws} converged ensembles with k = {K} learn from {CLASS_SIZE} rows a \
         class and are tested on {TEST_ROWS} new rows; δ = {DELTA}. The slides omit the κ̄ of (14), \
         so it is our own."
    ));
    conditioning(&mut outcome)?;
    errors(lab, &mut outcome, draws)?;
    Ok(outcome)
}

fn conditioning(outcome: &mut Outcome) -> Result<()> {
    let mut chart = Chart::new(
        "Conditioning of the converged ensemble",
        Axis::linear("projected dimension k").from(0.0),
        Axis::log("condition number"),
    );
    let ks = Vec::from_iter(1..=RANK - 2);
    let mut ratios = Vec::new();
    let spectra = [("flat spectrum", 0), ("λᵢ = 1/i", 1), ("λᵢ = 1/i²", 2)];
    for (index, (name, decay)) in spectra.into_iter().enumerate() {
        let eigenvalues = Vec::from_iter((1..=RANK).map(|i| (i as f64).powi(-decay)));
        let spectrum = Spectrum::new(&eigenvalues, Dim::new(FEATURES)?)?;
        let exact = tabulate(&ks, |k| {
            let limit = ensemble::converged(&spectrum, Dim::new(k)?)?;
            let entries = || limit.range().iter().copied().chain(limit.null());
            Ok(largest(entries()) / least(entries()))
        })?;
        let bound = tabulate(&ks, |k| {
            Ok(ensemble::condition_bound(&spectrum, Dim::new(k)?)?.value())
        })?;
        let color = Color::nth(index);
        chart.add(computed(name, Style::Line, color, &ks, &exact));
        chart.add(computed(format!("{name}, bound"), Style::Dashed, color, &ks, &bound).unlisted());
        ratios.extend(exact.iter().zip(bound).map(|(exact, bound)| exact / bound));
    }
    chart.add_key("bound", Style::Dashed);
    outcome.figure("conditioning", chart);
    let (low, high) = (least(ratios.clone()), largest(ratios));
    outcome.judge(
        "The condition number is at most ρ/(ρ − k − 1) times that of the non-zero spectrum.",
        high <= 1.0 + 1e-9,
        Expect::Agreement,
        format!("It is {low:.3} to {high:.3} times the bound, which a flat spectrum attains."),
    );
    Ok(())
}

/// The classes alternate, and their means are ∓D/2 along the first axis.
fn sample(stream: &mut Stream, rows: usize, distance: f64) -> Result<(Matrix<f64>, Vec<bool>)> {
    let labels = Vec::from_iter((0..rows).map(|row| row % 2 == 1));
    let mut values = normals(stream, rows * FEATURES);
    for (row, &label) in values.chunks_mut(FEATURES).zip(&labels) {
        row[0] += distance * (f64::from(label) - 0.5);
    }
    Ok((Matrix::from_vec(values, rows, FEATURES)?, labels))
}

/// The lemma's error and the test error of one ensemble.
fn trial(distance: f64, seed: u64) -> Result<Vec<f64>> {
    let stream = &mut stream(seed);
    let (x, labels) = sample(stream, 2 * CLASS_SIZE, distance)?;
    let model = Ensemble::new().midpoint(true).k(K).fit(&x, &labels)?;
    let linear = model.linear()?.context("an average is linear")?;
    let (weights, intercept) = (linear.weights().as_slice(), linear.intercepts()[0]);
    let means = [-0.5, 0.5].map(|side| side * distance * weights[0] + intercept);
    let deviation = Positive::new(dot(weights, weights).sqrt())?;
    let exact = ensemble::gaussian_error(Probability::new(0.5)?, means, deviation)?;
    let (x, labels) = sample(stream, TEST_ROWS, distance)?;
    Ok(vec![exact.get(), error_rate(&model.predict(&x)?, &labels)])
}

fn risk_bound(distance: usize) -> Result<f64, rp_theory::Error> {
    let distance = NonNegative::new(distance as f64)?;
    let (spherical, even) = (Positive::new(1.0)?, Probability::new(0.5)?);
    let classes = GaussianClasses::new(Dim::new(FEATURES)?, distance, spherical, even)?;
    let sizes = [SampleSize::new(CLASS_SIZE)?; 2];
    Ok(ensemble::risk_bound(&classes, sizes, Dim::new(K)?, Delta::new(DELTA)?)?.value())
}

fn errors(lab: &mut Lab, outcome: &mut Outcome, draws: usize) -> Result<()> {
    let distances = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 28, 32];
    let bounds = tabulate(&distances, risk_bound)?;
    let (mut exact, mut tested, mut violations) = (Vec::new(), Vec::new(), 0);
    for (&distance, &bound) in distances.iter().zip(&bounds) {
        let trials = lab.repeat(draws, |seed| trial(distance as f64, seed))?;
        let means = Estimate::columns(&trials);
        exact.push(means[0].mean);
        tested.push(means[1]);
        violations += trials.iter().filter(|trial| trial[0] > bound).count();
    }

    let mut chart = Chart::new(
        "The ensemble's error and its bound",
        Axis::linear("Mahalanobis distance D between the classes").from(0.0),
        Axis::linear("error"),
    );
    let every = Vec::from_iter(0..=34);
    let curve = tabulate(&every, risk_bound)?;
    chart.add(computed(
        "bound (14)",
        Style::Dashed,
        Color::nth(1),
        &every,
        &curve,
    ));
    chart.add(computed(
        "error lemma",
        Style::Line,
        Color::BLACK,
        &distances,
        &exact,
    ));
    chart.add(measured(
        "test error",
        Style::Points,
        Color::nth(0),
        &distances,
        &tested,
    ));
    outcome.figure("error", chart);

    let gap = largest(
        exact
            .iter()
            .zip(&tested)
            .map(|(exact, tested)| (exact - tested.mean).abs()),
    );
    outcome.judge(
        "The lemma gives the exact error of a trained ensemble.",
        matches(&tested, &exact, draws * TEST_ROWS),
        Expect::Agreement,
        format!("The largest gap to the test error is {gap:.4}."),
    );
    let fits = draws * distances.len();
    let useful = (bounds.iter().position(|&bound| bound < 0.5)).context("(14) is never below ½")?;
    outcome.judge(
        "Bound (14) holds.",
        violations as f64 <= DELTA * fits as f64,
        Expect::Agreement,
        format!(
            "{violations} of {fits} ensembles exceed it. It is very loose: among these distances \
             it is first below ½ at D = {}, where the mean error is {:.0e}.",
            distances[useful], exact[useful],
        ),
    );
    Ok(())
}

//! The excess risk of compressive least squares: simulated, exact and bounded.

use std::f64::consts::PI;

use anyhow::Result;
use rp_core::{Family, Matrix};
use rp_learners::{Learner, LeastSquares, Regress};
use rp_report::{Axis, Chart, Color, Style};
use rp_theory::least_squares::Model;
use rp_theory::{Dim, NonNegative, SampleSize};

use super::Experiment;
use crate::estimate::{Estimate, computed, largest, least, measured, tabulate};
use crate::lab::{Lab, dot, normals, stream};
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "least-squares",
    title: "Compressive least squares",
    claim: "Least squares in a random projection has a bound on its excess risk that needs no sparse \
            representation and does not loosen as the sample grows.",
    data: &[],
    run,
};

const ROWS: usize = 200;
const FEATURES: usize = 100;
const NOISE: f64 = 0.5;
const KS: [usize; 10] = [1, 2, 3, 5, 8, 13, 20, 35, 60, 100];

fn run(lab: &mut Lab) -> Result<Outcome> {
    let draws = lab.size(1000, 200);
    let mut outcome = Outcome::new(format!(
        "A fixed design of {ROWS} rows and {FEATURES} features whose covariance has eigenvalues λᵢ. \
         The true weights have length 1 and fall as 1/√i, so none is zero. The noise has standard \
         deviation {NOISE}. The excess is the mean squared distance of the fit from the noiseless \
         targets, over {draws} draws of the noise and a Gaussian matrix. The slides only cite the \
         bound; it is σ²k/N + (wᵀΣw + ‖w‖² tr Σ)/k."
    ));
    let harmonic: f64 = (1..=FEATURES).map(|i| (i as f64).recip()).sum();
    let weights = Vec::from_iter((1..=FEATURES).map(|i| (harmonic * i as f64).sqrt().recip()));
    let (mut ratios, mut distances) = (Vec::new(), Vec::new());
    for (figure, name, decay) in [("slow", "1/i", 1), ("fast", "1/i²", 2)] {
        let eigenvalues = Vec::from_iter((1..=FEATURES).map(|i| (i as f64).powi(-decay)));
        let simulated = simulate(lab, &eigenvalues, &weights, draws)?;
        let variance = NonNegative::new(NOISE * NOISE)?;
        let model = Model::new(SampleSize::new(ROWS)?, &eigenvalues, &weights, variance)?;
        let exact = tabulate(&KS, |k| model.excess(Dim::new(k)?))?;
        let bound = tabulate(&KS, |k| {
            Ok(model.bound(Family::Gaussian, Dim::new(k)?)?.value())
        })?;
        let spectral = tabulate(&KS[1..], |k| {
            Ok(model.spectral_bound(Dim::new(k)?)?.value())
        })?;

        let mut chart = Chart::new(
            format!("Compressive least squares, λᵢ = {name}"),
            Axis::log("projected dimension k"),
            Axis::log("excess risk"),
        );
        chart.add(computed(
            "Kabán's bound",
            Style::Dashed,
            Color::nth(1),
            &KS,
            &bound,
        ));
        chart.add(computed(
            "Slawski's bound",
            Style::Dotted,
            Color::nth(2),
            &KS[1..],
            &spectral,
        ));
        chart.add(computed("exact", Style::Line, Color::BLACK, &KS, &exact));
        chart.add(measured(
            "simulated",
            Style::Points,
            Color::nth(0),
            &KS,
            &simulated,
        ));
        outcome.figure(figure, chart);
        for ((excess, exact), bound) in simulated.iter().zip(exact).zip(bound) {
            ratios.push(bound / excess.mean);
            distances.push((excess.mean - exact).abs() / excess.error);
        }
    }
    let (tightest, loosest) = (least(ratios.clone()), largest(ratios));
    outcome.judge(
        "The bound holds without sparsity.",
        tightest >= 1.0,
        Expect::Agreement,
        format!("It is {tightest:.1} to {loosest:.0} times the simulated excess."),
    );
    outcome.check(
        "The simulation is within 4.5 standard errors of the exact excess at every k.",
        largest(distances) <= 4.5,
    );
    Ok(outcome)
}

fn simulate(
    lab: &mut Lab,
    eigenvalues: &[f64],
    weights: &[f64],
    draws: usize,
) -> Result<Vec<Estimate>> {
    // The cosines are orthogonal over the rows, so XᵀX/N is exactly diagonal.
    let x = Matrix::from_fn(ROWS, FEATURES, |row, col| {
        let phase = PI * (row as f64 + 0.5) * (col + 1) as f64 / ROWS as f64;
        (2.0 * eigenvalues[col]).sqrt() * phase.cos()
    })?;
    let truth = Vec::from_iter(x.as_slice().chunks(FEATURES).map(|row| dot(row, weights)));
    let trials = lab.repeat(draws, |seed| {
        let noise = normals(&mut stream(seed), ROWS);
        let targets = Vec::from_iter(truth.iter().zip(noise).map(|(y, noise)| y + NOISE * noise));
        let excess = |&k| {
            let learner = LeastSquares::new()
                .ridge(0.0)
                .intercept(false)
                .compressive(k)
                .seed(seed);
            let fitted = learner.fit(&x, &targets)?.predict(&x)?;
            Ok(fitted
                .iter()
                .zip(&truth)
                .map(|(a, b)| (a - b).powi(2))
                .sum::<f64>()
                / ROWS as f64)
        };
        KS.iter().map(excess).collect()
    })?;
    Ok(Estimate::columns(&trials))
}

//! The ensemble's predicted error, beside bound (14) and a simulation.

use anyhow::{Context, Result};
use rp_core::Matrix;
use rp_learners::{Classify, Ensemble};
use rp_report::{Axis, Chart, Color, Series, Style, Table};
use rp_theory::ensemble::{self, Forecast, GaussianClasses};
use rp_theory::{Delta, Dim, NonNegative, Positive, Probability, SampleSize};

use super::Experiment;
use crate::estimate::{Estimate, largest, least};
use crate::lab::{Lab, dot, normals, stream};
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ensemble-forecast",
    title: "The ensemble's error, predicted",
    claim: "The ensemble's error on Gaussian classes is governed by their distance, the class \
            sizes and k, even with far fewer points than dimensions.",
    data: &[],
    run,
};

const FEATURES: usize = 2000;
/// The two class sizes, and k.
const DESIGNS: [([usize; 2], usize); 4] = [
    ([25, 25], 6),
    ([25, 25], 24),
    ([40, 20], 29),
    ([60, 60], 59),
];
/// What the approximation may be off by, beyond the simulation's noise.
const ALLOWANCE: f64 = 0.02;
const DELTA: f64 = 0.05;

/// Two classes whose covariance is diagonal.
struct Classes {
    name: &'static str,
    eigenvalues: Vec<f64>,
    differences: Vec<f64>,
    distance: f64,
}

impl Classes {
    /// The first `axes` share the squared Mahalanobis `distance` equally.
    fn new(name: &'static str, eigenvalue: fn(f64) -> f64, axes: usize, distance: f64) -> Self {
        let eigenvalues = Vec::from_iter((1..=FEATURES).map(|i| eigenvalue(i as f64)));
        let difference =
            |i: usize| f64::from(i < axes) * distance * (eigenvalues[i] / axes as f64).sqrt();
        let differences = (0..FEATURES).map(difference).collect();
        Self {
            name,
            eigenvalues,
            differences,
            distance,
        }
    }

    /// The exact errors, on each class, of an ensemble that learns from a new sample.
    fn trial(&self, sizes: [usize; 2], k: usize, seed: u64) -> Result<Vec<f64>> {
        let labels = Vec::from_iter((0..sizes[0] + sizes[1]).map(|row| row >= sizes[0]));
        let noise = normals(&mut stream(seed), labels.len() * FEATURES);
        let x = Matrix::from_fn(labels.len(), FEATURES, |i, j| {
            noise[i * FEATURES + j] * self.eigenvalues[j].sqrt()
                + f64::from(labels[i]) * self.differences[j]
        })?;
        let model = Ensemble::new().midpoint(true).k(k).fit(&x, &labels)?;
        let linear = model.linear()?.context("an average is linear")?;
        let (weights, intercept) = (linear.weights().as_slice(), linear.intercepts()[0]);
        let means = [intercept, intercept + dot(weights, &self.differences)];
        let variance: f64 = weights
            .iter()
            .zip(&self.eigenvalues)
            .map(|(w, value)| w * w * value)
            .sum();
        let error = |class| {
            let deviation = Positive::new(variance.sqrt())?;
            Ok(ensemble::gaussian_error(Probability::new(class)?, means, deviation)?.get())
        };
        [0.0, 1.0].map(error).into_iter().collect()
    }

    /// The predicted error on each class, and bound (14) on their mean.
    fn theory(&self, [n0, n1]: [usize; 2], k: usize) -> Result<([f64; 2], f64)> {
        let (sizes, k) = ([SampleSize::new(n0)?, SampleSize::new(n1)?], Dim::new(k)?);
        let even = Probability::new(0.5)?;
        let error = Forecast::new(&self.eigenvalues, &self.differences, even)?.error(sizes, k)?;
        let term = |name| error.term(name).context("the forecast lacks a term");
        let condition = Positive::new(self.eigenvalues[0] / self.eigenvalues[FEATURES - 1])?;
        let classes = GaussianClasses::new(
            Dim::new(FEATURES)?,
            NonNegative::new(self.distance)?,
            condition,
            even,
        )?;
        let bound = ensemble::risk_bound(&classes, sizes, k, Delta::new(DELTA)?)?;
        Ok(([term("class 0")?, term("class 1")?], bound.value()))
    }
}

fn run(lab: &mut Lab) -> Result<Outcome> {
    let draws = lab.size(100, 8);
    let mut outcome = Outcome::new(format!(
        "d = {FEATURES}. The classes are a Mahalanobis distance D apart, which the leading axes \
         share equally: all of them if the spectrum is flat, and otherwise 20. In each row, {draws} \
         converged ensembles learn with the midpoint as threshold, and the error lemma gives their \
         errors on class 0 and class 1. Bound (14) is on the mean of the two, at δ = {DELTA}."
    ));
    let header = [
        "spectrum",
        "D",
        "N₀, N₁",
        "k",
        "class 0, predicted",
        "simulated",
        "class 1, predicted",
        "simulated",
        "(14)",
    ];
    let mut table = Table::new("The errors, and the bound", &header);
    let mut chart = Chart::new(
        "The predicted error of a class against the simulated one",
        Axis::linear("predicted error").from(0.0),
        Axis::linear("simulated error").from(0.0),
    );
    chart.add(Series::new(
        "equal",
        Style::Dotted,
        Color::GREY,
        [(0.0, 0.0), (0.7, 0.7)],
    ));
    let problems = [
        Classes::new("flat", |_| 1.0, FEATURES, 6.0),
        Classes::new(
            "ten spikes of 50",
            |i| if i <= 10.0 { 50.0 } else { 1.0 },
            20,
            4.0,
        ),
        Classes::new("1/i", |i| 1.0 / i, 20, 3.0),
        Classes::new("1/i²", |i| 1.0 / (i * i), 20, 3.0),
    ];
    let (mut gaps, mut bounds, mut is_close) = (Vec::new(), Vec::new(), true);
    for (index, classes) in problems.iter().enumerate() {
        let mut points = Vec::new();
        for (sizes, k) in DESIGNS {
            let simulated =
                Estimate::columns(&lab.repeat(draws, |seed| classes.trial(sizes, k, seed))?);
            let (predicted, bound) = classes.theory(sizes, k)?;
            let mut row = vec![
                classes.name.to_owned(),
                classes.distance.to_string(),
                format!("{}, {}", sizes[0], sizes[1]),
                k.to_string(),
            ];
            for (predicted, simulated) in predicted.into_iter().zip(simulated) {
                let gap = (predicted - simulated.mean).abs();
                is_close &= gap <= ALLOWANCE + 4.0 * simulated.error;
                gaps.push(gap);
                points.push((predicted, simulated.mean, simulated.error));
                row.extend([format!("{predicted:.3}"), format!("{simulated:.3}")]);
            }
            row.push(format!("{bound:.3}"));
            bounds.push(bound);
            table.row(row);
        }
        chart.add(Series::new(
            classes.name,
            Style::Points,
            Color::nth(index),
            points,
        ));
    }
    outcome.tables.push(table);
    outcome.figure("errors", chart);
    gaps.sort_by(f64::total_cmp);
    outcome.judge(
        "The error follows from the classes' parameters, the class sizes and k.",
        is_close,
        Expect::Agreement,
        format!(
            "The prediction is off by a median of {:.3} and at most {:.3}. Bound (14) is at least \
             {:.3} in every case.",
            gaps[gaps.len() / 2],
            largest(gaps.clone()),
            least(bounds),
        ),
    );
    Ok(outcome)
}

//! Problems for the nearest-neighbour rule whose points depend on few latent coordinates.

use std::f64::consts::TAU;

use anyhow::Result;
use rp_core::{Matrix, Stream};
use rp_learners::{Classifier, Classify, Knn, Learner};

use crate::estimate::Estimate;
use crate::lab::{Lab, dot, normals, stream};

pub(super) const FEATURES: usize = 100;
const TEST_ROWS: usize = 500;
/// The spread of the frequencies of a curved surface.
const CURVATURE: f64 = 1.5;

/// How latent coordinates z become a point.
#[derive(Clone, Copy)]
pub(super) enum Embedding {
    /// An orthonormal basis times z.
    Flat,
    /// Feature j is sin(aⱼᵀz + bⱼ), for random aⱼ and bⱼ.
    Curved,
}

/// The sum t of the latent coordinates is standard normal however many are active, and the labels
/// depend on t alone. So problems of one `frequency` share their Bayes error.
#[derive(Clone, Copy)]
pub(super) struct Problem {
    pub(super) embedding: Embedding,
    pub(super) coordinates: usize,
    /// How many coordinates of a point are not zero.
    pub(super) active: usize,
    pub(super) frequency: f64,
}

/// The errors of the two rules, their paired difference, and the least error of any rule.
#[derive(Clone, Copy)]
pub(super) struct Errors {
    pub(super) plain: Estimate,
    pub(super) compressive: Estimate,
    pub(super) gap: Estimate,
    pub(super) bayes: f64,
}

struct Sample {
    x: Matrix<f64>,
    /// η, the probability that each label is true.
    chances: Vec<f64>,
}

pub(super) fn protocol(frequency: f64, draws: usize) -> String {
    format!(
        "The active latent coordinates are independent normals whose sum t has variance 1, and a \
         label is 1 with probability ½ + 1.5 sin({frequency}·t), clipped to [0, 1]. That is \
         Lipschitz, and gives every case the same Bayes error. Each result averages {draws} \
         samples, with a new Gaussian matrix and {TEST_ROWS} test points each. The slides state \
         none of these choices."
    )
}

impl Problem {
    pub(super) fn errors(
        self,
        lab: &mut Lab,
        rows: usize,
        k: usize,
        draws: usize,
    ) -> Result<Errors> {
        let trials = lab.repeat(draws, |seed| self.trial(rows, k, seed))?;
        let means = Estimate::columns(&trials);
        Ok(Errors {
            plain: means[0],
            compressive: means[1],
            gap: Estimate::paired(&trials, 1, 0),
            bayes: means[2].mean,
        })
    }

    fn trial(self, rows: usize, k: usize, seed: u64) -> Result<Vec<f64>> {
        let stream = &mut stream(seed);
        let Sample { x, chances } = self.sample(stream, rows + TEST_ROWS)?;
        let (train, test) = (
            x.view().slice_rows(0..rows)?,
            x.view().slice_rows(rows..x.rows())?,
        );
        let (known, unknown) = chances.split_at(rows);
        let labels = Vec::from_iter(known.iter().map(|&chance| stream.uniform() < chance));
        // Averaging over a test point's label, rather than drawing it, lowers the variance.
        let risk = |guesses: Vec<bool>| {
            let misses = guesses.into_iter().zip(unknown);
            misses
                .map(|(guess, chance)| (f64::from(guess) - chance).abs())
                .sum::<f64>()
                / TEST_ROWS as f64
        };
        let error = |model: Classifier<bool>| model.predict(test).map(risk);
        Ok(vec![
            error(Knn::new().fit(train, &labels)?)?,
            error(Knn::new().compressive(k).seed(seed).fit(train, &labels)?)?,
            risk(unknown.iter().map(|&chance| chance > 0.5).collect()),
        ])
    }

    fn sample(self, stream: &mut Stream, rows: usize) -> Result<Sample> {
        let directions = normals(stream, FEATURES * self.coordinates);
        let phases = Vec::from_iter((0..FEATURES).map(|_| TAU * stream.uniform()));
        let (mut values, mut chances) = (Vec::new(), Vec::new());
        for _ in 0..rows {
            let mut z = normals(stream, self.active);
            z.iter_mut().for_each(|z| *z /= (self.active as f64).sqrt());
            chances
                .push((0.5 + 1.5 * (self.frequency * z.iter().sum::<f64>()).sin()).clamp(0.0, 1.0));
            z.resize(self.coordinates, 0.0);
            stream.shuffle(&mut z);
            match self.embedding {
                // Neither distances nor a Gaussian matrix can tell one orthonormal basis from another.
                Embedding::Flat => z.resize(FEATURES, 0.0),
                Embedding::Curved => {
                    let waves = directions.chunks(self.coordinates).zip(&phases);
                    z = waves
                        .map(|(a, b)| (CURVATURE * dot(a, &z) + b).sin())
                        .collect();
                }
            }
            values.extend(z);
        }
        let x = Matrix::from_vec(values, rows, FEATURES)?;
        Ok(Sample { x, chances })
    }
}

/// The two rules' errors, from results in order.
pub(super) fn curves(results: &[Errors]) -> [Vec<Estimate>; 2] {
    let curve = |rule: fn(&Errors) -> Estimate| results.iter().map(rule).collect();
    [
        curve(|errors| errors.plain),
        curve(|errors| errors.compressive),
    ]
}

pub(super) fn bayes_error(results: &[Errors]) -> f64 {
    Estimate::of(results.iter().map(|errors| errors.bayes)).mean
}

//! Made-up data whose best possible error is known.
//!
//! The same seed gives the same data within a version of this crate, but not between versions.

use rp_core::{Matrix, Purpose, Stream};

use crate::{Account, Dataset, Error, Labels, limits};

/// Two equally likely Gaussian classes that share a covariance with correlated features.
///
/// Every feature has variance 1. Features fall into groups, as genes do into pathways: two in one
/// group have correlation ρ, and groups are independent. The class means are ±δ/2, where δ has a
/// random direction and Mahalanobis length Δ, so the best possible error is Φ(−Δ/2).
///
/// ```
/// use rp_data::synthetic::TwoGaussians;
///
/// let problem = TwoGaussians::new(1000, 7)?.separation(2.0)?;
/// assert!((problem.bayes_error() - 0.158_655).abs() < 1e-6);
/// let (train, test) = (problem.sample(60, 0)?, problem.sample(500, 1)?);
/// assert_eq!((train.rows(), test.features()), (60, 1000));
/// # Ok::<(), rp_data::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwoGaussians {
    features: usize,
    seed: u64,
    separation: f64,
    correlation: f64,
    groups: usize,
}

impl TwoGaussians {
    /// A problem with Δ = 5, and ρ = 0.5 within each of 10 groups.
    ///
    /// # Errors
    /// If there are no features, or more than 2³².
    pub fn new(features: usize, seed: u64) -> Result<Self, Error> {
        if limits::check("the number of features", features as u64, limits::FEATURES)? == 0 {
            return Err(Error::no_features());
        }
        Ok(Self {
            features,
            seed,
            separation: 5.0,
            correlation: 0.5,
            groups: features.min(10),
        })
    }

    /// Sets Δ, the Mahalanobis distance between the class means.
    ///
    /// # Errors
    /// Unless it is finite and not negative.
    pub fn separation(self, separation: f64) -> Result<Self, Error> {
        if !(0.0..f64::INFINITY).contains(&separation) {
            return Err(Error::argument("the separation", "in [0, ∞)", separation));
        }
        Ok(Self { separation, ..self })
    }

    /// Sets ρ and the number of groups. Feature j is in group j mod `groups`.
    ///
    /// # Errors
    /// Unless 0 ≤ ρ < 1 and there are between 1 and as many groups as features.
    pub fn correlation(self, correlation: f64, groups: usize) -> Result<Self, Error> {
        if !(0.0..1.0).contains(&correlation) {
            return Err(Error::argument("the correlation", "in [0, 1)", correlation));
        }
        if !(1..=self.features).contains(&groups) {
            let allowed = format!("from 1 to {}", self.features);
            return Err(Error::argument("the number of groups", &allowed, groups));
        }
        Ok(Self {
            correlation,
            groups,
            ..self
        })
    }

    /// The error of the best possible classifier.
    pub fn bayes_error(&self) -> f64 {
        0.5 * special::Error::compl_error(self.separation / 8.0_f64.sqrt())
    }

    /// Draws samples in `f64`, whose classes `A` and `B` alternate. Each `draw` is independent of
    /// the others, so use one for training and another for testing.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn sample(&self, rows: usize, draw: u64) -> Result<Dataset, Error> {
        self.draw(rows, draw, |row, _| row % 2)
    }

    /// As [`sample`](Self::sample), but a coin gives each row its class. The rows are then
    /// independent and identically distributed, as a certificate needs.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn sample_independent(&self, rows: usize, draw: u64) -> Result<Dataset, Error> {
        self.draw(rows, draw, |_, stream| stream.below(2))
    }

    fn draw(
        &self,
        rows: usize,
        draw: u64,
        class_of: fn(usize, &mut Stream) -> usize,
    ) -> Result<Dataset, Error> {
        let mut x = Matrix::<f64>::zeros(rows, self.features)?;
        let difference = self.mean_difference()?;
        let (shared, own) = (self.correlation.sqrt(), (1.0 - self.correlation).sqrt());
        let mut factors = vec![0.0_f64; self.groups];
        // Member 0 gives the means.
        let mut stream = Stream::new(self.seed, Purpose::Synthetic, draw.wrapping_add(1));
        let mut labels = Vec::new();
        for (at, row) in x.as_mut_slice().chunks_exact_mut(self.features).enumerate() {
            let (label, half) = [("A", -0.5), ("B", 0.5)][class_of(at, &mut stream)];
            labels.push(label.to_owned());
            stream.fill_normal(&mut factors);
            stream.fill_normal(row);
            for ((value, delta), factor) in
                row.iter_mut().zip(&difference).zip(factors.iter().cycle())
            {
                *value = half * delta + shared * factor + own * *value;
            }
        }
        let data = Dataset {
            labels: Some(Labels::new(labels)),
            ..Dataset::new(x)
        };
        Ok(data.with_account(Account::new("two Gaussian classes")))
    }

    fn mean_difference(&self) -> Result<Vec<f64>, Error> {
        let mut direction = Matrix::<f64>::zeros(1, self.features)?.into_vec();
        Stream::new(self.seed, Purpose::Synthetic, 0).fill_normal(&mut direction);
        // A group of m has variance 1 + (m − 1)ρ along its mean and 1 − ρ across it.
        let squared_length = |group: usize| {
            let members = || direction[group..].iter().step_by(self.groups);
            let size = members().len() as f64;
            let mean = members().sum::<f64>() / size;
            let across: f64 = members().map(|value| (value - mean).powi(2)).sum();
            size * mean * mean / (1.0 + (size - 1.0) * self.correlation)
                + across / (1.0 - self.correlation)
        };
        let scale = self.separation / (0..self.groups).map(squared_length).sum::<f64>().sqrt();
        direction.iter_mut().for_each(|value| *value *= scale);
        Ok(direction)
    }
}

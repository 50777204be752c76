//! The eigenvalues of a covariance, and the ridge that leaves k degrees of freedom.

use crate::error::{in_range, require};
use crate::numeric::search::bisect;
use crate::{Dim, Error};

/// The non-zero eigenvalues λ₁, …, λᵨ of a d × d covariance, in any order.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    eigenvalues: Vec<f64>,
    features: Dim,
    smallest: f64,
    largest: f64,
}

impl Spectrum {
    /// Checks the non-zero `eigenvalues` of a covariance of d = `features` variables.
    ///
    /// Drop those that are only rounding error first: about N·2⁻⁵² times the largest, or less.
    ///
    /// # Errors
    /// If there are none or more than d, if one is outside 10⁻²⁵⁰ to 10²⁵⁰, or if the largest is
    /// more than 10⁴⁰ times the smallest.
    pub fn new(eigenvalues: &[f64], features: Dim) -> Result<Self, Error> {
        let rank = eigenvalues.len();
        require!(
            (1..=features.get()).contains(&rank),
            "from 1 to d non-zero eigenvalues",
            "there are {rank} and d = {features}"
        );
        for &value in eigenvalues {
            let valid = (1e-250..=1e250).contains(&value);
            in_range(valid, "an eigenvalue", "from 1e-250 to 1e250", value)?;
        }
        let smallest = eigenvalues.iter().copied().fold(f64::INFINITY, f64::min);
        let largest = eigenvalues.iter().copied().fold(0.0, f64::max);
        let ratio = largest / smallest;
        let name = "the ratio of the largest eigenvalue to the smallest";
        in_range(ratio <= 1e40, name, "at most 1e40", ratio)?;
        Ok(Self {
            eigenvalues: eigenvalues.to_vec(),
            features,
            smallest,
            largest,
        })
    }

    /// The eigenvalues, in the order given.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// Their number, ρ.
    pub fn rank(&self) -> usize {
        self.eigenvalues.len()
    }

    pub(crate) fn has_null_space(&self) -> bool {
        self.rank() < self.features.get()
    }

    pub(crate) fn largest(&self) -> f64 {
        self.largest
    }

    /// The spectrum of the pseudo-inverse.
    pub(crate) fn inverse(&self) -> Self {
        Self {
            eigenvalues: self.eigenvalues.iter().map(|x| x.recip()).collect(),
            features: self.features,
            smallest: self.largest.recip(),
            largest: self.smallest.recip(),
        }
    }

    pub(crate) fn condition(&self) -> f64 {
        self.largest / self.smallest
    }

    /// The γ with ∑ λ/(λ + γ) = k, for k < ρ.
    pub(crate) fn ridge(&self, k: Dim) -> f64 {
        let odds = (self.rank() as f64 - k.real()) / k.real();
        bisect(self.smallest * odds, self.largest * odds, |ridge| {
            // Whole and fractional parts are summed apart, or a gap in the spectrum would hide γ.
            let (mut whole, mut fraction) = (-k.real(), 0.0);
            for &value in &self.eigenvalues {
                let large = value > ridge;
                whole += f64::from(u8::from(large));
                fraction += if large { -ridge } else { value } / (value + ridge);
            }
            whole + fraction <= 0.0
        })
    }

    /// The eigenvalues in units of `ridge`.
    pub(crate) fn scaled(&self, ridge: f64) -> Vec<f64> {
        self.eigenvalues.iter().map(|value| value / ridge).collect()
    }
}

/// V = ∑ p(1 − p) with p = ℓ/(1 + ℓ), for the scaled eigenvalues ℓ.
pub(super) fn spread(scaled: &[f64]) -> f64 {
    scaled.iter().map(|l| l / (1.0 + l) / (1.0 + l)).sum()
}

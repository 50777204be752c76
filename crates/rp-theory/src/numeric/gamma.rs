//! The gamma function's relatives, without differences of large logarithms.

use std::f64::consts::TAU;

use special::Gamma;

use super::quadrature::decaying;
use super::{Ratio, series};
use crate::Probability;

fn ln_gamma(a: f64) -> f64 {
    Gamma::ln_gamma(a).0
}

fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, c| sum * x + c)
}

/// ln Γ(a) less Stirling's approximation (a − ½) ln a − a + ½ ln 2π.
pub(crate) fn stirling_remainder(a: f64) -> f64 {
    const SERIES: [f64; 5] = [
        1.0 / 12.0,
        -1.0 / 360.0,
        1.0 / 1260.0,
        -1.0 / 1680.0,
        1.0 / 1188.0,
    ];
    if a >= 15.0 {
        return polynomial(1.0 / (a * a), &SERIES) / a;
    }
    ln_gamma(a) - (a - 0.5) * a.ln() + a - 0.5 * TAU.ln()
}

/// ln(Γ(a + ½)/(Γ(a)√a)), which at a = k/2 is the logarithm of E χₖ/√k.
pub(crate) fn ln_half_step(a: f64) -> f64 {
    const SERIES: [f64; 5] = [
        -1.0 / 8.0,
        1.0 / 192.0,
        -1.0 / 640.0,
        17.0 / 14336.0,
        -31.0 / 18432.0,
    ];
    if a >= 15.0 {
        return polynomial(1.0 / (a * a), &SERIES) / a;
    }
    ln_gamma(a + 0.5) - ln_gamma(a) - 0.5 * a.ln()
}

/// ln(xᵃe⁻ˣ/Γ(a)) at x = a·`ratio`: the log-density of the logarithm of a gamma variable.
pub(crate) fn ln_density(a: f64, ratio: Ratio) -> f64 {
    0.5 * (a / TAU).ln() - stirling_remainder(a) - a * ratio.deviance()
}

/// The two tails of a law at one point, each accurate even when tiny.
#[derive(Clone, Copy)]
pub(crate) struct Tails {
    pub(crate) lower: Probability,
    pub(crate) upper: Probability,
}

impl Tails {
    pub(crate) fn from_ln_lower(ln: f64) -> Self {
        let lower = Probability::from_ln(ln);
        let upper = lower.complement();
        Self { lower, upper }
    }

    pub(crate) fn from_ln_upper(ln: f64) -> Self {
        Self::from_ln_lower(ln).swapped()
    }

    pub(crate) fn swapped(self) -> Self {
        Self {
            lower: self.upper,
            upper: self.lower,
        }
    }
}

/// The regularised incomplete gamma functions P(a, x) and Q(a, x) at x = a·`ratio`, for a ≥ ½.
pub(crate) fn tails(a: f64, ratio: Ratio) -> Tails {
    let (x, front) = (a * ratio.value, ln_density(a, ratio));
    if a >= 1000.0 && ratio.excess.abs() < 0.5 {
        let (slope, side) = (a * ratio.excess.abs(), ratio.excess.signum());
        let integral = decaying(slope, x, |v| {
            slope * v + x * Ratio::exp(side * v).deviance()
        });
        let tails = Tails::from_ln_upper(front + integral.ln());
        return if side > 0.0 { tails } else { tails.swapped() };
    }
    if x < a + 1.0 {
        Tails::from_ln_lower(front + (series(|n| x / (a + 1.0 + n)) / a).ln())
    } else if x < 1e100 {
        Tails::from_ln_upper(front - legendre_fraction(a, x).ln())
    } else {
        Tails::from_ln_upper(front - x.ln())
    }
}

/// x + 1 − a − 1(1 − a)/(x + 3 − a − 2(2 − a)/(x + 5 − a − …)), by Lentz's method.
fn legendre_fraction(a: f64, x: f64) -> f64 {
    let first = x + 1.0 - a;
    let (mut value, mut forward, mut backward) = (first, first, 0.0);
    // About a hundred steps suffice wherever `tails` comes here.
    for n in (1..1000).map(f64::from) {
        let (numerator, denominator) = (n * (a - n), first + 2.0 * n);
        backward = (denominator + numerator * backward).recip();
        forward = denominator + numerator / forward;
        value *= forward * backward;
        if (forward * backward - 1.0).abs() <= f64::EPSILON {
            break;
        }
    }
    value
}

//! The standard normal law.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, TAU};

use super::{Ratio, gamma, ln_add};
use crate::Probability;

pub(crate) fn density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / TAU.sqrt()
}

/// Φ(z).
pub(crate) fn cdf(z: f64) -> f64 {
    0.5 * special::Error::compl_error(-z * FRAC_1_SQRT_2)
}

/// ln Φ(z), also where Φ underflows.
fn ln_cdf(z: f64) -> f64 {
    if z > -30.0 {
        return cdf(z).ln();
    }
    gamma::tails(0.5, Ratio::new(z * z)).upper.ln() - LN_2
}

/// (1 − π₁)Φ(z₀) + π₁Φ(z₁).
pub(crate) fn mixture(prior: Probability, z: [f64; 2]) -> Probability {
    let weighted = |sign: f64| {
        let first = prior.complement().ln() + ln_cdf(sign * z[0]);
        Probability::from_ln(ln_add(first, prior.ln() + ln_cdf(sign * z[1])))
    };
    match weighted(1.0) {
        small if small.get() <= 0.5 => small,
        _ => weighted(-1.0).complement(),
    }
}

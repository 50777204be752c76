//! Special functions and searches, kept in logarithms so that far tails survive.
//!
//! `special` supplies ln Γ, ψ and erfc. Its incomplete gamma and beta functions have no logarithmic
//! form and lose digits at large parameters, so the tails are computed here.

pub(crate) mod binomial;
pub(crate) mod gamma;
pub(crate) mod normal;
pub(crate) mod quadrature;
pub(crate) mod search;

/// ln(eᵃ + eᵇ).
pub(crate) fn ln_add(a: f64, b: f64) -> f64 {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    if low == f64::NEG_INFINITY {
        return high;
    }
    high + (low - high).exp().ln_1p()
}

/// 1 + r(0) + r(0)r(1) + …, for non-negative ratios that end up below 1.
pub(crate) fn series(ratio: impl Fn(f64) -> f64) -> f64 {
    let (mut sum, mut term, mut n) = (1.0, 1.0, 0.0);
    while term > 1e-18 * sum {
        term *= ratio(n);
        sum += term;
        n += 1.0;
    }
    sum
}

/// A non-negative ratio and its excess over 1, since either loses digits when made from the other.
#[derive(Clone, Copy)]
pub(crate) struct Ratio {
    pub(crate) value: f64,
    pub(crate) excess: f64,
}

impl Ratio {
    pub(crate) fn new(value: f64) -> Self {
        let excess = value - 1.0;
        Self { value, excess }
    }

    pub(crate) fn one_plus(excess: f64) -> Self {
        let value = (1.0 + excess).max(0.0);
        Self { value, excess }
    }

    pub(crate) fn exp(ln: f64) -> Self {
        Self {
            value: ln.exp(),
            excess: ln.exp_m1(),
        }
    }

    /// r − 1 − ln r, without cancellation near r = 1.
    pub(crate) fn deviance(self) -> f64 {
        if self.value == f64::INFINITY {
            return self.value;
        }
        if self.excess.abs() >= 0.5 {
            return self.excess - self.value.ln();
        }
        // ln r = 2 artanh t.
        let t = self.excess / (2.0 + self.excess);
        let rest = series(|n| t * t * (2.0 * n + 3.0) / (2.0 * n + 5.0));
        t * self.excess - 2.0 / 3.0 * t.powi(3) * rest
    }
}

/// √(1 + x) − 1, without cancellation near 0.
pub(crate) fn sqrt_1p_m1(x: f64) -> f64 {
    x / (1.0 + (1.0 + x).sqrt())
}

/// Whether one product is at least another, in twice the working precision.
pub(crate) fn product_at_least(left: &[f64], right: &[f64]) -> bool {
    let product = |factors: &[f64]| {
        factors.iter().fold((1.0_f64, 0.0), |(high, low), &x| {
            (high * x, low * x + high.mul_add(x, -(high * x)))
        })
    };
    let (left, right) = (product(left), product(right));
    left.0 - right.0 >= right.1 - left.1
}

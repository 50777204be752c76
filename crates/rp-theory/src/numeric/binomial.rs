//! Binomial coefficients and tails, in a time that does not grow with the counts.

use std::f64::consts::{LN_2, TAU};

use super::gamma::stirling_remainder;
use super::quadrature::decaying;
use super::{Ratio, series};
use crate::Probability;

/// ln C(n, r) less its entropy part, for 0 < r < n.
fn stirling_part(n: f64, r: f64) -> f64 {
    let remainders = stirling_remainder(n) - stirling_remainder(r) - stirling_remainder(n - r);
    remainders + 0.5 * (n / (TAU * r * (n - r))).ln()
}

/// ln C(n, r), for 0 ≤ r ≤ n.
pub(crate) fn ln_choose(n: f64, r: f64) -> f64 {
    let r = r.min(n - r);
    if r == 0.0 {
        return 0.0;
    }
    stirling_part(n, r) + r * (n / r).ln() - (n - r) * (-r / n).ln_1p()
}

/// ln(C(n, 0) + … + C(n, r)).
pub(crate) fn ln_choose_up_to(n: f64, r: f64) -> f64 {
    let fair = Binomial::new(n, 0.5);
    if 2.0 * r < n {
        ln_choose(n, r) + fair.tail_over_mass(r).ln()
    } else {
        n * LN_2 + fair.cdf(r).ln()
    }
}

/// The number of successes in n trials, each of probability p strictly between 0 and 1.
#[derive(Clone, Copy)]
pub(crate) struct Binomial {
    n: f64,
    p: f64,
    q: f64,
}

impl Binomial {
    pub(crate) fn new(n: f64, p: f64) -> Self {
        Self { n, p, q: 1.0 - p }
    }

    fn failures(self) -> Self {
        let Self { n, p, q } = self;
        Self { n, p: q, q: p }
    }

    /// np − x, from whichever of p and q is held to full precision.
    fn surplus(self, x: f64) -> f64 {
        if self.p <= self.q {
            self.n.mul_add(self.p, -x)
        } else {
            -self.n.mul_add(self.q, x - self.n)
        }
    }

    /// ln Pr{X = x}, in Loader's saddle-point form.
    pub(crate) fn ln_mass(self, x: f64) -> f64 {
        let Self { n, p, q } = self;
        let ln = |p: f64, q: f64| if p < q { p.ln() } else { (-q).ln_1p() };
        if x == 0.0 || x == n {
            return n * if x == 0.0 { ln(q, p) } else { ln(p, q) };
        }
        let deviance = |count: f64, chance: f64, surplus: f64| {
            let (value, excess) = (n * chance / count, surplus / count);
            count * Ratio { value, excess }.deviance()
        };
        let surplus = self.surplus(x);
        stirling_part(n, x) - deviance(x, p, surplus) - deviance(n - x, q, -surplus)
    }

    /// Pr{X ≤ x}.
    pub(crate) fn cdf(self, x: f64) -> Probability {
        let lower =
            |law: Self, x| Probability::from_ln(law.ln_mass(x) + law.tail_over_mass(x).ln());
        if x >= self.n {
            Probability::from_value(1.0)
        } else if self.surplus(x) > 0.0 {
            lower(self, x)
        } else {
            lower(self.failures(), self.n - x - 1.0).complement()
        }
    }

    /// Pr{X ≤ x}/Pr{X = x}, for x below the mean.
    fn tail_over_mass(self, x: f64) -> f64 {
        let Self { n, p, q } = self;
        if x.min(n - x) < 1e4 {
            return series(|j| (x - j) * q / ((n - x + 1.0 + j) * p));
        }
        // The beta integral, over the log-odds.
        let slope = self.surplus(x) - q;
        let (small, side) = if p < q { (p, 1.0) } else { (q, -1.0) };
        let bend = |v: f64| {
            let odds = Ratio::exp(side * v);
            small * odds.deviance() - Ratio::one_plus(small * odds.excess).deviance()
        };
        (n - x)
            * p
            * decaying(slope, (n + 1.0) * p * q, |v| {
                slope * v + (n + 1.0) * bend(v)
            })
    }
}

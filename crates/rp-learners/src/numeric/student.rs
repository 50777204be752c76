//! Student's t distribution.

use special::Beta;

/// The t that |T| exceeds with probability `tail`. The degrees of `freedom` need not be whole.
pub(crate) fn student_quantile(freedom: f64, tail: f64) -> f64 {
    // The normal limit is nearer than the inverse is accurate.
    let (a, b) = (freedom.min(1e4) / 2.0, 0.5);
    (2.0 * a * (tail.inv_inc_beta(a, b, a.ln_beta(b)).recip() - 1.0)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_scipy() {
        for (freedom, tail, expected) in [
            (1.0, 0.1, 6.313_752),
            (1.5, 0.001, 82.847_447),
            (3.6, 0.5, 0.748_645),
            (39.0, 0.05, 2.022_691),
        ] {
            let found = student_quantile(freedom, tail);
            assert!(
                (found / expected - 1.0).abs() < 1e-6,
                "{freedom}, {tail}: {found}"
            );
        }
    }
}

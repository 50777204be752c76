#![doc = include_str!("book/dot.md")]

use std::f64::consts::LN_2;

use crate::error::{in_range, require};
use crate::numeric::gamma::{self, Tails};
use crate::numeric::quadrature::ln_peaked;
use crate::numeric::search::{bisect, least_count};
use crate::numeric::{Ratio, ln_add};
use crate::{Bound, Cosine, Delta, Dim, Epsilon, Error, Family, Probability, Subject};

const SOURCE: &str = "dot-product tail bound";
const EXACT: &str = "exact dot-product law";

/// A bound on each tail of the error in a dot product. Equations (1) and (2).
///
/// # Statement
/// Whatever the angle,
///
/// > Pr{W < c − ε} ≤ exp(−kε²/8) and Pr{W > c + ε} ≤ exp(−kε²/8).
///
/// # Hypotheses
/// The family [is sub-Gaussian](Family::is_sub_gaussian); otherwise the error is
/// [`Error::NotProved`].
///
/// # Accuracy
/// A closed form, correct to rounding.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let bound = dot::tail_bound(Family::Achlioptas, Dim::new(320)?, Epsilon::new(0.5)?)?;
/// assert_eq!(bound.ln(), -10.0);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Kabán (KDD 2015), as given in the talk.
pub fn tail_bound(family: Family, k: Dim, eps: Epsilon) -> Result<Bound, Error> {
    Ok(Bound::tail(SOURCE, -rate(family, eps.get())? * k.real()))
}

/// A bound on the relative error of a dot product. Equation (3).
///
/// # Statement
///
/// > Pr{|W/c − 1| > ε} ≤ 2 exp(−kε²c²/8).
///
/// # Hypotheses
/// The family [is sub-Gaussian](Family::is_sub_gaussian), and c ≠ 0.
///
/// # Accuracy
/// A closed form, correct to rounding.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let (k, cos, eps) = (Dim::new(300)?, Cosine::new(0.8)?, Epsilon::new(0.3)?);
/// let bound = dot::relative_bound(Family::Gaussian, k, cos, eps)?;
/// assert!((bound.value() - 0.2307).abs() < 1e-4);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Kabán (KDD 2015), as given in the talk.
pub fn relative_bound(family: Family, k: Dim, cos: Cosine, eps: Epsilon) -> Result<Bound, Error> {
    Ok(Bound::tail(
        SOURCE,
        LN_2 - rate(family, eps.get() * magnitude(cos)?)? * k.real(),
    ))
}

/// A dimension at which |W − c| ≤ ε with probability 1 − δ, from [`tail_bound`].
///
/// # Hypotheses
/// The family [is sub-Gaussian](Family::is_sub_gaussian).
///
/// # Formula
///
/// > k = ⌈8 ln(2/δ)/ε²⌉.
///
/// For many pairs, use [`Delta::split`].
///
/// # Accuracy
/// A closed form, rounded up.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let k = dot::min_dim(Family::Rademacher, Epsilon::new(0.1)?, Delta::new(0.05)?)?;
/// assert_eq!(k.value().get(), 2952);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Kabán (KDD 2015), as given in the talk.
pub fn min_dim(family: Family, eps: Epsilon, delta: Delta) -> Result<Bound<Dim>, Error> {
    dimension(family, eps.get(), delta)
}

/// The ε that a given k guarantees: the inverse of [`min_dim`]. Above 1, the bound says nothing,
/// and the result is infinite.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let eps = dot::distortion(Family::Rademacher, Dim::new(2952)?, Delta::new(0.05)?)?;
/// assert!((0.0999..=0.1).contains(&eps.value()));
/// # Ok::<(), Error>(())
/// ```
pub fn distortion(family: Family, k: Dim, delta: Delta) -> Result<Bound, Error> {
    let eps = ((LN_2 - delta.get().ln()) / (rate(family, 1.0)? * k.real())).sqrt();
    let eps = if eps <= 1.0 { eps } else { f64::INFINITY };
    Ok(Bound::new(Subject::Distortion, SOURCE, eps).with_delta(delta))
}

/// A dimension at which |W/c − 1| ≤ ε with probability 1 − δ.
///
/// It inverts the exact [`relative_failure`] for Gaussian matrices, and [`relative_bound`] for the
/// other sub-Gaussian families.
///
/// # Hypotheses
/// The family [is sub-Gaussian](Family::is_sub_gaussian), and c ≠ 0.
///
/// # Accuracy
/// The search takes the exact probability to fall as k grows. The k returned is valid either way.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let (cos, eps, delta) = (Cosine::new(0.8)?, Epsilon::new(0.3)?, Delta::new(0.05)?);
/// let k = |family| dot::min_dim_relative(family, cos, eps, delta);
/// assert!(k(Family::Gaussian)?.value().get() < 120);
/// assert_eq!(k(Family::Rademacher)?.value().get(), 513);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Those of the two results.
pub fn min_dim_relative(
    family: Family,
    cos: Cosine,
    eps: Epsilon,
    delta: Delta,
) -> Result<Bound<Dim>, Error> {
    let c = magnitude(cos)?;
    if family != Family::Gaussian {
        return dimension(family, eps.get() * c, delta);
    }
    let k = least_count("k", 1, |k| {
        ln_relative_failure(Dim(k), c, eps) <= delta.get().ln()
    })?;
    Ok(Bound::dimension(EXACT, k, delta))
}

/// The relative error that a given k guarantees: the inverse of [`min_dim_relative`]. It is
/// infinite if no ε below 1 is guaranteed.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let (k, cos, delta) = (Dim::new(513)?, Cosine::new(0.8)?, Delta::new(0.05)?);
/// let eps = dot::relative_distortion(Family::Rademacher, k, cos, delta)?;
/// assert!((0.299..0.3).contains(&eps.value()));
/// # Ok::<(), Error>(())
/// ```
pub fn relative_distortion(
    family: Family,
    k: Dim,
    cos: Cosine,
    delta: Delta,
) -> Result<Bound, Error> {
    let c = magnitude(cos)?;
    let (source, eps) = if family == Family::Gaussian {
        let keeps = |eps| ln_relative_failure(k, c, Epsilon(eps)) <= delta.get().ln();
        (EXACT, bisect(0.0, 1.0, keeps))
    } else {
        (SOURCE, distortion(family, k, delta)?.value() / c)
    };
    let eps = if eps < 1.0 { eps } else { f64::INFINITY };
    Ok(Bound::new(Subject::Distortion, source, eps).with_delta(delta))
}

/// Pr{W ≤ t}: the exact distribution function of a projected dot product.
///
/// # Statement
/// W has the law of ((1 + c)A − (1 − c)B)/(2k), for independent χ² variables A and B with k degrees
/// of freedom. Its mean is c and its variance is (1 + c²)/k.
///
/// # Hypotheses
/// R is Gaussian, and t is finite.
///
/// # Proof
/// For unit vectors, 4W = ‖R(x + y)‖² − ‖R(x − y)‖². The sum and the difference are orthogonal, so
/// their projections are independent; their squared lengths are 2(1 + c) and 2(1 − c). ∎
///
/// # Accuracy
/// The smaller tail is integrated over ln B by the trapezoid rule, as on [the chapter's
/// page](self#the-exact-law). Its logarithm is tested to 10⁻¹¹ for k up to 10⁶, against tables made
/// by another route.
///
/// # Example
/// At t = 0 it is the flip probability.
/// ```
/// # use rp_theory::*;
/// let (k, cos) = (Dim::new(10)?, Cosine::new(0.3)?);
/// assert!((dot::cdf(k, cos, 0.0)?.get() - flip::negative_dot(k, cos).get()).abs() < 1e-13);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Derived here.
pub fn cdf(k: Dim, cos: Cosine, t: f64) -> Result<Probability, Error> {
    in_range(t.is_finite(), "the threshold", "finite", t)?;
    Ok(tails(k, cos.get(), t, t - cos.get()).lower)
}

/// Pr{W > t}: the complement of [`cdf`], accurate when it is tiny.
///
/// # Example
/// At k = 2 and a right angle, W has a Laplace law.
/// ```
/// # use rp_theory::*;
/// let tail = dot::survival(Dim::new(2)?, Cosine::new(0.0)?, 500.0)?;
/// assert!((tail.ln() + 1000.0 + 2f64.ln()).abs() < 1e-10);
/// # Ok::<(), Error>(())
/// ```
pub fn survival(k: Dim, cos: Cosine, t: f64) -> Result<Probability, Error> {
    cdf(k, Cosine(-cos.get()), -t)
}

/// Pr{|W/c − 1| > ε}, exactly. Equation (5), which the talk estimates by simulation.
///
/// # Formula
/// It is the sum of two tails of the law in [`cdf`], and is the same at c and −c.
///
/// # Hypotheses
/// R is Gaussian, and c ≠ 0.
///
/// # Accuracy
/// Tested to a relative error of 10⁻¹⁰ for k up to 10⁶.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let p = dot::relative_failure(Dim::new(10)?, Cosine::new(1f64.cos())?, Epsilon::new(0.3)?)?;
/// assert!((p.get() - 0.6478).abs() < 1e-4);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Derived here.
pub fn relative_failure(k: Dim, cos: Cosine, eps: Epsilon) -> Result<Probability, Error> {
    Ok(Probability::from_ln(ln_relative_failure(
        k,
        magnitude(cos)?,
        eps,
    )))
}

fn ln_relative_failure(k: Dim, c: f64, eps: Epsilon) -> f64 {
    let at = |change: f64| tails(k, c, c * (1.0 + change), c * change);
    ln_add(at(eps.get()).upper.ln(), at(-eps.get()).lower.ln())
}

/// The tails of W at t. The `offset` t − c is passed too, as the caller may know it better.
fn tails(k: Dim, c: f64, t: f64, offset: f64) -> Tails {
    if t < 0.0 {
        return tails(k, -c, -t, -offset).swapped();
    }
    if c == -1.0 {
        return Tails::from_ln_upper(f64::NEG_INFINITY);
    }
    let a = 0.5 * k.real();
    // The tails of A at the value that makes W = t, given B/k.
    let given = |b: Ratio| {
        let whole = 2.0 * t + (1.0 - c) * b.value;
        let parts = [2.0 * offset, (1.0 - c) * b.excess];
        let value = whole / (1.0 + c);
        // The parts can cancel, as they do near c = −1. Use whichever sum has the smaller terms.
        let excess = if parts[0].abs() + parts[1].abs() < whole {
            (parts[0] + parts[1]) / (1.0 + c)
        } else {
            value - 1.0
        };
        gamma::tails(a, Ratio { value, excess })
    };
    if c == 1.0 {
        return given(Ratio::new(1.0));
    }
    let ln_integrand = |u: f64| {
        let b = Ratio::exp(u);
        let Tails { lower, upper } = given(b);
        gamma::ln_density(a, b) + if offset >= 0.0 { upper } else { lower }.ln()
    };
    let far = Tails::from_ln_upper(ln_peaked(-45.0, 5.0, 0.2 / a.max(1.0).sqrt(), ln_integrand));
    if offset >= 0.0 { far } else { far.swapped() }
}

/// The exponent of the tail bound, for each dimension.
fn rate(family: Family, error: f64) -> Result<f64, Error> {
    family.require_sub_gaussian("the tail bound on dot products")?;
    Ok(error * error / 8.0)
}

fn dimension(family: Family, error: f64, delta: Delta) -> Result<Bound<Dim>, Error> {
    Bound::rounded_up(
        SOURCE,
        (LN_2 - delta.get().ln()) / rate(family, error)?,
        delta,
    )
}

/// |c|, which must not be 0.
pub(crate) fn magnitude(cos: Cosine) -> Result<f64, Error> {
    require!(
        cos.get() != 0.0,
        "a non-zero cosine",
        "the vectors are orthogonal"
    );
    Ok(cos.get().abs())
}

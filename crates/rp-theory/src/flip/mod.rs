#![doc = include_str!("../book/flip.md")]

mod loss;

use std::f64::consts::LN_2;

pub(crate) use loss::Acute;
pub use loss::Loss;

use crate::dot::magnitude;
use crate::error::require;
use crate::numeric::search::{bisect, least_count};
use crate::{Angle, Bound, Cosine, Delta, Dim, Error, Family, Positive, Probability};

/// gₖ(c): the probability that two vectors have a negative dot product after projection.
/// Equation (6).
///
/// # Statement
/// If h and x make an angle θ with cosine c, then Pr{⟨Rh, Rx⟩ < 0} depends on c and k alone,
/// whatever d is.
///
/// # Hypotheses
/// R is Gaussian, and independent of h and x, which are not zero. The formula extends to any
/// positive real k.
///
/// # Formula
/// With I the regularised incomplete beta function, and Tₖ Student's distribution function,
///
/// > gₖ(c) = I((1 − c)/2; k/2, k/2) = Tₖ(−√k·cot θ).
///
/// The slide's integral over z becomes this one on substituting z/(1 + z). The
/// [chapter](self#why-it-is-exact) has a proof.
///
/// # Accuracy
/// Tested against 50-digit tables for k up to 10⁶: a relative error below 10⁻¹⁰, and 10⁻¹¹ in the
/// logarithm where the value underflows. The time is bounded for all k.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let g = flip::negative_dot(Dim::new(2)?, Cosine::new(-0.5)?);
/// assert!((g.get() - 0.75).abs() < 1e-14);
///
/// let tiny = flip::negative_dot(Dim::new(1_000_000)?, Cosine::new(0.3)?);
/// assert_eq!((tiny.get(), tiny.ln().round()), (0.0, -47162.0));
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Durrant and Kabán (ICML 2013), as given in the talk.
pub fn negative_dot(k: impl Into<Positive>, cos: Cosine) -> Probability {
    Loss::new(k).value(cos)
}

/// [`negative_dot`] from the angle, which stays accurate when θ is within 10⁻⁸ of 0 or π.
///
/// # Example
/// One projection separates two vectors with probability θ/π.
/// ```
/// # use rp_theory::*;
/// let g = flip::negative_dot_at_angle(Dim::new(1)?, Angle::new(1e-30)?);
/// assert!((g.get() * std::f64::consts::PI / 1e-30 - 1.0).abs() < 1e-13);
/// # Ok::<(), Error>(())
/// ```
pub fn negative_dot_at_angle(k: impl Into<Positive>, theta: Angle) -> Probability {
    let folded = sign_change_at_angle(k, theta);
    if theta.get().cos() < 0.0 {
        folded.complement()
    } else {
        folded
    }
}

/// fₖ(c) = gₖ(|c|): the probability that projection changes the sign of a dot product.
///
/// It is at most ½, and differs from [`negative_dot`] at obtuse angles, where the dot product was
/// negative to begin with. The hypotheses, accuracy and source are the same.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let f = flip::sign_change(Dim::new(2)?, Cosine::new(-0.5)?);
/// assert!((f.get() - 0.25).abs() < 1e-14);
/// # Ok::<(), Error>(())
/// ```
pub fn sign_change(k: impl Into<Positive>, cos: Cosine) -> Probability {
    Loss::new(k).folded(Acute::from_cos(cos.get()))
}

/// [`sign_change`] from the angle, which stays accurate when θ is within 10⁻⁸ of 0 or π.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let f = flip::sign_change_at_angle(Dim::new(10)?, Angle::new(1.0)?);
/// assert!((f.get() - 0.0349).abs() < 1e-4);
/// # Ok::<(), Error>(())
/// ```
pub fn sign_change_at_angle(k: impl Into<Positive>, theta: Angle) -> Probability {
    Loss::new(k).folded(Acute::from_angle(theta))
}

/// The derivative of [`negative_dot`] with respect to the cosine.
///
/// # Hypotheses
/// Those of [`negative_dot`].
///
/// # Formula
///
/// > dgₖ/dc = −(sin θ)ᵏ⁻² / B(k/2, ½), where sin θ = √(1 − c²).
///
/// At c = ±1 it is −∞ for k < 2, −½ for k = 2, and 0 for k > 2.
///
/// # Accuracy
/// Tested to a relative error of 10⁻¹⁰ for k up to 10⁶.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// assert!((flip::slope(Dim::new(4)?, Cosine::new(0.0)?) + 0.75).abs() < 1e-14);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// The derivative of equation (6).
pub fn slope(k: impl Into<Positive>, cos: Cosine) -> f64 {
    Loss::new(k).slope(cos)
}

/// The derivative of [`negative_dot_at_angle`] with respect to the angle.
///
/// # Formula
///
/// > dgₖ/dθ = (sin θ)ᵏ⁻¹ / B(k/2, ½).
///
/// # Accuracy
/// That of [`slope`].
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let slope = flip::slope_at_angle(Dim::new(1)?, Angle::new(0.3)?);
/// assert!((slope * std::f64::consts::PI - 1.0).abs() < 1e-14);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// The derivative of equation (6).
pub fn slope_at_angle(k: impl Into<Positive>, theta: Angle) -> f64 {
    let loss = Loss::new(k);
    loss.sine_power(Acute::from_angle(theta), loss.k - 1.0)
}

/// The exponential bound on a change of sign. Equations (7) and (4).
///
/// # Statement
///
/// > Pr{the sign changes} ≤ exp(−kc²/2) for Gaussian R, and ≤ exp(−kc²/8) for sub-Gaussian R.
///
/// The second is [`dot::tail_bound`](crate::dot::tail_bound) at ε = |c|.
///
/// # Hypotheses
/// The family [is sub-Gaussian](Family::is_sub_gaussian).
///
/// # Accuracy
/// A closed form, correct to rounding.
///
/// # Errors
/// [`Error::NotProved`] unless the family is sub-Gaussian.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let (k, cos) = (Dim::new(100)?, Cosine::new(0.4)?);
/// assert!((flip::bound(Family::Gaussian, k, cos)?.ln() + 8.0).abs() < 1e-13);
/// assert!((flip::bound(Family::Rademacher, k, cos)?.ln() + 2.0).abs() < 1e-13);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Durrant and Kabán (ICML 2013) and Kabán (KDD 2015), as given in the talk.
pub fn bound(family: Family, k: Dim, cos: Cosine) -> Result<Bound, Error> {
    let (source, scale) = exponential(family)?;
    Ok(Bound::tail(source, -k.real() * cos.get().powi(2) / scale))
}

/// A closed form between the exact probability and equation (7).
///
/// # Statement
///
/// > fₖ(c) ≤ ½(sin θ)ᵏ ≤ ½ exp(−kc²/2).
///
/// # Hypotheses
/// R is Gaussian.
///
/// # Proof
/// Given Rh, the dot product is normal, so fₖ = E Φ(−χₖ|cot θ|). Now Φ(−z) ≤ ½ exp(−z²/2), and the
/// moment generating function of χₖ² gives E exp(−χₖ² cot²θ/2) = (sin θ)ᵏ. ∎
///
/// # Accuracy
/// A closed form, correct to rounding.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let bound = flip::sine_bound(Dim::new(2)?, Cosine::new(0.6)?);
/// assert!((bound.value() - 0.32).abs() < 1e-15);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Derived here.
pub fn sine_bound(k: impl Into<Positive>, cos: Cosine) -> Bound {
    let ln_sin = Acute::from_cos(cos.get()).ln_sin;
    Bound::tail("sine bound", k.into().get() * ln_sin - LN_2)
}

/// The least k at which the sign changes with probability at most `target`.
///
/// For Gaussian matrices it inverts the exact [`sign_change`]. For the other sub-Gaussian families
/// it is [`min_dim_exponential`].
///
/// # Hypotheses
/// R is independent of the two vectors. For N points at this cosine or more, all at once,
/// [split](Delta::split) the target among them.
///
/// # Accuracy
/// Tested to be exact against 50-digit tables.
///
/// # Errors
/// [`Error::NotProved`] for the remaining families. At c = 0 no k gets below ½.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let k = flip::min_dim(Family::Gaussian, Cosine::new(0.01)?, Delta::new(0.04)?)?;
/// assert_eq!(k.value().get(), 30_648);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Equations (6) and (4), solved for k.
pub fn min_dim(family: Family, cos: Cosine, target: Delta) -> Result<Bound<Dim>, Error> {
    if family != Family::Gaussian {
        return min_dim_exponential(family, cos, target);
    }
    if target.get() < 0.5 {
        magnitude(cos)?;
    }
    let k = least_count("k", 1, |k| {
        sign_change(Dim(k), cos).ln() <= target.get().ln()
    })?;
    Ok(Bound::dimension("exact flip probability", k, target))
}

/// The least k at which the exponential [`bound`] is at most `target`.
///
/// # Formula
///
/// > k = ⌈2 ln(1/p)/c²⌉ for Gaussian R, and ⌈8 ln(1/p)/c²⌉ for sub-Gaussian R.
///
/// # Accuracy
/// A closed form, rounded up.
///
/// # Errors
/// [`Error::NotProved`] for other families, and [`Error::Hypothesis`] at c = 0.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let k = flip::min_dim_exponential(Family::Gaussian, Cosine::new(0.01)?, Delta::new(0.04)?)?;
/// assert_eq!(k.value().get(), 64_378);
/// # Ok::<(), Error>(())
/// ```
///
/// # Reference
/// Equations (7) and (4), solved for k.
pub fn min_dim_exponential(
    family: Family,
    cos: Cosine,
    target: Delta,
) -> Result<Bound<Dim>, Error> {
    let (source, scale) = exponential(family)?;
    let cos = magnitude(cos)?;
    Bound::rounded_up(source, -scale * target.get().ln() / cos.powi(2), target)
}

/// The least cosine whose sign k projections keep, except with probability `target`.
///
/// It inverts [`sign_change`] for Gaussian matrices, and [`bound`] for the other sub-Gaussian
/// families.
///
/// # Accuracy
/// Bisection to the last bit for Gaussian matrices, returning the upper end; otherwise a closed
/// form.
///
/// # Errors
/// [`Error::NotProved`] for the remaining families, and [`Error::Hypothesis`] if k is too small for
/// the bound to reach the target at any cosine.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let cos = flip::min_cosine(Family::Gaussian, Dim::new(2)?, Delta::new(0.1)?)?;
/// assert!((cos.get() - 0.8).abs() < 1e-14);
/// # Ok::<(), Error>(())
/// ```
pub fn min_cosine(family: Family, k: Dim, target: Delta) -> Result<Cosine, Error> {
    let (_, scale) = exponential(family)?;
    let ln_target = target.get().ln();
    if family == Family::Gaussian {
        let keeps = |cos| sign_change(k, Cosine(cos)).ln() <= ln_target;
        return Ok(Cosine(if keeps(0.0) {
            0.0
        } else {
            bisect(0.0, 1.0, keeps)
        }));
    }
    let cos = (-scale * ln_target / k.real()).sqrt();
    require!(cos <= 1.0, "k ≥ 8 ln(1/p)", "k = {k} and p = {target}");
    Ok(Cosine(cos))
}

/// The name of the family's bound exp(−kc²/scale), and its scale.
fn exponential(family: Family) -> Result<(&'static str, f64), Error> {
    family.require_sub_gaussian("a bound on the flip probability")?;
    Ok(match family {
        Family::Gaussian => ("Gaussian flip bound", 2.0),
        _ => ("sub-Gaussian flip bound", 8.0),
    })
}

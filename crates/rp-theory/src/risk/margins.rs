//! What the bounds need to know about a classifier and its sample.

use super::histogram::Histogram;
use crate::flip::Loss;
use crate::numeric::normal;
use crate::{Cosine, Error, Positive, Probability, SampleSize};

/// The normalised margins cᵢ = cos∠(h, yᵢxᵢ) of a linear classifier h on its sample.
///
/// They are all that the bounds need to know of the data. A zero point has margin 0. Each method
/// takes time proportional to N.
///
/// # Example
/// ```
/// # use rp_theory::*;
/// let margins = risk::Margins::new(&[0.5, 0.5, 0.5, -0.5])?;
/// assert_eq!(margins.training_error().get(), 0.25);
/// assert!((margins.mean_sign_change(Dim::new(2)?).get() - 0.25).abs() < 1e-14);
/// assert!((margins.mean_negative_dot(Dim::new(2)?).get() - 0.375).abs() < 1e-14);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Margins(Vec<Cosine>);

impl Margins {
    /// Checks computed cosines, clamping them to ±1.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there are none, or one is not finite.
    pub fn new(cosines: &[f64]) -> Result<Self, Error> {
        SampleSize::new(cosines.len())?;
        let checked = cosines.iter().map(|&cos| Cosine::clamped(cos));
        checked.collect::<Result<_, _>>().map(Self)
    }

    /// N, the number of points.
    pub fn sample_size(&self) -> SampleSize {
        SampleSize(self.0.len())
    }

    /// Ê, the share of margins that are not positive.
    pub fn training_error(&self) -> Probability {
        self.mean(|cos| f64::from(u8::from(cos.get() <= 0.0)))
    }

    /// F, the mean of fₖ(cᵢ), for [`compressive_erm`](super::compressive_erm).
    pub fn mean_sign_change(&self, k: impl Into<Positive>) -> Probability {
        let loss = Loss::new(k);
        self.mean(|cos| loss.value(Cosine(cos.get().abs())).get())
    }

    /// Ĝ, the mean of gₖ(cᵢ), for [`flip_pac_bayes`](super::flip_pac_bayes).
    pub fn mean_negative_dot(&self, k: impl Into<Positive>) -> Probability {
        let loss = Loss::new(k);
        self.mean(|cos| loss.value(cos).get())
    }

    /// The mean of min(1, 2gₖ(cᵢ)), for [`flip_rademacher`](super::flip_rademacher).
    pub fn mean_clipped_loss(&self, k: impl Into<Positive>) -> Probability {
        let loss = Loss::new(k);
        self.mean(|cos| (2.0 * loss.value(cos).get()).min(1.0))
    }

    /// The mean of Φ(−μcᵢ), for [`margin_pac_bayes`](crate::certificate::margin_pac_bayes).
    pub fn mean_normal_loss(&self, mu: Positive) -> Probability {
        self.mean(|cos| normal::cdf(-mu.get() * cos.get()))
    }

    pub(super) fn histogram(&self) -> Histogram {
        Histogram::new(&self.0)
    }

    fn mean(&self, loss: impl Fn(Cosine) -> f64) -> Probability {
        let sum: f64 = self.0.iter().copied().map(loss).sum();
        Probability::from_value(sum / self.0.len() as f64)
    }
}

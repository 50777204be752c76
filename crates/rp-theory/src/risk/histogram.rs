//! A stand-in for many margins, so that a search over k need not pass over them at every step.

use crate::flip::Loss;
use crate::{Cosine, Positive, Probability};

/// Up to this many margins are kept as they are.
const EXACT: usize = 1024;
/// Bins to a doubling of |c|. A bin stands at its mean, so the error is of second order.
const PER_OCTAVE: f64 = 32.0;
/// Margins smaller than 2⁻¹⁶ share the last bin of their sign.
const PER_SIGN: usize = 512;

/// Cosines, each with the number of margins that it stands for.
pub(super) struct Histogram {
    bins: Vec<(Cosine, f64)>,
    total: f64,
}

impl Histogram {
    pub(super) fn new(margins: &[Cosine]) -> Self {
        let total = margins.len() as f64;
        if margins.len() <= EXACT {
            let bins = margins.iter().map(|&cos| (cos, 1.0)).collect();
            return Self { bins, total };
        }
        let mut sums = [[(0.0, 0.0); PER_SIGN]; 2];
        for c in margins.iter().map(|cos| cos.get()) {
            let depth = ((-PER_OCTAVE * c.abs().log2()) as usize).min(PER_SIGN - 1);
            let (sum, count) = &mut sums[usize::from(c < 0.0)][depth];
            *sum += c;
            *count += 1.0;
        }
        let filled = sums.as_flattened().iter().filter(|bin| bin.1 > 0.0);
        let bins = filled.map(|&(sum, count)| (Cosine(sum / count), count));
        Self {
            bins: bins.collect(),
            total,
        }
    }

    pub(super) fn mean_negative_dot(&self, k: impl Into<Positive>) -> Probability {
        self.mean(Loss::new(k), |c| c)
    }

    pub(super) fn mean_sign_change(&self, k: impl Into<Positive>) -> Probability {
        self.mean(Loss::new(k), f64::abs)
    }

    fn mean(&self, loss: Loss, fold: impl Fn(f64) -> f64) -> Probability {
        let share =
            |&(cos, count): &(Cosine, f64)| count * loss.value(Cosine(fold(cos.get()))).get();
        Probability::from_value(self.bins.iter().map(share).sum::<f64>() / self.total)
    }
}

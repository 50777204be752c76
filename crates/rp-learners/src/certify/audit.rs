//! What the theory says about one fitted classifier and one sample.

use std::collections::HashMap;
use std::hash::Hash;

use rp_core::AnySamples;
use rp_theory::risk::{self, Margins};
use rp_theory::{Bound, Delta, Dim, SampleSize};

use super::certificate::{Certificate, Theorem};
use super::halfspace::Halfspace;
use crate::data::decide;
use crate::numeric::Rows;
use crate::{Classifier, Error, Model};

const SEEN: &str = "the model was trained on these rows";
const PROJECTED: &str = "the margins are those within the model's own projection";
const PUBLISHED: &str = "it is given as published, with a step that does not hold";

/// A fitted classifier's errors and margins on a sample, and the bounds that follow from them.
///
/// Every bound assumes independent rows from the distribution that the model will meet, so a
/// stratified sample does not qualify. If the model is one of K that were compared on this sample,
/// at several k or seeds say, pass [`Delta::split`] of K.
///
/// ```
/// use rp_learners::{Audit, Classify, Delta, Matrix, Svm, Theorem};
///
/// let sides: Vec<bool> = (0..200).map(|row| row % 2 == 0).collect();
/// let x = Matrix::from_fn(200, 2, |i, j| [f64::from(sides[i]) - 0.5, (i as f64).sin() / 4.0][j])?;
/// let model = Svm::new().fit(&x, &sides)?;
///
/// let (audit, delta) = (Audit::training(&model, &x, &sides)?, Delta::new(0.05)?);
/// assert!(audit.certify(Theorem::Vc, delta).proved().is_some_and(|risk| risk.value() < 0.1));
/// assert!(audit.certify(Theorem::Holdout, delta).bound().is_none());
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Audit {
    rows: SampleSize,
    errors: usize,
    unseen: bool,
    /// Or why the model is not one halfspace.
    halfspace: Result<Halfspace, &'static str>,
}

/// What a Gaussian projection to k dimensions does to a halfspace, on average over the matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize))]
#[non_exhaustive]
pub struct FlipRates {
    /// The projected dimension.
    pub k: usize,
    /// The share of rows whose prediction changes.
    pub flipped: f64,
    /// The share of rows that the projected halfspace gets wrong.
    pub error: f64,
}

/// The talk's bounds at one k, with the model as ĥ. Each has the [terms](Bound::terms)
/// `reference error`, `flips` and `complexity`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TalkBounds {
    /// The risk of an exact [`Erm`](crate::Erm) fitted to these rows after a fresh Gaussian
    /// projection to k dimensions, by [the corrected theorem](risk::compressive_erm). On unseen rows
    /// the projection follows the model's standardisation, if it has one.
    pub compressive: Certificate,
    /// The same [as published](risk::compressive_erm_published).
    pub compressive_published: Certificate,
    /// The risk of the model itself, [as published](risk::dataspace_published_at).
    pub dataspace_published: Certificate,
}

impl Audit {
    /// For rows that the model was trained or selected on.
    ///
    /// # Errors
    /// If `x` is empty, not finite or of another width, or the labels do not match its rows.
    pub fn training<'a, L: Eq + Hash>(
        model: &Classifier<L>,
        x: impl Into<AnySamples<'a>>,
        labels: &[L],
    ) -> Result<Self, Error> {
        Self::new(model, x.into(), &class_numbers(model, labels), false)
    }

    /// For rows that influenced neither the model nor its selection. A label that the model does
    /// not know counts as an error.
    ///
    /// # Errors
    /// As [`training`](Self::training).
    pub fn unseen<'a, L: Eq + Hash>(
        model: &Classifier<L>,
        x: impl Into<AnySamples<'a>>,
        labels: &[L],
    ) -> Result<Self, Error> {
        Self::new(model, x.into(), &class_numbers(model, labels), true)
    }

    fn new(
        model: &Model,
        x: AnySamples<'_>,
        classes: &[Option<usize>],
        unseen: bool,
    ) -> Result<Self, Error> {
        let x = model.rule.admit(x)?;
        Error::check_label_count(x.rows(), classes.len())?;
        let scores = model.rule.scores(&x)?;
        let errors = scores
            .each_row()
            .zip(classes)
            .filter(|(row, class)| Some(decide(row)) != **class)
            .count();
        let signed =
            |(score, class): (&f64, &Option<usize>)| class.map(|class| [-score, *score][class]);
        let halfspace = if scores.cols() > 1 {
            Err("the model has more than two classes")
        } else if let Some(signed) = scores
            .as_slice()
            .iter()
            .zip(classes)
            .map(signed)
            .collect::<Option<Vec<_>>>()
        {
            match Halfspace::measure(model, &x, scores.as_slice(), &signed, unseen) {
                Err(Error::Overflow { .. }) => {
                    Err("the rows are too large or too small to measure angles")
                }
                measured => measured?.ok_or("the model is not one halfspace"),
            }
        } else {
            Err("some labels are not among the model's two classes")
        };
        Ok(Self {
            rows: SampleSize::new(x.rows())?,
            errors,
            unseen,
            halfspace,
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.get()
    }

    /// The number that the model gets wrong.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Their share of the rows.
    pub fn error(&self) -> f64 {
        self.errors as f64 / self.rows() as f64
    }

    /// The cosines cos∠(h, yᵢxᵢ), after the model's own standardisation and projection. If it has
    /// an intercept, the rows are centred and half their root-mean-square length is appended.
    ///
    /// # Errors
    /// If the model is not one halfspace between the two classes of this sample.
    pub fn margins(&self) -> Result<&Margins, Error> {
        Ok(self.require_halfspace()?.margins())
    }

    /// How often projection to each k would flip the model's predictions. It is exact, not
    /// simulated.
    ///
    /// # Errors
    /// As [`margins`](Self::margins), or if a k is 0.
    pub fn flip_profile(&self, ks: &[usize]) -> Result<Vec<FlipRates>, Error> {
        let margins = self.margins()?;
        let rates = |&k| {
            let dim = Dim::new(k)?;
            let (flipped, error) = (
                margins.mean_sign_change(dim),
                margins.mean_negative_dot(dim),
            );
            Ok(FlipRates {
                k,
                flipped: flipped.get(),
                error: error.get(),
            })
        };
        ks.iter().map(rates).collect()
    }

    /// The talk's bounds at one k, term by term.
    ///
    /// # Errors
    /// As [`margins`](Self::margins), or if k is 0.
    pub fn talk_bounds(&self, k: usize, delta: Delta) -> Result<TalkBounds, Error> {
        let halfspace = self.require_halfspace()?;
        let margins = halfspace.margins();
        let flaw = halfspace
            .own_flaw
            .or(halfspace.projected.then_some(PROJECTED));
        let (n, k) = (self.rows, Dim::new(k)?);
        let (error, flips) = (margins.training_error(), margins.mean_sign_change(k));
        let published = |bound| Certificate::new(bound, Some(PUBLISHED));
        Ok(TalkBounds {
            // Centring only shifts the projected rows, which an affine learner does not notice.
            compressive: Certificate::new(risk::compressive_erm(n, k, error, flips, delta), flaw),
            compressive_published: published(risk::compressive_erm_published(
                n, k, error, flips, delta,
            )),
            dataspace_published: published(risk::dataspace_published_at(n, k, error, flips, delta)),
        })
    }

    /// What one theorem says about the model's risk.
    ///
    /// Each spends all of δ, so the least of several is no certificate: for that use
    /// [`best`](Self::best).
    pub fn certify(&self, theorem: Theorem, delta: Delta) -> Certificate {
        match (theorem, &self.halfspace) {
            (Theorem::Holdout, _) if self.unseen => Certificate::new(
                rp_theory::certificate::holdout(self.rows, self.errors, delta),
                None,
            ),
            (Theorem::Holdout, _) => Certificate::refused(SEEN),
            (_, Err(reason)) => Certificate::refused(reason),
            (Theorem::Vc, Ok(halfspace)) => halfspace.vc(self.errors, delta),
            (Theorem::FlipPacBayes, Ok(halfspace)) => halfspace.flip_pac_bayes(delta),
            (Theorem::MarginPacBayes, Ok(halfspace)) => halfspace.margin_pac_bayes(delta),
            (Theorem::FlipRademacher, Ok(halfspace)) => halfspace.flip_rademacher(delta),
            (Theorem::CenteredFlipPacBayes, Ok(halfspace)) => {
                halfspace.centered_flip_pac_bayes(delta)
            }
        }
    }

    /// One proved bound that fails with probability at most δ, if any applies: the hold-out bound
    /// on unseen rows, and otherwise the lesser of the VC and PAC-Bayes flip bounds, which share δ
    /// if both apply.
    pub fn best(&self, delta: Delta) -> Option<(Theorem, Bound)> {
        let mut theorems = match self.unseen {
            true => vec![Theorem::Holdout],
            false => vec![Theorem::Vc, Theorem::FlipPacBayes],
        };
        // Where the VC bound cannot be proved, which the kind of model decides, it takes no share.
        theorems.retain(|&theorem| {
            theorem != Theorem::Vc || self.certify(theorem, delta).proved().is_some()
        });
        let share = delta.split(theorems.len()).ok()?;
        let proved = theorems
            .iter()
            .filter_map(|&theorem| Some((theorem, self.certify(theorem, share).proved()?.clone())));
        let (theorem, bound) = proved.min_by(|a, b| a.1.value().total_cmp(&b.1.value()))?;
        Some((theorem, bound.weakened_to(delta)))
    }

    /// The [`best`](Self::best) bound, or else the reason why none is proved.
    pub fn certificate(&self, delta: Delta) -> Certificate {
        match self.best(delta) {
            Some((_, bound)) => Certificate::Proved(bound),
            None => self.certify(Theorem::Vc, delta),
        }
    }

    fn require_halfspace(&self) -> Result<&Halfspace, Error> {
        self.halfspace
            .as_ref()
            .map_err(|reason| Error::unsupported(format!("there are no margins: {reason}")))
    }
}

fn class_numbers<L: Eq + Hash>(model: &Classifier<L>, labels: &[L]) -> Vec<Option<usize>> {
    let numbers: HashMap<&L, usize> = model.classes().iter().zip(0..).collect();
    labels
        .iter()
        .map(|label| numbers.get(label).copied())
        .collect()
}

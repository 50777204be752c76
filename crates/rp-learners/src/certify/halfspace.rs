//! The bounds for one halfspace, each in coordinates where its hypotheses hold if any do.

use rp_theory::risk::{self, Margins};
use rp_theory::{Bound, Delta, Dim, Positive};

use super::certificate::Certificate;
use super::coordinates::{Coordinates, Request};
use crate::data::Data;
use crate::steps::{Step, apply_all};
use crate::{Error, Model};

const CENTERED: &str = "the rows were centred on this sample";
/// The Rademacher bound is tried at this many doublings of k.
const RADEMACHER_CANDIDATES: usize = 10;

type Attempt = Result<Bound, rp_theory::Error>;

/// A linear model of two classes, measured on a sample.
#[derive(Clone, Debug)]
pub(super) struct Halfspace {
    /// Coordinates that take nothing from the sample but a choice of constant.
    fixed: Coordinates,
    /// The coordinates that the learner worked in, centred.
    own: Coordinates,
    /// What was learnt from this sample before the scores became linear, so that no coordinates
    /// are fixed.
    nonlinear_flaw: Option<&'static str>,
    /// What the learner's own coordinates took from this sample, centring apart.
    pub(super) own_flaw: Option<&'static str>,
    through_origin: bool,
    pub(super) projected: bool,
}

impl Halfspace {
    /// `None` if the model is not linear after its transforms.
    pub(super) fn measure(
        model: &Model,
        x: &Data<'_>,
        scores: &[f64],
        signed_scores: &[f64],
        unseen: bool,
    ) -> Result<Option<Self>, Error> {
        let (rule, start) = (&model.rule, model.rule.feature_steps());
        if !model.is_linear() {
            return Ok(None);
        }
        let request = Request {
            signed_scores,
            mean_score: scores.iter().map(|score| score / scores.len() as f64).sum(),
            follows_learnt: unseen,
            centered: false,
            told_no_intercept: model.report.through_origin,
        };
        let own = Request {
            follows_learnt: true,
            centered: true,
            ..request
        };
        let x = apply_all(&rule.steps[..start], x)?;
        let flaw = |steps: &[Step]| steps.iter().find_map(Step::learnt).filter(|_| !unseen);
        let both = request
            .measure(rule, start, &x)?
            .zip(own.measure(rule, start, &x)?);
        Ok(both.map(|(fixed, own)| Self {
            fixed,
            own,
            nonlinear_flaw: flaw(&rule.steps[..start]),
            own_flaw: flaw(&rule.steps),
            through_origin: request.told_no_intercept,
            projected: model.projection().is_some(),
        }))
    }

    /// The margins in the learner's own coordinates.
    pub(super) fn margins(&self) -> &Margins {
        &self.own.margins
    }

    pub(super) fn flip_pac_bayes(&self, delta: Delta) -> Certificate {
        self.prove(risk::dataspace, delta)
    }

    pub(super) fn margin_pac_bayes(&self, delta: Delta) -> Certificate {
        self.prove(at_best_mu, delta)
    }

    pub(super) fn flip_rademacher(&self, delta: Delta) -> Certificate {
        self.prove(at_best_doubling, delta)
    }

    pub(super) fn centered_flip_pac_bayes(&self, delta: Delta) -> Certificate {
        let centered = (!self.through_origin).then_some(CENTERED);
        Certificate::new(
            risk::dataspace(self.margins(), delta),
            self.own_flaw.or(centered),
        )
    }

    /// Standardising before the projection makes the set of halfspaces depend on the sample.
    pub(super) fn vc(&self, errors: usize, delta: Delta) -> Certificate {
        let n = self.own.margins.sample_size();
        let bound =
            Dim::new(self.own.width).and_then(|k| rp_theory::certificate::vc(n, k, errors, delta));
        Certificate::new(
            bound,
            self.nonlinear_flaw
                .or(self.own_flaw.filter(|_| self.own.width != self.fixed.width)),
        )
    }

    fn prove(&self, bound: fn(&Margins, Delta) -> Attempt, delta: Delta) -> Certificate {
        let share = delta.split(self.fixed.candidates);
        let bound = share.and_then(|share| bound(&self.fixed.margins, share));
        Certificate::new(
            bound.map(|bound| bound.weakened_to(delta)),
            self.nonlinear_flaw,
        )
    }
}

/// The margin bound holds for every μ at once. Beyond μ² = 2N it is vacuous.
fn at_best_mu(margins: &Margins, delta: Delta) -> Attempt {
    let n = margins.sample_size();
    let at = |mu| {
        let mu = Positive::new(mu)?;
        rp_theory::certificate::margin_pac_bayes(n, mu, margins.mean_normal_loss(mu), delta)
    };
    let larger = std::iter::successors(Some(1.1), |mu| Some(1.1 * mu));
    least(
        at(1.0),
        larger
            .take_while(|mu| mu * mu <= 2.0 * n.get() as f64)
            .map(at),
    )
}

/// The Rademacher bound holds for one k, so each that is tried costs a share of δ.
fn at_best_doubling(margins: &Margins, delta: Delta) -> Attempt {
    let (n, share) = (margins.sample_size(), delta.split(RADEMACHER_CANDIDATES)?);
    let at = |doublings: usize| {
        let k = Dim::new(1 << doublings)?;
        risk::flip_rademacher(n, k, margins.mean_clipped_loss(k), share)
    };
    least(at(1), (2..=RADEMACHER_CANDIDATES).map(at))
}

fn least(first: Attempt, mut others: impl Iterator<Item = Attempt>) -> Attempt {
    others.try_fold(first?, |best, other| {
        other.map(|other| {
            if other.value() < best.value() {
                other
            } else {
                best
            }
        })
    })
}

//! The flip profile, and what can be proved about a classifier's error.

use anyhow::Result;
use rp_learners::{Audit, Certificate, Classify, Theorem};
use serde::Serialize;

use super::learning::class_sizes;
use super::recipe::Recipe;
use super::{Study, take};
use crate::options::Kind;

const FILLED: &str = "the gaps were filled from this sample";

#[derive(Serialize)]
pub(super) struct Bounds {
    pub(super) training_rows: usize,
    pub(super) test_rows: usize,
    /// The error of always predicting the commonest class.
    pub(super) baseline_error: f64,
    /// With more than two classes, the one that the flips and the talk's bounds set against the rest.
    pub(super) against_rest: Option<String>,
    pub(super) flips: Vec<FlipsAt>,
    pub(super) certificates: Vec<Claim>,
}

/// What a Gaussian projection does to the data-space discriminant, on rows that it has not seen.
#[derive(Serialize)]
pub(super) struct FlipsAt {
    pub(super) k: usize,
    pub(super) flipped: f64,
    pub(super) error: f64,
}

/// What one theorem says of one learner's error.
#[derive(Serialize)]
pub(super) struct Claim {
    pub(super) learner: String,
    /// None in the data space.
    pub(super) k: Option<usize>,
    pub(super) theorem: String,
    pub(super) bound: Option<f64>,
    /// `proved`, `indicative`, or `refused` where there is no bound.
    status: &'static str,
    pub(super) vacuous: bool,
    /// Why it is not proved.
    pub(super) reason: Option<String>,
}

impl Bounds {
    /// Trains on three quarters of the rows. `None` if those are all of one class.
    pub(super) fn measure(
        study: &Study<'_>,
        recipe: Recipe,
        labels: &[String],
        k: Option<usize>,
    ) -> Result<Option<Self>> {
        let (rows, cut) = (labels.len(), labels.len() * 3 / 4);
        let (known, unknown) = labels.split_at(cut);
        let sizes = class_sizes(known);
        let commonest = known.iter().max_by_key(|label| sizes[label]);
        let Some(commonest) = commonest.filter(|_| sizes.len() > 1) else {
            return Ok(None);
        };
        let x = study.filled(rows, cut)?;
        let (train, test) = (take(&x, 0..cut)?, take(&x, cut..rows)?);
        let seed = study.console.seed;
        // k, or the data space, was chosen with every row in view, so all that were tried share δ.
        let delta = study.delta.split(study.ks.len() + 1)?;
        let flaw = study.imputes.then_some(FILLED);

        let mut certificates = Vec::new();
        for k in k.into_iter().map(Some).chain([None]) {
            let model = recipe.classifier(k, seed).fit(train.samples(), known)?;
            let seen = Audit::training(&model, train.samples(), known)?;
            let unseen = Audit::unseen(&model, test.samples(), unknown)?;
            for &theorem in Theorem::ALL {
                let (audit, flaw) = match theorem {
                    Theorem::Holdout => (&unseen, None),
                    _ => (&seen, flaw),
                };
                let certificate = audit.certify(theorem, delta);
                certificates.push(Claim::new(recipe.kind, k, theorem, &certificate, flaw));
            }
        }

        let sides = Vec::from_iter(labels.iter().map(|label| label == commonest));
        let halfspace = recipe.with_kind(Kind::Fld).classifier(None, seed);
        let halfspace = halfspace.fit(train.samples(), &sides[..cut])?;
        let profile =
            Audit::unseen(&halfspace, test.samples(), &sides[cut..])?.flip_profile(&study.ks)?;
        let seen = Audit::training(&halfspace, train.samples(), &sides[..cut])?;
        certificates.extend(talk_bounds(study, &seen, flaw)?);
        let flips = profile.iter().map(|rates| FlipsAt {
            k: rates.k,
            flipped: rates.flipped,
            error: rates.error,
        });
        Ok(Some(Self {
            training_rows: cut,
            test_rows: rows - cut,
            baseline_error: sides.iter().filter(|&&side| !side).count() as f64 / rows as f64,
            against_rest: (class_sizes(labels).len() > 2).then(|| commonest.clone()),
            flips: flips.collect(),
            certificates,
        }))
    }
}

/// Each of the talk's three bounds, at the k where it is least.
fn talk_bounds(study: &Study<'_>, audit: &Audit, flaw: Option<&str>) -> Result<Vec<Claim>> {
    let delta = study.delta.split(study.ks.len())?;
    let mut candidates = [const { Vec::new() }; 3];
    for &k in &study.ks {
        let at = audit.talk_bounds(k, delta)?;
        let claims = [
            Claim::new(Kind::Erm, Some(k), "compressive ERM", &at.compressive, flaw),
            Claim::new(
                Kind::Erm,
                Some(k),
                "compressive ERM, published",
                &at.compressive_published,
                flaw,
            ),
            Claim::new(
                Kind::Fld,
                None,
                "data-space flips, published",
                &at.dataspace_published,
                flaw,
            ),
        ];
        for (list, claim) in candidates.iter_mut().zip(claims) {
            list.push(claim);
        }
    }
    let value = |claim: &Claim| claim.bound.unwrap_or(f64::INFINITY);
    let least = |list: Vec<Claim>| {
        list.into_iter()
            .min_by(|a, b| value(a).total_cmp(&value(b)))
    };
    Ok(candidates.into_iter().filter_map(least).collect())
}

impl Claim {
    pub(super) fn is_proved(&self) -> bool {
        self.reason.is_none()
    }

    /// `flaw` is a failed hypothesis that the certificate cannot know of.
    fn new(
        learner: impl ToString,
        k: Option<usize>,
        theorem: impl ToString,
        certificate: &Certificate,
        flaw: Option<&str>,
    ) -> Self {
        let reason = certificate.reason().or(flaw);
        Self {
            learner: learner.to_string(),
            k,
            theorem: theorem.to_string(),
            bound: certificate.bound().map(|bound| bound.value()),
            status: match (certificate.bound(), reason) {
                (None, _) => "refused",
                (_, Some(_)) => "indicative",
                _ => "proved",
            },
            vacuous: certificate.bound().is_some_and(|bound| bound.is_vacuous()),
            reason: reason.map(String::from),
        }
    }
}

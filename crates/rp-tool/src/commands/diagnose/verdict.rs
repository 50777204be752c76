//! The recommendation, and the findings in words.

use std::fmt;

use serde::Serialize;

use super::learning::{Learning, Loss, Measure};
use super::shape::{Distances, RECALL_TARGET, Recall};
use super::{Diagnosis, Study};
use crate::table::Table;
use crate::text::{exact_percent, grouped, percent, percent_up, significant};

#[derive(Serialize)]
pub(super) struct Verdict {
    /// The number of features, if projection is not worthwhile.
    pub(super) k: usize,
    pub(super) worthwhile: bool,
    pub(super) reason: String,
}

impl Verdict {
    /// Labels that can be learnt decide. Otherwise k keeps whichever of the distances and the
    /// neighbours can be kept.
    pub(super) fn new(
        study: &Study<'_>,
        distances: &Distances,
        neighbors: &Recall,
        learning: Option<&Learning>,
    ) -> Self {
        let learnt = learning.filter(|learning| learning.learnable);
        let (k, reason) = match (learnt.map(|learning| learning.k), distances.k, neighbors.k) {
            (Some(Some(k)), ..) => (
                Some(k),
                "It predicts the labels about as well as all the features do.",
            ),
            (Some(None), ..) => (
                None,
                "Every k tried predicts the labels worse than all the features do.",
            ),
            (None, Some(a), Some(b)) => (
                Some(a.max(b)),
                "It keeps both the distances and the neighbours.",
            ),
            (None, Some(k), None) => (
                Some(k),
                "It keeps the distances, but not the nearest neighbours.",
            ),
            (None, None, Some(k)) => (
                Some(k),
                "It keeps the nearest neighbours, but not the distances.",
            ),
            (None, None, None) => (None, "No k tried keeps the distances or the neighbours."),
        };
        let caveat = match learning {
            Some(learning) if !learning.learnable => {
                " The labels are no guide: even with all the features, the learner does not clearly beat the baseline."
            }
            Some(Learning {
                k: None,
                plausible_k: Some(_),
                ..
            }) => " On a sample of this size, the gap may be chance.",
            _ => "",
        };
        Self {
            k: k.unwrap_or(study.values.cols()),
            worthwhile: k.is_some(),
            reason: format!("{reason}{caveat}"),
        }
    }
}

impl Measure {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::BalancedError => "balanced error",
            Self::SquaredError => "mean squared error",
        }
    }

    pub(super) fn baseline(self) -> &'static str {
        match self {
            Self::SquaredError => "the mean",
            _ => "the commonest class",
        }
    }

    pub(super) fn show(self, value: f64) -> String {
        match self {
            Self::SquaredError => significant(value, 3),
            _ => percent(value),
        }
    }
}

impl Diagnosis {
    pub(super) fn headline(&self) -> String {
        let (k, features) = (grouped(self.verdict.k), grouped(self.features));
        match self.verdict.worthwhile {
            true => format!(
                "Project the {features} features to k = {k}, with the {} family.",
                self.family
            ),
            false => format!("Projection is a poor choice here: keep all {features} features."),
        }
    }

    /// A subject and a sentence for each thing that was measured.
    pub(super) fn findings(&self) -> Vec<(&'static str, String)> {
        let Self {
            distortion: distances,
            recall: neighbors,
            geometry: size,
            ..
        } = self;
        let tried = neighbors.by_k.last().map_or(0, |at| at.k);
        let at = |k: Option<usize>, largest| match k {
            Some(k) => format!("k = {}", grouped(k)),
            None => format!("no k up to {}", grouped(largest)),
        };
        let mut findings = Vec::new();
        if let Some(learning) = &self.learning {
            findings.push(("Labels", learning.summary()));
            findings.extend(learning.plausible_k.map(|k| {
                (
                    "Resolution",
                    format!(
                        "this sample cannot tell k = {} or more from all the features",
                        grouped(k)
                    ),
                )
            }));
        }
        findings.extend(self.certificate().map(|text| ("Proved", text)));
        findings.extend([
            (
                "Distances",
                format!(
                    "{} keeps {} of their squares within {}; a proof for every pair needs k = {}",
                    at(distances.k, distances.largest_k),
                    exact_percent(1.0 - self.delta),
                    exact_percent(self.eps),
                    grouped(distances.proved_k),
                ),
            ),
            (
                "Neighbours",
                format!(
                    "{} finds {} of the nearest {}, re-ranking {}",
                    at(neighbors.k, tried),
                    exact_percent(RECALL_TARGET),
                    neighbors.top,
                    neighbors.rerank,
                ),
            ),
            (
                "Geometry",
                format!(
                    "width {:.2} and γ {:.2}; at worst {} rows have {:.2} and {:.2}",
                    size.width,
                    size.entropy_integral,
                    grouped(size.rows),
                    size.worst_width,
                    size.worst_entropy_integral,
                ),
            ),
            (
                "Family",
                format!("{}, as {}", self.family, self.family_reason),
            ),
        ]);
        findings.extend(self.sampling().map(|text| ("Sampled", text)));
        findings
    }

    /// The first claim is the hold-out bound of the recommended model.
    fn certificate(&self) -> Option<String> {
        let bounds = self.bounds.as_ref()?;
        let claim = bounds
            .certificates
            .first()
            .filter(|claim| claim.is_proved())?;
        let bound = claim.bound?;
        let remark = match bound < bounds.baseline_error {
            true => "",
            false => "; no better than the commonest class",
        };
        Some(format!(
            "error at most {} {} with {} confidence, from {} unseen rows{remark}",
            percent_up(bound),
            claim.k.map_or("in the data space".into(), |k| format!(
                "at k = {}",
                grouped(k)
            )),
            exact_percent(1.0 - self.delta),
            grouped(bounds.test_rows),
        ))
    }

    fn sampling(&self) -> Option<String> {
        let drawn = self.recall.rows + self.recall.queries;
        let used = [
            (
                "labels",
                self.learning
                    .as_ref()
                    .map_or(self.rows, |learning| learning.rows),
            ),
            ("distances", self.distortion.rows),
            ("neighbours", drawn),
            (
                "geometry",
                if self.geometry.all_rows {
                    drawn
                } else {
                    self.geometry.rows
                },
            ),
        ];
        let sampled = used.iter().filter(|(_, rows)| *rows < self.rows);
        let sampled =
            Vec::from_iter(sampled.map(|(name, rows)| format!("{} for {name}", grouped(*rows))));
        (!sampled.is_empty())
            .then(|| format!("of {} rows, {}", grouped(self.rows), sampled.join(", ")))
    }
}

impl Learning {
    fn summary(&self) -> String {
        let show = |loss: Loss| self.measure.show(loss.loss);
        let best = || {
            self.by_k
                .iter()
                .min_by(|a, b| a.loss.loss.total_cmp(&b.loss.loss))
        };
        let shown = self
            .by_k
            .iter()
            .find(|at| Some(at.k) == self.k)
            .or_else(best);
        let shown = shown.expect("some k was tried");
        format!(
            "{} {}: {} at k = {}, {} with all features, {} for {}",
            self.learner,
            self.measure.name(),
            show(shown.loss),
            grouped(shown.k),
            show(self.data_space),
            show(self.baseline),
            self.measure.baseline(),
        )
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}\n", self.headline(), self.verdict.reason)?;
        let mut table = Table::new("<<");
        for (subject, finding) in self.findings() {
            table.row([subject, &finding]);
        }
        table.row(["Seed", &self.seed.to_string()]);
        table.row([
            "Report",
            self.output
                .as_deref()
                .unwrap_or("add -o report.html for the charts"),
        ]);
        write!(f, "{table}")
    }
}

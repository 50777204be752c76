//! A bound, as a model file records it.

use rp_theory::Bound;
use serde::{Deserialize, Serialize};

use crate::Certificate;

/// The record of a bound that was established when the model was fitted. Make one from a [`Bound`].
///
/// It is a record and no more: the sample that it rests on is not in the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SavedCertificate {
    /// The result that it comes from.
    pub source: String,
    /// What it bounds, such as `"risk"`.
    pub subject: String,
    /// The bound.
    pub value: f64,
    /// The probability with which it holds.
    pub confidence: f64,
    /// How far it can be relied on, such as `"proved"`.
    pub status: String,
    /// Whether it says no more than is known without it.
    pub vacuous: bool,
    /// The named quantities that it is made from.
    pub terms: Vec<(String, f64)>,
    /// Why it is only indicative, if one of its hypotheses fails.
    pub reason: Option<String>,
}

impl SavedCertificate {
    /// The record of a certificate, unless it was refused. An indicative one keeps its reason.
    pub fn from_certificate(certificate: &Certificate) -> Option<Self> {
        let saved = Self::from(certificate.bound()?);
        Some(match certificate.reason() {
            Some(reason) => Self {
                status: "indicative".to_owned(),
                reason: Some(reason.to_owned()),
                ..saved
            },
            None => saved,
        })
    }

    /// JSON has no other numbers.
    pub(super) fn is_finite(&self) -> bool {
        let terms = self.terms.iter().map(|term| term.1);
        terms
            .chain([self.value, self.confidence])
            .all(f64::is_finite)
    }
}

impl From<&Bound> for SavedCertificate {
    fn from(bound: &Bound) -> Self {
        Self {
            source: bound.source().to_owned(),
            subject: bound.subject().to_string(),
            value: bound.value(),
            confidence: bound.confidence(),
            status: bound.status().to_string(),
            vacuous: bound.is_vacuous(),
            terms: bound
                .terms()
                .iter()
                .map(|&(name, value)| (name.to_owned(), value))
                .collect(),
            reason: None,
        }
    }
}

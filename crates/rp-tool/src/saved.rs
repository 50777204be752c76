//! What `rp fit` keeps in a model file beside the model, and how a model is described.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use rp_learners::{Convergence, ModelFile, Note, SavedCertificate};
use serde::{Deserialize, Serialize};

use crate::classes::Classes;
use crate::text::{Table, counted, exact_percent, percent, percent_up, significant, some_of};

/// The circumstances of a fit. A model saved by another program has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    pub(crate) seed: Option<u64>,
    /// Columns that were left out by name, and so may be left out of new files.
    pub(crate) dropped: Vec<String>,
    pub(crate) training_error: Option<f64>,
    pub(crate) holdout: Option<Holdout>,
    /// Why a classifier has no certificate.
    pub(crate) uncertified: Option<String>,
}

/// How a model did on rows that it never saw.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Holdout {
    pub(crate) rows: usize,
    #[serde(flatten)]
    pub(crate) score: Score,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Score {
    Error(f64),
    Rmse(f64),
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Error(error) => write!(f, "error {}", percent(error)),
            Self::Rmse(rmse) => write!(f, "RMSE {}", significant(rmse, 4)),
        }
    }
}

impl Record {
    const KEY: &str = "rp";

    pub(crate) fn store(&self, file: &mut ModelFile) -> Result<()> {
        file.extra
            .insert(Self::KEY.to_owned(), serde_json::to_string(self)?);
        Ok(())
    }
}

pub(crate) fn load(path: &Path) -> Result<(ModelFile, Record)> {
    let name = || path.display().to_string();
    let file = match ModelFile::load(path) {
        Err(error @ rp_learners::Error::Io { .. }) => return Err(error.into()),
        file => file.with_context(name)?,
    };
    let record = file
        .extra
        .get(Record::KEY)
        .map(|text| serde_json::from_str(text));
    let record = record.transpose().with_context(name)?.unwrap_or_default();
    Ok((file, record))
}

/// A model as `rp fit` and `rp inspect` show it.
#[derive(Serialize)]
pub(crate) struct Summary<'a> {
    learner: &'a str,
    k: Option<usize>,
    family: Option<&'static str>,
    seed: Option<u64>,
    rows: usize,
    features: usize,
    classes: Option<Vec<String>>,
    label: Option<&'a str>,
    standardized: bool,
    imputes: bool,
    settings: BTreeMap<&'a str, &'a str>,
    convergence: Option<Convergence>,
    notes: Vec<String>,
    training_error: Option<f64>,
    holdout: Option<Holdout>,
    certificate: Option<&'a SavedCertificate>,
    uncertified: Option<String>,
    #[serde(skip)]
    file: &'a ModelFile,
}

impl<'a> Summary<'a> {
    pub(crate) fn new(file: &'a ModelFile, record: &Record) -> Self {
        let (report, projection) = (file.model.report(), file.model.projection());
        Self {
            learner: &report.learner,
            k: report.k,
            family: projection.map(|projection| projection.family().name()),
            seed: record
                .seed
                .or(projection.map(|projection| projection.seed())),
            rows: report.rows,
            features: file.model.features(),
            classes: Classes::of(file).map(|classes| classes.names().to_vec()),
            label: file.label_name.as_deref(),
            standardized: file.model.scaler().is_some(),
            imputes: file.imputation_means.is_some(),
            settings: report
                .settings
                .iter()
                .map(|(name, value)| (&**name, &**value))
                .collect(),
            convergence: report.convergence,
            notes: report.notes.iter().map(ToString::to_string).collect(),
            training_error: record.training_error,
            holdout: record.holdout,
            uncertified: record.uncertified.clone(),
            certificate: file.certificates.first(),
            file,
        }
    }

    fn learner(&self) -> String {
        let mut parts = vec![self.learner.to_owned()];
        parts.extend(match self.file.model.projection() {
            Some(matrix) => Some(format!(
                "after a {} projection to k = {}",
                matrix.family(),
                matrix.k()
            )),
            None => self.k.map(|k| format!("k = {k}")),
        });
        parts.extend(self.seed.map(|seed| format!("seed {seed}")));
        parts.join(", ")
    }

    fn data(&self) -> String {
        let mut parts = vec![counted(self.rows, "row"), counted(self.features, "feature")];
        parts.extend(self.imputes.then(|| "gaps filled with means".to_owned()));
        parts.extend(self.standardized.then(|| "standardised".to_owned()));
        parts.join(", ")
    }

    fn guarantee(&self) -> String {
        match self.certificate {
            Some(bound) if bound.value < 0.5 || self.holdout.is_some() => format!(
                "true error at most {}, with {} confidence ({}, {})",
                percent_up(bound.value.min(1.0)),
                exact_percent(bound.confidence),
                bound.source,
                bound.status,
            ),
            _ => {
                let reason = self.uncertified.as_deref();
                let reason = reason.unwrap_or("the training rows prove nothing below 50%");
                let is_scaled_first = self.standardized && self.family.is_some();
                let or_unscaled = if is_scaled_first {
                    ", or try --scale none"
                } else {
                    ""
                };
                format!("none ({reason}); fit with --holdout for one{or_unscaled}")
            }
        }
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new("<<");
        table.row(["Learner", &self.learner()]);
        let report = self.file.model.report();
        let settings = report
            .settings
            .iter()
            .map(|(name, value)| format!("{name}: {value}"));
        if !report.settings.is_empty() {
            table.row(["Settings", &Vec::from_iter(settings).join("; ")]);
        }
        table.row(["Trained on", &self.data()]);
        let outcomes = self
            .classes
            .as_deref()
            .map_or("a number".to_owned(), some_of);
        match self.label {
            Some(label) => table.row(["Predicts", &format!("{label}: {outcomes}")]),
            None => table.row(["Predicts", &outcomes]),
        }
        if let Some(end) = self.convergence.filter(|end| end.iterations > 0) {
            let work = counted(end.iterations, "iteration");
            table.row(["Solver", &format!("{} after {work}", end.stop)]);
        }
        let notes = report
            .notes
            .iter()
            .filter(|note| !matches!(note, Note::NotConverged { .. }));
        notes.for_each(|note| table.row(["Note", &note.to_string()]));
        if let Some(error) = self.training_error {
            table.row([
                "Training",
                &format!("error {} on its own rows", percent(error)),
            ]);
        }
        if let Some(Holdout { rows, score }) = self.holdout {
            table.row([
                "Held out",
                &format!("{score} on {}", counted(rows, "unseen row")),
            ]);
        }
        if self.classes.is_some() {
            table.row(["Certificate", &self.guarantee()]);
        }
        table.fmt(f)
    }
}

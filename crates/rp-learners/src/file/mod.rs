//! Model and index files: safetensors, with a versioned JSON description and a checksum.

mod certificate;
mod container;
mod disk;
mod index;
mod neighbors;
mod projection;
mod report;
mod rows;
mod steps;

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use certificate::SavedCertificate;
use container::{Kind, Reader, Writer, damaged};
use steps::Step;

use crate::data::outputs;
use crate::{Classifier, Error, Model, Regressor, Report};

const IMPUTATION_MEANS: &str = "imputation_means";
const FEATURE_DEVIATIONS: &str = "feature_deviations";

/// A fitted model of either kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Predictor {
    /// It predicts classes, by name.
    Classifier(Classifier<String>),
    /// It predicts real values.
    Regressor(Regressor),
}

impl<L: ToString> From<Classifier<L>> for Predictor {
    fn from(classifier: Classifier<L>) -> Self {
        Self::Classifier(classifier.map_classes(|class| class.to_string()))
    }
}

impl From<Regressor> for Predictor {
    fn from(regressor: Regressor) -> Self {
        Self::Regressor(regressor)
    }
}

impl Deref for Predictor {
    type Target = Model;

    fn deref(&self) -> &Model {
        match self {
            Self::Classifier(classifier) => classifier,
            Self::Regressor(regressor) => regressor,
        }
    }
}

/// A model, and what a program needs to prepare new rows for it. Needs the feature `files`.
///
/// Numbers are kept to the bit, and every later version opens the file.
///
/// ```
/// use rp_learners::{Classify, DenseView, Fld, ModelFile};
///
/// let x = DenseView::row_major(&[1.0, 2.0, 6.0, 7.0], 4, 1)?;
/// let mut file = ModelFile::new(Fld::new().fit(x, &["low", "low", "high", "high"])?);
/// file.feature_names = Some(vec!["height".to_owned()]);
/// assert_eq!(ModelFile::from_bytes(&file.to_bytes()?)?, file);
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelFile {
    /// The model.
    pub model: Predictor,
    /// A name for each feature.
    pub feature_names: Option<Vec<String>>,
    /// The name of the column that held the labels.
    pub label_name: Option<String>,
    /// For each feature, the value that stood in for missing ones. The model does not apply them.
    pub imputation_means: Option<Vec<f64>>,
    /// Each feature's standard deviation over the training rows, to compare their weights by.
    pub feature_deviations: Option<Vec<f64>>,
    /// The index of the first feature, 0 or 1, if the model was trained on LIBSVM text.
    pub index_base: Option<u8>,
    /// Bounds that were established for this model.
    pub certificates: Vec<SavedCertificate>,
    /// Anything else that the program wants to keep.
    pub extra: BTreeMap<String, String>,
}

/// All that is not an array.
#[derive(Serialize, Deserialize)]
struct Description {
    classes: Option<Vec<String>>,
    steps: Vec<Step>,
    #[serde(deserialize_with = "report::read")]
    report: Report,
    feature_names: Option<Vec<String>>,
    label_name: Option<String>,
    index_base: Option<u8>,
    certificates: Vec<SavedCertificate>,
    extra: BTreeMap<String, String>,
}

impl ModelFile {
    /// Holds a [`Classifier`], whose labels become text, or a [`Regressor`].
    pub fn new(model: impl Into<Predictor>) -> Self {
        Self {
            model: model.into(),
            feature_names: None,
            label_name: None,
            imputation_means: None,
            feature_deviations: None,
            index_base: None,
            certificates: Vec::new(),
            extra: BTreeMap::new(),
        }
    }

    /// Writes the file whole, or leaves whatever was at `path` as it was.
    ///
    /// # Errors
    /// As [`to_bytes`](Self::to_bytes), or [`Error::Io`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        disk::write(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads a file.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes), or [`Error::Io`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_bytes(&disk::read(path.as_ref())?)
    }

    /// The file's contents. Equal models give equal bytes.
    ///
    /// # Errors
    /// If the fields disagree with the model, as a list of names of the wrong length would.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.check().map_err(Error::unsupported)?;
        let mut writer = Writer::default();
        for (name, values) in self.statistics() {
            writer.vector(name, values);
        }
        let description = Description {
            classes: self.classes().map(<[String]>::to_vec),
            steps: steps::write(&self.model.rule, &mut writer)?,
            report: self.model.report.clone(),
            feature_names: self.feature_names.clone(),
            label_name: self.label_name.clone(),
            index_base: self.index_base,
            certificates: self.certificates.clone(),
            extra: self.extra.clone(),
        };
        writer.finish(Kind::Model, &description)
    }

    /// Reads a file's contents.
    ///
    /// # Errors
    /// [`Error::NotAModel`], [`Error::DamagedModel`] if they were cut short or altered, or
    /// [`Error::NewerModel`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (reader, description): (_, Description) = Reader::open(Kind::Model, bytes)?;
        let rule = steps::read(&description.steps, &reader)?;
        let model = Model {
            rule,
            report: description.report,
        };
        let statistic = |name| {
            reader
                .contains(name)
                .then(|| reader.vector(name))
                .transpose()
        };
        let file = Self {
            model: match description.classes {
                Some(classes) => Predictor::Classifier(Classifier::new(model, classes)),
                None => Predictor::Regressor(Regressor::new(model)),
            },
            feature_names: description.feature_names,
            label_name: description.label_name,
            imputation_means: statistic(IMPUTATION_MEANS)?,
            feature_deviations: statistic(FEATURE_DEVIATIONS)?,
            index_base: description.index_base,
            certificates: description.certificates,
            extra: description.extra,
        };
        file.check().map_err(damaged)?;
        Ok(file)
    }

    fn classes(&self) -> Option<&[String]> {
        match &self.model {
            Predictor::Classifier(classifier) => Some(classifier.classes()),
            Predictor::Regressor(_) => None,
        }
    }

    /// Those arrays of a number for each feature that are present.
    fn statistics(&self) -> impl Iterator<Item = (&'static str, &[f64])> {
        [
            (IMPUTATION_MEANS, &self.imputation_means),
            (FEATURE_DEVIATIONS, &self.feature_deviations),
        ]
        .into_iter()
        .filter_map(|(name, values)| Some((name, values.as_deref()?)))
    }

    fn check(&self) -> Result<(), String> {
        let (features, scores) = (self.model.features(), self.model.rule.outputs());
        let names = self
            .feature_names
            .iter()
            .map(|names| ("feature names", names.len()));
        let statistics = self.statistics().map(|(name, values)| (name, values.len()));
        if let Some((what, len)) = names.chain(statistics).find(|&(_, len)| len != features) {
            return Err(format!("there are {len} {what} for {features} features"));
        }
        let classes = self.classes().map_or(2, <[String]>::len);
        if classes < 2 || outputs(classes) != scores {
            return Err(format!(
                "the model's {scores} scores do not match what it predicts"
            ));
        }
        for (name, values) in self.statistics() {
            if !values.iter().all(|value| value.is_finite()) {
                return Err(format!("{name} holds a number that is not finite"));
            }
        }
        if !self.certificates.iter().all(SavedCertificate::is_finite) {
            return Err("a certificate holds a number that is not finite".to_owned());
        }
        match self.index_base {
            Some(base @ 2..) => Err(format!("the index base must be 0 or 1, but is {base}")),
            _ => Ok(()),
        }
    }
}

//! A fitted model, with all else that its file holds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use rp_learners::{Assessment, Classifier, ModelFile, Note, Predictor};
use serde_json::json;

use crate::arrays::{Rows, to_numpy};
use crate::error::Result;
use crate::threads;

type Assessed = (Py<PyAny>, Vec<usize>, Option<usize>, bool);

/// How to rebuild an object from its bytes, as `__reduce__` gives it.
pub(crate) type Pickled<'py> = (Bound<'py, PyAny>, (Bound<'py, PyBytes>,));

type Importances<'py> = (Bound<'py, PyArray1<usize>>, Bound<'py, PyArray1<f64>>);

#[pyclass(frozen, module = "rp_learn._native")]
pub(crate) struct Model(ModelFile);

impl Model {
    pub(crate) fn new(model: impl Into<Predictor>) -> Self {
        Self(ModelFile::new(model))
    }

    /// A classifier whose labels are places in `classes`.
    pub(crate) fn named(model: Classifier<usize>, classes: &[String]) -> Self {
        Self::new(model.map_classes(|class| &classes[class]))
    }
}

#[pymethods]
impl Model {
    /// All but its arrays, as JSON.
    fn describe(&self) -> String {
        let Self(file) = self;
        let note = |note: &Note| {
            json!({
                "text": note.to_string(),
                "is_warning": note.is_warning(),
                "is_convergence": matches!(note, Note::NotConverged { .. }),
            })
        };
        let steps = file.model.preprocessor();
        json!({
            "report": file.model.report(),
            "notes": Vec::from_iter(file.model.report().notes.iter().map(note)),
            "classes": file.model.classes(),
            "features": file.model.features(),
            "feature_names": file.feature_names,
            "label_name": file.label_name,
            "imputes": steps.imputes(),
            "holds_training_rows": file.model.holds_training_rows(),
            "transforms": steps.transforms(),
            "standardized": steps.standardizes(),
            "projection": file.model.projection(),
            "certificates": file.certificates,
            "extra": file.extra,
        })
        .to_string()
    }

    /// The scores or the probabilities, the unusual rows, the feature to blame, and whether they amount
    /// to a shift.
    fn assess(&self, py: Python<'_>, x: Rows<'_>, probabilities: bool) -> Result<Assessed> {
        let x = x.samples()?;
        let model = &self.0.model;
        let is_small = model.is_linear() && threads::is_small(x, model.projection());
        let (numbers, unusual, feature) = threads::run_here_if(is_small, py, || {
            let found = model.assess(x)?;
            Ok((
                if probabilities {
                    found.probabilities()?
                } else {
                    found.scores
                },
                found.unusual_rows,
                found.unusual_feature,
            ))
        })?;
        let is_shift = Assessment::is_shift(unusual.len(), x.rows());
        Ok((to_numpy(py, numbers), unusual, feature, is_shift))
    }

    fn temperature(&self) -> Result<f64> {
        Ok(self.0.model.temperature()?)
    }

    fn half_width(&self, coverage: f64) -> Result<f64> {
        Ok(self.0.model.half_width(coverage)?)
    }

    fn absent_weight(&self, absent: Vec<usize>) -> Result<f64> {
        Ok(self.0.model.absent_weight(&absent)?)
    }

    /// The weights on the original features and the intercepts, if it is linear.
    fn linear(&self, py: Python<'_>) -> Result<Option<(Py<PyAny>, Vec<f64>)>> {
        let linear = threads::run(py, || Ok(self.0.model.linear()?))?;
        Ok(linear.map(|linear| {
            let weights = to_numpy(py, linear.weights().clone());
            (weights, linear.intercepts().to_vec())
        }))
    }

    /// The features that can have weight, and the size of each one's standardised weight.
    fn importances<'py>(&self, py: Python<'py>) -> Result<Option<Importances<'py>>> {
        let ranking = threads::run(py, || Ok(self.0.model.ranking()?))?;
        Ok(ranking.map(|ranking| {
            let ranked = || ranking.features.iter();
            let features = PyArray1::from_iter(py, ranked().map(|ranked| ranked.feature));
            (
                features,
                PyArray1::from_iter(py, ranked().map(|ranked| ranked.effect().abs())),
            )
        }))
    }

    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        feature_names: Option<Vec<String>>,
        label_name: Option<String>,
        extra: BTreeMap<String, String>,
    ) -> Result<()> {
        threads::run(py, || {
            let mut file = self.0.clone();
            (file.feature_names, file.label_name) = (feature_names, label_name);
            file.extra.extend(extra);
            Ok(file.save(path)?)
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        threads::run(py, || Ok(Self(ModelFile::load(path)?)))
    }

    #[classmethod]
    fn from_bytes(class: &Bound<'_, PyType>, bytes: &[u8]) -> Result<Self> {
        threads::run(class.py(), || Ok(Self(ModelFile::from_bytes(bytes)?)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Pickled<'py>> {
        let bytes = threads::run(py, || Ok(self.0.to_bytes()?))?;
        let rebuild = py.get_type::<Self>().getattr("from_bytes")?;
        Ok((rebuild, (PyBytes::new(py, &bytes),)))
    }
}

//! A model whose kind is known only when it is loaded.

use std::fmt;
use std::ops::Deref;

use rp_core::AnySamples;

use crate::{Classifier, Error, Model, Regressor};

/// A fitted model of either kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Predictor {
    /// It predicts classes, by name.
    Classifier(Classifier<String>),
    /// It predicts real values.
    Regressor(Regressor),
}

/// What a [`Predictor`] says of one row. It displays as the class or the number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prediction<'a> {
    /// The name of a class.
    Class(&'a str),
    /// A real value.
    Value(f64),
}

impl Predictor {
    /// The class or the value of each row.
    ///
    /// ```
    /// use rp_learners::{Classify, DenseView, Fld, ModelFile};
    ///
    /// let x = DenseView::row_major(&[1.0, 2.0, 6.0, 7.0], 4, 1)?;
    /// let bytes = ModelFile::new(Fld::new().fit(x, &["low", "low", "high", "high"])?).to_bytes()?;
    /// let file = ModelFile::from_bytes(&bytes)?;
    /// assert_eq!(file.model.predict(x)?[3].to_string(), "high");
    /// # Ok::<(), rp_learners::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Model::scores`].
    pub fn predict<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<Vec<Prediction<'_>>, Error> {
        let x = self.rule.admit(x.into())?;
        Ok(match self.classes() {
            Some(names) => (self.rule.classify(&x)?.into_iter())
                .map(|id| Prediction::Class(&names[id]))
                .collect(),
            None => (self.rule.scores(&x)?.into_vec().into_iter())
                .map(Prediction::Value)
                .collect(),
        })
    }

    /// A classifier's [`classes`](Classifier::classes).
    pub fn classes(&self) -> Option<&[String]> {
        match self {
            Self::Classifier(classifier) => Some(classifier.classes()),
            Self::Regressor(_) => None,
        }
    }

    /// The places of a classifier's [`classes`](Self::classes), in numerical order if they are all
    /// numbers and otherwise in alphabetical order.
    #[doc(hidden)]
    pub fn class_order(&self) -> Option<Vec<usize>> {
        self.classes().map(crate::data::reading_order)
    }

    /// Makes the model fill gaps with its features' training means, if it does not already.
    ///
    /// # Errors
    /// If it does not know them: an accumulator's model, or an unscaled one in format 1.
    pub fn impute(&mut self) -> Result<(), Error> {
        match self {
            Self::Classifier(classifier) => classifier.model.impute(),
            Self::Regressor(regressor) => regressor.0.impute(),
        }
    }
}

impl fmt::Display for Prediction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Class(name) => name.fmt(f),
            Self::Value(value) => value.fmt(f),
        }
    }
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

//! The predictions for one chunk.

use anyhow::Result;
use rp_core::Matrix;
use rp_data::{Values, Writer};
use rp_learners::ModelFile;

use crate::classes::Classes;

/// The results for one chunk.
pub(super) struct Batch {
    pub(super) names: Option<Vec<String>>,
    pub(super) classes: Option<Vec<String>>,
    /// A regressor's values, or a classifier's scores if they were asked for.
    pub(super) numbers: Option<Matrix<f64>>,
}

impl Batch {
    pub(super) fn new(
        file: &ModelFile,
        x: &Values,
        names: Option<Vec<String>>,
        scored: Option<&Classes>,
    ) -> Result<Self> {
        let classes = file
            .model
            .classes()
            .map(|_| file.model.predict(x))
            .transpose()?;
        let classes =
            classes.map(|classes| Vec::from_iter(classes.iter().map(ToString::to_string)));
        let has_numbers = scored.is_some() || classes.is_none();
        let mut numbers = has_numbers
            .then(|| file.model.scores(x.samples()))
            .transpose()?;
        if let Some((order, scores)) = scored.zip(numbers.as_mut()) {
            order.arrange_rows(scores);
        }
        Ok(Self {
            names,
            classes,
            numbers,
        })
    }

    pub(super) fn write(&self, writer: &mut Writer) -> Result<(), rp_data::Error> {
        let texts = Vec::from_iter(
            [&self.names, &self.classes]
                .into_iter()
                .filter_map(Option::as_deref),
        );
        match &self.numbers {
            Some(numbers) => writer.write(&texts, numbers.view()),
            None => writer.write_text(&texts),
        }
    }
}

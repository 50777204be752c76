//! Checking predictions against the input's own labels.

use rp_data::Labels;

use super::batch::Batch;
use crate::console::Console;
use crate::saved::Score;
use crate::text::some_of;

/// A running comparison of the batches so far.
#[derive(Default)]
pub(super) struct Check {
    rows: usize,
    /// The number of errors, or the root of the sum of their squares.
    loss: f64,
    /// The first label that the model could not have predicted.
    foreign: Option<String>,
}

impl Check {
    pub(super) fn add(&mut self, batch: &Batch, labels: &Labels, known: Option<&[String]>) {
        self.rows += labels.texts().len();
        if let Some((predicted, known)) = batch.classes.as_ref().zip(known) {
            for ((class, predicted), text) in
                labels.find_among(known).zip(predicted).zip(labels.texts())
            {
                self.loss += f64::from(class != Some(predicted));
                if class.is_none() && self.foreign.is_none() {
                    self.foreign = Some(text.clone());
                }
            }
        } else if let Some(values) = &batch.numbers {
            for (value, text) in values.as_slice().iter().zip(labels.texts()) {
                match text.parse().ok().filter(|target: &f64| target.is_finite()) {
                    Some(target) => self.loss = self.loss.hypot(value - target),
                    None => _ = self.foreign.get_or_insert_with(|| text.clone()),
                }
            }
        }
    }

    /// A LIBSVM file must have labels even where none are known, so only labels that the user
    /// pointed to earn a warning.
    pub(super) fn finish(
        self,
        rows: usize,
        are_classes: bool,
        are_given: bool,
        console: &Console,
    ) -> Option<Score> {
        if let Some(label) = self.foreign {
            if are_given {
                let label = some_of(&[label]);
                console.warn(format!(
                    "the model cannot predict the label {label}, so no error is given"
                ));
            }
            return None;
        }
        (self.rows == rows).then(|| {
            if are_classes {
                Score::Error(self.loss / rows as f64)
            } else {
                Score::Rmse(self.loss / (rows as f64).sqrt())
            }
        })
    }
}

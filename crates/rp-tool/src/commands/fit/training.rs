//! Fitting on the rows that are not held out, and judging the model.

use anyhow::{Context, Result};
use rp_data::Values;
use rp_learners::{
    Audit, Classify, Delta, ModelFile, Regress, RegressionEvaluation, SavedCertificate, Split,
    Splits, TestSize,
};

use crate::progress::Bar;
use crate::saved::{FitDetails, Holdout, Score};
use crate::text::counted;

/// The rows to train on, and any that are held out.
pub(super) struct Training {
    rows: Values,
    held: Option<(Split, Values)>,
}

impl Training {
    pub(super) fn new(all: Values, holdout: Option<f64>, seed: u64) -> Result<Self> {
        let Some(share) = holdout else {
            return Ok(Self {
                rows: all,
                held: None,
            });
        };
        // A stratified draw would not be the independent sample that the certificate needs.
        let plan = Splits::random(TestSize::Fraction(share)).seed(seed);
        let split = plan.unstratified(all.rows())?.remove(0);
        let test = all.select_rows(split.test())?;
        Ok(Self {
            rows: all.select_rows(split.train())?,
            held: Some((split, test)),
        })
    }

    pub(super) fn classify(
        &self,
        learner: &impl Classify,
        labels: &[String],
        delta: Delta,
        bar: &Bar,
    ) -> Result<(ModelFile, FitDetails)> {
        let seen = self.labels(labels);
        let model = learner.fit_with_progress(&self.rows, &seen, |at| bar.count(at.done, at.total));
        let model = model.with_context(|| self.failure())?;
        // On its own rows a nearest-neighbour model is slow, and right by construction.
        let mut audit = match model.is_linear() {
            true => Audit::training(&model, &self.rows, &seen).map_err(|error| error.to_string()),
            false => Err("the model is not linear".to_owned()),
        };
        let mut details = FitDetails {
            training_error: audit.as_ref().ok().map(Audit::error),
            ..FitDetails::default()
        };
        if let Some((split, test)) = &self.held {
            let unseen = Audit::unseen(&model, test, &pick(labels, split.test()))?;
            let score = Score::Error(unseen.error());
            (details.holdout, audit) = (
                Some(Holdout {
                    rows: test.rows(),
                    score,
                }),
                Ok(unseen),
            );
        }
        let mut file = ModelFile::new(model);
        match audit.map(|audit| audit.certificate(delta)) {
            Ok(certificate) => {
                file.certificates
                    .extend(certificate.proved().map(SavedCertificate::from));
                details.uncertified = certificate.reason().map(str::to_owned);
            }
            Err(reason) => details.uncertified = Some(reason),
        }
        Ok((file, details))
    }

    pub(super) fn regress(
        &self,
        learner: &impl Regress,
        targets: &[f64],
        bar: &Bar,
    ) -> Result<(ModelFile, FitDetails)> {
        let model = learner.fit_with_progress(&self.rows, &self.labels(targets), |at| {
            bar.count(at.done, at.total)
        });
        let (model, mut details) = (
            model.with_context(|| self.failure())?,
            FitDetails::default(),
        );
        if let Some((split, test)) = &self.held {
            let (predicted, splits) = ([model.predict(test)?], std::slice::from_ref(split));
            let score = Score::Rmse(
                RegressionEvaluation::from_predictions(&predicted, targets, splits)?.rmse(),
            );
            details.holdout = Some(Holdout {
                rows: test.rows(),
                score,
            });
        }
        Ok((ModelFile::new(model), details))
    }

    fn labels<T: Clone>(&self, all: &[T]) -> Vec<T> {
        (self.held.as_ref()).map_or_else(|| all.to_vec(), |(split, _)| pick(all, split.train()))
    }

    fn failure(&self) -> String {
        let (rows, features) = (
            counted(self.rows.rows(), "row"),
            counted(self.rows.cols(), "feature"),
        );
        format!("cannot fit {rows} of {features}")
    }
}

fn pick<T: Clone>(items: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| items[row].clone()).collect()
}

//! The talk's protocol for its five gene-expression sets.

use anyhow::Result;
use rp_data::Dataset;
use rp_learners::{Classify, Scaler, Split, Splits, TestSize};

use crate::lab::{Lab, error_rate};

pub(super) const NAMES: [&str; 5] = ["colon", "leukemia", "leukemia_large", "prostate", "duke"];
const TEST_ROWS: usize = 12;

/// The learners to compare on one split, given a seed for their matrices and folds.
pub(super) type Learners<'a> = dyn Fn(u64) -> Vec<Box<dyn Classify>> + Sync + 'a;

pub(super) fn protocol(splits: usize) -> String {
    format!(
        "Features are standardised over the whole set, as the talk's seem to be. Each of {splits} \
         random splits tests on {TEST_ROWS} rows, drawn without regard to class, and has matrices \
         of its own. A standard error is the talk's s/√splits, so it describes this sample only."
    )
}

pub(super) struct GeneSet {
    data: Dataset,
    classes: Vec<usize>,
    splits: Vec<Split>,
}

impl GeneSet {
    pub(super) fn load(lab: &mut Lab, name: &str, splits: usize) -> Result<Self> {
        let (data, classes) = lab.load(name)?;
        let plan = Splits::random(TestSize::Rows(TEST_ROWS)).repeats(splits);
        Ok(Self {
            splits: plan.seed(lab.seed()).unstratified(data.rows())?,
            data,
            classes,
        })
    }

    /// ρ, the rank of the covariance of the training rows.
    pub(super) fn rank(&self) -> usize {
        self.data.rows() - TEST_ROWS - 2
    }

    /// For each split, each learner's test error in percent.
    pub(super) fn errors(&self, lab: &mut Lab, learners: &Learners<'_>) -> Result<Vec<Vec<f64>>> {
        let scaler = Scaler::fit(self.data.samples())?;
        lab.each(&self.splits, |split, seed| {
            self.test(split, &scaler, learners(seed))
        })
    }

    /// The same, with the standardisation learnt on each split's training rows.
    pub(super) fn unleaked_errors(
        &self,
        lab: &mut Lab,
        learners: &Learners<'_>,
    ) -> Result<Vec<Vec<f64>>> {
        lab.each(&self.splits, |split, seed| {
            let scaler = Scaler::fit(self.data.values().select_rows(split.train())?.samples())?;
            self.test(split, &scaler, learners(seed))
        })
    }

    fn test(
        &self,
        split: &Split,
        scaler: &Scaler,
        learners: Vec<Box<dyn Classify>>,
    ) -> Result<Vec<f64>> {
        let part = |rows: &[usize]| -> Result<_> {
            let x = scaler.transform(self.data.values().select_rows(rows)?.samples())?;
            Ok((x, Vec::from_iter(rows.iter().map(|&row| self.classes[row]))))
        };
        let ((train, known), (test, unknown)) = (part(split.train())?, part(split.test())?);
        let percent = |learner: Box<dyn Classify>| {
            Ok(100.0 * error_rate(&learner.fit(&train, &known)?.predict(&test)?, &unknown))
        };
        learners.into_iter().map(percent).collect()
    }
}

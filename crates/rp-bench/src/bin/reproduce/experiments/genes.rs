//! The talk's protocol for its five gene-expression sets.

use anyhow::Result;
use rp_core::{AnySamples, Matrix};
use rp_data::Dataset;
use rp_learners::{Classify, Evaluation, Scaler, Split, Splits, TestSize};

use crate::lab::Lab;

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
    raw: Dataset,
    standardized: Matrix<f64>,
    classes: Vec<usize>,
    splits: Vec<Split>,
}

impl GeneSet {
    pub(super) fn load(lab: &mut Lab, name: &str, splits: usize) -> Result<Self> {
        let (raw, classes) = lab.load(name)?;
        let plan = Splits::random(TestSize::Rows(TEST_ROWS)).repeats(splits);
        Ok(Self {
            standardized: Scaler::fit(raw.samples())?.transform(raw.samples())?,
            splits: plan.seed(lab.seed()).unstratified(raw.rows())?,
            raw,
            classes,
        })
    }

    /// ρ, the rank of the covariance of the training rows.
    pub(super) fn rank(&self) -> usize {
        self.raw.rows() - TEST_ROWS - 2
    }

    /// For each split, each learner's test error in percent.
    pub(super) fn errors(&self, lab: &mut Lab, learners: &Learners<'_>) -> Result<Vec<Vec<f64>>> {
        self.evaluate(lab, (&self.standardized).into(), learners)
    }

    /// The same on the features as they were published.
    pub(super) fn raw_errors(
        &self,
        lab: &mut Lab,
        learners: &Learners<'_>,
    ) -> Result<Vec<Vec<f64>>> {
        self.evaluate(lab, self.raw.samples(), learners)
    }

    fn evaluate(
        &self,
        lab: &mut Lab,
        x: AnySamples<'_>,
        learners: &Learners<'_>,
    ) -> Result<Vec<Vec<f64>>> {
        lab.each(&self.splits, |split, seed| {
            let percent = |learner| {
                let tested =
                    Evaluation::run(learner, x, &self.classes, std::slice::from_ref(split))?;
                Ok(100.0 * tested.error().mean())
            };
            learners(seed).iter().map(percent).collect()
        })
    }
}

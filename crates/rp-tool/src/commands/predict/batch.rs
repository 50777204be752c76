//! The predictions for one chunk.

use anyhow::Result;
use rp_core::Matrix;
use rp_data::{Values, Writer};
use rp_learners::ModelFile;

use crate::classes::Classes;

/// What is given for each row, beside its class or value.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a> {
    /// `None` for a regression.
    pub(super) classes: Option<&'a Classes>,
    pub(super) scores: bool,
    pub(super) probabilities: bool,
    pub(super) coverage: Option<f64>,
}

/// The results for one chunk.
pub(super) struct Batch {
    pub(super) names: Option<Vec<String>>,
    /// Places among the model's classes, and their names.
    pub(super) classes: Option<(Vec<usize>, Vec<String>)>,
    /// Any scores and then any probabilities; or the value, and then any interval.
    pub(super) numbers: Matrix<f64>,
    pub(super) unusual_rows: Vec<usize>,
    /// The name or the number of the feature that is most to blame for them.
    pub(super) unusual_feature: Option<String>,
}

impl<'a> Columns<'a> {
    pub(super) fn score_classes(self) -> Option<&'a [String]> {
        self.classes.filter(|_| self.scores).map(Classes::scored)
    }

    pub(super) fn probability_classes(self) -> Option<&'a [String]> {
        self.classes
            .filter(|_| self.probabilities)
            .map(Classes::names)
    }

    /// The names of the columns after `prediction`.
    pub(super) fn extras(self) -> Vec<String> {
        let named = |prefix: &'static str, classes: Option<&'a [String]>| {
            classes
                .into_iter()
                .flatten()
                .map(move |class| format!("{prefix}_{class}"))
        };
        let ends = self
            .coverage
            .into_iter()
            .flat_map(|_| ["lower", "upper"].map(String::from));
        (named("score", self.score_classes())
            .chain(named("probability", self.probability_classes()))
            .chain(ends))
        .collect()
    }

    /// A lone column of predictions has none.
    pub(super) fn header(self, has_row_names: bool) -> Option<Vec<String>> {
        let mut names = Vec::from_iter(has_row_names.then(String::new));
        names.push("prediction".to_owned());
        names.extend(self.extras());
        (names.len() > 1).then_some(names)
    }
}

impl Batch {
    pub(super) fn new(
        file: &ModelFile,
        x: &Values,
        names: Option<Vec<String>>,
        columns: Columns<'_>,
    ) -> Result<Self> {
        let assessment = file.model.assess(x)?;
        let probabilities = columns
            .probabilities
            .then(|| assessment.probabilities())
            .transpose()?;
        let intervals = columns
            .coverage
            .map(|coverage| assessment.intervals(coverage))
            .transpose()?;
        let mut numbers = Vec::new();
        for (row, scores) in assessment
            .scores
            .as_slice()
            .chunks(assessment.scores.cols())
            .enumerate()
        {
            match columns.classes {
                Some(classes) => {
                    numbers.extend(
                        classes
                            .arrange(|score| scores[score])
                            .take_while(|_| columns.scores),
                    );
                    numbers.extend(
                        probabilities
                            .iter()
                            .filter_map(|all| all.row(row))
                            .flat_map(|own| classes.sorted(own)),
                    );
                }
                None => numbers.extend(
                    scores
                        .iter()
                        .chain(intervals.iter().flat_map(|all| &all[row])),
                ),
            }
        }
        let name_all = |known: &[String]| {
            let places = assessment.classes();
            let names = places.iter().map(|&place| known[place].clone()).collect();
            (places, names)
        };
        let name = |feature: usize| match &file.feature_names {
            Some(names) => format!("{:?}", names[feature]),
            None => (feature + usize::from(file.index_base.unwrap_or(0))).to_string(),
        };
        let width = numbers.len() / x.rows();
        Ok(Self {
            names,
            classes: file.model.classes().map(name_all),
            numbers: Matrix::from_vec(numbers, x.rows(), width)?,
            unusual_feature: assessment.unusual_feature.map(name),
            unusual_rows: assessment.unusual_rows,
        })
    }

    pub(super) fn write(&self, writer: &mut Writer) -> Result<(), rp_data::Error> {
        let classes = self.classes.as_ref().map(|classes| &classes.1[..]);
        let texts = Vec::from_iter([self.names.as_deref(), classes].into_iter().flatten());
        writer.write(&texts, self.numbers.view())
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.numbers.rows()).filter_map(|row| self.numbers.row(row))
    }
}

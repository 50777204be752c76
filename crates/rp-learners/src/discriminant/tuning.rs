//! Scores on rows that a discriminant has not seen, for choosing its settings.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rp_core::Matrix;

use crate::classes::{Classes, decide, outputs};
use crate::data::Data;
use crate::linalg::Rows;
use crate::report::Run;
use crate::{Error, Linear, Split, Splits};

const FOLDS: usize = 5;

/// Each candidate's scores for the rows that could be held out.
#[derive(Debug)]
pub(super) struct OutOfFold {
    /// The class of each such row.
    pub(super) ids: Vec<usize>,
    pub(super) classes: usize,
    /// For each such row, the scores of one candidate after another.
    scores: Matrix<f64>,
}

impl OutOfFold {
    /// `fit` stacks the scores of `candidates` discriminants, and sees one fold's training rows.
    ///
    /// The only row of a class is never held out, so that every fold knows every class.
    pub(super) fn new(
        x: &Data<'_>,
        y: &Classes,
        seed: u64,
        candidates: usize,
        run: &Run<'_>,
        fit: impl Fn(&Data<'_>, &Classes) -> Result<Linear, Error> + Sync,
    ) -> Result<Self, Error> {
        let mut folds = Splits::folds(FOLDS.min(x.rows()))
            .seed(seed)
            .of_classes(y)?;
        for Split { train, test } in &mut folds {
            train.extend(test.extract_if(.., |row| y.sizes()[y.ids()[*row]] == 1));
        }
        folds.retain(|fold| !fold.test.is_empty());
        let done = AtomicUsize::new(0);
        let score = |Split { train, test }: &Split| {
            let fitted = fit(&x.select(train), &y.keeping_numbers(train))?;
            run.progress(
                "folds",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                folds.len(),
            );
            fitted.apply(&x.select(test))
        };
        let scores: Vec<_> = folds.par_iter().map(score).collect::<Result<_, Error>>()?;
        let scores = scores.into_iter().flat_map(Matrix::into_vec).collect();
        let ids: Vec<_> = folds
            .iter()
            .flat_map(|fold| &fold.test)
            .map(|&i| y.ids()[i])
            .collect();
        let scores = Matrix::from_vec(scores, ids.len(), candidates * y.outputs())?;
        Ok(Self {
            ids,
            classes: y.count(),
            scores,
        })
    }

    /// One candidate's scores, row by row.
    fn scores(&self, candidate: usize) -> impl Iterator<Item = &[f64]> {
        let outputs = outputs(self.classes);
        self.scores
            .each_row()
            .map(move |row| &row[candidate * outputs..][..outputs])
    }

    /// One candidate's scores with a column for every class, the first of two scoring 0.
    pub(super) fn class_scores(&self, candidate: usize) -> Result<Matrix<f64>, Error> {
        let mut full = Matrix::zeros(self.ids.len(), self.classes)?;
        for (full, scores) in full.each_row_mut().zip(self.scores(candidate)) {
            full[self.classes - scores.len()..].copy_from_slice(scores);
        }
        Ok(full)
    }

    pub(super) fn mistakes(&self, candidate: usize) -> usize {
        self.scores(candidate)
            .zip(&self.ids)
            .filter(|&(row, &id)| decide(row) != id)
            .count()
    }
}

//! One set of splits, on which learners are tried and labels are permuted.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rp_core::{Purpose, Stream};

use super::resample::{Resampled, Resampling};
use super::target::Target;
use super::{Measurements, Split, Splits};
use crate::data::Data;
use crate::fit::{Train, Watcher};
use crate::numeric::vector::dot;
use crate::{Error, Groups, Progress};

/// The streams of the permutations start here, clear of those of the splits' repeats.
const PERMUTATION_STREAMS: u64 = 1 << 32;

pub(super) struct Trial<'a, Y: ?Sized> {
    pub(super) y: &'a Y,
    groups: &'a Groups,
    plan: Splits,
    pub(super) splits: Vec<Split>,
    /// Whether learners are judged by their balanced error.
    pub(super) balanced: bool,
}

impl<'a, Y: Target + ?Sized> Trial<'a, Y> {
    pub(super) fn new(
        y: &'a Y,
        groups: &'a Groups,
        plan: Splits,
        balanced: bool,
    ) -> Result<Self, Error> {
        Ok(Self {
            y,
            groups,
            plan,
            splits: plan.of_groups(y.classes(), groups)?,
            balanced,
        })
    }

    pub(super) fn run(
        &self,
        learner: &(dyn Train<Y> + Sync),
        x: &Data<'_>,
        in_detail: bool,
        watcher: Watcher<'_>,
    ) -> Result<Resampled<Y::Prediction>, Error> {
        Resampling {
            x,
            y: self.y,
            splits: &self.splits,
            groups: Some(self.groups),
        }
        .run(learner, in_detail, watcher)
    }

    /// Each test of a row, split by split, as the row and its prediction.
    pub(super) fn tests<'p>(
        &'p self,
        predicted: &'p [Vec<Y::Prediction>],
    ) -> impl Iterator<Item = (usize, Y::Prediction)> + Clone + 'p {
        let rows = self
            .splits
            .iter()
            .flat_map(|split| split.test.iter().copied());
        rows.zip(predicted.iter().flatten().copied())
    }

    /// The mean loss of each group that was tested.
    pub(super) fn losses(&self, predicted: &[Vec<Y::Prediction>]) -> Vec<f64> {
        self.groups.means(
            self.tests(predicted)
                .map(|(row, predicted)| (row, self.y.loss(row, predicted))),
        )
    }

    /// The independent units that the evidence rests on: all, unless over a tenth were never tested.
    pub(super) fn tested_groups(&self) -> usize {
        let rows = self.splits.iter().flat_map(|split| &split.test);
        match self.groups.means(rows.map(|&row| (row, 0.0))).len() {
            tested if 10 * tested < 9 * self.groups.count() => tested,
            _ => self.groups.count(),
        }
    }

    /// As many groups of one size would say as much of an error that counts rows (Kish's number).
    pub(super) fn effective_groups(&self) -> usize {
        let sizes = Vec::from_iter(self.groups.members().iter().map(|rows| rows.len() as f64));
        let evenness = sizes.iter().sum::<f64>().powi(2) / dot(&sizes, &sizes) / sizes.len() as f64;
        ((evenness * self.tested_groups() as f64).round() as usize).max(1)
    }

    /// Each permutation gets splits of its own, so that they keep the shares of its classes.
    pub(super) fn permutation_p(
        &self,
        learner: &(dyn Train<Y> + Sync),
        x: &Data<'_>,
        observed: &Measurements,
        (count, seed): (usize, u64),
        watcher: Watcher<'_>,
    ) -> Result<Option<f64>, Error> {
        let (members, done) = (self.groups.members(), AtomicUsize::new(0));
        let does_as_well = |permutation: usize| {
            let mut stream = Stream::new(
                seed,
                Purpose::Split,
                PERMUTATION_STREAMS + permutation as u64,
            );
            let y = self.y.reordered(&self.permuted(&members, &mut stream));
            let trial = Trial::new(&*y, self.groups, self.plan, self.balanced)?;
            let predicted = trial.run(learner, x, false, &|_| ())?.predicted;
            let loss = y.by_split(&predicted, &trial.splits, self.balanced)?.mean();
            watcher(Progress::new(
                "permutations",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                count,
            ));
            // A tie counts, whatever rounding makes of it.
            Ok(usize::from(loss <= observed.mean() * (1.0 + 1e-9)))
        };
        let as_good = (0..count)
            .into_par_iter()
            .map(does_as_well)
            .sum::<Result<usize, Error>>()?;
        Ok((count > 0).then(|| (1 + as_good) as f64 / (1 + count) as f64))
    }

    /// For each row, the one whose label it takes.
    fn permuted(&self, members: &[Vec<usize>], stream: &mut Stream) -> Vec<usize> {
        let has_one_label = |rows: &&Vec<usize>| {
            rows.iter()
                .all(|&row| self.y.loss(row, self.y.at(rows[0])) == 0.0)
        };
        let (whole, mixed): (Vec<_>, Vec<_>) = members.iter().partition(has_one_label);
        let (mut sources, mut donors) = (Vec::from_iter(0..self.groups.ids().len()), whole.clone());
        stream.shuffle(&mut donors);
        for (rows, donor) in whole.into_iter().zip(donors) {
            rows.iter().for_each(|&row| sources[row] = donor[0]);
        }
        for rows in mixed {
            let mut donors = rows.clone();
            stream.shuffle(&mut donors);
            rows.iter()
                .zip(donors)
                .for_each(|(&row, donor)| sources[row] = donor);
        }
        sources
    }
}

//! Counts, means and pooled scatter of groups of rows, in a form that merges.

use rp_core::{Matrix, Projection};

use crate::Error;
use crate::data::Data;
use crate::numeric::vector::add_scaled;
use crate::numeric::{Rows, Triangle, ranges};

/// The greatest k: the triangle is then 128 MiB.
const MAX_K: usize = 4096;
const MAX_GROUPS: usize = 1 << 16;

/// The scatter about each group's own mean is kept as a triangular factor, and merged by the update
/// of Chan, Golub and LeVeque (1979). So neither a large mean nor a square ever swamps it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Moments {
    pub(super) projection: Projection,
    pub(super) counts: Vec<u64>,
    /// A row for each group.
    pub(super) means: Matrix<f64>,
    pub(super) scatter: Triangle,
}

impl Moments {
    /// For projected rows with `extra` further columns.
    pub(super) fn new(projection: Projection, groups: usize, extra: usize) -> Result<Self, Error> {
        Error::check_size("k", projection.k(), 1, MAX_K)?;
        Error::check_size("the number of classes", groups, 1, MAX_GROUPS)?;
        let width = projection.k() + extra;
        let (means, scatter) = (Matrix::zeros(groups, width)?, Triangle::new(width)?);
        Ok(Self {
            projection,
            counts: vec![0; groups],
            means,
            scatter,
        })
    }

    pub(super) fn rows(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// `groups` has a valid group for each row. On failure nothing changes.
    pub(super) fn add(&mut self, mut rows: Matrix<f64>, groups: &[usize]) -> Result<(), Error> {
        let mut chunk = Self::new(
            self.projection,
            self.counts.len(),
            rows.cols() - self.projection.k(),
        )?;
        let mut members = vec![Vec::new(); self.counts.len()];
        groups
            .iter()
            .enumerate()
            .for_each(|(row, &group)| members[group].push(row));
        for (group, members) in members
            .iter()
            .enumerate()
            .filter(|(_, members)| !members.is_empty())
        {
            chunk.counts[group] = members.len() as u64;
            chunk
                .means
                .at_mut(group)
                .copy_from_slice(&Data::of(&rows).select(members).means()?);
        }
        for (row, &group) in rows.each_row_mut().zip(groups) {
            add_scaled(row, -1.0, chunk.means.at(group));
        }
        for block in ranges(rows.rows(), chunk.scatter.block_rows()) {
            chunk
                .scatter
                .absorb(rows.faer().subrows(block.start, block.len()))?;
        }
        self.merge(&chunk)
    }

    /// On failure nothing changes.
    pub(super) fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.projection != other.projection || self.counts.len() != other.counts.len() {
            return Err(Error::unsupported(
                "only accumulators of the same projection and classes can be merged",
            ));
        }
        if self.rows().checked_add(other.rows()).is_none() {
            return Err(Error::unsupported("an accumulator cannot count 2⁶⁴ rows"));
        }
        let (mut means, mut rows) = (self.means.clone(), other.scatter.0.as_slice().to_vec());
        for (group, mean) in means
            .each_row_mut()
            .enumerate()
            .filter(|(group, _)| other.counts[*group] > 0)
        {
            let (ours, theirs) = (self.counts[group] as f64, other.counts[group] as f64);
            let step: Vec<f64> = other
                .means
                .at(group)
                .iter()
                .zip(&*mean)
                .map(|(a, b)| a - b)
                .collect();
            add_scaled(mean, theirs / (ours + theirs), &step);
            rows.extend(
                step.iter()
                    .map(|step| step * (ours * theirs / (ours + theirs)).sqrt()),
            );
        }
        Error::check_finite("a mean", means.as_slice())?;
        let (height, width) = (rows.len() / means.cols(), means.cols());
        self.scatter
            .absorb(Matrix::from_vec(rows, height, width)?.faer())?;
        self.means = means;
        self.counts
            .iter_mut()
            .zip(&other.counts)
            .for_each(|(ours, theirs)| *ours += theirs);
        Ok(())
    }
}

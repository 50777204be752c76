//! The state of a dense search, which the screens share.

use std::ops::Range;

use super::normalization::Normalization;
use super::points::Pairing;
use super::shortlist::{Interval, Shortlist};

/// Very wide rows are taken fewer at a time, to keep a block within this many values.
const MAX_BLOCK_VALUES: usize = 1 << 22;

/// A block of queries on its way through the base. Its methods number them from 0.
pub(super) struct Scan<'a> {
    pub(super) normalization: &'a Normalization,
    pub(super) pairing: Pairing<'a>,
    pub(super) queries: Range<usize>,
    pub(super) lists: Vec<Shortlist>,
    pub(super) measured: usize,
}

impl Scan<'_> {
    /// The query wants no row that is separated from it by more than this.
    #[inline]
    pub(super) fn limit(&self, query: usize) -> f64 {
        self.lists[query].limit()
    }

    #[inline]
    pub(super) fn offer(&mut self, query: usize, row: usize, interval: Interval) {
        self.lists[query].offer(row, interval, |row| {
            self.measured += 1;
            self.pairing
                .squared_distance(self.queries.start + query, row)
        });
    }

    /// The pairs measured so far, because too many were in doubt to be kept.
    pub(super) fn measured(&self) -> usize {
        self.measured
    }
}

/// How many rows to hold at once, up to `most`.
pub(super) fn rows_within(normalization: &Normalization, most: usize) -> usize {
    (MAX_BLOCK_VALUES / normalization.width()).clamp(1, most)
}

/// Cuts a range into pieces of `len`.
pub(super) fn pieces(all: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    all.clone()
        .step_by(len)
        .map(move |start| start..all.end.min(start + len))
}

//! What a search is asked to do.

use rp_core::Family;

use super::Metric;

/// Settings for nearest-neighbour search.
///
/// Exact search returns what a brute force in `f64` would, in order of (distance, row), whatever
/// the batch or the number of threads. Fast products rule out most rows, and every row that their
/// rounding error leaves in doubt is measured directly. The products are in `f32` for dense rows,
/// and through an inverted index for sparse ones. With AVX2 or better, a dense base of 1,024 rows or
/// more is screened in 8-bit integers, for which the index keeps one byte of each value.
///
/// Compressive search does the same among projected rows, and can then re-rank a shortlist by true
/// distance.
///
/// ```
/// use rp_learners::{DenseView, NeighborSearch};
///
/// let base = DenseView::row_major(&[0.0, 0.0, 3.0, 4.0, 1.0, 0.0], 3, 2)?;
/// let index = NeighborSearch::new().index(base)?;
/// let found = index.search(DenseView::row_major(&[3.0, 0.0], 1, 2)?, 2)?;
/// assert_eq!(found.indices(), [2, 0]);
/// assert_eq!(found.distances(), [2.0, 3.0]);
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NeighborSearch {
    pub(crate) metric: Metric,
    pub(crate) k: Option<usize>,
    pub(crate) family: Family,
    pub(crate) seed: u64,
    pub(crate) rerank: Option<usize>,
}

impl NeighborSearch {
    /// Exact Euclidean search.
    pub fn new() -> Self {
        Self::default()
    }

    /// The distance; Euclidean by default.
    #[must_use]
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Searches among the rows projected to `k` dimensions, and reports distances there. k may be
    /// up to the number of features, or up to 65,536 if that is more.
    #[must_use]
    pub fn compressive(self, k: usize) -> Self {
        Self { k: Some(k), ..self }
    }

    /// The kind of random matrix; Gaussian by default.
    #[must_use]
    pub fn family(self, family: Family) -> Self {
        Self { family, ..self }
    }

    /// The projection's seed; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Takes this many candidates from a compressive search, or the number asked for if that is
    /// more, and orders and reports them by true distance.
    #[must_use]
    pub fn rerank(self, candidates: usize) -> Self {
        Self {
            rerank: Some(candidates),
            ..self
        }
    }
}

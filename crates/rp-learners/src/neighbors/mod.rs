//! Nearest neighbours: exact or compressive search, and the classifier.

mod classifier;
mod dense;
mod points;
mod shortlist;
mod sparse;

use std::fmt;

#[cfg(feature = "files")]
pub(crate) use classifier::Ballot;
pub(crate) use classifier::Electorate;
pub use classifier::Knn;
use dense::Frame;
use points::{Dense, Pairing, Points, Storage};
use rayon::prelude::*;
use rp_core::{AnySamples, Family, Matrix, Projection, Samples};
use shortlist::{Hit, keep_nearest};
use sparse::Postings;

use crate::Error;
use crate::data::{Data, ranges};

/// Rows may be this long, so that no squared distance overflows.
const MAX_LENGTH: f64 = 1e153;
/// Queries are taken in batches that hold at most this many values, or candidates.
const BATCH_VALUES: usize = 1 << 23;

/// How far apart two rows are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// ‖a − b‖.
    #[default]
    Euclidean,
    /// 1 − cos∠(a, b). A zero row is at distance 1 from every row.
    Cosine,
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Euclidean => "euclidean",
            Self::Cosine => "cosine",
        })
    }
}

/// Settings for nearest-neighbour search.
///
/// Exact search returns what a brute force in `f64` would, in order of (distance, row), whatever
/// the batch or the number of threads. Fast products rule out most rows, and every row that their
/// rounding error leaves in doubt is measured directly.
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

    /// Searches among the rows projected to `k` dimensions, and reports distances there.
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

    /// Prepares to search the rows of `base`. Dense rows in C order are borrowed; others are copied.
    ///
    /// # Errors
    /// If `base` is empty or not finite, a setting is out of range, or re-ranking is asked of an
    /// exact search.
    pub fn index<'a>(&self, base: impl Into<AnySamples<'a>>) -> Result<NeighborIndex<'a>, Error> {
        self.build(base.into())
    }

    fn build<'a>(&self, base: AnySamples<'a>) -> Result<NeighborIndex<'a>, Error> {
        Error::check_size(
            "the number to re-rank",
            self.rerank.unwrap_or(1),
            1,
            usize::MAX,
        )?;
        let method = match (self.k, self.rerank) {
            (None, None) => Method::Exact(Exact::new(lay_out(base, is_sparse(base))?, self.metric)),
            (None, Some(_)) => {
                return Err(Error::unsupported(
                    "re-ranking needs a compressive search; give k",
                ));
            }
            (Some(k), rerank) => {
                let projection = Projection::new(self.family, k, base.cols(), self.seed)?;
                let sketch = Exact::new(project(base, &projection)?, self.metric);
                match rerank {
                    None => Method::Compressive(projection, sketch),
                    Some(count) => {
                        Method::Reranked(projection, sketch, lay_out(base, is_sparse(base))?, count)
                    }
                }
            }
        };
        Ok(NeighborIndex {
            method,
            rows: base.rows(),
            features: base.cols(),
        })
    }
}

/// Rows prepared by [`NeighborSearch::index`].
#[derive(Clone, Debug)]
pub struct NeighborIndex<'a> {
    method: Method<'a>,
    rows: usize,
    features: usize,
}

#[derive(Clone, Debug)]
enum Method<'a> {
    Exact(Exact<'a>),
    Compressive(Projection, Exact<'static>),
    Reranked(Projection, Exact<'static>, Points<'a>, usize),
}

impl NeighborIndex<'_> {
    /// The number of rows searched.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Their width.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The `top` nearest rows to each row of `queries`.
    ///
    /// # Errors
    /// If `queries` is empty, not finite or of another width, or `top` is 0 or more than the rows.
    pub fn search<'q>(
        &self,
        queries: impl Into<AnySamples<'q>>,
        top: usize,
    ) -> Result<Neighbors, Error> {
        self.search_all(queries.into(), top)
    }

    /// The same index with its own copy of any borrowed rows.
    ///
    /// # Errors
    /// If the copy does not fit in memory.
    pub fn into_owned(self) -> Result<NeighborIndex<'static>, Error> {
        let method = match self.method {
            Method::Exact(Exact {
                points,
                metric,
                screen,
            }) => Method::Exact(Exact {
                points: points.into_owned()?,
                metric,
                screen,
            }),
            Method::Compressive(projection, sketch) => Method::Compressive(projection, sketch),
            Method::Reranked(projection, sketch, base, count) => {
                Method::Reranked(projection, sketch, base.into_owned()?, count)
            }
        };
        Ok(NeighborIndex {
            method,
            rows: self.rows,
            features: self.features,
        })
    }

    fn search_all(&self, queries: AnySamples<'_>, top: usize) -> Result<Neighbors, Error> {
        Error::check_size("the number of neighbours", top, 1, self.rows)?;
        Data::with_width(queries, self.features)?;
        let mut distances = Matrix::<f64>::zeros(queries.rows(), top)?.into_vec();
        let mut indices = Vec::with_capacity(distances.len());
        let (metric, candidates, dense) = match &self.method {
            Method::Exact(exact) => (exact.metric, top, !exact.points.is_sparse()),
            Method::Compressive(_, sketch) => (sketch.metric, top, false),
            Method::Reranked(_, sketch, base, count) => (
                sketch.metric,
                top.max(*count).min(self.rows),
                !base.is_sparse(),
            ),
        };
        let batch = BATCH_VALUES / candidates.max(if dense { self.features } else { 0 });
        for rows in ranges(queries.rows(), batch.max(1)) {
            for hit in self
                .search_batch(slice_rows(queries, rows)?, candidates, top)?
                .into_iter()
                .flatten()
            {
                distances[indices.len()] = match metric {
                    Metric::Euclidean => hit.separation.sqrt(),
                    Metric::Cosine => hit.separation / 2.0,
                };
                indices.push(hit.row);
            }
        }
        Ok(Neighbors {
            indices,
            distances,
            top,
        })
    }

    fn search_batch(
        &self,
        queries: AnySamples<'_>,
        candidates: usize,
        top: usize,
    ) -> Result<Vec<Vec<Hit>>, Error> {
        Ok(match &self.method {
            Method::Exact(exact) => exact.search(&lay_out(queries, exact.points.is_sparse())?, top),
            Method::Compressive(projection, sketch) => {
                sketch.search(&project(queries, projection)?, top)
            }
            Method::Reranked(projection, sketch, base, _) => {
                let shortlists = sketch.search(&project(queries, projection)?, candidates);
                let queries = &lay_out(queries, base.is_sparse())?;
                rerank(
                    Pairing {
                        queries,
                        base,
                        metric: sketch.metric,
                    },
                    shortlists,
                    top,
                )
            }
        })
    }
}

/// The result of a search: for each query in turn, its `top` nearest rows, nearest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbors {
    indices: Vec<usize>,
    distances: Vec<f64>,
    top: usize,
}

impl Neighbors {
    /// The number of neighbours of each query.
    pub fn top(&self) -> usize {
        self.top
    }

    /// Their row numbers, from 0, one query after another.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// Their distances, in the same order.
    pub fn distances(&self) -> &[f64] {
        &self.distances
    }

    /// The row numbers and distances for each query.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[usize], &[f64])> {
        self.indices
            .chunks_exact(self.top)
            .zip(self.distances.chunks_exact(self.top))
    }

    /// The share of the neighbours in `truth` that are among these.
    ///
    /// # Errors
    /// If the two answer different numbers of queries.
    pub fn recall(&self, truth: &Self) -> Result<f64, Error> {
        let queries = truth.iter().len();
        Error::check_size("the number of queries", self.iter().len(), queries, queries)?;
        let shared = self
            .iter()
            .zip(truth.iter())
            .map(|((found, _), (wanted, _))| {
                let mut found = found.to_vec();
                found.sort_unstable();
                wanted
                    .iter()
                    .filter(|row| found.binary_search(row).is_ok())
                    .count()
            });
        Ok(shared.sum::<usize>() as f64 / truth.indices.len() as f64)
    }
}

/// Points, and the means to rule most of them out.
#[derive(Clone, Debug)]
struct Exact<'a> {
    points: Points<'a>,
    metric: Metric,
    screen: Screen,
}

#[derive(Clone, Debug)]
enum Screen {
    Dense(Frame),
    Sparse(Postings),
}

impl<'a> Exact<'a> {
    fn new(points: Points<'a>, metric: Metric) -> Self {
        let screen = match &points.storage {
            Storage::Sparse(rows) => Screen::Sparse(Postings::new(rows, points.len())),
            _ => Screen::Dense(Frame::new(&points, metric)),
        };
        Self {
            points,
            metric,
            screen,
        }
    }

    fn search(&self, queries: &Points<'_>, top: usize) -> Vec<Vec<Hit>> {
        let pairing = Pairing {
            queries,
            base: &self.points,
            metric: self.metric,
        };
        match (&self.screen, &queries.storage) {
            (Screen::Dense(frame), _) => frame.search(pairing, top),
            (Screen::Sparse(postings), Storage::Sparse(rows)) => {
                postings.search(pairing, rows, top)
            }
            _ => unreachable!("queries are laid out like the base"),
        }
    }
}

/// Measures every candidate in order of row, so that each base row is fetched from memory once.
fn rerank(pairing: Pairing<'_>, mut shortlists: Vec<Vec<Hit>>, top: usize) -> Vec<Vec<Hit>> {
    let each = shortlists.iter_mut().enumerate();
    let mut pairs: Vec<_> = each
        .flat_map(|(query, hits)| hits.iter_mut().map(move |hit| (hit.row, query, hit)))
        .collect();
    pairs.par_sort_unstable_by_key(|&(row, ..)| row);
    let pairs = pairs.into_par_iter().with_min_len(64);
    pairs.for_each(|(row, query, hit)| hit.separation = pairing.separation(query, row));
    shortlists
        .par_iter_mut()
        .for_each(|hits| keep_nearest(hits, top));
    shortlists
}

fn is_sparse(x: AnySamples<'_>) -> bool {
    matches!(
        x,
        AnySamples::F32(Samples::Sparse(_)) | AnySamples::F64(Samples::Sparse(_))
    )
}

fn slice_rows(x: AnySamples<'_>, rows: std::ops::Range<usize>) -> Result<AnySamples<'_>, Error> {
    Ok(match x {
        AnySamples::F32(x) => x.slice_rows(rows)?.into(),
        AnySamples::F64(x) => x.slice_rows(rows)?.into(),
    })
}

/// The lengths of the rows show any bad value, which saves a pass over good input.
fn lay_out(x: AnySamples<'_>, sparse: bool) -> Result<Points<'_>, Error> {
    if x.rows() == 0 || x.cols() == 0 {
        Data::new(x)?;
    }
    check_lengths(Points::new(x, sparse)?).or_else(|too_long| Data::new(x).and(Err(too_long)))
}

fn check_lengths(points: Points<'_>) -> Result<Points<'_>, Error> {
    match points.lengths.iter().all(|&length| length < MAX_LENGTH) {
        true => Ok(points),
        false => Err(Error::Overflow {
            what: "a squared distance",
        }),
    }
}

fn project(x: AnySamples<'_>, projection: &Projection) -> Result<Points<'static>, Error> {
    let storage = match x {
        AnySamples::F32(x) => Storage::F32(Dense::Owned(projection.apply(x)?)),
        AnySamples::F64(x) => Storage::F64(Dense::Owned(projection.apply(x)?)),
    };
    check_lengths(Points::measure(storage, x.rows()))
}

//! Rows prepared for search: exactly, in a projection, or in a projection and then exactly.

use rayon::prelude::*;
use rp_core::{AnySamples, Matrix, Projection};

use super::exact::Exact;
use super::points::{Dense, Pairing, Points, Storage};
use super::shortlist::{Hit, keep_nearest};
use super::{Metric, NeighborSearch, Neighbors};
use crate::Error;
use crate::data::{Data, checked_projection};
use crate::numeric::{ranges, reserved};

/// Queries are taken in batches that hold at most this many values, or candidates.
pub(crate) const BATCH_VALUES: usize = 1 << 23;
/// Rows may be this long, so that no squared distance overflows.
const MAX_LENGTH: f64 = 1e153;
/// And this short, unless they are zero, so that no squared length underflows.
const MIN_LENGTH: f64 = 1e-150;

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

impl NeighborSearch {
    /// Prepares to search the rows of `base`. Dense rows in C order are borrowed; others are copied.
    ///
    /// # Errors
    /// If `base` is empty or not finite, a setting is out of range, or re-ranking is asked of an
    /// exact search.
    pub fn index<'a>(&self, base: impl Into<AnySamples<'a>>) -> Result<NeighborIndex<'a>, Error> {
        NeighborIndex::new(self, base.into())
    }
}

impl<'a> NeighborIndex<'a> {
    fn new(settings: &NeighborSearch, base: AnySamples<'a>) -> Result<Self, Error> {
        let NeighborSearch {
            metric,
            k,
            family,
            seed,
            rerank,
        } = *settings;
        Error::check_size("the number to re-rank", rerank.unwrap_or(1), 1, usize::MAX)?;
        let original = || lay_out(base, base.is_sparse());
        let method = match (k, rerank) {
            (None, None) => Method::Exact(Exact::new(original()?, metric)?),
            (None, Some(_)) => {
                return Err(Error::unsupported(
                    "re-ranking needs a compressive search; give k",
                ));
            }
            (Some(k), None) => {
                let projection = checked_projection(family, k, base.cols(), seed)?;
                Method::Compressive(projection, Exact::new(project(base, &projection)?, metric)?)
            }
            (Some(k), Some(count)) => {
                let projection = checked_projection(family, k, base.cols(), seed)?;
                // From the rows as they are kept, so that loading them gives the same bits again.
                let kept = original()?;
                let sketch = Exact::new(project(kept.samples(), &projection)?, metric)?;
                Method::Reranked(projection, sketch, kept, count)
            }
        };
        Ok(Self {
            method,
            rows: base.rows(),
            features: base.cols(),
        })
    }

    /// A compressive index of rows that have been through `projection` already.
    #[cfg(feature = "files")]
    pub(crate) fn from_projected(
        rows: AnySamples<'_>,
        projection: Projection,
        metric: Metric,
    ) -> Result<Self, Error> {
        if rows.is_sparse() {
            return Err(Error::unsupported("projected rows are never sparse"));
        }
        let sketch = Exact::new(lay_out(rows, false)?.into_owned()?, metric)?;
        Ok(Self {
            method: Method::Compressive(projection, sketch),
            rows: rows.rows(),
            features: projection.features(),
        })
    }

    /// The rows by which neighbours are finally ordered.
    pub(crate) fn kept_rows(&self) -> AnySamples<'_> {
        match &self.method {
            Method::Exact(exact) | Method::Compressive(_, exact) => exact.points.samples(),
            Method::Reranked(_, _, base, _) => base.samples(),
        }
    }

    /// The number of rows searched.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Their width.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The distance that it searches by.
    pub fn metric(&self) -> Metric {
        match &self.method {
            Method::Exact(exact)
            | Method::Compressive(_, exact)
            | Method::Reranked(_, exact, ..) => exact.metric,
        }
    }

    /// The projection that it searches in, if it is compressive.
    pub fn projection(&self) -> Option<Projection> {
        match self.method {
            Method::Exact(_) => None,
            Method::Compressive(projection, _) | Method::Reranked(projection, ..) => {
                Some(projection)
            }
        }
    }

    /// The number of candidates that it re-ranks, if it does.
    pub(crate) fn candidates(&self) -> Option<usize> {
        match self.method {
            Method::Reranked(.., count) => Some(count),
            _ => None,
        }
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
            Method::Exact(exact) => Method::Exact(exact.into_owned()?),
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
        let mut indices = reserved(distances.len())?;
        let candidates = top.max(self.candidates().unwrap_or(0)).min(self.rows);
        let dense = match &self.method {
            Method::Exact(exact) => !exact.points.is_sparse(),
            Method::Compressive(..) => false,
            Method::Reranked(_, _, base, _) => !base.is_sparse(),
        };
        let metric = self.metric();
        let batch = BATCH_VALUES / candidates.max(if dense { self.features } else { 0 });
        for rows in ranges(queries.rows(), batch.max(1)) {
            for hit in self
                .search_batch(queries.slice_rows(rows)?, candidates, top)?
                .into_iter()
                .flatten()
            {
                distances[indices.len()] = match metric {
                    Metric::Euclidean => hit.squared_distance.sqrt(),
                    Metric::Cosine => hit.squared_distance / 2.0,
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
        match &self.method {
            Method::Exact(exact) => exact.search(&lay_out(queries, exact.points.is_sparse())?, top),
            Method::Compressive(projection, sketch) => {
                sketch.search(&project(queries, projection)?, top)
            }
            Method::Reranked(projection, sketch, base, _) => {
                let shortlists = sketch.search(&project(queries, projection)?, candidates)?;
                let queries = &lay_out(queries, base.is_sparse())?;
                let pairing = Pairing {
                    queries,
                    base,
                    metric: sketch.metric,
                };
                Ok(rerank(pairing, shortlists, top))
            }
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
    pairs.for_each(|(row, query, hit)| hit.squared_distance = pairing.squared_distance(query, row));
    shortlists
        .par_iter_mut()
        .for_each(|hits| keep_nearest(hits, top));
    shortlists
}

/// The lengths of the rows show any bad value, which saves a pass over good input.
fn lay_out(x: AnySamples<'_>, sparse: bool) -> Result<Points<'_>, Error> {
    if x.rows() == 0 || x.cols() == 0 {
        Data::new(x)?;
    }
    check_lengths(Points::new(x, sparse)?).or_else(|too_long| Data::new(x).and(Err(too_long)))
}

fn check_lengths(points: Points<'_>) -> Result<Points<'_>, Error> {
    let in_range = |(row, &length): (usize, &f64)| {
        (MIN_LENGTH..MAX_LENGTH).contains(&length) || points.is_zero(row)
    };
    match points.lengths.iter().enumerate().all(in_range) {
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

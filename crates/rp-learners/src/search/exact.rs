//! Exact search of one set of points, dense or sparse.

use super::Metric;
use super::dense::DenseScreen;
use super::points::{Pairing, Points, Storage};
use super::shortlist::Hit;
use super::sparse::Postings;
use crate::Error;

/// Points, and the means to rule most of them out.
#[derive(Clone, Debug)]
pub(super) struct Exact<'a> {
    pub(super) points: Points<'a>,
    pub(super) metric: Metric,
    screen: Screen,
}

#[derive(Clone, Debug)]
enum Screen {
    Dense(DenseScreen),
    Sparse(Postings),
}

impl<'a> Exact<'a> {
    pub(super) fn new(points: Points<'a>, metric: Metric) -> Result<Self, Error> {
        let screen = match &points.storage {
            Storage::Sparse(rows) => Screen::Sparse(Postings::new(rows, points.len())?),
            _ => Screen::Dense(DenseScreen::new(&points, metric)?),
        };
        Ok(Self {
            points,
            metric,
            screen,
        })
    }

    pub(super) fn into_owned(self) -> Result<Exact<'static>, Error> {
        Ok(Exact {
            points: self.points.into_owned()?,
            metric: self.metric,
            screen: self.screen,
        })
    }

    /// The `top` nearest points to each query. Queries are sparse just if the points are.
    pub(super) fn search(&self, queries: &Points<'_>, top: usize) -> Result<Vec<Vec<Hit>>, Error> {
        let pairing = Pairing {
            queries,
            base: &self.points,
            metric: self.metric,
        };
        match (&self.screen, &queries.storage) {
            (Screen::Dense(screen), _) => screen.search(pairing, top),
            (Screen::Sparse(postings), Storage::Sparse(rows)) => {
                Ok(postings.search(pairing, rows, top))
            }
            _ => unreachable!("queries are laid out like the base"),
        }
    }
}

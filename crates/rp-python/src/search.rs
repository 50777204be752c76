//! Nearest-neighbour search.

use numpy::PyArray1;
use pyo3::prelude::*;
use rp_learners::{Metric, NeighborSearch};

use crate::arrays::Rows;
use crate::error::Result;
use crate::settings::Settings;
use crate::threads;

/// Distances and row numbers, one query after another.
type Found<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<usize>>);

#[pyclass(frozen, module = "rp_learn._native")]
pub(crate) struct NeighborIndex(rp_learners::NeighborIndex<'static>);

#[pymethods]
impl NeighborIndex {
    #[new]
    fn new(py: Python<'_>, parameters: Settings<'_>, base: Rows<'_>) -> Result<Self> {
        let (search, base) = (settings(&parameters)?, base.samples()?);
        threads::run(py, || Ok(Self(search.index(base)?.into_owned()?)))
    }

    fn search<'py>(&self, py: Python<'py>, queries: Rows<'_>, top: usize) -> Result<Found<'py>> {
        let queries = queries.samples()?;
        let found = threads::run(py, || Ok(self.0.search(queries, top)?))?;
        Ok((
            PyArray1::from_slice(py, found.distances()),
            PyArray1::from_slice(py, found.indices()),
        ))
    }
}

pub(crate) fn metric(settings: &Settings<'_>) -> Result<Metric> {
    let metrics = [("euclidean", Metric::Euclidean), ("cosine", Metric::Cosine)];
    settings.choice("metric", &metrics)
}

pub(crate) fn settings(settings: &Settings<'_>) -> Result<NeighborSearch> {
    let mut search = NeighborSearch::new().metric(metric(settings)?);
    if let Some(k) = settings.optional_count("n_components")? {
        let (family, seed) = (settings.family()?, settings.seed()?);
        search = search.compressive(k).family(family).seed(seed);
    }
    Ok(match settings.optional_count("rerank")? {
        Some(candidates) => search.rerank(candidates),
        None => search,
    })
}

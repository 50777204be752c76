//! The statistics of some projected rows. They never change, so a task that has them can be rerun.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use rp_learners::{FldAccumulator, LeastSquaresAccumulator};

use crate::arrays::{Rows, slice};
use crate::error::{Result, value_error};
use crate::model::{Model, Pickled};
use crate::projection::Projection;
use crate::settings::Settings;
use crate::{learners, threads};

#[pyclass(frozen, module = "rp_learn._native")]
pub(crate) struct Accumulator(Kind);

#[derive(Clone)]
enum Kind {
    Fld(FldAccumulator),
    LeastSquares(LeastSquaresAccumulator),
}

#[pymethods]
impl Accumulator {
    /// `labels` are below `classes`.
    #[staticmethod]
    fn of_labels(
        py: Python<'_>,
        projection: &Projection,
        projected: Rows<'_>,
        labels: PyReadonlyArray1<'_, usize>,
        classes: usize,
    ) -> Result<Self> {
        let (projected, labels) = (projected.samples()?, slice(&labels)?);
        threads::run(py, || {
            let mut sums = FldAccumulator::new(projection.description, classes)?;
            if projected.rows() > 0 {
                sums.add_projected(projected, labels)?;
            }
            Ok(Self(Kind::Fld(sums)))
        })
    }

    #[staticmethod]
    fn of_targets(
        py: Python<'_>,
        projection: &Projection,
        projected: Rows<'_>,
        targets: PyReadonlyArray1<'_, f64>,
    ) -> Result<Self> {
        let (projected, targets) = (projected.samples()?, slice(&targets)?);
        threads::run(py, || {
            let mut sums = LeastSquaresAccumulator::new(projection.description)?;
            if projected.rows() > 0 {
                sums.add_projected(projected, targets)?;
            }
            Ok(Self(Kind::LeastSquares(sums)))
        })
    }

    fn merged(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        threads::run(py, || {
            let mut sums = self.0.clone();
            match (&mut sums, &other.0) {
                (Kind::Fld(sums), Kind::Fld(other)) => sums.merge(other)?,
                (Kind::LeastSquares(sums), Kind::LeastSquares(other)) => sums.merge(other)?,
                _ => return Err(value_error("labels cannot be merged with targets")),
            }
            Ok(Self(sums))
        })
    }

    fn fit(&self, py: Python<'_>, settings: Settings<'_>, classes: Vec<String>) -> Result<Model> {
        match &self.0 {
            Kind::Fld(sums) => {
                let learner = learners::fld(&settings)?;
                threads::run(py, || Ok(Model::named(sums.fit(&learner)?, &classes)))
            }
            Kind::LeastSquares(sums) => {
                let learner = learners::least_squares(&settings)?;
                threads::run(py, || Ok(Model::new(sums.fit(&learner)?)))
            }
        }
    }

    #[classmethod]
    fn fld_from_bytes(_class: &Bound<'_, PyType>, bytes: &[u8]) -> Result<Self> {
        Ok(Self(Kind::Fld(FldAccumulator::from_bytes(bytes)?)))
    }

    #[classmethod]
    fn least_squares_from_bytes(_class: &Bound<'_, PyType>, bytes: &[u8]) -> Result<Self> {
        let sums = LeastSquaresAccumulator::from_bytes(bytes)?;
        Ok(Self(Kind::LeastSquares(sums)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Pickled<'py>> {
        let (rebuild, bytes) = match &self.0 {
            Kind::Fld(sums) => ("fld_from_bytes", sums.to_bytes()),
            Kind::LeastSquares(sums) => ("least_squares_from_bytes", sums.to_bytes()),
        };
        let rebuild = py.get_type::<Self>().getattr(rebuild)?;
        Ok((rebuild, (PyBytes::new(py, &bytes),)))
    }
}

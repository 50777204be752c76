//! A projection's description, and products with its matrix.

use std::sync::OnceLock;

use numpy::Element;
use pyo3::prelude::*;
use pyo3::types::PyType;
use rp_core::{AnySamples, Matrix, Prepared, Real, Samples, Tuning};

use crate::arrays::{Rows, to_numpy};
use crate::error::Result;
use crate::settings::Settings;
use crate::threads;

/// Up to this many dense rows cost less to project than the matrix does to generate.
const FEW_ROWS: usize = 16;

#[pyclass(frozen, module = "rp_learn._native")]
pub(crate) struct Projection {
    pub(crate) description: rp_core::Projection,
    prepared_f32: OnceLock<Prepared<f32>>,
    prepared_f64: OnceLock<Prepared<f64>>,
}

#[pymethods]
impl Projection {
    #[new]
    fn new(settings: Settings<'_>, features: usize) -> Result<Self> {
        let (family, k) = (settings.family()?, settings.count("n_components")?);
        Ok(rp_core::Projection::new(family, k, features, settings.seed()?)?.into())
    }

    #[getter]
    fn k(&self) -> usize {
        self.description.k()
    }

    #[getter]
    fn features(&self) -> usize {
        self.description.features()
    }

    fn apply(&self, py: Python<'_>, x: Rows<'_>) -> Result<Py<PyAny>> {
        match x.samples()? {
            AnySamples::F32(x) => self.project(py, x, &self.prepared_f32),
            AnySamples::F64(x) => self.project(py, x, &self.prepared_f64),
        }
    }

    /// The share of the projection that comes from the features of `x`, which start at `first`.
    fn share(&self, py: Python<'_>, x: Rows<'_>, first: usize) -> Result<Py<PyAny>> {
        match x.samples()? {
            AnySamples::F32(x) => self.accumulate(py, x, first),
            AnySamples::F64(x) => self.accumulate(py, x, first),
        }
    }

    fn to_matrix(&self, py: Python<'_>, single_precision: bool) -> Result<Py<PyAny>> {
        if single_precision {
            compute(py, || Ok(self.description.to_matrix::<f32>()?))
        } else {
            compute(py, || Ok(self.description.to_matrix::<f64>()?))
        }
    }

    #[classmethod]
    fn from_json(_class: &Bound<'_, PyType>, json: &str) -> Result<Self> {
        Ok(serde_json::from_str::<rp_core::Projection>(json)?.into())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyAny>, (String,))> {
        let json = serde_json::to_string(&self.description)?;
        Ok((py.get_type::<Self>().getattr("from_json")?, (json,)))
    }
}

impl Projection {
    fn project<T: Real + Element>(
        &self,
        py: Python<'_>,
        x: Samples<'_, T>,
        kept: &OnceLock<Prepared<T>>,
    ) -> Result<Py<PyAny>> {
        if x.rows() > FEW_ROWS || matches!(x, Samples::Sparse(_)) {
            return compute(py, || Ok(self.description.apply(x)?));
        }
        let prepared = match kept.get() {
            Some(prepared) => prepared,
            None => {
                // Stored under the GIL, so that no fork finds the cell half filled.
                let made = threads::run(py, || Ok(self.description.prepare(Tuning::default())?))?;
                kept.get_or_init(|| made)
            }
        };
        compute(py, || Ok(prepared.apply(x)?))
    }

    fn accumulate<T: Real + Element>(
        &self,
        py: Python<'_>,
        x: Samples<'_, T>,
        first: usize,
    ) -> Result<Py<PyAny>> {
        compute(py, || {
            let columns = first..first.saturating_add(x.cols());
            let mut sums = Matrix::zeros(x.rows(), self.k())?;
            self.description
                .accumulate(columns, x, sums.as_mut_slice())?;
            Ok(sums)
        })
    }
}

impl From<rp_core::Projection> for Projection {
    fn from(description: rp_core::Projection) -> Self {
        Self {
            description,
            prepared_f32: OnceLock::new(),
            prepared_f64: OnceLock::new(),
        }
    }
}

fn compute<T: Real + Element>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<Matrix<T>> + Send,
) -> Result<Py<PyAny>> {
    Ok(to_numpy(py, threads::run(py, work)?))
}

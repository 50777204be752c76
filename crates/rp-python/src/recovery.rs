//! Sparse signals from their projections.

use pyo3::prelude::*;
use rp_learners::{BasisPursuit, Matrix};

use crate::arrays::{Rows, to_numpy};
use crate::error::Result;
use crate::projection::Projection;
use crate::settings::Settings;
use crate::threads;

/// What made the measurements.
#[derive(FromPyObject)]
pub(crate) enum Sensor<'py> {
    Projection(Bound<'py, Projection>),
    Matrix(Rows<'py>),
}

/// A signal for each row of measurements, and whether it was recovered.
#[pyfunction]
pub(crate) fn basis_pursuit(
    py: Python<'_>,
    sensor: Sensor<'_>,
    measurements: Rows<'_>,
    settings: Settings<'_>,
) -> Result<(Py<PyAny>, Vec<bool>)> {
    let mut solver = match &sensor {
        Sensor::Projection(projection) => {
            let projection = projection.get().description;
            threads::run(py, || Ok(BasisPursuit::new(&projection)?))?
        }
        Sensor::Matrix(matrix) => {
            let matrix = matrix.samples()?;
            threads::run(py, || Ok(BasisPursuit::from_matrix(matrix)?))?
        }
    };
    solver = solver.noise(settings.number("noise")?);
    if let Some(steps) = settings.optional_count("max_iter")? {
        solver = solver.max_iterations(steps);
    }
    let measurements = measurements.samples()?;
    let found = threads::run(py, || Ok(solver.recover_rows(measurements)?))?;
    let features = found.first().map_or(0, |recovery| recovery.signal.len());
    let signals = Matrix::from_fn(found.len(), features, |i, j| found[i].signal[j])?;
    let solved = found.iter().map(|recovery| recovery.recovered()).collect();
    Ok((to_numpy(py, signals), solved))
}

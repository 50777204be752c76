//! Gaussian members, at a cost that does not grow with the number of features.
//!
//! Split a member's matrix as R = GQᵀ + H, where Q is the basis of the training set and H is
//! Gaussian on its complement. The solution v = (GΛGᵀ)⁺GQᵀΔ depends on the small matrix G alone, so
//! in the weights Rᵀv = QGᵀv + Hᵀv the second term is spherical normal noise of variance ‖v‖².
//! Independent noises add, so an average needs just one draw of it.

use rp_core::{Matrix, Purpose, Stream};

use super::draw::Draw;
use super::lanes::{LANES, Problem};
use super::subspace::Subspace;
use crate::numeric::vector::add_scaled;
use crate::numeric::{Eigen, Rows, zeros};
use crate::{Combine, Error};

/// Batches of members take the streams below this, and noise those from it up.
const FIRST_NOISE_STREAM: u64 = 1 << 32;

/// Rows distributed as Rᵀ(RΣ̂Rᵀ)⁺RΔ, averaged or stacked.
pub(super) fn weights(subspace: &Subspace<'_>, draw: &Draw<'_>) -> Result<Matrix<f64>, Error> {
    let (outputs, dimension) = (subspace.axes.outputs(), subspace.axes.dimension());
    // In units of the largest eigenvalue, squares of solutions neither overflow nor vanish.
    let unit = subspace.axes.eigenvalues[0].sqrt();
    let roots: Vec<f64> = subspace
        .axes
        .eigenvalues
        .iter()
        .map(|value| value.sqrt() / unit)
        .collect();
    let contrasts = Matrix::from_fn(outputs, dimension, |c, j| {
        subspace.axes.coordinates.at(c)[j] / unit
    })?;
    let problem = Problem {
        k: draw.k,
        roots: &roots,
        contrasts: &contrasts,
    };
    let solved = draw.gather(
        [outputs, dimension + outputs],
        LANES,
        Vec::new,
        |scratch, members| {
            let stream = Stream::new(draw.seed, Purpose::Learner, (members.start / LANES) as u64);
            problem.solve(stream, members.len(), scratch)
        },
    )?;

    let mut inside = Matrix::from_fn(solved.rows(), dimension, |row, axis| solved.at(row)[axis])?;
    let mut weights = Matrix::zeros(solved.rows(), subspace.axes.features)?;
    if dimension < subspace.axes.features {
        add_noise(&mut weights, &solved, outputs, draw)?;
        add_scaled(
            inside.as_mut_slice(),
            -1.0,
            subspace.restrict(&weights)?.as_slice(),
        );
    }
    add_scaled(
        weights.as_mut_slice(),
        1.0,
        subspace.lift(&inside)?.as_slice(),
    );
    weights
        .as_mut_slice()
        .iter_mut()
        .for_each(|weight| *weight /= unit);
    Ok(weights)
}

/// Adds to each set of weights normal noise whose covariance across the outputs is that of Hᵀv.
fn add_noise(
    weights: &mut Matrix<f64>,
    solved: &Matrix<f64>,
    outputs: usize,
    draw: &Draw<'_>,
) -> Result<(), Error> {
    let averaged = if draw.combine == Combine::Average {
        draw.count as f64
    } else {
        1.0
    };
    let mut normal = zeros(weights.cols())?;
    for set in 0..weights.rows() / outputs {
        let first = set * outputs;
        let products = |a, b| solved.at(first + a)[solved.cols() - outputs + b] / averaged;
        let covariance = Eigen::new(&Matrix::from_fn(outputs, outputs, products)?, 0.0)?;
        let mut stream = Stream::new(draw.seed, Purpose::Learner, FIRST_NOISE_STREAM + set as u64);
        for (variance, direction) in covariance.values.iter().zip(covariance.vectors.each_row()) {
            stream.fill_normal(&mut normal);
            for (output, share) in direction.iter().enumerate() {
                add_scaled(
                    weights.at_mut(first + output),
                    share * variance.sqrt(),
                    &normal,
                );
            }
        }
    }
    Ok(())
}

//! Solves several Gaussian members at once, one in each SIMD lane.
//!
//! A member's system is too small for blocked routines to pay. Side by side, members take the same
//! steps on different numbers, so every step fills the vector unit, the Cholesky factor included.

use pulp::{Arch, Simd, WithSimd};
use rp_core::{Matrix, Stream};

use super::cholesky::{Cholesky, TILE, axpy, dot};
use crate::Error;
use crate::numeric::{Rows, zeros};

/// Members in a batch. Narrower CPUs take it in several groups, and so draw the same members.
pub(super) const LANES: usize = 8;

/// What the members share, in the basis of the training set.
#[derive(Clone, Copy, Debug)]
pub(super) struct Problem<'a> {
    pub(super) k: usize,
    /// The roots of the ρ non-zero eigenvalues Λ.
    pub(super) roots: &'a [f64],
    /// A row Δ for each output, with r ≥ ρ coordinates.
    pub(super) contrasts: &'a Matrix<f64>,
}

impl Problem<'_> {
    /// Draws a k × r normal matrix G for each of `count` ≤ [`LANES`] members, and solves
    /// v = (GΛGᵀ)⁺GΔ. Returns, for each member and each Δ, Gᵀv and then v's product with every v.
    pub(super) fn solve(
        self,
        stream: Stream,
        count: usize,
        scratch: &mut Vec<f64>,
    ) -> Result<Vec<f64>, Error> {
        let len = (self.matrix_len() + self.side() * self.side() + 1) * LANES;
        if scratch.len() < len {
            *scratch = zeros(len)?;
        }
        let aligned = scratch.as_ptr().align_offset(64).min(LANES);
        let scratch = &mut scratch[aligned..][..len - LANES];
        let mut solved = zeros(count * self.member_len())?;
        Arch::new().dispatch(Batch {
            problem: self,
            stream,
            scratch,
            solved: &mut solved,
        });
        Ok(solved)
    }

    /// Whether GΛGᵀ is better inverted through the ρ × ρ matrix GᵀG, as it must be for k > ρ.
    fn is_tall(&self) -> bool {
        self.k >= self.roots.len()
    }

    /// The rows and columns of a stored matrix: G·diag(√Λ, 1), or Gᵀ if it is tall.
    fn shape(&self) -> (usize, usize) {
        let dimension = self.contrasts.cols();
        if self.is_tall() {
            (dimension, self.k)
        } else {
            (self.k, dimension)
        }
    }

    fn matrix_len(&self) -> usize {
        let (rows, cols) = self.shape();
        rows.next_multiple_of(TILE) * cols
    }

    fn side(&self) -> usize {
        self.k.min(self.roots.len()).next_multiple_of(TILE)
    }

    fn member_len(&self) -> usize {
        self.contrasts.rows() * (self.contrasts.cols() + self.contrasts.rows())
    }

    /// The factor on a column of the stored matrix.
    #[inline(always)]
    fn scale(&self, col: usize) -> f64 {
        if self.is_tall() {
            1.0
        } else {
            self.roots.get(col).copied().unwrap_or(1.0)
        }
    }
}

struct Batch<'a> {
    problem: Problem<'a>,
    stream: Stream,
    scratch: &'a mut [f64],
    solved: &'a mut [f64],
}

impl WithSimd for Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let problem = self.problem;
        let (matrices, factor) = self.scratch.split_at_mut(problem.matrix_len() * LANES);
        let (matrices, factor) = (
            S::as_mut_simd_f64s(matrices).0,
            S::as_mut_simd_f64s(factor).0,
        );
        draw(simd, &problem, &mut self.stream, matrices);

        let (cols, rank) = (problem.shape().1, problem.roots.len());
        let (order, terms) = if problem.is_tall() {
            (rank, cols)
        } else {
            (problem.k, rank)
        };
        let groups = self.solved.chunks_mut(S::F64_LANES * problem.member_len());
        for (solved, matrix) in groups.zip(matrices.chunks_exact(problem.matrix_len())) {
            let cholesky = Cholesky::of_outer_product(simd, matrix, cols, order, terms, factor);
            Group {
                simd,
                problem,
                matrix,
                cholesky,
            }
            .solve(solved);
        }
    }
}

/// Fills one stored matrix for each group of lanes.
#[inline(always)]
fn draw<S: Simd>(simd: S, problem: &Problem<'_>, stream: &mut Stream, matrices: &mut [S::f64s]) {
    let (rows, cols) = problem.shape();
    let groups = LANES / S::F64_LANES;
    let scales: Vec<f64> = (0..cols).map(|col| problem.scale(col)).collect();
    let mut normal = vec![0.0; cols * LANES];
    for row in 0..rows {
        stream.fill_normal(&mut normal);
        let normal = S::as_simd_f64s(&normal).0;
        for (group, matrix) in matrices.chunks_exact_mut(problem.matrix_len()).enumerate() {
            let entries = matrix[row * cols..]
                .iter_mut()
                .zip(normal.chunks_exact(groups));
            for ((entry, lanes), &scale) in entries.zip(&scales) {
                *entry = simd.mul_f64s(lanes[group], simd.splat_f64s(scale));
            }
        }
    }
}

/// As many members as one vector holds.
struct Group<'a, S: Simd> {
    simd: S,
    problem: Problem<'a>,
    matrix: &'a [S::f64s],
    cholesky: Cholesky<'a, S>,
}

impl<S: Simd> Group<'_, S> {
    #[inline(always)]
    fn solve(&self, solved: &mut [f64]) {
        let (outputs, dimension) = (self.problem.contrasts.rows(), self.problem.contrasts.cols());
        let (mut solutions, mut results) = (Vec::new(), Vec::new());
        for contrast in self.problem.contrasts.each_row() {
            let (solution, weights) = if self.problem.is_tall() {
                self.tall(contrast)
            } else {
                self.wide(contrast)
            };
            solutions.push(solution);
            results.extend(weights);
            results.resize(results.len() + outputs, self.simd.splat_f64s(0.0));
        }
        for (row, a) in results
            .chunks_exact_mut(dimension + outputs)
            .zip(&solutions)
        {
            for (entry, b) in row[dimension..].iter_mut().zip(&solutions) {
                *entry = dot(self.simd, a, b);
            }
        }
        let results: &[f64] = bytemuck::cast_slice(&results);
        for (lane, member) in solved
            .chunks_exact_mut(self.problem.member_len())
            .enumerate()
        {
            for (value, lanes) in member.iter_mut().zip(results.chunks_exact(S::F64_LANES)) {
                *value = lanes[lane];
            }
        }
    }

    /// v and Gᵀv for k < ρ, where GΛGᵀ has been factorised.
    #[inline(always)]
    fn wide(&self, contrast: &[f64]) -> (Vec<S::f64s>, Vec<S::f64s>) {
        let mut unscaled = self.splat(contrast);
        self.divide_by_roots(&mut unscaled);
        let mut solution = self.times(&unscaled, self.problem.k);
        self.cholesky.solve(&mut solution);
        let mut weights = self.combine(&solution);
        self.divide_by_roots(&mut weights);
        (solution, weights)
    }

    /// v and Gᵀv for k ≥ ρ. With F the first ρ columns of G and S = FᵀF, which has been
    /// factorised, (GΛGᵀ)⁺ = FS⁻¹Λ⁻¹S⁻¹Fᵀ.
    #[inline(always)]
    fn tall(&self, contrast: &[f64]) -> (Vec<S::f64s>, Vec<S::f64s>) {
        let mut inner = self.times(
            &self.combine(&self.splat(contrast)),
            self.problem.roots.len(),
        );
        self.cholesky.solve(&mut inner);
        self.divide_by_roots(&mut inner);
        self.divide_by_roots(&mut inner);
        self.cholesky.solve(&mut inner);
        let solution = self.combine(&inner);
        let weights = self.times(&solution, contrast.len());
        (solution, weights)
    }

    #[inline(always)]
    fn splat(&self, values: &[f64]) -> Vec<S::f64s> {
        values
            .iter()
            .map(|&value| self.simd.splat_f64s(value))
            .collect()
    }

    #[inline(always)]
    fn divide_by_roots(&self, vector: &mut [S::f64s]) {
        for (entry, &root) in vector.iter_mut().zip(self.problem.roots) {
            *entry = self.simd.div_f64s(*entry, self.simd.splat_f64s(root));
        }
    }

    /// The product of `vector` with each of the stored matrix's first `rows` rows.
    #[inline(always)]
    fn times(&self, vector: &[S::f64s], rows: usize) -> Vec<S::f64s> {
        let mut products = Vec::with_capacity(rows);
        for row in self.matrix.chunks_exact(vector.len()).take(rows) {
            products.push(dot(self.simd, row, vector));
        }
        products
    }

    /// A combination of the stored matrix's first rows.
    #[inline(always)]
    fn combine(&self, coefficients: &[S::f64s]) -> Vec<S::f64s> {
        let mut sum = vec![self.simd.splat_f64s(0.0); self.problem.shape().1];
        for (row, &coefficient) in self.matrix.chunks_exact(sum.len()).zip(coefficients) {
            axpy(self.simd, &mut sum, coefficient, row);
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use faer::Mat;
    use rp_core::Purpose;

    use super::*;

    const ROOTS: [f64; 6] = [1.0, 0.7, 0.5, 0.2, 0.1, 0.05];
    const DIMENSION: usize = 8;

    fn stream() -> Stream {
        Stream::new(1, Purpose::Simulation, 0)
    }

    /// What [`Problem::solve`] should give for one lane, by a singular value decomposition.
    fn plain(problem: &Problem<'_>, lane: usize) -> Vec<f64> {
        let ((rows, cols), mut stream) = (problem.shape(), stream());
        let mut normal = Matrix::zeros(rows, cols * LANES).unwrap();
        normal
            .each_row_mut()
            .for_each(|row| stream.fill_normal(row));
        let stored = Mat::from_fn(rows, cols, |i, j| normal.at(i)[j * LANES + lane]);
        let g = if problem.is_tall() {
            stored.transpose().to_owned()
        } else {
            stored
        };
        let root = Mat::from_fn(problem.k, ROOTS.len(), |i, j| g[(i, j)] * ROOTS[j]);
        let inverse = root.thin_svd().unwrap().pseudoinverse();
        let v = inverse.transpose() * &inverse * &g * problem.contrasts.faer().transpose();
        let (weights, products) = (v.transpose() * &g, v.transpose() * &v);
        let rows = weights.row_iter().zip(products.row_iter());
        rows.flat_map(|(weights, products)| weights.iter().chain(products.iter()))
            .copied()
            .collect()
    }

    #[test]
    fn every_lane_solves_its_own_member_at_any_vector_width() {
        let contrasts = Matrix::from_fn(2, DIMENSION, |c, j| ((3 * j + c) as f64).sin()).unwrap();
        for k in [1, 4, 5, 6, 7, 13] {
            let problem = Problem {
                k,
                roots: &ROOTS,
                contrasts: &contrasts,
            };
            let expected: Vec<f64> = (0..7).flat_map(|lane| plain(&problem, lane)).collect();
            let mut scratch = Vec::new();
            let native = problem.solve(stream(), 7, &mut scratch).unwrap();
            let mut scalar = vec![0.0; native.len()];
            scratch.fill(0.0);
            let batch = Batch {
                problem,
                stream: stream(),
                scratch: &mut scratch,
                solved: &mut scalar,
            };
            batch.with_simd(pulp::Scalar::new());
            for (got, expected) in [native, scalar]
                .concat()
                .iter()
                .zip(expected.iter().cycle())
            {
                assert!(
                    (got - expected).abs() < 1e-7 * expected.abs().max(1.0),
                    "k = {k}"
                );
            }
        }
    }
}

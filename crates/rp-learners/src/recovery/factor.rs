//! A thin QR factorisation whose columns come and go.

use crate::numeric::vector::{add_scaled, dot, normalize};

/// A = QR, with Q and R each kept as a list of columns.
#[derive(Default)]
pub(super) struct UpdatedQr {
    q: Vec<Vec<f64>>,
    /// Column j holds rows 0..=j.
    r: Vec<Vec<f64>>,
}

impl UpdatedQr {
    /// Returns Qᵀv and the part of v outside the span of Q.
    pub(super) fn split(&self, v: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut inside = vec![0.0; self.q.len()];
        let mut outside = v.to_vec();
        // A second Gram–Schmidt pass restores the orthogonality that cancellation takes.
        for _ in 0..2 {
            for (q, coordinate) in self.q.iter().zip(&mut inside) {
                let along = dot(q, &outside);
                add_scaled(&mut outside, -along, q);
                *coordinate += along;
            }
        }
        (inside, outside)
    }

    /// Appends a column, which must lie outside the span of the others.
    pub(super) fn push(&mut self, column: &[f64]) {
        let (mut inside, mut outside) = self.split(column);
        inside.push(normalize(&mut outside));
        self.q.push(outside);
        self.r.push(inside);
    }

    /// Deletes a column, and restores the triangle by Givens rotations.
    pub(super) fn remove(&mut self, column: usize) {
        self.r.remove(column);
        for j in column..self.r.len() {
            let (above, below) = (self.r[j][j], self.r[j][j + 1]);
            let length = above.hypot(below);
            let (cos, sin) = (above / length, below / length);
            let rotate = |a: f64, b: f64| (cos * a + sin * b, cos * b - sin * a);
            for r in &mut self.r[j..] {
                (r[j], r[j + 1]) = rotate(r[j], r[j + 1]);
            }
            self.r[j].pop();
            let (left, right) = self.q.split_at_mut(j + 1);
            for (a, b) in left[j].iter_mut().zip(&mut right[0]) {
                (*a, *b) = rotate(*a, *b);
            }
        }
        self.q.pop();
    }

    /// R⁻¹b.
    pub(super) fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        for (j, r) in self.r.iter().enumerate().rev() {
            b[j] /= r[j];
            let solved = b[j];
            add_scaled(&mut b[..j], -solved, r);
        }
        b
    }

    /// R⁻ᵀb.
    pub(super) fn solve_transposed(&self, mut b: Vec<f64>) -> Vec<f64> {
        for (j, r) in self.r.iter().enumerate() {
            b[j] = (b[j] - dot(&b[..j], r)) / r[j];
        }
        b
    }

    /// Qc, for columns of length `len`.
    pub(super) fn combine(&self, coefficients: &[f64], len: usize) -> Vec<f64> {
        let mut sum = vec![0.0; len];
        for (q, &coefficient) in self.q.iter().zip(coefficients) {
            add_scaled(&mut sum, coefficient, q);
        }
        sum
    }
}

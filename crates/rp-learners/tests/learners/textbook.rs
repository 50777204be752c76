//! Fisher's discriminant as it is printed, with d × d matrices.

use faer::{Mat, MatRef, Side};
use rp_learners::{Matrix, Projection};

pub(crate) fn to_faer(x: &Matrix<f64>) -> Mat<f64> {
    MatRef::from_row_major_slice(x.as_slice(), x.rows(), x.cols()).to_owned()
}

pub(crate) fn by_rows(matrix: &Mat<f64>) -> Vec<f64> {
    matrix
        .row_iter()
        .flat_map(|row| row.iter().copied())
        .collect()
}

pub(crate) fn pseudo_inverse(symmetric: &Mat<f64>) -> Mat<f64> {
    let eigen = symmetric.self_adjoint_eigen(Side::Lower).unwrap();
    let (vectors, values) = (eigen.U(), eigen.S().column_vector());
    let floor = 1e-12 * values[values.nrows() - 1];
    let inverse = |j: usize| {
        if values[j] > floor {
            1.0 / values[j]
        } else {
            0.0
        }
    };
    Mat::from_fn(values.nrows(), values.nrows(), |i, j| {
        vectors[(i, j)] * inverse(j)
    }) * vectors.transpose()
}

pub(crate) struct Textbook {
    means: Mat<f64>,
    pub(crate) covariance: Mat<f64>,
}

impl Textbook {
    pub(crate) fn new(x: &Matrix<f64>, y: &[usize]) -> Self {
        let (x, classes) = (to_faer(x), y.iter().max().unwrap() + 1);
        let size = |class| y.iter().filter(|&&id| id == class).count() as f64;
        let shares = Mat::from_fn(classes, y.len(), |c, i| f64::from(y[i] == c) / size(c));
        let means = shares * &x;
        let within = Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)] - means[(y[i], j)]);
        Self {
            covariance: within.transpose() * &within / (y.len() - classes) as f64,
            means,
        }
    }

    /// Rᵀ(RΣ̂Rᵀ)⁺R.
    pub(crate) fn member(&self, projection: &Projection) -> Mat<f64> {
        let r = to_faer(&projection.to_matrix().unwrap());
        r.transpose() * pseudo_inverse(&(&r * &self.covariance * r.transpose())) * &r
    }

    /// Half the fall in squared distance, in the metric `precision`, to each class mean: from the
    /// first mean if there are two, otherwise from the mean of the means.
    pub(crate) fn scores(&self, precision: &Mat<f64>, x: &Matrix<f64>) -> Mat<f64> {
        let (x, classes) = (to_faer(x), self.means.nrows());
        let start = Mat::from_fn(1, x.ncols(), |_, j| match classes {
            2 => self.means[(0, j)],
            _ => self.means.col(j).sum() / classes as f64,
        });
        let square = |i: usize, to: faer::RowRef<'_, f64>| {
            let step = x.row(i) - to;
            &step * precision * step.transpose()
        };
        let first = usize::from(classes == 2);
        Mat::from_fn(x.nrows(), classes - first, |i, c| {
            (square(i, start.row(0)) - square(i, self.means.row(first + c))) / 2.0
        })
    }
}

//! Seeded data and plain arithmetic for the solvers' tests.

use rp_core::{Purpose, Real, Stream};
use rp_data::{Values, catalogue};
use rp_learners::{Classifier, Convergence, CsrMatrix, Matrix, Model};

pub(crate) fn stream(seed: u64) -> Stream {
    Stream::new(seed, Purpose::Synthetic, 0)
}

pub(crate) fn normal(rows: usize, cols: usize, stream: &mut Stream) -> Matrix<f64> {
    let mut x = Matrix::zeros(rows, cols).unwrap();
    stream.fill_normal(x.as_mut_slice());
    x
}

/// Standard normal classes, `gap` apart along the first axis. Row 0 is of class `false`, so a
/// positive score means `true`.
pub(crate) fn two_classes(
    rows: usize,
    cols: usize,
    gap: f64,
    seed: u64,
) -> (Matrix<f64>, Vec<bool>) {
    let mut stream = stream(seed);
    let labels: Vec<bool> = (0..rows)
        .map(|row| row > 0 && stream.below(2) == 1)
        .collect();
    let shift = |i: usize, j| {
        if j == 0 {
            gap * sign(labels[i]) / 2.0
        } else {
            0.0
        }
    };
    (
        map(&normal(rows, cols, &mut stream), |i, j, value| {
            value + shift(i, j)
        }),
        labels,
    )
}

pub(crate) fn map<T: Real>(x: &Matrix<f64>, entry: impl Fn(usize, usize, f64) -> T) -> Matrix<T> {
    Matrix::from_fn(x.rows(), x.cols(), |i, j| entry(i, j, x.row(i).unwrap()[j])).unwrap()
}

pub(crate) fn rows<T: Real>(x: &Matrix<T>) -> std::slice::ChunksExact<'_, T> {
    x.as_slice().chunks_exact(x.cols())
}

pub(crate) fn to_csr<T: Real>(x: &Matrix<T>) -> CsrMatrix<T> {
    let stored = rows(x).map(|row| {
        row.iter()
            .copied()
            .enumerate()
            .filter(|entry| entry.1 != T::default())
    });
    CsrMatrix::from_rows(stored, x.cols()).unwrap()
}

/// Each row less the mean row, with `constant` appended, times its label's sign.
pub(crate) fn signed_rows(x: &Matrix<f64>, labels: &[bool], constant: f64) -> Vec<Vec<f64>> {
    let mean = means(x);
    let signed = |(row, &label): (&[f64], &bool)| {
        row.iter()
            .zip(&mean)
            .map(|(v, m)| v - m)
            .chain([constant])
            .map(|v| sign(label) * v)
            .collect()
    };
    rows(x).zip(labels).map(signed).collect()
}

/// The model's weights in the coordinates of [`signed_rows`].
pub(crate) fn centered_normal(model: &Model, x: &Matrix<f64>, constant: f64) -> Vec<f64> {
    let (weights, intercept) = halfspace(model);
    [
        weights.as_slice(),
        &[(intercept + dot(&weights, &means(x))) / constant],
    ]
    .concat()
}

pub(crate) fn means(x: &Matrix<f64>) -> Vec<f64> {
    (0..x.cols())
        .map(|j| rows(x).map(|row| row[j]).sum::<f64>() / x.rows() as f64)
        .collect()
}

pub(crate) fn sign(label: bool) -> f64 {
    if label { 1.0 } else { -1.0 }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn length(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b) * (a - b))
        .sum::<f64>()
        .sqrt()
}

pub(crate) fn halfspace(model: &Model) -> (Vec<f64>, f64) {
    let linear = model.linear().unwrap().unwrap();
    (linear.weights().as_slice().to_vec(), linear.intercepts()[0])
}

pub(crate) fn ending(model: &Model) -> Convergence {
    model.report().convergence.unwrap()
}

pub(crate) fn errors<L: Clone + PartialEq>(
    model: &Classifier<L>,
    x: &Matrix<f64>,
    labels: &[L],
) -> usize {
    model
        .predict(x)
        .unwrap()
        .iter()
        .zip(labels)
        .filter(|(a, b)| a != b)
        .count()
}

#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T, rp_learners::Error>, cause: &str) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(
        message.contains(cause),
        "{message:?} does not mention {cause:?}"
    );
}

/// A small set of the catalogue, made dense, with its labels.
pub(crate) fn real_data(name: &str) -> (Matrix<f64>, rp_data::Labels) {
    let cache = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(".cache/data");
    let data = catalogue::entry(name).unwrap().load(cache).unwrap();
    let labels = data.labels().unwrap().clone();
    let x = match data.into_values() {
        Values::DenseF64(x) => x,
        Values::SparseF64(x) => {
            let stored = |i, j| x.view().row(i).unwrap().iter().find(|entry| entry.0 == j);
            Matrix::from_fn(x.rows(), x.cols(), |i, j| {
                stored(i, j).map_or(0.0, |entry| entry.1)
            })
            .unwrap()
        }
        _ => unreachable!("the catalogue reads f64"),
    };
    (x, labels)
}

/// A random `count` of the rows with their labels, and the rest.
pub(crate) fn random_split<L: Clone>(
    x: &Matrix<f64>,
    labels: &[L],
    count: usize,
    seed: u64,
) -> [(Matrix<f64>, Vec<L>); 2] {
    let mut order: Vec<usize> = (0..x.rows()).collect();
    stream(seed).shuffle(&mut order);
    [&order[..count], &order[count..]].map(|part| {
        let values = Matrix::from_fn(part.len(), x.cols(), |i, j| x.row(part[i]).unwrap()[j]);
        (
            values.unwrap(),
            part.iter().map(|&row| labels[row].clone()).collect(),
        )
    })
}

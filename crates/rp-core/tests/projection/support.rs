//! Inputs, and the plain triple loop that every product is held against.

use rp_core::{CsrMatrix, DenseView, Family, InstructionSet, Matrix, Prepared, Projection};
use rp_core::{Purpose, Real, Stream, Tuning};

pub(crate) fn family(name: &str, parameter: u32) -> Family {
    Family::from_name(name, Some(parameter)).unwrap()
}

/// The six families, with parameters that reach every kernel.
pub(crate) fn families() -> [Family; 8] {
    [
        Family::Gaussian,
        Family::Rademacher,
        Family::Achlioptas,
        family("very-sparse", 4),
        family("very-sparse", 30),
        family("sparse-sign", 1),
        Family::SPARSE_SIGN,
        Family::Srht,
    ]
}

/// With k lowered, if need be, to what SRHT allows.
pub(crate) fn projection(family: Family, k: usize, features: usize) -> Projection {
    let k = if family == Family::Srht {
        k.min(features.next_power_of_two())
    } else {
        k
    };
    Projection::new(family, k, features, 11).unwrap()
}

/// The projection prepared for each instruction set that this processor has.
pub(crate) fn on_each_instruction_set<T: Real>(projection: Projection) -> Vec<Prepared<T>> {
    let prepare = |set| {
        projection
            .prepare(Tuning::default().instruction_set(set))
            .unwrap()
    };
    InstructionSet::available().map(prepare).collect()
}

pub(crate) fn normal<T: Real>(rows: usize, cols: usize) -> Matrix<T> {
    let mut x = Matrix::zeros(rows, cols).unwrap();
    Stream::new(1, Purpose::Synthetic, 0).fill_normal(x.as_mut_slice());
    x
}

/// Normal values in about one place in `one_in`, and the same matrix as CSR.
pub(crate) fn thinned<T: Real>(
    rows: usize,
    cols: usize,
    one_in: usize,
) -> (Matrix<T>, CsrMatrix<T>) {
    let (mut x, mut stream) = (
        normal::<T>(rows, cols),
        Stream::new(2, Purpose::Synthetic, 0),
    );
    for value in x
        .as_mut_slice()
        .iter_mut()
        .filter(|_| stream.below(one_in) != 0)
    {
        *value = T::default();
    }
    let stored = x.as_slice().chunks(cols).map(|row| {
        row.iter()
            .copied()
            .enumerate()
            .filter(|&(_, value)| value != T::default())
    });
    let sparse = CsrMatrix::from_rows(stored, cols).unwrap();
    (x, sparse)
}

pub(crate) fn copy_of<T: Real>(x: DenseView<'_, T>) -> Matrix<T> {
    Matrix::from_fn(x.rows(), x.cols(), |i, j| x.get(i, j).unwrap()).unwrap()
}

pub(crate) fn bits<T: Real>(values: &[T]) -> Vec<u64> {
    values
        .iter()
        .map(|value| value.to_f64().to_bits())
        .collect()
}

/// x·Rᵀ by a triple loop in `f64`, with the documented bound on each entry's rounding error.
pub(crate) struct Expected {
    values: Vec<f64>,
    bounds: Vec<f64>,
}

impl Expected {
    pub(crate) fn new<T: Real>(x: &Matrix<T>, r: &Matrix<f64>) -> Self {
        let epsilon = if size_of::<T>() == 4 {
            f32::EPSILON.into()
        } else {
            f64::EPSILON
        };
        let (mut values, mut bounds) = (Vec::new(), Vec::new());
        for x in x.as_slice().chunks(x.cols()) {
            let terms = x.iter().filter(|&&value| value != T::default()).count();
            for r in r.as_slice().chunks(r.cols()) {
                let products = x.iter().zip(r).map(|(x, r)| x.to_f64() * r);
                let (sum, size) =
                    products.fold((0.0, 0.0), |(sum, size), p| (sum + p, size + p.abs()));
                values.push(sum);
                bounds.push((terms + 2) as f64 * epsilon * size);
            }
        }
        Self { values, bounds }
    }

    pub(crate) fn of<T: Real>(x: &Matrix<T>, projection: Projection) -> Self {
        Self::new(x, &projection.to_matrix().unwrap())
    }

    #[track_caller]
    pub(crate) fn check<T: Real>(&self, got: &[T], context: impl std::fmt::Debug) {
        assert_eq!(got.len(), self.values.len(), "{context:?}");
        for (at, (got, (want, bound))) in got
            .iter()
            .zip(self.values.iter().zip(&self.bounds))
            .enumerate()
        {
            let error = (got.to_f64() - want).abs();
            assert!(
                error <= *bound,
                "{context:?}: entry {at} is {got}, not {want} ± {bound:e}"
            );
        }
    }
}

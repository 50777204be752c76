//! Differences between dense or sparse rows, in `f64`.

use rayon::prelude::*;

use crate::{CsrMatrix, CsrView, DenseView, Error, Matrix, Projection, Real, Samples, Tuning};

/// Values converted to `f64` at a time.
const CHUNK_VALUES: usize = 1 << 22;

/// One row less another, or less an origin that is the same for all.
pub(super) type Chord = (usize, Option<usize>);

/// Rows times a common factor that keeps their squares in range.
pub(super) trait Rows: Sync {
    fn squared_length(&self, chord: Chord) -> f64;
    fn project(&self, chords: &[Chord], projection: &Projection) -> Result<Matrix<f64>, Error>;
}

/// The `used` rows of `x`, at least one, numbered from 0.
pub(super) fn select<'a, T: Real>(x: Samples<'a, T>, used: &[usize]) -> Box<dyn Rows + 'a> {
    match x {
        Samples::Dense(x) => Box::new(DenseRows::new(x, used)),
        Samples::Sparse(x) => Box::new(SparseRows::new(x, used)),
    }
}

/// A power of two that brings the largest of `values` near 1, and so changes no digit.
fn unit_factor<T: Real>(values: impl Iterator<Item = T>) -> f64 {
    let largest = values.fold(0.0, |largest, value| value.to_f64().abs().max(largest));
    2_f64.powi(-largest.log2().clamp(-1000.0, 1000.0) as i32)
}

struct DenseRows<'a, T> {
    x: DenseView<'a, T>,
    used: Vec<usize>,
    /// The median of three rows, which removes a large common offset and ignores one outlier.
    origin: Vec<T>,
    factor: f64,
}

impl<'a, T: Real> DenseRows<'a, T> {
    fn new(x: DenseView<'a, T>, used: &[usize]) -> Self {
        let median = |col| {
            let mut three = [0, used.len() / 2, used.len() - 1].map(|at| x.0[(used[at], col)]);
            three.sort_unstable_by(|a, b| a.to_f64().total_cmp(&b.to_f64()));
            three[1]
        };
        Self {
            x,
            used: used.to_vec(),
            origin: (0..x.cols()).map(median).collect(),
            factor: unit_factor(used.iter().flat_map(|&row| x.0.row(row).iter().copied())),
        }
    }

    fn difference(&self, a: T, b: T) -> f64 {
        a.to_f64() * self.factor - b.to_f64() * self.factor
    }

    fn entry(&self, (a, b): Chord, col: usize) -> f64 {
        let value = |row: usize| self.x.0[(self.used[row], col)];
        self.difference(value(a), b.map_or(self.origin[col], value))
    }
}

impl<T: Real> Rows for DenseRows<'_, T> {
    fn squared_length(&self, chord: Chord) -> f64 {
        let row = |row: usize| self.x.row(self.used[row]);
        let (Some(a), Some(b)) = (row(chord.0), chord.1.map_or(Some(&self.origin[..]), row)) else {
            return (0..self.x.cols())
                .map(|col| self.entry(chord, col).powi(2))
                .sum();
        };
        // Eight running sums, so that the loop vectorises.
        let square = |(&a, &b): (&T, &T)| self.difference(a, b).powi(2);
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
        let mut sums = [0.0; 8];
        for (a, b) in a.iter().zip(b) {
            for (sum, values) in sums.iter_mut().zip(a.iter().zip(b)) {
                *sum += square(values);
            }
        }
        a_rest.iter().zip(b_rest).map(square).chain(sums).sum()
    }

    fn project(&self, chords: &[Chord], projection: &Projection) -> Result<Matrix<f64>, Error> {
        let (cols, k) = (self.x.cols(), projection.k());
        let mut images = Matrix::zeros(chords.len(), k)?;
        let chunk = CHUNK_VALUES.div_ceil(cols);
        let prepared = projection.prepare(Tuning::default())?;
        for (some, out) in chords
            .chunks(chunk)
            .zip(images.as_mut_slice().chunks_mut(chunk * k))
        {
            let some = Matrix::from_fn(some.len(), cols, |i, j| self.entry(some[i], j))?;
            prepared.apply_into(&some, out)?;
        }
        Ok(images)
    }
}

/// A copy of the rows, with sorted columns and repeats summed. The origin is zero.
struct SparseRows(Vec<Vec<(usize, f64)>>);

impl SparseRows {
    fn new<T: Real>(x: CsrView<'_, T>, used: &[usize]) -> Self {
        let stored = |row: usize| x.entries(row..row + 1).iter();
        let factor = unit_factor(
            used.iter()
                .flat_map(|&row| stored(row).map(|(_, value)| value)),
        );
        let canonical = |&row: &usize| {
            let mut entries: Vec<_> = stored(row)
                .map(|(at, v)| (at, v.to_f64() * factor))
                .collect();
            entries.sort_by_key(|&(column, _)| column);
            let repeats = entries.chunk_by(|a, b| a.0 == b.0);
            repeats
                .map(|run| (run[0].0, run.iter().map(|entry| entry.1).sum()))
                .collect()
        };
        Self(used.par_iter().map(canonical).collect())
    }

    fn entries(&self, (a, b): Chord) -> impl Iterator<Item = (usize, f64)> {
        // No column has this number, since it is not below the width.
        const END: (usize, f64) = (usize::MAX, 0.0);
        let (mut a, mut b) = (&self.0[a][..], b.map_or(&[][..], |b| &self.0[b][..]));
        std::iter::from_fn(move || {
            let [(i, u), (j, v)] = [a, b].map(|row| row.first().copied().unwrap_or(END));
            (a, b) = (a.get(usize::from(i <= j)..)?, b.get(usize::from(j <= i)..)?);
            Some((
                i.min(j),
                if i <= j { u } else { 0.0 } - if j <= i { v } else { 0.0 },
            ))
        })
    }
}

impl Rows for SparseRows {
    fn squared_length(&self, chord: Chord) -> f64 {
        self.entries(chord).map(|(_, value)| value * value).sum()
    }

    fn project(&self, chords: &[Chord], projection: &Projection) -> Result<Matrix<f64>, Error> {
        let rows = chords.iter().map(|&chord| self.entries(chord));
        projection.apply(&CsrMatrix::from_rows(rows, projection.features())?)
    }
}

//! Seeded inputs that the criterion targets and the `workloads` program share.

use anyhow::Result;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Zeta};
use rp_core::{CsrMatrix, Matrix, Purpose, Real, Stream};

/// Independent standard normal values. Each `draw` gives another matrix.
pub fn normal_matrix<T: Real>(rows: usize, cols: usize, draw: u64) -> Result<Matrix<T>> {
    let mut matrix = Matrix::zeros(rows, cols)?;
    Stream::new(0, Purpose::Synthetic, draw).fill_normal(matrix.as_mut_slice());
    Ok(matrix)
}

/// Hashed word counts: each row tallies 100 draws from Zipf(1.2), taken modulo `cols`.
pub fn word_counts(rows: usize, cols: usize) -> Result<CsrMatrix<f32>> {
    let mut rng = ChaCha8Rng::from_seed(Stream::new(0, Purpose::Synthetic, 0).key());
    let zipf = Zeta::new(1.2_f64)?;
    let documents = (0..rows).map(|_| {
        let draws = zipf.sample_iter(&mut rng);
        // Past 2⁵³ a draw has lost its low bits, and would always hash to the same few columns.
        let exact = draws.filter(|&rank| rank < 2_f64.powi(53));
        let mut words: Vec<_> = exact.take(100).map(|rank| rank as usize % cols).collect();
        words.sort_unstable();
        let runs = words.chunk_by(|a, b| a == b);
        runs.map(|run| (run[0], run.len() as f32))
            .collect::<Vec<_>>()
    });
    Ok(CsrMatrix::from_rows(documents, cols)?)
}

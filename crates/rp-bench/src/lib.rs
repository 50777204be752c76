//! Seeded inputs that the criterion targets and the `workloads` program share.

use anyhow::Result;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Zeta};
use rayon::prelude::*;
use rp_core::{CsrMatrix, Matrix, Purpose, Real, Stream};

/// Where `cargo xtask fetch` keeps the public data sets, from the root of the workspace.
pub const DATA_CACHE: &str = ".cache/data";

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

/// Two standard normal classes whose means are 2 apart, so that the least error is 16%.
pub fn two_classes(rows: usize, cols: usize) -> Result<(Matrix<f64>, Vec<bool>)> {
    let mut x = normal_matrix(rows, cols, 0)?;
    let labels: Vec<bool> = (0..rows).map(|row| row % 2 == 1).collect();
    let step = 2.0 / (cols as f64).sqrt();
    for row in x.as_mut_slice().chunks_exact_mut(cols).skip(1).step_by(2) {
        row.iter_mut().for_each(|value| *value += step);
    }
    Ok((x, labels))
}

/// Rows tanh(zA) + 0.1·noise, with z standard normal in 20 dimensions and A of variance 1/20.
/// Each `draw` from 1 gives other rows, with the same A.
pub fn curved_sheet(rows: usize, cols: usize, draw: u64) -> Result<Matrix<f32>> {
    const LATENT: usize = 20;
    let embedding = normal_matrix::<f32>(LATENT, cols, 0)?;
    let latent = normal_matrix::<f32>(rows, LATENT, 2 * draw)?;
    let mut x = normal_matrix::<f32>(rows, cols, 2 * draw + 1)?;
    let pairs = (x.as_mut_slice().par_chunks_mut(cols)).zip(latent.as_slice().par_chunks(LATENT));
    pairs.for_each(|(noise, z)| {
        let mut flat = vec![0.0; cols];
        for (z, axis) in z.iter().zip(embedding.as_slice().chunks_exact(cols)) {
            flat.iter_mut().zip(axis).for_each(|(sum, a)| *sum += z * a);
        }
        for (value, flat) in noise.iter_mut().zip(flat) {
            *value = (flat / (LATENT as f32).sqrt()).tanh() + 0.1 * *value;
        }
    });
    Ok(x)
}

/// Runs the examples of the READMEs as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../rp-core/README.md")]
#[doc = include_str!("../../rp-data/README.md")]
#[doc = include_str!("../../rp-learners/README.md")]
#[doc = include_str!("../../rp-theory/README.md")]
struct Readmes;

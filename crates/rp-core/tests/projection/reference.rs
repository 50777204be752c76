//! `docs/generator.md`, one entry at a time, on rand_chacha's ChaCha8.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rp_core::{Family, Projection};

fn stream(projection: Projection, number: u64) -> ChaCha8Rng {
    let names = [
        "gaussian",
        "rademacher",
        "achlioptas",
        "very-sparse",
        "sparse-sign",
        "srht",
    ];
    let family = projection.family();
    let code = 1 + names
        .iter()
        .position(|&name| name == family.name())
        .unwrap() as u32;
    let key: Vec<u8> = ([projection.seed(), projection.member()].into_iter())
        .flat_map(u64::to_le_bytes)
        .chain(
            [0, code, family.parameter().unwrap_or(0), 1]
                .into_iter()
                .flat_map(u32::to_le_bytes),
        )
        .collect();
    let mut words = ChaCha8Rng::from_seed(key.try_into().unwrap());
    words.set_stream(number);
    words
}

fn sign(word: u32) -> f64 {
    if word >> 31 == 1 { -1.0 } else { 1.0 }
}

/// The scaled column j. Gaussian entries come from the exact inverse cdf, not from our fit of it.
pub(crate) fn column(projection: Projection, j: usize) -> Vec<f64> {
    let k = projection.k();
    let mut source = stream(projection, j as u64);
    let words: Vec<u32> = (0..2 * k).map(|_| source.next_u32()).collect();
    let low = |i: usize| f64::from(words[i] % (1 << 31));
    let entries = |weight: f64, entry: &dyn Fn(usize) -> f64| {
        (0..k)
            .map(|i| entry(i) * (weight / k as f64).sqrt())
            .collect()
    };
    match projection.family() {
        Family::Gaussian => entries(1.0, &|i| {
            sign(words[i]) * quantile((low(i) + 0.5) / 2f64.powi(31))
        }),
        Family::Rademacher => entries(1.0, &|i| sign(words[i / 32] << (31 - i % 32))),
        Family::SparseSign { nonzeros } => {
            let (count, mut column) = (k.min(nonzeros.get() as usize), vec![0.0; k]);
            for (t, top) in (k - count..k).enumerate() {
                let drawn = (words[2 * t] as usize * (top + 1)) >> 32;
                let row = if column[drawn] == 0.0 { drawn } else { top };
                column[row] = sign(words[2 * t + 1]) * (1.0 / count as f64).sqrt();
            }
            column
        }
        Family::Srht => {
            let mut source = stream(projection, u64::MAX);
            let mut rows: Vec<usize> = (0..projection.features().next_power_of_two()).collect();
            for step in 0..k {
                let offset = (u128::from(source.next_u64()) * (rows.len() - step) as u128) >> 64;
                rows.swap(step, step + offset as usize);
            }
            entries(1.0, &|i| {
                sign(words[0]) * sign((rows[i] & j).count_ones() << 31)
            })
        }
        thinned => {
            let one_in = f64::from(thinned.parameter().unwrap_or(3));
            let threshold = (2f64.powi(31) / one_in).round();
            entries(one_in, &|i| {
                if low(i) < threshold {
                    sign(words[i])
                } else {
                    0.0
                }
            })
        }
    }
}

/// Pr{Z > z} for a standard normal Z.
pub(crate) fn upper_tail(z: f64) -> f64 {
    special::Error::compl_error(z / std::f64::consts::SQRT_2) / 2.0
}

/// The z with Pr{|Z| > z} = `tail`, by bisection.
fn quantile(tail: f64) -> f64 {
    let (mut low, mut high) = (0.0, 8.0);
    for _ in 0..32 {
        let middle = f64::midpoint(low, high);
        (low, high) = if 2.0 * upper_tail(middle) > tail {
            (middle, high)
        } else {
            (low, middle)
        };
    }
    low
}

//! The matrices have the laws that they claim. Each check has a false-alarm rate of 10⁻⁶.

use rp_core::{Family, Matrix, Projection, Purpose, Stream};

use crate::reference::upper_tail;
use crate::support::families;

const FALSE_ALARM: f64 = 1e-6;
/// The two-sided normal quantile of that rate.
const SIGMAS: f64 = 4.9;

#[track_caller]
fn assert_mean(values: &[f64], want: f64, context: &str) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values
        .iter()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / count;
    let tolerance = SIGMAS * (variance / count).sqrt() + 1e-12;
    assert!(
        (mean - want).abs() <= tolerance,
        "{context}: {mean}, not {want} ± {tolerance}"
    );
}

/// Var ‖Rx‖² for a unit x whose fourth powers sum to `m4`; for SRHT, d is a power of two.
fn variance(family: Family, k: f64, d: f64, m4: f64) -> f64 {
    match family {
        Family::Gaussian | Family::Achlioptas => 2.0 / k,
        Family::VerySparse { one_in } => (2.0 + (f64::from(one_in.get()) - 3.0) * m4) / k,
        Family::Srht => 2.0 * (1.0 - m4) / k * (d - k) / (d - 1.0),
        _ => 2.0 * (1.0 - m4) / k,
    }
}

#[test]
fn squared_norms_have_mean_one_and_the_stated_variance() {
    let (k, d) = (20, 64);
    let spike_and_flat = Matrix::from_fn(2, d, |i, j| [f64::from(j == 5), 0.125][i]).unwrap();
    for family in families() {
        let images: Vec<_> = (0..20_000)
            .map(|seed| {
                Projection::new(family, k, d, seed)
                    .unwrap()
                    .apply(&spike_and_flat)
                    .unwrap()
            })
            .collect();
        for (row, m4) in [(0, 1.0), (1, 1.0 / 64.0)] {
            let norm = |y: &Matrix<f64>| y.row(row).unwrap().iter().map(|v| v * v).sum::<f64>();
            let norms: Vec<f64> = images.iter().map(norm).collect();
            assert_mean(&norms, 1.0, &format!("{family}, mean, m4 = {m4}"));
            let squares: Vec<f64> = norms.iter().map(|norm| (norm - 1.0).powi(2)).collect();
            let want = variance(family, k as f64, d as f64, m4);
            assert_mean(&squares, want, &format!("{family}, variance, m4 = {m4}"));
        }
    }
}

/// The Dvoretzky–Kiefer–Wolfowitz band, and the mass beyond 4σ, which that band cannot see.
#[track_caller]
fn assert_standard_normal(mut draws: Vec<f64>) {
    draws.sort_unstable_by(f64::total_cmp);
    let count = draws.len() as f64;
    let band = ((2.0 / FALSE_ALARM).ln() / (2.0 * count)).sqrt();
    for (rank, &z) in draws.iter().enumerate() {
        assert!(
            (upper_tail(-z) - rank as f64 / count).abs() < band,
            "at {z}"
        );
    }
    let expected = 2.0 * upper_tail(4.0) * count;
    let beyond = draws.iter().filter(|z| z.abs() > 4.0).count() as f64;
    assert!(
        (beyond - expected).abs() < SIGMAS * expected.sqrt(),
        "{beyond} beyond 4σ"
    );
}

#[test]
fn gaussian_entries_and_stream_draws_are_normal() {
    let r = Projection::new(Family::Gaussian, 1024, 2000, 0)
        .unwrap()
        .to_matrix::<f64>()
        .unwrap();
    assert_standard_normal(r.as_slice().iter().map(|entry| entry * 32.0).collect());
    let mut draws = vec![0.0; 2_000_000];
    Stream::new(0, Purpose::Simulation, 0).fill_normal(&mut draws);
    assert_standard_normal(draws);
}

#[test]
fn seeds_members_columns_and_rows_are_uncorrelated() {
    let (k, d) = (64, 1024);
    for family in families() {
        let entries = |seed, member| {
            let projection = Projection::new(family, k, d, seed)
                .unwrap()
                .with_member(member);
            projection.to_matrix::<f64>().unwrap().into_vec()
        };
        let (r, other_seed, other_member) = (entries(1, 0), entries(2, 0), entries(1, 1));
        let mut cases = vec![
            ("seeds", &r[..], &other_seed[..]),
            ("members", &r, &other_member),
            ("seed 2 and member 1", &other_seed, &other_member),
        ];
        // The entries of one Hadamard matrix are not independent, and do not claim to be.
        if family != Family::Srht {
            cases.extend([
                ("columns", &r[..], &r[1..]),
                ("batches", &r, &r[16..]),
                ("rows", &r, &r[d..]),
            ]);
        }
        for (name, a, b) in cases {
            // Sums over a column, since only columns are independent in every family.
            let mut sums = vec![0.0; d];
            for (at, (a, b)) in a.iter().zip(b).enumerate() {
                sums[at % d] += a * b;
            }
            assert_mean(&sums, 0.0, &format!("{family}, {name}"));
        }
    }
}

#[test]
fn sparse_sign_columns_fill_distinct_rows_evenly() {
    let d = 20_000;
    for (k, count) in [(13, 8), (5, 5)] {
        let r = Projection::new(Family::SPARSE_SIGN, k, d, 0)
            .unwrap()
            .to_matrix::<f64>()
            .unwrap();
        let present = |i, j| r.view().get(i, j).unwrap() != 0.0;
        assert!((0..d).all(|j| (0..k).filter(|&i| present(i, j)).count() == count));
        for i in 0..k {
            let hits: Vec<f64> = (0..d).map(|j| present(i, j).into()).collect();
            assert_mean(&hits, count as f64 / k as f64, &format!("row {i} of {k}"));
        }
    }
}

#[test]
fn a_full_srht_is_orthogonal() {
    let projection = Projection::new(Family::Srht, 64, 64, 0).unwrap();
    let gram = projection
        .apply(&projection.to_matrix::<f64>().unwrap())
        .unwrap();
    assert_eq!(
        gram,
        Matrix::from_fn(64, 64, |i, j| f64::from(i == j)).unwrap()
    );
}

#[test]
fn shuffles_are_uniform_and_purposes_differ() {
    let mut stream = Stream::new(0, Purpose::Split, 0);
    let mut shuffled = || {
        let mut order = [0, 1, 2];
        stream.shuffle(&mut order);
        order
    };
    let orders: Vec<_> = (0..30_000).map(|_| shuffled()).collect();
    for order in [
        [0, 1, 2],
        [0, 2, 1],
        [1, 0, 2],
        [1, 2, 0],
        [2, 0, 1],
        [2, 1, 0],
    ] {
        let hits: Vec<f64> = orders
            .iter()
            .map(|&drawn| (drawn == order).into())
            .collect();
        assert_mean(&hits, 1.0 / 6.0, "orders of three");
    }
    let uniforms: Vec<f64> = (0..30_000).map(|_| stream.uniform()).collect();
    assert_mean(&uniforms, 0.5, "uniform");
    let first = |purpose| Stream::new(0, purpose, 0).next_u64();
    assert_ne!(first(Purpose::Split), first(Purpose::Synthetic));
}

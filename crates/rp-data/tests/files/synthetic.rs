//! Synthetic data against its stated distribution.

use rp_data::synthetic::TwoGaussians;

use crate::common::*;

/// With the covariance known, Fisher's rule on 20,000 samples of 5 features is all but optimal,
/// so its test error must be the Bayes error.
#[test]
fn the_best_rule_has_the_bayes_error() {
    const N: usize = 20_000;
    let problem = TwoGaussians::new(5, 3)
        .unwrap()
        .separation(2.0)
        .unwrap()
        .correlation(0.8, 2)
        .unwrap();
    let signed = |draw| {
        let rows = rows(&problem.sample(N, draw).unwrap())
            .into_iter()
            .zip([-1.0, 1.0].into_iter().cycle());
        rows.map(|(row, sign)| row.iter().map(|x| x * sign).collect())
            .collect::<Vec<Vec<f64>>>()
    };
    let (train, test) = (signed(0), signed(1));
    let mean: Vec<f64> = (0..5)
        .map(|j| train.iter().map(|x| x[j]).sum::<f64>() / N as f64)
        .collect();
    let covariance = |i: usize, j: usize| {
        if i == j {
            1.0
        } else if i % 2 == j % 2 {
            0.8
        } else {
            0.0
        }
    };
    for (i, j) in [(0, 0), (0, 1), (0, 2), (1, 3), (3, 4)] {
        let seen = train
            .iter()
            .map(|x| (x[i] - mean[i]) * (x[j] - mean[j]))
            .sum::<f64>()
            / N as f64;
        // Four standard errors, each at most √(2/N).
        assert!((seen - covariance(i, j)).abs() < 4.0 * (2.0 / N as f64).sqrt());
    }
    // Gauss–Seidel for Σw = mean.
    let mut w = [0.0; 5];
    for i in (0..5).cycle().take(5000) {
        w[i] += mean[i] - (0..5).map(|j| covariance(i, j) * w[j]).sum::<f64>();
    }
    let wrong = test
        .iter()
        .filter(|x| x.iter().zip(w).map(|(x, w)| x * w).sum::<f64>() < 0.0)
        .count();
    let bayes = problem.bayes_error();
    assert!(
        (wrong as f64 / N as f64 - bayes).abs() < 4.0 * (bayes * (1.0 - bayes) / N as f64).sqrt()
    );
}

#[test]
fn draws_repeat_from_their_seed() {
    let draw = |seed, draw| {
        rows(
            &TwoGaussians::new(20, seed)
                .unwrap()
                .sample(3, draw)
                .unwrap(),
        )
    };
    assert_eq!(draw(1, 0), draw(1, 0));
    assert!(draw(1, 0) != draw(1, 1) && draw(1, 1) != draw(2, 0));
    let problem = TwoGaussians::new(20, 0).unwrap();
    assert_eq!(labels(&problem.sample(3, 0).unwrap()), ["A", "B", "A"]);
    fails(problem.separation(f64::NAN), &["separation"]);
    fails(problem.correlation(1.0, 2), &["correlation"]);
    fails(problem.correlation(0.5, 21), &["groups"]);
}

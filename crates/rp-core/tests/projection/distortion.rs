//! Measured distortion, against a plain computation from the exported matrix.

use approx::assert_relative_eq;
use rp_core::{CsrMatrix, Distortion, Error, Family, Matrix, Pairs, Projection, Samples};

use crate::support::{copy_of, families, normal, projection, thinned};

fn plain_ratios(x: &Matrix<f64>, projection: Projection) -> Vec<f64> {
    let (r, mut ratios) = (projection.to_matrix::<f64>().unwrap(), Vec::new());
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for a in 0..x.rows() {
        for b in 0..a {
            let chord: Vec<f64> = x
                .row(a)
                .unwrap()
                .iter()
                .zip(x.row(b).unwrap())
                .map(|(a, b)| a - b)
                .collect();
            let image: f64 = r
                .as_slice()
                .chunks(r.cols())
                .map(|row| dot(row, &chord).powi(2))
                .sum();
            ratios.push(image / dot(&chord, &chord));
        }
    }
    ratios.sort_by(f64::total_cmp);
    ratios
}

#[test]
fn ratios_match_the_plain_computation_for_dense_and_sparse_rows() {
    let (dense, sparse) = thinned::<f64>(12, 203, 4);
    for family in families() {
        let projection = projection(family, 40, 203);
        let want = plain_ratios(&dense, projection);
        for got in [
            Distortion::measure(&dense, &projection, Pairs::All).unwrap(),
            Distortion::measure(&sparse, &projection, Pairs::Sample { count: 66, seed: 0 })
                .unwrap(),
        ] {
            assert_relative_eq!(got.ratios(), &want[..], max_relative = 1e-12);
            let mut errors: Vec<f64> = got
                .ratios()
                .iter()
                .map(|ratio| (ratio - 1.0).abs())
                .collect();
            errors.sort_by(f64::total_cmp);
            assert_eq!(
                (got.worst(), got.quantile(0.5)),
                (errors[65], Ok(errors[32]))
            );
            assert_eq!(got.share_within(errors[32]), 0.5);
        }
    }
}

#[test]
fn offsets_extreme_scales_and_repeats_change_nothing() {
    let projection = projection(Family::Gaussian, 30, 50);
    let grid = |i: usize, j: usize| ((i * i + 3) * j % 11) as f64;
    let want = plain_ratios(&Matrix::from_fn(5, 50, grid).unwrap(), projection);
    for (offset, scale) in [(1e15, 1.0), (0.0, 1e300), (0.0, 1e-300)] {
        let x = Matrix::from_fn(5, 50, |i, j| offset + scale * grid(i, j)).unwrap();
        let got = Distortion::measure(&x, &projection, Pairs::All).unwrap();
        assert_relative_eq!(got.ratios(), &want[..], max_relative = 1e-12);
    }
    let halves = (0..5).map(|i| (0..100).rev().map(move |j| (j % 50, grid(i, j % 50) / 2.0)));
    let got = Distortion::measure(
        &CsrMatrix::from_rows(halves, 50).unwrap(),
        &projection,
        Pairs::All,
    );
    assert_relative_eq!(got.unwrap().ratios(), &want[..], max_relative = 1e-12);
}

#[test]
fn near_duplicates_and_outliers_are_not_mistaken_for_distortion() {
    let (base, projection) = (normal::<f64>(6, 50), projection(Family::Gaussian, 200, 50));
    let value = |i, j| base.view().get(i, j).unwrap();
    let twins = Matrix::from_fn(12, 50, |i, j| match i % 2 == 1 && j % 7 == i / 2 {
        true => value(i / 2, j).next_up(),
        false => value(i / 2, j),
    });
    let outlier = Matrix::from_fn(6, 50, |i, j| if i == 0 { 1e20 } else { value(i, j) });
    for dense in [twins.unwrap(), outlier.unwrap()] {
        let rows = dense.as_slice().chunks(50);
        let sparse = CsrMatrix::from_rows(rows.map(|row| row.iter().copied().enumerate()), 50);
        let (sparse, want) = (sparse.unwrap(), plain_ratios(&dense, projection));
        let by_column = copy_of(dense.view().transpose());
        for x in [
            Samples::from(&dense),
            by_column.view().transpose().into(),
            (&sparse).into(),
        ] {
            let got = Distortion::measure(x, &projection, Pairs::All).unwrap();
            assert_relative_eq!(got.ratios(), &want[..], max_relative = 1e-12);
            let reaches = |eps| Distortion::min_dim(x, &projection, Pairs::All, eps, 1.0).unwrap();
            assert!(
                reaches(1.001 * got.worst()).is_some() && reaches(0.999 * got.worst()).is_none()
            );
        }
    }
}

#[test]
fn a_sample_of_pairs_estimates_the_share_of_all() {
    let (x, projection) = (
        normal::<f32>(300, 100),
        projection(Family::Gaussian, 50, 100),
    );
    let measure = |pairs| Distortion::measure(&x, &projection, pairs).unwrap();
    let sample = |seed| {
        measure(Pairs::Sample {
            count: 20_000,
            seed,
        })
    };
    assert_eq!(sample(1).ratios().len(), 20_000);
    assert!(sample(1) == sample(1) && sample(1) != sample(2));
    // Hoeffding, at a false-alarm rate of 1e-6.
    let tolerance = (2e6_f64.ln() / 40_000.0).sqrt();
    assert!(
        (sample(1).share_within(0.15) - measure(Pairs::All).share_within(0.15)).abs() < tolerance
    );
}

#[test]
fn the_least_k_is_where_measuring_each_k_last_fails() {
    let x = normal::<f64>(15, 200);
    for family in families() {
        let passes = |k| {
            let measured =
                Distortion::measure(&x, &projection(family, k, 200), Pairs::All).unwrap();
            measured.share_within(0.3) >= 0.9
        };
        let step = |k: usize| {
            if matches!(family, Family::SparseSign { .. }) {
                k.div_ceil(20)
            } else {
                1
            }
        };
        let tried = std::iter::successors(Some(160), |&k| Some(k - step(k)));
        let want = tried.take_while(|&k| passes(k)).last();
        let least = |k| Distortion::min_dim(&x, &projection(family, k, 200), Pairs::All, 0.3, 0.9);
        assert!(want.is_some(), "{family}");
        assert_eq!((least(160), least(3)), (Ok(want), Ok(None)), "{family}");
    }
}

#[test]
fn what_cannot_be_measured_is_refused() {
    let projection = projection(Family::Gaussian, 2, 3);
    let measure = |x: &Matrix<f32>| Distortion::measure(x, &projection, Pairs::All);
    assert_eq!(
        measure(&normal(1, 3)),
        Err(Error::NoDistinctRows { rows: 1 })
    );
    assert_eq!(
        measure(&Matrix::zeros(4, 3).unwrap()),
        Err(Error::NoDistinctRows { rows: 4 })
    );
    assert!(
        measure(&normal(6_000, 3))
            .unwrap_err()
            .to_string()
            .contains("a sample of them")
    );
    let with_duplicate = Matrix::from_fn(3, 3, |i, j| (i % 2 * j) as f32).unwrap();
    assert_eq!(measure(&with_duplicate).unwrap().ratios().len(), 2);
    for (eps, share) in [
        (f64::NAN, 0.5),
        (0.0, 0.5),
        (0.1, 0.0),
        (0.1, 1.1),
        (0.1, f64::NAN),
    ] {
        let refused = Distortion::min_dim(&with_duplicate, &projection, Pairs::All, eps, share);
        assert!(matches!(refused, Err(Error::OutOfRange { .. })));
    }
}

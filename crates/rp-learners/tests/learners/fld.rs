//! Fisher's discriminant in the data space.

use faer::Mat;
use rp_learners::{Classify, Covariance, CsrMatrix, Ensemble, Fld, Matrix, Note};

use crate::samples::{assert_close, assert_refused, blobs, in_turn, map, noise, weights};
use crate::textbook::{Textbook, by_rows, pseudo_inverse};

#[test]
fn each_covariance_gives_the_textbook_scores() {
    // Wide, square and tall; the last two span several tiles.
    for shape in [[13, 30], [13, 13], [40, 5], [101, 270], [601, 9]] {
        for classes in [2, 3] {
            let (x, y) = blobs(shape, classes, 1.0, 1);
            let (book, d) = (Textbook::new(&x, &y), shape[1]);
            let ridged = &book.covariance + Mat::<f64>::identity(d, d) * 0.3;
            let diagonal = Mat::from_fn(d, d, |i, j| f64::from(i == j) * book.covariance[(i, j)]);
            for (covariance, matrix) in [
                (Covariance::PseudoInverse, &book.covariance),
                (Covariance::Ridge(0.3), &ridged),
                (Covariance::Diagonal, &diagonal),
            ] {
                let queries = noise(4, d, 2);
                let model = Fld::new()
                    .covariance(covariance)
                    .midpoint(true)
                    .fit(&x, &y)
                    .unwrap();
                let expected = by_rows(&book.scores(&pseudo_inverse(matrix), &queries));
                let got = model.scores(&queries).unwrap();
                assert_close(
                    got.as_slice(),
                    &expected,
                    1e-7,
                    &format!("{covariance} {shape:?}"),
                );
            }
        }
    }
}

#[test]
fn a_ridge_uses_a_feature_that_is_constant_within_each_class() {
    for shape in [[30, 4], [8, 20]] {
        let y = in_turn(shape[0], 2);
        let x = map(&noise(shape[0], shape[1], 3), |i, j, z| {
            if j == 0 { y[i] as f64 } else { z }
        });
        let model = Fld::new()
            .covariance(Covariance::Ridge(0.01))
            .fit(&x, &y)
            .unwrap();
        assert_close(&weights(&model)[..1], &[100.0], 1e-9, "Δ/γ");
    }
}

#[test]
fn the_tuned_ridge_is_small_only_when_correlations_matter() {
    let ridge = |x: &Matrix<f64>, y: &[usize]| -> f64 {
        let model = Fld::new()
            .covariance(Covariance::TunedRidge)
            .fit(x, y)
            .unwrap();
        let setting = model
            .report()
            .settings
            .iter()
            .find(|setting| setting.0 == "ridge");
        setting.unwrap().1.parse().unwrap()
    };
    let (spherical, y) = blobs([60, 50], 2, 0.7, 4);
    assert!(ridge(&spherical, &y) > 0.09);

    // The classes differ only in x₀ − x₁, whose variance is 10⁻⁴ of either feature's.
    let z = noise(60, 2, 5);
    let narrow = map(&z, |i, j, own| match j {
        0 => own,
        _ => z.row(i).unwrap()[0] + 0.01 * own + 0.1 * y[i] as f64,
    });
    assert!(ridge(&narrow, &y) < 0.09);
}

#[test]
fn without_spread_rows_go_to_the_nearest_mean() {
    for (rows, cols) in [(3, 5), (9, 20), (9, 2)] {
        let points = noise(3, cols, 6);
        let x = Matrix::from_fn(rows, cols, |i, j| points.row(i % 3).unwrap()[j] + 0.1).unwrap();
        let y = in_turn(rows, 3);
        for model in [
            Fld::new().fit(&x, &y),
            Fld::new().covariance(Covariance::Diagonal).fit(&x, &y),
            Ensemble::new().members(5).fit(&x, &y),
        ] {
            let model = model.unwrap();
            assert_eq!(model.report().notes, [Note::NearestMean]);
            assert_eq!(model.predict(&x).unwrap(), y);
        }
    }
}

#[test]
fn bad_settings_and_sizes_are_refused() {
    let (x, y) = blobs([8, 3], 2, 1.0, 7);
    for ridge in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_refused(
            Fld::new().covariance(Covariance::Ridge(ridge)).fit(&x, &y),
            "the ridge",
        );
    }
    let huge = CsrMatrix::from_rows((0..10_001).map(|i| [(i, 1.0)]), 10_001).unwrap();
    assert_refused(
        Fld::new().fit(&huge, &in_turn(10_001, 2)),
        "at most 10000 rows",
    );
}

#[test]
fn the_pseudo_inverse_warns_when_it_ignores_a_feature_that_separates() {
    let (y, spread) = (in_turn(40, 2), noise(40, 4, 3));
    let x = map(&spread, |i, j, z| if j == 0 { y[i] as f64 } else { z });
    let plain = Fld::new().covariance(Covariance::PseudoInverse);
    let notes = |x: &Matrix<f64>| plain.fit(x, &y).unwrap().report().notes.clone();
    assert_eq!(notes(&x), [Note::IgnoredContrast]);
    assert_eq!(notes(&spread), []);

    // The default keeps that feature, however many the rows.
    let y = in_turn(400, 2);
    let x = map(
        &noise(400, 4, 3),
        |i, j, z| if j == 0 { y[i] as f64 } else { z },
    );
    assert_eq!(Fld::new().fit(&x, &y).unwrap().predict(&x).unwrap(), y);
}

//! Ridges that are tuned: by least squares, and by the default regressor.

use rp_learners::{
    AutoRegressor, CsrMatrix, Family, Learner, LeastSquares, LeastSquaresAccumulator, Matrix,
    Preprocessing, Projection, Regress, RegressionEvaluation, Split,
};

use crate::auto::setting;
use crate::draws::{dot, rows, stream};
use crate::samples::{assert_close, map, noise};

/// Targets with a signal of variance 4 spread over all the features, and noise of variance 1.
fn linear(count: usize, cols: usize, seed: u64) -> (Matrix<f64>, Vec<f64>) {
    let (x, errors) = (noise(count, cols, seed), noise(count, 1, seed + 100));
    let weights = vec![2.0 / (cols as f64).sqrt(); cols];
    let y = rows(&x)
        .zip(errors.as_slice())
        .map(|(row, error)| 10.0 + dot(row, &weights) + error)
        .collect();
    (x, y)
}

fn rmse<'a>(
    learner: &impl Regress,
    x: impl Into<rp_learners::AnySamples<'a>>,
    y: &[f64],
    train: usize,
) -> f64 {
    let split = [Split::new(0..train, train..y.len()).unwrap()];
    RegressionEvaluation::run(learner, x, y, &split)
        .unwrap()
        .rmse()
}

#[test]
fn the_tuned_ridge_has_the_least_error_when_rows_really_are_left_out() {
    for (count, cols, intercept) in [
        (24, 60, true),
        (24, 23, true),
        (30, 8, true),
        (20, 30, false),
    ] {
        let (x, y) = linear(count, cols, 1);
        let y = Vec::from_iter(y.iter().map(|target| target - 10.0 * f64::from(!intercept)));
        let learner = LeastSquares::new().intercept(intercept);
        let model = learner.fit(&x, &y).unwrap();
        let ridge: f64 = setting(&model, "tuned ridge").parse().unwrap();
        let others = |row| (0..count).filter(move |&other| other != row);
        let splits = Vec::from_iter((0..count).map(|row| Split::new(others(row), [row]).unwrap()));
        let left_out = |ridge| {
            RegressionEvaluation::run(&learner.clone().ridge(ridge), &x, &y, &splits)
                .unwrap()
                .rmse()
        };
        // The ridge is printed to five digits.
        for other in [-2.0, -1.0, -0.5, 0.5, 1.0].map(|power| ridge * 10f64.powf(power)) {
            assert!(
                left_out(ridge) <= left_out(other) * (1.0 + 1e-4),
                "{count} × {cols}: {ridge} and {other}"
            );
        }
        let given = learner.ridge(ridge).fit(&x, &y).unwrap();
        assert_close(
            &model.predict(&x).unwrap(),
            &given.predict(&x).unwrap(),
            1e-4,
            "",
        );
    }
}

#[test]
fn least_squares_beats_the_mean_with_as_many_features_as_rows() {
    // The targets' deviation is √5 = 2.24.
    let (x, y) = linear(1050, 49, 2);
    assert!(rmse(&LeastSquares::new(), &x, &y, 50) < 2.0);
    assert!(rmse(&LeastSquares::new().averaged(48), &x, &y, 50) < 2.0);
    assert!(rmse(&LeastSquares::new().ridge(0.0), &x, &y, 50) > 4.0);

    let mut total =
        LeastSquaresAccumulator::new(Projection::new(Family::Gaussian, 49, 49, 0).unwrap())
            .unwrap();
    total
        .add(x.view().slice_rows(0..50).unwrap(), &y[..50])
        .unwrap();
    let predicted = total
        .fit(&LeastSquares::new())
        .unwrap()
        .predict(x.view().slice_rows(50..1050).unwrap())
        .unwrap();
    let split = [Split::new(0..50, 50..1050).unwrap()];
    let one_pass = RegressionEvaluation::from_predictions(&[predicted], &y, &split)
        .unwrap()
        .rmse();
    assert!(
        one_pass < 1.05 * rmse(&LeastSquares::new().compressive(49), &x, &y, 50),
        "{one_pass}"
    );
}

#[test]
fn with_ten_rows_a_feature_least_squares_is_plain() {
    let (x, y) = linear(50, 5, 3);
    let predicted = |learner: LeastSquares| learner.fit(&x, &y).unwrap().predict(&x).unwrap();
    assert_eq!(
        predicted(LeastSquares::new()),
        predicted(LeastSquares::new().ridge(0.0))
    );
}

#[test]
fn auto_takes_whichever_scaling_suits() {
    let fixed = |standardize| {
        Preprocessing::new()
            .standardize(standardize)
            .before(AutoRegressor::new())
    };
    // Standardising magnifies 300 quiet channels of noise; without it, 5 loud ones drown the signal.
    let (signal, y) = linear(560, 10, 4);
    for (cols, size, wrong) in [(310, 0.01, true), (110, 100.0, false)] {
        let x = map(&noise(560, cols, 5), |i, j, z| {
            if j < 10 {
                signal.row(i).unwrap()[j]
            } else {
                size * z
            }
        });
        let [auto, right, wrong] = [
            rmse(&AutoRegressor::new(), &x, &y, 100),
            rmse(&fixed(!wrong), &x, &y, 100),
            rmse(&fixed(wrong), &x, &y, 100),
        ];
        assert!(
            auto < 1.05 * right && auto < 0.9 * wrong,
            "{auto}, {right} and {wrong}"
        );
    }
}

#[test]
fn auto_is_no_worse_than_the_mean_on_noise_and_ignores_the_units() {
    let (x, y) = (noise(1040, 100, 6), noise(1040, 1, 7).into_vec());
    assert!(rmse(&AutoRegressor::new(), &x, &y, 40) < 1.12);

    let (x, y) = linear(30, 50, 8);
    let predicted =
        |x: &Matrix<f64>, y: &[f64]| AutoRegressor::new().fit(x, y).unwrap().predict(x).unwrap();
    for unit in [1e-200, 1e200] {
        let scaled = predicted(
            &map(&x, |_, _, z| z * unit),
            &Vec::from_iter(y.iter().map(|target| target / unit)),
        );
        assert_close(
            &Vec::from_iter(scaled.iter().map(|value| value * unit)),
            &predicted(&x, &y),
            1e-9,
            "",
        );
    }
    assert_eq!(predicted(&x, &[2.5; 30]), [2.5; 30]);
}

#[test]
fn past_two_thousand_rows_and_features_tuning_loses_little() {
    let (mut stream, weights) = (stream(9), noise(1, 2100, 10).into_vec());
    let entries = Vec::from_iter(
        (0..4000).map(|_| Vec::from_iter((0..30).map(|part| (70 * part + stream.below(70), 1.0)))),
    );
    let errors = noise(4000, 1, 11).into_vec();
    let y =
        Vec::from_iter(entries.iter().zip(errors).map(|(row, error)| {
            3.0 * error + row.iter().map(|entry| weights[entry.0]).sum::<f64>()
        }));
    let x = CsrMatrix::from_rows(entries, 2100).unwrap();
    // The weights have variance 1 and the noise 9, so the best ridge is 9. Plain least squares gives 8.
    let best = rmse(&LeastSquares::new().ridge(9.0), &x, &y, 2500);
    let untransformed = Preprocessing::new()
        .transforms([])
        .before(AutoRegressor::new());
    for tuned in [
        rmse(&LeastSquares::new(), &x, &y, 2500),
        rmse(&untransformed, &x, &y, 2500),
    ] {
        assert!(tuned < 1.03 * best, "{tuned} and {best}");
    }
}

#[test]
fn replicates_of_the_rows_do_not_turn_the_ridge_off() {
    let (x, y) = linear(1040, 39, 12);
    let once = rmse(&LeastSquares::new(), &x, &y, 40);
    for (copies, jitter) in [(2, 0.0), (3, 0.01), (3, 0.1)] {
        let source = |row: usize| {
            if row < 40 * copies {
                row % 40
            } else {
                row - 40 * (copies - 1)
            }
        };
        let count = 1000 + 40 * copies;
        let scans = map(&noise(count, 39, 13), |i, j, z| {
            x.row(source(i)).unwrap()[j] + jitter * z
        });
        let y = Vec::from_iter((0..count).map(|row| y[source(row)]));
        for error in [
            rmse(&LeastSquares::new(), &scans, &y, 40 * copies),
            rmse(&AutoRegressor::new(), &scans, &y, 40 * copies),
        ] {
            assert!(
                error < 1.1 * once,
                "{copies} copies, {jitter}: {error} and {once}"
            );
        }
    }
}

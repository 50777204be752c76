//! Probabilities and prediction intervals.

use rp_learners::*;

use crate::samples::*;

fn log_loss(chances: &Matrix<f64>, y: &[usize]) -> f64 {
    (0..y.len())
        .map(|row| -chances.row(row).unwrap()[y[row]].ln())
        .sum::<f64>()
        / y.len() as f64
}

#[test]
fn probabilities_approach_the_true_posterior() {
    for classes in [2, 3] {
        let ((x, y), (new, truth)) = (
            blobs([900, 6], classes, 0.8, 1),
            blobs([3000, 6], classes, 0.8, 2),
        );
        let model = Auto::new().fit(&x, &y).unwrap();
        let odds = |i: usize, class: usize| {
            (0.8 * new.row(i).unwrap()[class..]
                .iter()
                .step_by(classes)
                .sum::<f64>())
            .exp()
        };
        let bayes = Matrix::from_fn(3000, classes, |i, class| {
            odds(i, class) / (0..classes).map(|other| odds(i, other)).sum::<f64>()
        })
        .unwrap();
        let chances = model.probabilities(&new).unwrap();
        // Fitting p numbers to N rows costs about p/2N, which is 0.008 here.
        assert!(
            log_loss(&chances, &truth) < log_loss(&bayes, &truth) + 0.025,
            "{classes}"
        );
        for (row, class) in chances
            .as_slice()
            .chunks(classes)
            .zip(model.predict(&new).unwrap())
        {
            assert!(
                (row.iter().sum::<f64>() - 1.0).abs() < 1e-14
                    && row.iter().all(|&chance| chance <= row[class])
            );
        }
        let loaded = ModelFile::from_bytes(&ModelFile::new(model).to_bytes().unwrap()).unwrap();
        assert_eq!(
            loaded.model.assess(&new).unwrap().probabilities().unwrap(),
            chances
        );
    }
}

#[test]
fn noise_gives_doubt_and_a_few_perfect_rows_no_certainty() {
    // Were feature weights shared between the folds, it would be sure of itself, and lose far more.
    let loss = |seed| {
        let model = Auto::new()
            .fit(&noise(40, 1000, seed), &in_turn(40, 2))
            .unwrap();
        log_loss(
            &model.probabilities(&noise(200, 1000, 99)).unwrap(),
            &in_turn(200, 2),
        )
    };
    let mean = (0..12).map(loss).sum::<f64>() / 12.0;
    assert!(mean < 2.0_f64.ln() + 0.1, "{mean}");

    let ((x, y), (new, truth)) = (blobs([18, 10], 2, 30.0, 1), blobs([100, 10], 2, 30.0, 2));
    let chances = Auto::new()
        .fit(&x, &y)
        .unwrap()
        .probabilities(&new)
        .unwrap();
    // The rule of succession gives 19/20.
    assert!((log_loss(&chances, &truth) + 0.95_f64.ln()).abs() < 0.02);
}

#[test]
fn intervals_cover_at_their_stated_rate() {
    const SAMPLES: u64 = 60;
    for (patients, copies, cols, power) in [
        (39, 1, 5, 1),
        (39, 1, 100, 3),
        (19, 3, 60, 1),
        (39, 1, 38, 1),
    ] {
        let draw = |patients, copies, seed| {
            let (x, own) = (
                replicates([patients, cols], copies, 0.05, seed),
                noise(patients, 1, seed + 500).into_vec(),
            );
            let y = Vec::from_iter((0..x.rows()).map(|row| {
                x.row(row).unwrap()[..3].iter().sum::<f64>() + own[row / copies].powi(power)
            }));
            (x, y)
        };
        let covered = |seed| {
            let ((x, y), (new, truth)) = (draw(patients, copies, seed), draw(200, 1, seed + 100));
            let intervals = AutoRegressor::new()
                .fit(&x, &y)
                .unwrap()
                .intervals(&new, 0.8)
                .unwrap();
            intervals
                .iter()
                .zip(&truth)
                .filter(|([low, high], y)| (low..=high).contains(y))
                .count() as f64
                / 200.0
        };
        let mean = (0..SAMPLES).map(covered).sum::<f64>() / SAMPLES as f64;
        // One sample's coverage has a deviation of at most 0.09, so this is over three standard errors.
        assert!(
            (mean - 0.8).abs() < 0.04,
            "{patients} × {copies} × {cols}: {mean}"
        );
    }
}

#[test]
fn intervals_cover_with_as_many_rows_as_features_and_little_noise() {
    const SAMPLES: u64 = 300;
    let draw = |rows, seed| {
        let (x, own) = (noise(rows, 38, seed), noise(rows, 1, seed + 1000));
        let target = |row| x.row(row).unwrap().iter().sum::<f64>() + 0.3 * own.as_slice()[row];
        (Vec::from_iter((0..rows).map(target)), x)
    };
    let covered = |seed| {
        let ((y, x), (truth, new)) = (draw(40, seed), draw(50, seed + 2000));
        let intervals = AutoRegressor::new()
            .fit(&x, &y)
            .unwrap()
            .intervals(&new, 0.9)
            .unwrap();
        let hits = intervals
            .iter()
            .zip(&truth)
            .filter(|([low, high], y)| (low..=high).contains(y));
        hits.count() as f64 / 50.0
    };
    // The residuals alone cover 83%. The standard error is under a point.
    let mean = (0..SAMPLES).map(covered).sum::<f64>() / SAMPLES as f64;
    assert!((0.88..0.96).contains(&mean), "{mean}");
}

#[test]
fn a_model_that_has_none_says_so() {
    let (x, y) = blobs([19, 4], 2, 2.0, 1);
    let targets = noise(19, 1, 2).into_vec();
    assert_refused(
        Svm::new().fit(&x, &y).unwrap().probabilities(&x),
        "no probabilities: its learner is svm",
    );
    assert_refused(
        LeastSquares::new()
            .fit(&x, &targets)
            .unwrap()
            .intervals(&x, 0.9),
        "no intervals",
    );
    assert_refused(
        Auto::new().fit(&x, &y).unwrap().half_width(0.9),
        "have probabilities",
    );
    let model = AutoRegressor::new().fit(&x, &targets).unwrap();
    assert!(model.half_width(0.95).unwrap() > model.half_width(0.9).unwrap());
    assert_refused(
        model.half_width(0.951),
        "19 held-out rows support a coverage of at most 0.95",
    );
    assert_refused(model.half_width(f64::NAN), "(0, 1)");
    let loaded = ModelFile::from_bytes(&ModelFile::new(model.clone()).to_bytes().unwrap()).unwrap();
    assert_eq!(
        loaded.model.half_width(0.9).unwrap(),
        model.half_width(0.9).unwrap()
    );
}

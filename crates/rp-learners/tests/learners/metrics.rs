//! What a comparison reports beside the error. The Python tests check the same against scikit-learn.

use rp_learners::*;

use crate::samples::*;

fn error(outcome: &Outcome) -> f64 {
    match outcome.error {
        TestError::Classes { error, .. } => error,
        TestError::Values { rmse, .. } => rmse,
    }
}

#[test]
fn the_metrics_follow_from_the_predictions() {
    let (x, y) = blobs([45, 9], 3, 1.0, 1);
    let names = Vec::from_iter(y.iter().map(|&class| ["10", "9", "2"][class]));
    let learners: [Box<dyn Classify>; 2] =
        [Box::new(Fld::new()), Box::new(Knn::new().neighbors(3))];
    let found = Evaluate::new()
        .folds(3)
        .classifiers(&learners, &x, &names, |_| ())
        .unwrap();
    assert_eq!(found.classes.as_deref().unwrap(), ["2", "9", "10"]);
    for outcome in &found.results {
        let OutOfFold {
            rows,
            splits,
            classes,
            scores,
            ..
        } = &outcome.predictions;
        assert_eq!(*rows, Vec::from_iter(0..45));
        let count = |class, predicted| {
            (0..45)
                .filter(|&row| 2 - y[row] == class && classes[row] == predicted)
                .count()
        };
        assert_eq!(
            outcome.confusion,
            Some(
                (0..3)
                    .map(|class| (0..3).map(|other| count(class, other)).collect())
                    .collect()
            )
        );
        assert_eq!(
            outcome.recall.as_ref().unwrap()["10"],
            count(2, 2) as f64 / 15.0
        );
        // Each fold has 5 × 10 pairs of a class and another. Neighbours' votes tie often.
        let pairs = (0..45 * 45)
            .map(|pair| (pair / 45, pair % 45))
            .filter(|&(a, b)| splits[a] == splits[b] && y[a] != y[b]);
        let lead = |(a, b): (usize, usize)| {
            [a, b].map(|row| scores.as_ref().unwrap().row(row).unwrap()[2 - y[a]])
        };
        let auc = pairs
            .map(lead)
            .map(|[a, b]| f64::from(a > b) + f64::from(a == b) / 2.0)
            .sum::<f64>()
            / 450.0;
        assert!(
            (outcome.auc.unwrap() - auc).abs() < 1e-12,
            "{}",
            outcome.learner
        );
        let area: f64 = outcome
            .roc
            .windows(2)
            .map(|ends| (ends[1].0 - ends[0].0) * (ends[0].1 + ends[1].1) / 2.0)
            .sum();
        assert!((area - auc).abs() < 1.0 / 200.0);
        assert_eq!(outcome.top_features.is_some(), outcome.learner == "fld");
    }
    let one_out = Evaluate::new()
        .folds(45)
        .classifiers(&[Fld::new()], &x, &y, |_| ())
        .unwrap();
    assert!(one_out.results[0].auc > Some(0.7) && one_out.results[1].auc == Some(0.5));
}

#[test]
fn no_mistake_still_leaves_an_interval_and_an_honest_p_value() {
    let (x, y) = blobs([20, 4], 2, 20.0, 1);
    let found = Evaluate::new()
        .folds(5)
        .classifiers(&[Fld::new()], &x, &y, |_| ())
        .unwrap();
    let [low, high] = found.results[0].interval;
    assert!(low == 0.0 && (high - (1.0 - 0.025_f64.powf(1.0 / 20.0))).abs() < 1e-12);
    // R's binom.test(10, 20).
    assert_close(
        &found.results[1].interval,
        &[0.271_957_8, 0.728_042_2],
        1e-6,
        "the baseline",
    );
    // Every fold has the same gain, so ten rows are won and none is lost.
    assert!((found.results[1].p_value.unwrap() - 2.0 / 1024.0).abs() < 1e-12);

    let splits = Splits::folds(3).unstratified(9).unwrap();
    let [first, second] = [[0.5, 0.7, 0.3], [0.4, 0.6, 0.2]]
        .map(|values| Measurements::new(values.into(), &splits).unwrap());
    let gaps = first.minus(&second).unwrap();
    assert_eq!((gaps.std_error(), gaps.t_test()), (Some(0.0), None));
}

#[test]
fn a_constant_has_no_spread_in_its_balanced_error() {
    let y = Vec::from_iter((0..40).map(|row| row < 3));
    let found = Evaluate::new()
        .classifiers(&[Fld::new()], &noise(40, 5, 1), &y, |_| ())
        .unwrap();
    let TestError::Classes {
        balanced_error,
        balanced_std_error,
        ..
    } = found.results[1].error
    else {
        unreachable!()
    };
    assert_eq!((balanced_error, balanced_std_error), (0.5, Some(0.0)));
}

#[test]
fn the_intervals_cover_the_true_error() {
    const SAMPLES: u64 = 200;
    let classes = |rows, seed| blobs([rows, 6], 2, 1.0, seed);
    let values = |rows, seed| {
        let all = noise(rows, 4, seed);
        (
            Matrix::from_fn(rows, 3, |i, j| all.row(i).unwrap()[j]).unwrap(),
            Vec::from_iter(all.as_slice().chunks(4).map(|row| row.iter().sum::<f64>())),
        )
    };
    let (new, truth) = (classes(4000, 0), values(4000, 0));
    let mut covered = [0; 2];
    for seed in 1..=SAMPLES {
        let ((x, y), plan) = (classes(40, seed), Evaluate::new().folds(10));
        let predicted = Fld::new().fit(&x, &y).unwrap().predict(&new.0).unwrap();
        let risk = predicted.iter().zip(&new.1).filter(|(a, b)| a != b).count() as f64 / 4000.0;
        let [low, high] = plan
            .classifiers(&[Fld::new()], &x, &y, |_| ())
            .unwrap()
            .results[0]
            .interval;
        covered[0] += u64::from((low..=high).contains(&risk));

        let (x, y) = values(40, seed);
        let predicted = LeastSquares::new()
            .fit(&x, &y)
            .unwrap()
            .predict(&truth.0)
            .unwrap();
        let rmse = (predicted
            .iter()
            .zip(&truth.1)
            .map(|(a, b)| (a - b).powi(2))
            .sum::<f64>()
            / 4000.0)
            .sqrt();
        let [low, high] = plan
            .regressors(&[LeastSquares::new()], &x, &y, |_| ())
            .unwrap()
            .results[0]
            .interval;
        covered[1] += u64::from((low..=high).contains(&rmse));
        assert!(high < 2.5 * low);
    }
    // 190 is expected, with a standard deviation of 3.1.
    assert!(covered.iter().all(|&count| count >= 180), "{covered:?}");
}

#[test]
fn groups_of_unequal_size_count_as_fewer() {
    // Two groups of 45 rows and ten of one count as 100²/(2 · 45² + 10) = 2.46, so as two.
    let ids = Vec::from_iter((0..100_usize).map(|row| if row < 90 { row % 2 } else { row }));
    let (x, y) = blobs([100, 4], 2, 20.0, 1);
    let plan = Evaluate::new().folds(4).groups(Groups::new(&ids));
    let found = plan.classifiers(&[Fld::new()], &x, &y, |_| ()).unwrap();
    assert_close(
        &found.results[0].interval,
        &[0.0, 1.0 - 0.025_f64.sqrt()],
        1e-9,
        "no error in two",
    );
}

#[test]
fn the_interval_of_an_rmse_allows_for_long_tails() {
    const SAMPLES: u64 = 1000;
    let is_above = |&seed: &u64| {
        // Laplace's distribution, with a variance of 2.
        let z = noise(60, 4, seed);
        let y = Vec::from_iter(z.as_slice().chunks(4).map(|z| z[0] * z[1] + z[2] * z[3]));
        let found =
            Evaluate::new()
                .folds(10)
                .regressors(&[MeanTarget], &noise(60, 1, 0), &y, |_| ());
        (2.0 + 2.0 / 54.0_f64).sqrt() > found.unwrap().results[0].interval[1]
    };
    // Student's end alone is passed in 7.5% of samples, and this one in 3.5%. The standard error is 0.6.
    let above = (1..=SAMPLES).filter(is_above).count();
    assert!((15..55).contains(&above), "{above}");
}

#[test]
fn r_squared_is_that_of_the_predictions() {
    let x = noise(30, 3, 1);
    let y = Vec::from_iter((0..30).map(|row| 1e6 + x.row(row).unwrap()[0] + (row as f64).sin()));
    let found = Evaluate::new()
        .folds(5)
        .regressors(&[LeastSquares::new()], &x, &y, |_| ())
        .unwrap();
    let mean = y.iter().sum::<f64>() / 30.0;
    let variance = y.iter().map(|target| (target - mean).powi(2)).sum::<f64>() / 30.0;
    assert!(
        (found.results[0].r_squared.unwrap() - (1.0 - error(&found.results[0]).powi(2) / variance))
            .abs()
            < 1e-9
    );
    assert!(found.results[1].r_squared < Some(0.0) && found.results[0].auc.is_none());
    let flat = Evaluate::new()
        .regressors(&[LeastSquares::new()], &x, &[0.1; 30], |_| ())
        .unwrap();
    assert_eq!(
        (flat.results[0].r_squared, flat.results[0].interval),
        (None, [0.0; 2])
    );
}

#[test]
fn permutations_give_a_p_value_that_holds_its_level() {
    let p = |x: &Matrix<f64>, y: &[usize], groups: &[usize]| {
        let plan = Evaluate::new()
            .folds(4)
            .permutations(19)
            .groups(Groups::new(groups));
        let found = plan.classifiers(&[Knn::new()], x, y, |_| ()).unwrap();
        assert_eq!(found.results[1].permutation_p, None);
        found.results[0].permutation_p.unwrap()
    };
    let (apart, ids) = (
        Vec::from_iter(0..48),
        Vec::from_iter((0..48).map(|row| row / 4)),
    );
    let (x, y) = blobs([48, 6], 2, 3.0, 1);
    // Each patient has both labels, so they move within patients.
    assert_eq!((p(&x, &y, &apart), p(&x, &y, &ids)), (0.05, 0.05));
    // Were labels to move between a patient's rows, a lucky sample would look significant.
    let by_patient = Vec::from_iter(ids.iter().map(|id| id % 2));
    let small = (0..100)
        .filter(|&seed| p(&replicates([12, 6], 4, 0.1, seed), &by_patient, &ids) <= 0.05)
        .count();
    // At most 5 are expected, with a standard deviation of 2.2.
    assert!(small <= 11, "{small}");
    assert_refused(
        Evaluate::new()
            .permutations(1 << 40)
            .classifiers(&[Knn::new()], &x, &y, |_| ()),
        "permutations",
    );
}

#[test]
fn top_features_count_the_splits_whose_models_rank_them() {
    let y = in_turn(40, 2);
    let x = map(&noise(40, 300, 1), |i, j, z| {
        (z + if j < 3 { 3.0 * y[i] as f64 } else { 0.0 }) * (1 + j % 4) as f64
    });
    let learner = Fld::new().covariance(Covariance::Diagonal);
    let found = Evaluate::new()
        .folds(5)
        .classifiers(&[&learner], &x, &y, |_| ())
        .unwrap();
    let mut counts = [0.0; 300];
    for fold in Splits::folds(5).stratified(&y).unwrap() {
        let model = learner
            .fit(&pick_rows(&x, fold.train()), &pick(&y, fold.train()))
            .unwrap();
        model.ranking().unwrap().unwrap().features[..20]
            .iter()
            .for_each(|top| counts[top.feature] += 1.0);
    }
    let top = found.results[0].top_features.as_ref().unwrap();
    assert!(top.len() == 20 && top[..3].iter().all(|top| top.index < 3));
    assert!(top.iter().all(|top| top.share == counts[top.index] / 5.0) && top[19].share < 1.0);
}

//! Where the discriminants part classes of unequal size.

use rp_learners::{
    Classify, Combine, Covariance, Ensemble, Evaluation, Family, Fld, FldAccumulator, Matrix,
    Projection, Split,
};

use crate::auto::evaluate;
use crate::samples::{blobs, map, noise};

/// Every `period`th row is of the small class, whose mean is `distance` away.
fn uneven(
    rows: usize,
    cols: usize,
    period: usize,
    distance: f64,
    seed: u64,
) -> (Matrix<f64>, Vec<usize>) {
    let y = Vec::from_iter((0..rows).map(|row| usize::from(row % period == 0)));
    let step = distance / (cols as f64).sqrt();
    (
        map(&noise(rows, cols, seed), |i, _, z| z + step * y[i] as f64),
        y,
    )
}

fn discriminants(balanced: bool, midpoint: bool) -> Vec<Box<dyn Classify>> {
    let ensemble = Ensemble::new().balanced(balanced).midpoint(midpoint);
    let fld = Fld::new().balanced(balanced).midpoint(midpoint);
    vec![
        Box::new(ensemble.clone()),
        Box::new(fld.clone()),
        Box::new(fld.clone().covariance(Covariance::Ridge(50.0))),
        Box::new(fld.covariance(Covariance::Diagonal)),
    ]
}

#[test]
fn on_wide_data_the_bias_of_the_midpoint_is_removed() {
    // Theory gives the midpoint an error of 0.23, and the best threshold 0.10. The mean of five
    // samples has a deviation of about 0.007; the diagonal's variances add noise worth 0.02.
    let samples = Vec::from_iter((0..5).map(|seed| uneven(660, 2000, 3, 6.0, seed)));
    let error = |learner: &dyn Classify| {
        samples
            .iter()
            .map(|(x, y)| evaluate(&learner, x, y, 60).error().mean())
            .sum::<f64>()
            / 5.0
    };
    for learner in discriminants(false, false)
        .iter()
        .chain(&discriminants(true, false))
    {
        assert!(error(learner) < 0.13, "{learner:?}: {}", error(learner));
    }
    for learner in &discriminants(false, true) {
        assert!(error(learner) > 0.19, "{learner:?}: {}", error(learner));
    }
}

#[test]
fn finite_ensembles_and_votes_lose_that_bias_too() {
    let (x, y) = uneven(960, 600, 3, 5.0, 5);
    for combine in [Combine::Average, Combine::Vote] {
        let ensemble = Ensemble::new()
            .members(1001)
            .combine(combine)
            .balanced(true);
        let [moved, midway] = [false, true].map(|midpoint| {
            evaluate(&ensemble.clone().midpoint(midpoint), &x, &y, 60)
                .balanced_error()
                .mean()
        });
        assert!(moved < 0.8 * midway, "{combine}: {moved} and {midway}");
    }
}

#[test]
fn a_rare_class_gets_the_least_error_or_the_least_balanced_error() {
    // With means 2 apart and a class of 5%, the least error is 0.040 and the least balanced error
    // 0.159. The 500 rare test rows measure the latter to 0.009.
    for (train, cols) in [(2000, 5), (400, 50)] {
        let (x, y) = uneven(train + 10_000, cols, 20, 2.0, 6);
        let slack = if cols > 5 { 0.11 } else { 0.025 };
        for (plain, balanced) in discriminants(false, false)
            .iter()
            .zip(discriminants(true, false))
        {
            let error = evaluate(plain, &x, &y, train).error().mean();
            assert!(error < 0.04 + slack / 5.0, "{plain:?}: {error}");
            let error = evaluate(&balanced, &x, &y, train).balanced_error().mean();
            assert!(error < 0.159 + slack, "{balanced:?}: {error}");
        }
    }
}

#[test]
fn with_equal_classes_every_aim_gives_the_midpoint() {
    for classes in [2, 3] {
        let (x, y) = blobs([30, 50], classes, 0.5, 7);
        let scores = |balanced, midpoint| {
            Vec::from_iter(
                discriminants(balanced, midpoint)
                    .iter()
                    .map(|learner| learner.fit(&x, &y).unwrap().scores(&x).unwrap()),
            )
        };
        assert_eq!(scores(false, false), scores(false, true));
        assert_eq!(scores(true, false), scores(false, true));
    }
}

#[test]
fn one_pass_tunes_and_corrects_as_well_as_holding_rows_out() {
    let (x, y) = uneven(3090, 400, 6, 5.0, 8);
    let projection = Projection::new(Family::Gaussian, 400, 400, 0).unwrap();
    let (z, split) = (
        projection.apply(&x).unwrap(),
        [Split::new(0..90, 90..3090).unwrap()],
    );
    let mut total = FldAccumulator::new(projection, 2).unwrap();
    total
        .add(x.view().slice_rows(0..90).unwrap(), &y[..90])
        .unwrap();
    let error = |fld: &Fld| {
        let predicted = total
            .fit(fld)
            .unwrap()
            .predict(x.view().slice_rows(90..3090).unwrap())
            .unwrap();
        Evaluation::from_predictions(&[predicted], &y, &split)
            .unwrap()
            .balanced_error()
            .mean()
    };
    let balanced = Fld::new().balanced(true);
    let held_out = evaluate(&balanced, &z, &y, 90).balanced_error().mean();
    assert!(
        error(&balanced) < held_out + 0.01,
        "{} and {held_out}",
        error(&balanced)
    );
    assert!(error(&balanced) < error(&Fld::new().midpoint(true)) - 0.01);
}

#[test]
fn the_default_discriminant_survives_as_many_features_as_rows() {
    let (x, y) = blobs([2060, 58], 2, 0.5, 9);
    let error = |covariance| {
        evaluate(&Fld::new().covariance(covariance), &x, &y, 60)
            .error()
            .mean()
    };
    // The means are 3.8 apart, so the nearest mean errs on 0.045.
    assert!(error(Covariance::Auto) < 0.08 && error(Covariance::PseudoInverse) > 0.2);
}

#[test]
fn a_class_of_two_rows_neither_swallows_the_others_nor_is_lost() {
    let sizes = [30, 15, 8, 4, 2];
    let seen = (0..5).flat_map(|class| vec![class; sizes[class]]);
    let y = Vec::from_iter(seen.chain((0..500).map(|row| row % 5)));
    let error = |learner: &dyn Fn() -> Box<dyn Classify>| {
        let sample = |seed| {
            let means = noise(5, 500, 100 + seed);
            let x = map(&noise(y.len(), 500, seed), |i, j, z| {
                z + 0.22 * means.row(y[i]).unwrap()[j]
            });
            evaluate(&learner(), &x, &y, 59).balanced_error().mean()
        };
        (0..6).map(sample).sum::<f64>() / 6.0
    };
    // With the true bias removed it is about 0.2. The midpoint loses both small classes: 0.5.
    assert!(error(&|| Box::new(Ensemble::new().balanced(true))) < 0.3);
    assert!(error(&|| Box::new(Fld::new().balanced(true))) < 0.3);
    assert!(error(&|| Box::new(rp_learners::Auto::new().balanced(true))) < 0.35);
}

#[test]
fn one_pass_has_no_peak_where_k_meets_the_rank() {
    for seed in 0..12 {
        let (x, y) = blobs([400, 300], 5, 1.2, seed);
        for k in [94, 95] {
            let mut total =
                FldAccumulator::new(Projection::new(Family::Gaussian, k, 300, seed).unwrap(), 5)
                    .unwrap();
            total
                .add(x.view().slice_rows(0..100).unwrap(), &y[..100])
                .unwrap();
            let predicted = total.fit(&Fld::new()).unwrap().predict(&x).unwrap();
            let wrong = predicted
                .iter()
                .zip(&y)
                .filter(|pair| pair.0 != pair.1)
                .count();
            assert!(wrong < 30, "seed {seed}, k = {k}: {wrong}");
        }
    }
}

#[test]
fn with_constant_features_the_larger_class_is_predicted() {
    let (x, y) = (
        Matrix::from_fn(30, 3, |_, _| 2.0).unwrap(),
        Vec::from_iter((0..30).map(|row| row < 5)),
    );
    for learner in discriminants(false, false) {
        assert_eq!(
            learner.fit(&x, &y).unwrap().predict(&x).unwrap(),
            [false; 30]
        );
    }
}

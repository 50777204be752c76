//! The diagnosis, against evaluations that are made without it.

use rp_data::catalogue;
use rp_learners::diagnose::Diagnose;
use rp_learners::{
    Covariance, Evaluate, Evaluation, Fld, Learner, Preprocessing, Splits, TestError,
};

use crate::samples::blobs;

fn ridge(seed: u64) -> Fld {
    Fld::new().covariance(Covariance::TunedRidge).seed(seed)
}

fn standardizing(seed: u64) -> Diagnose {
    Diagnose::new()
        .preprocessing(Preprocessing::new().standardize(true))
        .seed(seed)
}

/// The curve comes from a factor of the Gram matrix, and must have the law of true projections.
#[test]
fn the_curve_agrees_with_projections_of_the_rows_themselves() {
    let (x, y) = blobs([40, 400], 2, 0.5, 1);
    let diagnosis = standardizing(0).classes(&ridge(0), &x, &y, |_| ()).unwrap();
    let learning = diagnosis.learning.unwrap();
    for at in learning.by_k.iter().filter(|at| [4, 32].contains(&at.k)) {
        let error = |seed| {
            let splits = Splits::folds(5).seed(seed).stratified(&y).unwrap();
            let learner = ridge(0).compressive(at.k).seed(seed).standardized();
            Evaluation::run(&learner, &x, &y, &splits)
                .unwrap()
                .error()
                .mean()
        };
        let direct = (100..140).map(error).sum::<f64>() / 40.0;
        // At least 200 test rows give the curve a deviation of at most 0.035.
        assert!(
            (at.estimate.loss - direct).abs() < 0.1,
            "k = {}: {at:?}, {direct}",
            at.k
        );
    }

    let learner = diagnosis.preprocessing.before(ridge(0));
    let comparison = Evaluate::new()
        .classifiers(&[learner], &x, &y, |_| ())
        .unwrap();
    let TestError::Classes { error, .. } = comparison.results[0].error else {
        panic!("these are classes");
    };
    assert_eq!(error, learning.expected.unwrap().loss);
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn real_data_colon_gets_a_k_that_is_steady_across_seeds() {
    let cache = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.cache/data");
    let colon = catalogue::entry("colon").unwrap().load(cache).unwrap();
    let labels = colon.labels().unwrap().texts();
    let k = |seed| {
        standardizing(seed)
            .classes(&ridge(seed), &colon, labels, |_| ())
            .unwrap()
            .k
    };
    let mut ks = Vec::from_iter((0..10).map(k));
    ks.sort_unstable();
    assert!(ks.windows(9).any(|nine| nine[8] <= 2 * nine[0]), "{ks:?}");
}

//! Standardisation, and its place in a model.

use rp_learners::{
    Audit, Classify, Ensemble, Evaluation, Family, Fld, Learner, Matrix, Projection, Scaler, Split,
};

use crate::samples::{assert_close, assert_refused, blobs, map, noise, untidy_csr};

#[test]
fn constant_columns_become_zero_and_tiny_ones_do_not() {
    let sign = |row: usize| [1.0, -1.0, 0.0][row % 3];
    let sizes = [1e-20, 1e-200, 1e200];
    let x = Matrix::from_fn(777, 6, |row, col| match col {
        0 => 0.1,
        1 => 0.0,
        2 => 1e9 + sign(row),
        _ => sign(row) * sizes[col - 3],
    })
    .unwrap();
    let expected = map(&x, |row, col, _| {
        if col < 2 {
            0.0
        } else {
            sign(row) * 1.5f64.sqrt()
        }
    });
    for scaler in [
        Scaler::fit(&x).unwrap(),
        Scaler::fit(&untidy_csr(&x)).unwrap(),
    ] {
        assert_eq!(
            (&scaler.means()[..2], &scaler.factors()[..2]),
            (&[0.1, 0.0][..], &[0.0; 2][..])
        );
        assert_close(
            scaler.transform(&x).unwrap().as_slice(),
            expected.as_slice(),
            1e-12,
            "",
        );
        assert_refused(scaler.transform(&noise(2, 5, 0)), "expected 6 features");
    }
}

#[test]
fn a_pipeline_equals_its_steps_done_by_hand() {
    let (x, y) = blobs([30, 40], 3, 1.0, 1);
    let (x, queries) = (
        map(&x, |_, j, z| (z + 3.0) * (j + 1) as f64),
        noise(5, 40, 2),
    );
    let scaler = Scaler::fit(&x).unwrap();
    let projection = Projection::new(Family::Achlioptas, 6, 40, 7).unwrap();
    let prepare = |x: &Matrix<f64>| projection.apply(&scaler.transform(x).unwrap()).unwrap();
    let by_hand = Fld::new()
        .fit(&prepare(&x), &y)
        .unwrap()
        .scores(&prepare(&queries))
        .unwrap();

    let learner = Fld::new()
        .compressive(6)
        .family(Family::Achlioptas)
        .seed(7)
        .standardized();
    let model = learner.fit(&x, &y).unwrap();
    assert_close(
        model.scores(&queries).unwrap().as_slice(),
        by_hand.as_slice(),
        1e-10,
        "",
    );
    assert_eq!(
        (model.scaler(), model.projection()),
        (Some(&scaler), Some(projection))
    );
    assert_eq!(model.report().k, Some(6));
    for k in [0, 10_000_000] {
        assert_refused(
            Fld::new().compressive(k).fit(&x, &y),
            "k must be between 1 and 65536",
        );
    }
}

#[test]
fn a_large_mean_in_sparse_input_costs_little_accuracy() {
    let (x, y) = blobs([16, 30], 2, 1.0, 3);
    let x = map(&x, |_, j, z| if j == 0 { z + 1e8 } else { z.max(0.0) });
    let learner = Ensemble::new().standardized();
    let dense = learner.fit(&x, &y).unwrap().scores(&x).unwrap();
    let sparse = learner
        .fit(&untidy_csr(&x), &y)
        .unwrap()
        .scores(&x)
        .unwrap();
    assert_close(sparse.as_slice(), dense.as_slice(), 1e-6, "");
}

#[test]
fn an_evaluation_learns_the_scaling_from_training_rows_alone() {
    // Had the last row been measured, it would have squashed the one informative feature.
    let (x, y) = blobs([61, 40], 2, 0.0, 4);
    let x = map(&x, |i, j, z| match (i, j) {
        (60, 0) => -1e9,
        (_, 0) => z + 40.0 * y[i] as f64,
        _ => z,
    });
    let split = [Split::new(0..30, 30..61).unwrap()];
    let evaluation = Evaluation::run(&Ensemble::new().standardized(), &x, &y, &split).unwrap();
    let train = x.view().slice_rows(0..30).unwrap();
    let model = Ensemble::new().standardized().fit(train, &y[..30]).unwrap();
    let predicted = model.predict(x.view().slice_rows(30..61).unwrap()).unwrap();
    assert_eq!(
        evaluation.error(),
        Evaluation::from_predictions(&[predicted], &y, &split)
            .unwrap()
            .error()
    );
    assert!(evaluation.error().mean() < 0.3);
}

#[test]
fn rows_too_long_for_margins_still_have_their_errors_counted() {
    let (x, y) = blobs([20, 3], 2, 9.0, 5);
    let x = map(&x, |_, _, z| z * 1e200);
    let model = Fld::new().standardized().fit(&x, &y).unwrap();
    let audit = Audit::training(&model, &x, &y).unwrap();
    assert_eq!(audit.errors(), 0);
    assert_refused(audit.margins(), "too large");
}

#[test]
fn a_single_precision_feature_that_varies_in_its_last_few_places_is_kept() {
    let y = crate::samples::in_turn(40, 2);
    let x = Matrix::from_fn(40, 1, |i, _| 5e6_f32 + 4.0 * y[i] as f32).unwrap();
    let model = Ensemble::new().standardized().fit(&x, &y).unwrap();
    assert_eq!(model.predict(&x).unwrap(), y);
}

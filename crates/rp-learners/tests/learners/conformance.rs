//! What every learner must do.

use rp_learners::{
    AnySamples, Classify, DenseView, Error, Evaluation, Matrix, Model, ModelFile, Predictor,
    Regress, RegressionEvaluation, Splits,
};

use crate::kinds::{classifiers, regressors};
use crate::samples::{assert_close, assert_refused, blobs, in_turn, map, noise, untidy_csr};

type Fit = Box<dyn Fn(AnySamples<'_>, &[usize]) -> Result<Predictor, Error> + Sync>;

/// Classifiers and regressors alike. A regressor takes the class numbers as its targets.
fn learners() -> Vec<(&'static str, f64, Fit)> {
    let mut all = Vec::<(_, _, Fit)>::new();
    for kind in classifiers() {
        let fit: Fit = Box::new(move |x, y| kind.learner.fit(x, y).map(Predictor::from));
        all.push((kind.name, kind.tolerance, fit));
    }
    for kind in regressors() {
        let fit: Fit = Box::new(move |x, y| {
            let targets: Vec<f64> = y.iter().map(|&id| id as f64).collect();
            kind.learner.fit(x, &targets).map(Predictor::from)
        });
        all.push((kind.name, kind.tolerance, fit));
    }
    all
}

/// Wide and tall, with two classes and three. A quarter of the entries are 0, and all fit an `f32`.
fn problems() -> Vec<(Matrix<f64>, Vec<usize>)> {
    let problem = |(shape, classes)| {
        let (x, y) = blobs(shape, classes, 8.0, 1);
        (
            map(&x, |_, _, z| {
                if z.abs() < 0.5 {
                    0.0
                } else {
                    f64::from(z as f32)
                }
            }),
            y,
        )
    };
    [([20, 45], 2), ([27, 45], 3), ([50, 8], 2), ([51, 9], 3)]
        .map(problem)
        .into()
}

fn scores<'a>(model: &Model, x: impl Into<AnySamples<'a>>) -> Vec<f64> {
    model.scores(x).unwrap().into_vec()
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let (x, y) = blobs([20, 10], 2, 3.0, 2);
    let spoilt = |bad| map(&x, |i, j, z| if (i, j) == (3, 7) { bad } else { z });
    let empty = |rows, cols| Matrix::<f64>::zeros(rows, cols).unwrap();
    for (_, _, fit) in learners() {
        let model = fit((&x).into(), &y).unwrap();
        for bad in [spoilt(f64::NAN), spoilt(f64::INFINITY)] {
            assert_refused(fit((&bad).into(), &y), "row 3, column 7");
            assert_refused(fit((&untidy_csr(&bad)).into(), &y), "row 3, column 7");
            assert_refused(model.scores(&bad), "row 3, column 7");
        }
        assert_refused(fit((&empty(0, 10)).into(), &[]), "no rows");
        assert_refused(fit((&empty(20, 0)).into(), &y), "no features");
        assert_refused(fit((&x).into(), &y[1..]), "19 labels for 20 rows");
        assert_refused(model.scores(&empty(0, 10)), "no rows");
        assert_refused(model.scores(&empty(2, 9)), "expected 10 features");
    }
    for kind in classifiers() {
        assert_refused(kind.learner.fit(&x, &["same"; 20]), "one class");
    }
    for kind in regressors() {
        assert_refused(kind.learner.fit(&x, &[f64::NAN; 20]), "NaN at row 0");
    }
}

#[test]
fn degenerate_input_gives_finite_scores_or_an_error() {
    let x = noise(12, 6, 3);
    let inputs = [
        (map(&x, |_, _, _| 0.0), in_turn(12, 2)),
        (map(&x, |_, _, _| 0.1), in_turn(12, 3)),
        (map(&x, |i, _, _| (i / 2) as f64), in_turn(12, 2)),
        (noise(2, 6, 4), in_turn(2, 2)),
        (noise(12, 1, 5), in_turn(12, 2)),
        (x.clone(), in_turn(12, 12)),
        (
            x.clone(),
            (0..12).map(|row| usize::from(row == 5)).collect(),
        ),
    ];
    let extremes = [1e-300, 1e-160, 1e160, 1e300].map(|scale| map(&x, |_, _, z| z * scale));
    for (name, _, fit) in learners() {
        for (case, (x, y)) in inputs.iter().enumerate() {
            match fit(x.into(), y) {
                Ok(model) => assert!(scores(&model, x).iter().all(|s| s.is_finite()), "{name}"),
                // A k or a count of neighbours may be more than such a sample allows.
                Err(Error::Core(rp_core::Error::Size { .. }) | Error::Size { .. }) => {}
                Err(error) => panic!("{name}, case {case}: {error}"),
            }
        }
        for x in &extremes {
            if let Ok(scores) = fit(x.into(), &in_turn(12, 2)).and_then(|model| model.scores(x)) {
                assert!(scores.as_slice().iter().all(|s| s.is_finite()), "{name}");
            }
        }
    }
}

#[test]
fn classifiers_learn_well_separated_classes() {
    for kind in classifiers() {
        for (x, y) in problems() {
            let folds = Splits::folds(3).stratified(&y).unwrap();
            let error = Evaluation::run(&kind.learner, &x, &y, &folds)
                .unwrap()
                .error()
                .mean();
            assert!(error < 0.1, "{}: {error}", kind.name);
        }
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let pools = [1, 3].map(|n| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(n)
            .build()
            .unwrap()
    });
    for (x, y) in [blobs([30, 1100], 3, 0.5, 6), blobs([600, 7], 2, 1.0, 7)] {
        let sparse = untidy_csr(&map(&x, |_, _, z| if z > 1.0 { z } else { 0.0 }));
        for (name, _, fit) in learners() {
            for x in [(&x).into(), (&sparse).into()] {
                let [one, three] = pools.each_ref().map(|pool| {
                    pool.install(|| fit(x, &y).map(|model| (scores(&model, x), model)))
                });
                assert!(one.unwrap() == three.unwrap(), "{name}");
            }
        }
    }
}

#[test]
fn precision_order_and_sparsity_change_only_the_rounding() {
    for (x, y) in problems() {
        let (rows, cols) = (x.rows(), x.cols());
        let by_columns = (0..rows * cols).map(|at| x.row(at % rows).unwrap()[at / rows] as f32);
        let (by_columns, sparse) = (by_columns.collect::<Vec<_>>(), untidy_csr(&x));
        let forms: [AnySamples<'_>; 2] = [
            DenseView::column_major(&by_columns, rows, cols)
                .unwrap()
                .into(),
            (&sparse).into(),
        ];
        for (name, tolerance, fit) in learners() {
            let model = fit((&x).into(), &y).unwrap();
            let expected = scores(&model, &x);
            for form in forms {
                assert_close(&scores(&model, form), &expected, 1e-10, name);
                assert_close(
                    &scores(&fit(form, &y).unwrap(), &x),
                    &expected,
                    tolerance,
                    name,
                );
            }
        }
    }
}

#[test]
fn single_rows_and_folded_weights_score_as_a_batch_does() {
    for (x, y) in problems() {
        for (name, _, fit) in learners() {
            let model = fit((&x).into(), &y).unwrap();
            let batch = scores(&model, &x);
            let alone = |row| scores(&model, x.view().slice_rows(row..row + 1).unwrap());
            assert_close(
                &(0..x.rows()).flat_map(alone).collect::<Vec<_>>(),
                &batch,
                1e-10,
                name,
            );
            if let Some(linear) = model.linear().unwrap() {
                assert_close(linear.scores(&x).unwrap().as_slice(), &batch, 1e-10, name);
            }
        }
    }
}

#[test]
fn renaming_the_classes_changes_nothing() {
    let names = ["zebra", "mouse", "ant"];
    for (x, y) in problems() {
        let renamed: Vec<_> = y.iter().map(|&id| names[id]).collect();
        for kind in classifiers() {
            let numbered = kind
                .learner
                .fit(&x, &y)
                .unwrap()
                .map_classes(|id| names[id]);
            assert!(
                numbered == kind.learner.fit(&x, &renamed).unwrap(),
                "{}",
                kind.name
            );
        }
    }
}

#[test]
fn saving_and_loading_changes_no_bit() {
    for (x, y) in problems() {
        let sparse = untidy_csr(&x);
        for (name, _, fit) in learners() {
            for form in [(&x).into(), (&sparse).into()] {
                let file = ModelFile::new(fit(form, &y).unwrap());
                let bytes = file.to_bytes().unwrap();
                let loaded = ModelFile::from_bytes(&bytes).unwrap();
                assert!(
                    loaded == file && loaded.to_bytes().unwrap() == bytes,
                    "{name}"
                );
                assert_eq!(
                    scores(&loaded.model, form),
                    scores(&file.model, form),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn on_pure_noise_every_classifier_scores_chance() {
    const SAMPLES: u64 = 12;
    let y = in_turn(30, 2);
    let folds = Splits::folds(3).stratified(&y).unwrap();
    for kind in classifiers() {
        let error = |seed| Evaluation::run(&kind.learner, &noise(30, 200, seed), &y, &folds);
        let total: f64 = (0..SAMPLES)
            .map(|seed| error(seed).unwrap().error().mean())
            .sum();
        // 360 predictions. Folds share rows, which at most doubles their variance: 4 deviations.
        let mean = total / SAMPLES as f64;
        assert!(
            (mean - 0.5).abs() < 4.0 * (2.0 * 0.25 / 360.0f64).sqrt(),
            "{}: {mean}",
            kind.name
        );
    }
}

#[test]
fn on_pure_noise_no_regressor_beats_the_variance() {
    let folds = Splits::folds(3).unstratified(600).unwrap();
    let (x, targets) = (noise(600, 40, 8), noise(600, 1, 9).into_vec());
    let variance = targets.iter().map(|target| target * target).sum::<f64>() / 600.0;
    for kind in regressors() {
        let evaluation = RegressionEvaluation::run(&kind.learner, &x, &targets, &folds).unwrap();
        // Fitting the test rows too would gain their share of 40 features, about 7%.
        let ratio = evaluation.squared_error().mean() / variance;
        assert!(ratio > 0.98, "{}: {ratio}", kind.name);
    }
}

//! The steps of a model, against plain implementations of their formulas.

use rp_learners::{
    Audit, Certificate, Classify, Covariance, Delta, Epsilon, Error, Evaluation, Fld, Learner,
    Matrix, ModelFile, Preprocessing, RoundingCheck, Scaler, Split, Svm, Theorem, Transform,
    Values,
};

use crate::samples::{assert_close, assert_refused, blobs, map, noise, untidy_csr};

/// Every entry, zeros included.
fn entries(values: Values) -> Vec<f64> {
    match values.into_f64().unwrap() {
        Values::DenseF64(x) => x.into_vec(),
        Values::SparseF64(x) => {
            let mut all = vec![0.0; x.rows() * x.cols()];
            for row in 0..x.rows() {
                x.view()
                    .row(row)
                    .unwrap()
                    .iter()
                    .for_each(|(col, value)| all[row * x.cols() + col] += value);
            }
            all
        }
        _ => unreachable!(),
    }
}

/// Signed counts and fractions, over half of them zero.
fn counts(rows: usize, cols: usize, seed: u64) -> Matrix<f64> {
    map(&noise(rows, cols, seed), |_, _, z| {
        if z.abs() < 0.8 { 0.0 } else { z.powi(5) }
    })
}

fn by_formula(transform: Transform, train: &Matrix<f64>, row: &[f64]) -> Vec<f64> {
    let log = |x: f64| x.signum() * (1.0 + x.abs()).log2();
    let unit = |row: Vec<f64>| {
        let length = row.iter().map(|x| x * x).sum::<f64>().sqrt();
        row.iter().map(|x| x / length).collect()
    };
    let width = row.len() as f64;
    match transform {
        Transform::Log => row.iter().map(|&x| log(x)).collect(),
        Transform::LogCpm => {
            let total: f64 = row.iter().map(|x| x.abs()).sum();
            row.iter().map(|x| log(1e6 * x / total)).collect()
        }
        Transform::TfIdf => {
            let weighted = row.iter().enumerate().map(|(j, &x)| {
                let with_word = train
                    .as_slice()
                    .chunks(row.len())
                    .filter(|other| other[j] != 0.0)
                    .count();
                let tf = if x.abs() >= 1.0 {
                    x.signum() * (1.0 + x.abs().ln())
                } else {
                    x
                };
                tf * (((1 + train.rows()) as f64 / (1 + with_word) as f64).ln() + 1.0)
            });
            unit(weighted.collect())
        }
        Transform::Snv => {
            let mean = row.iter().sum::<f64>() / width;
            let deviation = (row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / width).sqrt();
            row.iter().map(|x| (x - mean) / deviation).collect()
        }
        Transform::Unit => unit(row.to_vec()),
        _ => panic!("{transform} has no formula here"),
    }
}

#[test]
fn each_transform_follows_its_formula_and_sparse_stays_sparse() {
    // With so few training rows, the new ones have words that those lack.
    let (train, new) = (counts(3, 40, 1), counts(6, 40, 2));
    for &transform in Transform::ALL {
        assert_eq!(transform.name().parse::<Transform>().unwrap(), transform);
        let steps = Preprocessing::new().transforms([transform]);
        let expected = Vec::from_iter(
            new.as_slice()
                .chunks(40)
                .flat_map(|row| by_formula(transform, &train, row)),
        );
        let dense = steps.fit(&train).unwrap().apply(&new).unwrap();
        assert_close(&entries(dense), &expected, 1e-14, transform.name());
        let sparse = steps
            .fit(&untidy_csr(&train))
            .and_then(|fitted| fitted.apply(&untidy_csr(&new)));
        if transform == Transform::Snv {
            assert_refused(sparse, "would fill a sparse one");
            continue;
        }
        assert!(matches!(sparse, Ok(Values::SparseF64(_))));
        assert_close(
            &entries(sparse.unwrap()),
            &expected,
            1e-14,
            transform.name(),
        );
    }
    assert_refused("cpm".parse::<Transform>(), "log, log-cpm");
}

#[test]
fn no_finite_row_makes_a_transform_fail() {
    let rows = [
        [0.0; 3],
        [f64::MAX, f64::MAX, -f64::MAX],
        [5e-324, 0.0, 1e-323],
        [0.1 + 0.2, 0.3, 0.3],
    ];
    let x = Matrix::from_vec(rows.concat(), 4, 3).unwrap();
    for &transform in Transform::ALL {
        let out = entries(
            Preprocessing::new()
                .transforms([transform])
                .fit(&x)
                .unwrap()
                .apply(&x)
                .unwrap(),
        );
        assert!(
            out.iter().all(|value| value.is_finite()),
            "{transform}: {out:?}"
        );
        assert_eq!(out[..3], [0.0; 3], "{transform}");
        assert!(
            out[3] > 0.0 && out[5] < 0.0 && out[8] > out[6],
            "{transform}: {out:?}"
        );
        // The last row is flat but for rounding, which must not become its shape.
        assert_eq!(out[9..] == [0.0; 3], transform == Transform::Snv);
    }
}

#[test]
fn gaps_get_the_training_mean_in_either_storage() {
    let gap = f64::NAN;
    let train = Matrix::from_vec(
        vec![1.0, gap, 0.0, gap, 3.0, gap, 6.0, 0.1, gap, gap, 0.0, 0.1],
        3,
        4,
    )
    .unwrap();
    let new = Matrix::from_vec(vec![gap; 4], 1, 4).unwrap();
    let steps = Preprocessing::new().impute(true);
    for fitted in [steps.fit(&train), steps.fit(&untidy_csr(&train))].map(Result::unwrap) {
        assert_eq!(entries(fitted.apply(&new).unwrap()), [2.0, 0.0, 2.0, 0.1]);
        assert_eq!(
            entries(fitted.apply(&untidy_csr(&new)).unwrap()),
            [2.0, 0.0, 2.0, 0.1]
        );
        assert_refused(
            fitted.apply(&map(&new, |_, j, _| [gap, f64::INFINITY][j % 2])),
            "inf",
        );
    }
    assert_refused(Preprocessing::new().fit(&train), "NaN");
    // Scaling comes first here, and would spread the gaps.
    assert_refused(
        steps
            .before(Fld::new())
            .standardized()
            .fit(&train, &[0, 1, 1]),
        "NaN",
    );
}

#[test]
fn every_step_is_learnt_inside_each_split() {
    let (x, y) = blobs([40, 12], 2, 0.7, 3);
    let x = map(&x, |i, j, z| match (i * 5 + j) % 7 {
        0 => f64::NAN,
        1 | 2 => 0.0,
        _ => z + if i < 20 { 0.0 } else { j as f64 },
    });
    let steps = Preprocessing::new()
        .impute(true)
        .transforms([Transform::TfIdf])
        .standardize(true)
        .project(6);
    let (train, test) = (
        x.view().slice_rows(0..20).unwrap(),
        x.view().slice_rows(20..40).unwrap(),
    );
    let alone = steps.fit(train).unwrap();
    let by_hand = Fld::new()
        .fit(&alone.apply(train).unwrap(), &y[..20])
        .unwrap();
    let learner = steps.before(Fld::new());
    let model = learner.fit(train, &y[..20]).unwrap();
    assert_eq!(model.preprocessor(), alone);
    let expected = by_hand.scores(&alone.apply(test).unwrap()).unwrap();
    assert_close(
        model.scores(test).unwrap().as_slice(),
        expected.as_slice(),
        1e-10,
        "",
    );

    let split = [Split::new(0..20, 20..40).unwrap()];
    assert_eq!(
        Evaluation::run(&learner, &x, &y, &split).unwrap().error(),
        Evaluation::from_predictions(&[model.predict(test).unwrap()], &y, &split)
            .unwrap()
            .error()
    );
}

#[test]
fn chunks_that_widen_give_the_steps_of_the_whole() {
    let x = map(&counts(30, 50, 4), |i, j, z| match (i, j) {
        (..10, 20..) => 0.0,
        _ if (i + j) % 11 == 0 => f64::NAN,
        _ => z,
    });
    let steps = Preprocessing::new()
        .impute(true)
        .transforms([Transform::TfIdf])
        .standardize(true)
        .project(7);
    let chunk = |(rows, cols): (std::ops::Range<usize>, usize)| {
        let part =
            Matrix::from_fn(rows.len(), cols, |i, j| x.row(rows.start + i).unwrap()[j]).unwrap();
        Ok::<Values, Error>(untidy_csr(&part).into())
    };
    let chunked = steps.fit_chunks(20, || {
        Ok([(0..10, 20), (10..11, 50), (11..30, 50)]
            .into_iter()
            .map(chunk))
    });
    let [chunked, whole] =
        [chunked, steps.fit(&x)].map(|fitted| entries(fitted.unwrap().apply(&x).unwrap()));
    assert_close(&chunked, &whole, 1e-12, "");
}

#[test]
fn a_feature_that_is_constant_up_to_rounding_is_constant() {
    let (x, y) = blobs([60, 30], 2, 1.5, 5);
    let shares = map(&noise(60, 200, 6), |_, _, z| z.abs());
    let total = |row: usize| {
        let parts = shares.row(row).unwrap();
        let whole: f64 = parts.iter().sum();
        parts.iter().map(|part| part / whole).sum::<f64>()
    };
    assert!((1..60).any(|row| total(row) != total(0)));
    let with =
        |column: &dyn Fn(usize) -> f64| map(&x, |i, j, z| if j == 0 { column(i) } else { z });
    let factor = |x: &Matrix<f64>| Scaler::fit(x).unwrap().factors()[0];
    assert_eq!(factor(&with(&total)), 0.0);
    assert!(factor(&with(&|row| [1e-20, -1e-20][row % 2])) > 0.0);
    // Milliseconds since 1970, one apart.
    assert!(factor(&with(&|row| 1.8e12 + (row % 2) as f64)) > 0.0);
    let single =
        Matrix::from_fn(4, 2, |i, j| 1.0 + (i % 2) as f32 * [f32::EPSILON, 1e-4][j]).unwrap();
    let scaler = Scaler::fit(&single).unwrap();
    assert!(scaler.factors()[0] == 0.0 && scaler.factors()[1] > 0.0);

    let diagonal = Fld::new().covariance(Covariance::Diagonal);
    let [rounded, exact] =
        [with(&total), with(&|_| 1.0)].map(|x| diagonal.fit(&x, &y).unwrap().scores(&x).unwrap());
    assert_close(rounded.as_slice(), exact.as_slice(), 1e-12, "");
}

#[test]
fn plain_weights_exist_only_where_they_give_the_scores_but_features_are_always_ranked() {
    let (x, y) = blobs([50, 6], 2, 0.0, 7);
    let x = map(&x, |i, j, z| {
        (z + if j == 4 { 3.0 * y[i] as f64 } else { 0.0 }).exp() * (j + 1) as f64
    });
    let logs = map(&x, |_, _, value| (1.0 + value).log2());
    let deviations = Scaler::fit(&logs).unwrap();
    for standardize in [false, true] {
        let steps = Preprocessing::new().standardize(standardize);
        let model = steps
            .clone()
            .transforms([Transform::Log])
            .before(Fld::new())
            .fit(&x, &y)
            .unwrap();
        assert_eq!(
            (model.linear().unwrap(), model.scaler().is_some()),
            (None, standardize)
        );
        let weights = crate::samples::weights(&steps.before(Fld::new()).fit(&logs, &y).unwrap());
        let ranking = model.ranking().unwrap().unwrap();
        assert_eq!(
            (ranking.features[0].feature, &ranking.intercepts),
            (4, &None)
        );
        for ranked in ranking.features {
            let expected = weights[ranked.feature] / deviations.factors()[ranked.feature];
            assert_close(&[ranked.standardized.unwrap()], &[expected], 1e-9, "");
            assert_eq!(ranked.weight, None);
        }
    }
}

#[test]
fn a_training_bound_is_proved_just_when_no_earlier_step_learnt_anything() {
    let (x, y) = blobs([200, 4], 2, 3.0, 8);
    let gaps = map(&x, |i, j, z| if (i, j) == (7, 1) { f64::NAN } else { z });
    let (delta, imputing) = (Delta::new(0.05).unwrap(), Preprocessing::new().impute(true));
    let transforming = |transform| Preprocessing::new().transforms([transform]);
    for (steps, x, flaw) in [
        (imputing.clone(), &x, None),
        (imputing, &gaps, Some("gaps were filled")),
        (transforming(Transform::Log), &x, None),
        (
            transforming(Transform::TfIdf),
            &x,
            Some("weighted on this sample"),
        ),
    ] {
        let model = steps
            .standardize(true)
            .before(Svm::new())
            .fit(x, &y)
            .unwrap();
        let audit = Audit::training(&model, x, &y).unwrap();
        for certificate in [
            audit.certificate(delta),
            audit.certify(Theorem::FlipPacBayes, delta),
        ] {
            match (certificate, flaw) {
                (Certificate::Proved(_), None) => {}
                (Certificate::Indicative { reason, .. }, Some(flaw)) => {
                    assert!(reason.contains(flaw))
                }
                other => panic!("{other:?}"),
            }
        }
        assert!(
            Audit::unseen(&model, x, &y)
                .unwrap()
                .certificate(delta)
                .proved()
                .is_some()
        );
    }
}

#[test]
fn any_model_can_be_made_to_fill_gaps_with_its_training_means() {
    let (x, y) = blobs([20, 3], 2, 2.0, 9);
    let means = Matrix::from_vec(Scaler::fit(&x).unwrap().means().to_vec(), 1, 3).unwrap();
    let gaps = map(&means, |_, _, _| f64::NAN);
    let plain = Preprocessing::new();
    for steps in [
        plain.clone(),
        plain.clone().standardize(true),
        plain.transforms([Transform::Unit]).standardize(true),
    ] {
        let bytes = ModelFile::new(steps.before(Svm::new()).fit(&x, &y).unwrap())
            .to_bytes()
            .unwrap();
        let mut model = ModelFile::from_bytes(&bytes).unwrap().model;
        assert_refused(model.scores(&gaps), "NaN");
        model.impute().unwrap();
        assert_eq!(model.scores(&gaps).unwrap(), model.scores(&means).unwrap());
    }
}

#[test]
fn the_rounding_check_passes_only_rows_whose_distances_survive() {
    let (eps, (rows, cols)) = (Epsilon::new(0.2).unwrap(), (40, 300));
    let mut verdicts = Vec::new();
    for offset in [0.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7] {
        // The last row repeats the first, which is no closeness.
        let x = noise(rows, cols, 10);
        let x = Matrix::from_fn(rows + 1, cols, |i, j| {
            (x.row(i % rows).unwrap()[j] + offset) as f32
        })
        .unwrap();
        let steps = Preprocessing::new().project(100).fit(&x).unwrap();
        let [single, double] = [
            Values::from(x.clone()),
            Values::from(x.clone()).into_f64().unwrap(),
        ]
        .map(|x| entries(steps.apply(&x).unwrap()));
        let square = |y: &[f64], a: usize, b: usize| {
            (0..100)
                .map(|j| (y[100 * a + j] - y[100 * b + j]).powi(2))
                .sum::<f64>()
        };
        let pairs = (0..rows).flat_map(|a| (0..a).map(move |b| (a, b)));
        let worst = pairs
            .map(|(a, b)| (square(&single, a, b) / square(&double, a, b) - 1.0).abs())
            .fold(0.0, f64::max);

        let mut check = RoundingCheck::new();
        check
            .add(&steps, x.view().slice_rows(0..25).unwrap())
            .unwrap();
        check
            .add(&steps, x.view().slice_rows(25..rows + 1).unwrap())
            .unwrap();
        let passes = check.too_close(f32::EPSILON.into(), eps).is_none();
        assert!(!passes || worst < 0.01 * eps.get(), "{offset}: {worst}");
        assert_eq!(check.too_close(f64::EPSILON, eps), None);
        verdicts.push(passes);
    }
    assert!(
        verdicts[..3] == [true; 3] && verdicts[5..] == [false; 3],
        "{verdicts:?}"
    );
}

#[test]
fn the_rounding_check_finds_one_close_pair_among_many_rows() {
    let x = noise(3000, 20, 11);
    let x = map(&x, |i, j, z| {
        if i == 2222 {
            x.row(17).unwrap()[j] + 1e-7 * z
        } else {
            z
        }
    });
    let (mut check, eps) = (RoundingCheck::new(), Epsilon::new(0.2).unwrap());
    check
        .add(&Preprocessing::new().fit(&x).unwrap(), &x)
        .unwrap();
    assert_eq!(check.too_close(f32::EPSILON.into(), eps), Some([17, 2222]));

    // Proportional rows are meant to be equal after this transform.
    let x = map(&x, |i, j, _| {
        x.row(i / 3).unwrap()[j] * [1.0, 3.0, 0.7][i % 3]
    });
    let mut check = RoundingCheck::new();
    check
        .add(
            &Preprocessing::new()
                .transforms([Transform::Unit])
                .fit(&x)
                .unwrap(),
            &x,
        )
        .unwrap();
    assert_eq!(check.too_close(f64::EPSILON, eps), None);
}

//! New rows that are unlike the training rows.

use rp_learners::*;

use crate::draws::real_data;
use crate::samples::*;

const TABLES: [&str; 6] = [
    "australian",
    "german",
    "haberman",
    "parkinsons",
    "planning_relax",
    "sonar",
];

fn logged(rows: usize, seed: u64) -> (Matrix<f64>, Vec<usize>) {
    let (x, y) = blobs([rows, 40], 2, 1.0, seed);
    (map(&x, |_, j, z| z + 6.0 + (j % 4) as f64), y)
}

#[test]
fn every_learner_sees_another_scale_and_passes_its_own() {
    let ((x, y), new) = (logged(30, 1), logged(30, 2).0);
    for kind in crate::kinds::classifiers() {
        let file = ModelFile::new(kind.learner.fit(&x, &y).unwrap());
        let model = ModelFile::from_bytes(&file.to_bytes().unwrap())
            .unwrap()
            .model;
        let own = model.assess(&new).unwrap();
        assert!(
            own.unusual_rows.is_empty() && own.scores == model.scores(&new).unwrap(),
            "{}",
            kind.name
        );
        let unlogged = map(&new, |_, _, value| value.exp2());
        assert!(
            Assessment::is_shift(model.assess(&unlogged).unwrap().unusual_rows.len(), 30),
            "{}",
            kind.name
        );
    }
}

#[test]
fn stray_rows_are_marked_however_they_are_stored() {
    let skewed = |x: &Matrix<f64>| {
        map(x, |i, j, value| {
            if (i + j) % 3 == 0 {
                0.0
            } else {
                (2.0 * value).exp2()
            }
        })
    };
    let (x, y) = logged(60, 1);
    let new = map(&skewed(&logged(9, 2).0), |i, j, value| match i {
        2 => 0.0,
        4 => value.ln_1p(),
        7 if j == 0 => 1e12,
        _ => value,
    });
    let (dense, sparse) = (
        Fld::new().fit(&skewed(&x), &y).unwrap(),
        Fld::new()
            .standardized()
            .fit(&untidy_csr(&skewed(&x)), &y)
            .unwrap(),
    );
    // By chance, row 0 has five times the greatest training value in a feature that the first relies on.
    for (model, expected) in [(dense, &[0, 2, 4, 7][..]), (sparse, &[2, 4, 7])] {
        assert_eq!(model.assess(&new).unwrap().unusual_rows, expected);
        assert_eq!(
            model.assess(&untidy_csr(&new)).unwrap().unusual_rows,
            expected
        );
    }
    assert!(!Assessment::is_shift(3, 9) && !Assessment::is_shift(2, 2));
}

#[test]
fn rows_from_the_same_source_are_seldom_marked_whatever_their_tails() {
    for (rows, cols, sigma) in [
        (10, 1, 0.0),
        (10, 2000, 0.0),
        (20, 2000, 2.0),
        (60, 5, 1.0),
        (200, 30, 2.0),
        (20, 20, 0.3),
        (60, 40, 1.4),
    ] {
        let draw = |rows, seed| {
            map(&noise(rows, cols, seed), |_, _, z| {
                if sigma > 0.0 { (sigma * z).exp() } else { z }
            })
        };
        let marked = |learner: &dyn Classify, seed| {
            (&learner)
                .fit(&draw(rows, seed), &in_turn(rows, 2))
                .unwrap()
                .assess(&draw(50, seed + 100))
                .unwrap()
                .unusual_rows
                .len()
        };
        for learner in [&Majority as &dyn Classify, &Fld::new().standardized()] {
            let total: usize = (0..40).map(|seed| marked(learner, seed)).sum();
            // The limits alone allow 1/(N + 1); the margin should at least halve that.
            assert!(
                total <= 2000 / (rows + 1) / 2 + 5,
                "{rows} × {cols}: {total}"
            );
        }
    }
}

#[test]
fn a_few_light_features_may_be_absent() {
    let x = noise(200, 10, 1);
    let y = Vec::from_iter(
        x.as_slice()
            .chunks(10)
            .map(|row| 6.0 * row[0] + 3.0 * row[1] + row[2]),
    );
    let model = LeastSquares::new()
        .fit(&map(&x, |_, j, z| z * (1 + j) as f64), &y)
        .unwrap();
    // The sample's deviations are within a tenth of 1.
    assert!((model.absent_weight(&[5, 1]).unwrap() - 0.3).abs() < 0.04);
    assert_refused(model.absent_weight(&[0]), "of the model's weight");
    assert_refused(model.absent_weight(&[7, 8, 9]), "a fifth of the features");
    assert_eq!(
        Knn::new()
            .fit(&x, &in_turn(200, 2))
            .unwrap()
            .absent_weight(&[3])
            .unwrap(),
        0.1
    );
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn real_data_passes_its_own_held_out_rows_and_marks_broken_ones() {
    let names = [
        "colon",
        "leukemia",
        "leukemia_large",
        "prostate",
        "duke",
        "lymphoma",
        "srbct",
        "cervical",
        "gasoline",
        "peach",
        "incombustible",
    ];
    for name in names.into_iter().chain(TABLES) {
        let (x, _) = real_data(name);
        let transforms = (name == "cervical").then_some(Transform::LogCpm);
        let (learner, mut marked) = (
            Preprocessing::new()
                .transforms(transforms)
                .before(MeanTarget),
            0,
        );
        for fold in Splits::folds(4).repeats(5).unstratified(x.rows()).unwrap() {
            let model = learner
                .fit(&pick_rows(&x, fold.train()), &vec![0.0; fold.train().len()])
                .unwrap();
            let test = pick_rows(&x, fold.test());
            let unusual = model.assess(&test).unwrap().unusual_rows.len();
            assert!(!Assessment::is_shift(unusual, test.rows()), "{name}");
            marked += unusual;
            let broken = match name {
                "cervical" => map(&test, |_, _, _| 0.0),
                "gasoline" => map(&test, |i, j, _| test.row(i).unwrap()[test.cols() - 1 - j]),
                _ => continue,
            };
            assert_eq!(
                model.assess(&broken).unwrap().unusual_rows.len(),
                test.rows(),
                "{name}"
            );
        }
        println!(
            "{name}: {:.2}% marked",
            20.0 * marked as f64 / x.rows() as f64
        );
        // One true outlier is 2% of a small set.
        assert!(marked <= 5.max(5 * x.rows() / 100), "{name}: {marked}");
    }
}

#[test]
fn one_wild_training_value_does_not_hide_a_shift() {
    let (x, y) = blobs([40, 50], 2, 2.0, 1);
    let typed = map(
        &x,
        |i, j, value| if (i, j) == (3, 30) { 99_999.0 } else { value },
    );
    let model = Fld::new().fit(&typed, &y).unwrap();
    let shifted = map(&x, |_, _, value| 20.0 * value);
    assert_eq!(model.assess(&shifted).unwrap().unusual_rows.len(), 40);
}

/// 25 laboratory values, of which the first decides the class.
fn laboratory(rows: usize, seed: u64, deviation: f64) -> (Matrix<f64>, Vec<bool>) {
    let z = noise(rows, 26, seed);
    let at = |i: usize, j: usize| z.row(i).unwrap()[j];
    let x = Matrix::from_fn(rows, 25, |i, j| 100.0 * (deviation * at(i, j)).exp());
    (
        x.unwrap(),
        (0..rows)
            .map(|i| 2.0 * at(i, 0) + at(i, 25) > 0.0)
            .collect(),
    )
}

#[test]
fn one_influential_column_in_other_units_is_a_shift() {
    // In the last case the new values are only two deviations from the mean.
    for (deviation, factor) in [(0.1, 1.0 / 18.0), (0.1, 0.0), (0.1, -10.0), (0.5, 1e-3)] {
        let ((x, y), new) = (
            laboratory(300, 1, deviation),
            laboratory(200, 2, deviation).0,
        );
        let file = ModelFile::new(Auto::new().fit(&x, &y).unwrap());
        let model = ModelFile::from_bytes(&file.to_bytes().unwrap())
            .unwrap()
            .model;
        assert!(model.assess(&new).unwrap().unusual_rows.len() <= 2);
        let changed = map(
            &new,
            |_, j, value| if j == 0 { factor * value } else { value },
        );
        let found = model.assess(&changed).unwrap();
        assert_eq!(
            (found.unusual_rows.len(), found.unusual_feature),
            (200, Some(0)),
            "{factor}"
        );
    }
}

#[test]
fn a_row_is_unusual_if_its_gaps_hold_most_of_the_weight() {
    let x = noise(200, 10, 1);
    let y = Vec::from_iter(x.as_slice().chunks(10).map(|row| 5.0 * row[3] + row[0]));
    let learner = Preprocessing::new()
        .impute(true)
        .before(LeastSquares::new());
    let blank = |x: &Matrix<f64>, is_gap: &dyn Fn(usize, usize) -> bool| {
        map(x, |i, j, value| if is_gap(i, j) { f64::NAN } else { value })
    };
    let new = blank(&noise(4, 10, 2), &|i, j| [j == 3, j != 3, j == 0, true][i]);
    let model = learner.fit(&x, &y).unwrap();
    for found in [
        model.assess(&new).unwrap(),
        model.assess(&untidy_csr(&new)).unwrap(),
    ] {
        assert_eq!(
            (found.unusual_rows, found.unusual_feature),
            (vec![0, 3], Some(3))
        );
    }

    let wide = map(
        &noise(60, 1100, 1),
        |_, j, z| if j == 3 { z } else { 1e-3 * z },
    );
    let targets = Vec::from_iter(wide.as_slice().chunks(1100).map(|row| row[3]));
    let model = learner.fit(&wide, &targets).unwrap();
    assert_eq!(
        model
            .assess(&blank(&wide, &|i, j| (i, j) == (5, 3)))
            .unwrap()
            .unusual_rows,
        [5]
    );

    // Where most values are always missing, that is usual.
    let sparse = |seed| blank(&noise(60, 2000, seed), &|i, j| (i + j) % 5 < 3);
    let model = learner.fit(&sparse(1), &y[..60]).unwrap();
    assert!(model.assess(&sparse(2)).unwrap().unusual_rows.is_empty());
    let empty = blank(&sparse(2), &|i, _| i == 7);
    assert_eq!(model.assess(&empty).unwrap().unusual_rows, [7]);
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn real_data_is_seldom_marked_in_its_influential_features() {
    for name in TABLES {
        let ((x, y), mut marked) = (real_data(name), 0);
        for fold in Splits::folds(4).repeats(5).unstratified(x.rows()).unwrap() {
            let labels = Vec::from_iter(fold.train().iter().map(|&row| &y.texts()[row]));
            let model = Auto::new()
                .fit(&pick_rows(&x, fold.train()), &labels)
                .unwrap();
            marked += model
                .assess(&pick_rows(&x, fold.test()))
                .unwrap()
                .unusual_rows
                .len();
        }
        let share = marked as f64 / (5 * x.rows()) as f64;
        println!("{name}: {:.2}% marked", 100.0 * share);
        assert!(share <= 0.01, "{name}: {share}");
    }
}

#[test]
fn a_rare_value_that_was_trained_on_is_usual() {
    for (rows, rare) in [(100, 1), (100, 2), (1000, 7), (5000, 25)] {
        let x = map(&noise(rows, 30, 1), |i, j, z| {
            if j == 0 { f64::from(i < rare) } else { z }
        });
        let y = Vec::from_iter(x.as_slice().chunks(30).map(|row| 50.0 * row[0] + row[1]));
        let model = LeastSquares::new().fit(&x, &y).unwrap();
        assert_eq!(
            model.assess(&x).unwrap().unusual_rows,
            [0; 0],
            "{rare} of {rows}"
        );
    }
}

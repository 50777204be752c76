//! Files that freeze what format 2 adds beside the scores: names, spaces, calibration and records.

use std::fs;
use std::path::PathBuf;

use rp_learners::*;

use crate::samples::{assert_close, assert_refused};

/// What the record was written beside.
const PROJECTED: &[u8] = b"rp1,rp2,rp3\n1,2,3\n";

fn fixture(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/format-2");
    folder.join(format!("{name}.safetensors"))
}

/// The fixtures were made from these rows, so they must never change.
fn rows() -> Matrix<f64> {
    let entry =
        |i: usize, j: usize| ((i + 3) * (j + 5) * (i + 7 * j) % 13 + 9 * (i % 2) * (j % 2)) as f64;
    Matrix::from_fn(20, 6, entry).unwrap()
}

fn positive() -> Matrix<f64> {
    Matrix::from_fn(20, 6, |i, j| 1.0 + rows().row(i).unwrap()[j]).unwrap()
}

fn names(stem: &str, count: usize) -> Option<Vec<String>> {
    Some((0..count).map(|at| format!("{stem} \"{at}\"")).collect())
}

fn record() -> SpaceFile {
    let steps = Preprocessing::new()
        .impute(true)
        .transforms([Transform::TfIdf, Transform::Snv]);
    let mut record = SpaceFile::new(
        steps
            .standardize(true)
            .project(3)
            .seed(7)
            .fit(&rows())
            .unwrap(),
    );
    (record.feature_names, record.dropped) = (names("β", 6), vec!["batch".into()]);
    (record.label_name, record.index_base) = (Some("tissue".into()), Some(1));
    record
}

/// The probabilities or the ends of the intervals.
fn confidence(model: &Predictor) -> Vec<f64> {
    match model {
        Predictor::Classifier(model) => model.probabilities(&rows()).unwrap().into_vec(),
        Predictor::Regressor(model) => model.intervals(&rows(), 0.8).unwrap().concat(),
        _ => unreachable!(),
    }
}

#[test]
#[ignore = "writes the fixtures of new kinds; those that exist are never replaced"]
fn write_missing_fixtures() {
    let write = |name, bytes: Vec<u8>| {
        if !fixture(name).exists() {
            fs::write(fixture(name), bytes).unwrap();
        }
    };
    let (x, groups) = (
        rows(),
        Groups::new(&Vec::from_iter((0..20).map(|row| row / 2))),
    );
    let classifier = Auto::new()
        .fit(&x, &Vec::from_iter((0..20).map(|row| row % 2)))
        .unwrap();
    let targets = Vec::from_iter((0..20).map(|row| f64::from(row % 2 * 5 + row % 3)));
    let regressor = AutoRegressor::new()
        .fit_grouped(&x, &targets, &groups, |_| ())
        .unwrap();
    // Eight rows leave six features' residuals few degrees of freedom.
    let few = x.view().slice_rows(0..8).unwrap();
    let sums = Vec::from_iter(
        (0..8).map(|row| x.row(row).unwrap().iter().sum::<f64>() + 0.01 * targets[row]),
    );
    let widened = AutoRegressor::new().fit(few, &sums).unwrap();
    for (name, mut file) in [
        ("widened", ModelFile::new(widened)),
        ("classifier", ModelFile::new(classifier)),
        ("regressor", ModelFile::new(regressor)),
    ] {
        (file.feature_names, file.space) = (names("β", 6), Some(record().space()));
        file.extra.insert(
            "confidence".into(),
            serde_json::to_string(&confidence(&file.model)).unwrap(),
        );
        write(name, file.to_bytes().unwrap());
    }

    let mut file = IndexFile::new(NeighborSearch::new().index(&x).unwrap());
    (file.row_names, file.feature_names) = (names("row", 20), names("β", 6));
    file.space = Some(record().space());
    file.imputer = Some(Preprocessing::new().impute(true).fit(&x).unwrap());
    write("index", file.to_bytes().unwrap());

    let first = Vec::from_iter(x.as_slice().chunks(6).map(|row| row[1]));
    let learner = Preprocessing::new()
        .impute(true)
        .before(LeastSquares::new().ridge(1.0));
    write(
        "influential",
        ModelFile::new(learner.fit(&positive(), &first).unwrap())
            .to_bytes()
            .unwrap(),
    );

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, PROJECTED).unwrap();
    let mut second = record();
    second.input = Some(record().space());
    for (name, record) in [("record", record()), ("second-record", second)] {
        record.save_beside(&path).unwrap();
        write(name, fs::read(SpaceFile::path_beside(&path)).unwrap());
    }
}

#[test]
fn a_model_keeps_the_limits_of_its_influential_features() {
    let file = ModelFile::load(fixture("influential")).unwrap();
    // As it was, far too high, a thousandth, and missing.
    let changed = [positive().row(0).unwrap()[1], 45.0, 0.001, f64::NAN];
    let new = Matrix::from_fn(4, 6, |i, j| {
        if j == 1 {
            changed[i]
        } else {
            positive().row(0).unwrap()[j]
        }
    });
    let found = file.model.assess(&new.unwrap()).unwrap();
    assert_eq!(
        (found.unusual_rows, found.unusual_feature),
        (vec![1, 2, 3], Some(1))
    );
}

#[test]
fn a_record_keeps_the_space_of_its_input() {
    assert_eq!(
        stored("second-record").input,
        Some(stored("record").space())
    );
}

#[test]
fn models_keep_their_confidence_and_what_is_typical() {
    for name in ["classifier", "regressor", "widened"] {
        let file = ModelFile::load(fixture(name)).unwrap();
        let expected: Vec<f64> = serde_json::from_str(&file.extra["confidence"]).unwrap();
        assert_close(&confidence(&file.model), &expected, 1e-12, name);
        let new = Matrix::from_fn(2, 6, |i, j| rows().row(0).unwrap()[j] + 1e3 * i as f64).unwrap();
        assert_eq!(file.model.assess(&new).unwrap().unusual_rows, [1], "{name}");
        assert_eq!(file.feature_names, names("β", 6));
        assert_eq!(file.space, Some(stored("record").space()));
    }
}

#[test]
fn an_index_keeps_its_names_space_and_means() {
    let file = IndexFile::load(fixture("index")).unwrap();
    assert_eq!(
        (file.row_names, file.feature_names),
        (names("row", 20), names("β", 6))
    );
    assert_eq!(file.space, Some(stored("record").space()));
    assert_eq!(
        file.index.search(&rows(), 1).unwrap().distances(),
        [0.0; 20]
    );
    let gaps = Matrix::from_vec(vec![f64::NAN; 6], 1, 6).unwrap();
    let means = Vec::from_iter(
        (0..6).map(|j| rows().as_slice()[j..].iter().step_by(6).sum::<f64>() / 20.0),
    );
    assert_close(
        &coordinates(&file.imputer.unwrap(), &gaps),
        &means,
        1e-12,
        "means",
    );
}

#[test]
fn a_record_gives_the_same_coordinates() {
    let (old, new) = (stored("record"), record());
    let [before, now] = [&old, &new].map(|record| coordinates(&record.preprocessor, &rows()));
    assert_close(&before, &now, 1e-12, "coordinates");
    assert_eq!(
        (
            old.feature_names,
            old.dropped,
            old.label_name,
            old.index_base
        ),
        (
            new.feature_names,
            new.dropped,
            new.label_name,
            new.index_base
        )
    );
    assert_refused(ModelFile::load(fixture("record")), "record of a projection");
}

fn stored(name: &str) -> SpaceFile {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, PROJECTED).unwrap();
    fs::copy(fixture(name), SpaceFile::path_beside(&path)).unwrap();
    SpaceFile::load_beside(&path).unwrap().unwrap()
}

fn coordinates(steps: &Preprocessor, x: &Matrix<f64>) -> Vec<f64> {
    match steps.apply(x).unwrap() {
        Values::DenseF64(rows) => rows.into_vec(),
        _ => unreachable!(),
    }
}

//! The record of a projection.

use std::fs;

use rp_learners::{Error, Family, Matrix, ModelFile, Preprocessing, SpaceFile, Transform};

use crate::samples::{assert_refused, map, noise};

fn record(steps: &Preprocessing, x: &Matrix<f64>) -> SpaceFile {
    SpaceFile::new(steps.fit(x).unwrap())
}

#[test]
fn two_spaces_differ_just_when_they_would_move_a_row() {
    let (x, other) = (noise(9, 6, 1), noise(9, 6, 2));
    let plain = Preprocessing::new().project(3);
    let variants = [
        plain.clone(),
        plain.clone().project(4),
        plain.clone().seed(1),
        plain.clone().family(Family::Rademacher),
        plain.clone().standardize(true),
        plain.clone().transforms([Transform::Log]),
        plain.clone().transforms([Transform::Unit]),
    ];
    let records = Vec::from_iter(
        variants
            .iter()
            .flat_map(|steps| [record(steps, &x), record(steps, &other)]),
    );
    for a in &records {
        for b in &records {
            let moves = a.preprocessor.apply(&x).unwrap() != b.preprocessor.apply(&x).unwrap();
            assert_eq!(a.space().difference(&b.space()).is_some(), moves);
        }
    }
}

#[test]
fn what_only_one_space_knows_is_no_difference() {
    let (x, plain) = (noise(9, 3, 1), Preprocessing::new().project(2));
    let differ = |a: &SpaceFile, b: &SpaceFile| a.space().difference(&b.space()).is_some();
    let with = |change: &dyn Fn(&mut SpaceFile)| {
        let mut record = record(&plain, &x);
        change(&mut record);
        record
    };
    let named = |names: [&'static str; 3]| {
        with(&|record| record.feature_names = Some(names.map(String::from).into()))
    };
    let based = |base| with(&|record| record.index_base = Some(base));
    let filled = |seed| record(&plain.clone().impute(true), &noise(9, 3, seed));
    let after =
        |seed| with(&|first| first.input = Some(record(&plain.clone().seed(seed), &x).space()));
    let bare = record(&plain, &x);
    for [a, b] in [
        [named(["a", "b", "c"]), named(["b", "a", "c"])],
        [based(0), based(1)],
        [filled(1), filled(2)],
        [after(1), after(2)],
    ] {
        assert!(differ(&a, &b) && !differ(&a, &bare) && !differ(&bare, &b));
    }
    assert!(!differ(&named(["a", "b", "c"]), &named(["A", "b", "C"])));

    let wider = |mut record: SpaceFile| {
        record.preprocessor = record.preprocessor.widened(50).unwrap();
        record
    };
    assert!(differ(&bare, &wider(bare.clone())) && !differ(&based(1), &wider(based(1))));
    let srht = record(&plain.clone().family(Family::Srht), &x).preprocessor;
    assert!(srht.widened(4).is_ok() && srht.widened(5).is_err());
}

#[test]
fn a_record_opens_whole_until_its_file_changes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    let x = map(&noise(9, 40, 1), |_, j, z| if j % 5 == 0 { z } else { 0.0 });
    let steps = Preprocessing::new()
        .impute(true)
        .transforms([Transform::TfIdf])
        .standardize(true)
        .project(3);
    let mut saved = record(&steps, &x);
    (saved.label_name, saved.index_base) = (Some("y".into()), Some(1));
    let mut content = vec![b'1'; 300_000];
    fs::write(&path, &content).unwrap();
    assert_eq!(SpaceFile::load_beside(&path).unwrap(), None);
    saved.save_beside(&path).unwrap();
    assert_eq!(SpaceFile::load_beside(&path).unwrap(), Some(saved));
    assert_refused(
        ModelFile::load(SpaceFile::path_beside(&path)),
        "holds the record of a projection",
    );

    for at in [0, 123_456, 299_999] {
        content[at] = b'2';
        fs::write(&path, &content).unwrap();
        assert!(matches!(
            SpaceFile::load_beside(&path),
            Err(Error::StaleRecord { .. })
        ));
        content[at] = b'1';
    }
}

//! Model files: fixtures from earlier versions, damage, and the disk.

use std::fs;
use std::path::PathBuf;

use rp_learners::{
    Audit, Classify, Combine, CsrMatrix, Ensemble, Error, Family, Fld, IndexFile, Knn, Learner,
    Matrix, Members, ModelFile, NeighborSearch, Predictor, Preprocessing, Projection, Regress,
    SavedCertificate, SpaceFile, Svm, Theorem, Transform,
};
use rp_theory::{Delta, SampleSize, certificate};
use sha2::{Digest, Sha256};

use crate::index_files::rows_of_width;
use crate::kinds::{classifiers, regressors};
use crate::samples::{assert_close, assert_refused, blobs, in_turn, map, untidy_csr};

fn fixtures() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures"]
        .iter()
        .collect()
}

/// Every fixture records its scores for these rows, so they must never change.
fn queries(features: usize) -> Matrix<f64> {
    Matrix::from_fn(4, features, |i, j| {
        ((7 * i + 3 * j + i * j) % 11) as f64 / 2.0 - 2.0
    })
    .unwrap()
}

fn full_file() -> ModelFile {
    let (x, y) = blobs([10, 3], 2, 2.0, 1);
    let names = ["\"quoted\"\n", "β-cell"];
    let model = Fld::new()
        .compressive(2)
        .standardized()
        .fit(&x, &y)
        .unwrap();
    let mut file = ModelFile::new(model.map_classes(|id| names[id]));
    let bound = certificate::holdout(SampleSize::new(50).unwrap(), 3, Delta::new(0.05).unwrap());
    file.certificates.push((&bound.unwrap()).into());
    file.feature_names = Some(["=a", "", "c\\"].map(String::from).into());
    file.label_name = Some("tissue".to_owned());
    file.index_base = Some(1);
    file
}

fn one_of_each_kind() -> Vec<(String, ModelFile)> {
    let (x, y) = blobs([18, 20], 3, 2.0, 2);
    let x = map(&x, |_, _, z| z.max(0.0));
    let targets: Vec<f64> = y.iter().map(|&id| id as f64).collect();
    let mut files = vec![("all-fields".to_owned(), full_file())];
    for kind in classifiers() {
        files.push((
            kind.name.to_owned(),
            ModelFile::new(kind.learner.fit(&x, &y).unwrap()),
        ));
        if kind.name == "knn" {
            let model = kind.learner.fit(&untidy_csr(&x), &y).unwrap();
            files.push(("knn-sparse".to_owned(), ModelFile::new(model)));
            let single = Matrix::from_fn(18, 20, |i, j| x.row(i).unwrap()[j] as f32).unwrap();
            let model = kind.learner.fit(&single, &y).unwrap();
            files.push(("knn-f32".to_owned(), ModelFile::new(model)));
        }
    }
    let few_columns = map(&x, |_, j, z| if j % 5 == 2 { z } else { 0.0 });
    let steps = Preprocessing::new()
        .impute(true)
        .transforms([Transform::Log, Transform::Unit]);
    for (name, steps) in [
        ("occupied", steps.clone()),
        ("occupied-projected", steps.standardize(true).project(3)),
    ] {
        files.push((
            name.to_owned(),
            ModelFile::new(steps.before(Svm::new()).fit(&few_columns, &y).unwrap()),
        ));
    }
    let words = Preprocessing::new().transforms([Transform::TfIdf]);
    let sparse_kinds: [(&str, Box<dyn Classify>); 3] = [
        ("occupied-tf-idf", Box::new(words.before(Svm::new()))),
        (
            "occupied-vote",
            Box::new(
                Ensemble::new()
                    .k(1)
                    .members(Members::Count(3))
                    .combine(Combine::Vote),
            ),
        ),
        ("occupied-knn", Box::new(Knn::new().standardized())),
    ];
    for (name, learner) in sparse_kinds {
        let model = learner.fit(&untidy_csr(&few_columns), &y).unwrap();
        files.push((name.to_owned(), ModelFile::new(model)));
    }
    // So narrow that the finer codes are empty.
    let coded = Knn::new().delta(Delta::new(1e-6).unwrap());
    let model = coded
        .fit(&rows_of_width(0, 1024, 64), &in_turn(1024, 3))
        .unwrap();
    files.push(("knn-coded".to_owned(), ModelFile::new(model)));
    for kind in regressors() {
        files.push((
            kind.name.to_owned(),
            ModelFile::new(kind.learner.fit(&x, &targets).unwrap()),
        ));
    }
    files
}

/// Alters the header, and signs the file again so that only deeper checks can object.
pub(crate) fn resigned(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    let at = bytes
        .windows(from.len())
        .position(|window| window == from.as_bytes())
        .unwrap();
    let mut bytes = bytes[..bytes.len() - 32].to_vec();
    bytes[at..][..from.len()].copy_from_slice(to.as_bytes());
    bytes.extend(Sha256::digest(&bytes));
    bytes
}

#[test]
#[ignore = "writes the fixtures of new kinds; those that exist are never replaced"]
fn write_missing_fixtures() {
    for (name, mut file) in one_of_each_kind() {
        let path = fixtures().join(format!("{name}.safetensors"));
        let scores = file.model.scores(&queries(file.model.features())).unwrap();
        file.extra.insert(
            "scores".to_owned(),
            serde_json::to_string(scores.as_slice()).unwrap(),
        );
        if !path.exists() {
            file.save(path).unwrap();
        }
    }
}

#[test]
fn every_kind_has_a_fixture() {
    for (name, _) in one_of_each_kind() {
        let exists = fixtures().join(format!("{name}.safetensors")).exists();
        assert!(
            exists,
            "{name}: run `cargo test -p rp-learners -- --ignored write_missing`"
        );
    }
}

#[test]
fn every_fixture_opens_and_scores_as_it_did() {
    for entry in fs::read_dir(fixtures()).unwrap() {
        let path = entry.unwrap().path();
        let file = ModelFile::load(&path).unwrap();
        let expected: Vec<f64> = serde_json::from_str(&file.extra["scores"]).unwrap();
        let scores = file.model.scores(&queries(file.model.features())).unwrap();
        assert_close(
            scores.as_slice(),
            &expected,
            1e-12,
            &path.display().to_string(),
        );
    }
    let (old, new) = (
        ModelFile::load(fixtures().join("all-fields.safetensors")).unwrap(),
        full_file(),
    );
    assert!(matches!(&old.model, Predictor::Classifier(model) if model.classes()[1] == "β-cell"));
    assert_eq!(
        (old.feature_names, old.label_name),
        (new.feature_names, new.label_name)
    );
    assert_eq!(old.index_base, new.index_base);
    assert_eq!(old.certificates[0].confidence, 0.95);
}

#[test]
fn format_1_means_become_a_step_that_survives_saving() {
    let old = ModelFile::load(fixtures().join("all-fields.safetensors")).unwrap();
    let gaps = Matrix::from_vec(vec![f64::NAN; 3], 1, 3).unwrap();
    let filled = Matrix::from_vec(vec![0.1, 0.0, 5e-324], 1, 3).unwrap();
    assert_eq!(
        old.model.scores(&gaps).unwrap(),
        old.model.scores(&filled).unwrap()
    );
    assert!(old.model.report().parameters.is_empty());
    for entry in fs::read_dir(fixtures()).unwrap() {
        let old = ModelFile::load(entry.unwrap().path()).unwrap();
        assert_eq!(
            ModelFile::from_bytes(&old.to_bytes().unwrap()).unwrap(),
            old
        );
    }
}

#[test]
fn format_1_deviations_rank_the_features_and_survive_saving() {
    let old = ModelFile::load(fixtures().join("../format-1/unscaled.safetensors")).unwrap();
    let again = ModelFile::from_bytes(&old.to_bytes().unwrap()).unwrap();
    for file in [old, again] {
        let ranking = file.model.ranking().unwrap().unwrap().features;
        assert_eq!(
            Vec::from_iter(ranking.iter().map(|ranked| ranked.feature)),
            [0, 1, 2]
        );
        // As 0.1.0's `rp inspect` gave them.
        let effects = Vec::from_iter(ranking.iter().map(|ranked| ranked.standardized.unwrap()));
        assert_close(
            &effects,
            &[2.093441189833137, 1.4169748995378446, 0.6979441019102149],
            1e-12,
            "standardised weights",
        );
    }
}

#[test]
fn a_sparse_layout_that_disagrees_with_itself_is_refused() {
    let x = CsrMatrix::from_rows([[(70, 1.0)], [(20, 2.0)], [(99, 3.0)]], 100).unwrap();
    let bytes = ModelFile::new(Svm::new().fit(&x, &[0, 1, 1]).unwrap())
        .to_bytes()
        .unwrap();
    assert_eq!(ModelFile::from_bytes(&bytes).unwrap().model.features(), 100);
    let narrower = resigned(&bytes, r#"features\":100"#, r#"features\": 99"#);
    assert_refused(ModelFile::from_bytes(&narrower), "out of range");
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let bytes = full_file().to_bytes().unwrap();
    for at in 0..bytes.len() {
        let cause = if at < 9 {
            "not an rp model"
        } else {
            "cut short"
        };
        assert_refused(ModelFile::from_bytes(&bytes[..at]), cause);
        let mut altered = bytes.clone();
        altered[at] ^= 1 << (at % 8);
        assert!(ModelFile::from_bytes(&altered).is_err(), "byte {at}");
    }
    let mut altered = bytes.clone();
    altered[bytes.len() - 40] ^= 1;
    assert_refused(ModelFile::from_bytes(&altered), "checksum");
    assert_refused(
        ModelFile::from_bytes(b"gene,value\nBRCA1,2.5\n"),
        "not an rp model",
    );
}

#[test]
fn a_newer_or_inconsistent_file_is_refused_with_the_reason() {
    let bytes = full_file().to_bytes().unwrap();
    for (from, to, cause) in [
        (r#"version\":2"#, r#"version\":3"#, "has format 3"),
        (
            r#"generator\":1"#,
            r#"generator\":9"#,
            "generator version 9",
        ),
        (r#"seed\":0"#, r#"seed\":1"#, "does not have the entries"),
        (r#"\"k\":2"#, r#"\"k\":3"#, "does not have the entries"),
        (r#"base\":1"#, r#"base\":7"#, "index base"),
        ("2.weights", "3.weights", "2.weights"),
        (
            r#"0.means":{"dtype":"F"#,
            r#"0.means":{"dtype":"I"#,
            "wrong type",
        ),
        ("\"shape\":[1,2]", "\"shape\":[2,1]", "sizes in step 2"),
    ] {
        assert_refused(ModelFile::from_bytes(&resigned(&bytes, from, to)), cause);
    }
}

#[test]
fn an_inconsistent_neighbour_model_is_refused_with_the_reason() {
    let bytes = fs::read(fixtures().join("knn-reranked.safetensors")).unwrap();
    for (from, to, cause) in [
        (
            r#"classes\":3"#,
            r#"classes\":2"#,
            "class that does not exist",
        ),
        (
            r#"neighbors\":1"#,
            r#"neighbors\":0"#,
            "number of neighbours",
        ),
        (r#"metric\":\"e"#, r#"metric\":\"x"#, "no metric"),
        (r#"seed\":5"#, r#"seed\":6"#, "does not have the entries"),
    ] {
        assert_refused(ModelFile::from_bytes(&resigned(&bytes, from, to)), cause);
    }
}

#[test]
fn a_shortlist_in_another_projection_than_the_search_would_use_is_refused() {
    let bytes = fs::read(fixtures().join("knn-reranked.safetensors")).unwrap();
    let saved = Projection::new(Family::Gaussian, 6, 20, 5).unwrap();
    let narrower = Projection::new(Family::Gaussian, 6, 19, 5).unwrap();
    let fingerprint = |projection: Projection| format!("{:016x}", projection.fingerprint());
    for (from, to, other) in [
        (r#"member\":0"#, r#"member\":1"#, saved.with_member(1)),
        (r#"20,\"seed"#, r#"19,\"seed"#, narrower),
    ] {
        let bytes = resigned(&bytes, &fingerprint(saved), &fingerprint(other));
        assert_refused(
            ModelFile::from_bytes(&resigned(&bytes, from, to)),
            "does not fit its rows",
        );
    }
}

#[test]
fn a_later_kind_of_note_or_stop_does_not_keep_a_model_from_opening() {
    let bytes = fs::read(fixtures().join("svm.safetensors")).unwrap();
    let later = ModelFile::from_bytes(&resigned(&bytes, "converged", "timed_out")).unwrap();
    let now = ModelFile::from_bytes(&bytes).unwrap();
    assert!(now.model.report().convergence.is_some());
    assert_eq!(later.model.report().convergence, None);
    assert_eq!(later.model.linear().unwrap(), now.model.linear().unwrap());

    let bytes = fs::read(fixtures().join("auto.safetensors")).unwrap();
    let later =
        ModelFile::from_bytes(&resigned(&bytes, r#"kind\":\"chose"#, r#"kind\":\"later"#)).unwrap();
    let now = ModelFile::from_bytes(&bytes).unwrap();
    assert_eq!(later.model.report().notes, now.model.report().notes[1..]);
}

#[test]
fn a_saved_certificate_is_no_stronger_than_the_one_it_records() {
    let (x, y) = blobs([60, 4], 2, 4.0, 3);
    let model = Fld::new().standardized().fit(&x, &y).unwrap();
    let audit = Audit::training(&model, &x, &y).unwrap();
    let saved = |theorem| {
        SavedCertificate::from_certificate(&audit.certify(theorem, Delta::new(0.05).unwrap()))
    };
    assert_eq!(saved(Theorem::Holdout), None);
    assert_eq!(saved(Theorem::Vc).unwrap().reason, None);
    let centered = saved(Theorem::CenteredFlipPacBayes).unwrap();
    assert!(centered.status == "indicative" && centered.reason.is_some());
}

#[test]
fn a_failed_save_leaves_the_earlier_file_and_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.safetensors");
    let mut file = full_file();
    fs::write(&path, "older").unwrap();
    file.save(&path).unwrap();

    file.feature_names = Some(vec!["only one".to_owned()]);
    assert_refused(file.save(&path), "1 feature names for 3 features");
    assert_refused(
        full_file().save(folder.path().join("no/such")),
        "cannot write",
    );
    assert_refused(full_file().save(folder.path()), "cannot write");
    assert_eq!(ModelFile::load(&path).unwrap(), full_file());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert!(matches!(
        ModelFile::load(folder.path().join("absent")),
        Err(Error::Io { .. })
    ));
}

#[test]
fn a_loaded_model_keeps_the_sharper_certificate_of_one_through_the_origin() {
    let (x, y) = blobs([40, 3], 2, 2.0, 1);
    let labels: Vec<String> = y.iter().map(ToString::to_string).collect();
    let model = Svm::new().intercept(false).fit(&x, &labels).unwrap();
    let bytes = ModelFile::new(model).to_bytes().unwrap();
    let Predictor::Classifier(loaded) = ModelFile::from_bytes(&bytes).unwrap().model else {
        panic!("a classifier was saved");
    };
    let audit = Audit::training(&loaded, &x, &labels).unwrap();
    let certificate = audit.certify(Theorem::CenteredFlipPacBayes, Delta::new(0.05).unwrap());
    assert!(certificate.proved().is_some(), "{certificate}");
}

#[test]
fn names_may_be_longer_than_a_safetensors_header() {
    let long = Vec::from_iter(["β", "b", "c"].map(|letter| letter.repeat(26_000_000)));
    assert!(long.concat().len() > 100_000_000);
    let mut file = full_file();
    file.feature_names = Some(long.clone());
    // Not `assert_eq`, which would print them.
    assert!(ModelFile::from_bytes(&file.to_bytes().unwrap()).unwrap() == file);

    let x = queries(3);
    let index = NeighborSearch::new().index(&x).unwrap();
    let mut details = IndexFile::new(index);
    details.row_names = Some([&long[..], &[String::new()]].concat());
    details.feature_names = Some(long.clone());
    let bytes = details.to_bytes().unwrap();
    let read = IndexFile::from_bytes(&bytes).unwrap();
    assert!((read.row_names, read.feature_names) == (details.row_names, details.feature_names));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "rows").unwrap();
    let mut record = SpaceFile::new(Preprocessing::new().project(2).fit(&x).unwrap());
    (record.feature_names, record.dropped) = (Some(long.clone()), long);
    record.save_beside(&path).unwrap();
    assert!(SpaceFile::load_beside(&path).unwrap() == Some(record));
}

#[test]
fn names_that_their_ends_do_not_divide_are_refused() {
    let mut file = full_file();
    file.feature_names = Some(vec![String::new(); 3]);
    assert_eq!(
        ModelFile::from_bytes(&file.to_bytes().unwrap()).unwrap(),
        file
    );
    file.feature_names = Some(["β", "b", "c"].map(String::from).into());
    let bytes = file.to_bytes().unwrap();
    let written =
        |ends: [u8; 3]| String::from_iter(ends.map(|end| format!("{}\0\0\0\0\0\0\0", end as char)));
    for ends in [[1, 3, 4], [3, 2, 4], [2, 3, 5], [2, 3, 3]] {
        let altered = resigned(&bytes, &written([2, 3, 4]), &written(ends));
        assert_refused(ModelFile::from_bytes(&altered), "do not divide");
    }
}

//! Neighbour indexes in files.

use std::path::PathBuf;

use rp_learners::{
    Classify, CsrMatrix, Family, Knn, Matrix, Metric, ModelFile, NeighborIndex, NeighborSearch,
};

use crate::files::resigned;
use crate::samples::{assert_close, assert_refused, in_turn, untidy_csr};

fn fixture(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/index-fixtures");
    folder.join(format!("{name}.safetensors"))
}

/// The fixtures index these rows, so they must never change.
fn rows(first: usize, count: usize) -> Matrix<f64> {
    let entry = |i, j| ((first + i + 3) * (j + 5) * (first + i + 7 * j) % 61_usize) as f64;
    Matrix::from_fn(count, 20, |i, j| (entry(i, j) - 20.0).max(0.0)).unwrap()
}

fn one_of_each_kind() -> Vec<(&'static str, NeighborIndex<'static>)> {
    let (x, exact) = (rows(0, 12), NeighborSearch::new());
    let single = Matrix::from_fn(12, 20, |i, j| x.row(i).unwrap()[j] as f32).unwrap();
    let (sparse, cosine) = (untidy_csr(&x), exact.metric(Metric::Cosine));
    let compressive = cosine.compressive(9).family(Family::SPARSE_SIGN).seed(5);
    [
        ("exact", exact.index(&x)),
        ("f32", exact.index(&single)),
        ("sparse", cosine.index(&sparse)),
        ("compressive", compressive.index(&sparse)),
        ("reranked", compressive.rerank(4).index(&x)),
    ]
    .map(|(name, index)| (name, index.unwrap().into_owned().unwrap()))
    .into()
}

#[test]
#[ignore = "writes the fixtures of new kinds; those that exist are never replaced"]
fn write_missing_fixtures() {
    for (name, index) in one_of_each_kind() {
        if !fixture(name).exists() {
            index.save(fixture(name)).unwrap();
        }
    }
}

#[test]
fn a_loaded_index_answers_as_the_saved_one() {
    let queries = rows(20, 5);
    for (name, index) in one_of_each_kind() {
        let bytes = index.to_bytes().unwrap();
        let loaded = NeighborIndex::from_bytes(&bytes).unwrap();
        assert_eq!(loaded.to_bytes().unwrap(), bytes, "{name}");
        let [found, expected] = [&loaded, &index].map(|index| index.search(&queries, 3).unwrap());
        assert_eq!(found, expected, "{name}");
    }
}

#[test]
fn reranking_breaks_ties_alike_before_and_after_saving() {
    // Equal counts in few dimensions leave many candidates tied but for rounding.
    let text = |i: usize| (0..3).map(move |at| ((7 * i + 11 * at * i + at) % 50, 0.1_f32));
    let texts = CsrMatrix::from_rows((0..300).map(text), 50).unwrap();
    let search = NeighborSearch::new()
        .compressive(9)
        .family(Family::SPARSE_SIGN);
    let index = search.rerank(4).index(&texts).unwrap();
    let loaded = NeighborIndex::from_bytes(&index.to_bytes().unwrap()).unwrap();
    assert_eq!(
        loaded.search(&texts, 4).unwrap(),
        index.search(&texts, 4).unwrap()
    );
}

#[test]
fn every_fixture_answers_as_a_new_index() {
    let queries = rows(20, 5);
    for (name, new) in one_of_each_kind() {
        let old = NeighborIndex::load(fixture(name)).unwrap();
        assert_eq!(old.projection(), new.projection(), "{name}");
        let [old, new] = [old, new].map(|index| index.search(&queries, 3).unwrap());
        assert_eq!(old.indices(), new.indices(), "{name}");
        assert_close(old.distances(), new.distances(), 1e-12, name);
    }
}

#[test]
fn an_inconsistent_index_is_refused_with_the_reason() {
    for (name, from, to, cause) in [
        ("exact", r#"features\":20"#, r#"features\":21"#, "width"),
        ("sparse", r#"features\":20"#, r#"features\":10"#, "damaged"),
        ("compressive", r#"seed\":5"#, r#"seed\":6"#, "entries"),
        (
            "compressive",
            r#"features\":20"#,
            r#"features\":21"#,
            "disagrees",
        ),
        ("compressive", "[12,9]", "[9,12]", "width"),
        (
            "reranked",
            r#"candidates\":4"#,
            r#"candidates\":0"#,
            "re-rank",
        ),
    ] {
        let bytes = std::fs::read(fixture(name)).unwrap();
        assert_refused(
            NeighborIndex::from_bytes(&resigned(&bytes, from, to)),
            cause,
        );
    }
}

#[test]
fn a_model_and_an_index_are_told_apart() {
    assert_refused(ModelFile::load(fixture("exact")), "index, not a model");
    let model = Knn::new().fit(&rows(0, 12), &in_turn(12, 2)).unwrap();
    let bytes = ModelFile::new(model).to_bytes().unwrap();
    assert_refused(NeighborIndex::from_bytes(&bytes), "model, not a neighbour");
}

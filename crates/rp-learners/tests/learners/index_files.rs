//! Neighbour indexes in files.

use std::path::PathBuf;

use rp_learners::{
    Classify, CsrMatrix, Delta, Family, IndexFile, Knn, Matrix, Metric, ModelFile, NeighborIndex,
    NeighborSearch, Preprocessing,
};
use safetensors::SafeTensors;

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
        (
            "too-few-to-code",
            exact.delta(Delta::new(0.01).unwrap()).index(&x),
        ),
        ("f32", exact.index(&single)),
        ("sparse", cosine.index(&sparse)),
        ("compressive", compressive.index(&sparse)),
        ("reranked", compressive.rerank(4).index(&x)),
        (
            "inner-product",
            exact.metric(Metric::InnerProduct).index(&x),
        ),
    ]
    .map(|(name, index)| (name, index.unwrap().into_owned().unwrap()))
    .into()
}

/// Their few values compress well.
pub(crate) fn rows_of_width(first: usize, count: usize, width: usize) -> Matrix<f32> {
    let entry = |i: usize, j: usize| ((first + i + 37 * j * j) * (1 + j % 5) / 128 % 4) as f32;
    Matrix::from_fn(count, width, entry).unwrap()
}

/// The fewest features that have both kinds of code.
fn coded_rows(first: usize, count: usize) -> Matrix<f32> {
    rows_of_width(first, count, 128)
}

/// The finer codes of these have two bits a value, and three.
const CODED: [(&str, usize); 2] = [("coded", 128), ("coded-3-bits", 448)];

fn coded_at(width: usize) -> NeighborIndex<'static> {
    let search = NeighborSearch::new()
        .delta(Delta::new(1e-6).unwrap())
        .seed(u64::MAX);
    search
        .index(&rows_of_width(0, 1024, width))
        .unwrap()
        .into_owned()
        .unwrap()
}

fn coded() -> NeighborIndex<'static> {
    coded_at(128)
}

#[test]
#[ignore = "writes the fixtures of new kinds; those that exist are never replaced"]
fn write_missing_fixtures() {
    for (name, index) in one_of_each_kind()
        .into_iter()
        .chain(CODED.map(|(name, width)| (name, coded_at(width))))
    {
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
fn saved_codes_are_used_as_they_are() {
    // At this δ many answers are wrong, and only the same codes would give the same ones.
    let (index, queries) = (coded(), coded_rows(2000, 200));
    let index = index.with_delta(Delta::new(0.999).ok()).unwrap();
    let bytes = index.to_bytes().unwrap();
    let loaded = NeighborIndex::from_bytes(&bytes).unwrap();
    assert_eq!(loaded.to_bytes().unwrap(), bytes);
    assert_eq!(
        loaded.search(&queries, 1).unwrap(),
        index.search(&queries, 1).unwrap()
    );
    let rotation = 4 * 128 * 128 + 8 * 128;
    assert!(((bytes.len() - rotation) as f64) < 1.15 * (4 * 1024 * 128) as f64);

    // Another seed would give another rotation, were it drawn again.
    let from = format!("{}", u64::MAX);
    let reseeded = resigned(&bytes, &from, &format!("{}", u64::MAX - 1));
    let again = NeighborIndex::from_bytes(&reseeded)
        .unwrap()
        .to_bytes()
        .unwrap();
    assert!(again == reseeded);
}

#[test]
fn the_fixtures_with_codes_answer_as_the_exact_search() {
    for (name, width) in CODED {
        let (old, queries) = (
            NeighborIndex::load(fixture(name)).unwrap(),
            rows_of_width(2000, 200, width),
        );
        let found = old.search(&queries, 3).unwrap();
        assert!(found.reranked().unwrap() < 128.0, "{name}");
        let old = old.with_delta(None).unwrap();
        assert!(
            found.iter().eq(old.search(&queries, 3).unwrap().iter()),
            "{name}"
        );
    }
}

#[test]
fn inconsistent_codes_are_refused() {
    let bytes = coded().to_bytes().unwrap();
    for (from, to, cause) in [
        ("[1024,128]", "[2048, 64]", "width"),
        ("codes.signs", "codes.sighs", "codes.signs"),
        (r#"delta\":1e-6"#, r#"delta\":1e+6"#, "delta"),
    ] {
        assert_refused(
            NeighborIndex::from_bytes(&resigned(&bytes, from, to)),
            cause,
        );
    }
    let header = u64::from_le_bytes(*bytes.first_chunk().unwrap()) as usize;
    let places: serde_json::Value = serde_json::from_slice(&bytes[8..8 + header]).unwrap();
    for array in ["codes.rotation", "codes.terms"] {
        let start = 8 + header + places[array]["data_offsets"][0].as_u64().unwrap() as usize;
        let mut altered = bytes.clone();
        altered[start..start + 4].copy_from_slice(&1e30_f32.to_le_bytes());
        assert_refused(NeighborIndex::from_bytes(&altered), "checksum");
        assert_refused(
            NeighborIndex::from_bytes(&resigned(&altered, "rp-index", "rp-index")),
            "out of range",
        );
    }
}

#[test]
fn details_come_back_and_must_fit_the_index() {
    let x = rows(0, 12);
    let mut file = IndexFile::new(NeighborSearch::new().index(&x).unwrap());
    file.row_names = Some(Vec::from_iter((0..12).map(|row| format!("=\"{row}"))));
    file.imputer = Some(Preprocessing::new().impute(true).fit(&x).unwrap());
    file.extra.insert("by".to_owned(), "a test".to_owned());
    let details = |file: IndexFile<'_>| (file.row_names, file.imputer, file.extra);
    let loaded = IndexFile::from_bytes(&file.to_bytes().unwrap()).unwrap();
    assert_eq!(details(loaded), details(file.clone()));
    let of_format_1 = IndexFile::load(fixture("exact")).unwrap();
    assert_eq!(details(of_format_1), Default::default());

    file.imputer = Some(Preprocessing::new().standardize(true).fit(&x).unwrap());
    assert_refused(file.to_bytes(), "only fill gaps");
    file.row_names = Some(Vec::new());
    assert_refused(file.to_bytes(), "0 row names for 12 rows");
}

#[test]
fn a_file_is_laid_out_as_safetensors_would() {
    let folder = tempfile::tempdir().unwrap();
    for (name, index) in one_of_each_kind().into_iter().chain([("coded", coded())]) {
        let path = folder.path().join(name);
        index.save(&path).unwrap();
        let bytes = std::fs::read(path).unwrap();
        let (_, header) = SafeTensors::read_metadata(&bytes).unwrap();
        let arrays = SafeTensors::deserialize(&bytes).unwrap().tensors();
        let theirs = safetensors::serialize(arrays, header.metadata().clone()).unwrap();
        assert!(
            bytes == theirs && bytes == index.to_bytes().unwrap(),
            "{name}"
        );
    }
}

#[test]
fn saving_and_loading_make_no_copy_of_the_rows() {
    let folder = tempfile::tempdir().unwrap();
    let (path, x) = (folder.path().join("index"), coded_rows(0, 8192));
    let sparse = untidy_csr(&rows(0, 20_000));
    let search = NeighborSearch::new().delta(Delta::new(0.01).unwrap());
    for index in [search.index(&x).unwrap(), search.index(&sparse).unwrap()] {
        let saving = allocation_counter::measure(|| index.save(&path).unwrap());
        let loading = allocation_counter::measure(|| drop(NeighborIndex::load(&path).unwrap()));
        // A copy of the rows would add over 0.85 of the file. The codes are under 0.15.
        let size = std::fs::metadata(&path).unwrap().len();
        assert!(saving.bytes_max < size / 2, "{saving:?} for {size}");
        assert!(
            (size..size + size / 2).contains(&loading.bytes_max),
            "{loading:?} for {size}"
        );
    }
}

#[test]
fn damage_to_any_early_byte_is_called_damage() {
    let bytes = std::fs::read(fixture("exact")).unwrap();
    for at in 0..64 {
        let mut altered = bytes.clone();
        altered[at] ^= 1;
        assert_refused(NeighborIndex::from_bytes(&altered), "damaged");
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

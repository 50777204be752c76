//! The invariants of rp-learners' saved models, indexes and accumulators.

use rp_core::{CsrMatrix, Matrix};
use rp_learners::{
    Covariance, Error, Fld, FldAccumulator, LeastSquares, LeastSquaresAccumulator, ModelFile,
    NeighborIndex, Predictor,
};

use crate::seal;

/// A projection of any width takes a few bytes to describe, but not to use.
const MOST_FEATURES: usize = 1 << 12;
const ROWS: usize = 3;

/// A model file, an index file or an accumulator's state, whose checksums need not be right.
pub fn model(input: &[u8]) -> bool {
    if input.starts_with(b"rp-accum") {
        return accumulator(&seal::accumulator(input));
    }
    let as_given = saved(&seal::checksum(input));
    seal::container(input).is_some_and(|bytes| saved(&bytes)) || as_given
}

fn saved(bytes: &[u8]) -> bool {
    let file = ModelFile::from_bytes(bytes).map(|file| check_file(&file));
    let index = NeighborIndex::from_bytes(bytes).map(|index| check_index(&index));
    file.is_ok() || index.is_ok()
}

fn check_index(index: &NeighborIndex<'_>) {
    let bytes = index.to_bytes().expect("what loads can be saved");
    let again = NeighborIndex::from_bytes(&bytes).expect("what is saved can be loaded");
    assert!(
        again.to_bytes().unwrap() == bytes,
        "saving changed the index"
    );
    if index.features() > MOST_FEATURES {
        return;
    }
    let ((dense, sparse), top) = (queries(index.features()), index.rows().min(2));
    for found in [index.search(&dense, top), index.search(&sparse, top)]
        .iter()
        .flatten()
    {
        assert_eq!(found.indices().len(), ROWS * top);
        for (rows, distances) in found.iter() {
            assert!(rows.iter().all(|&row| row < index.rows()));
            assert!(distances.is_sorted() && distances.iter().all(|far| far.is_finite()));
        }
    }
}

fn check_file(file: &ModelFile) {
    let bytes = file.to_bytes().expect("what loads can be saved");
    let again = ModelFile::from_bytes(&bytes).expect("what is saved can be loaded");
    assert!(
        again.to_bytes().unwrap() == bytes,
        "saving changed the model"
    );
    let model = &file.model;
    if model.features() > MOST_FEATURES {
        return;
    }
    let (dense, sparse) = queries(model.features());
    let scores = model.scores(&dense).ok();
    assert_eq!(again.model.scores(&dense).ok(), scores);
    for scores in scores.iter().chain(&model.scores(&sparse)) {
        assert_eq!(scores.rows(), ROWS);
        assert!(scores.as_slice().iter().all(|score| score.is_finite()));
    }
    if let Predictor::Classifier(classifier) = model {
        assert_eq!(classifier.predict(&dense).is_ok(), scores.is_some());
    }
    if let Ok(Some(linear)) = model.linear() {
        assert_eq!(linear.weights().cols(), model.features());
        assert!(
            linear
                .weights()
                .as_slice()
                .iter()
                .all(|weight| weight.is_finite())
        );
    }
}

fn queries(features: usize) -> (Matrix<f64>, CsrMatrix<f64>) {
    let dense = Matrix::from_fn(ROWS, features, |i, j| ((7 * i + 3 * j) % 11) as f64 - 4.0);
    let rows: [_; ROWS] = [vec![], vec![(0, 1.5)], vec![(features - 1, -2.0)]];
    (
        dense.unwrap(),
        CsrMatrix::from_rows(rows, features).unwrap(),
    )
}

/// Overflow may make any step fail, but what succeeds must give a state that loads again.
fn accumulator(bytes: &[u8]) -> bool {
    if let Ok(mut total) = FldAccumulator::from_bytes(bytes) {
        assert!(total.to_bytes() == bytes, "saving changed the state");
        check_fit(total.fit(&Fld::new()));
        total.merge(&total.clone()).ok();
        total
            .add_projected(&queries(total.projection().k()).0, &[0; ROWS])
            .ok();
        assert_eq!(
            FldAccumulator::from_bytes(&total.to_bytes()).unwrap(),
            total
        );
        check_fit(total.fit(&Fld::new().covariance(Covariance::Diagonal)));
        true
    } else if let Ok(mut total) = LeastSquaresAccumulator::from_bytes(bytes) {
        assert!(total.to_bytes() == bytes, "saving changed the state");
        check_fit(total.fit(&LeastSquares::new()));
        total.merge(&total.clone()).ok();
        total
            .add_projected(&queries(total.projection().k()).0, &[1.0; ROWS])
            .ok();
        assert_eq!(
            LeastSquaresAccumulator::from_bytes(&total.to_bytes()).unwrap(),
            total
        );
        check_fit(total.fit(&LeastSquares::new().intercept(false)));
        true
    } else {
        false
    }
}

fn check_fit(model: Result<impl Into<Predictor>, Error>) {
    if let Ok(model) = model {
        check_file(&ModelFile::new(model));
    }
}

//! Input whose columns are mostly empty, as hashed features are.

use rp_learners::{
    Audit, Auto, Classify, CsrMatrix, Delta, Ensemble, Erm, Family, Flip, Knn, Learner, Matrix,
    ModelFile, Preprocessing, Projection, Scaler, Svm, Theorem, Transform,
};

use crate::samples::{assert_close, blobs, map, untidy_csr, weights};

/// Column j becomes column j·`stride` of `features`.
fn spread(x: &Matrix<f64>, stride: usize, features: usize) -> CsrMatrix<f64> {
    let rows = x.as_slice().chunks(x.cols());
    let rows = rows.map(|row| {
        (0..)
            .step_by(stride)
            .zip(row.iter().copied())
            .filter(|entry| entry.1 != 0.0)
    });
    CsrMatrix::from_rows(rows, features).unwrap()
}

fn sample(classes: usize) -> (Matrix<f64>, Vec<usize>) {
    let (x, y) = blobs([45, 30], classes, 1.5, 1);
    (map(&x, |_, _, z| z.max(0.0)), y)
}

/// No vector as wide as the features could be had here, so anything that needed one would fail.
#[test]
fn a_width_of_two_to_the_fifty_costs_nothing_and_changes_nothing() {
    let (x, y) = sample(3);
    let (narrow, wide) = (spread(&x, 1, 30), spread(&x, 1 << 44, 1 << 50));
    let weighted = Preprocessing::new()
        .impute(true)
        .transforms([Transform::TfIdf]);
    let learners: [Box<dyn Classify>; _] = [
        Box::new(Auto::new().standardized()),
        Box::new(Ensemble::new().members(5).family(Family::Rademacher)),
        Box::new(Flip::new()),
        Box::new(Knn::new().standardized()),
        Box::new(weighted.before(Svm::new())),
    ];
    for learner in learners {
        let (expected, model) = (
            learner.fit(&narrow, &y).unwrap(),
            learner.fit(&wide, &y).unwrap(),
        );
        let [ours, theirs] = [model.scores(&wide), expected.scores(&narrow)].map(Result::unwrap);
        assert_close(ours.as_slice(), theirs.as_slice(), 1e-9, learner.name());
        if let Some((ours, theirs)) = model.ranking().unwrap().zip(expected.ranking().unwrap()) {
            assert_eq!(ours.features[0].feature, theirs.features[0].feature << 44);
        }
        let file = ModelFile::new(model);
        let bytes = file.to_bytes().unwrap();
        assert!(bytes.len() < 20_000, "{}: {}", learner.name(), bytes.len());
        assert_eq!(ModelFile::from_bytes(&bytes).unwrap(), file);
    }
    let (x, y) = sample(2);
    let wide = spread(&x, 1 << 44, 1 << 50);
    let model = Erm::new()
        .compressive(3)
        .standardized()
        .fit(&wide, &y)
        .unwrap();
    assert_eq!(model.ranking().unwrap().unwrap().features.len(), 30);
    assert!(
        Audit::training(&model, &wide, &y)
            .unwrap()
            .margins()
            .is_ok()
    );
}

#[test]
fn a_projection_after_scaling_still_uses_each_features_own_column() {
    let (x, y) = sample(2);
    let x = Matrix::from_fn(45, 300, |i, j| {
        if j % 10 == 3 {
            x.row(i).unwrap()[j / 10]
        } else {
            0.0
        }
    })
    .unwrap();
    // New rows have values where the training rows had none.
    let new = map(&x, |_, j, z| z + (j % 4) as f64);
    let scaler = Scaler::fit(&x).unwrap();
    let scaled = |x| map(x, |_, j, z| (z - scaler.means()[j]) * scaler.factors()[j]);
    assert_eq!(scaler.transform(&new).unwrap(), scaled(&new));
    for family in [Family::Gaussian, Family::SPARSE_SIGN, Family::Srht] {
        let projection = Projection::new(family, 8, 300, 2).unwrap();
        let project = |x| projection.apply(&scaled(x)).unwrap();
        let expected = Ensemble::new()
            .fit(&project(&x), &y)
            .unwrap()
            .scores(&project(&new))
            .unwrap();
        let learner = Ensemble::new()
            .compressive(8)
            .family(family)
            .seed(2)
            .standardized();
        for model in [learner.fit(&x, &y), learner.fit(&untidy_csr(&x), &y)].map(Result::unwrap) {
            assert_eq!(model.projection(), Some(projection));
            let linear = model.linear().unwrap().unwrap();
            for scores in [
                model.scores(&new),
                model.scores(&untidy_csr(&new)),
                linear.scores(&new),
            ] {
                assert_close(
                    scores.unwrap().as_slice(),
                    expected.as_slice(),
                    1e-9,
                    family.name(),
                );
            }
        }
    }
}

/// Which columns are empty is learnt from the sample, so the VC bound must count them all.
#[test]
fn leaving_out_empty_columns_sharpens_no_bound() {
    let (x, y) = sample(2);
    let (wide, delta) = (spread(&x, 10, 300), Delta::new(0.05).unwrap());
    let model = Svm::new().fit(&wide, &y).unwrap();
    assert_eq!(weights(&model).len(), 300);
    let audit = Audit::training(&model, &wide, &y).unwrap();
    let (rows, features) = (
        rp_theory::SampleSize::new(45).unwrap(),
        rp_theory::Dim::new(300).unwrap(),
    );
    let expected = rp_theory::certificate::vc(rows, features, audit.errors(), delta).unwrap();
    assert_eq!(audit.certify(Theorem::Vc, delta).proved(), Some(&expected));
}

#[test]
fn ranking_a_projected_model_costs_nothing_for_empty_columns() {
    let rows = (0..20).map(|row| [(row % 2, 1.0), (1 << 39, 1.0 + row as f64)]);
    let x = CsrMatrix::from_rows(rows, 1 << 40).unwrap();
    let model = Svm::new()
        .compressive(64)
        .fit(&x, &crate::samples::in_turn(20, 2))
        .unwrap();
    let ranked = model.ranking().unwrap().unwrap().features;
    let mut features = Vec::from_iter(ranked.iter().map(|feature| feature.feature));
    features[..2].sort_unstable();
    assert_eq!(features, [0, 1, 1 << 39]);
}

#[test]
fn sparse_and_dense_rows_rank_their_features_alike() {
    let (x, y) = crate::samples::blobs([40, 30], 2, 1.0, 5);
    for offset in [0.0, 1e9] {
        let x = crate::samples::map(&x, |i, j, z| {
            if j == 0 {
                z + offset
            } else {
                z * f64::from((i + j) % 3 == 0)
            }
        });
        let entries = x.as_slice().chunks(30).map(|row| {
            row.iter()
                .copied()
                .enumerate()
                .filter(|entry| entry.1 != 0.0)
        });
        let sparse = CsrMatrix::from_rows(entries, 30).unwrap();
        let learner = rp_learners::Ensemble::new();
        let [dense, sparse] = [learner.fit(&x, &y), learner.fit(&sparse, &y)].map(|model| {
            let features = model.unwrap().ranking().unwrap().unwrap().features;
            Vec::from_iter(features.iter().map(|feature| feature.effect()))
        });
        crate::samples::assert_close(&sparse, &dense, 1e-5, "");
    }
}

//! A private field decides whether a type may cross threads, so changing one could break callers.

use std::fmt::Debug;

use rp_learners::*;

fn is_shared<T: Debug + Send + Sync>() {}
fn is_value<T: Clone + Debug + PartialEq + Send + Sync>() {}

#[test]
fn settings_and_results_are_plain_values() {
    is_value::<(Auto, Ensemble, Erm, Fld, Flip, Knn, Perceptron, Svm)>();
    is_value::<(
        Preprocessed<Compressive<LeastSquares>>,
        AveragedLeastSquares,
    )>();
    is_value::<(
        Classifier<String>,
        Regressor,
        ModelFile,
        FldAccumulator,
        LeastSquaresAccumulator,
    )>();
    is_value::<(
        Evaluation,
        RegressionEvaluation,
        Certificate,
        SetSize,
        Neighbors,
        Recovery,
    )>();
    is_value::<(
        Projection,
        Matrix<f32>,
        CsrMatrix<f32>,
        rp_data::Dataset,
        rp_data::ReadOptions,
    )>();
}

#[test]
fn the_rest_may_be_shared_between_threads() {
    is_shared::<(
        Audit,
        BasisPursuit,
        NeighborIndex<'_>,
        Box<dyn Classify>,
        Box<dyn Regress>,
    )>();
    is_shared::<(
        AnySamples<'_>,
        rp_core::Prepared<f32>,
        Error,
        rp_data::Error,
    )>();
}

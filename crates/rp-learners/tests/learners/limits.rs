//! Sizes and values far from the usual, which work in proportion or are refused.

use rp_learners::{
    Auto, Classify, Covariance, CsrMatrix, Ensemble, Fld, Flip, Geometry, Learner, LeastSquares,
    Matrix, Preprocessing, Regress,
};

use crate::samples::{
    assert_close, assert_refused, blobs, in_turn, map, noise, untidy_csr, weights,
};

/// Each column, followed by four empty ones.
fn spread_out(x: &Matrix<f64>) -> Matrix<f64> {
    let entry = |i, j| match (j % 5, (i + j) % 3) {
        (2, 1..) => x.row(i).unwrap()[j / 5],
        _ => 0.0,
    };
    Matrix::from_fn(x.rows(), 5 * x.cols(), entry).unwrap()
}

#[test]
fn flip_is_the_same_without_the_empty_columns() {
    let (x, y) = blobs([60, 8], 3, 1.0, 1);
    let x = spread_out(&x);
    let learner = Flip::new().k(8).standardized();
    let dense = learner.fit(&x, &y).unwrap();
    let sparse = learner.fit(&untidy_csr(&x), &y).unwrap();
    // The descent stops at a gain of 10⁻⁹, which leaves the weights its root or so.
    assert_close(&weights(&sparse), &weights(&dense), 1e-3, "weights");
    assert_eq!(sparse.predict(&x).unwrap(), dense.predict(&x).unwrap());
}

#[test]
fn geometry_costs_nothing_for_empty_columns() {
    let x = spread_out(&noise(20, 8, 2));
    let (offsets, indices, values) = untidy_csr(&x).into_parts();
    let wide = CsrMatrix::new(offsets, indices, values, 1 << 40).unwrap();
    let dense = Geometry::new().measure(&x).unwrap();
    let sparse = Geometry::new().measure(&wide).unwrap();
    assert_close(
        &[sparse.width(), sparse.entropy_integral()],
        &[dense.width(), dense.entropy_integral()],
        1e-9,
        "width and entropy",
    );
}

#[test]
fn values_whose_squares_vanish_are_not_taken_for_constants() {
    for shape in [[12, 30], [30, 4]] {
        let (x, y) = blobs(shape, 2, 3.0, 3);
        let x = map(&x, |_, _, value| value * 1e-300);
        assert_refused(Geometry::new().measure(&x), "rescale");
        assert_refused(
            Preprocessing::new()
                .standardize(false)
                .before(Auto::new())
                .fit(&x, &y),
            "rescale",
        );
        assert_refused(Ensemble::new().fit(&x, &y), "rescale");
        let diagonal = Fld::new().covariance(Covariance::Diagonal);
        assert_refused(diagonal.fit(&x, &y), "rescale");
        let model = diagonal.standardized().fit(&x, &y).unwrap();
        assert_eq!(model.predict(&x).unwrap(), y);
    }
}

#[test]
fn only_auto_refuses_over_a_thousand_classes() {
    let (x, y) = (noise(2002, 2, 4), in_turn(2002, 1001));
    assert_refused(Auto::new().fit(&x, &y), "at most 1000 classes");
    assert_eq!(Fld::new().fit(&x, &y).unwrap().classes().len(), 1001);
}

#[test]
fn averaged_least_squares_refuses_hours_of_work() {
    let (x, y) = (noise(100, 2000, 5), noise(100, 1, 6).into_vec());
    let averaged = |k, members| LeastSquares::new().averaged(k).members(members).fit(&x, &y);
    assert_refused(averaged(500, 10_000_000), "at this k and size");
    assert_refused(averaged(1 << 20, 1), "65536");
}

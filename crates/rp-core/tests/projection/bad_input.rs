//! Bad input gets an error that names its cause.

use rp_core::{CsrMatrix, DenseView, Error, Family, Matrix, Projection, Tuning};

use crate::support::{families, family, normal, on_each_instruction_set, projection};

#[test]
fn nan_and_infinity_are_located_by_every_kernel() {
    for family in families() {
        // At k = 2 most very sparse columns are empty, and must not hide the value.
        for [samples, k] in [[3, 2], [60, 2], [60, 50]] {
            for prepared in on_each_instruction_set(projection(family, k, 300)) {
                for (bad, col) in [
                    (f32::NAN, 0),
                    (f32::INFINITY, 131),
                    (f32::NEG_INFINITY, 299),
                ] {
                    let mut x = normal::<f32>(samples, 300);
                    x.as_mut_slice()[2 * 300 + col] = bad;
                    let sparse =
                        CsrMatrix::from_rows([[(1, 1.0)], [(2, 1.0)], [(col, bad)]], 300).unwrap();
                    for result in [prepared.apply(&x), prepared.apply(&sparse)] {
                        let message = result.unwrap_err().to_string();
                        let cause = format!("{bad} at row 2, column {col} ");
                        assert!(message.contains(&cause), "{prepared:?}: {message}");
                    }
                }
            }
        }
    }
    let y = Matrix::from_vec(vec![1.0, f64::NAN], 1, 2).unwrap();
    let error = projection(Family::Gaussian, 2, 9)
        .apply_transpose(&y)
        .unwrap_err();
    assert!(
        matches!(error, Error::NotFinite { row: 0, col: 1, .. }),
        "{error}"
    );
}

#[test]
fn overflow_is_an_error_that_names_the_row() {
    let x = Matrix::from_fn(600, 500, |i, _| if i % 250 == 249 { f32::MAX } else { 1.0 }).unwrap();
    for family in families() {
        let error = projection(family, 20, 500).apply(&x).unwrap_err();
        assert_eq!(
            error,
            Error::Overflow {
                row: 249,
                precision: "f32"
            },
            "{family}"
        );
    }
}

#[test]
fn the_first_row_to_overflow_is_named_though_a_later_task_fails_sooner() {
    let x = Matrix::from_fn(4_800, 500, |i, _| if i >= 2_399 { f32::MAX } else { 1.0 }).unwrap();
    let prepared = projection(Family::Gaussian, 20, 500)
        .prepare(Tuning::default())
        .unwrap();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build()
        .unwrap();
    // Pausing after each task that succeeds lets the other thread reach the second half.
    let pause = |_| std::thread::sleep(std::time::Duration::from_millis(5));
    let error = pool
        .install(|| prepared.apply_with_progress(&x, pause))
        .unwrap_err();
    assert!(
        matches!(error, Error::Overflow { row: 2_399, .. }),
        "{error}"
    );
}

#[test]
fn wrong_shapes_are_refused() {
    let projection = projection(Family::Gaussian, 4, 10);
    assert_eq!(projection.apply(&normal::<f32>(0, 10)), Err(Error::NoRows));
    assert_eq!(
        projection.apply(&normal::<f32>(2, 9)),
        Err(Error::FeatureCount {
            expected: 10,
            got: 9
        })
    );
    assert_eq!(
        projection.apply_transpose(&normal::<f32>(2, 10)),
        Err(Error::FeatureCount {
            expected: 4,
            got: 10
        })
    );
    assert_eq!(
        projection.apply_into(&normal::<f32>(2, 10), &mut [0.0; 7]),
        Err(Error::Shape {
            rows: 2,
            cols: 4,
            len: 7
        })
    );
    assert_eq!(
        projection.block::<f32>(0..5, 0..1),
        Err(Error::Range {
            axis: "rows",
            range: 0..5,
            len: 4
        })
    );
    assert!(DenseView::row_major(&[0.0; 5], 2, 3).is_err());
    assert!(DenseView::row_major(&[0.0; 0], 1 << 32, 1 << 32).is_err());
    assert_eq!(
        DenseView::strided(&[0.0; 6], 2, 3, 4, 1)
            .unwrap_err()
            .to_string(),
        "a 2 × 3 matrix at strides [4, 1] reaches past a slice of 6 values"
    );
    assert!(DenseView::strided(&[0.0; 6], 3, 1, usize::MAX / 2 + 1, 1).is_err());
}

#[test]
fn sizes_past_the_limits_are_refused_at_once() {
    for (family, k, features, cause) in [
        (
            Family::Gaussian,
            0,
            10,
            "k must be between 1 and 16777216, but is 0",
        ),
        (
            Family::Gaussian,
            1_000_000_000_000,
            10,
            "but is 1000000000000",
        ),
        (Family::Gaussian, 1, 0, "features must be between 1"),
        (Family::Srht, 17, 10, "between 1 and 16, but is 17"),
        (Family::Srht, 256, 1 << 32, "sparse-sign"),
        (family("very-sparse", u32::MAX), 8, 8, "one-in"),
        (family("sparse-sign", 5_000), 5_000, 8, "nonzeros"),
    ] {
        let message = Projection::new(family, k, features, 0)
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
    for (features, bytes) in [(1 << 40, 1 << 62), (1 << 60, 1 << 82)] {
        let refused = projection(Family::Gaussian, 1 << 20, features).to_matrix::<f32>();
        assert_eq!(refused, Err(Error::Allocation { bytes }));
    }
}

#[test]
fn a_failed_accumulation_leaves_the_sums_alone() {
    let projection = projection(Family::Rademacher, 1, 2);
    let sign = projection.to_matrix::<f32>().unwrap().as_slice()[1];
    for bad in [f32::NAN, f32::MAX * sign] {
        let (x, mut sums) = (
            Matrix::from_vec(vec![1.0, bad], 2, 1).unwrap(),
            [3.0, f32::MAX],
        );
        assert!(projection.accumulate(1..2, &x, &mut sums).is_err());
        assert_eq!(sums, [3.0, f32::MAX]);
    }
}

//! Other crates' types.

#[cfg(feature = "faer-0_24")]
#[test]
fn faer_matrices_go_in_and_out_without_a_copy() {
    use crate::support::{Expected, normal, projection};

    let (x, projection) = (
        normal::<f64>(5, 33),
        projection(rp_core::Family::Gaussian, 7, 33),
    );
    let view = faer::MatRef::from(x.view());
    assert_eq!(view.as_ptr(), x.as_slice().as_ptr());
    Expected::of(&x, projection).check(
        projection.apply(&view.to_owned()).unwrap().as_slice(),
        "faer",
    );
}

#[cfg(feature = "ndarray-0_17")]
#[test]
fn ndarray_views_of_any_stride_go_in_and_results_come_out_without_a_copy() {
    use ndarray::{Array2, s};

    use crate::support::{Expected, families, normal, projection};

    let whole = Array2::from(normal::<f32>(100, 80));
    for view in [whole.slice(s![..;-2, 3..43]), whole.slice(s![..50, ..;-2])] {
        let x = rp_core::Matrix::from_fn(50, 40, |i, j| view[(i, j)]).unwrap();
        for family in families() {
            let projection = projection(family, 50, 40);
            let y = projection.apply(view).unwrap();
            Expected::of(&x, projection).check(y.as_slice(), family);
            assert_eq!(y.as_slice().as_ptr(), Array2::from(y).as_ptr());
        }
    }
}

#[cfg(feature = "serde")]
#[test]
fn descriptions_round_trip_and_are_checked_on_loading() {
    use rp_core::{Family, Projection};

    for family in crate::support::families() {
        let projection = Projection::new(family, 9, 100, u64::MAX)
            .unwrap()
            .with_member(4);
        let text = serde_json::to_string(&projection).unwrap();
        assert_eq!(
            serde_json::from_str::<Projection>(&text).unwrap(),
            projection
        );
    }
    let stored = r#"{"generator":1,"family":"sparse-sign","parameter":8,"k":9,"features":100,"seed":7,"member":0}"#;
    let load = |text: &str| serde_json::from_str::<Projection>(text);
    assert_eq!(
        load(stored).ok(),
        Projection::new(Family::SPARSE_SIGN, 9, 100, 7).ok()
    );
    for (old, new, cause) in [
        (
            r#""generator":1"#,
            r#""generator":2"#,
            "generator version 2",
        ),
        (r#""k":9"#, r#""k":0"#, "k must be"),
        ("sparse-sign", "cauchy", "cauchy"),
    ] {
        let message = load(&stored.replace(old, new)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

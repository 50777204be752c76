//! CSR input.

use rp_core::{CsrIndex, CsrMatrix, CsrView, Error, Family, Matrix, Projection};

use crate::support::{Expected, families, on_each_instruction_set, projection, thinned};

#[test]
fn csr_matches_the_triple_loop() {
    for family in families() {
        // Fewer values than columns, so R is generated as needed; and more, so it is stored.
        for [samples, features, k, one_in] in [[9, 700, 300, 40], [300, 600, 67, 15], [3, 2, 1, 2]]
        {
            let (dense, sparse) = thinned::<f32>(samples, features, one_in);
            let projection = projection(family, k, features);
            let expected = Expected::of(&dense, projection);
            expected.check(projection.apply(&sparse).unwrap().as_slice(), projection);
            for prepared in on_each_instruction_set(projection) {
                expected.check(prepared.apply(&sparse).unwrap().as_slice(), prepared);
            }
        }
    }
}

#[test]
fn a_row_longer_than_the_sorting_buffer_is_whole() {
    let (dense, sparse) = thinned::<f64>(1, 600_000, 2);
    let projection = projection(Family::Gaussian, 2, 600_000);
    Expected::of(&dense, projection).check(projection.apply(&sparse).unwrap().as_slice(), "long");
}

fn check_unsorted_repeated_and_empty<I: CsrIndex + TryFrom<u8, Error: std::fmt::Debug>>() {
    let convert = |values: &[u8]| {
        values
            .iter()
            .map(|&v| I::try_from(v).unwrap())
            .collect::<Vec<_>>()
    };
    // The offsets start past a value that belongs to no row.
    let (offsets, indices) = (convert(&[1, 5, 5, 6]), convert(&[0, 3, 1, 3, 0, 2]));
    let x = CsrView::new(&offsets, &indices, &[f64::NAN, 1.0, 2.0, 4.0, 8.0, 16.0], 4).unwrap();
    let dense = [[8.0, 2.0, 0.0, 5.0], [0.0; 4], [0.0, 0.0, 16.0, 0.0]];
    let dense = Matrix::from_vec(dense.concat(), 3, 4).unwrap();
    assert_eq!(
        (
            x.rows(),
            x.nonzeros(),
            x.slice_rows(1..3).unwrap().nonzeros()
        ),
        (3, 5, 1)
    );
    for family in families() {
        let projection = projection(family, 10, 4);
        Expected::of(&dense, projection).check(projection.apply(x).unwrap().as_slice(), family);
    }
}

#[test]
fn every_index_type_takes_unsorted_repeated_and_empty_rows() {
    check_unsorted_repeated_and_empty::<i32>();
    check_unsorted_repeated_and_empty::<i64>();
    check_unsorted_repeated_and_empty::<u32>();
    check_unsorted_repeated_and_empty::<usize>();
}

#[test]
fn rows_with_no_values_at_all_project_to_zero() {
    let x = CsrView::<f32>::new::<u32, u32>(&[0; 4], &[], &[], 100).unwrap();
    for family in families() {
        for prepared in on_each_instruction_set(projection(family, 5, 100)) {
            let mut out = [f32::NAN; 3 * 5];
            prepared.apply_into(x, &mut out).unwrap();
            assert_eq!(out, [0.0; 3 * 5], "{family}");
        }
    }
}

#[test]
fn a_range_of_columns_accumulates() {
    for family in families() {
        for samples in [2, 90] {
            let (dense, sparse) = thinned::<f64>(samples, 300, 9);
            let (projection, mut sums) = (projection(family, 20, 1000), vec![0.0; samples * 20]);
            projection.accumulate(555..855, &sparse, &mut sums).unwrap();
            Expected::new(&dense, &projection.block(0..20, 555..855).unwrap()).check(&sums, family);
        }
    }
}

#[test]
fn four_billion_features_cost_only_the_columns_touched() {
    for family in families() {
        let features = if family == Family::Srht {
            Projection::MAX_SRHT_FEATURES
        } else {
            1 << 32
        };
        let columns = [0, 77, features / 3, features / 2, features - 1];
        let values = Matrix::from_fn(3, 5, |i, j| (1 + i + 3 * j) as f64).unwrap();
        let rows = values
            .as_slice()
            .chunks(5)
            .map(|row| columns.into_iter().zip(row.iter().copied()));
        let x = CsrMatrix::from_rows(rows, features).unwrap();
        let projection = projection(family, 256, features);
        let touched = columns.map(|j| projection.block::<f64>(0..256, j..j + 1).unwrap());
        let r = Matrix::from_fn(256, 5, |i, j| touched[j].as_slice()[i]).unwrap();
        let mut out = [0.0; 3 * 256];
        let memory = allocation_counter::measure(|| projection.apply_into(&x, &mut out).unwrap());
        assert!(memory.bytes_max < 1 << 20, "{family}: {memory:?}");
        Expected::new(&values, &r).check(&out, family);
    }
}

#[test]
fn arrays_that_are_not_csr_are_refused_with_the_fault() {
    let cases: [(&[i32], &[i32], &str); 7] = [
        (&[], &[0, 1], "there is none"),
        (
            &[0, 2, 1],
            &[0, 1],
            "row 1 starts at offset 2 but ends at 1",
        ),
        (
            &[0, 3],
            &[0, 1],
            "offsets run from 0 to 3, but there are 2 values",
        ),
        (&[-1, 2], &[0, 1], "offsets run from -1"),
        (&[0, 2], &[0], "1 indices for 2 values"),
        (&[0, 2], &[0, 4], "index 4 at position 1 is not in 0..4"),
        (&[0, 2], &[-1, 0], "index -1 at position 0"),
    ];
    for (offsets, indices, fault) in cases {
        let error = CsrView::new(offsets, indices, &[1.0, 2.0], 4).unwrap_err();
        assert!(
            matches!(error, Error::Csr { .. }) && error.to_string().contains(fault),
            "{error}"
        );
    }
}

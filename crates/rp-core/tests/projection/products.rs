//! Every way of multiplying dense input equals the triple loop, within the documented bound.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rp_core::{DenseView, Family, Matrix, Real};

use crate::support::{
    Expected, bits, copy_of, families, normal, on_each_instruction_set, projection, thinned,
};

/// Samples, features and k, astride the edges of vectors, tiles, panels, blocks and parts.
const SHAPES: [[usize; 3]; 9] = [
    [1, 1, 1],
    [2, 15, 3],
    [7, 257, 17],
    [17, 100, 47],
    [53, 531, 65],
    [49, 90, 301],
    [50, 9_001, 50],
    [499, 300, 49],
    [3, 5_000, 1_100],
];

fn check_every_kernel<T: Real>() {
    for family in families() {
        for [samples, features, k] in SHAPES {
            // Thinning the wide shapes keeps the bound, which grows with the terms, sharp.
            let (x, _) = thinned::<T>(samples, features, features.div_ceil(600));
            let projection = projection(family, k, features);
            let expected = Expected::of(&x, projection);
            expected.check(projection.apply(&x).unwrap().as_slice(), projection);
            for prepared in on_each_instruction_set(projection) {
                expected.check(prepared.apply(&x).unwrap().as_slice(), prepared);
            }
        }
    }
}

#[test]
fn f32_products_match_the_triple_loop() {
    check_every_kernel::<f32>();
}

#[test]
fn f64_products_match_the_triple_loop() {
    check_every_kernel::<f64>();
}

#[test]
fn srht_matches_at_its_largest_block() {
    let (x, projection) = (
        normal::<f64>(2, 70_000),
        projection(Family::Srht, 17_000, 70_000),
    );
    let y = projection.apply(&x).unwrap();
    for rows in [0..8, 16_992..17_000] {
        let got = copy_of(y.view().slice_cols(rows.clone()).unwrap());
        Expected::new(&x, &projection.block(rows, 0..70_000).unwrap())
            .check(got.as_slice(), "srht");
    }
}

#[test]
fn memory_order_and_strides_do_not_matter() {
    let (samples, features) = (70, 333);
    let x = normal::<f32>(samples, features);
    let by_column = copy_of(x.view().transpose());
    // NaN fills the gaps, so reading one fails the test.
    let spread = |step: usize| {
        let entry = |i, j: usize| x.view().get(i, j / step).filter(|_| j.is_multiple_of(step));
        Matrix::from_fn(samples, step * features + 5, |i, j| {
            entry(i, j).unwrap_or(f32::NAN)
        })
        .unwrap()
    };
    let (padded, gapped) = (spread(1), spread(3));
    let views = [
        DenseView::column_major(by_column.as_slice(), samples, features),
        DenseView::strided(padded.as_slice(), samples, features, padded.cols(), 1),
        DenseView::strided(gapped.as_slice(), samples, features, gapped.cols(), 3),
    ];
    for family in families() {
        let projection = projection(family, 75, features);
        let expected = Expected::of(&x, projection);
        for prepared in on_each_instruction_set(projection) {
            for (layout, view) in views.iter().enumerate() {
                let y = prepared.apply(view.clone().unwrap()).unwrap();
                expected.check(y.as_slice(), (family, layout));
            }
        }
    }
}

#[test]
fn a_stride_of_zero_repeats_a_row_or_a_column() {
    let values = normal::<f32>(1, 70);
    for [down, across] in [[0, 1], [1, 0], [0, 0]] {
        let view = DenseView::strided(values.as_slice(), 70, 64, down, across).unwrap();
        let x = copy_of(view);
        for family in families() {
            let projection = projection(family, 64, 64);
            let expected = Expected::of(&x, projection);
            for prepared in on_each_instruction_set(projection) {
                expected.check(
                    prepared.apply(view).unwrap().as_slice(),
                    (family, down, across),
                );
            }
            let transposed = copy_of(projection.to_matrix().unwrap().view().transpose());
            let back = projection.apply_transpose(view).unwrap();
            Expected::new(&x, &transposed).check(back.as_slice(), (family, down, across));
        }
    }
}

#[test]
fn sparse_sign_matches_where_a_large_k_widens_its_panels() {
    let (x, sparse) = thinned::<f64>(17, 50_000, 50);
    let projection = projection(Family::SPARSE_SIGN, 20_001, 50_000);
    let (dense, sparse) = (
        projection.apply(&x).unwrap(),
        projection.apply(&sparse).unwrap(),
    );
    // Each entry sums a few terms of about 1.
    approx::assert_abs_diff_eq!(dense.as_slice(), sparse.as_slice(), epsilon = 1e-13);
}

#[test]
fn whole_chunks_of_seven_and_single_rows_agree_and_overwrite_the_buffer() {
    let x = normal::<f32>(60, 400);
    for family in families() {
        let projection = projection(family, 50, 400);
        let expected = Expected::of(&x, projection);
        for chunk in [60, 7, 1] {
            let mut out = vec![f32::NAN; 60 * 50];
            for (rows, out) in x
                .as_slice()
                .chunks(chunk * 400)
                .zip(out.chunks_mut(chunk * 50))
            {
                let rows = DenseView::row_major(rows, rows.len() / 400, 400).unwrap();
                projection.apply_into(rows, out).unwrap();
            }
            expected.check(&out, (family, chunk));
        }
    }
}

#[test]
fn the_transpose_matches_the_triple_loop() {
    for family in families() {
        for [samples, features, k] in [[1, 1, 1], [5, 1_100, 300], [2_050, 20, 9]] {
            let projection = projection(family, k, features);
            let y = normal::<f32>(samples, projection.k());
            let transposed = copy_of(projection.to_matrix().unwrap().view().transpose());
            let got = projection.apply_transpose(&y).unwrap();
            Expected::new(&y, &transposed).check(got.as_slice(), projection);
        }
    }
}

#[test]
fn thread_count_never_changes_a_bit() {
    let pools = [1, 2, 7].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    });
    // Cut by samples, and cut by features.
    for [samples, features] in [[700, 900], [50, 30_000]] {
        let (x, (_, sparse)) = (
            normal::<f32>(samples, features),
            thinned::<f32>(samples, features, 60),
        );
        let by_column = DenseView::column_major(x.as_slice(), samples, features).unwrap();
        for family in families() {
            let projection = projection(family, 70, features);
            let [one, two, seven] = pools.each_ref().map(|pool| {
                pool.install(|| {
                    let y = projection.apply(&x).unwrap();
                    let back = projection.apply_transpose(&y);
                    [
                        Ok(y),
                        back,
                        projection.apply(by_column),
                        projection.apply(&sparse),
                    ]
                    .map(|result| bits(result.unwrap().as_slice()))
                })
            });
            assert!(one == two && one == seven, "{projection:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn ranges_of_columns_accumulate_to_the_whole(
        family in prop::sample::select(families().to_vec()),
        samples in 1..70_usize,
        k in 1..80_usize,
        widths in prop::collection::vec(0..400_usize, 1..4),
    ) {
        let features = widths.iter().sum::<usize>() + 1;
        let (x, projection) = (normal::<f64>(samples, features), projection(family, k, features));
        let (mut sums, mut start) = (vec![0.0; samples * projection.k()], 0);
        for width in widths.into_iter().chain([1]) {
            let part = x.view().slice_cols(start..start + width).unwrap();
            projection.accumulate(start..start + width, part, &mut sums).unwrap();
            start += width;
        }
        Expected::of(&x, projection).check(&sums, projection);
    }
}

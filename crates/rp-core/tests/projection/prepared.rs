//! Prepared projections.

use std::sync::Mutex;

use rp_core::{Error, Family, InstructionSet, Samples, Tuning};

use crate::support::{Expected, copy_of, families, normal, projection, thinned};

#[test]
fn single_rows_allocate_nothing_whether_or_not_the_matrix_is_cached() {
    let (x, sparse) = thinned::<f32>(3, 9_000, 20);
    for family in families() {
        let projection = projection(family, 300, 9_000);
        let expected = Expected::of(&x, projection);
        for (budget, is_cached) in [(32 << 20, true), (1 << 10, false)] {
            let prepared = projection
                .prepare(Tuning::default().cache_budget(budget))
                .unwrap();
            assert_eq!(prepared.is_cached(), is_cached);
            let mut out = vec![0.0; 3 * 300];
            let allocations = allocation_counter::measure(|| {
                for (row, out) in x.as_slice().chunks(9_000).zip(out.chunks_mut(300)) {
                    prepared.apply_row(row, out).unwrap();
                }
            });
            assert_eq!(allocations.count_total, 0, "{prepared:?}");
            expected.check(&out, &prepared);

            let row = sparse.view().slice_rows(0..1).unwrap();
            prepared.apply_into(row, &mut out[..300]).unwrap();
            let allocations =
                allocation_counter::measure(|| prepared.apply_into(row, &mut out[..300]).unwrap());
            assert_eq!(allocations.count_total, 0, "{prepared:?}, sparse");
            expected.check(&out, &prepared);
        }
    }
}

#[test]
fn strided_rows_full_sparse_rows_and_small_batches_use_what_was_prepared() {
    let (x, full) = thinned::<f32>(48, 600, 1);
    let by_column = copy_of(x.view().transpose());
    let strided = by_column.view().transpose().slice_rows(0..1).unwrap();
    let full = full.view().slice_rows(0..1).unwrap();
    for family in families() {
        let projection = projection(family, 64, 600);
        let prepared = projection.prepare(Tuning::default()).unwrap();
        let mut out = vec![0.0; 48 * 64];
        let mut allocations = |x: Samples<'_, f32>| {
            let out = &mut out[..x.rows() * 64];
            allocation_counter::measure(|| prepared.apply_into(x, out).unwrap()).count_total
        };
        assert_eq!(allocations(strided.into()), 0, "{family}, strided");
        assert_eq!(allocations((&x).into()), 0, "{family}, batch");
        // The first sparse row may grow the working memory.
        allocations(full.into());
        assert_eq!(allocations(full.into()), 0, "{family}, sparse");
        Expected::of(&x, projection).check(&out, family);
    }
}

#[test]
fn the_stored_matrix_keeps_to_the_budget() {
    const BUDGET: usize = 4 << 20;
    const WORKING_MEMORY: usize = 128 << 10;
    // Allocations are counted on one thread.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    for family in families() {
        let held_if_cached = |features| {
            let (projection, mut prepared) = (projection(family, 64, features), None);
            let allocations = allocation_counter::measure(|| {
                prepared = projection
                    .prepare::<f32>(Tuning::default().cache_budget(BUDGET))
                    .ok();
            });
            prepared
                .unwrap()
                .is_cached()
                .then_some(allocations.bytes_current as usize)
        };
        let widths = std::iter::successors(Some(8_000), |features| Some(features * 5 / 4));
        let most = pool
            .install(|| widths.map_while(held_if_cached).max())
            .unwrap();
        assert!(
            (BUDGET / 2..BUDGET + WORKING_MEMORY).contains(&most),
            "{family}: {most}"
        );
    }
}

#[test]
fn many_rows_are_right_with_no_cache() {
    let x = normal::<f32>(2_000, 300);
    for family in families() {
        let projection = projection(family, 50, 300);
        let prepared = projection
            .prepare(Tuning::default().cache_budget(0))
            .unwrap();
        Expected::of(&x, projection).check(prepared.apply(&x).unwrap().as_slice(), family);
    }
}

#[test]
fn progress_counts_every_step_once() {
    let prepared = projection(Family::Gaussian, 16, 500)
        .prepare(Tuning::default())
        .unwrap();
    let steps = Mutex::new(Vec::new());
    let record = |at: rp_core::Progress| steps.lock().unwrap().push((at.done, at.total));
    prepared
        .apply_with_progress(&normal::<f32>(2_000, 500), record)
        .unwrap();
    let mut steps = steps.into_inner().unwrap();
    steps.sort_unstable();
    let total = steps.len();
    assert!(total > 1);
    assert_eq!(
        steps,
        (1..=total).map(|done| (done, total)).collect::<Vec<_>>()
    );
}

#[test]
fn instructions_that_the_processor_lacks_are_refused() {
    let set = if cfg!(target_arch = "aarch64") {
        InstructionSet::Avx2
    } else {
        InstructionSet::Neon
    };
    let refused =
        projection(Family::Gaussian, 2, 2).prepare::<f32>(Tuning::default().instruction_set(set));
    assert_eq!(refused.unwrap_err(), Error::Unavailable { set });
}

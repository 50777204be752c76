//! Every family on tall, wide, sparse and single-row input.

use std::num::NonZeroU32;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rp_bench::{normal_matrix, word_counts};
use rp_core::{Family, Projection, Samples, Tuning};

const FAMILIES: [Family; 6] = [
    Family::Gaussian,
    Family::Rademacher,
    Family::Achlioptas,
    Family::VerySparse {
        one_in: NonZeroU32::new(64).unwrap(),
    },
    Family::SPARSE_SIGN,
    Family::Srht,
];

fn batch(criterion: &mut Criterion, name: &str, x: Samples<'_, f32>, k: usize) {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10);
    group.throughput(Throughput::Elements(x.rows() as u64));
    for family in FAMILIES {
        let projection = Projection::new(family, k, x.cols(), 0).unwrap();
        group.bench_function(family.to_string(), |bencher| {
            bencher.iter(|| projection.apply(x).unwrap());
        });
    }
}

fn batches(criterion: &mut Criterion) {
    let tall = normal_matrix(10_000, 4096, 0).unwrap();
    batch(criterion, "tall", (&tall).into(), 256);
    let wide = normal_matrix(100, 100_000, 0).unwrap();
    batch(criterion, "wide", (&wide).into(), 1000);
    let words = word_counts(10_000, 1 << 20).unwrap();
    batch(criterion, "sparse", (&words).into(), 256);
}

fn one_row(criterion: &mut Criterion) {
    let (row, mut out) = (normal_matrix::<f32>(1, 4096, 0).unwrap(), [0.0; 256]);
    let mut group = criterion.benchmark_group("one row");
    for family in FAMILIES {
        let projection = Projection::new(family, out.len(), row.cols(), 0).unwrap();
        let prepared = projection.prepare(Tuning::default()).unwrap();
        group.bench_function(family.to_string(), |bencher| {
            bencher.iter(|| prepared.apply_row(row.as_slice(), &mut out).unwrap());
        });
    }
}

criterion_group!(benches, batches, one_row);
criterion_main!(benches);

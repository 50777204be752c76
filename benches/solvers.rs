//! The iterative learners, neighbour search and sparse recovery.

use criterion::{Criterion, criterion_group, criterion_main};
use rp_bench::{curved_sheet, normal_matrix, two_classes};
use rp_core::{DenseView, Family, Projection};
use rp_learners::{
    BasisPursuit, Classify, Erm, Flip, LeastSquares, Loss, Metric, NeighborSearch, Perceptron,
    Regress, Svm,
};

fn classifiers(criterion: &mut Criterion) {
    let cases: [(&str, Box<dyn Classify>, usize, usize); 7] = [
        ("svm, hinge", Box::new(Svm::new()), 30_000, 20),
        (
            "svm, squared hinge",
            Box::new(Svm::new().loss(Loss::SquaredHinge)),
            30_000,
            20,
        ),
        ("svm, wide", Box::new(Svm::new()), 100, 10_000),
        ("perceptron", Box::new(Perceptron::new()), 2000, 50),
        ("erm, exact", Box::new(Erm::new()), 2000, 2),
        ("erm, local", Box::new(Erm::new()), 2000, 20),
        ("flip", Box::new(Flip::new()), 500, 30),
    ];
    let mut group = criterion.benchmark_group("fit");
    group.sample_size(10);
    for (name, learner, rows, cols) in cases {
        let (x, labels) = two_classes(rows, cols).unwrap();
        group.bench_function(name, |bencher| {
            bencher.iter(|| learner.fit(&x, &labels).unwrap())
        });
    }
    let x = normal_matrix::<f64>(200, 2000, 0).unwrap();
    let targets = normal_matrix(200, 1, 1).unwrap().into_vec();
    group.bench_function("least squares, averaged", |bencher| {
        bencher.iter(|| LeastSquares::new().averaged(50).fit(&x, &targets).unwrap());
    });
}

fn neighbors(criterion: &mut Criterion) {
    let (base, queries) = (
        curved_sheet(20_000, 768, 1).unwrap(),
        curved_sheet(500, 768, 2).unwrap(),
    );
    let exact = NeighborSearch::new();
    let mut group = criterion.benchmark_group("search");
    group.sample_size(10);
    for (name, search, count) in [
        ("exact", exact, 500),
        ("exact, one query", exact, 1),
        ("cosine", exact.metric(Metric::Cosine), 500),
        ("re-ranked", exact.compressive(128).rerank(100), 500),
    ] {
        let index = search.index(&base).unwrap();
        let queries = queries.view().slice_rows(0..count).unwrap();
        group.bench_function(name, |bencher| {
            bencher.iter(|| index.search(queries, 10).unwrap())
        });
    }
}

fn recovery(criterion: &mut Criterion) {
    let signal: Vec<f64> = (0..1000)
        .map(|j| f64::from(j % 100 == 0) * f64::from(j - 450))
        .collect();
    let projection = Projection::new(Family::Gaussian, 120, 1000, 0).unwrap();
    let measured = projection
        .apply(DenseView::row_major(&signal, 1, 1000).unwrap())
        .unwrap();
    let pursuit = BasisPursuit::new(&projection).unwrap();
    criterion.bench_function("basis pursuit", |bencher| {
        bencher.iter(|| pursuit.recover(measured.as_slice()).unwrap());
    });
}

criterion_group!(benches, classifiers, neighbors, recovery);
criterion_main!(benches);

//! Discriminants on a problem the size of a gene-expression study.

use criterion::{Criterion, criterion_group, criterion_main};
use rp_data::synthetic::TwoGaussians;
use rp_learners::{Auto, Classify, Combine, Covariance, Ensemble, Family, Fld, Learner};

fn fits(criterion: &mut Criterion) {
    let set = TwoGaussians::new(6000, 0).unwrap().sample(90, 0).unwrap();
    let labels = set.labels().unwrap().classes();
    let hundred = Ensemble::new().members(100);
    let learners: [(_, Box<dyn Classify>); 7] = [
        ("converged", Box::new(Ensemble::new())),
        ("standardised", Box::new(Ensemble::new().standardized())),
        ("1000 members", Box::new(Ensemble::new().members(1000))),
        (
            "100 votes",
            Box::new(hundred.clone().combine(Combine::Vote)),
        ),
        (
            "100 Rademacher",
            Box::new(hundred.family(Family::Rademacher)),
        ),
        (
            "tuned ridge",
            Box::new(Fld::new().covariance(Covariance::TunedRidge)),
        ),
        ("auto", Box::new(Auto::new())),
    ];
    let mut group = criterion.benchmark_group("fit 90 × 6000");
    group.sample_size(10);
    for (name, learner) in learners {
        group.bench_function(name, |bencher| {
            bencher.iter(|| learner.fit(set.samples(), labels.indices()).unwrap());
        });
    }
}

criterion_group!(benches, fits);
criterion_main!(benches);

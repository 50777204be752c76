//! The discriminants on the real sets that they were published for.

use std::path::Path;

use rp_data::{Dataset, catalogue};
use rp_learners::{
    Auto, Classify, Ensemble, Evaluation, Learner, Measurements, Members, Scaler, Split, Splits,
    TestSize,
};

fn load(name: &str) -> (Dataset, Vec<usize>) {
    let cache = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(".cache/data");
    let set = catalogue::entry(name).unwrap().load(cache).unwrap();
    let y = set.labels().unwrap().classes().indices().to_vec();
    (set, y)
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn real_data_errors_match_an_independent_implementation() {
    // Percentages over 400 splits in NumPy, with the ridge form standing for the limit.
    let sizes = [
        Members::Count(100),
        Members::Count(1000),
        Members::Converged,
    ];
    for (name, k, expected) in [
        ("colon", 24, [13.1, 12.6, 12.7]),
        ("leukemia", 29, [2.3, 1.9, 1.9]),
        ("leukemia_large", 29, [4.0, 3.1, 2.9]),
        ("prostate", 44, [9.5, 8.9, 8.9]),
        ("duke", 15, [15.0, 14.5, 14.2]),
    ] {
        let (set, y) = load(name);
        let x = Scaler::fit(set.samples())
            .unwrap()
            .transform(set.samples())
            .unwrap();
        let plan = Splits::random(TestSize::Rows(12)).repeats(100);
        let splits = plan.unstratified(y.len()).unwrap();
        let train = x.view().slice_rows(12..y.len()).unwrap();
        assert_eq!(
            Ensemble::new().fit(train, &y[12..]).unwrap().report().k,
            Some(k)
        );
        for (members, expected) in sizes.into_iter().zip(expected) {
            // Each split has its own members, so that their noise is part of the standard error.
            let error = |(seed, split): (u64, &Split)| {
                let ensemble = Ensemble::new().members(members).seed(seed);
                let run = Evaluation::run(&ensemble, &x, &y, std::slice::from_ref(split));
                100.0 * run.unwrap().error().mean()
            };
            let errors = (0..).zip(&splits).map(error).collect();
            let errors = Measurements::new(errors, &splits).unwrap();
            // The reference's standard error is half of ours.
            let combined = errors.plain_std_error().unwrap() * 1.25f64.sqrt();
            let got = errors.mean();
            println!("{name}, {members}: {got:.1} ± {combined:.1}");
            assert!(
                (got - expected).abs() < 4.0 * combined,
                "{name}, {members}: {got}"
            );
        }
    }
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn real_data_with_a_rare_class_needs_the_balanced_setting() {
    let (set, y) = load("dorothea");
    let split = [Split::new(0..800, 800..1150).unwrap()];
    let error = |learner: Box<dyn Classify>| {
        let evaluation = Evaluation::run(&learner, set.samples(), &y, &split).unwrap();
        evaluation.balanced_error().mean()
    };
    assert!(error(Box::new(Ensemble::new().midpoint(true))) > 0.3);
    assert!(error(Box::new(Ensemble::new().balanced(true))) < 0.2);
    assert!(error(Box::new(Auto::new().balanced(true))) <= 0.17);
    assert!(error(Box::new(Auto::new().balanced(true).standardized())) <= 0.17);
}

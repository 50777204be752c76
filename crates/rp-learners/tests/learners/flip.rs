use rp_learners::{Audit, Classify, Flip, FlipDimension, Learner, Matrix, Stop, Theorem};
use rp_theory::risk::{self, Margins};
use rp_theory::{Delta, Dim};

use crate::draws::*;

fn margins(z: &[Vec<f64>], normal: &[f64]) -> Margins {
    Margins::new(
        &z.iter()
            .map(|z| dot(z, normal) / length(z) / length(normal))
            .collect::<Vec<_>>(),
    )
    .unwrap()
}

fn loss(z: &[Vec<f64>], normal: &[f64], k: usize) -> f64 {
    margins(z, normal)
        .mean_negative_dot(Dim::new(k).unwrap())
        .get()
}

#[test]
fn at_k_two_it_is_the_mean_direction() {
    let (x, labels) = two_classes(50, 4, 1.0, 1);
    let model = Flip::new()
        .k(FlipDimension::Fixed(2))
        .intercept_constant(1.5)
        .fit(&x, &labels)
        .unwrap();
    let z = signed_rows(&x, &labels, 1.5);
    let sum: Vec<f64> = (0..5)
        .map(|j| z.iter().map(|z| z[j] / length(z)).sum())
        .collect();
    assert!((dot(&sum, &centered_normal(&model, &x, 1.5)) / length(&sum) - 1.0).abs() < 1e-14);
}

#[test]
fn no_nearby_halfspace_has_a_smaller_loss() {
    let (x, labels) = two_classes(120, 6, 2.0, 2);
    let z = signed_rows(&x, &labels, 1.0);
    for k in [3, 16, 100] {
        let model = Flip::new()
            .k(FlipDimension::Fixed(k))
            .intercept_constant(1.0)
            .fit(&x, &labels)
            .unwrap();
        let found = centered_normal(&model, &x, 1.0);
        assert_eq!(
            (model.report().k, ending(&model).stop),
            (Some(k), Stop::LocalOptimum)
        );
        assert!((ending(&model).objective.unwrap() - loss(&z, &found, k)).abs() < 1e-10);
        for step in rows(&normal(40, 7, &mut stream(3))) {
            let moved: Vec<f64> = found
                .iter()
                .zip(step)
                .map(|(h, step)| h + 1e-3 * step)
                .collect();
            assert!(loss(&z, &moved, k) > loss(&z, &found, k));
        }
    }
}

#[test]
fn the_least_bound_is_the_least_over_the_candidates() {
    let (x, labels) = two_classes(200, 5, 3.0, 4);
    let delta = Delta::new(0.05).unwrap();
    let fit = |choice| Flip::new().k(choice).fit(&x, &labels).unwrap();
    let bound = |k: usize| {
        let audit = Audit::training(&fit(FlipDimension::Fixed(k)), &x, &labels).unwrap();
        let (margins, k) = (audit.margins().unwrap(), Dim::new(k).unwrap());
        assert!(
            audit
                .certify(Theorem::CenteredFlipPacBayes, delta)
                .bound()
                .is_some()
        );
        risk::flip_gibbs(
            margins.sample_size(),
            k,
            margins.mean_negative_dot(k),
            delta,
        )
        .unwrap()
        .value()
    };
    let best = (1..=8)
        .map(|doublings| 1 << doublings)
        .min_by(|&a, &b| bound(a).total_cmp(&bound(b)));
    assert_eq!(fit(FlipDimension::LeastBound).report().k, best);
}

#[test]
fn cross_validation_raises_k_when_the_mean_direction_is_poor() {
    // The classes differ along a thin direction, beside a shared thick one.
    let sheared = |(x, labels): (Matrix<f64>, Vec<bool>)| {
        (
            map(&x, |i, j, value| {
                6.0 * x.row(i).unwrap()[1] + if j == 0 { value } else { 0.0 }
            }),
            labels,
        )
    };
    let ((x, labels), (fresh, truth)) = (
        sheared(two_classes(200, 2, 4.0, 5)),
        sheared(two_classes(2000, 2, 4.0, 6)),
    );
    let (tuned, plain) = (
        Flip::new().fit(&x, &labels).unwrap(),
        Flip::new()
            .k(FlipDimension::Fixed(2))
            .fit(&x, &labels)
            .unwrap(),
    );
    assert!(tuned.report().k > Some(2));
    assert!(errors(&tuned, &fresh, &truth) < errors(&plain, &fresh, &truth));
    // The Bayes error is 2.3%.
    assert!(errors(&tuned, &fresh, &truth) < 100);
}

#[test]
fn copes_with_tiny_samples_and_refuses_bad_settings() {
    let x = normal(3, 2, &mut stream(7));
    let model = Flip::new().fit(&x, &[0, 1, 1]).unwrap();
    assert!(model.report().notes[0].to_string().contains("too few rows"));
    assert_refused(
        Flip::new().k(FlipDimension::Fixed(1)).fit(&x, &[0, 1, 1]),
        "k must",
    );
    assert_refused(
        Flip::new().intercept_constant(0.0).fit(&x, &[0, 1, 1]),
        "constant",
    );
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn real_data_errors_match_an_independent_implementation() {
    // Mean errors over 30 half splits in NumPy and SciPy, with k by cross-validation and by bound.
    let references = [
        ("australian", [0.144, 0.138]),
        ("german", [0.250, 0.276]),
        ("haberman", [0.255, 0.257]),
        ("parkinsons", [0.138, 0.152]),
        ("planning_relax", [0.296, 0.293]),
        ("sonar", [0.246, 0.258]),
    ];
    for (name, references) in references {
        let (x, labels) = real_data(name);
        let choices = [FlipDimension::CrossValidated, FlipDimension::LeastBound];
        for (choice, reference) in choices.into_iter().zip(references) {
            let error = |seed| {
                let [(x, labels), (fresh, truth)] =
                    random_split(&x, labels.texts(), x.rows() / 2, seed);
                let model = Flip::new()
                    .k(choice)
                    .standardized()
                    .fit(&x, &labels)
                    .unwrap();
                assert!(
                    !model.report().notes.iter().any(|note| note.is_warning()),
                    "{name}: {:?}",
                    model.report()
                );
                errors(&model, &fresh, &truth) as f64 / truth.len() as f64
            };
            let errors: Vec<f64> = (0..30).map(error).collect();
            let mean = errors.iter().sum::<f64>() / 30.0;
            let std_error = distance(&errors, &[mean; 30]) / (29.0_f64 * 30.0).sqrt();
            println!("{name}, {choice:?}: {mean:.3} ± {std_error:.3}, against {reference}");
            // The reference used other splits, so it has the same standard error.
            assert!((mean - reference).abs() < 3.0 * 2.0_f64.sqrt() * std_error);
        }
    }
}

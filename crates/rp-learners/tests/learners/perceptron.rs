use rp_learners::{Classify, Keep, Matrix, Perceptron, Stop};

use crate::draws::*;

#[test]
fn stops_on_xor_and_says_so() {
    let x = Matrix::from_vec(vec![0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0], 4, 2).unwrap();
    for keep in [Keep::Pocket, Keep::Average, Keep::Last] {
        let model = Perceptron::new().keep(keep).fit(&x, &[0, 1, 1, 0]).unwrap();
        assert_eq!(
            (ending(&model).stop, ending(&model).iterations),
            (Stop::IterationLimit, 200)
        );
        assert!(
            model.report().notes[0]
                .to_string()
                .contains("did not converge")
        );
    }
}

#[test]
fn separates_within_novikoffs_number_of_updates() {
    let (x, labels) = two_classes(300, 20, 8.0, 1);
    let margin = rows(&x)
        .zip(&labels)
        .map(|(row, &y)| sign(y) * row[0] / length(row))
        .fold(1.0, f64::min);
    assert!(margin > 0.0);
    let model = Perceptron::new().intercept(false).fit(&x, &labels).unwrap();
    let updates = model
        .report()
        .settings
        .iter()
        .find(|setting| setting.0 == "updates")
        .unwrap();
    assert!((1.0..=margin.powi(-2)).contains(&updates.1.parse::<f64>().unwrap()));
    assert_eq!(
        (ending(&model).stop, errors(&model, &x, &labels)),
        (Stop::Converged, 0)
    );
}

#[test]
fn pocket_and_average_beat_the_last_weights_on_noisy_rows() {
    let (x, labels) = two_classes(400, 5, 2.0, 2);
    let total = |keep| -> usize {
        let errors_at = |seed| {
            let model = Perceptron::new()
                .keep(keep)
                .max_iterations(20)
                .seed(seed)
                .fit(&x, &labels)
                .unwrap();
            assert_eq!(
                ending(&model).objective,
                Some(errors(&model, &x, &labels) as f64)
            );
            errors(&model, &x, &labels)
        };
        (0..10).map(errors_at).sum()
    };
    assert!(total(Keep::Pocket) < total(Keep::Last) && total(Keep::Average) < total(Keep::Last));
}

#[test]
fn the_average_is_over_every_visit() {
    // The rows act as e₁ and e₂. The weights after each visit are one of those, then thrice both.
    let x = Matrix::from_vec(vec![-1.0, 0.0, 0.0, 1.0], 2, 2).unwrap();
    let model = Perceptron::new()
        .intercept(false)
        .keep(Keep::Average)
        .fit(&x, &[false, true])
        .unwrap();
    let mut weights = halfspace(&model).0;
    weights.sort_by(f64::total_cmp);
    assert!(distance(&weights, &[0.6, 0.8]) < 1e-15);
}

#[test]
fn a_zero_row_of_the_first_class_does_not_keep_it_from_converging() {
    let x = Matrix::from_vec(vec![0.0, -1.0, 2.0], 3, 1).unwrap();
    let model = Perceptron::new()
        .intercept(false)
        .fit(&x, &[0, 0, 1])
        .unwrap();
    assert_eq!(
        (ending(&model).stop, errors(&model, &x, &[0, 0, 1])),
        (Stop::Converged, 0)
    );
}

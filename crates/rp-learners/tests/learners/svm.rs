use rp_learners::{Classify, Loss, Matrix, Note, Stop, Svm};

use crate::draws::*;

/// A row of `z` ends in its sign, and a normal in its intercept.
fn primal(z: &[Vec<f64>], costs: &[f64], loss: Loss, normal: &[f64], is_free: bool) -> f64 {
    let power = if loss == Loss::Hinge { 1 } else { 2 };
    let penalty = |(z, cost): (&Vec<f64>, &f64)| cost * (1.0 - dot(z, normal)).max(0.0).powi(power);
    length(&normal[..normal.len() - usize::from(is_free)]).powi(2) / 2.0
        + z.iter().zip(costs).map(penalty).sum::<f64>()
}

/// The dual's maximum, by accelerated projected gradients. A free intercept makes Σαᵢyᵢ zero.
fn dual_optimum(z: &[Vec<f64>], costs: &[f64], loss: Loss, is_free: bool) -> f64 {
    let terms = |i: usize| {
        if loss == Loss::Hinge {
            (0.0, costs[i])
        } else {
            (0.5 / costs[i], f64::INFINITY)
        }
    };
    let normal = |alphas: &[f64]| -> Vec<f64> {
        (0..z[0].len())
            .map(|j| z.iter().zip(alphas).map(|(z, alpha)| alpha * z[j]).sum())
            .collect()
    };
    let curvature: f64 = z
        .iter()
        .enumerate()
        .map(|(i, z)| dot(z, z) + terms(i).0)
        .sum();
    let (mut alphas, mut ahead) = (vec![0.0; z.len()], vec![0.0; z.len()]);
    for step in 0..20_000 {
        let (w, momentum) = (normal(&ahead), f64::from(step) / f64::from(step + 3));
        let moved =
            |i: usize| ahead[i] + (1.0 - dot(&z[i], &w) - terms(i).0 * ahead[i]) / curvature;
        let (moved, sign) = (Vec::from_iter((0..z.len()).map(moved)), |i: usize| {
            z[i][w.len() - 1]
        });
        let clipped = |i: usize, shift: f64| (moved[i] - shift * sign(i)).clamp(0.0, terms(i).1);
        let (mut low, mut high) = (-1.0, 1.0);
        for _ in 0..if is_free { 55 } else { 0 } {
            let shift = f64::midpoint(low, high);
            let excess: f64 = (0..z.len()).map(|i| sign(i) * clipped(i, shift)).sum();
            *(if excess > 0.0 { &mut low } else { &mut high }) = shift;
        }
        for i in 0..z.len() {
            let next = clipped(i, f64::midpoint(low, high));
            (ahead[i], alphas[i]) = (next + momentum * (next - alphas[i]), next);
        }
    }
    let linear: f64 = alphas
        .iter()
        .enumerate()
        .map(|(i, a)| a - terms(i).0 * a * a / 2.0)
        .sum();
    linear - length(&normal(&alphas)).powi(2) / 2.0
}

#[test]
fn objective_matches_an_independent_solver() {
    for (loss, rows, cols, is_free) in [
        (Loss::Hinge, 50, 4, true),
        (Loss::SquaredHinge, 50, 4, true),
        (Loss::Hinge, 15, 30, true),
        (Loss::SquaredHinge, 15, 30, true),
        (Loss::Hinge, 50, 4, false),
    ] {
        let (x, labels) = two_classes(rows, cols, 1.5, 1);
        let x = map(
            &x,
            |i, j, value| if (i + j) % 3 == 0 { 0.0 } else { value + 1.0 },
        );
        let costs: Vec<f64> = labels
            .iter()
            .map(|&label| if label { 2.1 } else { 0.7 })
            .collect();
        let z = signed_rows(&x, &labels, 1.0);
        let optimum = dual_optimum(&z, &costs, loss, is_free);
        let svm = Svm::new()
            .cost(0.7)
            .class_weight(&true, 3.0)
            .loss(loss)
            .tolerance(1e-8);
        let svm = if is_free {
            svm
        } else {
            svm.intercept_constant(1.0)
        };
        for model in [
            svm.fit(&x, &labels).unwrap(),
            svm.fit(&to_csr(&x), &labels).unwrap(),
        ] {
            let objective = primal(&z, &costs, loss, &centered_normal(&model, &x, 1.0), is_free);
            assert_eq!(ending(&model).stop, Stop::Converged);
            assert!(
                (objective / optimum - 1.0).abs() < 1e-6,
                "{loss}: {objective} against {optimum}"
            );
            assert!((ending(&model).objective.unwrap() / objective - 1.0).abs() < 1e-12);
        }
    }
}

#[test]
fn the_gap_of_an_unfinished_fit_covers_its_distance_from_the_optimum() {
    let (x, labels) = two_classes(60, 3, 1.0, 2);
    let (z, costs) = (signed_rows(&x, &labels, 1.0), vec![1.0; 60]);
    let model = Svm::new().max_iterations(2).fit(&x, &labels).unwrap();
    let excess = primal(
        &z,
        &costs,
        Loss::Hinge,
        &centered_normal(&model, &x, 1.0),
        true,
    ) - dual_optimum(&z, &costs, Loss::Hinge, true);
    assert!(0.0 < excess && excess <= ending(&model).gap.unwrap());
    assert!(matches!(
        model.report().notes[..],
        [Note::NotConverged {
            stop: Stop::IterationLimit,
            ..
        }]
    ));
}

#[test]
fn shifting_the_data_only_shifts_the_boundary() {
    let labels = [false, false, true, true];
    for shift in [0.0, 1000.0, 1e9] {
        let x = Matrix::from_vec(
            [0.0, 1.0, 3.0, 4.0].map(|value| value + shift).to_vec(),
            4,
            1,
        )
        .unwrap();
        for model in [
            Svm::new().fit(&x, &labels),
            Svm::new().fit(&to_csr(&x), &labels),
        ] {
            let (weights, intercept) = halfspace(&model.unwrap());
            assert!((-intercept / weights[0] - shift - 2.0).abs() < 0.02);
        }
    }
}

#[test]
fn without_an_intercept_the_boundary_passes_through_the_origin() {
    // ½w² + max(0, 1 + w) + max(0, 1 − 4w) is least at w = ¼.
    let x = Matrix::from_vec(vec![1.0, 4.0], 2, 1).unwrap();
    let model = Svm::new()
        .intercept(false)
        .tolerance(1e-9)
        .fit(&x, &[false, true])
        .unwrap();
    let (weights, intercept) = halfspace(&model);
    assert!((weights[0] - 0.25).abs() < 1e-6 && intercept == 0.0);
}

#[test]
fn converges_on_tall_and_on_badly_scaled_data() {
    for (rows, cols, spread) in [(30_000, 20, 1.0), (400, 7, 10.0), (40, 60, 1.2)] {
        let (x, labels) = two_classes(rows, cols, 1.0, 3);
        let x = map(&x, |_, j, value| value * f64::powi(spread, j as i32 - 2));
        for loss in [Loss::Hinge, Loss::SquaredHinge] {
            let end = ending(&Svm::new().loss(loss).fit(&x, &labels).unwrap());
            assert_eq!(
                end.stop,
                Stop::Converged,
                "{rows} × {cols}, {loss}: {end:?}"
            );
            assert!(end.gap.unwrap() <= 1e-4 * end.objective.unwrap());
        }
    }
}

#[test]
fn converges_on_wide_sparse_rows_with_and_without_centring() {
    let (x, labels) = two_classes(300, 900, 1.0, 6);
    let x = map(&x, |_, j, value| {
        if value > 2.0 {
            value * (1 + j % 50) as f64
        } else {
            0.0
        }
    });
    for intercept in [true, false] {
        let svm = Svm::new().intercept(intercept).tolerance(1e-8);
        let sparse = ending(&svm.fit(&to_csr(&x), &labels).unwrap());
        let dense = ending(&svm.fit(&x, &labels).unwrap());
        assert_eq!(
            (sparse.stop, dense.stop),
            (Stop::Converged, Stop::Converged)
        );
        assert!((sparse.objective.unwrap() / dense.objective.unwrap() - 1.0).abs() < 2e-8);
    }
}

#[test]
fn huge_separable_rows_get_the_hard_margin() {
    for (count, cols, gap) in [(50, 200, 0.0), (300, 5, 20.0)] {
        let (x, labels) = two_classes(count, cols, gap, 8);
        let svm = Svm::new().intercept(false).cost(1e3);
        let [plain, huge] = [1.0, 1e6].map(|size| {
            let x = map(&x, |_, _, value| value * size);
            let model = svm.fit(&x, &labels).unwrap();
            assert_eq!(
                ending(&model).stop,
                Stop::Converged,
                "{count} × {cols} at {size}"
            );
            let weights = halfspace(&model).0;
            let z: Vec<Vec<f64>> = rows(&x)
                .zip(&labels)
                .map(|(row, &y)| row.iter().map(|v| sign(y) * v).collect())
                .collect();
            primal(&z, &vec![1e3; count], Loss::Hinge, &weights, false) * size * size
        });
        assert!((huge / plain - 1.0).abs() < 1e-4);
    }
}

#[test]
fn each_of_many_classes_is_fitted_against_the_rest() {
    let x = map(&normal(60, 4, &mut stream(7)), |i, j, value| {
        value + 2.0 * f64::from(i % 3 == j)
    });
    let labels: Vec<usize> = (0..60).map(|row| row % 3).collect();
    let model = Svm::new().tolerance(1e-8).fit(&x, &labels).unwrap();
    let linear = model.linear().unwrap().unwrap();
    let center = means(&x);
    for (class, weights) in rows(linear.weights()).enumerate() {
        let is_class: Vec<bool> = labels.iter().map(|&label| label == class).collect();
        let (z, costs) = (signed_rows(&x, &is_class, 1.0), [1.0; 60]);
        let normal = [
            weights,
            &[linear.intercepts()[class] + dot(weights, &center)],
        ]
        .concat();
        let ratio = primal(&z, &costs, Loss::Hinge, &normal, true)
            / dual_optimum(&z, &costs, Loss::Hinge, true);
        assert!((ratio - 1.0).abs() < 1e-6, "class {class}: {ratio}");
    }
}

#[test]
fn balancing_equals_the_weights_that_it_stands_for() {
    let (x, _) = two_classes(40, 3, 0.0, 4);
    let labels: Vec<&str> = (0..40)
        .map(|row| if row < 8 { "rare" } else { "common" })
        .collect();
    let balanced = Svm::new().balanced(true).fit(&x, &labels).unwrap();
    let weighted = Svm::new()
        .class_weight("rare", 2.5)
        .class_weight("common", 0.625)
        .fit(&x, &labels)
        .unwrap();
    assert_eq!(halfspace(&balanced), halfspace(&weighted));
    assert_ne!(
        halfspace(&balanced),
        halfspace(&Svm::new().fit(&x, &labels).unwrap())
    );
}

#[test]
fn refuses_bad_settings() {
    let (x, labels) = two_classes(10, 2, 1.0, 5);
    assert_refused(Svm::new().cost(f64::NAN).fit(&x, &labels), "cost");
    assert_refused(Svm::new().tolerance(0.0).fit(&x, &labels), "tolerance");
    assert_refused(
        Svm::new().class_weight(&true, -1.0).fit(&x, &labels),
        "class weight",
    );
    assert_refused(
        Svm::new().class_weight("other", 2.0).fit(&x, &labels),
        "no training row",
    );
    assert_refused(
        Svm::new().fit(&map(&x, |_, _, value| value * 1e200), &labels),
        "range of f64",
    );
}

#[test]
fn a_large_intercept_constant_frees_the_threshold_from_the_mean() {
    // The mean is 250, and the widest margin is at 500.
    let x = Matrix::from_vec(vec![0.0, 0.0, 0.0, 1000.0], 4, 1).unwrap();
    let svm = Svm::new().intercept_constant(1e4);
    let model = svm.fit(&x, &[0, 0, 0, 1]).unwrap();
    let probes = Matrix::from_vec(vec![490.0, 510.0], 2, 1).unwrap();
    assert_eq!(model.predict(&probes).unwrap(), [0, 1]);
    assert!(svm.intercept_constant(0.0).fit(&x, &[0, 0, 0, 1]).is_err());
}

#[test]
fn the_intercept_converges_at_any_cost_and_finds_the_larger_class_of_noise() {
    for (rows, cols) in [(200, 5), (60, 300), (2100, 2100)] {
        let (x, labels) = (
            normal(rows, cols, &mut stream(12)),
            Vec::from_iter((0..rows).map(|row| row % 10 == 0)),
        );
        let costs: &[f64] = if rows > 1000 {
            &[1e-6]
        } else {
            &[1e-9, 1e-5, 1e-2, 1.0, 1e4]
        };
        for (&cost, loss) in costs
            .iter()
            .flat_map(|cost| [(cost, Loss::Hinge), (cost, Loss::SquaredHinge)])
        {
            let model = Svm::new().cost(cost).loss(loss).fit(&x, &labels).unwrap();
            let context = format!("{rows} × {cols}, {loss}, C = {cost}");
            assert_eq!(ending(&model).stop, Stop::Converged, "{context}");
            let fresh = model.predict(&normal(200, cols, &mut stream(13))).unwrap();
            assert!(
                fresh.iter().filter(|&&is_rare| is_rare).count() <= 4,
                "{context}"
            );
        }
    }
}

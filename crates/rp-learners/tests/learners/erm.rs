use rp_learners::{Classify, Erm, Learner, Matrix, Stop, Svm};

use crate::draws::*;

/// Whether some h has zᵀh > 0 for every z, by Fourier–Motzkin elimination in exact integers.
fn is_separable(mut vectors: Vec<Vec<i128>>) -> bool {
    for axis in 0..vectors.first().map_or(0, Vec::len) {
        let with_sign = |sign| vectors.iter().filter(move |z| z[axis].signum() == sign);
        let cancel = |a: &Vec<i128>, b: &Vec<i128>| {
            a.iter()
                .zip(b)
                .map(|(p, q)| q * a[axis] - p * b[axis])
                .collect()
        };
        let pairs = with_sign(1).flat_map(|a| with_sign(-1).map(move |b| cancel(a, b)));
        vectors = pairs.chain(with_sign(0).cloned()).collect();
        vectors.sort_unstable();
        vectors.dedup();
    }
    vectors.is_empty()
}

/// The fewest rows whose removal leaves the rest separable, trying every subset.
fn least_errors(x: &Matrix<f64>, labels: &[bool]) -> usize {
    let signed = |i: usize| {
        x.row(i)
            .unwrap()
            .iter()
            .chain(&[1.0])
            .map(|v| (v * sign(labels[i])) as i128)
            .collect()
    };
    let mut removals: Vec<u32> = (0..1 << x.rows()).collect();
    removals.sort_by_key(|removed| removed.count_ones());
    let works = |removed: &u32| {
        is_separable(
            (0..x.rows())
                .filter(|i| removed >> i & 1 == 0)
                .map(signed)
                .collect(),
        )
    };
    removals.into_iter().find(works).unwrap().count_ones() as usize
}

#[test]
fn equals_brute_force_on_grids_full_of_repeated_and_collinear_points() {
    let mut stream = stream(1);
    for trial in 0..300 {
        let (cols, side) = (1 + trial % 3, [2, 3, 5, 40][trial % 4]);
        let x = Matrix::from_fn(11, cols, |_, _| stream.below(side) as f64).unwrap();
        let labels: Vec<bool> = (0..11)
            .map(|row| row == 1 || (row > 1 && stream.below(2) == 1))
            .collect();
        let least = least_errors(&x, &labels);
        // An inexact affine map keeps the answer, but leaves the points only nearly collinear.
        let skewed = map(&x, |i, j, value| {
            7.3 + 0.1 * value
                + if j > 0 {
                    0.37 * x.row(i).unwrap()[0]
                } else {
                    0.0
                }
        });
        for x in [&x, &skewed] {
            let model = Erm::new().fit(x, &labels).unwrap();
            assert_eq!(
                (errors(&model, x, &labels), ending(&model).stop),
                (least, Stop::Converged),
                "trial {trial}"
            );
        }
    }
}

#[test]
fn equals_the_best_line_through_two_points_in_general_position() {
    let (x, labels) = two_classes(150, 2, 1.0, 2);
    let through = |(i, j): (usize, usize)| {
        let (a, b) = (x.row(i).unwrap(), x.row(j).unwrap());
        let is_left = |p: &[f64]| (b[0] - a[0]) * (p[1] - a[1]) > (b[1] - a[1]) * (p[0] - a[0]);
        (0..150)
            .filter(|&row| row != i && row != j && is_left(x.row(row).unwrap()) != labels[row])
            .count()
    };
    let least = (0..150)
        .flat_map(|i| (0..150).map(move |j| (i, j)))
        .filter(|(i, j)| i != j)
        .map(through)
        .min();
    assert_eq!(
        Some(errors(&Erm::new().fit(&x, &labels).unwrap(), &x, &labels)),
        least
    );
}

#[test]
fn is_exact_at_the_promised_sizes() {
    for (count, cols) in [(2000, 2), (200, 3)] {
        let (x, labels) = two_classes(count, cols, 1.0, 3);
        let model = Erm::new().fit(&x, &labels).unwrap();
        assert_eq!(
            (ending(&model).stop, ending(&model).gap),
            (Stop::Converged, Some(0.0))
        );
        assert_eq!(
            ending(&model).objective,
            Some(errors(&model, &x, &labels) as f64)
        );
    }
}

#[test]
fn a_local_search_says_so_and_beats_the_hinge() {
    let (x, labels) = two_classes(300, 8, 1.5, 4);
    let model = Erm::new().fit(&x, &labels).unwrap();
    assert_eq!(ending(&model).stop, Stop::LocalOptimum);
    assert!(model.report().notes[0].to_string().contains("local search"));
    assert!(
        errors(&model, &x, &labels) < errors(&Svm::new().fit(&x, &labels).unwrap(), &x, &labels)
    );
}

#[test]
fn never_errs_more_than_the_projected_reference() {
    // Far, wrongly labelled rows ruin an SVM, and one step of search cannot make up for that.
    let (x, labels) = two_classes(120, 6, 12.0, 5);
    let x = map(
        &x,
        |i, _, value| if i % 10 == 3 { -40.0 * value } else { value },
    );
    let (svm, axis) = (
        halfspace(&Svm::new().fit(&x, &labels).unwrap()),
        vec![1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    );
    let given = Erm::new().reference(&axis.iter().map(|value| -value).collect::<Vec<_>>(), 0.0);
    for seed in 0..8 {
        for (erm, (weights, intercept)) in [
            (Erm::new(), svm.clone()),
            (given.clone(), (axis.clone(), 0.0)),
        ] {
            let boxed: Box<dyn Classify> = Box::new(erm.max_steps(1));
            let model = boxed.compressive(5).seed(seed).fit(&x, &labels).unwrap();
            let project = |x: &Matrix<f64>| model.projection().unwrap().apply(x).unwrap();
            let normal = project(&Matrix::from_vec(weights, 1, 6).unwrap()).into_vec();
            let projected = project(&x);
            let wrong = rows(&projected)
                .zip(&labels)
                .filter(|(row, y)| (dot(row, &normal) + intercept > 0.0) != **y);
            assert!(errors(&model, &x, &labels) <= wrong.count());
        }
    }
}

#[test]
fn refuses_a_reference_that_does_not_fit() {
    let (x, labels) = two_classes(6, 2, 1.0, 6);
    assert_refused(
        Erm::new().reference(&[1.0], 0.0).fit(&x, &labels),
        "reference weights",
    );
    assert_refused(
        Erm::new().reference(&[1.0, f64::NAN], 0.0).fit(&x, &labels),
        "NaN",
    );
    assert_refused(
        Erm::new()
            .reference(&[1.0, 0.0], 0.0)
            .fit(&x, &[0, 1, 2, 0, 1, 2]),
        "two classes",
    );
}

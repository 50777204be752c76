use std::array::from_fn;

use rp_learners::{Classify, Erm, Learner, Matrix, Stop, Svm};

use crate::draws::*;

/// Whether some h has zᵀh > 0 for every z, by Fourier–Motzkin elimination in exact integers.
fn is_separable(mut vectors: Vec<[i128; 4]>, last_axis: usize) -> bool {
    for axis in 0..last_axis {
        let with_sign = |sign| vectors.iter().filter(move |z| z[axis].signum() == sign);
        let cancel = |a: &[i128; 4], b: &[i128; 4]| from_fn(|j| b[j] * a[axis] - a[j] * b[axis]);
        let pairs = with_sign(1).flat_map(|a| with_sign(-1).map(move |b| cancel(a, b)));
        vectors = pairs.chain(with_sign(0).copied()).collect();
    }
    [1, -1]
        .iter()
        .any(|&sign| vectors.iter().all(|z| z[last_axis].signum() == sign))
}

/// The fewest rows whose removal leaves the rest separable, trying every subset.
fn least_errors(x: &Matrix<f64>, labels: &[bool]) -> usize {
    let entry = |i: usize, j: usize| x.row(i).unwrap().get(j).unwrap_or(&1.0) * sign(labels[i]);
    let signed = |i| from_fn(|j| entry(i, j) as i128);
    let mut removals: Vec<u32> = (0..1 << x.rows()).collect();
    removals.sort_by_key(|removed| removed.count_ones());
    let works = |removed: &u32| {
        is_separable(
            (0..x.rows())
                .filter(|i| removed >> i & 1 == 0)
                .map(signed)
                .collect(),
            x.cols(),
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

/// Whether some plane through `cols` of the rows, which are in general position, leaves fewer than
/// `count` of the others on the wrong side. A small tilt would then put those rows right too.
fn some_plane_errs_less(x: &Matrix<f64>, labels: &[bool], count: usize) -> bool {
    let point = |row: &[f64]| [row[0], row[1], row.get(2).copied().unwrap_or(0.0)];
    let points: Vec<[f64; 3]> = rows(x).map(point).collect();
    let from = |a: [f64; 3], b: [f64; 3]| [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
    let errs_less = |[i, j, l]: [usize; 3]| {
        let u = from(points[i], points[j]);
        let v = if x.cols() == 2 {
            [0.0, 0.0, 1.0]
        } else {
            from(points[i], points[l])
        };
        let normal = [1, 2, 0].map(|a| u[a] * v[(a + 1) % 3] - u[(a + 1) % 3] * v[a]);
        let height = |p: &[f64; 3]| normal[0] * p[0] + normal[1] * p[1] + normal[2] * p[2];
        let (level, mut wrong) = (height(&points[i]), [0, 0]);
        for (row, (point, &label)) in points.iter().zip(labels).enumerate() {
            let counts = (row != i) & (row != j) & (row != l);
            let agrees = (height(point) > level) == label;
            wrong[0] += usize::from(counts & agrees);
            wrong[1] += usize::from(counts & !agrees);
            if wrong[0].min(wrong[1]) >= count {
                return false;
            }
        }
        true
    };
    let thirds = |j: usize| if x.cols() == 2 { j..j + 1 } else { 0..j };
    (0..points.len()).any(|i| (0..i).any(|j| thirds(j).any(|l| errs_less([i, j, l]))))
}

#[test]
fn equals_the_best_plane_through_its_points_at_the_promised_sizes() {
    for (count, cols, gap) in [(150, 2, 1.0), (2000, 2, 4.0), (200, 3, 2.5)] {
        let (x, labels) = two_classes(count, cols, gap, 3);
        let model = Erm::new().fit(&x, &labels).unwrap();
        let (end, errors) = (ending(&model), errors(&model, &x, &labels));
        assert_eq!(
            (end.stop, end.objective, end.gap),
            (Stop::Converged, Some(errors as f64), Some(0.0))
        );
        assert!(some_plane_errs_less(&x, &labels, errors + 1));
        assert!(!some_plane_errs_less(&x, &labels, errors));
    }
}

#[test]
fn with_far_clusters_it_claims_a_minimum_only_when_it_has_one() {
    let mut stream = stream(8);
    for trial in 0..120 {
        let apart = [1e2, 1e4, 1e7, 1e9][trial % 4];
        let x = Matrix::from_fn(12, 2, |i, _| {
            stream.below(6) as f64 + apart * (i / 7) as f64
        })
        .unwrap();
        let labels: Vec<bool> = (0..12)
            .map(|row| row == 1 || (row > 1 && stream.below(2) == 1))
            .collect();
        let model = Erm::new().fit(&x, &labels).unwrap();
        let is_least = errors(&model, &x, &labels) == least_errors(&x, &labels);
        let is_proved = ending(&model).stop == Stop::Converged;
        assert!(is_least || !is_proved, "trial {trial}");
        assert!(is_proved || apart > 1e2, "trial {trial}");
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
            let boxed: Box<dyn Classify> = Box::new(erm.max_iterations(1));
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
fn far_from_the_origin_it_keeps_up_with_the_centred_reference() {
    let (x, labels) = two_classes(120, 6, 12.0, 7);
    let x = map(
        &x,
        |i, _, value| if i % 10 == 3 { -40.0 * value } else { value },
    );
    let axis = Matrix::from_fn(1, 6, |_, j| f64::from(j == 0)).unwrap();
    let far = map(&x, |_, _, value| value + 1e4);
    for seed in 0..8 {
        let erm = Erm::new()
            .reference(axis.as_slice(), -1e4)
            .max_iterations(1);
        let model = erm.compressive(5).seed(seed).fit(&far, &labels).unwrap();
        let [normal, projected] =
            [&axis, &x].map(|x| model.projection().unwrap().apply(x).unwrap());
        let wrong = rows(&projected)
            .zip(&labels)
            .filter(|(row, y)| (dot(row, normal.as_slice()) > 0.0) != **y);
        assert!(errors(&model, &far, &labels) <= wrong.count());
    }
}

#[test]
fn refuses_a_reference_that_does_not_fit() {
    let (x, labels) = two_classes(12, 2, 1.0, 6);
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
            .fit(&x, &[0, 1, 2].repeat(4)),
        "two classes",
    );
}

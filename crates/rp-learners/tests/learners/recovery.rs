use rp_learners::{BasisPursuit, Family, Matrix, Projection, Stop};

use crate::draws::*;

fn sparse_signal(len: usize, nonzeros: usize, seed: u64) -> Vec<f64> {
    let (mut signal, mut stream) = (vec![0.0; len], stream(seed));
    stream.fill_normal(&mut signal[..nonzeros]);
    stream.shuffle(&mut signal);
    signal
}

fn measure(matrix: &Matrix<f64>, signal: &[f64]) -> Vec<f64> {
    rows(matrix).map(|row| dot(row, signal)).collect()
}

fn matrix(family: Family, k: usize, features: usize, seed: u64) -> Matrix<f64> {
    Projection::new(family, k, features, seed)
        .unwrap()
        .to_matrix()
        .unwrap()
}

fn l1(signal: &[f64]) -> f64 {
    signal.iter().map(|value| value.abs()).sum()
}

#[test]
fn recovers_ten_of_a_thousand_from_120_measurements() {
    for seed in 0..10 {
        let projection = Projection::new(Family::Gaussian, 120, 1000, seed).unwrap();
        let signal = sparse_signal(1000, 10, seed);
        let y = measure(&projection.to_matrix().unwrap(), &signal);
        let recovery = BasisPursuit::new(&projection).unwrap().recover(&y).unwrap();
        assert!(recovery.converged() && distance(&recovery.signal, &signal) < 1e-8);
        assert_eq!(
            recovery
                .signal
                .iter()
                .filter(|&&value| value != 0.0)
                .count(),
            10
        );
    }
}

#[test]
fn equals_the_best_vertex_of_a_small_linear_programme() {
    for seed in 0..50 {
        let (a, y) = (
            matrix(Family::Gaussian, 2, 9, seed),
            normal(1, 2, &mut stream(seed)).into_vec(),
        );
        let (top, bottom) = (a.row(0).unwrap(), a.row(1).unwrap());
        let vertex = |(i, j): (usize, usize)| {
            let cross = |col: usize| (y[0] * bottom[col] - y[1] * top[col]).abs();
            (cross(i) + cross(j)) / (top[i] * bottom[j] - top[j] * bottom[i]).abs()
        };
        let best = (0..9)
            .flat_map(|i| (0..i).map(move |j| (i, j)))
            .map(vertex)
            .fold(f64::INFINITY, f64::min);
        let recovery = BasisPursuit::from_matrix(&a).unwrap().recover(&y).unwrap();
        assert!((l1(&recovery.signal) / best - 1.0).abs() < 1e-12);
    }
}

#[test]
fn solves_degenerate_problems_and_those_beyond_recovery() {
    let families = [
        "gaussian",
        "rademacher",
        "achlioptas",
        "sparse-sign",
        "srht",
    ];
    for (name, seed) in families
        .into_iter()
        .flat_map(|name| (0..60).map(move |seed| (name, seed)))
    {
        // Equal sizes in the signal and in the matrix tie many correlations at once.
        let a = matrix(
            Family::from_name(name, None).unwrap(),
            8 + seed as usize % 20,
            60,
            seed,
        );
        let signs = |value: &f64| if *value == 0.0 { 0.0 } else { value.signum() };
        let signal: Vec<f64> = sparse_signal(60, 1 + seed as usize % 13, seed)
            .iter()
            .map(signs)
            .collect();
        let y = measure(&a, &signal);
        let recovery = BasisPursuit::from_matrix(&a).unwrap().recover(&y).unwrap();
        assert!(
            recovery.converged(),
            "{name} {seed}: {:?}",
            recovery.convergence
        );
        assert!(distance(&measure(&a, &recovery.signal), &y) < 1e-9);
        assert!(l1(&recovery.signal) <= l1(&signal) + 1e-9);
    }
}

#[test]
fn proves_its_answer_when_entries_run_down_to_rounding_noise() {
    for seed in 0..20 {
        let a = matrix(Family::Gaussian, 60, 200, seed);
        let mut signal = sparse_signal(200, 45, seed);
        for (j, value) in signal.iter_mut().enumerate() {
            *value *= 0.1_f64.powi(j as i32 % 14);
        }
        let recovery = BasisPursuit::from_matrix(&a)
            .unwrap()
            .recover(&measure(&a, &signal))
            .unwrap();
        assert!(recovery.converged(), "{seed}: {:?}", recovery.convergence);
        assert!(l1(&recovery.signal) <= l1(&signal) * (1.0 + 1e-8));
    }
}

#[test]
fn the_noisy_form_meets_its_optimality_conditions() {
    let (a, signal) = (
        matrix(Family::Gaussian, 60, 200, 1),
        sparse_signal(200, 5, 1),
    );
    let noise = map(&normal(1, 60, &mut stream(2)), |_, _, value| 0.01 * value).into_vec();
    let y: Vec<f64> = measure(&a, &signal)
        .iter()
        .zip(&noise)
        .map(|(clean, noise)| clean + noise)
        .collect();
    let recovery = BasisPursuit::from_matrix(&a)
        .unwrap()
        .noise(length(&noise))
        .recover(&y)
        .unwrap();
    assert!(recovery.converged() && distance(&recovery.signal, &signal) < 3.0 * length(&noise));

    // The constraint is tight, and the support has the greatest correlations with the residual.
    let residual: Vec<f64> = y
        .iter()
        .zip(measure(&a, &recovery.signal))
        .map(|(y, fit)| y - fit)
        .collect();
    assert!((length(&residual) - length(&noise)).abs() < 1e-12);
    let correlations: Vec<f64> = (0..200)
        .map(|j| rows(&a).zip(&residual).map(|(row, r)| row[j] * r).sum())
        .collect();
    let greatest = correlations
        .iter()
        .fold(0.0, |most: f64, c| most.max(c.abs()));
    for (value, correlation) in recovery
        .signal
        .iter()
        .zip(correlations)
        .filter(|pair| *pair.0 != 0.0)
    {
        assert!((correlation - greatest * value.signum()).abs() < 1e-12);
    }
}

#[test]
fn says_when_it_has_not_converged() {
    let a = matrix(Family::Gaussian, 40, 100, 3);
    let y = measure(&a, &sparse_signal(100, 6, 3));
    let cut_short = BasisPursuit::from_matrix(&a)
        .unwrap()
        .max_iterations(2)
        .recover(&y)
        .unwrap();
    assert_eq!(cut_short.convergence.stop, Stop::IterationLimit);
    assert!((cut_short.residual - distance(&measure(&a, &cut_short.signal), &y)).abs() < 1e-12);

    let equal_rows = Matrix::from_vec(vec![1.0, 2.0, 1.0, 2.0], 2, 2).unwrap();
    let impossible = BasisPursuit::from_matrix(&equal_rows)
        .unwrap()
        .recover(&[1.0, 3.0])
        .unwrap();
    assert_eq!(impossible.convergence.stop, Stop::Stalled);
}

#[test]
fn takes_rows_at_any_scale_and_refuses_bad_ones() {
    let (a, signal) = (matrix(Family::Gaussian, 30, 80, 4), sparse_signal(80, 3, 4));
    let (pursuit, y, sizes) = (
        BasisPursuit::from_matrix(&a).unwrap(),
        measure(&a, &signal),
        [1e-200, 1e200, 0.0],
    );
    let measured = Matrix::from_fn(3, 30, |i, j| sizes[i] * y[j]).unwrap();
    for (recovery, size) in pursuit.recover_rows(&measured).unwrap().iter().zip(sizes) {
        assert!(recovery.converged());
        assert!(
            recovery
                .signal
                .iter()
                .zip(&signal)
                .all(|(got, wanted)| (got - size * wanted).abs() <= 1e-12 * size)
        );
    }
    assert_refused(pursuit.recover(&y[1..]), "30");
    assert_refused(pursuit.recover(&[f64::NAN; 30]), "NaN");
    assert_refused(pursuit.noise(-1.0).recover(&y), "noise");
}

#[test]
fn a_solution_counts_as_recovered_just_when_it_is_the_signal() {
    let (features, mut outcomes) = (200, [0; 2]);
    // At the larger k, signals with well over k/2 non-zeros come back.
    for (k, sparsities) in [(40, 1..24), (160, 70..130)] {
        let projection = Projection::new(Family::Gaussian, k, features, 3).unwrap();
        let solver = BasisPursuit::new(&projection).unwrap();
        for sparsity in sparsities.step_by(2) {
            let signal = crate::samples::noise(1, features, sparsity as u64);
            let signal =
                crate::samples::map(
                    &signal,
                    |_, j, z| if j < sparsity { z + z.signum() } else { 0.0 },
                );
            let recovery = solver
                .recover(projection.apply(&signal).unwrap().as_slice())
                .unwrap();
            let is_right = recovery
                .signal
                .iter()
                .zip(signal.as_slice())
                .all(|(a, b)| (a - b).abs() < 1e-6);
            assert_eq!(
                recovery.recovered(),
                is_right,
                "k = {k}, {sparsity} non-zeros"
            );
            outcomes[usize::from(is_right)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count >= 10), "{outcomes:?}");
}

#[test]
fn a_row_is_not_called_recovered_where_other_columns_would_explain_it() {
    let mut stream = stream(11);
    let mut x = Matrix::zeros(20, 400).unwrap();
    for row in x.as_mut_slice().chunks_mut(400) {
        (0..4).for_each(|_| row[stream.below(400)] = 1.0 + stream.uniform());
    }
    for (name, parameter, least) in [
        ("sparse-sign", 1, 0),
        ("sparse-sign", 2, 5),
        ("very-sparse", 20, 0),
        ("sparse-sign", 8, 20),
    ] {
        let projection = Projection::new(
            Family::from_name(name, Some(parameter)).unwrap(),
            60,
            400,
            0,
        )
        .unwrap();
        let found = BasisPursuit::new(&projection)
            .unwrap()
            .recover_rows(&projection.apply(&x).unwrap())
            .unwrap();
        let claimed = Vec::from_iter(found.iter().zip(rows(&x)).filter(|pair| pair.0.recovered()));
        assert!(
            claimed.len() >= least,
            "{name} {parameter}: {}",
            claimed.len()
        );
        for (recovery, truth) in claimed {
            assert!(
                distance(&recovery.signal, truth) < 1e-8,
                "{name} {parameter}"
            );
        }
    }
}

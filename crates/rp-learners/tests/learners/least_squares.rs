use rp_learners::{Family, Learner, LeastSquares, Matrix, MeanTarget, Projection, Regress};

use crate::draws::*;

#[test]
fn satisfies_the_normal_equations() {
    let mut stream = stream(1);
    for (count, cols, ridge) in [
        (2500, 7, 0.0),
        (30, 7, 2.0),
        (9, 2100, 2.0),
        (9, 40, 0.0),
        (1, 3, 0.0),
    ] {
        let x = map(&normal(count, cols, &mut stream), |_, _, value| {
            value.max(0.0)
        });
        let y = normal(count, 1, &mut stream).into_vec();
        let learner = LeastSquares::new().ridge(ridge);
        for model in [
            learner.fit(&x, &y).unwrap(),
            learner.fit(&to_csr(&x), &y).unwrap(),
        ] {
            let residuals: Vec<f64> = y
                .iter()
                .zip(model.predict(&x).unwrap())
                .map(|(y, fit)| y - fit)
                .collect();
            assert!(residuals.iter().sum::<f64>().abs() < 1e-10);
            for (j, weight) in halfspace(&model).0.into_iter().enumerate() {
                let slope: f64 = rows(&x)
                    .zip(&residuals)
                    .map(|(row, residual)| row[j] * residual)
                    .sum();
                assert!((slope - ridge * weight).abs() < 1e-10, "{count} × {cols}");
            }
        }
    }
}

#[test]
fn takes_the_shortest_of_many_solutions() {
    // The features are t, 0, 2t and u, and y = 5t + u + 3.
    for count in [3, 50] {
        let source = normal(count, 2, &mut stream(2));
        let x = Matrix::from_fn(count, 4, |i, j| {
            [1.0, 0.0, 2.0, 1.0][j] * source.row(i).unwrap()[j / 3]
        })
        .unwrap();
        let y: Vec<f64> = rows(&source)
            .map(|row| 5.0 * row[0] + row[1] + 3.0)
            .collect();
        let (weights, intercept) = halfspace(&LeastSquares::new().fit(&x, &y).unwrap());
        assert!(
            distance(&weights, &[1.0, 0.0, 2.0, 1.0]) < 1e-10 && (intercept - 3.0).abs() < 1e-10
        );
    }
}

#[test]
fn does_not_square_the_condition_number() {
    // Läuchli's matrix, whose XᵀX rounds to a singular one.
    let x = Matrix::from_vec(vec![1.0, 1.0, 1e-9, 0.0, 0.0, 1e-9], 3, 2).unwrap();
    let model = LeastSquares::new()
        .ridge(0.0)
        .intercept(false)
        .fit(&x, &[3.0, 1e-9, 2e-9])
        .unwrap();
    assert!(distance(&halfspace(&model).0, &[1.0, 2.0]) < 1e-6);
}

#[test]
fn the_average_is_the_mean_of_its_members() {
    let mut stream = stream(3);
    let (x, y) = (
        normal(25, 60, &mut stream),
        normal(25, 1, &mut stream).into_vec(),
    );
    let mut mean = vec![0.0; 25];
    for member in 0..20 {
        let projection = Projection::new(Family::Rademacher, 5, 60, 4)
            .unwrap()
            .with_member(member);
        let projected = projection.apply(&x).unwrap();
        let fitted = LeastSquares::new()
            .fit(&projected, &y)
            .unwrap()
            .predict(&projected)
            .unwrap();
        mean.iter_mut()
            .zip(fitted)
            .for_each(|(mean, value)| *mean += value / 20.0);
    }
    let averaged = LeastSquares::new()
        .averaged(5)
        .family(Family::Rademacher)
        .seed(4);
    assert!(
        distance(
            &averaged
                .clone()
                .members(20)
                .fit(&x, &y)
                .unwrap()
                .predict(&x)
                .unwrap(),
            &mean
        ) < 1e-12
    );
    let single = LeastSquares::new()
        .compressive(5)
        .family(Family::Rademacher)
        .seed(4)
        .fit(&x, &y)
        .unwrap();
    assert!(
        distance(
            &halfspace(&averaged.members(1).fit(&x, &y).unwrap()).0,
            &halfspace(&single).0
        ) < 1e-12
    );
}

#[test]
fn compressive_excess_risk_is_what_theory_says() {
    // With XᵀX = I the fit projects on a random k-plane, so it leaves (1 − k/d)‖w‖² + kσ² on average.
    let (d, k, draws) = (20, 5, 1000);
    let x = Matrix::from_fn(d, d, |i, j| f64::from(i == j)).unwrap();
    let (w, noise) = (vec![1.0; d], normal(draws, d, &mut stream(4)));
    let excess = |(noise, seed): (&[f64], u64)| {
        let y: Vec<f64> = noise.iter().map(|noise| 1.0 + 0.5 * noise).collect();
        let model = LeastSquares::new()
            .ridge(0.0)
            .intercept(false)
            .compressive(k)
            .seed(seed)
            .fit(&x, &y)
            .unwrap();
        distance(&halfspace(&model).0, &w).powi(2)
    };
    let mean = rows(&noise).zip(0..).map(excess).sum::<f64>() / draws as f64;
    // One draw has standard deviation 2.73, so this is four standard errors.
    assert!((mean - 16.25).abs() < 0.35, "{mean}");
}

#[test]
fn refuses_bad_settings() {
    let x = normal(4, 2, &mut stream(5));
    assert_refused(LeastSquares::new().ridge(-1.0).fit(&x, &[0.0; 4]), "ridge");
    assert_refused(
        LeastSquares::new()
            .averaged(1)
            .members(0)
            .fit(&x, &[0.0; 4]),
        "members",
    );
    assert_refused(LeastSquares::new().averaged(0).fit(&x, &[0.0; 4]), "k");
}

#[test]
#[ignore = "needs `cargo xtask fetch`"]
fn real_data_octane_is_predicted_best_by_averaging() {
    let (x, labels) = real_data("gasoline");
    let octane = labels.numbers().unwrap();
    let rmse = |learner: &dyn Fn(u64) -> Box<dyn Regress>| {
        let squares = |seed| {
            let [(x, y), (fresh, truth)] = random_split(&x, &octane, 50, seed);
            let model = learner(seed).fit(&x, &y).unwrap();
            distance(&model.predict(&fresh).unwrap(), &truth).powi(2)
        };
        ((0..30).map(squares).sum::<f64>() / 300.0).sqrt()
    };
    let constant = rmse(&|_| Box::new(MeanTarget));
    let plain = rmse(&|_| Box::new(LeastSquares::new().ridge(0.0)));
    let single = rmse(&|seed| Box::new(LeastSquares::new().compressive(15).seed(seed)));
    let averaged = rmse(&|seed| Box::new(LeastSquares::new().averaged(15).seed(seed)));
    println!("mean {constant:.3}, plain {plain:.3}, single {single:.3}, averaged {averaged:.3}");
    // Fifteen projections of 401 wavelengths explain over 90% of the variance.
    assert!(single.powi(2) < 0.1 * constant.powi(2));
    assert!(averaged < single && averaged < plain);
}

use std::f64::consts::PI;

use rp_learners::{Family, Geometry, Matrix, Projection};
use rp_theory::{Delta, Epsilon};

use crate::draws::*;

fn chords(x: &Matrix<f64>) -> Vec<Vec<f64>> {
    let unit = |a: &[f64], b: &[f64]| {
        a.iter()
            .zip(b)
            .map(|(p, q)| (p - q) / distance(a, b))
            .collect()
    };
    rows(x)
        .flat_map(|a| rows(x).filter(move |&b| a != b).map(move |b| unit(a, b)))
        .collect()
}

#[test]
fn packs_the_chords_of_a_square() {
    // Eight directions, 45° apart: neighbours are 0.765 apart, and every second one √2.
    let square =
        Matrix::from_vec(vec![0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0], 5, 2).unwrap();
    let size = Geometry::new().measure(&square).unwrap();
    assert!(size.points() == 4 && size.has_all_chords());
    assert_eq!(
        [0.01, 0.76, 0.77, 1.41, 1.42, 2.1].map(|alpha| size.packing_number(alpha)),
        [8, 8, 4, 4, 2, 1]
    );
    let step = 2.0 * (PI / 8.0).sin();
    let expected = step * 8.0_f64.ln().sqrt() + (1.0 - step) * 4.0_f64.ln().sqrt();
    assert!((size.entropy_integral() - expected).abs() < 1e-12);
}

#[test]
fn width_matches_a_direct_simulation_however_the_points_are_stored() {
    let x = map(&normal(15, 6, &mut stream(1)), |_, _, value| value.max(0.0));
    let (chords, normals) = (chords(&x), normal(4000, 6, &mut stream(2)));
    let direct = rows(&normals)
        .map(|g| chords.iter().map(|t| dot(g, t)).fold(0.0, f64::max))
        .sum::<f64>()
        / 4000.0;
    let geometry = Geometry::new().draws(4000);
    let size = geometry.measure(&x).unwrap();
    // The two estimates are independent, with equal errors.
    assert!((size.width() - direct).abs() < 4.0 * 2.0_f64.sqrt() * size.width_std_error());
    assert!(
        size.width_std_error() < 0.016
            && size.width_bound(Delta::new(0.001).unwrap()).value() > direct
    );
    for other in [
        geometry.measure(&to_csr(&x)),
        geometry.measure(&map(&x, |_, _, value| 1e6 + 3.0 * value)),
    ] {
        let other = other.unwrap();
        assert!((other.width() - size.width()).abs() < 1e-8);
        assert!((other.entropy_integral() - size.entropy_integral()).abs() < 1e-6);
    }
}

#[test]
fn sees_the_intrinsic_dimension_and_its_k_keeps_distances() {
    let embed = Projection::new(Family::Gaussian, 100, 2, 1).unwrap();
    let (plane, full) = (
        embed.apply(&normal(60, 2, &mut stream(3))).unwrap(),
        normal(60, 100, &mut stream(4)),
    );
    let (flat, round) = (
        Geometry::new().measure(&plane).unwrap(),
        Geometry::new().measure(&full).unwrap(),
    );
    assert!((flat.width() - (PI / 2.0).sqrt()).abs() < 4.0 * flat.width_std_error());
    assert!(flat.entropy_integral() < 1.3526 * 2.0_f64.sqrt());
    assert!(2.7 < round.entropy_integral() && round.entropy_integral() <= 3540.0_f64.ln().sqrt());

    let (eps, delta) = (Epsilon::new(0.5).unwrap(), Delta::new(0.05).unwrap());
    let k = flat.gordon_dim(eps, delta).unwrap().value();
    assert!(k < round.gordon_dim(eps, delta).unwrap().value());
    let chords = Matrix::from_vec(chords(&plane)[..200].concat(), 200, 100).unwrap();
    for seed in 0..10 {
        let projected = Projection::new(Family::Gaussian, k.get(), 100, seed)
            .unwrap()
            .apply(&chords)
            .unwrap();
        assert!(rows(&projected).all(|chord| (dot(chord, chord) - 1.0).abs() < 0.5));
    }
}

#[test]
fn says_what_it_left_out() {
    let x = normal(40, 3, &mut stream(5));
    let (fewer_points, fewer_chords) = (
        Geometry::new().max_points(10),
        Geometry::new().max_chords(50),
    );
    let (fewer_points, fewer_chords) = (
        fewer_points.measure(&x).unwrap(),
        fewer_chords.measure(&x).unwrap(),
    );
    assert!(fewer_points.points() == 10 && !fewer_points.has_all_points());
    assert!(fewer_chords.has_all_points() && !fewer_chords.has_all_chords());
    assert_eq!(fewer_chords.packing_number(1e-4), 100);
    assert_refused(
        Geometry::new().measure(&map(&x, |_, _, _| 2.0)),
        "two distinct rows",
    );
    assert_refused(Geometry::new().draws(0).measure(&x), "draws");
}

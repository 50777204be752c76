use rp_learners::{
    Classify, Covariance, Family, Fld, FldAccumulator, Learner, LeastSquares,
    LeastSquaresAccumulator, Matrix, Model, Projection, Regress,
};

use crate::draws::*;
use crate::samples::assert_close;

/// Uneven, and the first lacks two of the classes.
const CHUNKS: [std::ops::Range<usize>; 4] = [0..1, 1..4, 4..50, 50..90];

fn projection(k: usize) -> Projection {
    Projection::new(
        Family::from_name("sparse-sign", Some(2)).unwrap(),
        k,
        120,
        3,
    )
    .unwrap()
}

fn sample(offset: f64) -> (Matrix<f64>, Vec<usize>, Vec<f64>) {
    let x = map(&normal(90, 120, &mut stream(1)), |i, j, value| {
        offset + value + f64::from(i % 3 == j % 3)
    });
    let targets = rows(&x).map(|row| row[0] - 2.0 * row[1]).collect();
    (x, (0..90).map(|row| row % 3).collect(), targets)
}

#[test]
fn merged_chunks_give_the_discriminant_of_all_rows() {
    // At an offset of 10⁸, sums of squares would keep no digit of the covariance.
    for (k, offset, tolerance) in [(6, 0.0, 1e-10), (100, 0.0, 1e-8), (6, 1e8, 1e-5)] {
        let (x, classes, _) = sample(offset);
        let mut total = FldAccumulator::new(projection(k), 4).unwrap();
        for chunk in CHUNKS.into_iter().rev() {
            let mut part = FldAccumulator::new(projection(k), 4).unwrap();
            part.add(x.view().slice_rows(chunk.clone()).unwrap(), &classes[chunk])
                .unwrap();
            total
                .merge(&FldAccumulator::from_bytes(&part.to_bytes()).unwrap())
                .unwrap();
        }
        for covariance in [
            Covariance::PseudoInverse,
            Covariance::Ridge(2.0),
            Covariance::Diagonal,
        ] {
            let whole = Fld::new()
                .covariance(covariance)
                .compressive(k)
                .family(projection(k).family())
                .seed(3);
            let (whole, merged) = (
                whole.fit(&x, &classes).unwrap(),
                total.fit(&Fld::new().covariance(covariance)).unwrap(),
            );
            let (got, wanted) = (
                merged.scores(&x).unwrap().into_vec(),
                whole.scores(&x).unwrap().into_vec(),
            );
            assert!(
                distance(&got, &wanted) < tolerance * length(&wanted),
                "k = {k}, {covariance}"
            );
            assert_eq!(
                (merged.classes(), merged.report().rows),
                (whole.classes(), 90)
            );
        }
    }
}

#[test]
fn merged_chunks_give_the_least_squares_fit_of_all_rows() {
    for (k, offset, tolerance) in [(6, 0.0, 1e-12), (100, 0.0, 1e-10), (6, 1e8, 1e-5)] {
        let (x, _, targets) = sample(offset);
        let projected = projection(k).apply(&x).unwrap();
        let mut total = LeastSquaresAccumulator::new(projection(k)).unwrap();
        for chunk in CHUNKS {
            total
                .add_projected(
                    projected.view().slice_rows(chunk.clone()).unwrap(),
                    &targets[chunk],
                )
                .unwrap();
            total = LeastSquaresAccumulator::from_bytes(&total.to_bytes()).unwrap();
        }
        for settings in [
            LeastSquares::new(),
            LeastSquares::new().ridge(5.0),
            LeastSquares::new().intercept(false),
        ] {
            let whole = settings
                .clone()
                .compressive(k)
                .family(projection(k).family())
                .seed(3)
                .fit(&x, &targets)
                .unwrap();
            let merged = total.fit(&settings).unwrap();
            let (got, wanted) = (merged.predict(&x).unwrap(), whole.predict(&x).unwrap());
            assert!(
                distance(&got, &wanted) < 100.0 * tolerance,
                "k = {k}, {settings:?}"
            );
            assert!(distance(&halfspace(&merged).0, &halfspace(&whole).0) < tolerance);
        }
    }
}

#[test]
fn state_survives_exactly_and_damage_is_refused() {
    let (x, classes, _) = sample(0.0);
    let mut accumulator = FldAccumulator::new(projection(2).with_member(5), 3).unwrap();
    accumulator.add(&to_csr(&x), &classes).unwrap();
    let bytes = accumulator.to_bytes();
    assert_eq!(FldAccumulator::from_bytes(&bytes).unwrap(), accumulator);
    assert_refused(LeastSquaresAccumulator::from_bytes(&bytes), "other kind");
    for at in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[at] ^= 0x10;
        assert_refused(
            FldAccumulator::from_bytes(&altered),
            "not a usable accumulator",
        );
        assert_refused(
            FldAccumulator::from_bytes(&bytes[..at]),
            "not a usable accumulator",
        );
    }
}

/// The state of an empty accumulator with k = 1 and 4 features, put together by hand.
fn state(family: u64, parameter: u64) -> Vec<u8> {
    sealed(&[family, parameter, 1, 4, 7, 0, 0, 1, 0], &[0.0, 0.0])
}

/// A state of version 1, from its sizes and counts and then its real numbers.
fn sealed(integers: &[u64], reals: &[f64]) -> Vec<u8> {
    let mut words = [&[u64::from_le_bytes(*b"rp-accum"), 1], integers].concat();
    words.extend(reals.iter().map(|real| real.to_bits()));
    words.push(words.iter().fold(0xcbf2_9ce4_8422_2325, |hash: u64, word| {
        (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(29)
    }));
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}

#[test]
fn states_of_version_one_keep_their_layout() {
    let projection = Projection::new(Family::Gaussian, 2, 4, 7).unwrap();
    let x = normal(5, 4, &mut stream(2));
    let z = projection.apply(&x).unwrap();
    let scores = |model: &Model| model.scores(&x).unwrap().into_vec();
    let agree = |got: Vec<f64>, score: &dyn Fn(&[f64]) -> f64| {
        assert_close(&got, &Vec::from_iter(rows(&z).map(score)), 1e-12, "scores");
    };

    // Mean (1, 2, 3), and the triangle of a scatter in which the target is 2z₀ − z₁ + 3 exactly.
    let reals = [1.0, 2.0, 3.0, 2.0, 1.0, 3.0, 4.0, -4.0, 0.0];
    let bytes = sealed(&[0, 0, 2, 4, 7, 0, 1, 1, 10], &reals);
    let regression = LeastSquaresAccumulator::from_bytes(&bytes).unwrap();
    assert_eq!((regression.rows(), regression.to_bytes()), (10, bytes));
    let model = regression.fit(&LeastSquares::new()).unwrap();
    agree(scores(&model), &|z| 2.0 * z[0] - z[1] + 3.0);

    // Means (0, 0) and (2, 1), and the scatter [[4, 2], [2, 17]], which takes (½, 0) to (2, 1).
    let bytes = sealed(
        &[0, 0, 2, 4, 7, 0, 0, 2, 6, 6],
        &[0.0, 0.0, 2.0, 1.0, 2.0, 1.0, 4.0],
    );
    let discriminant = FldAccumulator::from_bytes(&bytes).unwrap();
    assert_eq!((discriminant.rows(), discriminant.to_bytes()), (12, bytes));
    let got = scores(
        &discriminant
            .fit(&Fld::new().covariance(Covariance::PseudoInverse))
            .unwrap(),
    );
    let gain = got[0] / (z.as_slice()[0] - 1.0);
    assert!(gain > 0.0);
    agree(got, &|z| gain * (z[0] - 1.0));
}

#[test]
fn each_family_keeps_its_number_in_a_state() {
    for (number, name, parameter) in [
        (0, "gaussian", None),
        (1, "rademacher", None),
        (2, "achlioptas", None),
        (3, "very-sparse", Some(5)),
        (4, "sparse-sign", Some(2)),
        (5, "srht", None),
    ] {
        let family = Family::from_name(name, parameter).unwrap();
        let empty = FldAccumulator::new(Projection::new(family, 1, 4, 7).unwrap(), 1).unwrap();
        assert_eq!(
            empty.to_bytes(),
            state(number, parameter.map_or(0, u64::from))
        );
    }
}

#[test]
fn a_state_with_an_impossible_parameter_does_not_get_the_default() {
    for (family, parameter) in [(0, 1 << 51), (4, 1 << 32), (4, 0)] {
        assert_refused(
            FldAccumulator::from_bytes(&state(family, parameter)),
            "parameter",
        );
    }
}

#[test]
fn a_refused_chunk_changes_nothing() {
    let (x, classes, _) = sample(0.0);
    let mut accumulator = FldAccumulator::new(projection(4), 2).unwrap();
    assert!(
        accumulator
            .fit(&Fld::new().covariance(Covariance::PseudoInverse))
            .is_err()
    );
    accumulator.add(&x, &[1; 90]).unwrap();
    let before = accumulator.clone();
    assert_refused(accumulator.add(&x, &classes), "class number");
    assert_refused(accumulator.add(&x, &[0]), "1 labels");
    assert_refused(accumulator.add_projected(&x, &[0; 90]), "120");
    assert_refused(
        accumulator.merge(&FldAccumulator::new(projection(4).with_member(1), 2).unwrap()),
        "same projection",
    );
    assert_eq!(accumulator, before);
    assert_refused(
        accumulator.fit(&Fld::new().covariance(Covariance::PseudoInverse)),
        "one class",
    );
}

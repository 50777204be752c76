//! The transform and the scaling that the default learners choose.

use rp_learners::{
    Auto, AutoRegressor, Classify, Learner, Matrix, Model, Preprocessing, Regress, Task, Transform,
};

use crate::auto::evaluate;
use crate::draws::stream;
use crate::samples::{in_turn, map, noise, untidy_csr};

/// Log-normal counts at depths that span orders of magnitude. The class doubles a fifth of the genes.
fn counts(y: &[usize]) -> Matrix<f64> {
    let (levels, depths) = (noise(1, 200, 1), noise(y.len(), 1, 2));
    map(&noise(y.len(), 200, 3), |i, j, z| {
        let level = 5.0 + 2.0 * levels.as_slice()[j] + 1.5 * depths.as_slice()[i];
        (level + 0.8 * z + 0.7 * f64::from(j < 40 && y[i] == 1))
            .exp()
            .round()
    })
}

/// Texts of 5 to 150 words from a Zipf law. A fifth of the words are of the half that suits the topic.
fn words(y: &[usize]) -> Matrix<f64> {
    let (mut x, mut stream) = (Matrix::zeros(y.len(), 3000).unwrap(), stream(4));
    for (row, &topic) in x.as_mut_slice().chunks_mut(3000).zip(y) {
        for _ in 0..(5.0 * 30f64.powf(stream.uniform())) as usize {
            let word = match stream.uniform() < 0.2 {
                true => 2 * 1400f64.powf(0.3 + 0.7 * stream.uniform()) as usize + topic,
                false => 2999f64.powf(stream.uniform()) as usize,
            };
            row[word] += 1.0;
        }
    }
    x
}

fn steps(model: &Model) -> (Vec<Transform>, bool) {
    (
        model.preprocessor().transforms(),
        model.preprocessor().standardizes(),
    )
}

#[test]
fn counts_and_words_get_their_transforms_and_gain_by_them() {
    let y = in_turn(900, 2);
    let untransformed = Preprocessing::new().transforms([]).before(Auto::new());
    let presence = map(&words(&y), |_, _, count| count.min(1.0));
    for (x, train, expected) in [
        (counts(&y), 50, (vec![Transform::LogCpm], true)),
        (words(&y), 300, (vec![Transform::TfIdf], false)),
        (presence, 300, (vec![Transform::TfIdf], false)),
    ] {
        let model = Auto::new()
            .fit(x.view().slice_rows(0..train).unwrap(), &y[..train])
            .unwrap();
        assert_eq!(steps(&model), expected);
        assert!(
            model.report().notes[0]
                .to_string()
                .contains(expected.0[0].name())
        );
        let chosen = evaluate(&Auto::new(), &x, &y, train).error().mean();
        let plain = evaluate(&untransformed, &x, &y, train).error().mean();
        // Two standard errors of an error of 0.2 on 600 test rows.
        assert!(chosen < plain - 0.033, "{expected:?}: {chosen} and {plain}");
    }
}

#[test]
fn the_choice_follows_the_values_and_not_their_storage() {
    let y = in_turn(80, 2);
    for x in [counts(&y), words(&y)] {
        let dense = Auto::new().fit(&x, &y).unwrap();
        assert_eq!(
            steps(&Auto::new().fit(&untidy_csr(&x), &y).unwrap()),
            steps(&dense)
        );
        let gappy = map(
            &x,
            |i, j, value| if (i, j) == (3, 7) { f64::NAN } else { value },
        );
        let filling = Preprocessing::new().impute(true).before(Auto::new());
        assert_eq!(steps(&filling.fit(&gappy, &y).unwrap()), steps(&dense));
    }
}

#[test]
fn what_is_given_is_kept_and_the_rest_is_chosen() {
    let y = in_turn(50, 2);
    let x = counts(&y);
    let after = |given: Preprocessing| steps(&given.before(Auto::new()).fit(&x, &y).unwrap());
    assert_eq!(
        after(Preprocessing::new().standardize(false)),
        (vec![Transform::LogCpm], false)
    );
    assert_eq!(
        after(Preprocessing::new().transforms([Transform::Log])),
        (vec![Transform::Log], true)
    );
    assert_eq!(after(Preprocessing::new().transforms([])), (vec![], true));
    assert_eq!(
        steps(&Auto::new().standardized().fit(&x, &y).unwrap()),
        (vec![Transform::LogCpm], true)
    );
}

#[test]
fn genotypes_get_no_transform_nor_do_counts_whose_total_is_the_signal() {
    let y = in_turn(100, 2);
    let genotypes = map(&noise(100, 300, 5), |i, _, z| {
        (z + 0.3 * y[i] as f64).round().clamp(0.0, 2.0)
    });
    let levels = noise(1, 300, 6);
    let totals = map(&noise(100, 300, 7), |i, j, z| {
        (2.0 * levels.as_slice()[j] + 0.3 * (z + y[i] as f64)).exp()
    });
    for x in [genotypes, totals] {
        assert_eq!(steps(&Auto::new().fit(&x, &y).unwrap()), (vec![], true));
    }
}

#[test]
fn the_regressor_chooses_from_the_same_menu() {
    let y = in_turn(60, 2);
    let targets = Vec::from_iter(y.iter().map(|&class| 0.5 + class as f64));
    assert_eq!(
        steps(&AutoRegressor::new().fit(&counts(&y), &targets).unwrap()).0,
        [Transform::LogCpm]
    );
}

#[test]
fn whole_numbers_are_classes_or_unclear_and_never_measurements() {
    let task =
        |labels: &mut dyn Iterator<Item = i32>| Task::of(&Vec::from_iter(labels.map(f64::from)));
    assert_eq!(
        task(&mut (0..300).map(|row| row % 150)),
        Some(Task::Classify)
    );
    assert_eq!(
        task(&mut (0..300).map(|row| 1 + row % 150)),
        Some(Task::Classify)
    );
    assert_eq!(
        task(&mut (0..10).map(|row| 7 * row - 20)),
        Some(Task::Classify)
    );
    // A run from elsewhere, a run with a hole, and one in which a value does not recur.
    assert_eq!(task(&mut (0..300).map(|row| 18 + row % 60)), None);
    assert_eq!(
        task(&mut (0..300).map(|row| row % 30).filter(|&label| label != 5)),
        None
    );
    assert_eq!(task(&mut (0..299).map(|row| row % 150)), None);
    assert_eq!(
        Task::of(&[0.5, 1.5, 0.5, 1.5, 2.5, 2.5]),
        Some(Task::Classify)
    );
}

#[test]
fn a_table_in_mixed_units_is_not_divided_by_its_largest_column() {
    // The last column is a hundred times any other, and decides the class.
    let z = noise(200, 31, 1);
    let at = |i: usize, j: usize| z.row(i).unwrap()[j];
    let y = Vec::from_iter((0..200).map(|i| at(i, 29) + 0.5 * at(i, 30) > 0.0));
    let unit = |j: usize| {
        if j == 29 {
            1e4
        } else {
            10_f64.powi(j as i32 % 3)
        }
    };
    let fractions = Matrix::from_fn(200, 30, |i, j| unit(j) * (0.3 * at(i, j)).exp()).unwrap();
    let whole = map(&fractions, |_, _, value| value.round());
    let dummies = map(&whole, |i, j, value| {
        if j < 28 {
            f64::from(at(i, j) > 1.0)
        } else {
            value
        }
    });
    for x in [fractions, whole, dummies] {
        let model = Auto::new().fit(&x, &y).unwrap();
        assert!(
            steps(&model)
                .0
                .iter()
                .all(|&transform| transform == Transform::Log)
        );
        assert_eq!(model.ranking().unwrap().unwrap().features[0].feature, 29);
    }
}

#[test]
fn a_few_counts_with_one_large_column_still_have_a_depth() {
    let y = in_turn(60, 2);
    let all = counts(&y);
    let x = Matrix::from_fn(60, 80, |i, j| {
        all.row(i).unwrap()[j] * if j == 79 { 1e4 } else { 1.0 }
    });
    assert_eq!(
        steps(&Auto::new().fit(&x.unwrap(), &y).unwrap()).0,
        [Transform::LogCpm]
    );
}

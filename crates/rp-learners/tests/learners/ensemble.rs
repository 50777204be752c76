//! The ensemble, against members made of explicit matrices.

use std::sync::Mutex;

use faer::Mat;
use rp_learners::{
    Classify, Combine, Covariance, Ensemble, Evaluation, Family, Fld, Matrix, Members, Note,
    Projection, Split,
};

use crate::samples::{assert_close, assert_refused, blobs, map, noise, weights};
use crate::textbook::{Textbook, by_rows};

fn precisions(book: &Textbook, family: Family, k: usize, seed: u64, count: u64) -> Vec<Mat<f64>> {
    let first = Projection::new(family, k, book.covariance.nrows(), seed).unwrap();
    (0..count)
        .map(|member| book.member(&first.with_member(member)))
        .collect()
}

fn mean(matrices: &[Mat<f64>]) -> Mat<f64> {
    matrices[1..]
        .iter()
        .fold(matrices[0].clone(), |sum, next| sum + next)
        / matrices.len() as f64
}

/// The two-sample Kolmogorov–Smirnov statistic, for samples of equal size.
fn kolmogorov_smirnov(a: Vec<f64>, b: Vec<f64>) -> f64 {
    let step = 1.0 / a.len() as f64;
    let mut pooled: Vec<_> = a.iter().map(|&v| (v, step)).collect();
    pooled.extend(b.iter().map(|&v| (v, -step)));
    pooled.sort_by(|a, b| a.0.total_cmp(&b.0));
    let gaps = pooled.iter().scan(0.0, |gap, point| {
        *gap += point.1;
        Some(f64::abs(*gap))
    });
    gaps.fold(0.0, f64::max)
}

#[test]
fn other_families_average_and_vote_as_the_rule_is_printed() {
    let queries = noise(6, 40, 1);
    for (classes, k) in [(2, 4), (3, 4), (2, 17)] {
        let (x, y) = blobs([12, 40], classes, 1.0, 2);
        let book = Textbook::new(&x, &y);
        for family in [
            Family::Rademacher,
            Family::Achlioptas,
            Family::SPARSE_SIGN,
            Family::Srht,
        ] {
            let members = precisions(&book, family, k, 9, 5);
            let ensemble = Ensemble::new().family(family).k(k).members(5).seed(9);
            let averaged = ensemble.fit(&x, &y).unwrap().scores(&queries).unwrap();
            let expected = by_rows(&book.scores(&mean(&members), &queries));
            assert_close(averaged.as_slice(), &expected, 1e-8, family.name());

            let ballot = |member: &Mat<f64>| {
                let scores = book.scores(member, &queries);
                Mat::from_fn(scores.nrows(), scores.ncols(), |i, c| match classes {
                    2 => scores[(i, 0)].signum(),
                    _ => f64::from(scores.row(i).iter().all(|&other| other <= scores[(i, c)])),
                })
            };
            let expected = by_rows(&mean(&members.iter().map(ballot).collect::<Vec<_>>()));
            let voted = ensemble.combine(Combine::Vote).fit(&x, &y).unwrap();
            assert_close(
                voted.scores(&queries).unwrap().as_slice(),
                &expected,
                1e-12,
                "vote",
            );
        }
    }
}

#[test]
fn gaussian_members_have_the_distribution_of_explicit_ones() {
    const DRAWS: u64 = 1500;
    // Under 50 statistics are compared, each with a false alarm once in 10⁵.
    let limit = ((2.0f64 / 1e-5).ln() / DRAWS as f64).sqrt();
    // Far from the data, where the part of R outside its span matters most.
    let queries = map(&noise(2, 20, 3), |_, _, z| 5.0 * z);
    for (classes, k) in [(2, 3), (2, 12), (3, 3)] {
        let (x, y) = blobs([9, 20], classes, 1.0, 4);
        let book = Textbook::new(&x, &y);
        let fast = |seed| {
            let model = Ensemble::new()
                .k(k)
                .members(3)
                .seed(seed)
                .fit(&x, &y)
                .unwrap();
            model.scores(&queries).unwrap().into_vec()
        };
        let explicit = |seed| {
            by_rows(&book.scores(
                &mean(&precisions(&book, Family::Gaussian, k, seed, 3)),
                &queries,
            ))
        };
        let (fast, explicit): (Vec<_>, Vec<_>) = (0..DRAWS).map(|s| (fast(s), explicit(s))).unzip();
        // Single scores, and differences, which depend on their covariance.
        for (a, b, sign) in [(0, 0, 0.0), (1, 1, 0.0), (0, 1, -1.0), (0, 1, 1.0)] {
            let statistic = |draws: &[Vec<f64>]| draws.iter().map(|s| s[a] + sign * s[b]).collect();
            let distance = kolmogorov_smirnov(statistic(&fast), statistic(&explicit));
            assert!(
                distance < limit,
                "{classes} classes, k = {k}: {distance} ≥ {limit}"
            );
        }
    }
}

#[test]
fn gaussian_votes_are_cast_as_often_as_explicit_ones() {
    const MEMBERS: usize = 3000;
    let (x, y) = blobs([9, 20], 2, 1.0, 5);
    let (book, queries) = (Textbook::new(&x, &y), noise(8, 20, 6));
    let ballots: Vec<_> = (precisions(&book, Family::Gaussian, 3, 0, MEMBERS as u64).iter())
        .map(|member| book.scores(member, &queries))
        .map(|scores| Mat::from_fn(8, 1, |i, _| scores[(i, 0)].signum()))
        .collect();
    let model = Ensemble::new()
        .k(3)
        .members(MEMBERS)
        .combine(Combine::Vote)
        .fit(&x, &y)
        .unwrap();
    for (got, expected) in model
        .scores(&queries)
        .unwrap()
        .as_slice()
        .iter()
        .zip(by_rows(&mean(&ballots)))
    {
        // A ballot has variance at most 1, so this is at least 4.5 standard errors.
        assert!((got - expected).abs() < 4.5 * (2.0 / MEMBERS as f64).sqrt());
    }
}

#[test]
fn many_members_approach_the_converged_ensemble() {
    const RUNS: usize = 40;
    for (shape, classes, k) in [([16, 30], 2, 5), ([16, 30], 3, 25), ([50, 6], 2, 3)] {
        let (x, y) = blobs(shape, classes, 1.0, 7);
        let limit = weights(&Ensemble::new().k(k).fit(&x, &y).unwrap());
        let run = |seed| {
            Ensemble::new()
                .k(k)
                .members(1001)
                .seed(seed as u64)
                .fit(&x, &y)
                .unwrap()
        };
        let runs: Vec<_> = (0..RUNS).map(|seed| weights(&run(seed))).collect();
        for (j, limit) in limit.iter().enumerate() {
            let mean = runs.iter().map(|run| run[j]).sum::<f64>() / RUNS as f64;
            let squares: f64 = runs.iter().map(|run| (run[j] - mean).powi(2)).sum();
            // Student's t on 39 degrees of freedom passes 5.5 about once in 400,000.
            assert!((mean - limit).abs() < 5.5 * (squares / (RUNS * (RUNS - 1)) as f64).sqrt());
        }
    }
}

#[test]
fn at_full_rank_every_member_is_the_plain_discriminant() {
    let (x, y) = blobs([40, 6], 3, 1.0, 8);
    let plain = weights(
        &Fld::new()
            .covariance(Covariance::PseudoInverse)
            .midpoint(true)
            .fit(&x, &y)
            .unwrap(),
    );
    for ensemble in [
        Ensemble::new().k(6),
        Ensemble::new().k(6).members(3),
        Ensemble::new().k(9).members(3),
    ] {
        let model = ensemble.clone().midpoint(true).fit(&x, &y).unwrap();
        assert_close(&weights(&model), &plain, 1e-7, &format!("{ensemble:?}"));
        assert_eq!(model.report().notes, []);
    }
}

#[test]
fn it_beats_the_pseudo_inverse_on_wide_data() {
    let (x, y) = blobs([540, 300], 2, 0.35, 9);
    let split = [Split::new(0..40, 40..540).unwrap()];
    let ensemble = Evaluation::run(&Ensemble::new(), &x, &y, &split)
        .unwrap()
        .error()
        .mean();
    let plain = Evaluation::run(
        &Fld::new().covariance(Covariance::PseudoInverse),
        &x,
        &y,
        &split,
    )
    .unwrap()
    .error()
    .mean();
    assert!(
        ensemble < 0.1 && plain > 2.0 * ensemble,
        "{ensemble} and {plain}"
    );
}

#[test]
fn near_the_rank_it_warns_or_says_which_k_to_use() {
    let (x, y) = blobs([22, 50], 2, 1.0, 10);
    assert_eq!(Ensemble::new().fit(&x, &y).unwrap().report().k, Some(10));
    for k in 14..=26 {
        let notes = Ensemble::new()
            .k(k)
            .members(4)
            .fit(&x, &y)
            .unwrap()
            .report()
            .notes
            .clone();
        match notes[..] {
            [] => assert!(!(15..=25).contains(&k)),
            [
                Note::NearRank {
                    k: named,
                    rank: 20,
                    usual: 10,
                    ..
                },
            ] => assert!(named == k && (15..=25).contains(&k)),
            _ => panic!("k = {k}: {notes:?}"),
        }
    }
    for k in 19..=21 {
        assert_refused(Ensemble::new().k(k).fit(&x, &y), "k ≤ 18");
    }
}

#[test]
fn the_default_k_exists_for_the_smallest_samples() {
    for rows in 2..8 {
        let (x, y) = blobs([rows, 10], 2, 5.0, 11);
        assert_eq!(Ensemble::new().fit(&x, &y).unwrap().predict(&x).unwrap(), y);
    }
}

#[test]
fn the_units_of_the_data_do_not_matter() {
    let (x, y) = blobs([14, 30], 2, 1.0, 12);
    for ensemble in [Ensemble::new(), Ensemble::new().members(9)] {
        let scores = |x: &Matrix<f64>| ensemble.fit(x, &y).unwrap().scores(x).unwrap().into_vec();
        for (shift, scale) in [(0.0, 1e-120), (0.0, 1e120), (1e7, 1.0)] {
            let moved = map(&x, |_, _, z| z * scale + shift);
            assert_close(
                &scores(&moved),
                &scores(&x),
                1e-6,
                &format!("{shift} {scale}"),
            );
        }
    }
}

#[test]
fn different_seeds_share_no_member() {
    // Tall data leaves no noise outside its span, so a member is the step between two sums.
    let (x, y) = blobs([30, 20], 2, 1.0, 15);
    for family in [Family::Gaussian, Family::Rademacher] {
        let mut members = Vec::new();
        for seed in [1, 2] {
            let ensemble = Ensemble::new().k(3).family(family).seed(seed);
            let mut before = 0.0;
            for count in 1..=20 {
                let model = ensemble.clone().members(count).fit(&x, &y).unwrap();
                let sum = count as f64 * weights(&model)[0];
                members.push(sum - std::mem::replace(&mut before, sum));
            }
        }
        members.sort_by(f64::total_cmp);
        assert!(members.windows(2).all(|pair| pair[1] - pair[0] > 1e-10));
    }
}

#[test]
fn absurd_sizes_are_refused_before_any_member_is_drawn() {
    let (x, y) = blobs([302, 400], 2, 1.0, 16);
    let many = || Ensemble::new().members(10_000_000);
    for (ensemble, cause) in [
        (many().k(60_000), "k, at this rank,"),
        (many().k(5000), "members, at this k"),
        (many().family(Family::Rademacher), "members, at this k"),
        (many().combine(Combine::Vote), "kept for the vote"),
    ] {
        assert_refused(ensemble.fit(&x, &y), cause);
    }
}

#[test]
fn progress_counts_the_members() {
    let (x, y) = blobs([10, 20], 2, 1.0, 13);
    let seen = Mutex::new(Vec::new());
    let record = |progress: rp_learners::Progress| seen.lock().unwrap().push(progress.done);
    Ensemble::new()
        .members(200_003)
        .k(1)
        .fit_with_progress(&x, &y, record)
        .unwrap();
    let seen = seen.into_inner().unwrap();
    assert!(seen.len() > 1 && seen.is_sorted() && seen.last() == Some(&200_003));
}

#[test]
fn an_ensemble_with_no_converged_form_has_a_hundred_members() {
    let (x, y) = blobs([10, 20], 2, 1.0, 14);
    for ensemble in [
        Ensemble::new().combine(Combine::Vote),
        Ensemble::new().family(Family::Srht),
    ] {
        let by_default = ensemble.fit(&x, &y).unwrap();
        assert_eq!(by_default, ensemble.members(100).fit(&x, &y).unwrap());
    }
}

#[test]
fn bad_settings_are_refused() {
    let (x, y) = blobs([10, 20], 2, 1.0, 14);
    for (ensemble, cause) in [
        (Ensemble::new().k(0), "k must be between 1"),
        (
            Ensemble::new().k(usize::MAX).members(1),
            "k must be between 1",
        ),
        (Ensemble::new().members(0), "members must be between 1"),
        (
            Ensemble::new().members(usize::MAX),
            "members must be between 1",
        ),
        (
            Ensemble::new()
                .members(Members::Converged)
                .combine(Combine::Vote),
            "give a number of members",
        ),
        (
            Ensemble::new()
                .members(Members::Converged)
                .family(Family::Srht),
            "give a number of members",
        ),
    ] {
        assert_refused(ensemble.fit(&x, &y), cause);
    }
}

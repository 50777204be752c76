//! The converged ensemble.

use proptest::prelude::*;
use rp_theory::ensemble::{self, Precision, Spectrum};
use rp_theory::{Dim, Error};

use crate::support::*;

fn wide(eigenvalues: &[f64]) -> Spectrum {
    Spectrum::new(eigenvalues, Dim::MAX).unwrap()
}

fn full(eigenvalues: &[f64]) -> Spectrum {
    Spectrum::new(eigenvalues, dim(eigenvalues.len())).unwrap()
}

fn entries(precision: &Precision) -> Vec<f64> {
    let range = precision.range().iter().copied();
    precision.null().into_iter().chain(range).collect()
}

#[test]
fn matches_the_table() {
    type Form = fn(&Spectrum, Dim) -> Result<Precision, Error>;
    let forms: [(&str, Form); 3] = [
        ("exact", ensemble::converged),
        ("ridge", ensemble::converged_ridge),
        ("corrected", ensemble::converged_corrected),
    ];
    for case in table("ensemble_entries").chunk_by(|a, b| a.get("case") == b.get("case")) {
        let (k, rank) = (case[0].count("k"), case[0].count("rank"));
        let values: Vec<_> = case[1..].iter().map(|row| row.get("lambda")).collect();
        for (column, form) in forms.into_iter().filter(|(column, _)| case[0].has(column)) {
            let compare = |rows: &[Row], precision: Precision| {
                assert_eq!(rows.len(), entries(&precision).len());
                for (row, got) in rows.iter().zip(entries(&precision)) {
                    assert_close(got, row.get(column), 1e-12);
                }
            };
            compare(&case[1..], form(&full(&values), dim(k)).unwrap());
            match form(&wide(&values), dim(k)) {
                Ok(precision) => compare(case, precision),
                Err(error) => {
                    assert!(case[0].get("exact").is_infinite());
                    assert_eq!(error, Error::NoConvergedEnsemble { k, rank });
                }
            }
        }
    }
}

#[test]
fn flat_spectra_have_closed_forms_at_any_rank_and_scale() {
    for (rank, value) in [(4, 1e-250), (88, 1.0), (3001, 1e250)] {
        for k in [1, 2, rank / 2, rank - 2] {
            let limit = ensemble::converged(&wide(&vec![value; rank]), dim(k)).unwrap();
            let (k, rank) = (k as f64, rank as f64);
            assert_close(limit.range()[0], k / (rank * value), 1e-11);
            assert_close(limit.null().unwrap(), k / ((rank - k - 1.0) * value), 1e-10);
        }
    }
}

#[test]
fn the_corrected_form_is_as_close_as_stated() {
    let power = |decay: i32| (1..=100).map(|i| f64::from(i).powi(-decay)).collect();
    let geometric = (0..100)
        .map(|i| 1e-6f64.powf(f64::from(i) / 99.0))
        .collect();
    let cases: [(Vec<f64>, f64); 3] = [(power(1), 1e-3), (power(2), 1e-3), (geometric, 1e-2)];
    for (values, tolerance) in cases {
        let exact = ensemble::converged(&wide(&values), dim(50)).unwrap();
        let corrected = ensemble::converged_corrected(&wide(&values), dim(50)).unwrap();
        for (got, want) in entries(&corrected).into_iter().zip(entries(&exact)) {
            assert_close(got, want, tolerance);
        }
    }
}

#[test]
fn refusals_say_what_to_do() {
    let error = ensemble::converged(&wide(&[1.0; 48]), dim(47)).unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("k ≤ 46 (k = 24 is the usual choice) or k ≥ 50")
    );
    let error = ensemble::converged(&wide(&[1.0; 2]), dim(1)).unwrap_err();
    assert!(error.to_string().ends_with("use k ≥ 4"));
    let large = wide(&vec![1.0; 30_001]);
    assert!(
        ensemble::converged(&large, dim(9))
            .unwrap_err()
            .to_string()
            .contains("30000")
    );
    assert!(ensemble::converged_corrected(&large, dim(9)).is_ok());
    assert!(ensemble::converged_corrected(&large, dim(1)).is_err());
    for bad in [
        &[][..],
        &[0.0],
        &[f64::NAN],
        &[-1.0],
        &[1.0, 1e-41],
        &[1.0; 4],
    ] {
        assert!(Spectrum::new(bad, dim(3)).is_err(), "{bad:?}");
    }
}

/// Σ λᵢeᵢ = k, and λᵢeᵢ(λ, k) + eᵢ(1/λ, ρ − k)/λᵢ = 1.
fn check_identities(values: &[f64], k: usize) {
    let shares = |values: &[f64], k| -> Vec<f64> {
        let limit = ensemble::converged(&full(values), dim(k)).unwrap();
        values
            .iter()
            .zip(limit.range())
            .map(|(x, e)| x * e)
            .collect()
    };
    let inverses: Vec<_> = values.iter().map(|x| x.recip()).collect();
    let (primal, dual) = (shares(values, k), shares(&inverses, values.len() - k));
    assert_close(primal.iter().sum(), k as f64, 1e-11);
    for (a, b) in primal.iter().zip(dual) {
        assert_close(a + b, 1.0, 1e-11);
    }
}

/// e₀ is the limit of eᵢ as λᵢ → 0; the difference is of order √λᵢ at worst.
fn check_null_space(values: &[f64], k: usize) {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let padded = [values, &[least * 1e-22]].concat();
    let null = ensemble::converged(&wide(values), dim(k)).unwrap().null();
    let limit = ensemble::converged(&full(&padded), dim(k)).unwrap();
    assert_close(null.unwrap(), limit.range()[values.len()], 1e-9);
}

#[test]
fn identities_survive_a_gap_in_the_spectrum() {
    for gap in [1e-4, 1e-16, 1e-39] {
        let values = [1.0, 0.7, 0.5, 3.0 * gap, 2.0 * gap, gap, gap];
        (1..7).for_each(|k| check_identities(&values, k));
        if gap > 1e-18 {
            (1..6).for_each(|k| check_null_space(&values, k));
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn identities_hold(
        exponents in prop::collection::vec(0.0..1.0, 3..150),
        decades in 0.0..17.0,
        position in 0.0..1.0,
    ) {
        let values: Vec<_> = exponents.iter().map(|x: &f64| 10f64.powf(x * decades)).collect();
        let k = 1 + (position * (values.len() - 2) as f64) as usize;
        check_identities(&values, k);
        check_null_space(&values, k);
    }
}

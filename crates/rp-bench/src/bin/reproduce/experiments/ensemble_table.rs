//! The RP-FLD ensemble at k = ρ/2 on five gene-expression sets.

use anyhow::Result;
use rp_learners::{Classify, Covariance, Ensemble, Fld, Svm};
use rp_report::Table;

use super::Experiment;
use super::genes::{self, GeneSet};
use crate::estimate::{Estimate, largest};
use crate::lab::Lab;
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ensemble-table",
    title: "The ensemble on five gene-expression sets",
    claim: "With far fewer rows than features, an average of Fisher discriminants in random \
            projections to k = ρ/2 dimensions, ρ being the rank of the covariance, errs about as \
            often as a linear SVM, and can beat the ridge discriminant of the data space.",
    data: &genes::NAMES,
    run,
};

const COLUMNS: [&str; 6] = [
    "100 members",
    "1,000 members",
    "converged",
    "SVM",
    "ridge FLD",
    "diagonal FLD",
];
const HUNDRED: usize = 0;
const THOUSAND: usize = 1;
const CONVERGED: usize = 2;
const SVM: usize = 3;
const RIDGE: usize = 4;
const DIAGONAL: usize = 5;

/// The talk's errors and standard errors in percent, for each set, in these columns.
const TALK_COLUMNS: [usize; 3] = [HUNDRED, THOUSAND, SVM];
const TALK: [[(f64, f64); 3]; 5] = [
    [(13.58, 0.89), (13.08, 0.86), (16.58, 0.95)],
    [(1.83, 0.36), (1.83, 0.37), (1.67, 0.36)],
    [(4.91, 0.70), (3.25, 0.60), (3.50, 0.46)],
    [(8.00, 0.76), (8.00, 0.72), (8.00, 0.72)],
    [(17.41, 1.27), (16.58, 1.27), (13.50, 1.10)],
];

/// The first four columns from an independent implementation in NumPy, whose converged ensemble is
/// the ridge approximation.
const NUMPY: [[f64; 4]; 5] = [
    [13.1, 12.6, 12.7, 16.0],
    [2.3, 1.9, 1.9, 1.8],
    [4.0, 3.1, 2.9, 2.5],
    [9.5, 8.9, 8.9, 10.5],
    [15.0, 14.5, 14.2, 12.8],
];
const NUMPY_SPLITS: f64 = 400.0;

/// Chance carries one of five differences this many standard errors from zero one time in twenty.
const SIGNIFICANT: f64 = 2.58;

/// One set's errors, for each split and column.
struct Row {
    name: &'static str,
    k: usize,
    errors: Vec<Vec<f64>>,
    unleaked: Vec<Vec<f64>>,
}

fn learners(k: usize, seed: u64) -> Vec<Box<dyn Classify>> {
    let (ensemble, fld) = (
        Ensemble::new().midpoint(true).k(k).seed(seed),
        Fld::new().midpoint(true).seed(seed),
    );
    vec![
        Box::new(ensemble.clone().members(100)),
        Box::new(ensemble.clone().members(1000)),
        Box::new(ensemble),
        Box::new(Svm::new()),
        Box::new(fld.clone().covariance(Covariance::TunedRidge)),
        Box::new(fld.covariance(Covariance::Diagonal)),
    ]
}

fn run(lab: &mut Lab) -> Result<Outcome> {
    let splits = lab.size(100, 20);
    let mut rows = Vec::new();
    for name in genes::NAMES {
        let set = GeneSet::load(lab, name, splits)?;
        let k = set.rank() / 2;
        rows.push(Row {
            name,
            k,
            errors: set.errors(lab, &|seed| learners(k, seed))?,
            unleaked: set.unleaked_errors(lab, &|seed| learners(k, seed))?,
        });
    }

    let mut outcome = Outcome::new(format!(
        "{} Members are Gaussian, and the converged ensemble is their exact limit. The SVM has the \
         hinge loss, C = 1 and a free intercept; the \
         library's default of 1 errs more on leukemia's unequal classes. The talk's baseline is the \
         ridge discriminant on colon and leukemia, and the diagonal one on the other sets. \
         The ridge is chosen by 5-fold cross-validation within each split. \
         The distance between two results is their difference over its standard error; \
         {SIGNIFICANT} is the 5% level for five sets at once.",
        genes::protocol(splits),
    ));
    compare_with_talk(&mut outcome, &rows);
    compare_learners(&mut outcome, &rows);
    outcome.tables.extend([
        table(
            "Test error in percent, with every baseline.",
            &rows,
            |row| &row.errors,
        ),
        table(
            "The same splits, with the standardisation learnt on the training rows only.",
            &rows,
            |row| &row.unleaked,
        ),
    ]);
    compare_with_numpy(&mut outcome, &rows);
    Ok(outcome)
}

fn table(caption: &str, rows: &[Row], errors: fn(&Row) -> &[Vec<f64>]) -> Table {
    let mut table = Table::new(caption, &[&["set", "k"], &COLUMNS[..]].concat());
    for row in rows {
        let estimates = Estimate::columns(errors(row));
        let cells = estimates.iter().map(|error| format!("{error:.2}"));
        table.row(
            [row.name.into(), row.k.to_string()]
                .into_iter()
                .chain(cells),
        );
    }
    table
}

fn compare_with_talk(outcome: &mut Outcome, rows: &[Row]) {
    let [hundred, thousand, svm] = TALK_COLUMNS.map(|column| COLUMNS[column]);
    let header = ["set", "k", hundred, "talk", thousand, "talk", svm, "talk"];
    let mut table = Table::new("Test error in percent, beside the talk's.", &header);
    let mut distances = [const { Vec::new() }; 3];
    for (row, talk) in rows.iter().zip(TALK) {
        let ours = Estimate::columns(&row.errors);
        let mut cells = vec![row.name.into(), row.k.to_string()];
        for ((column, (mean, error)), distances) in
            TALK_COLUMNS.into_iter().zip(talk).zip(&mut distances)
        {
            let talk = Estimate { mean, error };
            cells.extend([ours[column], talk].map(|error| format!("{error:.2}")));
            distances.push(ours[column].minus(talk).z());
        }
        table.row(cells);
    }
    outcome.tables.push(table);

    let claims = [
        "The errors of 100 members are as published.",
        "The errors of 1,000 members are as published.",
        "The errors of the SVM are as published.",
    ];
    for (claim, distances) in claims.into_iter().zip(distances) {
        outcome.judge(
            claim,
            largest(distances.iter().map(|z| z.abs())) <= SIGNIFICANT,
            Expect::Either,
            format!("Distance from the talk: {}.", by_set(&distances)),
        );
    }
}

fn compare_learners(outcome: &mut Outcome, rows: &[Row]) {
    let gaps = |first, second| {
        Vec::from_iter((rows.iter()).map(|row| Estimate::paired(&row.errors, first, second)))
    };
    let excess: Vec<_> = gaps(THOUSAND, SVM).iter().map(|gap| gap.mean).collect();
    let mean = excess.iter().sum::<f64>() / excess.len() as f64;
    outcome.judge(
        "A large ensemble is a match for the SVM.",
        mean <= 1.0,
        Expect::Agreement,
        format!(
            "1,000 members less the SVM, in points of error: {}. The mean is {mean:+.1}, and we \
             allow +1.",
            by_set(&excess),
        ),
    );
    let distances: Vec<_> = gaps(CONVERGED, DIAGONAL)
        .iter()
        .map(|gap| gap.z())
        .collect();
    outcome.judge(
        "The ensemble beats the diagonal discriminant on the three widest sets.",
        distances[2..].iter().all(|&z| z < -SIGNIFICANT),
        Expect::Agreement,
        format!(
            "Paired distance of the converged ensemble's error from the diagonal's: {}.",
            by_set(&distances),
        ),
    );
    let distances: Vec<_> = gaps(CONVERGED, RIDGE).iter().map(|gap| gap.z()).collect();
    outcome.judge(
        "The ensemble can beat the ridge discriminant.",
        distances.iter().any(|&z| z < -SIGNIFICANT),
        Expect::Difference,
        format!(
            "Paired distance of the converged ensemble's error from the ridge's: {}. One below \
             −{SIGNIFICANT} is needed.",
            by_set(&distances),
        ),
    );
}

fn by_set(values: &[f64]) -> String {
    let named = genes::NAMES.iter().zip(values);
    Vec::from_iter(named.map(|(name, value)| format!("{name} {value:+.1}"))).join(", ")
}

fn compare_with_numpy(outcome: &mut Outcome, rows: &[Row]) {
    let mut table = Table::new(
        format!("An independent run of {NUMPY_SPLITS} splits in NumPy, and our distance from it."),
        &[&["set"], &COLUMNS[..=SVM]].concat(),
    );
    let mut is_near = true;
    for (row, numpy) in rows.iter().zip(NUMPY) {
        let mut cells = vec![row.name.into()];
        for (ours, mean) in Estimate::columns(&row.errors).iter().zip(numpy) {
            let error = ours.error * (row.errors.len() as f64 / NUMPY_SPLITS).sqrt();
            let distance = ours.minus(Estimate { mean, error }).z();
            is_near &= distance.abs() <= 4.0;
            cells.push(format!("{mean:.1} ({distance:+.1})"));
        }
        table.row(cells);
    }
    outcome.tables.push(table);
    outcome.check("No distance from the NumPy run exceeds 4.", is_near);
}

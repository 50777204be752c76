//! The classifier that minimises the flip bound, against the SVM on six small sets.

use std::slice;

use anyhow::{Context, Result};
use rp_data::Dataset;
use rp_learners::{
    Classify, Evaluation, Flip, Learner, Majority, Measurements, Split, Splits, Svm, TTest,
    TestSize,
};
use rp_report::Table;

use super::Experiment;
use crate::estimate::{Estimate, largest};
use crate::lab::Lab;
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "bound-optimiser",
    title: "Minimising the flip bound",
    claim: "A classifier that minimises the data-space flip bound errs less than the SVM on six \
            small sets, and on five of them significantly so by a paired t-test.",
    data: &NAMES,
    run,
};

const NAMES: [&str; 6] = [
    "australian",
    "german",
    "haberman",
    "parkinsons",
    "planning_relax",
    "sonar",
];
/// The talk's mean error and standard deviation for the bound optimiser, and mean error for the SVM.
const TALK: [(f64, f64, f64); 6] = [
    (0.137, 0.015, 0.148),
    (0.260, 0.018, 0.280),
    (0.265, 0.025, 0.285),
    (0.141, 0.032, 0.221),
    (0.285, 0.029, 0.361),
    (0.256, 0.045, 0.271),
];
const COSTS: [f64; 5] = [0.001, 0.01, 0.1, 1.0, 10.0];
const LEVEL: f64 = 0.05;
const TOLERANCE: f64 = 0.01;

/// The results on one set.
struct Row {
    flip: Estimate,
    svm: Estimate,
    majority: Estimate,
    /// The share of the smaller class.
    minority: f64,
    plain: TTest,
    corrected: TTest,
}

fn run(lab: &mut Lab) -> Result<Outcome> {
    let splits = lab.size(30, 4);
    let rows = NAMES.iter().map(|name| measure(lab, name, splits));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let mut outcome = Outcome::new(format!(
        "The slides give neither the objective nor the protocol. We minimise the mean of (6) over \
         the training points, with k from 2, 4, …, 256 by 5-fold cross-validation. Its intercept is \
         an appended √d/2, the better of two constants that were tried on these same sets. The SVM \
         has the hinge loss and a free intercept, and its C is chosen likewise from \
         {COSTS:?}. Both standardise on the training rows of {splits} unstratified half splits. The \
         plain t-test is the talk's; the corrected one, of Nadeau and Bengio, allows for the splits' \
         overlap."
    ));
    outcome.tables.push(table(&rows));

    let gaps = || {
        rows.iter()
            .zip(TALK)
            .map(|(row, (talk, ..))| (row.flip.mean - talk).abs())
    };
    let allowed = rows.iter().map(|row| TOLERANCE + 2.0 * row.flip.error);
    outcome.judge(
        "The bound optimiser's errors are as published.",
        gaps().zip(allowed).all(|(gap, allowed)| gap <= allowed),
        Expect::Agreement,
        format!(
            "The largest gap is {:.3}. We allow {TOLERANCE} for the unknown protocol, and twice \
             our standard error.",
            largest(gaps()),
        ),
    );
    let wins = |test: fn(&Row) -> &TTest| {
        (rows.iter().map(test))
            .filter(|test| test.t < 0.0 && test.p_value < LEVEL)
            .count()
    };
    let losses = (rows.iter()).filter(|row| row.plain.t > 0.0 && row.plain.p_value < LEVEL);
    let better_svms = rows
        .iter()
        .zip(TALK)
        .filter(|(row, (.., svm))| row.svm.mean < *svm);
    outcome.judge(
        "It beats the SVM significantly on five sets.",
        wins(|row| &row.plain) >= 5,
        Expect::Difference,
        format!(
            "Against a tuned SVM it wins on {} and loses on {} by the plain test, and wins on {} by \
             the corrected one. Our SVM errs less than the talk's on {} of the six.",
            wins(|row| &row.plain),
            losses.count(),
            wins(|row| &row.corrected),
            better_svms.count(),
        ),
    );
    outcome.check(
        "By the corrected test, the two learners tie on every set.",
        rows.iter().all(|row| row.corrected.p_value >= LEVEL),
    );
    let trivial = (rows.iter().zip(TALK).zip(NAMES))
        .filter(|((row, (talk, ..)), _)| (row.minority - talk).abs() < 0.002)
        .map(|(_, name)| name);
    outcome.check(
        "On haberman and planning_relax, the published error is within 0.002 of always predicting \
         the larger class.",
        trivial.eq(["haberman", "planning_relax"]),
    );
    Ok(outcome)
}

fn measure(lab: &mut Lab, name: &str, splits: usize) -> Result<Row> {
    let (data, classes) = lab.load(name)?;
    let plan = Splits::random(TestSize::Fraction(0.5)).repeats(splits);
    let splits = plan.seed(lab.seed()).unstratified(data.rows())?;
    let errors = lab.each(&splits, |split, seed| {
        let learners: [Box<dyn Classify>; 3] = [
            Box::new(Flip::new().seed(seed).standardized()),
            Box::new(tuned_svm(&data, &classes, split, seed)?.standardized()),
            Box::new(Majority),
        ];
        let test =
            |learner| Evaluation::run(learner, data.samples(), &classes, slice::from_ref(split));
        learners
            .iter()
            .map(|learner| Ok(test(learner)?.error().mean()))
            .collect::<Result<Vec<_>>>()
    })?;
    let gaps = errors.iter().map(|errors| errors[0] - errors[1]);
    let gaps = Measurements::new(gaps.collect(), &splits)?;
    let means = Estimate::columns(&errors);
    let share = classes.iter().sum::<usize>() as f64 / classes.len() as f64;
    Ok(Row {
        flip: means[0],
        svm: means[1],
        majority: means[2],
        minority: share.min(1.0 - share),
        plain: gaps.plain_t_test().context("a test needs two splits")?,
        corrected: gaps.t_test().context("a test needs two splits")?,
    })
}

/// The SVM that cross-validates best on the training rows. Ties go to the smaller cost.
fn tuned_svm(data: &Dataset, classes: &[usize], split: &Split, seed: u64) -> Result<Svm> {
    let train = data.select_rows(split.train())?;
    let classes = Vec::from_iter(split.train().iter().map(|&row| classes[row]));
    let folds = Splits::folds(5).seed(seed).stratified(&classes)?;
    let mut best = (f64::INFINITY, COSTS[0]);
    for cost in COSTS {
        let svm = Svm::new().cost(cost).standardized();
        let error = Evaluation::run(&svm, train.samples(), &classes, &folds)?
            .error()
            .mean();
        if error < best.0 {
            best = (error, cost);
        }
    }
    Ok(Svm::new().cost(best.1))
}

fn table(rows: &[Row]) -> Table {
    let mut table = Table::new(
        "Test error, and the p-values of the difference between our two learners.",
        &[
            "set",
            "bound optimiser",
            "talk's (s.d.)",
            "SVM",
            "talk's SVM",
            "larger class",
            "plain p",
            "corrected p",
        ],
    );
    for ((name, row), (flip, spread, svm)) in NAMES.into_iter().zip(rows).zip(TALK) {
        table.row([
            name.into(),
            row.flip.to_string(),
            format!("{flip:.3} ({spread:.3})"),
            row.svm.to_string(),
            format!("{svm:.3}"),
            row.majority.to_string(),
            p_value(&row.plain),
            p_value(&row.corrected),
        ]);
    }
    table
}

fn p_value(test: &TTest) -> String {
    match test.p_value {
        ..0.001 => "< 0.001".into(),
        p => format!("{p:.3}"),
    }
}

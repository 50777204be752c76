//! The ensemble of discriminants, and the default classifier that tunes it.

use anyhow::{Context, Result, ensure};
use rp_core::Matrix;
use rp_data::{Dataset, catalogue};
use rp_learners::{Auto, Classify, Ensemble, Evaluation, Scaler, Split, Splits, TestSize};

use crate::Workload;
use crate::case::{Case, Figure};
use crate::measure::measure;
use crate::peer::Exchange;

const MEMBERS: usize = 1000;
const DOROTHEA_SECONDS: f64 = 3.0;
const DOROTHEA_MIB: f64 = 300.0;
const DOROTHEA_BALANCED_ERROR: f64 = 0.17;

pub(crate) const W6: Workload = Workload {
    name: "W6",
    targets: Some((100.0, 500.0)),
    data: &["prostate"],
    run: |exchange| {
        let (x, y) = prostate(exchange)?;
        let ours = fit(
            &Ensemble::new().midpoint(true).members(MEMBERS),
            &x,
            &y,
            exchange,
        )?;
        exchange.integers("members", [MEMBERS])?;
        let peer = exchange.call("ensemble.explicit_members")?;
        Ok(vec![Case::new("prostate, 1,000 members", ours, peer)])
    },
};

pub(crate) const W7: Workload = Workload {
    name: "W7",
    targets: Some((3.0, 10.0)),
    data: &["prostate"],
    run: |exchange| {
        let (x, y) = prostate(exchange)?;
        let ours = fit(&Ensemble::new().midpoint(true), &x, &y, exchange)?;
        let peer = exchange.call("ensemble.one_svm")?;
        let (tuned, _) = measure(|| Auto::new().fit(&x, &y))?;
        let price = tuned.number() / ours.number();
        Ok(vec![
            Case::new("prostate, converged ensemble", ours, peer),
            Case::alone("prostate, auto", tuned).note(format!("{price:.1} converged fits")),
        ])
    },
};

pub(crate) const DOROTHEA: Workload = Workload {
    name: "dorothea",
    targets: None,
    data: &["dorothea"],
    run: |_| {
        let (set, y) = load("dorothea")?;
        let train = catalogue::entry("dorothea")?.train_rows();
        let train = train.context("dorothea has no standard split")?;
        let seen = set.select_rows(&Vec::from_iter(0..train))?;
        let unseen = set.select_rows(&Vec::from_iter(train..set.rows()))?;
        let split = [Split::new(0..train, train..set.rows())?];
        let case = |name, learner: Box<dyn Classify>, most_error| {
            let (figure, model) = measure(|| learner.fit(seen.samples(), &y[..train]))?;
            let predicted = [model.predict(unseen.samples())?];
            let evaluation = Evaluation::from_predictions(&predicted, &y, &split)?;
            let error = evaluation.balanced_error().mean();
            ensure!(error <= most_error, "{name}: balanced error {error:.3}");
            let met = figure.number() < DOROTHEA_SECONDS
                && figure.peak_mib.is_none_or(|mib| mib < DOROTHEA_MIB);
            let verdict = if met { "met" } else { "MISSED" };
            Ok(Case::alone(format!("CSR 800 × 100,000, {name}"), figure)
                .note(format!("balanced error {error:.3}"))
                .note(format!(
                    "{DOROTHEA_SECONDS} s and {DOROTHEA_MIB} MiB: {verdict}"
                )))
        };
        let (balanced, low) = (Auto::new().balanced(true), DOROTHEA_BALANCED_ERROR);
        Ok(vec![
            case("converged ensemble", Box::new(Ensemble::new()), 0.5)?,
            case(
                "balanced ensemble",
                Box::new(Ensemble::new().balanced(true)),
                0.5,
            )?,
            case("balanced auto", Box::new(balanced), low)?,
        ])
    },
};

pub(crate) fn load(name: &str) -> Result<(Dataset, Vec<usize>)> {
    let set = catalogue::entry(name)?.load(rp_bench::DATA_CACHE)?;
    let labels = set.labels().context("the set has no labels")?;
    let y = labels.classes().indices().to_vec();
    Ok((set, y))
}

/// 90 standardised rows, which the peer gets too.
fn prostate(exchange: &Exchange) -> Result<(Matrix<f64>, Vec<usize>)> {
    let (set, y) = load("prostate")?;
    let splits = Splits::random(TestSize::Rows(12)).stratified(&y)?;
    let rows = set.select_rows(splits[0].train())?;
    let x = Scaler::fit(rows.samples())?.transform(rows.samples())?;
    let y: Vec<_> = splits[0].train().iter().map(|&row| y[row]).collect();
    exchange.matrix("x", x.view())?;
    exchange.integers("y", y.iter().map(|&class| usize::from(class != y[0])))?;
    Ok((x, y))
}

/// Times a fit, and saves its weights for the peer to check.
fn fit(ensemble: &Ensemble, x: &Matrix<f64>, y: &[usize], exchange: &Exchange) -> Result<Figure> {
    let (figure, model) = measure(|| ensemble.fit(x, y))?;
    let linear = model.linear()?.context("the model is not linear")?;
    exchange.vector("ours", linear.weights().as_slice())?;
    exchange.integers("k", model.report().k)?;
    Ok(figure)
}

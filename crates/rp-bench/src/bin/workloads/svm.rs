//! The linear SVM beside LIBLINEAR, both to within 10⁻³ of the optimum.
//!
//! Our intercept is free and the peer's is penalised, so each has an optimum of its own. We stop when
//! the duality gap proves that we are near ours. The peer is told its optimum, and gets the loosest
//! tolerance and the faster solver with which it happens to come as close.

use anyhow::{Context, Result, bail, ensure};
use rp_bench::two_classes;
use rp_core::{AnySamples, CsrMatrix, Matrix};
use rp_data::{Dataset, Values, catalogue};
use rp_learners::{Classifier, Classify, Convergence, Loss, Scaler, Stop, Svm};

use crate::Workload;
use crate::case::Case;
use crate::measure::measure;
use crate::peer::Exchange;

const ACCURACY: f64 = 1e-3;
const LOSSES: [Loss; 2] = [Loss::Hinge, Loss::SquaredHinge];

pub(crate) const W8: Workload = Workload {
    name: "W8",
    targets: Some((1.5, 4.0)),
    data: &["usps", "dexter"],
    run: |exchange| {
        Ok([digits(exchange)?, stories(exchange)?, tall()?]
            .into_iter()
            .flatten()
            .collect())
    },
};

struct Problem<'a> {
    name: &'a str,
    x: AnySamples<'a>,
    labels: Vec<bool>,
    cost: f64,
    intercept: bool,
    peer: &'a str,
}

fn digits(exchange: &Exchange) -> Result<Vec<Case>> {
    let (usps, digits) = load("usps")?;
    let Values::DenseF64(x) = usps.values() else {
        bail!("usps should be dense");
    };
    let scaler = Scaler::fit(x)?;
    let centered = |i: usize, j: usize| x.as_slice()[i * x.cols() + j] - scaler.means()[j];
    let x = Matrix::from_fn(x.rows(), x.cols(), centered)?;
    exchange.matrix("x", x.view())?;
    let problem = Problem {
        name: "USPS, odd against even",
        x: (&x).into(),
        labels: digits.iter().map(|digit| digit % 2.0 == 1.0).collect(),
        cost: 0.1,
        intercept: true,
        peer: "svm.dense",
    };
    LOSSES
        .iter()
        .map(|&loss| problem.compare(loss, exchange))
        .collect()
}

fn stories(exchange: &Exchange) -> Result<Vec<Case>> {
    let (dexter, topics) = load("dexter")?;
    let Values::SparseF64(x) = dexter.values() else {
        bail!("dexter should be sparse");
    };
    let unit_rows = (0..x.rows()).filter_map(|i| x.view().row(i)).map(|row| {
        let length = row.values().iter().map(|v| v * v).sum::<f64>().sqrt();
        row.iter().map(move |(j, value)| (j, value / length))
    });
    let x = CsrMatrix::from_rows(unit_rows, x.cols())?;
    exchange.sparse("x", x.view())?;
    let problem = Problem {
        name: "dexter, unit rows",
        x: (&x).into(),
        labels: topics.iter().map(|&topic| topic > 0.0).collect(),
        cost: 1.0,
        intercept: false,
        peer: "svm.sparse",
    };
    LOSSES
        .iter()
        .map(|&loss| problem.compare(loss, exchange))
        .collect()
}

/// At the default settings, on classes that overlap.
fn tall() -> Result<Vec<Case>> {
    let (x, labels) = two_classes(300_000, 20)?;
    let case = |&loss| {
        let (ours, model) = measure(|| Svm::new().loss(loss).fit(&x, &labels))?;
        let passes = converged(&model)?.iterations;
        Ok(Case::alone(format!("300,000 × 20, {loss}"), ours).note(format!("{passes} passes")))
    };
    LOSSES.iter().map(case).collect()
}

impl Problem<'_> {
    fn compare(&self, loss: Loss, exchange: &Exchange) -> Result<Case> {
        let svm = Svm::new()
            .loss(loss)
            .cost(self.cost)
            .intercept(self.intercept);
        let fit = |svm: &Svm, tolerance| svm.clone().tolerance(tolerance).fit(self.x, &self.labels);
        let optimum = |svm: &Svm| -> Result<f64> {
            let tight = converged(&fit(svm, 1e-7)?)?;
            Ok(tight.objective.context("an SVM has an objective")?
                - tight.gap.context("and a gap")?)
        };
        let optima = [
            optimum(&svm)?,
            optimum(&svm.clone().intercept_constant(1.0))?,
        ];
        let (ours, model) = measure(|| fit(&svm, ACCURACY))?;
        let passes = converged(&model)?.iterations;

        let linear = model.linear()?.context("an SVM is linear")?;
        let is_positive = |&label| usize::from(label == model.classes()[1]);
        exchange.integers("labels", self.labels.iter().map(is_positive))?;
        exchange.vector("weights", linear.weights().as_slice())?;
        exchange.vector("intercept", linear.intercepts())?;
        exchange.integers("power", [if loss == Loss::Hinge { 1 } else { 2 }])?;
        exchange.vector("goal", &[self.cost, optima[0], optima[1], ACCURACY])?;
        let name = format!("{}, {loss}, C = {}", self.name, self.cost);
        Ok(Case::new(name, ours, exchange.call(self.peer)?)
            .note(format!("we take {passes} passes")))
    }
}

fn load(name: &str) -> Result<(Dataset, Vec<f64>)> {
    let data = catalogue::entry(name)?.load(rp_bench::DATA_CACHE)?;
    let labels = data.labels().context("the set has labels")?.numbers()?;
    Ok((data, labels))
}

fn converged(model: &Classifier<bool>) -> Result<Convergence> {
    let ending = model.report().convergence.context("an SVM iterates")?;
    ensure!(ending.stop == Stop::Converged, "the SVM {}", ending.stop);
    Ok(ending)
}

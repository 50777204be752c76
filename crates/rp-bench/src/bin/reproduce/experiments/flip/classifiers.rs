//! The classifiers of largest margin and of fewest flips, on small samples in the plane.

use anyhow::{Context, Result};
use rp_core::Matrix;
use rp_learners::{Classifier, Classify, Flip, FlipDimension, Svm};
use rp_report::{Axis, Chart, Color, Series, Style};
use rp_theory::{Positive, Probability, ensemble};

use crate::estimate::Estimate;
use crate::lab::{Lab, normals, stream};
use crate::outcome::{Expect, Outcome};

const POINTS: usize = 30;
/// The class means are at plus and minus this on the first axis.
const OFFSET: f64 = 2.0;
const K: usize = 4;
/// High enough that the SVM's margin is hard.
const COST: f64 = 1e4;
const NAMES: [&str; 2] = ["largest margin", "fewest flips"];

struct Trial {
    x: Matrix<f64>,
    /// For each classifier, the direction of its normal and its exact risk.
    angles: [f64; 2],
    risks: [f64; 2],
}

pub(super) fn protocol(samples: usize) -> String {
    format!(
        "The classifiers pass through the origin, and the flips are counted at k = {K}. They learn \
         from those of {samples} samples of {POINTS} points that are separable, with classes \
         N((±{OFFSET}, 0), I), so their test errors are exact. The sample drawn is the one on \
         which their directions differ most."
    )
}

pub(super) fn compare(lab: &mut Lab, outcome: &mut Outcome, samples: usize) -> Result<()> {
    let trials = Vec::from_iter(lab.repeat(samples, trial)?.into_iter().flatten());
    let disagreement = |trial: &Trial| (trial.angles[0] - trial.angles[1]).abs();
    let shown = trials
        .iter()
        .max_by(|a, b| disagreement(a).total_cmp(&disagreement(b)));
    outcome.figure(
        "classifiers",
        chart(shown.context("no sample is separable")?),
    );

    let risks = Vec::from_iter(trials.iter().map(|trial| trial.risks.to_vec()));
    let (means, gap) = (Estimate::columns(&risks), Estimate::paired(&risks, 0, 1));
    outcome.judge(
        "The largest margin need not give the least error.",
        gap.z() > 3.0,
        Expect::Agreement,
        format!(
            "Over {} samples the largest margin errs {:.4} and the fewest flips {:.4}: a paired gap \
             of {gap:.4}.",
            trials.len(),
            means[0],
            means[1],
        ),
    );
    Ok(())
}

/// `None` if the sample is not separable.
fn trial(seed: u64) -> Result<Option<Trial>> {
    let labels = Vec::from_iter((0..POINTS).map(|row| row % 2 == 1));
    let mut values = normals(&mut stream(seed), 2 * POINTS);
    for (point, &label) in values.chunks_mut(2).zip(&labels) {
        point[0] += if label { OFFSET } else { -OFFSET };
    }
    let x = Matrix::from_vec(values, POINTS, 2)?;
    let widest = Svm::new().cost(COST).intercept(false).fit(&x, &labels)?;
    if widest.predict(&x)? != labels {
        return Ok(None);
    }
    let steadiest = Flip::new()
        .k(FlipDimension::Fixed(K))
        .intercept(false)
        .fit(&x, &labels)?;
    let angles = [angle(&widest)?, angle(&steadiest)?];
    let risks = [risk(angles[0])?, risk(angles[1])?];
    Ok(Some(Trial { x, angles, risks }))
}

fn angle(model: &Classifier<bool>) -> Result<f64> {
    let linear = model.linear()?.context("a halfspace is linear")?;
    let weights = linear.weights().as_slice();
    Ok(weights[1].atan2(weights[0]))
}

fn risk(angle: f64) -> Result<f64> {
    let means = [-OFFSET, OFFSET].map(|mean| mean * angle.cos());
    Ok(ensemble::gaussian_error(Probability::new(0.5)?, means, Positive::new(1.0)?)?.get())
}

fn chart(trial: &Trial) -> Chart {
    let mut chart = Chart::new(
        "Largest margin against fewest flips",
        Axis::linear("first feature").from(-5.75).to(5.75),
        Axis::linear("second feature").from(-3.5).to(3.5),
    );
    for class in 0..2 {
        let rows = trial.x.as_slice().chunks(2).skip(class).step_by(2);
        let (name, points) = (format!("class {class}"), rows.map(|row| (row[0], row[1])));
        chart.add(Series::new(name, Style::Points, Color::nth(class), points));
    }
    for (index, style) in [Style::Dashed, Style::Line].into_iter().enumerate() {
        let (sin, cos) = trial.angles[index].sin_cos();
        let name = format!("{}, error {:.3}", NAMES[index], trial.risks[index]);
        let ends = [-8.0, 8.0].map(|reach| (-reach * sin, reach * cos));
        chart.add(Series::new(name, style, Color::BLACK, ends));
    }
    chart
}

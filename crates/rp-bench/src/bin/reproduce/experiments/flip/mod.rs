//! The probability that projection flips a label, and how it differs from the margin.

mod classifiers;

use anyhow::Result;
use rp_core::{Family, Matrix, Projection};
use rp_report::{Axis, Chart, Color, Style};
use rp_theory::risk::Margins;
use rp_theory::{Angle, Cosine, Dim, flip};

use super::Experiment;
use crate::estimate::{Estimate, computed, largest, matches, measured, respects, tabulate};
use crate::lab::{Lab, at_cosine, dot, stream};
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "flip",
    title: "Flip probability and margin",
    claim: "The chance that a Gaussian projection makes a dot product negative has an exact form (6) \
            in k and the angle alone, and exponential bounds (7) and (4). Its mean over a sample \
            says more than the sample's margin, and the classifier of largest margin need not be \
            the best.",
    data: &[],
    run,
};

const FEATURES: usize = 50;
const DEGREES: usize = 60;
const MARGIN: f64 = 0.1;
const SAMPLE: usize = 50;

fn run(lab: &mut Lab) -> Result<Outcome> {
    let (draws, samples) = (lab.size(20_000, 2000), lab.size(1000, 200));
    let mut outcome = Outcome::new(format!(
        "d = {FEATURES}, with {draws} matrices for each k, and a tenth as many for the two samples \
         of {SAMPLE} points. {}",
        classifiers::protocol(samples),
    ));
    against_angle(lab, &mut outcome, draws)?;
    against_k(lab, &mut outcome, draws)?;
    equal_margins(lab, &mut outcome, draws / 10)?;
    classifiers::compare(lab, &mut outcome, samples)?;
    Ok(outcome)
}

/// For each matrix and each point at these cosines to h, 1 if their dot product comes out negative.
fn negatives(
    lab: &mut Lab,
    family: Family,
    k: usize,
    cosines: &[f64],
    draws: usize,
) -> Result<Vec<Vec<f64>>> {
    let stream = &mut stream(lab.seed());
    let vectors = [1.0].iter().chain(cosines);
    let vectors = vectors.flat_map(|&cos| at_cosine(stream, FEATURES, cos));
    let vectors = Matrix::from_vec(vectors.collect(), 1 + cosines.len(), FEATURES)?;
    lab.repeat(draws, |seed| {
        let images = Projection::new(family, k, FEATURES, seed)?.apply(&vectors)?;
        let (h, points) = images.as_slice().split_at(k);
        Ok(points
            .chunks(k)
            .map(|x| f64::from(dot(h, x) < 0.0))
            .collect())
    })
}

/// For each k, the mean share of the points that flip.
fn flipped(
    lab: &mut Lab,
    family: Family,
    ks: &[usize],
    cosines: &[f64],
    draws: usize,
) -> Result<Vec<Estimate>> {
    let share = |flips: &Vec<f64>| flips.iter().sum::<f64>() / flips.len() as f64;
    (ks.iter())
        .map(|&k| {
            Ok(Estimate::of(
                negatives(lab, family, k, cosines, draws)?.iter().map(share),
            ))
        })
        .collect()
}

fn against_angle(lab: &mut Lab, outcome: &mut Outcome, draws: usize) -> Result<()> {
    let mut chart = Chart::new(
        "Flip probability against the angle",
        Axis::linear("angle θ (degrees)"),
        Axis::linear("probability of a negative dot product"),
    );
    let (marked, every) = (
        Vec::from_iter((0..=180).step_by(10)),
        Vec::from_iter(0..=180),
    );
    let radians = |degrees: usize| (degrees as f64).to_radians();
    let cosines = Vec::from_iter(marked.iter().map(|&degrees| radians(degrees).cos()));
    let (mut simulated, mut exact) = (Vec::new(), Vec::new());
    for (index, k) in [1, 5, 25].into_iter().enumerate() {
        let shares = Estimate::columns(&negatives(lab, Family::Gaussian, k, &cosines, draws)?);
        let curve = tabulate(&every, |degrees| {
            Ok(flip::negative_dot_at_angle(Dim::new(k)?, Angle::new(radians(degrees))?).get())
        })?;
        let (name, color) = (format!("k = {k}"), Color::nth(index));
        chart
            .add(computed(format!("{name}, exact"), Style::Line, color, &every, &curve).unlisted());
        chart.add(measured(name, Style::Points, color, &marked, &shares));
        simulated.extend(shares);
        exact.extend(marked.iter().map(|&degrees| curve[degrees]));
    }
    chart.add_key("exact (6)", Style::Line);
    outcome.figure("angle", chart);
    let gap = largest(
        simulated
            .iter()
            .zip(&exact)
            .map(|(share, p)| (share.mean - p).abs()),
    );
    outcome.judge(
        "Formula (6) is exact.",
        matches(&simulated, &exact, draws),
        Expect::Agreement,
        format!(
            "The largest gap to the simulation is {gap:.4}. Past 90° it is the chance of keeping \
             the sign, not of flipping it."
        ),
    );
    Ok(())
}

fn against_k(lab: &mut Lab, outcome: &mut Outcome, draws: usize) -> Result<()> {
    let (ks, cos) = (
        [1, 2, 4, 8, 12, 16, 20, 25, 30],
        (DEGREES as f64).to_radians().cos(),
    );
    let gaussian = flipped(lab, Family::Gaussian, &ks, &[cos], draws)?;
    let signs = flipped(lab, Family::Rademacher, &ks, &[cos], draws)?;
    let cos = Cosine::new(cos)?;
    let exact = tabulate(&ks, |k| Ok(flip::sign_change(Dim::new(k)?, cos).get()))?;
    let bound = |family| tabulate(&ks, |k| Ok(flip::bound(family, Dim::new(k)?, cos)?.value()));
    let (sharp, general) = (bound(Family::Gaussian)?, bound(Family::Rademacher)?);

    let mut chart = Chart::new(
        format!("Flip probability against k, at θ = {DEGREES}°"),
        Axis::linear("projected dimension k"),
        Axis::log("flip probability"),
    );
    chart.add(computed(
        "bound (4), sub-Gaussian",
        Style::Dotted,
        Color::nth(1),
        &ks,
        &general,
    ));
    chart.add(computed(
        "bound (7), Gaussian",
        Style::Dashed,
        Color::nth(0),
        &ks,
        &sharp,
    ));
    chart.add(measured(
        "±1 matrices",
        Style::Points,
        Color::nth(1),
        &ks,
        &signs,
    ));
    chart.add(measured(
        "Gaussian matrices",
        Style::Points,
        Color::nth(0),
        &ks,
        &gaussian,
    ));
    chart.add(computed(
        "exact (6)",
        Style::Line,
        Color::BLACK,
        &ks,
        &exact,
    ));
    outcome.figure("k", chart);
    let last = ks.len() - 1;
    outcome.judge(
        "Bounds (7) and (4) hold.",
        respects(&gaussian, &sharp, draws) && respects(&signs, &general, draws),
        Expect::Agreement,
        format!(
            "At k = {}, Gaussian matrices flip {:.4} against a bound of {:.4}, and ±1 matrices \
             {:.4} against {:.2}.",
            ks[last], gaussian[last], sharp[last], signs[last], general[last],
        ),
    );
    Ok(())
}

fn equal_margins(lab: &mut Lab, outcome: &mut Outcome, draws: usize) -> Result<()> {
    let crowded = vec![MARGIN; SAMPLE];
    let mut spread = Vec::from_iter((0..SAMPLE).map(|i| 0.5 + 0.4 * i as f64 / SAMPLE as f64));
    spread[0] = MARGIN;
    let ks = [1, 2, 5, 10, 20, 50, 100, 200];
    let mut chart = Chart::new(
        format!("Two samples with the same margin, {MARGIN}"),
        Axis::log("projected dimension k"),
        Axis::linear("share of labels flipped").from(0.0),
    );
    let samples = [
        ("all points on the margin", crowded),
        ("one point on it", spread),
    ];
    let (mut at_ten, mut is_exact) = (Vec::new(), true);
    for (index, (name, cosines)) in samples.into_iter().enumerate() {
        let margins = Margins::new(&cosines)?;
        let exact = tabulate(&ks, |k| Ok(margins.mean_sign_change(Dim::new(k)?).get()))?;
        let simulated = flipped(lab, Family::Gaussian, &ks, &cosines, draws)?;
        let color = Color::nth(index);
        chart.add(computed(format!("{name}, exact"), Style::Line, color, &ks, &exact).unlisted());
        chart.add(measured(name, Style::Points, color, &ks, &simulated));
        is_exact &= matches(&simulated, &exact, draws);
        at_ten.push(simulated[3]);
    }
    chart.add_key("exact", Style::Line);
    outcome.figure("profiles", chart);
    outcome.judge(
        "Few flips is a weaker demand than a large margin.",
        at_ten[0].minus(at_ten[1]).z() > 4.0,
        Expect::Agreement,
        format!(
            "At k = {}, two samples of margin {MARGIN} lose {} and {} of their labels.",
            ks[3], at_ten[0], at_ten[1],
        ),
    );
    outcome.check(
        "Both samples' simulated profiles match the exact ones.",
        is_exact,
    );
    Ok(())
}

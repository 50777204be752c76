//! How often a projected dot product strays, at acute and obtuse angles.

use anyhow::Result;
use rp_core::{Family, Matrix, Projection};
use rp_report::{Axis, Chart, Color, Style};
use rp_theory::{Cosine, Dim, Epsilon, dot};

use super::Experiment;
use crate::estimate::{Estimate, computed, largest, matches, measured, respects, slack, tabulate};
use crate::lab::{Lab, at_cosine, stream};
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "dot-product",
    title: "Dot products at acute and obtuse angles",
    claim: "Earlier work found that projection keeps obtuse angles worse than acute ones. That came \
            from the angles chosen: only the distance from a right angle matters, and mirroring \
            the angles about it reverses the finding.",
    data: &[],
    run,
};

const FEATURES: usize = 300;
const EPS: f64 = 0.3;
/// In degrees: two acute and two obtuse, unevenly placed; and their mirror images about 90°.
const UNEVEN: [f64; 4] = [30.0, 60.0, 100.0, 110.0];
const MIRRORED: [f64; 4] = [150.0, 120.0, 80.0, 70.0];
/// The charts mark the simulation at these multiples of k.
const STRIDE: usize = 15;

/// The probability (5) at one angle, for each k.
struct Curves {
    degrees: f64,
    simulated: Vec<Estimate>,
    exact: Vec<f64>,
    bound: Vec<f64>,
}

fn run(lab: &mut Lab) -> Result<Outcome> {
    let draws = lab.size(2000, 300);
    let ks = Vec::from_iter(1..=FEATURES);
    let mut measure = |angles: [f64; 4]| -> Result<Vec<_>> {
        angles
            .iter()
            .map(|&degrees| curves(lab, degrees, &ks, draws))
            .collect()
    };
    let (uneven, mirrored) = (measure(UNEVEN)?, measure(MIRRORED)?);

    let mut outcome = Outcome::new(format!(
        "d = {FEATURES}, and {draws} Gaussian matrices for each angle; k = 1, …, {FEATURES} takes \
         their first k rows. A draw is rejected if the dot product changes by more than a share ε. \
         Our copy of the slides shows neither ε nor the angles, so ε = {EPS} and the angles are \
         ours. Every k is checked, and every {STRIDE}th is drawn. Near 90° bound (3) stays above 1, \
         off the chart."
    ));
    outcome.figure(
        "uneven",
        chart("Obtuse angles seem to fare worse", &uneven, &ks),
    );
    outcome.figure(
        "mirrored",
        chart("Mirrored about 90°, they fare better", &mirrored, &ks),
    );

    let pair = |curves: &[Curves]| {
        let [a, b] = [0, 1].map(|index| curves[index].simulated[FEATURES / 2 - 1].mean);
        a.midpoint(b)
    };
    let (acute, obtuse) = (
        [pair(&uneven), pair(&mirrored[2..])],
        [pair(&uneven[2..]), pair(&mirrored)],
    );
    outcome.judge(
        "Whether obtuse or acute angles fare worse depends on which are chosen.",
        obtuse[0] > acute[0] && obtuse[1] < acute[1],
        Expect::Agreement,
        format!(
            "At k = {}, acute and obtuse angles are rejected {:.2} and {:.2} of the time as first \
             placed, and {:.2} and {:.2} when mirrored.",
            FEATURES / 2,
            acute[0],
            obtuse[0],
            acute[1],
            obtuse[1],
        ),
    );
    let gaps = uneven.iter().zip(&mirrored).flat_map(|(one, other)| {
        (one.simulated.iter().zip(&other.simulated)).map(|(a, b)| (a.mean - b.mean).abs())
    });
    // A difference has twice the variance, as a mean of half the draws has.
    let (gap, allowed) = (
        largest(gaps),
        slack(0.5, draws / 2, UNEVEN.len() * FEATURES),
    );
    outcome.judge(
        "An angle and its mirror image fare alike.",
        gap <= allowed,
        Expect::Agreement,
        format!("The largest gap at any k is {gap:.3}; chance allows {allowed:.3}."),
    );
    let all = || uneven.iter().chain(&mirrored);
    let ratios = all().flat_map(|at| {
        at.simulated
            .iter()
            .zip(&at.bound)
            .map(|(p, bound)| p.mean / bound)
    });
    outcome.judge(
        "Bound (3) holds.",
        all().all(|at| respects(&at.simulated, &at.bound, draws)),
        Expect::Agreement,
        format!(
            "The rejection rate is at most {:.2} times the bound.",
            largest(ratios)
        ),
    );
    outcome.check(
        "The simulation matches the exact law at every angle and k.",
        all().all(|at| matches(&at.simulated, &at.exact, draws)),
    );
    Ok(outcome)
}

fn curves(lab: &mut Lab, degrees: f64, ks: &[usize], draws: usize) -> Result<Curves> {
    let cos = degrees.to_radians().cos();
    let stream = &mut stream(lab.seed());
    let vectors = [1.0, cos].map(|cos| at_cosine(stream, FEATURES, cos));
    let vectors = Matrix::from_vec(vectors.concat(), 2, FEATURES)?;
    let rejections = lab.repeat(draws, |seed| {
        let images =
            Projection::new(Family::Gaussian, FEATURES, FEATURES, seed)?.apply(&vectors)?;
        let (x, y) = images.as_slice().split_at(FEATURES);
        let mut sum = 0.0;
        let is_rejected = |&k: &usize| {
            sum += x[k - 1] * y[k - 1];
            f64::from((sum * FEATURES as f64 / k as f64 / cos - 1.0).abs() > EPS)
        };
        Ok(ks.iter().map(is_rejected).collect())
    })?;
    let (cos, eps) = (Cosine::new(cos)?, Epsilon::new(EPS)?);
    Ok(Curves {
        degrees,
        simulated: Estimate::columns(&rejections),
        exact: tabulate(ks, |k| {
            Ok(dot::relative_failure(Dim::new(k)?, cos, eps)?.get())
        })?,
        bound: tabulate(ks, |k| {
            Ok(dot::relative_bound(Family::Gaussian, Dim::new(k)?, cos, eps)?.value())
        })?,
    })
}

fn chart(title: &str, angles: &[Curves], ks: &[usize]) -> Chart {
    let mut chart = Chart::new(
        title,
        Axis::linear("projected dimension k"),
        Axis::linear("rejection probability (5)").from(0.0).to(1.0),
    );
    let marked = Vec::from_iter(ks.iter().copied().filter(|k| k % STRIDE == 0));
    for (index, at) in angles.iter().enumerate() {
        let (name, color) = (format!("θ = {}°", at.degrees), Color::nth(index));
        let marks = Vec::from_iter(marked.iter().map(|k| at.simulated[k - 1]));
        chart.add(computed(format!("{name}, exact"), Style::Line, color, ks, &at.exact).unlisted());
        chart.add(
            computed(
                format!("{name}, bound"),
                Style::Dashed,
                color,
                ks,
                &at.bound,
            )
            .unlisted(),
        );
        chart.add(measured(name, Style::Points, color, &marked, &marks));
    }
    chart.add_key("exact", Style::Line);
    chart.add_key("bound (3)", Style::Dashed);
    chart
}

//! Measured distortion against k, for every family.

use std::num::NonZeroU32;

use anyhow::Result;
use rp_core::{AnySamples, CsrMatrix, Distortion, Family, Matrix, Pairs, Projection};
use rp_report::{Axis, Chart, Color, Series, Style, Table};
use rp_theory::{Delta, Dim, Epsilon, SampleSize, jl};

use super::Experiment;
use crate::estimate::{Estimate, computed, largest, measured, respects, slack, tabulate};
use crate::lab::{Lab, normals, stream};
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "jl",
    title: "Distances under projection",
    claim: "A random projection to k of order ε⁻² log N dimensions very probably keeps all squared \
            distances between N points within 1 ± ε, whatever their own dimension.",
    data: &[],
    run,
};

const POINTS: usize = 100;
const FEATURES: usize = 2048;
const KS: [usize; 6] = [32, 64, 128, 256, 512, 1024];
const EPS: f64 = 0.5;
const DELTA: f64 = 0.05;
const ONE_IN: u32 = 100;
/// The sub-Gaussian families come first.
const FAMILIES: [Family; 6] = [
    Family::Gaussian,
    Family::Rademacher,
    Family::Achlioptas,
    Family::VerySparse {
        one_in: NonZeroU32::new(ONE_IN).unwrap(),
    },
    Family::SPARSE_SIGN,
    Family::Srht,
];

fn run(lab: &mut Lab) -> Result<Outcome> {
    let (draws, trials) = (lab.size(20, 3), lab.size(500, 60));
    let mut outcome = Outcome::new(format!(
        "{POINTS} points in {FEATURES} dimensions: a Gaussian cloud, and points on randomly chosen \
         axes, which are hard for sparse matrices. The distortion ε is the worst over all pairs, \
         averaged over {draws} matrices. Very sparse matrices have one entry in {ONE_IN}, and \
         sparse-sign ones 8 a column. The exact and Chernoff dimensions have δ = {DELTA}; the \
         classical 4 ln N/(ε²/2 − ε³/3) proves only that a good matrix exists."
    ));
    let stream = &mut stream(lab.seed());
    let cloud = Matrix::from_vec(normals(stream, POINTS * FEATURES), POINTS, FEATURES)?;
    let mut axes = Vec::from_iter(0..FEATURES);
    stream.shuffle(&mut axes);
    let axes = CsrMatrix::from_rows(
        axes[..POINTS].iter().map(|&axis| [(axis, 1.0_f64)]),
        FEATURES,
    )?;

    let (chart, curves) = distortions(lab, "a Gaussian cloud", (&cloud).into(), draws)?;
    outcome.figure("cloud", chart);
    let (chart, _) = distortions(lab, "points on the axes", (&axes).into(), draws)?;
    outcome.figure("axes", chart);
    failures(lab, &mut outcome, (&axes).into(), trials)?;

    let (gaussian, last) = (&curves[0], KS.len() - 1);
    let slope =
        (gaussian[last].mean / gaussian[0].mean).ln() / (KS[last] as f64 / KS[0] as f64).ln();
    outcome.judge(
        "The distortion falls as 1/√k.",
        (slope + 0.5).abs() < 0.15,
        Expect::Agreement,
        format!(
            "With Gaussian matrices on the cloud it falls as k to the power {slope:.2}. We allow \
             0.15 either way, as the χ² tail is skewed at small k."
        ),
    );
    Ok(outcome)
}

fn worst(x: AnySamples<'_>, family: Family, k: usize, seed: u64) -> Result<f64> {
    let projection = Projection::new(family, k, FEATURES, seed)?;
    Ok(Distortion::measure(x, &projection, Pairs::All)?.worst())
}

/// The chart, and its curve for each family.
fn distortions(
    lab: &mut Lab,
    name: &str,
    x: AnySamples<'_>,
    draws: usize,
) -> Result<(Chart, Vec<Vec<Estimate>>)> {
    let mut chart = Chart::new(
        format!("Worst distortion of {name}"),
        Axis::log("projected dimension k").from(30.0).to(1100.0),
        Axis::log("distortion ε of squared distances"),
    );
    let mut curves = Vec::new();
    for (index, family) in FAMILIES.into_iter().enumerate() {
        let trial = |seed| KS.iter().map(|&k| worst(x, family, k, seed)).collect();
        let curve = Estimate::columns(&lab.repeat(draws, trial)?);
        chart.add(measured(
            family.name(),
            Style::Joined,
            Color::nth(index),
            &KS,
            &curve,
        ));
        curves.push(curve);
    }

    let (points, delta) = (SampleSize::new(POINTS)?, Delta::new(DELTA)?);
    let exact = tabulate(&KS, |k| {
        Ok(jl::distortion(Family::Gaussian, points, None, Dim::new(k)?, delta)?.value())
    })?;
    chart.add(computed(
        "exact, Gaussian",
        Style::Dashed,
        Color::BLACK,
        &KS,
        &exact,
    ));
    let mut classical = Vec::new();
    for eps in (3..20).map(|step| f64::from(step) / 20.0) {
        let k = jl::min_dim_classical(points, Epsilon::new(eps)?)?.value();
        classical.push((k.get() as f64, eps));
    }
    chart.add(Series::new(
        "classical",
        Style::Dotted,
        Color::BLACK,
        classical,
    ));
    Ok((chart, curves))
}

fn failures(lab: &mut Lab, outcome: &mut Outcome, x: AnySamples<'_>, trials: usize) -> Result<()> {
    let (points, eps, delta) = (
        SampleSize::new(POINTS)?,
        Epsilon::new(EPS)?,
        Delta::new(DELTA)?,
    );
    let ks = [
        jl::min_dim_exact(points, eps, delta)?,
        jl::min_dim_classical(points, eps)?,
        jl::min_dim_chernoff(points, eps, delta)?,
    ]
    .map(|bound| bound.value().get());
    let [exact, classical, chernoff] = ks;
    let mut table = Table::new(
        format!("Share of {trials} matrices that distort points on the axes by more than {EPS}."),
        &[
            "family",
            &format!("exact k = {exact}"),
            &format!("classical k = {classical}"),
            &format!("Chernoff k = {chernoff}"),
        ],
    );
    let mut rates = Vec::new();
    for family in FAMILIES {
        let fails = |k, seed| Ok(f64::from(worst(x, family, k, seed)? > EPS));
        let trial = |seed| ks.iter().map(|&k| fails(k, seed)).collect();
        let row = Estimate::columns(&lab.repeat(trials, trial)?);
        table.row(
            [family.name().into()]
                .into_iter()
                .chain(row.iter().map(Estimate::to_string)),
        );
        rates.push(row);
    }
    outcome.tables.push(table);

    let promised = [rates[0][0], rates[0][2], rates[1][2], rates[2][2]];
    outcome.judge(
        "Random projection keeps all distances with high probability.",
        respects(&promised, &[DELTA; 4], trials),
        Expect::Agreement,
        format!(
            "Against δ = {DELTA}, Gaussian matrices fail {} of the time at the exact k, and the \
             three sub-Gaussian families at most {:.3} at the Chernoff k. Chance allows {:.3}.",
            promised[0],
            largest(promised[1..].iter().map(|rate| rate.mean)),
            DELTA + slack(DELTA, trials, promised.len()),
        ),
    );
    outcome.check(
        "Very sparse matrices, which the lemma does not cover, mostly fail at the Chernoff k.",
        rates[3][2].mean > 0.5,
    );
    Ok(())
}

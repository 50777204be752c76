//! Voting against averaging, and three kinds of matrix, as the ensemble grows.

use anyhow::Result;
use rp_core::Family;
use rp_learners::{Classify, Combine, Ensemble};
use rp_report::{Axis, Chart, Color, Style, Table};

use super::Experiment;
use super::genes::{self, GeneSet};
use crate::estimate::{Estimate, largest, least, measured};
use crate::lab::Lab;
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ensemble-matrices",
    title: "The ensemble with other matrices",
    claim: "The analysis is of averaged Gaussian members, but a majority vote, or the cheaper ±1 \
            and Achlioptas matrices, are offered as alternatives.",
    data: &genes::NAMES,
    run,
};

/// The first is the one that the others are compared with.
const VARIANTS: [(&str, Combine, Family); 4] = [
    ("Gaussian, average", Combine::Average, Family::Gaussian),
    ("Gaussian, vote", Combine::Vote, Family::Gaussian),
    ("±1, average", Combine::Average, Family::Rademacher),
    ("Achlioptas, average", Combine::Average, Family::Achlioptas),
];

fn run(lab: &mut Lab) -> Result<Outcome> {
    let splits = lab.size(40, 6);
    let sizes: &[usize] = lab.size(&[1, 3, 11, 31, 101], &[1, 31]);
    let last = sizes.len() - 1;
    let mut outcome = Outcome::new(format!(
        "{} k = ρ/2. The numbers of members are odd, so that no vote is tied.",
        genes::protocol(splits),
    ));
    let header = [&["set"], &VARIANTS.map(|(name, ..)| name)[..]].concat();
    let caption = format!("Test error of {} members, in percent.", sizes[last]);
    let mut table = Table::new(caption, &header);
    let mut pooled = Vec::new();
    for name in genes::NAMES {
        let set = GeneSet::load(lab, name, splits)?;
        let errors = set.errors(lab, &|seed| learners(sizes, seed))?;
        let mut chart = Chart::new(
            format!("Ensemble error against its size on {name}"),
            Axis::log("members"),
            Axis::linear("test error (%)").from(0.0),
        );
        let mut cells = vec![name.into()];
        for (index, curve) in Estimate::columns(&errors).chunks(sizes.len()).enumerate() {
            let (variant, color) = (VARIANTS[index].0, Color::nth(index));
            chart.add(measured(variant, Style::Joined, color, sizes, curve));
            cells.push(format!("{:.1}", curve[last]));
        }
        outcome.figure(name, chart);
        table.row(cells);
        pooled.extend(errors);
    }
    outcome.tables.push(table);

    let column = |variant: usize, size: usize| variant * sizes.len() + size;
    let gains = [0, 1, 2, 3].map(|at| Estimate::paired(&pooled, column(at, 0), column(at, last)));
    outcome.judge(
        "An ensemble improves on one projection.",
        gains.iter().all(|gain| gain.z() > 3.0),
        Expect::Agreement,
        format!(
            "Over the five sets, {} members err {:.0} to {:.0} points less than one, and by at \
             least {:.0} standard errors in every variant; we ask for 3.",
            sizes[last],
            least(gains.map(|gain| gain.mean)),
            largest(gains.map(|gain| gain.mean)),
            least(gains.map(Estimate::z)),
        ),
    );
    let gaps = [1, 2, 3].map(|at| Estimate::paired(&pooled, column(at, last), column(0, last)));
    let [vote, signs, achlioptas] = gaps;
    outcome.judge(
        "The other matrices and the vote do as well as averaged Gaussian members.",
        gaps.iter().all(|gap| gap.z() < 3.0),
        Expect::Agreement,
        format!(
            "Over the five sets, the extra error in points is {vote:.1} for the vote, {signs:.1} \
             for ±1 and {achlioptas:.1} for Achlioptas; we allow 3 standard errors."
        ),
    );
    Ok(outcome)
}

fn learners(sizes: &[usize], seed: u64) -> Vec<Box<dyn Classify>> {
    let mut learners: Vec<Box<dyn Classify>> = Vec::new();
    for (_, combine, family) in VARIANTS {
        let ensemble = Ensemble::new()
            .midpoint(true)
            .combine(combine)
            .family(family)
            .seed(seed);
        for &size in sizes {
            learners.push(Box::new(ensemble.clone().members(size)));
        }
    }
    learners
}

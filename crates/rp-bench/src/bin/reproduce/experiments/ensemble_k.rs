//! The ensemble's error against k, through the rank of the covariance.

use anyhow::Result;
use rp_learners::{Classify, Ensemble, Members};
use rp_report::{Axis, Chart, Color, Style, Table};

use super::Experiment;
use super::genes::{self, GeneSet};
use crate::estimate::{Estimate, largest, least, measured};
use crate::lab::Lab;
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ensemble-k",
    title: "The ensemble against k",
    claim: "k sets how strongly the ensemble regularises. Its bound on the condition number grows \
            without limit as k nears the rank ρ; beyond ρ the members use the pseudo-inverse. \
            The talk settles on k = ρ/2.",
    data: &genes::NAMES,
    run,
};

/// k as a percentage of ρ.
const FULL: &[usize] = &[5, 12, 25, 50, 75, 90, 100, 110, 125, 150, 200];
const QUICK: &[usize] = &[5, 50, 100, 200];
const TABULATED: [usize; 4] = [5, 50, 100, 200];

fn run(lab: &mut Lab) -> Result<Outcome> {
    let (splits, percentages) = (lab.size(50, 10), lab.size(FULL, QUICK));
    let mut outcome = Outcome::new(format!(
        "{} The talk has 100 splits. Members are Gaussian. The converged ensemble \
         does not exist within 1 of ρ.",
        genes::protocol(splits),
    ));
    let mut table = Table::new(
        "Test error of 100 members, in percent.",
        &["set", "ρ", "k = ρ/20", "k = ρ/2", "k = ρ", "k = 2ρ"],
    );
    let (mut peaks, mut regrets) = (Vec::new(), Vec::new());
    for name in genes::NAMES {
        let set = GeneSet::load(lab, name, splits)?;
        let rank = set.rank();
        let ks: Vec<_> = percentages.iter().map(|share| rank * share / 100).collect();
        let mut convergent = ks.clone();
        convergent.retain(|k| k.abs_diff(rank) > 1);
        let by_split = errors(lab, &set, &ks, Members::Count(100))?;
        let finite = Estimate::columns(&by_split);
        let converged = Estimate::columns(&errors(lab, &set, &convergent, Members::Converged)?);

        let mut chart = Chart::new(
            format!("Ensemble error against k on {name}"),
            Axis::linear("projected dimension k").from(0.0),
            Axis::linear("test error (%)").from(0.0),
        );
        chart.add_mark("k = ρ", Style::Dotted, Color::GREY, rank as f64);
        chart.add(measured(
            "100 members",
            Style::Joined,
            Color::nth(0),
            &ks,
            &finite,
        ));
        chart.add(measured(
            "converged",
            Style::Points,
            Color::nth(1),
            &convergent,
            &converged,
        ));
        outcome.figure(name, chart);

        let shown = TABULATED.map(|share| percentages.partition_point(|&p| p < share));
        let cells = shown.map(|column| format!("{:.1}", finite[column]));
        table.row([name.into(), rank.to_string()].into_iter().chain(cells));
        let [_, half, whole, _] = shown;
        peaks.push(Estimate::paired(&by_split, whole, half));
        regrets.extend((0..ks.len()).map(|other| Estimate::paired(&by_split, half, other).z()));
    }
    outcome.tables.push(table);

    let rises = || peaks.iter().map(|peak| peak.mean);
    outcome.judge(
        "k must stay away from ρ.",
        peaks.iter().all(|peak| peak.z() > 2.0),
        Expect::Agreement,
        format!(
            "From k = ρ/2 to k = ρ the error rises by {:.0} to {:.0} points, and on every set by \
             at least {:.1} standard errors; we ask for 2. The peak comes from the members' \
             variance: their limit hardly rises as k nears ρ.",
            least(rises()),
            largest(rises()),
            least(peaks.iter().map(|peak| peak.z())),
        ),
    );
    let regret = largest(regrets);
    outcome.judge(
        "k = ρ/2 is a good default.",
        regret < 3.0,
        Expect::Either,
        format!(
            "The best other k on any set gains {regret:.1} paired standard errors; we allow 3."
        ),
    );
    outcome.cannot_judge(
        "The curves are as the talk draws them.",
        "Our copy of the slides has no figures, and the text gives none of their values.".into(),
    );
    Ok(outcome)
}

fn errors(lab: &mut Lab, set: &GeneSet, ks: &[usize], members: Members) -> Result<Vec<Vec<f64>>> {
    let learners = |seed| {
        let at = |&k| {
            Box::new(
                Ensemble::new()
                    .midpoint(true)
                    .k(k)
                    .members(members)
                    .seed(seed),
            ) as Box<dyn Classify>
        };
        ks.iter().map(at).collect()
    };
    set.errors(lab, &learners)
}

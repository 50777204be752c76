//! The evaluation as an HTML page.

use rp_learners::{Comparison, Outcome, TestError};
use rp_report::{Axis, Chart, Color, Page, Series, Style, Table, Tone};

use super::report::Evaluated;
use super::{method, tables};
use crate::task::Targets;
use crate::text::{counted, percent, significant};

/// A page has room for the confusion matrix of so many classes, and a chart for so many points.
const MOST_CLASSES: usize = 25;
const MOST_POINTS: usize = 2000;
const LEVEL: f64 = 0.05;

pub(super) fn html(name: &str, command: &str, evaluated: &Evaluated, targets: &Targets) -> String {
    let found = &evaluated.comparison;
    let mut page = Page::new(&format!("How well can the labels of {name} be predicted?"));
    let (learners, baseline) = found.results.split_at(found.results.len() - 1);
    verdict(&mut page, found, learners, &baseline[0]);
    if let Some(dependence) = method::dependence(found) {
        let tone = if found.groups.is_some() {
            Tone::Neutral
        } else {
            Tone::Bad
        };
        page.verdict(tone, "Dependent rows", &dependence, "");
    }
    page.table(&table(
        format!("{}; seed {}.", method::splits(found), found.seed),
        tables::results(found),
    ));
    for outcome in learners {
        (outcome.warnings.iter()).for_each(|warning| {
            page.topic("Warning.", &format!("{}: {warning}.", outcome.learner))
        });
    }

    match (targets, &found.classes) {
        (Targets::Values(values), _) => {
            page.section("Predicted against true");
            page.paragraph("Each point is a sample, at the mean of its predictions by the models that were not trained on it.");
            page.charts(&Vec::from_iter(
                learners.iter().map(|outcome| against_true(outcome, values)),
            ));
        }
        (_, classes) => {
            page.section("Classes");
            page.charts(&roc(found, learners));
            for outcome in learners {
                let caption = format!(
                    "What {} predicted for each class, over all its tests.",
                    outcome.learner
                );
                page.table(&table(
                    caption,
                    tables::confusion(
                        classes.as_deref().unwrap_or_default(),
                        outcome,
                        MOST_CLASSES,
                    ),
                ));
            }
        }
    }
    let ranked = Vec::from_iter(
        learners
            .iter()
            .filter_map(|outcome| Some((outcome.learner, outcome.top_features.as_ref()?))),
    );
    if !ranked.is_empty() {
        page.section("Top features");
        page.paragraph(&format!(
            "A feature that ranks high in few {0}s is no finding. The {0}s share most of their rows, so even a feature of \
             pure noise can recur: trust the list only if the learner beats the baseline. Features that move together \
             share their weight.",
            method::noun(found),
        ));
        for (learner, top) in ranked {
            page.table(&table(
                format!("The steadiest features of {learner}."),
                tables::top_features(top, evaluated.features),
            ));
        }
    }
    page.section("Method");
    page.paragraph(&method::paragraph(found));
    page.code(&format!("rp {command}"));
    page.html()
}

/// The best learner against the baseline. Only the best of all has no p-value.
fn verdict(page: &mut Page, found: &Comparison, learners: &[Outcome], baseline: &Outcome) {
    let best = learners
        .iter()
        .find(|outcome| outcome.p_value.is_none())
        .unwrap_or(&learners[0]);
    let loss = |outcome: &Outcome| match outcome.error {
        TestError::Classes { error, .. } => format!("an error of {}", percent(error)),
        TestError::Values { rmse, .. } => format!("an RMSE of {}", significant(rmse, 4)),
    };
    let (tone, label) = match baseline.p_value {
        Some(..LEVEL) => (Tone::Good, "Better than the baseline"),
        _ if found.splits == 1 => (Tone::Neutral, "One split only"),
        _ => (Tone::Bad, "Not clearly better than the baseline"),
    };
    let mut evidence = format!(
        "The baseline, which ignores the features, has {}. The verdict is by the {}.",
        loss(baseline),
        method::measure(found)
    );
    if learners.len() > 1 {
        evidence += &format!(
            " The best of {} looks a little better than it is.",
            counted(learners.len(), "learner")
        );
    }
    let statement = format!(
        "On samples that it was not trained on, {} has {} (95% interval: {}).",
        best.learner,
        loss(best),
        tables::interval(best)
    );
    page.verdict(tone, label, &statement, &evidence);
}

fn table(caption: String, mut cells: tables::Cells) -> Table {
    let header = cells.remove(0);
    let mut table = Table::new(caption, &Vec::from_iter(header.iter().map(String::as_str)));
    cells.into_iter().for_each(|line| table.row(line));
    table
}

fn roc(found: &Comparison, learners: &[Outcome]) -> Option<Chart> {
    let title = match found.classes.as_deref()? {
        [_, positive] => format!("ROC curve for {positive:?}"),
        _ => "ROC curve, averaged over the classes".to_owned(),
    };
    let [x, y] = ["false", "true"].map(|kind| {
        Axis::linear(format!("{kind} positive rate"))
            .from(0.0)
            .to(1.0)
    });
    let mut chart = Chart::new(title, x, y);
    chart.add(Series::new(
        "chance",
        Style::Dotted,
        Color::GREY,
        [(0.0, 0.0), (1.0, 1.0)],
    ));
    for (at, outcome) in learners.iter().enumerate() {
        let name = format!("{}, AUC {:.3}", outcome.learner, outcome.auc?);
        chart.add(Series::new(
            name,
            Style::Line,
            Color::nth(at),
            outcome.roc.iter().copied(),
        ));
    }
    Some(chart)
}

fn against_true(outcome: &Outcome, targets: &[f64]) -> Chart {
    let tests = &outcome.predictions;
    let tests = Vec::from_iter(
        tests
            .rows
            .iter()
            .zip(tests.scores.iter().flat_map(|values| values.as_slice())),
    );
    let mean = |tests: &[(&usize, &f64)]| {
        (
            targets[*tests[0].0],
            tests.iter().map(|test| test.1 / tests.len() as f64).sum(),
        )
    };
    let points: Vec<(f64, f64)> = tests.chunk_by(|a, b| a.0 == b.0).map(mean).collect();
    let ends =
        [f64::min, f64::max].map(|end| points.iter().map(|point| point.0).fold(points[0].0, end));
    let step = points.len().div_ceil(MOST_POINTS);
    let name = if step > 1 {
        format!("one sample in {step}")
    } else {
        "samples".to_owned()
    };
    let mut chart = Chart::new(
        outcome.learner,
        Axis::linear("true value"),
        Axis::linear("predicted value"),
    );
    chart.add(Series::new(
        "exact",
        Style::Dashed,
        Color::GREY,
        ends.map(|end| (end, end)),
    ));
    chart.add(Series::new(
        name,
        Style::Points,
        Color::nth(0),
        points.into_iter().step_by(step),
    ));
    chart
}

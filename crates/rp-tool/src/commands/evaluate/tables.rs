//! An evaluation's figures as cells, for the terminal and for the page. Each table starts with its header.

use rp_learners::{Comparison, Outcome, TestError, TopFeature};

use crate::text::{percent, significant};

pub(super) type Cells = Vec<Vec<String>>;

/// A line for each learner. A column that is empty throughout is left out.
pub(super) fn results(found: &Comparison) -> Cells {
    let probability = |p: f64| {
        if p < 0.001 {
            "< 0.001".to_owned()
        } else {
            format!("{p:.3}")
        }
    };
    let line = |(at, outcome): (usize, &Outcome)| {
        let role = if at + 1 == found.results.len() {
            " (baseline)"
        } else {
            ""
        };
        let (error, rmse, balanced) = match outcome.error {
            TestError::Classes {
                error,
                balanced_error,
                ..
            } => (Some(error), None, Some(balanced_error)),
            TestError::Values { rmse, .. } => (None, Some(rmse), None),
        };
        [
            Some(format!("{}{role}", outcome.learner)),
            error.map(percent),
            rmse.map(|rmse| significant(rmse, 4)),
            Some(interval(outcome)),
            balanced.map(percent),
            outcome.auc.map(|auc| format!("{auc:.3}")),
            outcome.r_squared.map(|share| format!("{share:.3}")),
            outcome
                .p_value
                .map(probability)
                .or((found.splits > 1).then(|| "best".to_owned())),
            outcome.permutation_p.map(|p| significant(p, 2)),
        ]
    };
    let lines = Vec::from_iter(found.results.iter().enumerate().map(line));
    let header = [
        "learner",
        "error",
        "RMSE",
        "95% interval",
        "balanced error",
        "AUC",
        "R²",
        "p",
        "permutation p",
    ];
    let used = Vec::from_iter(
        (0..header.len()).filter(|&column| lines.iter().any(|line| line[column].is_some())),
    );
    let body = lines.iter().map(|line| {
        used.iter()
            .map(|&column| line[column].clone().unwrap_or_default())
            .collect()
    });
    [used
        .iter()
        .map(|&column| header[column].to_owned())
        .collect()]
    .into_iter()
    .chain(body)
    .collect()
}

pub(super) fn interval(outcome: &Outcome) -> String {
    let [low, high] = outcome.interval.map(|end| match outcome.error {
        TestError::Classes { .. } => percent(end),
        TestError::Values { .. } => significant(end, 3),
    });
    format!("{low} to {high}")
}

/// A line for each class, with its recall and, if they are at most `most`, what it was predicted as.
pub(super) fn confusion(classes: &[String], outcome: &Outcome, most: usize) -> Cells {
    let counts = outcome.confusion.as_ref().filter(|_| classes.len() <= most);
    let mut header = vec!["class".to_owned(), "recall".to_owned()];
    header.extend(
        counts
            .iter()
            .flat_map(|_| classes)
            .map(|class| format!("as {class}")),
    );
    let line = |(at, class): (usize, &String)| {
        let recall = outcome.recall.as_ref().and_then(|recall| recall.get(class));
        let cells = [
            class.clone(),
            recall.map_or(String::new(), |&recall| percent(recall)),
        ];
        Vec::from_iter(
            cells.into_iter().chain(
                counts
                    .iter()
                    .flat_map(|counts| &counts[at])
                    .map(usize::to_string),
            ),
        )
    };
    [header]
        .into_iter()
        .chain(classes.iter().enumerate().map(line))
        .collect()
}

/// Where the data is so narrow that every feature is among the top, only their ranks say anything.
pub(super) fn top_features(features: &[TopFeature], width: usize) -> Cells {
    let is_wide = width > TopFeature::TOP;
    let header = match is_wide {
        true => vec![
            "feature".to_owned(),
            format!("splits in the top {}", TopFeature::TOP),
            "mean rank there".to_owned(),
        ],
        false => vec!["feature".to_owned(), "mean rank".to_owned()],
    };
    let line = |top: &TopFeature| {
        let name = top.feature.clone().unwrap_or_else(|| top.index.to_string());
        let share = is_wide.then(|| format!("{:.0}%", 100.0 * top.share));
        Vec::from_iter(
            [name]
                .into_iter()
                .chain(share)
                .chain([format!("{:.1}", top.rank)]),
        )
    };
    [header]
        .into_iter()
        .chain(features.iter().map(line))
        .collect()
}

//! The ensemble on 100,000 sparse features, with one class in ten.

use anyhow::{Context, Result};
use rp_data::{Dataset, catalogue};
use rp_learners::{Auto, Classify, Ensemble, Majority, Preprocessing, Svm};
use rp_report::{Axis, Chart, Color, Style, Table};

use super::Experiment;
use crate::estimate::{Estimate, measured};
use crate::lab::Lab;
use crate::outcome::Outcome;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "dorothea",
    title: "The ensemble on Dorothea",
    claim: "The ensemble was also tried on the 100,000 features of the Dorothea set. The talk \
            leaves the results to the paper.",
    data: &["dorothea"],
    run,
};

/// The k at which the number of members is varied.
const K: usize = 100;
const MEASURES: [&str; 2] = ["error", "balanced error"];

/// A learner's two measures, in percent.
type Errors = [Estimate; 2];

fn run(lab: &mut Lab) -> Result<Outcome> {
    let ks: &[usize] = lab.size(&[10, 30, K, 200, 400, 600], &[10, K]);
    let sizes: &[usize] = lab.size(&[1, 10, 100, 1000, 10_000], &[1, 100]);
    let (data, classes) = lab.load("dorothea")?;
    let cut = (catalogue::entry("dorothea")?.train_rows()).context("no standard split")?;
    let train = data.select_rows(&Vec::from_iter(0..cut))?;
    let test = data.select_rows(&Vec::from_iter(cut..data.rows()))?;
    let score = |learner: Box<dyn Classify>| {
        let model = learner.fit(train.samples(), &classes[..cut])?;
        Ok(errors(&model.predict(test.samples())?, &classes[cut..]))
    };

    let by_k = lab.each(ks, |&k, _| {
        score(Box::new(Ensemble::new().midpoint(true).k(k)))
    })?;
    let by_size = lab.each(sizes, |&size, seed| {
        score(Box::new(
            Ensemble::new().midpoint(true).k(K).members(size).seed(seed),
        ))
    })?;
    let names = ["SVM", "auto, balanced", "larger class"];
    let others = lab.each(&[0, 1, 2], |index, seed| match index {
        0 => score(Box::new(Svm::new())),
        1 => score(Box::new(
            Preprocessing::new()
                .transforms([])
                .standardize(false)
                .before(Auto::new().balanced(true).seed(seed)),
        )),
        _ => score(Box::new(Majority)),
    })?;
    let (svm, balanced) = (others[0], others[1]);
    let converged = by_k[ks.partition_point(|&k| k < K)];

    let mut outcome = Outcome::new(protocol(&train, &test));
    let title = "The converged ensemble on Dorothea";
    outcome.figure("k", chart(title, "projected dimension k", ks, &by_k, svm));
    let title = format!("Finite ensembles on Dorothea, k = {K}");
    outcome.figure("members", chart(&title, "members", sizes, &by_size, svm));
    let mut table = Table::new("Percentages.", &["learner", MEASURES[0], MEASURES[1]]);
    let ensemble = format!("converged ensemble, k = {K}");
    for (name, errors) in [(&*ensemble, converged)]
        .into_iter()
        .chain(names.into_iter().zip(others))
    {
        table.row(
            [name.into()]
                .into_iter()
                .chain(errors.map(|error| format!("{error:.1}"))),
        );
    }
    outcome.tables.push(table);

    outcome.cannot_judge(
        "The ensemble scales to Dorothea.",
        format!(
            "The talk gives no numbers. At k = {K} it errs {:.1}% against the SVM's {:.1}%, but its \
             threshold between the class means misses most of the rare class: the balanced error \
             is {:.1}%, and {:.1}% for auto.",
            converged[0].mean, svm[0].mean, converged[1].mean, balanced[1].mean,
        ),
    );
    outcome.check(
        "The converged ensemble's balanced error is 3 standard errors below chance.",
        converged[1].mean + 3.0 * converged[1].error < 50.0,
    );
    outcome.check(
        "Auto, balanced, has the lower balanced error.",
        balanced[1].mean < converged[1].mean,
    );
    Ok(outcome)
}

fn protocol(train: &Dataset, test: &Dataset) -> String {
    format!(
        "The challenge's {} training and {} validation rows, with the binary features unscaled and \
         kept sparse. Each finite ensemble is one draw of Gaussian members. The SVM has the hinge \
         loss, C = 1 and a free intercept. Auto is the library's default, which tunes its k, \
         feature weights and threshold. \
         Standard errors are binomial, over the validation rows.",
        train.rows(),
        test.rows(),
    )
}

fn errors(predicted: &[usize], classes: &[usize]) -> Errors {
    let among = |wanted: &[usize]| {
        let rows = (predicted.iter().zip(classes)).filter(|(_, class)| wanted.contains(class));
        Estimate::of(rows.map(|(guess, class)| 100.0 * f64::from(guess != class)))
    };
    let (first, second) = (among(&[0]), among(&[1]));
    let balanced = Estimate {
        mean: first.mean.midpoint(second.mean),
        error: first.error.hypot(second.error) / 2.0,
    };
    [among(&[0, 1]), balanced]
}

fn chart(title: &str, axis: &str, counts: &[usize], errors: &[Errors], svm: Errors) -> Chart {
    let percent = Axis::linear("validation error (%)").from(0.0);
    let mut chart = Chart::new(title, Axis::log(axis), percent);
    for (index, measure) in MEASURES.into_iter().enumerate() {
        let curve = Vec::from_iter(errors.iter().map(|errors| errors[index]));
        let color = Color::nth(index);
        chart.add(measured(
            format!("ensemble's {measure}"),
            Style::Joined,
            color,
            counts,
            &curve,
        ));
        chart.add_level(
            format!("SVM's {measure}"),
            Style::Dashed,
            color,
            svm[index].mean,
        );
    }
    chart
}

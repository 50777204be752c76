//! Linear classifiers learnt in a projection, beside the bounds on their risk.

mod counterexample;

use anyhow::{Context, Result};
use rp_core::{Matrix, Stream};
use rp_learners::{Audit, Classify, Erm, Learner, Perceptron, Svm};
use rp_report::{Axis, Chart, Color, Style};

use rp_theory::{Bound, Delta, Dim, risk};

use super::Experiment;
use crate::estimate::{Estimate, computed, least, measured};
use crate::lab::{Lab, at_cosine, error_rate, stream};
use crate::outcome::{Expect, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "erm-bound",
    title: "Compressive linear classification and its bounds",
    claim: "The halfspace with fewest errors in a projection has a risk of at most the data-space \
            classifier's training error, plus a term in its mean flip probability, plus a VC term \
            in k. The same quantities bound the data-space classifier's own risk. Neither needs \
            sparse data.",
    data: &[],
    run,
};

const FEATURES: usize = 200;
const ROWS: usize = 10_000;
const NOISE: f64 = 0.02;
const KS: [usize; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
const DELTA: f64 = 0.05;
const SEARCH_STEPS: usize = 200;
const LEARNERS: [&str; 3] = ["0-1 ERM", "perceptron", "SVM"];

/// The results on one sample. Each vector runs over k.
struct Trial {
    errors: [Vec<f64>; 3],
    published: Vec<Bound>,
    rigorous: Vec<Bound>,
    reference_error: f64,
    reference_published: Vec<Bound>,
    reference_proved: f64,
}

fn run(lab: &mut Lab) -> Result<Outcome> {
    let (draws, matrices) = (lab.size(6, 2), lab.size(200_000, 20_000));
    let trials = lab.repeat(draws, trial)?;
    let mut outcome = Outcome::new(format!(
        "{draws} samples of {ROWS} training and {ROWS} test points on the sphere in {FEATURES} \
         dimensions, dense, with cosines to the true normal uniform from 0.5 to 0.9 and a share \
         {NOISE} of the labels wrong. Each has its own Gaussian matrix. The data-space classifier ĥ \
         is an SVM through the origin. The ERM is exact for k = 1; beyond that it is a local search \
         that errs no more on the sample than Rĥ, which is all that the proof uses. Each bound may \
         fail with probability {DELTA} in all. The rigorous bound replaces the published flip term \
         by Markov's inequality. {}",
        counterexample::protocol(matrices),
    ));
    compressive(&mut outcome, &trials);
    counterexample::run(lab, &mut outcome, matrices)?;
    outcome.figure("terms", terms(&trials));
    dataspace(&mut outcome, &trials);
    Ok(outcome)
}

fn sample(stream: &mut Stream) -> Result<(Matrix<f64>, Vec<bool>)> {
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    for _ in 0..ROWS {
        let (side, cos) = (stream.uniform() < 0.5, 0.5 + 0.4 * stream.uniform());
        values.extend(at_cosine(stream, FEATURES, if side { cos } else { -cos }));
        labels.push(side != (stream.uniform() < NOISE));
    }
    Ok((Matrix::from_vec(values, ROWS, FEATURES)?, labels))
}

fn trial(seed: u64) -> Result<Trial> {
    let stream = &mut stream(seed);
    let ((x, labels), (test, answers)) = (sample(stream)?, sample(stream)?);
    let reference = Svm::new().intercept(false).fit(&x, &labels)?;
    let weights = reference.linear()?.context("an SVM is linear")?;
    let erm = Erm::new()
        .reference(weights.weights().as_slice(), 0.0)
        .max_iterations(SEARCH_STEPS);
    let errors = |learner: &dyn Fn() -> Box<dyn Classify>| -> Result<Vec<f64>> {
        let error = |&k| {
            let model = learner().compressive(k).seed(seed).fit(&x, &labels)?;
            Ok(error_rate(&model.predict(&test)?, &answers))
        };
        KS.iter().map(error).collect()
    };
    let audit = Audit::training(&reference, &x, &labels)?;
    let margins = audit.margins()?;
    let (n, error, delta) = (
        margins.sample_size(),
        margins.training_error(),
        Delta::new(DELTA)?,
    );
    let bounds = |bound: fn(_, _, _, _, _) -> Result<Bound, rp_theory::Error>| {
        let at = |k: Dim| bound(n, k, error, margins.mean_sign_change(k), delta);
        KS.iter()
            .map(|&k| at(Dim::new(k)?))
            .collect::<Result<Vec<_>, _>>()
    };
    Ok(Trial {
        errors: [
            errors(&|| Box::new(erm.clone()))?,
            errors(&|| Box::new(Perceptron::new()))?,
            errors(&|| Box::new(Svm::new()))?,
        ],
        published: bounds(risk::compressive_erm_published)?,
        rigorous: bounds(risk::compressive_erm)?,
        reference_error: error_rate(&reference.predict(&test)?, &answers),
        reference_published: bounds(risk::dataspace_published_at)?,
        reference_proved: risk::dataspace(margins, delta)?.value(),
    })
}

/// For each k, the mean over the trials of a bound, or of one of its terms.
fn mean(trials: &[Trial], bounds: fn(&Trial) -> &[Bound], term: Option<&str>) -> Vec<f64> {
    let value = |bound: &Bound| match term {
        Some(name) => bound.term(name).expect("the bound has this term"),
        None => bound.value(),
    };
    let at = |index: usize| Estimate::of(trials.iter().map(|trial| value(&bounds(trial)[index])));
    (0..KS.len()).map(|index| at(index).mean).collect()
}

fn chart(title: &str, axis: &str) -> Chart {
    Chart::new(
        title,
        Axis::log("projected dimension k"),
        Axis::log(axis).from(0.01),
    )
}

fn compressive(outcome: &mut Outcome, trials: &[Trial]) {
    let mut chart = chart(
        "Compressive learners and the ERM bound",
        "test error, or bound",
    );
    let published = mean(trials, |trial| &trial.published, None);
    let rigorous = mean(trials, |trial| &trial.rigorous, None);
    let mut curves = Vec::new();
    for (index, name) in LEARNERS.into_iter().enumerate() {
        let errors = Vec::from_iter(trials.iter().map(|trial| trial.errors[index].clone()));
        curves.push(Estimate::columns(&errors));
        chart.add(measured(
            name,
            Style::Joined,
            Color::nth(index),
            &KS,
            &curves[index],
        ));
    }
    chart.add(computed(
        "published bound",
        Style::Dashed,
        Color::BLACK,
        &KS,
        &published,
    ));
    chart.add(computed(
        "rigorous bound",
        Style::Line,
        Color::BLACK,
        &KS,
        &rigorous,
    ));
    chart.add_level("a coin's error", Style::Dotted, Color::GREY, 0.5);
    outcome.figure("errors", chart);

    let holds = |bounds: fn(&Trial) -> &[Bound]| {
        let mut pairs = trials
            .iter()
            .flat_map(|trial| trial.errors[0].iter().zip(bounds(trial)));
        pairs.all(|(&error, bound)| error <= bound.value())
    };
    outcome.judge(
        "Dense data with few flips can be classified in a projection, within the bound.",
        holds(|trial| &trial.published) && least(published.clone()) < 0.5,
        Expect::Agreement,
        format!(
            "At k = {} the ERM errs {}, beside a noise rate of {NOISE}. The bound is loose: at its \
             best k it is {:.2} as published, and {:.2} when rigorous; we ask for less than ½.",
            KS[5],
            curves[0][5],
            least(published),
            least(rigorous),
        ),
    );
    outcome.check(
        "The rigorous bound holds on every sample.",
        holds(|trial| &trial.rigorous),
    );
}

fn terms(trials: &[Trial]) -> Chart {
    let mut chart = chart("The terms of the ERM bound", "term");
    let published = |term| mean(trials, |trial| &trial.published, Some(term));
    let terms = [
        ("flips, as published", published("flips")),
        (
            "flips, rigorous",
            mean(trials, |trial| &trial.rigorous, Some("flips")),
        ),
        ("complexity", published("complexity")),
        ("training error of ĥ", published("reference error")),
    ];
    for (index, (name, values)) in terms.into_iter().enumerate() {
        chart.add(computed(
            name,
            Style::Joined,
            Color::nth(index),
            &KS,
            &values,
        ));
    }
    chart
}

fn dataspace(outcome: &mut Outcome, trials: &[Trial]) {
    let published = mean(trials, |trial| &trial.reference_published, None);
    let error = Estimate::of(trials.iter().map(|trial| trial.reference_error));
    let proved = Estimate::of(trials.iter().map(|trial| trial.reference_proved)).mean;
    let mut chart = chart(
        "Bounds on the data-space classifier ĥ",
        "test error, or bound",
    );
    chart.add(computed(
        "published bound at k",
        Style::Dashed,
        Color::BLACK,
        &KS,
        &published,
    ));
    chart.add_level(
        "proved PAC-Bayes flip bound",
        Style::Line,
        Color::nth(1),
        proved,
    );
    let errors = [error; KS.len()];
    chart.add(measured(
        "test error of ĥ",
        Style::Joined,
        Color::nth(0),
        &KS,
        &errors,
    ));
    chart.add_level("a coin's error", Style::Dotted, Color::GREY, 0.5);
    outcome.figure("dataspace", chart);

    let holds = |trial: &Trial| {
        trial.reference_error <= least(trial.reference_published.iter().map(Bound::value))
    };
    outcome.judge(
        "Few flips also bound the risk of the data-space classifier.",
        trials.iter().all(holds) && proved < 0.5,
        Expect::Agreement,
        format!(
            "It errs {error}, against a published bound of {:.2}. That bound shares the faulty step, \
             so it is unproved; the PAC-Bayes flip bound is proved, and gives {proved:.2}.",
            least(published),
        ),
    );
    outcome.check(
        "The PAC-Bayes flip bound holds on every sample.",
        trials
            .iter()
            .all(|trial| trial.reference_error <= trial.reference_proved),
    );
}

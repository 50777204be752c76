//! Whether the labels are classes or measurements.

use anyhow::{Context, Result, ensure};
use rp_data::{Dataset, Values};

use crate::console::Console;
use crate::options::Kind;
use crate::text::{counted, grouped, some_of};

/// What is to be learnt, with a label for each row.
pub(crate) enum Task {
    Classify(Vec<String>),
    Regress(Vec<f64>),
}

impl Task {
    /// Up to this many different labels may always be classes.
    const FEW: usize = 10;

    /// The learners decide. `auto` alone takes fractions of many values for measurements.
    pub(crate) fn of(data: &Dataset, kinds: &[Kind], console: &Console) -> Result<Self> {
        let labels = data.labels().context(
            "there are no labels; point to them with --label-column COLUMN or --label-file FILE",
        )?;
        if are_all_alike(data.values()) {
            console.warn("every row has the same values, so nothing can be learnt from them");
        }
        if kinds == [Kind::LeastSquares] {
            return Ok(Self::Regress(labels.numbers()?));
        }
        let classes = labels.classes();
        let (names, counts) = (classes.names(), classes.counts());
        let seldom_recur = 2 * names.len() > data.rows() && names.len() > 2;
        if kinds == [Kind::Auto]
            && labels.are_continuous()
            && (seldom_recur || names.len() > Self::FEW)
        {
            console.note("The labels are measurements, so the learner is least-squares.");
            return Ok(Self::Regress(labels.numbers()?));
        }
        ensure!(
            names.len() > 1,
            "every row has the label {}, and a classifier needs more than one class",
            some_of(names)
        );
        ensure!(
            !seldom_recur || names.len() <= Self::FEW,
            "{} have {} different labels, which is too many for classes; {}",
            counted(data.rows(), "row"),
            grouped(names.len()),
            match labels.numbers() {
                Ok(_) => "if they are measurements, use --learner least-squares",
                Err(_) => "if they are the samples' names, choose another --label-column",
            }
        );
        let lone = names.iter().zip(counts).filter(|&(_, count)| count == 1);
        let lone: Vec<_> = lone.map(|(name, _)| name).collect();
        if !lone.is_empty() {
            console.warn(format!(
                "only one row is labelled {}; is that a slip?",
                some_of(&lone)
            ));
        }
        let name = |&class: &usize| names[class].clone();
        Ok(Self::Classify(classes.indices().iter().map(name).collect()))
    }
}

fn are_all_alike(values: &Values) -> bool {
    let row = |at| values.select_rows(&[at]).ok();
    let first = row(0);
    first.is_some() && (1..values.rows()).all(|at| row(at) == first)
}

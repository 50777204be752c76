//! Whether the labels are classes or measurements.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use rp_data::{Dataset, Values};
use rp_learners::Task;

use crate::console::Console;
use crate::options::Asked;
use crate::text::{counted, grouped, some_of};

/// What is to be learnt, with a label for each row.
pub(crate) enum Targets {
    Classes(Vec<String>),
    Values(Vec<f64>),
}

impl Targets {
    /// Up to this many different labels may always be classes.
    const FEW: usize = 10;

    /// The labels decide, unless the flags have.
    pub(crate) fn of(data: &Dataset, asked: Asked, console: &Console) -> Result<Self> {
        let labels = data.labels().context(
            "there are no labels; point to them with --label-column COLUMN or --label-file FILE",
        )?;
        if are_all_alike(data.values()) {
            console.warn("every row has the same values, so nothing can be learnt from them");
        }
        if asked.by_flag.is_none() {
            refuse_stray_text(labels.texts())?;
        }
        let classes = labels.classes();
        let (names, counts) = (classes.names(), classes.counts());
        let task = match (asked.task(), labels.numbers()) {
            (Some(task), _) => task,
            (None, Err(_)) => Task::Classify,
            (None, Ok(numbers)) => Task::of(&numbers).with_context(|| {
                format!(
                    "the labels are {} different whole numbers, which could be measurements or classes; \
                     give --task regress or --task classify",
                    grouped(names.len())
                )
            })?,
        };
        if task == Task::Regress {
            if asked.task().is_none() {
                console.note("The labels are taken for measurements; --task classify would make them classes.");
            }
            return Ok(Self::Values(labels.numbers()?));
        }
        if asked.task().is_none() && labels.are_continuous() {
            console.note("The labels have few values, so they are taken for classes; --task regress would make them measurements.");
        }
        ensure!(
            names.len() > 1,
            "every row has the label {}, and a classifier needs more than one class",
            some_of(names)
        );
        ensure!(
            asked.by_flag.is_some() || 2 * names.len() <= data.rows() || names.len() <= Self::FEW,
            "{} have {} different labels, which is too many for classes; {}",
            counted(data.rows(), "row"),
            grouped(names.len()),
            match labels.numbers() {
                Ok(_) =>
                    "if they are measurements, give --task regress, with auto or --learner least-squares",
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
        Ok(Self::Classes(classes.indices().iter().map(name).collect()))
    }
}

/// Among numbers, a code for a missing or censored value would become a class, or make them all classes.
fn refuse_stray_text(labels: &[String]) -> Result<()> {
    let number = |text: &String| text.parse().ok().filter(|value: &f64| value.is_finite());
    let numbers = Vec::from_iter(labels.iter().filter_map(number));
    let texts = Vec::from_iter(BTreeSet::from_iter(
        labels.iter().filter(|text| number(text).is_none()),
    ));
    let is_code = |text: &&String| {
        const WORDS: [&str; 5] = ["null", "none", "missing", "unknown", "nd"];
        !text.contains(char::is_alphanumeric) || WORDS.contains(&&*text.to_lowercase())
    };
    let distinct = BTreeSet::from_iter(numbers.iter().map(|value| value.to_bits())).len();
    if texts.is_empty() || distinct <= texts.len() {
        return Ok(());
    }
    ensure!(
        !texts.iter().any(is_code) && Task::of(&numbers) == Some(Task::Classify),
        "the labels are numbers, but for {}; give a number in its place, or leave the cell blank and give \
         --skip-unlabelled; if it is a class, give --task classify",
        some_of(&texts)
    );
    Ok(())
}

fn are_all_alike(values: &Values) -> bool {
    let row = |at| values.select_rows(&[at]).ok();
    let first = row(0);
    first.is_some() && (1..values.rows()).all(|at| row(at) == first)
}

//! The commands that do what a diagnosis recommends.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args as _};
use rp_core::Family;
use rp_data::Dataset;
use rp_learners::diagnose::{Diagnosis, Learning, Measure};
use serde::Serialize;

use crate::console::is_standard;
use crate::options::Source;
use crate::text::printable;
use crate::text::shell_word;

/// The arguments of each, after `rp`.
#[derive(Serialize)]
pub(super) struct Advice {
    /// It gives the error that is quoted.
    #[serde(rename = "command")]
    evaluate: Option<Vec<String>>,
    #[serde(skip)]
    fit: Option<Vec<String>>,
    #[serde(skip)]
    project: Option<Vec<String>>,
    #[serde(skip)]
    is_piped: bool,
}

impl Advice {
    pub(super) fn new(
        found: &Diagnosis,
        data: &Dataset,
        source: &Source,
        matches: &ArgMatches,
    ) -> Self {
        let given = matches
            .subcommand()
            .map(|(_, given)| input_flags(given))
            .unwrap_or_default();
        let command = |name: &str, flags: &[String]| {
            let seed = (found.seed != 0)
                .then(|| flag("seed", found.seed))
                .into_iter()
                .flatten();
            let transforms = found
                .transforms
                .iter()
                .flat_map(|transform| flag("transform", transform));
            let start = [name.to_owned(), as_operand(&source.path.to_string_lossy())];
            Vec::from_iter(
                start
                    .into_iter()
                    .chain(given.clone())
                    .chain(transforms)
                    .chain(flags.to_vec())
                    .chain(seed),
            )
        };
        let learning = found.learning.as_ref();
        let evaluate = |learning: &Learning| {
            let folds = learning
                .expected_folds
                .into_iter()
                .flat_map(|folds| flag("folds", folds));
            command(
                "evaluate",
                &[learner_flags(found, learning), folds.collect()].concat(),
            )
        };
        let fit = |learning: &Learning| {
            command(
                "fit",
                &[learner_flags(found, learning), words(["-o", "model.rp"])].concat(),
            )
        };
        let project = || {
            let mut flags = [
                scale_flag(found.standardized),
                matrix_flags(found.k, found.family),
            ]
            .concat();
            if found.family == Family::Srht
                && data.index_base().is_some()
                && source.input.features.is_none()
            {
                flags.extend(flag("features", found.features));
            }
            if data.index_base().is_some() && learning.is_some() && !source.points_to_labels() {
                flags.extend(flag("label-column", 0));
            }
            command("project", &[flags, words(["-o", "projected.csv"])].concat())
        };
        Self {
            evaluate: learning.map(evaluate),
            fit: learning.filter(|learning| learning.learnable).map(fit),
            project: found.worthwhile.then(project),
            is_piped: is_standard(&source.path),
        }
    }

    /// Each command under its purpose, as a shell takes them.
    pub(super) fn script(&self) -> String {
        let commands = [
            ("Measure the error", &self.evaluate),
            ("Train and save the model", &self.fit),
            (
                "Write the projected rows; --like takes later files to the same space",
                &self.project,
            ),
        ];
        let line = |(purpose, arguments): (&str, &Option<Vec<String>>)| {
            let arguments = Vec::from_iter(arguments.as_ref()?.iter().map(|word| shell_word(word)));
            Some(format!(
                "# {purpose}\nrp {}\n",
                printable(&arguments.join(" "))
            ))
        };
        let script = String::from_iter(commands.into_iter().filter_map(line));
        match self.is_piped && !script.is_empty() {
            true => format!("# Save the input in a file, and name that in place of -\n{script}"),
            false => script,
        }
    }
}

/// The flags that were given for reading the input, so that the next command reads it alike.
fn input_flags(given: &ArgMatches) -> Vec<String> {
    let (source, mut flags) = (Source::augment_args(clap::Command::new("")), Vec::new());
    for argument in source.get_arguments() {
        let id = argument.get_id().as_str();
        let Some(name) = argument
            .get_long()
            .filter(|_| given.value_source(id) == Some(ValueSource::CommandLine))
        else {
            continue;
        };
        match argument.get_action().takes_values() {
            true => flags.extend(
                given
                    .get_raw(id)
                    .into_iter()
                    .flatten()
                    .flat_map(|value| flag(name, value.display())),
            ),
            false => flags.push(format!("--{name}")),
        }
    }
    flags
}

/// With no error to reproduce, the default learner is the better advice.
fn learner_flags(found: &Diagnosis, learning: &Learning) -> Vec<String> {
    let is_regression = learning.measure == Measure::SquaredError;
    let task = flag("task", if is_regression { "regress" } else { "classify" });
    if learning.expected.is_none() {
        return task;
    }
    let mut flags = [
        scale_flag(learning.standardized),
        flag("learner", learning.learner),
    ]
    .concat();
    if learning.learner == "auto" {
        flags.extend(task);
        flags.extend(
            found
                .transforms
                .is_empty()
                .then(|| flag("transform", "none"))
                .into_iter()
                .flatten(),
        );
    } else if learning.measure == Measure::BalancedError && learning.learner != "knn" {
        flags.push("--balanced".to_owned());
    }
    flags.extend(
        learning
            .k
            .into_iter()
            .flat_map(|k| matrix_flags(k, found.family)),
    );
    flags
}

fn scale_flag(standardized: bool) -> Vec<String> {
    flag("scale", if standardized { "standard" } else { "none" })
}

fn matrix_flags(k: usize, family: Family) -> Vec<String> {
    let mut flags = flag("k", k);
    if family != Family::default() {
        flags.extend(flag("family", family.name()));
    }
    match family {
        Family::VerySparse { one_in } => flags.extend(flag("one-in", one_in)),
        Family::SparseSign { nonzeros } if family != Family::SPARSE_SIGN => {
            flags.extend(flag("nonzeros", nonzeros))
        }
        _ => {}
    }
    flags
}

fn flag(name: &str, value: impl ToString) -> Vec<String> {
    match value.to_string() {
        value if value.starts_with('-') => vec![format!("--{name}={value}")],
        value => vec![format!("--{name}"), value],
    }
}

fn words(words: [&str; 2]) -> Vec<String> {
    words.map(String::from).into()
}

/// A path that cannot be taken for a flag.
fn as_operand(path: &str) -> String {
    match path.starts_with('-') && path != "-" {
        true => format!("./{path}"),
        false => path.to_owned(),
    }
}

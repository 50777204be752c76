//! What the flags say is to be learnt.

use anyhow::Result;
use clap::Args;
use rp_learners::Task;

use super::{Kind, parse};
use crate::failure::bad_usage;

#[derive(Debug, Args)]
pub(crate) struct TaskArgs {
    /// Whether the labels are classes or measurements [default: as the learner or the labels show]
    #[arg(long, value_parser = parse::one_of(&[("classify", Task::Classify), ("regress", Task::Regress)]))]
    task: Option<Task>,
}

/// The task, as far as the flags settle it.
#[derive(Clone, Copy)]
pub(crate) struct Asked {
    pub(crate) by_flag: Option<Task>,
    by_learner: Option<Task>,
}

impl Asked {
    pub(crate) fn task(self) -> Option<Task> {
        self.by_flag.or(self.by_learner)
    }
}

impl TaskArgs {
    pub(crate) fn with(&self, named: &[Kind]) -> Result<Asked> {
        let mut tasks = named.iter().filter_map(|&kind| Some((kind, kind.task()?)));
        let first = tasks.next();
        if tasks.any(|(_, task)| Some(task) != first.map(|first| first.1)) {
            bad_usage!("least-squares predicts values, so it cannot be set beside classifiers");
        }
        match (first, self.task) {
            (Some((kind, Task::Classify)), Some(Task::Regress)) => {
                bad_usage!("{kind} predicts classes, so it cannot go with --task regress")
            }
            (Some((kind, Task::Regress)), Some(Task::Classify)) => {
                bad_usage!("{kind} predicts values, so it cannot go with --task classify")
            }
            _ => Ok(Asked {
                by_flag: self.task,
                by_learner: first.map(|first| first.1),
            }),
        }
    }
}

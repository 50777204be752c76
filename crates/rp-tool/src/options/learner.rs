//! The choice of learners, and their settings.

use anyhow::Result;
use clap::Args;
use rp_core::Family;
use rp_learners::{
    Auto, AutoRegressor, AveragedLeastSquares, Classify, Combine, Covariance, Ensemble, Erm, Fld,
    Flip, Knn, LeastSquares, Loss, Members, Metric, Perceptron, Preprocessing, Regress, Svm, Task,
};

use super::{Asked, FamilyArgs, InputArgs, Kind, StepArgs, TaskArgs, parse, set};
use crate::failure::bad_usage;

const HEADING: &str = "Settings of the learners";

/// Every learner's settings. The command has its own `--learner`.
#[derive(Debug, Args)]
pub(crate) struct LearnerArgs {
    #[command(flatten)]
    task: TaskArgs,
    /// The projected dimension. ensemble and flip choose their own without it; the others project
    /// only with it
    #[arg(long, value_parser = parse::positive_count)]
    k: Option<usize>,
    #[command(flatten)]
    family: FamilyArgs,
    #[command(flatten)]
    pub(crate) steps: StepArgs,
    /// auto, ensemble, fld, svm: let a rare class count as much as a common one
    #[arg(long, help_heading = HEADING)]
    pub(crate) balanced: bool,
    /// ensemble, fld: put the boundary midway between the means, whatever the classes' sizes
    #[arg(long, help_heading = HEADING)]
    midpoint: bool,
    /// ensemble: a number, or `converged` (the default). least-squares: projections to average
    #[arg(long, value_name = "M", value_parser = members, help_heading = HEADING)]
    members: Option<Members>,
    /// ensemble: how the members decide [default: average]
    #[arg(long, value_name = "HOW", help_heading = HEADING)]
    #[arg(value_parser = parse::one_of(&[("average", Combine::Average), ("vote", Combine::Vote)]))]
    combine: Option<Combine>,
    /// fld: how to invert the covariance [default: auto, which is ridge unless there are ten rows a
    /// dimension]
    #[arg(long, value_name = "HOW", help_heading = HEADING)]
    #[arg(value_parser = parse::one_of(&[
        ("auto", Covariance::Auto),
        ("pseudo-inverse", Covariance::PseudoInverse),
        ("ridge", Covariance::TunedRidge),
        ("diagonal", Covariance::Diagonal),
    ]))]
    covariance: Option<Covariance>,
    /// fld, least-squares: a ridge in place of the tuned one; 0 for none
    #[arg(long, value_name = "R", value_parser = parse::non_negative, help_heading = HEADING)]
    ridge: Option<f64>,
    /// svm: the price of the loss; a smaller one regularises more [default: 1]
    #[arg(long, value_name = "C", value_parser = parse::positive, help_heading = HEADING)]
    cost: Option<f64>,
    /// svm: the loss [default: hinge]
    #[arg(long, help_heading = HEADING)]
    #[arg(value_parser = parse::one_of(&[
        ("hinge", Loss::Hinge),
        ("squared-hinge", Loss::SquaredHinge),
    ]))]
    loss: Option<Loss>,
    /// knn: the number of rows that vote [default: 1]
    #[arg(long, value_name = "N", value_parser = parse::positive_count, help_heading = HEADING)]
    neighbors: Option<usize>,
    /// knn: the distance [default: euclidean]
    #[arg(long, value_parser = parse::metric(), help_heading = HEADING)]
    metric: Option<Metric>,
}

fn members(text: &str) -> Result<Members, &'static str> {
    match text {
        "converged" => Ok(Members::Converged),
        count => parse::positive_count(count)
            .map(Members::Count)
            .map_err(|_| "it must be `converged` or a whole number, at least 1"),
    }
}

impl LearnerArgs {
    /// Checks what can be checked before the labels are read.
    pub(crate) fn check(&self, named: &[Kind]) -> Result<Asked> {
        let asked = self.task.with(named)?;
        self.steps.transforms()?;
        self.choose(named, asked.task())?;
        Ok(asked)
    }

    /// The learners to run, given those named. Every setting must belong to one of them.
    fn choose(&self, named: &[Kind], task: Option<Task>) -> Result<Vec<Kind>> {
        let mut kinds = Vec::new();
        for &kind in named {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        if kinds.is_empty() {
            // `--k` alone asks for an average over projections, of whichever suits the labels.
            kinds = self.k.map_or(vec![Kind::Auto], |_| {
                vec![Kind::Ensemble, Kind::LeastSquares]
            });
            kinds.retain(|kind| kind.task().zip(task).is_none_or(|(own, task)| own == task));
        }
        self.check_owners(&kinds)?;
        self.check_combinations(&kinds)?;
        Ok(kinds)
    }

    fn check_owners(&self, kinds: &[Kind]) -> Result<()> {
        use Kind::*;
        let with_family = [&[Ensemble], Kind::COMPRESSIBLE].concat();
        let with_k = [&with_family[..], &[Flip]].concat();
        let settings: [(_, _, &[Kind]); _] = [
            ("--k", self.k.is_some(), &with_k),
            ("--family", self.family.chosen()?.is_some(), &with_family),
            ("--balanced", self.balanced, &[Auto, Ensemble, Fld, Svm]),
            ("--midpoint", self.midpoint, &[Ensemble, Fld]),
            (
                "--members",
                self.members.is_some(),
                &[Ensemble, LeastSquares],
            ),
            ("--combine", self.combine.is_some(), &[Ensemble]),
            ("--covariance", self.covariance.is_some(), &[Fld]),
            ("--ridge", self.ridge.is_some(), &[Fld, LeastSquares]),
            ("--cost", self.cost.is_some(), &[Svm]),
            ("--loss", self.loss.is_some(), &[Svm]),
            ("--neighbors", self.neighbors.is_some(), &[Knn]),
            ("--metric", self.metric.is_some(), &[Knn]),
        ];
        let list = |kinds: &[Kind]| Vec::from_iter(kinds.iter().map(Kind::to_string)).join(", ");
        for (flag, is_given, owners) in settings {
            if is_given && !kinds.iter().any(|kind| owners.contains(kind)) {
                let (chosen, owners) = (list(kinds), list(owners));
                bad_usage!("{flag} is no setting of {chosen}; it belongs to --learner {owners}");
            }
        }
        Ok(())
    }

    fn check_combinations(&self, kinds: &[Kind]) -> Result<()> {
        if self.k.is_none() && !kinds.contains(&Kind::Ensemble) {
            if self.family.chosen()?.is_some() {
                bad_usage!("--family needs --k, without which nothing is projected");
            }
            if self.members.is_some() {
                bad_usage!("--members needs --k, the dimension of each projection");
            }
        }
        let converges = kinds.contains(&Kind::Ensemble) && self.can_converge()?;
        if self.members == Some(Members::Converged) && !converges {
            bad_usage!("only the averaged Gaussian ensemble converges; give --members a number");
        }
        if self.ridge.is_some()
            && !matches!(
                self.covariance,
                None | Some(Covariance::Auto | Covariance::TunedRidge)
            )
        {
            bad_usage!("--ridge belongs to --covariance ridge");
        }
        Ok(())
    }

    fn can_converge(&self) -> Result<bool> {
        Ok(self.family.get()? == Family::Gaussian && self.combine != Some(Combine::Vote))
    }

    /// The learners of classes, each with the steps before it.
    pub(crate) fn classifiers(
        &self,
        named: &[Kind],
        input: &InputArgs,
        seed: u64,
    ) -> Result<Vec<Box<dyn Classify>>> {
        let kinds = self.choose(named, Some(Task::Classify))?;
        kinds
            .into_iter()
            .map(|kind| self.classifier(kind, input, seed))
            .collect()
    }

    fn classifier(&self, kind: Kind, input: &InputArgs, seed: u64) -> Result<Box<dyn Classify>> {
        let learner: Box<dyn Classify> = match kind {
            Kind::Auto => Box::new(Auto::new().balanced(self.balanced).seed(seed)),
            Kind::Ensemble => Box::new(self.ensemble(seed)?),
            Kind::Fld => {
                let covariance = match self.ridge {
                    Some(0.0) => Some(Covariance::PseudoInverse),
                    ridge => ridge.map(Covariance::Ridge).or(self.covariance),
                };
                let fld = Fld::new().balanced(self.balanced).midpoint(self.midpoint);
                Box::new(set(fld.seed(seed), covariance, Fld::covariance))
            }
            Kind::Svm => {
                let svm = set(Svm::new().balanced(self.balanced), self.cost, Svm::cost);
                Box::new(set(svm, self.loss, Svm::loss))
            }
            Kind::Perceptron => Box::new(Perceptron::new().seed(seed)),
            Kind::Erm => Box::new(Erm::new().seed(seed)),
            Kind::Flip => Box::new(set(Flip::new().seed(seed), self.k, Flip::k)),
            Kind::Knn => {
                let knn = set(Knn::new(), self.neighbors, Knn::neighbors);
                Box::new(set(knn, self.metric, Knn::metric))
            }
            Kind::LeastSquares => bad_usage!("least-squares predicts values, not classes"),
        };
        let k = self.k.filter(|_| Kind::COMPRESSIBLE.contains(&kind));
        Ok(Box::new(self.steps(kind, input, k, seed)?.before(learner)))
    }

    /// The learners of values, each with the steps before it.
    pub(crate) fn regressors(
        &self,
        named: &[Kind],
        input: &InputArgs,
        seed: u64,
    ) -> Result<Vec<Box<dyn Regress>>> {
        if self.balanced {
            bad_usage!("--balanced weighs classes, but the labels are measurements");
        }
        let plain = set(LeastSquares::new(), self.ridge, LeastSquares::ridge);
        let members = match self.members {
            Some(Members::Count(count)) => Some(count),
            _ => None,
        };
        let regressor = |kind| -> Result<Box<dyn Regress>> {
            let steps = |k| self.steps(kind, input, k, seed);
            Ok(match (kind, self.k) {
                (Kind::Auto, k) => Box::new(steps(k)?.before(AutoRegressor::new())),
                (_, Some(k)) if members.is_some() || named.is_empty() => {
                    let averaged = plain
                        .clone()
                        .averaged(k)
                        .family(self.family.get()?)
                        .seed(seed);
                    Box::new(steps(None)?.before(set(
                        averaged,
                        members,
                        AveragedLeastSquares::members,
                    )))
                }
                (_, k) => Box::new(steps(k)?.before(plain.clone())),
            })
        };
        self.choose(named, Some(Task::Regress))?
            .into_iter()
            .map(regressor)
            .collect()
    }

    fn ensemble(&self, seed: u64) -> Result<Ensemble> {
        let ensemble = set(Ensemble::new(), self.members, Ensemble::members);
        let ensemble = ensemble
            .balanced(self.balanced)
            .midpoint(self.midpoint)
            .family(self.family.get()?)
            .seed(seed);
        Ok(set(
            set(ensemble, self.k, Ensemble::k),
            self.combine,
            Ensemble::combine,
        ))
    }

    fn steps(
        &self,
        kind: Kind,
        input: &InputArgs,
        k: Option<usize>,
        seed: u64,
    ) -> Result<Preprocessing> {
        let steps = match kind {
            Kind::Auto => self.steps.as_given(input)?,
            _ => self.steps.before_named_learner(input)?,
        };
        Ok(set(
            steps.family(self.family.get()?).seed(seed),
            k,
            Preprocessing::project,
        ))
    }
}

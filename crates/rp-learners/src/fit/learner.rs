//! The traits that turn settings into models.

use std::fmt::Debug;
use std::hash::Hash;

use rp_core::AnySamples;

use super::preprocessed::{Compressive, Preprocessed};
use super::run::{Run, Watcher};
use super::train::Train;
use crate::data::{Classes, Data};
use crate::groups::Strata;
use crate::model::{Rule, Statistics};
use crate::{Classifier, Error, Groups, Model, Note, Preprocessing, Progress, Regressor};

/// Keeps other crates from implementing [`Learner`], so that it can gain methods.
pub(crate) trait Sealed {}

/// Settings from which a model can be fitted. They are checked by `fit`. This trait is sealed.
#[expect(private_bounds, reason = "the private supertrait seals this one")]
pub trait Learner: Sealed + Debug + Send + Sync {
    /// The name used on the command line and in model files.
    fn name(&self) -> &'static str;

    /// First gives each feature mean 0 and variance 1 over the training rows. It is short for
    /// `Preprocessing::new().standardize(true).before(self)`.
    #[must_use]
    fn standardized(self) -> Preprocessed<Self>
    where
        Self: Sized,
    {
        Preprocessing::new().standardize(true).before(self)
    }

    /// First projects the rows to `k` dimensions. It is short for
    /// `Preprocessing::new().project(k).before(self)`.
    ///
    /// The step added last runs first: `svm.compressive(50).standardized()` standardises, projects
    /// and then trains.
    #[must_use]
    fn compressive(self, k: usize) -> Compressive<Self>
    where
        Self: Sized,
    {
        Compressive(Preprocessing::new().project(k).before(self))
    }
}

/// A learner of classes. This trait is sealed.
///
/// `Box<dyn Classify>` and references implement it too, for learners chosen at run time.
#[expect(private_bounds, reason = "the private supertrait seals this one")]
pub trait Classify: Learner + Train<Classes> {
    /// Learns to predict `labels`, one for each row of `x`.
    ///
    /// # Errors
    /// If `x` is empty or not finite, the labels do not match its rows or are all alike, or a
    /// setting is out of range.
    fn fit<'a, L: Clone + Eq + Hash>(
        &self,
        x: impl Into<AnySamples<'a>>,
        labels: &[L],
    ) -> Result<Classifier<L>, Error>
    where
        Self: Sized,
    {
        self.fit_with_progress(x, labels, |_| ())
    }

    /// As [`fit`](Self::fit), calling `progress` now and then, from any thread.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    fn fit_with_progress<'a, L: Clone + Eq + Hash>(
        &self,
        x: impl Into<AnySamples<'a>>,
        labels: &[L],
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Classifier<L>, Error>
    where
        Self: Sized,
    {
        fit_classifier(self, x.into(), labels, None, &progress)
    }

    /// As [`fit_with_progress`](Self::fit_with_progress), with each group kept on one side of any
    /// split that tunes the learner. Without groups, near-copies are kept together.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or if the groups do not match the rows.
    fn fit_grouped<'a, L: Clone + Eq + Hash>(
        &self,
        x: impl Into<AnySamples<'a>>,
        labels: &[L],
        groups: &Groups,
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Classifier<L>, Error>
    where
        Self: Sized,
    {
        fit_classifier(self, x.into(), labels, Some(groups), &progress)
    }
}

/// A learner of real values. This trait is sealed.
///
/// `Box<dyn Regress>` and references implement it too, for learners chosen at run time.
#[expect(private_bounds, reason = "the private supertrait seals this one")]
pub trait Regress: Learner + Train<[f64]> {
    /// Learns to predict `targets`, one for each row of `x`.
    ///
    /// # Errors
    /// If `x` is empty, it or a target is not finite, the targets do not match its rows, or a
    /// setting is out of range.
    fn fit<'a>(&self, x: impl Into<AnySamples<'a>>, targets: &[f64]) -> Result<Regressor, Error>
    where
        Self: Sized,
    {
        self.fit_with_progress(x, targets, |_| ())
    }

    /// As [`fit`](Self::fit), calling `progress` now and then, from any thread.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    fn fit_with_progress<'a>(
        &self,
        x: impl Into<AnySamples<'a>>,
        targets: &[f64],
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Regressor, Error>
    where
        Self: Sized,
    {
        let x = with_targets(x.into(), targets, self.fills_gaps())?;
        fit_model(self, self.name(), (&x, targets), None, &progress).map(Regressor::new)
    }

    /// As [`Classify::fit_grouped`].
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or if the groups do not match the rows.
    fn fit_grouped<'a>(
        &self,
        x: impl Into<AnySamples<'a>>,
        targets: &[f64],
        groups: &Groups,
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Regressor, Error>
    where
        Self: Sized,
    {
        let x = with_targets(x.into(), targets, self.fills_gaps())?;
        fit_model(self, self.name(), (&x, targets), Some(groups), &progress).map(Regressor::new)
    }
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        impl<L: ?Sized> Sealed for $pointer {}

        impl<L: Learner + ?Sized> Learner for $pointer {
            fn name(&self) -> &'static str {
                L::name(self)
            }
        }

        impl<L: Classify + ?Sized> Classify for $pointer {}
        impl<L: Regress + ?Sized> Regress for $pointer {}
    )*};
}

forward!(Box<L>, &L);

impl Preprocessing {
    /// A learner that fits these steps on its training rows, and keeps them in its model.
    pub fn before<L: Learner>(self, learner: L) -> Preprocessed<L> {
        Preprocessed {
            steps: self,
            learner,
        }
    }
}

impl<L> Sealed for Preprocessed<L> {}

impl<L: Learner> Learner for Preprocessed<L> {
    fn name(&self) -> &'static str {
        self.learner.name()
    }
}

impl<L: Classify> Classify for Preprocessed<L> {}
impl<L: Regress> Regress for Preprocessed<L> {}

impl<L> Sealed for Compressive<L> {}

impl<L: Learner> Learner for Compressive<L> {
    fn name(&self) -> &'static str {
        self.0.name()
    }
}

impl<L: Classify> Classify for Compressive<L> {}
impl<L: Regress> Regress for Compressive<L> {}

/// Checks a classification problem.
pub(crate) fn labelled<'a>(
    x: AnySamples<'a>,
    classes: &Classes,
    allow_gaps: bool,
) -> Result<Data<'a>, Error> {
    let x = Data::checked(x, allow_gaps)?;
    Error::check_label_count(x.rows(), classes.ids().len())?;
    classes.check_several()?;
    Ok(x)
}

/// Checks a regression problem.
pub(crate) fn with_targets<'a>(
    x: AnySamples<'a>,
    targets: &[f64],
    allow_gaps: bool,
) -> Result<Data<'a>, Error> {
    let x = Data::checked(x, allow_gaps)?;
    Error::check_label_count(x.rows(), targets.len())?;
    match targets.iter().position(|target| !target.is_finite()) {
        Some(row) => Err(Error::TargetNotFinite {
            row,
            value: targets[row],
        }),
        None => Ok(x),
    }
}

fn fit_classifier<L: Clone + Eq + Hash>(
    learner: &impl Classify,
    x: AnySamples<'_>,
    labels: &[L],
    groups: Option<&Groups>,
    watcher: Watcher<'_>,
) -> Result<Classifier<L>, Error> {
    let (classes, names) = Classes::number(labels);
    let x = labelled(x, &classes, learner.fills_gaps())?;
    Ok(Classifier::new(
        fit_model(learner, learner.name(), (&x, &classes), groups, watcher)?,
        names,
    ))
}

fn fit_model<Y: Strata + ?Sized>(
    learner: &dyn Train<Y>,
    name: &str,
    (x, y): (&Data<'_>, &Y),
    groups: Option<&Groups>,
    watcher: Watcher<'_>,
) -> Result<Model, Error> {
    groups
        .iter()
        .try_for_each(|groups| groups.check_rows(x.rows()))?;
    let find_groups = || {
        groups
            .cloned()
            .map_or_else(|| Groups::of_near_copies(x, y), Ok)
    };
    let mut run = Run::new(watcher).grouped_by(&find_groups);
    run.report.learner = name.to_owned();
    run.report.rows = x.rows();
    let (rule, statistics) = match learner.ignores_empty_columns() {
        true => fit_bare(learner, x, y, &mut run)?,
        false => {
            let rule = learner.train(x, y, &mut run)?;
            let statistics = Statistics::of(&rule, x)?;
            (rule, statistics)
        }
    };
    run.report.groups = groups
        .or(run.used_groups())
        .and_then(Groups::count_if_grouped);
    if let Some(found) = run.used_groups().filter(|groups| !groups.is_given()) {
        let choice = format!(
            "near-copies were kept together in tuning, as {} groups",
            found.count()
        );
        run.note(Note::Chose { choice });
    }
    let model = Model {
        rule,
        statistics,
        calibration: run.calibration,
        report: run.report,
    };
    model.with_influential(x)
}

/// As [`fit_rule`](super::fit_rule). With no steps to wait for, the features are measured meanwhile.
fn fit_bare<Y: ?Sized>(
    learner: &dyn Train<Y>,
    x: &Data<'_>,
    y: &Y,
    run: &mut Run<'_>,
) -> Result<(Rule, Statistics), Error> {
    let (narrow, occupied) = x.narrowed()?;
    let (narrow, mut statistics) = (narrow.without_origin(), Ok(Statistics::default()));
    let rule = rayon::in_place_scope(|scope| {
        scope.spawn(|_| statistics = Statistics::of_narrowed(&narrow, occupied.clone()));
        learner.train(&narrow, y, run)
    })?;
    Ok((Rule { occupied, ..rule }, statistics?))
}

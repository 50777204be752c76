//! Whether numbers are classes or measurements.

/// Up to this many different numbers may always be classes.
const FEW: usize = 10;

/// What is to be learnt from the labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Task {
    /// They name classes.
    Classify,
    /// They are measurements.
    Regress,
}

impl Task {
    /// What labels that are all numbers call for, or `None` if that cannot be told.
    ///
    /// Whole numbers are classes if there are at most ten values, or an unbroken run from 0 or 1 in
    /// which every value recurs. They are never taken for measurements. Fractions are measurements,
    /// unless at most ten values recur.
    ///
    /// ```
    /// use rp_learners::Task;
    ///
    /// let ages = Vec::from_iter((20..60).map(f64::from));
    /// assert_eq!(Task::of(&ages), None);
    /// assert_eq!(Task::of(&[87.2, 85.3, 88.4]), Some(Task::Regress));
    /// assert_eq!(Task::of(&[-1.0, 1.0, 1.0]), Some(Task::Classify));
    /// ```
    pub fn of(labels: &[f64]) -> Option<Self> {
        let mut sorted = labels.to_vec();
        sorted.sort_by(f64::total_cmp);
        let values = Vec::from_iter(sorted.chunk_by(|a, b| a == b));
        if labels.iter().any(|label| label.fract() != 0.0) {
            let seldom_recur = 2 * values.len() > labels.len() && values.len() > 2;
            return Some(if seldom_recur || values.len() > FEW {
                Self::Regress
            } else {
                Self::Classify
            });
        }
        let is_run_from = |first: f64| {
            (values.iter().enumerate())
                .all(|(at, equal)| equal[0] == first + at as f64 && equal.len() > 1)
        };
        (values.len() <= FEW || is_run_from(0.0) || is_run_from(1.0)).then_some(Self::Classify)
    }
}

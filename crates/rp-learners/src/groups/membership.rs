//! The group of each row.

use std::hash::Hash;

use rp_core::AnySamples;

use super::distances::Comparable;
use super::{near_copies, order};
use crate::Error;
use crate::data::{Classes, Data};

/// Which rows come from one patient, speaker or batch, and so must stay on one side of any split.
///
/// A model that has seen one of a patient's samples recognises the others, so splitting by rows
/// makes its error look too small. Name the groups with [`new`](Self::new) if you know them.
/// Wherever none are given, the library looks for near-copies, as [`infer`](Self::infer) does.
///
/// ```
/// use rp_learners::{Evaluate, Groups, Knn, Matrix};
///
/// // Twenty patients with four samples each, and labels that the values say nothing about.
/// let patients = Vec::from_iter((0..80).map(|row| row / 4));
/// let y = Vec::from_iter(patients.iter().map(|patient| patient % 2));
/// let wave = |at: usize| (at.pow(2) as f64).sin();
/// let x = Matrix::from_fn(80, 50, |i, j| wave(50 * patients[i] + j) + 0.2 * wave(1000 + 50 * i + j))?;
/// assert_eq!(Groups::infer(&x, &y)?.ids(), patients);
///
/// let by_patient = Evaluate::new().groups(Groups::new(&patients));
/// let comparison = by_patient.classifiers(&[Knn::new()], &x, &y, |_| ())?;
/// assert!(comparison.results[0].interval[1] > 0.5);
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    ids: Vec<usize>,
    count: usize,
    source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Given,
    NearCopies,
    /// Each row stands alone, but the order of the rows shows dependence.
    Ordered,
    Independent,
}

/// Labels, as far as they bear on groups and splits.
pub(crate) trait Strata: Sync {
    fn classes(&self) -> Option<&Classes>;

    /// Whether the rows were put in the order of their labels' values.
    fn is_sorted(&self) -> bool;
}

impl Strata for Classes {
    fn classes(&self) -> Option<&Classes> {
        Some(self)
    }

    fn is_sorted(&self) -> bool {
        false
    }
}

impl Strata for [f64] {
    fn classes(&self) -> Option<&Classes> {
        None
    }

    fn is_sorted(&self) -> bool {
        order::is_sorted(self)
    }
}

impl Groups {
    /// From the name of each row's group. The groups are taken to be independent of each other.
    pub fn new<G: Eq + Hash>(names: &[G]) -> Self {
        Self::numbered(&Vec::from_iter(names), Source::Given)
    }

    /// Groups clear near-copies, leaves every other row alone, and looks for other signs of
    /// [`dependence`](Self::dependence). No sign can prove independence.
    ///
    /// Near-copies show as a gap in the distances between neighbours, which leaves groups that are
    /// each a small part of their class. Ties in discrete or few-featured data do not count. The time
    /// is linear in the size of `x`, which may have gaps.
    ///
    /// Distances are between standardised rows, after `tf-idf` or `log-cpm` if the values look like
    /// counts. The gap is sought among 512 rows, and only a very tight group has over 64. The other sign is that a
    /// row's nearest neighbour in its class is next to it too often for chance, at a level of 10⁻⁴.
    ///
    /// # Errors
    /// If `x` is empty or holds an infinity, or the labels do not match its rows.
    pub fn infer<'a, L: Eq + Hash>(
        x: impl Into<AnySamples<'a>>,
        labels: &[L],
    ) -> Result<Self, Error> {
        let x = Data::checked(x.into(), true)?;
        Error::check_label_count(x.rows(), labels.len())?;
        Self::inferred(&x, &Classes::number(&Vec::from_iter(labels)).0)
    }

    /// The same for real targets.
    ///
    /// # Errors
    /// As [`infer`](Self::infer).
    pub fn infer_with_targets<'a>(
        x: impl Into<AnySamples<'a>>,
        targets: &[f64],
    ) -> Result<Self, Error> {
        let x = Data::checked(x.into(), true)?;
        Error::check_label_count(x.rows(), targets.len())?;
        Self::inferred(&x, targets)
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Each row's group, numbered by first appearance.
    pub fn ids(&self) -> &[usize] {
        &self.ids
    }

    /// What shows that the rows are not independent, if the groups were inferred and anything does.
    pub fn dependence(&self) -> Option<&'static str> {
        match self.source {
            Source::NearCopies => Some("some rows are near-copies of each other"),
            Source::Ordered => {
                Some("neighbouring rows are more alike than independent rows would be")
            }
            Source::Given | Source::Independent => None,
        }
    }

    /// The groups of some rows, such as one side of a [`Split`](crate::Split). They keep any
    /// [`dependence`](Self::dependence) of the whole.
    ///
    /// # Errors
    /// If there is no such row.
    pub fn select(&self, rows: &[usize]) -> Result<Self, Error> {
        let last = rows
            .iter()
            .copied()
            .max()
            .map_or(0, |row| row.saturating_add(1));
        Error::check_size(
            "the number of rows with a group",
            self.ids.len(),
            last,
            usize::MAX,
        )?;
        Ok(self.pick(rows))
    }

    /// The [`count`](Self::count), if the groups were given or any row shares one.
    #[doc(hidden)]
    pub fn count_if_grouped(&self) -> Option<usize> {
        (self.is_given() || self.joins_rows()).then_some(self.count)
    }

    pub(crate) fn inferred(x: &Data<'_>, y: &(impl Strata + ?Sized)) -> Result<Self, Error> {
        let Some(rows) = Comparable::new(x)? else {
            return Ok(Self::apart(x.rows()));
        };
        let mut groups = Self::linked(&rows, y)?;
        if !groups.joins_rows() && !y.is_sorted() && order::shows_dependence(&rows, y.classes())? {
            groups.source = Source::Ordered;
        }
        Ok(groups)
    }

    /// As [`Self::inferred`], for tuning, which has no use for other signs.
    pub(crate) fn of_near_copies(x: &Data<'_>, y: &(impl Strata + ?Sized)) -> Result<Self, Error> {
        Comparable::new(x)?.map_or_else(|| Ok(Self::apart(x.rows())), |rows| Self::linked(&rows, y))
    }

    /// `given`, if they suit the rows, and otherwise what can be inferred.
    pub(crate) fn given_or_inferred(
        given: Option<&Self>,
        x: &Data<'_>,
        y: &(impl Strata + ?Sized),
    ) -> Result<Self, Error> {
        match given {
            Some(groups) => groups.check_rows(x.rows()).map(|()| groups.clone()),
            None => Self::inferred(x, y),
        }
    }

    /// A group for each row.
    pub(crate) fn apart(rows: usize) -> Self {
        Self {
            ids: Vec::from_iter(0..rows),
            count: rows,
            source: Source::Independent,
        }
    }

    pub(crate) fn pick(&self, rows: &[usize]) -> Self {
        Self::numbered(
            &Vec::from_iter(rows.iter().map(|&row| self.ids[row])),
            self.source,
        )
    }

    pub(crate) fn is_given(&self) -> bool {
        self.source == Source::Given
    }

    /// Whether any group has more than one row.
    pub(crate) fn joins_rows(&self) -> bool {
        self.count < self.ids.len()
    }

    /// The rows of each group.
    pub(crate) fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.count];
        (self.ids.iter().enumerate()).for_each(|(row, &id)| members[id].push(row));
        members
    }

    /// Each group's mean of some values, which come with their rows. A group with none is left out.
    pub(crate) fn means(&self, values: impl IntoIterator<Item = (usize, f64)>) -> Vec<f64> {
        let mut totals = vec![(0.0, 0.0); self.count];
        for (row, value) in values {
            let (sum, count) = &mut totals[self.ids[row]];
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
        let seen = totals.into_iter().filter(|total| total.1 > 0.0);
        seen.map(|(sum, count)| sum / count).collect()
    }

    pub(crate) fn check_rows(&self, rows: usize) -> Result<(), Error> {
        match self.ids.len() {
            given if given == rows => Ok(()),
            given => Err(Error::unsupported(format!(
                "groups are given for {given} rows, but there are {rows}"
            ))),
        }
    }

    fn linked(rows: &Comparable<'_>, y: &(impl Strata + ?Sized)) -> Result<Self, Error> {
        Ok(match near_copies::find(rows, y.classes())? {
            Some(leaders) => Self::numbered(&leaders, Source::NearCopies),
            None => Self::apart(rows.len()),
        })
    }

    fn numbered<G: Clone + Eq + Hash>(names: &[G], source: Source) -> Self {
        let numbers = Classes::number(names).0;
        Self {
            ids: numbers.ids().to_vec(),
            count: numbers.count(),
            source,
        }
    }
}

//! Classification by a vote among the nearest training rows.

use rp_core::{AnySamples, Matrix, Projection};

use super::{BATCH_VALUES, Metric, NeighborIndex, NeighborSearch};
use crate::classes::{Classes, outputs};
use crate::compressive::project_then_train;
use crate::data::{Data, ranges};
use crate::learner::{Sealed, Train};
use crate::linalg::Rows;
use crate::model::Rule;
use crate::report::Run;
use crate::{Classify, Compressive, Error, Learner};

/// What the winner of a tied vote gets on top of its share.
const TIE_BREAK: f64 = 1e-12;

/// The k-nearest-neighbour classifier.
///
/// A class's score is its share of the votes, and the one score of two classes is the difference
/// of their shares. A tied vote goes to the class with the nearer neighbour, whose score is raised
/// by 10⁻¹². The model keeps the training rows, or only their projections if it is
/// [compressive](Learner::compressive).
///
/// ```
/// use rp_learners::{Classify, DenseView, Knn};
///
/// let x = DenseView::row_major(&[0.0, 10.0], 2, 1)?;
/// let model = Knn::new().neighbors(2).fit(x, &["left", "right"])?;
/// assert_eq!(model.predict(DenseView::row_major(&[4.0, 6.0], 2, 1)?)?, ["left", "right"]);
/// # Ok::<(), rp_learners::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Knn {
    neighbors: usize,
    search: NeighborSearch,
}

impl Default for Knn {
    fn default() -> Self {
        Self::new()
    }
}

impl Knn {
    /// The single nearest neighbour, by exact Euclidean search.
    pub fn new() -> Self {
        Self {
            neighbors: 1,
            search: NeighborSearch::new(),
        }
    }

    /// The number of rows that vote; 1 by default.
    #[must_use]
    pub fn neighbors(self, neighbors: usize) -> Self {
        Self { neighbors, ..self }
    }

    /// The distance; Euclidean by default.
    #[must_use]
    pub fn metric(self, metric: Metric) -> Self {
        Self {
            search: self.search.metric(metric),
            ..self
        }
    }

    fn vote(&self, x: &Data<'_>, y: &Classes) -> Result<Rule, Error> {
        let search = self.search;
        let uncentered = x.is_sparse() && x.is_shifted();
        if uncentered && search.metric == Metric::Cosine {
            return Err(Error::unsupported(
                "cosine neighbours of standardised sparse rows would make them dense; \
                 project them first, or do not standardise",
            ));
        }
        let x = if uncentered { x.unshifted() } else { x.clone() };
        let ballot = Ballot {
            ids: y.ids().to_vec(),
            classes: y.count(),
            neighbors: self.neighbors,
            uncentered,
        };
        let vote = with_samples(&x, |rows| Electorate::new(rows, search, ballot))?;
        Ok(Rule::Neighbors(Box::new(vote)))
    }
}

impl Sealed for Knn {}

impl Compressive<Knn> {
    /// Takes this many candidates from the projection, and lets the truly nearest of them vote. The
    /// model then keeps the training rows themselves.
    ///
    /// ```
    /// use rp_learners::{Family, Knn, Learner};
    ///
    /// let knn = Knn::new().neighbors(5).compressive(64).family(Family::Srht).rerank(50);
    /// ```
    #[must_use]
    pub fn rerank(mut self, candidates: usize) -> Self {
        self.learner.search = self.learner.search.rerank(candidates);
        self
    }
}

impl Learner for Knn {
    fn name(&self) -> &'static str {
        "knn"
    }
}

impl Classify for Knn {}

impl Train<Classes> for Knn {
    fn train(&self, x: &Data<'_>, y: &Classes, run: &mut Run<'_>) -> Result<Rule, Error> {
        run.setting("neighbors", self.neighbors);
        run.setting("metric", self.search.metric);
        if let Some(candidates) = self.search.rerank {
            run.setting("rerank", candidates);
        }
        self.vote(x, y)
    }

    fn train_compressive(
        &self,
        x: &Data<'_>,
        projection: Projection,
        y: &Classes,
        run: &mut Run<'_>,
    ) -> Result<Rule, Error> {
        if self.search.rerank.is_none() {
            return project_then_train(self, x, projection, y, run);
        }
        // Re-ranking needs the rows themselves, so the search does the projecting.
        let search = (self.search.compressive(projection.k()))
            .family(projection.family())
            .seed(projection.seed());
        Self { search, ..*self }.train(x, y, run)
    }
}

/// Who votes, and for what.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ballot {
    /// The class of each training row.
    pub(crate) ids: Vec<usize>,
    pub(crate) classes: usize,
    pub(crate) neighbors: usize,
    /// Centring is left out, to keep the rows sparse. It changes no Euclidean distance.
    pub(crate) uncentered: bool,
}

/// A fitted nearest-neighbour rule.
#[derive(Clone, Debug)]
pub(crate) struct Electorate {
    pub(crate) index: NeighborIndex<'static>,
    search: NeighborSearch,
    pub(crate) ballot: Ballot,
}

impl Electorate {
    pub(crate) fn new(
        rows: AnySamples<'_>,
        search: NeighborSearch,
        ballot: Ballot,
    ) -> Result<Self, Error> {
        Error::check_label_count(rows.rows(), ballot.ids.len())?;
        Error::check_size("the number of neighbours", ballot.neighbors, 1, rows.rows())?;
        Ok(Self {
            index: search.index(rows)?.into_owned()?,
            search,
            ballot,
        })
    }

    pub(crate) fn features(&self) -> usize {
        self.index.features()
    }

    pub(crate) fn scores(&self, x: &Data<'_>) -> Result<Matrix<f64>, Error> {
        let x = if self.ballot.uncentered {
            x.unshifted()
        } else {
            x.clone()
        };
        let mut scores = Matrix::zeros(x.rows(), outputs(self.ballot.classes))?;
        let copied_width = if x.untouched().is_some() || stays_sparse(&x) {
            1
        } else {
            x.cols()
        };
        for rows in ranges(
            x.rows(),
            (BATCH_VALUES / copied_width.max(self.ballot.neighbors)).max(1),
        ) {
            let batch = if rows.len() == x.rows() {
                x.clone()
            } else {
                x.select(&Vec::from_iter(rows.clone()))
            };
            let found = with_samples(&batch, |queries| {
                self.index.search(queries, self.ballot.neighbors)
            })?;
            for (row, (voters, _)) in rows.zip(found.iter()) {
                self.ballot.count(voters, scores.at_mut(row));
            }
        }
        Ok(scores)
    }
}

impl PartialEq for Electorate {
    fn eq(&self, other: &Self) -> bool {
        let contents = |vote: &Self| {
            let rows = Data::new(vote.index.kept_rows()).ok()?;
            let sparse = rows.to_sparse().ok()?.map(|sparse| sparse.stored);
            Some((sparse.is_none().then(|| rows.to_dense().ok()), sparse))
        };
        self.search == other.search
            && self.ballot == other.ballot
            && contents(self) == contents(other)
    }
}

impl Ballot {
    /// `voters` come nearest first.
    fn count(&self, voters: &[usize], scores: &mut [f64]) {
        let mut votes = vec![0_usize; self.classes];
        voters.iter().for_each(|&row| votes[self.ids[row]] += 1);
        let most = votes.iter().copied().max().unwrap_or(0);
        let tied = votes.iter().filter(|&&count| count == most).count() > 1;
        let winner = voters
            .iter()
            .map(|&row| self.ids[row])
            .find(|&class| tied && votes[class] == most);
        let share = |class: usize| {
            votes[class] as f64 / voters.len() as f64
                + if winner == Some(class) {
                    TIE_BREAK
                } else {
                    0.0
                }
        };
        match scores {
            [score] => *score = share(1) - share(0),
            _ => scores
                .iter_mut()
                .enumerate()
                .for_each(|(class, score)| *score = share(class)),
        }
    }
}

fn stays_sparse(x: &Data<'_>) -> bool {
    x.is_sparse() && !x.is_shifted()
}

/// Lends `x` as plain samples, copied only if something has been done to them.
fn with_samples<R>(
    x: &Data<'_>,
    work: impl FnOnce(AnySamples<'_>) -> Result<R, Error>,
) -> Result<R, Error> {
    if let Some(samples) = x.untouched() {
        return work(samples);
    }
    match if stays_sparse(x) {
        x.to_sparse()?
    } else {
        None
    } {
        Some(sparse) => work(sparse.stored.view()?.into()),
        None => work((&x.to_dense()?).into()),
    }
}

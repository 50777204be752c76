//! What one model's scores on held-out rows say about it.

use std::f64::consts::FRAC_1_SQRT_2;

use rp_core::Matrix;
use special::Error as _;

use crate::Error;
use crate::data::decide;
use crate::fit::Run;
use crate::numeric::Rows;
use crate::numeric::vector::{add_scaled, scale};

/// The blur of [`HeldOut::loss`], in pooled within-class standard deviations of the margin.
const BLUR: f64 = 0.5;
/// A class's variance is drawn towards the pooled one as if by this many more rows.
const POOLED_ROWS: f64 = 10.0;
/// Two classes are taken to be at least this many deviations apart, which bounds a threshold.
const LEAST_GAP: f64 = 0.3;

/// A score for each class, for each of some held-out rows. There may be no rows.
#[derive(Clone, Debug)]
pub(crate) struct HeldOut {
    scores: Matrix<f64>,
    ids: Vec<usize>,
    /// The number of rows of each class.
    sizes: Vec<f64>,
    balanced: bool,
}

/// The lead of one class's score over another's, among the rows of the first.
#[derive(Clone, Copy)]
struct Lead {
    rows: f64,
    mean: f64,
    squares: f64,
}

impl HeldOut {
    pub(super) fn new(scores: Matrix<f64>, ids: Vec<usize>, balanced: bool) -> Self {
        let mut sizes = vec![0.0; scores.cols()];
        ids.iter().for_each(|&id| sizes[id] += 1.0);
        Self {
            scores,
            ids,
            sizes,
            balanced,
        }
    }

    /// The scores of a weighted sum of models, of which there is at least one.
    pub(crate) fn blend(models: &[Self], weights: &[f64]) -> Self {
        let mut blend = models[0].clone();
        let sum = blend.scores.as_mut_slice();
        scale(sum, weights[0]);
        for (model, &weight) in models.iter().zip(weights).skip(1) {
            add_scaled(sum, weight, model.scores.as_slice());
        }
        blend
    }

    /// The number of mistakes, each weighted if classes count equally.
    pub(crate) fn mistakes(&self) -> f64 {
        let rows = self.scores.each_row().zip(&self.ids);
        let wrong = rows.filter(|&(scores, &id)| decide(scores) != id);
        wrong.fold(0.0, |sum, (_, &id)| sum + self.weight(id))
    }

    /// The mistakes to be expected if the margins were blurred by normal noise.
    ///
    /// On a few dozen rows a plain count is too coarse: most models tie.
    pub(crate) fn loss(&self) -> f64 {
        let mut means = vec![0.0; self.sizes.len()];
        for (id, margin) in self.margins() {
            means[id] += margin / self.sizes[id];
        }
        let square = |(id, margin): (usize, f64)| (margin - means[id]).powi(2);
        let variance = self.margins().map(square).sum::<f64>() / self.ids.len() as f64;
        let blur = (BLUR * variance.sqrt()).max(f64::MIN_POSITIVE);
        let tail = |margin: f64| 0.5 * (margin / blur * FRAC_1_SQRT_2).compl_error();
        self.margins()
            .map(|(id, margin)| self.weight(id) * tail(margin))
            .sum()
    }

    /// Whether this model errs less than `other`, with the loss to break a tie.
    ///
    /// On many rows the count is fine enough, and the loss would mislead: a long tail of margins
    /// widens its blur until it hides a sharp boundary.
    pub(crate) fn beats(&self, other: &Self) -> bool {
        (self.mistakes(), self.loss()) < (other.mistakes(), other.loss())
    }

    /// Moves each class's score to where these rows put its thresholds, and returns what to add to
    /// the model's own scores to do the same.
    ///
    /// In high dimensions a small class's mean is the noisier, which pushes new rows away from it.
    /// Each pair of classes gets its own threshold, and the offsets fit those by least squares.
    pub(crate) fn calibrate(&mut self) -> Result<Vec<f64>, Error> {
        let classes = self.sizes.len();
        let (mut means, mut squares) = (self.class_matrix()?, self.class_matrix()?);
        for (id, other, lead) in self.leads() {
            means.at_mut(id)[other] += lead / self.sizes[id];
        }
        for (id, other, lead) in self.leads() {
            squares.at_mut(id)[other] += (lead - means.at(id)[other]).powi(2);
        }
        let lead = |a: usize, b: usize| Lead {
            rows: self.sizes[a],
            mean: means.at(a)[b],
            squares: squares.at(a)[b],
        };
        let offset = |a| {
            let pairs = (0..classes).map(|b| self.pair_offset(lead(a, b), lead(b, a)));
            pairs.sum::<f64>() / classes as f64
        };
        let offsets: Vec<f64> = (0..classes).map(offset).collect();
        self.scores.add_to_rows(1.0, &offsets);
        Ok(match offsets[..] {
            [first, second] => vec![second - first],
            _ => offsets,
        })
    }

    pub(crate) fn report(&self, run: &mut Run<'_>) {
        let total: f64 = self.ids.iter().map(|&id| self.weight(id)).sum();
        let name = match self.balanced {
            true => "out-of-fold balanced error",
            false => "out-of-fold error",
        };
        if total > 0.0 {
            run.setting(name, format_args!("{:.4}", self.mistakes() / total));
        }
    }

    /// What to add to the first class's lead, taking both leads to be normal.
    ///
    /// The threshold is as many deviations from one mean as from the other, and then moves by
    /// Bayes's rule towards the rarer class unless classes count equally.
    fn pair_offset(&self, own: Lead, other: Lead) -> f64 {
        let pooled = (own.squares + other.squares) / (own.rows + other.rows);
        if own.rows == 0.0 || other.rows == 0.0 || !pooled.is_normal() {
            return 0.0;
        }
        let [own_spread, other_spread] = [own, other].map(|Lead { rows, squares, .. }| {
            ((squares + POOLED_ROWS * pooled) / (rows + POOLED_ROWS)).sqrt()
        });
        let gap = own.mean + other.mean;
        let even = gap * own_spread / (own_spread + other_spread) - own.mean;
        if self.balanced {
            return even;
        }
        let gap = gap.max(LEAST_GAP * pooled.sqrt());
        even + own_spread * other_spread / gap * (own.rows / other.rows).ln()
    }

    fn class_matrix(&self) -> Result<Matrix<f64>, Error> {
        Ok(Matrix::zeros(self.sizes.len(), self.sizes.len())?)
    }

    /// For each row and each class: the row's class, that class, and the lead of one on the other.
    fn leads(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let rows = self.scores.each_row().zip(&self.ids);
        rows.flat_map(|(scores, &id)| {
            (0..scores.len()).map(move |other| (id, other, scores[id] - scores[other]))
        })
    }

    /// Each row's class, and that class's lead over the best of the others.
    fn margins(&self) -> impl Iterator<Item = (usize, f64)> {
        self.scores.each_row().zip(&self.ids).map(|(scores, &id)| {
            let others = scores[..id].iter().chain(&scores[id + 1..]);
            (id, scores[id] - others.copied().fold(f64::MIN, f64::max))
        })
    }

    fn weight(&self, id: usize) -> f64 {
        match self.balanced {
            true => self.ids.len() as f64 / self.sizes.len() as f64 / self.sizes[id],
            false => 1.0,
        }
    }
}

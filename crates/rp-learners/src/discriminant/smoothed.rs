//! A smoothed error rate, for comparing discriminants on a few dozen held-out rows.
//!
//! A count of mistakes is too coarse there: most candidates tie. So each row counts as the chance
//! that it would be wrong if its margin were blurred by normal noise.

use std::f64::consts::FRAC_1_SQRT_2;

use rp_core::Matrix;
use special::Error as _;

use super::tuning::OutOfFold;
use crate::Error;
use crate::linalg::Rows;

/// The blur, in pooled within-class standard deviations of the margin.
const BLUR: f64 = 0.5;
/// The offsets of a class that are tried, spread evenly over its rows' scores.
const GRID: usize = 100;
/// The standard errors by which fitted offsets must beat none to be clearly better.
const CLEAR: f64 = 2.0;

/// One candidate's held-out scores, with an offset to add for each class.
#[derive(Debug)]
pub(super) struct Smoothed<'a> {
    held_out: &'a OutOfFold,
    scores: Matrix<f64>,
    /// The weight of one row of each class.
    weights: Vec<f64>,
    offsets: Vec<f64>,
    blur: f64,
}

impl<'a> Smoothed<'a> {
    /// If `balanced`, each class counts equally; otherwise each row does.
    pub(super) fn new(
        held_out: &'a OutOfFold,
        candidate: usize,
        balanced: bool,
    ) -> Result<Self, Error> {
        let mut sizes = vec![0.0; held_out.classes];
        held_out.ids.iter().for_each(|&id| sizes[id] += 1.0);
        let weights = sizes
            .iter()
            .map(|size| if balanced { 1.0 / size } else { 1.0 })
            .collect();
        let (scores, offsets) = (held_out.class_scores(candidate)?, vec![0.0; sizes.len()]);
        let mut smoothed = Self {
            held_out,
            scores,
            weights,
            offsets,
            blur: 0.0,
        };

        let mut means = vec![0.0; sizes.len()];
        smoothed
            .margins()
            .for_each(|(id, margin)| means[id] += margin / sizes[id]);
        let squares: f64 = smoothed
            .margins()
            .map(|(id, margin)| (margin - means[id]).powi(2))
            .sum();
        let deviation = (squares / held_out.ids.len() as f64).sqrt();
        smoothed.blur = (BLUR * deviation).max(f64::MIN_POSITIVE);
        Ok(smoothed)
    }

    pub(super) fn error(&self) -> f64 {
        self.losses().sum()
    }

    /// What to add to each of the model's scores.
    pub(super) fn offsets(&self) -> Vec<f64> {
        match self.offsets[..] {
            [first, second] => vec![second - first],
            _ => self.offsets.clone(),
        }
    }

    pub(super) fn is_offset(&self) -> bool {
        self.offsets.iter().any(|&offset| offset != 0.0)
    }

    /// Lowers the error by moving one class's offset at a time.
    pub(super) fn fit_offsets(&mut self) {
        let classes = self.offsets.len();
        // Two classes have one threshold between them; more need a second round to settle.
        let moves = if classes == 2 { 1 } else { 2 * classes };
        for class in (0..classes).cycle().take(moves) {
            if self.held_out.ids.contains(&class) {
                self.offsets[class] = self.best_offset(class);
            }
        }
    }

    /// Offsets fitted to a few rows are mostly noise, so they must earn their place.
    pub(super) fn fit_offsets_if_clearly_better(&mut self) {
        let before: Vec<f64> = self.losses().collect();
        self.fit_offsets();
        let gains = || {
            before
                .iter()
                .zip(self.losses())
                .map(|(before, after)| before - after)
        };
        let (gain, squares) = (
            gains().sum::<f64>(),
            gains().map(|gain| gain * gain).sum::<f64>(),
        );
        // A gain of less than one row is no evidence, however consistent.
        if gain <= (CLEAR * squares.sqrt()).max(1.0) {
            self.offsets.fill(0.0);
        }
    }

    fn best_offset(&self, class: usize) -> f64 {
        // For each row: its class, the offset at which `class` overtakes its rival, and the margin
        // that the other classes leave.
        let summarise = |(scores, &id): (&[f64], &usize)| {
            let rival = self.best_score(scores, [id, class]);
            let own = scores[id] + self.offsets[id];
            let (overtaken, rest) = if id == class {
                (rival, f64::INFINITY)
            } else {
                (own, own - rival)
            };
            (id, overtaken - scores[class], rest)
        };
        let rows: Vec<_> = self
            .scores
            .each_row()
            .zip(&self.held_out.ids)
            .map(summarise)
            .collect();
        let error_at = |offset: f64| -> f64 {
            let loss = |&(id, even, rest): &(usize, f64, f64)| {
                self.loss(
                    id,
                    if id == class {
                        offset - even
                    } else {
                        rest.min(even - offset)
                    },
                )
            };
            rows.iter().map(loss).sum()
        };
        let evens = || rows.iter().map(|row| row.1);
        let (low, high) = (
            evens().fold(f64::MAX, f64::min),
            evens().fold(f64::MIN, f64::max),
        );
        let even_grid = (0..=GRID).map(|step| low + (high - low) * step as f64 / GRID as f64);
        // Rows crowd where a few outliers leave an even grid coarse, so some of them are tried too.
        let tried = even_grid.chain(evens().step_by(rows.len().div_ceil(GRID)));
        let start = (error_at(self.offsets[class]), self.offsets[class]);
        let scored = tried.map(|offset| (error_at(offset), offset));
        scored
            .fold(
                start,
                |best, next| if next.0 < best.0 { next } else { best },
            )
            .1
    }

    fn best_score(&self, scores: &[f64], except: [usize; 2]) -> f64 {
        let others = (0..scores.len()).filter(|class| !except.contains(class));
        others
            .map(|class| scores[class] + self.offsets[class])
            .fold(f64::NEG_INFINITY, f64::max)
    }

    /// Each row's class, and that class's lead over the best of the others.
    fn margins(&self) -> impl Iterator<Item = (usize, f64)> {
        self.scores
            .each_row()
            .zip(&self.held_out.ids)
            .map(|(scores, &id)| {
                (
                    id,
                    scores[id] + self.offsets[id] - self.best_score(scores, [id; 2]),
                )
            })
    }

    fn losses(&self) -> impl Iterator<Item = f64> {
        self.margins().map(|(id, margin)| self.loss(id, margin))
    }

    fn loss(&self, id: usize, margin: f64) -> f64 {
        self.weights[id] * 0.5 * (margin / self.blur * FRAC_1_SQRT_2).compl_error()
    }
}

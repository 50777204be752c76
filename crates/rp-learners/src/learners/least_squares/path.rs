//! Ridge regression at many penalties, each with its error on rows that it was not fitted to.

use rp_core::{Matrix, Purpose, Stream};

use super::leave_one_out::{LeaveOneOut, penalties};
use super::products::{times, transposed_times};
use crate::Error;
use crate::data::Data;
use crate::numeric::vector::{add_scaled, dot, largest_magnitude, norm, scale, squared_distance};
use crate::numeric::{Lsqr, Map, zeros};

/// Past this many rows and features, an eigendecomposition costs more than iterating.
const MOST_SIDE: usize = 2000;
/// The solver stops here in the final fit too, so a fit is judged as it will be made.
const MOST_ITERATIONS: usize = 300;
const TOLERANCE: f64 = 1e-7;
/// One row in this many is then held out.
const HELD_OUT: usize = 5;

/// The problem is scaled to rows and targets of size about 1, so that no square overflows.
pub(crate) struct RidgePath<'a> {
    x: Data<'a>,
    y: Vec<f64>,
    /// What the features and the targets were divided by.
    units: [f64; 2],
    /// Decreasing.
    penalties: Vec<f64>,
    /// Each one's sum of squared residuals, in units of the largest target.
    pub(crate) errors: Vec<f64>,
    /// The number of those residuals.
    pub(crate) checked: usize,
    spectrum: Option<LeaveOneOut>,
}

impl<'a> RidgePath<'a> {
    /// With an `intercept`, `x` and `y` are centred. The errors are those of the `distinct` rows
    /// alone, if they are given.
    pub(crate) fn new(
        x: &Data<'a>,
        y: &[f64],
        intercept: bool,
        distinct: Option<&[usize]>,
    ) -> Result<Self, Error> {
        let (x, length) = x.at_unit_length()?;
        let size = Some(largest_magnitude(y))
            .filter(|size| size.is_normal())
            .unwrap_or(1.0);
        let y = Vec::from_iter(y.iter().map(|target| target / size));
        let mut path = Self {
            x,
            y,
            units: [length, size],
            penalties: Vec::new(),
            errors: Vec::new(),
            checked: 0,
            spectrum: None,
        };
        match path.x.rows().min(path.x.cols()) <= MOST_SIDE {
            true => path.leave_one_out(intercept, distinct)?,
            false => path.hold_out(distinct)?,
        }
        Error::check_finite("a squared error", &path.errors)?;
        Ok(path)
    }

    fn leave_one_out(&mut self, intercept: bool, distinct: Option<&[usize]>) -> Result<(), Error> {
        let decompose = |x: &Data<'_>, y: &[f64]| {
            LeaveOneOut::new(x, &Matrix::from_vec(y.to_vec(), 1, y.len())?, intercept)
        };
        let of_some = |rows: &[usize]| {
            let (x, y) = (self.x.select(rows), rows.iter().map(|&row| self.y[row]));
            let mean = f64::from(intercept) * y.clone().sum::<f64>() / rows.len() as f64;
            decompose(
                &if intercept { x.centered()?.0 } else { x },
                &Vec::from_iter(y.map(|target| target - mean)),
            )
        };
        let (whole, some) = (
            decompose(&self.x, &self.y)?,
            distinct.map(of_some).transpose()?,
        );
        let judge = some.as_ref().unwrap_or(&whole);
        self.penalties = judge.penalties();
        for &penalty in &self.penalties {
            let residuals = judge.residuals(penalty)?;
            self.errors
                .push(dot(residuals.as_slice(), residuals.as_slice()));
        }
        // Each copy of a row adds to the loss that the penalty is set against.
        scale(
            &mut self.penalties,
            self.y.len() as f64 / distinct.map_or(self.y.len(), <[usize]>::len) as f64,
        );
        (self.checked, self.spectrum) = (judge.checked.len(), Some(whole));
        Ok(())
    }

    fn hold_out(&mut self, distinct: Option<&[usize]>) -> Result<(), Error> {
        let mut rows = distinct.map_or_else(|| Vec::from_iter(0..self.x.rows()), <[usize]>::to_vec);
        let copies = self.x.rows() as f64 / rows.len() as f64;
        let cut = rows.len().div_ceil(HELD_OUT);
        Stream::new(0, Purpose::Learner, 0).shuffle(&mut rows);
        let (test, train) = rows.split_at_mut(cut);
        train.sort_unstable();
        let pick = |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| self.y[row]));
        // The eigenvalues sum to the number of rows.
        let total = self.x.rows() as f64;
        let penalties = penalties(&[total, 0.01 * total / total.min(self.x.cols() as f64)]);
        let unseen = self.x.select(test);
        let predicted = iterate(
            &self.x.select(train),
            &pick(train),
            &penalties,
            &|weights| times(&unseen, weights),
        )?;
        self.errors = predicted
            .iter()
            .map(|predicted| squared_distance(predicted, &pick(test)))
            .collect();
        (self.checked, self.penalties) = (test.len(), penalties);
        scale(&mut self.penalties, copies);
        Ok(())
    }

    /// The penalty with the least error. Ties go to the greater.
    pub(crate) fn best(&self) -> usize {
        (0..self.errors.len())
            .min_by(|&a, &b| self.errors[a].total_cmp(&self.errors[b]))
            .unwrap_or(0)
    }

    /// Whether that penalty is as good as 0, and the plain solution is at hand.
    pub(super) fn is_plain(&self, at: usize) -> bool {
        self.spectrum.is_some() && at + 1 == self.penalties.len()
    }

    /// In the units of the input.
    pub(crate) fn penalty(&self, at: usize) -> f64 {
        self.penalties[at] * self.units[0] * self.units[0]
    }

    /// The root of a penalty's mean squared error, in the units of the targets.
    pub(crate) fn rmse(&self, at: usize) -> f64 {
        (self.errors[at] / self.checked as f64).sqrt() * self.units[1]
    }

    /// The sum of each penalty's weights times its share.
    pub(crate) fn weights(&self, shares: &[f64]) -> Result<Vec<f64>, Error> {
        let used = self
            .penalties
            .iter()
            .zip(shares)
            .filter(|pair| *pair.1 > 0.0);
        let (penalties, shares): (Vec<f64>, Vec<f64>) = used.unzip();
        let mut weights = zeros(self.x.cols())?;
        match &self.spectrum {
            _ if shares.is_empty() || norm(&self.y) == 0.0 => {}
            Some(spectrum) => weights = spectrum.weights(&self.x, &penalties, &shares)?,
            None => {
                let each = iterate(
                    &self.x,
                    &self.y,
                    &penalties,
                    &|weights| Ok(weights.to_vec()),
                )?;
                each.iter()
                    .zip(shares)
                    .for_each(|(own, share)| add_scaled(&mut weights, share, own));
            }
        }
        Ok(weights
            .iter()
            .map(|weight| weight / self.units[0] * self.units[1])
            .collect())
    }
}

fn iterate(
    x: &Data<'_>,
    y: &[f64],
    penalties: &[f64],
    image: Map<'_>,
) -> Result<Vec<Vec<f64>>, Error> {
    let solver = Lsqr {
        forward: &|weights| times(x, weights),
        backward: &|residuals| transposed_times(x, residuals),
        tolerance: TOLERANCE,
        max_iterations: MOST_ITERATIONS,
    };
    Ok(solver.solve(y, penalties, image, |_| ())?.images)
}

//! Ridge regression at many penalties, each with its error on rows that it was not fitted to.

use rp_core::Matrix;

use super::leave_one_out::{LeaveOneOut, penalties};
use super::products::{times, transposed_times};
use crate::data::Data;
use crate::numeric::vector::{add_scaled, dot, largest_magnitude, norm};
use crate::numeric::{Lsqr, Map, zeros};
use crate::{Error, Groups, Split, Splits, TestSize};

/// Past this many rows and features, an eigendecomposition costs more than iterating.
const MOST_SIDE: usize = 2000;
/// So does leaving out a group of more rows than this.
const MOST_GROUP: usize = 500;
/// The rows of one of so many folds are then held out. Groups may be few, so each of them is in turn.
const FOLDS: usize = 5;
/// The solver stops here in the final fit too, so a fit is judged as it will be made.
const MOST_ITERATIONS: usize = 300;
const TOLERANCE: f64 = 1e-7;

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
    pub(crate) residuals: Vec<Vec<f64>>,
    /// The groups of the rows that have residuals.
    pub(crate) checked: Groups,
    spectrum: Option<LeaveOneOut>,
}

impl<'a> RidgePath<'a> {
    /// With an `intercept`, `x` and `y` are centred. Each of the `groups` is left out whole.
    pub(crate) fn new(
        x: &Data<'a>,
        y: &[f64],
        intercept: bool,
        groups: Option<&Groups>,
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
            checked: Groups::apart(0),
            residuals: Vec::new(),
            spectrum: None,
        };
        let largest = groups
            .iter()
            .flat_map(|groups| groups.members())
            .map(|rows| rows.len())
            .max();
        let checked = match path.x.rows().min(path.x.cols()) <= MOST_SIDE
            && largest.unwrap_or(1) <= MOST_GROUP
        {
            true => path.leave_one_out(intercept, groups)?,
            false => path.hold_out(groups)?,
        };
        path.checked = groups.map_or_else(
            || Groups::apart(checked.len()),
            |groups| groups.pick(&checked),
        );
        path.errors = path
            .residuals
            .iter()
            .map(|residuals| dot(residuals, residuals))
            .collect();
        Error::check_finite("a squared error", &path.errors)?;
        Ok(path)
    }

    fn leave_one_out(
        &mut self,
        intercept: bool,
        groups: Option<&Groups>,
    ) -> Result<Vec<usize>, Error> {
        let targets = Matrix::from_vec(self.y.clone(), 1, self.y.len())?;
        let spectrum = self
            .spectrum
            .insert(LeaveOneOut::new(&self.x, &targets, intercept, groups)?);
        self.penalties = spectrum.penalties();
        for &penalty in &self.penalties {
            self.residuals.push(spectrum.residuals(penalty)?.into_vec());
        }
        Ok(spectrum.checked.clone())
    }

    fn hold_out(&mut self, groups: Option<&Groups>) -> Result<Vec<usize>, Error> {
        let splits = match groups.filter(|groups| groups.joins_rows() && groups.count() > 1) {
            Some(groups) => Splits::folds(FOLDS.min(groups.count())).grouped(groups)?,
            None => Splits::random(TestSize::Fraction(1.0 / FOLDS as f64))
                .unstratified(self.x.rows())?,
        };
        // The eigenvalues sum to the number of rows.
        let total = self.x.rows() as f64;
        self.penalties = penalties(&[total, 0.01 * total / total.min(self.x.cols() as f64)]);
        self.residuals = vec![Vec::new(); self.penalties.len()];
        for Split { train, test } in &splits {
            let unseen = self.x.select(test);
            let targets = Vec::from_iter(train.iter().map(|&row| self.y[row]));
            let predictions = iterate(
                &self.x.select(train),
                &targets,
                &self.penalties,
                &|weights| times(&unseen, weights),
            )?;
            for (residuals, predicted) in self.residuals.iter_mut().zip(predictions) {
                residuals.extend(
                    test.iter()
                        .zip(predicted)
                        .map(|(&row, value)| self.y[row] - value),
                );
            }
        }
        Ok(splits.into_iter().flat_map(|split| split.test).collect())
    }

    /// The degrees of freedom of an error. A hold-out has so many that they count as infinite.
    pub(crate) fn freedom(&self, at: usize) -> f64 {
        self.spectrum.as_ref().map_or(f64::INFINITY, |spectrum| {
            spectrum.freedom(self.penalties[at])
        })
    }

    /// The penalty with the least error. Ties go to the greater.
    pub(super) fn best(&self) -> usize {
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

    /// What the residuals are multiplied by to be in the units of the targets.
    pub(crate) fn target_unit(&self) -> f64 {
        self.units[1]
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

//! What a [`Projection`] does with data, and its entries.

use std::ops::Range;

use crate::real::all_finite;
use crate::{
    AnySamples, DenseView, Error, Matrix, Prepared, Projection, Real, Samples, Tuning, Values,
    engine,
};

impl Projection {
    /// Projects each row of `x`, giving the n × k matrix x·Rᵀ.
    ///
    /// # Errors
    /// [`Error::NoRows`], [`Error::FeatureCount`] and [`Error::NotFinite`] for bad input;
    /// [`Error::Overflow`] if a sum, before or after R's scale is applied, is too large for `T`;
    /// [`Error::Allocation`].
    pub fn apply<'a, T: Real>(&self, x: impl Into<Samples<'a, T>>) -> Result<Matrix<T>, Error> {
        Prepared::new(*self, Tuning::default())?.apply(x)
    }

    /// As [`Self::apply`], for input whose precision is known only at run time. The result is
    /// dense, in the precision of `x`.
    ///
    /// # Errors
    /// As [`Self::apply`].
    pub fn apply_any<'a>(&self, x: impl Into<AnySamples<'a>>) -> Result<Values, Error> {
        match x.into() {
            AnySamples::F32(x) => self.apply(x).map(Values::from),
            AnySamples::F64(x) => self.apply(x).map(Values::from),
        }
    }

    /// As [`Self::apply`], writing the rows one after another over `out`.
    ///
    /// # Errors
    /// As [`Self::apply`], and [`Error::Shape`] unless `out` holds n·k values. After an error the
    /// contents of `out` mean nothing.
    pub fn apply_into<'a, T: Real>(
        &self,
        x: impl Into<Samples<'a, T>>,
        out: &mut [T],
    ) -> Result<(), Error> {
        Prepared::new(*self, Tuning::default())?.apply_into(x, out)
    }

    /// Adds to `sums` the share of the projection that comes from some of the features.
    ///
    /// `x` holds those features alone, and only those columns of R are generated.
    ///
    /// ```
    /// use rp_core::{Family, Matrix, Projection};
    ///
    /// let x = Matrix::from_fn(2, 100, |i, j| (i + j) as f64)?;
    /// let projection = Projection::new(Family::Srht, 8, 100, 7)?;
    /// let mut sums = [0.0; 2 * 8];
    /// for columns in [0..30, 30..100] {
    ///     projection.accumulate(columns.clone(), x.view().slice_cols(columns)?, &mut sums)?;
    /// }
    /// let whole = projection.apply(&x)?;
    /// assert!(sums.iter().zip(whole.as_slice()).all(|(a, b)| (a - b).abs() < 1e-10));
    /// # Ok::<(), rp_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::apply_into`], and [`Error::Range`]. After an error `sums` is as it was.
    pub fn accumulate<'a, T: Real>(
        &self,
        columns: Range<usize>,
        x: impl Into<Samples<'a, T>>,
        sums: &mut [T],
    ) -> Result<(), Error> {
        let x = x.into();
        Error::check_range("columns", &columns, self.features())?;
        x.check_shape(columns.len())?;
        Error::check_shape(x.rows(), self.k(), sums.len())?;
        if columns.is_empty() {
            return Ok(());
        }
        let mut totals = Matrix::zeros(x.rows(), self.k())?.into_vec();
        engine::operator(*self, Tuning::default())?.project(
            x,
            columns.start,
            &mut totals,
            &|_, _| {},
        )?;
        for (total, &sum) in totals.iter_mut().zip(&*sums) {
            *total += sum;
        }
        if let Some(row) = totals.chunks(self.k()).position(|row| !all_finite(row)) {
            Samples::from(DenseView::row_major(sums, x.rows(), self.k())?).check_finite()?;
            return Err(Error::overflow::<T>(row));
        }
        sums.copy_from_slice(&totals);
        Ok(())
    }

    /// Applies Rᵀ to each row of `y`, giving the n × d matrix y·R.
    ///
    /// This takes weights on the projected features back to the original ones. It is not an
    /// inverse, though E RᵀR = I. It costs n·k·d multiply-adds in every family.
    ///
    /// # Errors
    /// As [`Self::apply`], where `y` must have k columns.
    pub fn apply_transpose<'a, T: Real>(
        &self,
        y: impl Into<DenseView<'a, T>>,
    ) -> Result<Matrix<T>, Error> {
        let y = y.into();
        Samples::from(y).check_shape(self.k())?;
        let mut out = Matrix::zeros(y.rows(), self.features())?;
        engine::operator(*self, Tuning::default())?.transpose(y, out.as_mut_slice())?;
        Ok(out)
    }

    /// The whole k × d matrix.
    ///
    /// # Errors
    /// [`Error::Allocation`] if it does not fit in memory.
    pub fn to_matrix<T: Real>(&self) -> Result<Matrix<T>, Error> {
        self.block(0..self.k(), 0..self.features())
    }

    /// Some rows and columns of the matrix, generating little else.
    ///
    /// # Errors
    /// [`Error::Range`] if they are not all in the matrix; [`Error::Allocation`].
    pub fn block<T: Real>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Result<Matrix<T>, Error> {
        Error::check_range("rows", &rows, self.k())?;
        Error::check_range("columns", &columns, self.features())?;
        let mut block = Matrix::zeros(rows.len(), columns.len())?;
        if !block.as_slice().is_empty() {
            engine::operator(*self, Tuning::default())?.block(
                rows,
                columns,
                block.as_mut_slice(),
            )?;
        }
        Ok(block)
    }

    /// Makes the projection ready for many calls; see [`Prepared`].
    ///
    /// # Errors
    /// [`Error::Unavailable`] if `tuning` names instructions that this processor lacks;
    /// [`Error::Allocation`].
    pub fn prepare<T: Real>(&self, tuning: Tuning) -> Result<Prepared<T>, Error> {
        Prepared::new(*self, tuning)?.keep()
    }
}

//! A random matrix, held as its description.

use std::ops::Range;

use crate::data::all_finite;
use crate::generator::{Sampler, TILE_COLS, TILE_ROWS, Tile};
use crate::kernel::simd::Level;
use crate::{
    AnySamples, DenseView, Error, Family, Matrix, Prepared, Real, Samples, Tuning, Values,
};

/// A random k × d matrix R with E‖Rx‖² = ‖x‖², held as the few numbers that determine it.
///
/// Entries are generated as they are needed, and are the same on every machine and in every
/// version. Before scaling:
///
/// - more features leave the earlier columns as they were (SRHT: until d passes a power of two);
/// - a smaller k gives the top rows of a larger one (not sparse-sign).
///
/// ```
/// use rp_core::{Family, Matrix, Projection};
///
/// let x = Matrix::from_fn(3, 10_000, |i, j| ((i + 1) * j % 7) as f32)?;
/// let y = Projection::new(Family::Gaussian, 1_000, x.cols(), 7)?.apply(&x)?;
///
/// let squared_norm = |values: &[f32]| values.iter().map(|v| v * v).sum::<f32>();
/// let ratio = squared_norm(y.as_slice()) / squared_norm(x.as_slice());
/// assert!((ratio - 1.0).abs() < 0.2); // The standard deviation is at most √(2/k) = 0.045.
/// # Ok::<(), rp_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Projection {
    family: Family,
    k: usize,
    features: usize,
    seed: u64,
    member: u64,
}

impl Projection {
    /// The largest k.
    pub const MAX_K: usize = 1 << 24;
    /// The most features under [`Family::Srht`]. The other families have no limit.
    pub const MAX_SRHT_FEATURES: usize = 1 << 30;
    /// The largest `one_in` of [`Family::VerySparse`].
    pub const MAX_ONE_IN: u32 = 1 << 20;
    /// The most non-zeros in a column of [`Family::SparseSign`], after capping at k.
    pub const MAX_NONZEROS: u32 = 1 << 10;

    /// The projection from `features` dimensions to `k` that `seed` draws from `family`.
    ///
    /// # Errors
    /// [`Error::Size`] if `k` or `features` is 0, if a limit above is passed, or if SRHT is asked
    /// for more rows than `features` rounded up to a power of two. [`Error::SrhtTooWide`] past
    /// [`Self::MAX_SRHT_FEATURES`].
    pub fn new(family: Family, k: usize, features: usize, seed: u64) -> Result<Self, Error> {
        Error::check_size("k", k, 1, Self::MAX_K as u64)?;
        Error::check_size("the number of features", features, 1, usize::MAX as u64)?;
        match family {
            Family::Gaussian | Family::Rademacher | Family::Achlioptas => {}
            Family::VerySparse { one_in } => {
                Error::check_size("one-in", one_in.get() as usize, 1, Self::MAX_ONE_IN.into())?;
            }
            Family::SparseSign { nonzeros } if k > Self::MAX_NONZEROS as usize => {
                let most = Self::MAX_NONZEROS.into();
                Error::check_size("nonzeros", nonzeros.get() as usize, 1, most)?;
            }
            Family::SparseSign { .. } => {}
            Family::Srht if features > Self::MAX_SRHT_FEATURES => {
                return Err(Error::SrhtTooWide {
                    most: Self::MAX_SRHT_FEATURES,
                    got: features,
                });
            }
            Family::Srht => {
                let name = "k for srht (at most the features, rounded up to a power of two)";
                Error::check_size(name, k, 1, features.next_power_of_two() as u64)?;
            }
            _ => return Err(Error::UnsupportedFamily { family }),
        }
        Ok(Self {
            family,
            k,
            features,
            seed,
            member: 0,
        })
    }

    /// The matrix of one member of an ensemble. Each pair of seed and member gives an independent
    /// matrix; [`Self::new`] gives member 0.
    #[must_use]
    pub fn with_member(self, member: u64) -> Self {
        Self { member, ..self }
    }

    /// The distribution that the matrix is drawn from.
    pub fn family(&self) -> Family {
        self.family
    }

    /// The projected dimension: the number of rows of R.
    pub fn k(&self) -> usize {
        self.k
    }

    /// The original dimension d: the number of columns of R.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The member; see [`Self::with_member`].
    pub fn member(&self) -> u64 {
        self.member
    }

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
        Error::check_range("columns", &columns, self.features)?;
        x.check_shape(columns.len())?;
        Error::check_shape(x.rows(), self.k, sums.len())?;
        if columns.is_empty() {
            return Ok(());
        }
        let mut totals = Matrix::zeros(x.rows(), self.k)?.into_vec();
        T::operator(*self, Tuning::default())?.project(
            x,
            columns.start,
            &mut totals,
            &|_, _| {},
        )?;
        for (total, &sum) in totals.iter_mut().zip(&*sums) {
            *total += sum;
        }
        if let Some(row) = totals.chunks(self.k).position(|row| !all_finite(row)) {
            Samples::from(DenseView::row_major(sums, x.rows(), self.k)?).check_finite()?;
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
        Samples::from(y).check_shape(self.k)?;
        let mut out = Matrix::zeros(y.rows(), self.features)?;
        T::operator(*self, Tuning::default())?.transpose(y, out.as_mut_slice())?;
        Ok(out)
    }

    /// The whole k × d matrix.
    ///
    /// # Errors
    /// [`Error::Allocation`] if it does not fit in memory.
    pub fn to_matrix<T: Real>(&self) -> Result<Matrix<T>, Error> {
        self.block(0..self.k, 0..self.features)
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
        Error::check_range("rows", &rows, self.k)?;
        Error::check_range("columns", &columns, self.features)?;
        let mut block = Matrix::zeros(rows.len(), columns.len())?;
        if !block.as_slice().is_empty() {
            T::operator(*self, Tuning::default())?.block(rows, columns, block.as_mut_slice())?;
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

    /// A hash of the shape and of some entries, as this build generates them.
    ///
    /// Store it beside a description to detect, on loading, a different matrix. It covers the top
    /// 256 rows of 16 evenly spaced columns, so it costs microseconds.
    pub fn fingerprint(&self) -> u64 {
        let columns: [_; TILE_COLS] =
            std::array::from_fn(|at| ((self.features - 1) as u128 * at as u128 / 15) as usize);
        let (rows, mut tile) = (self.k.min(TILE_ROWS), Tile::new());
        // SRHT draws all its rows at the start, and the top ones do not depend on k.
        let k = if self.family == Family::Srht {
            rows
        } else {
            self.k
        };
        let sampler = Sampler::new(&self.with_k(k), Level::best());
        let sampler = sampler.expect("a tile's rows take less memory than the tile");
        sampler.fill(&columns, 0..rows, &mut tile);
        let entries = tile.columns.iter().flat_map(|column| &column[..rows]);
        // FNV-1a, a word at a time, with a rotation so that sign bits reach the low bits too.
        ([self.k as u64, self.features as u64].into_iter())
            .chain(entries.map(|entry| entry.to_bits().into()))
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, word| {
                (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(29)
            })
    }

    /// The same description with a smaller, positive k.
    pub(crate) fn with_k(self, k: usize) -> Self {
        Self { k, ..self }
    }

    /// The factor on the unscaled entries that makes E‖Rx‖² = ‖x‖².
    pub(crate) fn scale(&self) -> f64 {
        let k = self.k as f64;
        match self.family {
            Family::Achlioptas => 3.0 / k,
            Family::VerySparse { one_in } => f64::from(one_in.get()) / k,
            Family::SparseSign { nonzeros } => 1.0 / k.min(nonzeros.get().into()),
            _ => 1.0 / k,
        }
        .sqrt()
    }
}

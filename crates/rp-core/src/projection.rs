//! A random matrix, held as its description.

use crate::{Error, Family};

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

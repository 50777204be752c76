//! The methods of [`Family`] that can fail. They stand apart because an [`Error`] holds a family.

use std::num::NonZeroU32;

use crate::{Error, Family};

impl Family {
    /// The family with this [`name`](Self::name) and [`parameter`](Self::parameter).
    ///
    /// `very-sparse` needs its parameter, `sparse-sign` takes 8 without one, and the others have
    /// none.
    ///
    /// # Errors
    /// [`Error::UnknownFamily`] or [`Error::FamilyParameter`].
    ///
    /// # Example
    /// ```
    /// # use rp_theory::Family;
    /// assert_eq!(Family::from_name("sparse-sign", None)?, Family::SPARSE_SIGN);
    /// assert_eq!(Family::from_name("very-sparse", Some(100))?.parameter(), Some(100));
    /// assert!(Family::from_name("gaussian", Some(3)).is_err());
    /// # Ok::<(), rp_theory::Error>(())
    /// ```
    pub fn from_name(name: &str, parameter: Option<u32>) -> Result<Self, Error> {
        let refuse = |family, takes| Error::FamilyParameter {
            family,
            takes,
            got: parameter,
        };
        let plain = |family: Self| match parameter {
            None => Ok(family),
            Some(_) => Err(refuse(family.name(), "no parameter")),
        };
        let positive = parameter.and_then(NonZeroU32::new);
        match name {
            "gaussian" => plain(Self::Gaussian),
            "rademacher" => plain(Self::Rademacher),
            "achlioptas" => plain(Self::Achlioptas),
            "srht" => plain(Self::Srht),
            "very-sparse" => positive
                .map(|one_in| Self::VerySparse { one_in })
                .ok_or_else(|| refuse("very-sparse", "a `one in` of at least 1")),
            "sparse-sign" if parameter.is_none() => Ok(Self::SPARSE_SIGN),
            "sparse-sign" => positive
                .map(|nonzeros| Self::SparseSign { nonzeros })
                .ok_or_else(|| refuse("sparse-sign", "at least 1 non-zero a column")),
            _ => Err(Error::UnknownFamily { name: name.into() }),
        }
    }

    pub(crate) fn require_sub_gaussian(self, result: &'static str) -> Result<(), Error> {
        let family = self;
        self.is_sub_gaussian()
            .then_some(())
            .ok_or(Error::NotProved { result, family })
    }
}

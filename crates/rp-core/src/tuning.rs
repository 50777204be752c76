//! Settings that change speed and memory, but never the matrix.

use crate::simd::Level;
use crate::{Error, InstructionSet};

/// How a [`Prepared`](crate::Prepared) projection uses the machine.
///
/// No setting changes an entry of R. Products may differ within the
/// [rounding bound](crate#rounding).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    cache_budget: usize,
    instruction_set: Option<InstructionSet>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            cache_budget: 32 << 20,
            instruction_set: None,
        }
    }
}

impl Tuning {
    /// The most bytes to spend on storing R; 32 MiB by default.
    ///
    /// A matrix that does not fit is generated again, a piece at a time, in each call.
    #[must_use]
    pub fn cache_budget(self, bytes: usize) -> Self {
        Self {
            cache_budget: bytes,
            ..self
        }
    }

    /// Uses these instructions in place of the widest available.
    #[must_use]
    pub fn instruction_set(self, set: InstructionSet) -> Self {
        Self {
            instruction_set: Some(set),
            ..self
        }
    }

    pub(crate) fn budget(self) -> usize {
        self.cache_budget
    }

    pub(crate) fn level(self) -> Result<Level, Error> {
        match self.instruction_set {
            Some(set) => Level::new(set).ok_or(Error::Unavailable { set }),
            None => Ok(Level::best()),
        }
    }
}

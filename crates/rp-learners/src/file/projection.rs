//! A projection in a file.

use rp_core::Projection;
use serde::{Deserialize, Serialize};

use super::container::damaged;
use crate::Error;

/// A projection, with proof that the reader generates the same entries as the writer.
#[derive(Serialize, Deserialize)]
pub(super) struct Fingerprinted {
    projection: Projection,
    fingerprint: String,
}

impl Fingerprinted {
    pub(super) fn new(projection: Projection) -> Self {
        Self {
            projection,
            fingerprint: format!("{:016x}", projection.fingerprint()),
        }
    }

    pub(super) fn checked(&self) -> Result<Projection, Error> {
        if Self::new(self.projection).fingerprint != self.fingerprint {
            return Err(damaged(
                "its projection does not have the entries that it was fitted with",
            ));
        }
        Ok(self.projection)
    }
}

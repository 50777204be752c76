//! Parts of a result that several commands share, so that they print alike.

use std::fmt;

use rp_core::{Family, Projection};
use serde::Serialize;

/// The kind of random matrix, or nulls where nothing is projected.
#[derive(Serialize)]
pub(crate) struct FamilyFields {
    pub(crate) family: Option<&'static str>,
    family_parameter: Option<u32>,
}

impl FamilyFields {
    pub(crate) fn of(family: impl Into<Option<Family>>) -> Self {
        let family = family.into();
        Self {
            family: family.map(|family| family.name()),
            family_parameter: family.and_then(|family| family.parameter()),
        }
    }
}

/// Rows that went through a projection, one way or the other, into a file.
#[derive(Serialize)]
pub(crate) struct ProjectionFields {
    k: usize,
    pub(crate) rows: usize,
    pub(crate) features: usize,
    #[serde(flatten)]
    family: FamilyFields,
    seed: u64,
    output: String,
    #[serde(skip)]
    matrix: Family,
}

impl ProjectionFields {
    pub(crate) fn new(projection: &Projection, rows: usize, output: String) -> Self {
        Self {
            k: projection.k(),
            rows,
            features: projection.features(),
            family: FamilyFields::of(projection.family()),
            seed: projection.seed(),
            output,
            matrix: projection.family(),
        }
    }
}

/// The end of a sentence: the projection, and the file.
impl fmt::Display for ProjectionFields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (k, family, seed) = (self.k, self.matrix, self.seed);
        write!(f, "k = {k} ({family}, seed {seed}) into {}", self.output)
    }
}

//! What decides the coordinates that a projected file gives a row.

use rp_core::{Family, Projection};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Preprocessor;
use crate::data::ColumnValues;
use crate::steps::Step;

/// The identity of the space of a projected file, in a few hundred bytes. Needs the feature `files`.
///
/// Get one from [`SpaceFile::space`](crate::SpaceFile::space). A model that was fitted to the file
/// keeps it in [`ModelFile::space`](crate::ModelFile::space).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Space {
    features: usize,
    /// A digest of the features' names, in order and in lower case.
    names: Option<String>,
    /// Only LIBSVM has one, and its rows go on in zeros past `features`.
    index_base: Option<u8>,
    /// A digest of the means that fill gaps.
    imputation: Option<String>,
    transforms: Vec<String>,
    /// A digest of what the transforms and the scaling learnt.
    statistics: String,
    projection: Option<Projection>,
    /// The space of the input, if that had been projected too.
    input: Option<Box<Space>>,
}

impl Space {
    pub(super) fn new(
        steps: &Preprocessor,
        names: Option<&[String]>,
        index_base: Option<u8>,
        input: Option<&Self>,
    ) -> Self {
        let (mut imputation, mut statistics) = (None, Sha256::new());
        for step in &steps.steps {
            match step {
                Step::Impute(imputer) => {
                    imputation = Some(hex(absorb(Sha256::new(), &imputer.means)))
                }
                Step::Transform(transformer) => statistics = absorb(statistics, &transformer.idf),
                Step::Scale(scaler) => {
                    statistics = absorb(
                        absorb(statistics, &scaler.column_means()),
                        &scaler.column_factors(),
                    );
                }
                Step::Project(_) => {}
            }
        }
        let name = |digest: Sha256, name: &String| {
            let name = name.to_lowercase();
            digest
                .chain_update((name.len() as u64).to_le_bytes())
                .chain_update(name)
        };
        Self {
            features: steps.features,
            names: names.map(|names| hex(names.iter().fold(Sha256::new(), name))),
            index_base,
            imputation,
            transforms: steps.transforms().iter().map(ToString::to_string).collect(),
            statistics: hex(statistics),
            projection: steps.projection(),
            input: input.cloned().map(Box::new),
        }
    }

    /// Why the two would give some row different coordinates, or `None` if they would not.
    ///
    /// What only one of them has cannot differ: names, an index base, or means for gaps that the
    /// other refuses. LIBSVM files of different widths agree.
    pub fn difference(&self, other: &Self) -> Option<String> {
        fn both_differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
            a.is_some() && b.is_some() && a != b
        }
        let matrix = |space: &Self| {
            space
                .projection
                .map_or("no projection".to_owned(), |matrix| {
                    let member = Some(matrix.member()).filter(|&member| member > 0);
                    let member =
                        member.map_or(String::new(), |member| format!(", member {member}"));
                    format!(
                        "k = {} ({}, seed {}{member})",
                        matrix.k(),
                        matrix.family(),
                        matrix.seed()
                    )
                })
        };
        let is_open_ended = self.index_base.or(other.index_base).is_some();
        let width = |space: &Self| match space.projection.map(|matrix| matrix.family()) {
            _ if !is_open_ended => Some(space.features),
            Some(Family::Srht) => Some(space.features.next_power_of_two()),
            _ => None,
        };
        let reason = if matrix(self) != matrix(other) {
            return Some(format!(
                "one has {} and the other {}",
                matrix(self),
                matrix(other)
            ));
        } else if width(self) != width(other) {
            return Some(format!(
                "one is of {} features and the other of {}",
                self.features, other.features
            ));
        } else if both_differ(&self.names, &other.names) {
            "their features differ in name or in order"
        } else if both_differ(&self.index_base, &other.index_base) {
            "the indices of one count from 0 and those of the other from 1"
        } else if self.transforms != other.transforms {
            "their transforms differ"
        } else if self.statistics != other.statistics {
            "they were not scaled or weighted by the same rows"
        } else if both_differ(&self.imputation, &other.imputation) {
            "they fill gaps with different means"
        } else {
            return self.input.as_ref()?.difference(other.input.as_ref()?);
        };
        Some(reason.to_owned())
    }
}

/// It takes no notice of the width, or of how the columns are stored.
fn absorb(mut digest: Sha256, values: &ColumnValues) -> Sha256 {
    digest.update((values.columns.len() as u64).to_le_bytes());
    digest.update(values.rest.to_le_bytes());
    for (&column, value) in values.columns.iter().zip(&values.values) {
        digest.update((column as u64).to_le_bytes());
        digest.update(value.to_le_bytes());
    }
    digest
}

pub(super) fn hex(digest: Sha256) -> String {
    digest
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

//! The layouts that instruments and programs give their tables, each known by a signature.

mod arff;
mod declared;
mod expression;
mod headers;
mod unassigned;
mod vectors;

pub(super) use declared::{Declared, Heading};
pub(super) use unassigned::UnassignedReads;

use super::lines::Lines;
use super::roles::Role;
use super::sample::Row;
use crate::{Error, ReadOptions};

enum Signature {
    /// Reads the lines above the table, if they are the layout's.
    Preamble(fn(&mut Lines) -> Result<Option<Declared>, Error>),
    /// The same, for a layout that is known by its form alone, so gives way to a table's options.
    Form(fn(&mut Lines) -> Result<Option<Declared>, Error>),
    /// Gives the columns' roles, if the header is the layout's. It may shorten the samples' names.
    Header(fn(&mut [String], &[Row<'_>]) -> Option<Vec<Role>>),
    /// The same, for a header that says so little that the table must also be transposed.
    Transposed(fn(&mut [String], &[Row<'_>]) -> Option<Vec<Role>>),
}

const LAYOUTS: [(&str, Signature); 10] = [
    ("GCT", Signature::Preamble(expression::gct)),
    (
        "GEO series matrix",
        Signature::Preamble(expression::series_matrix),
    ),
    ("ARFF", Signature::Preamble(arff::read)),
    ("word2vec vectors", Signature::Form(vectors::word2vec)),
    ("named vectors", Signature::Form(vectors::glove)),
    (
        "featureCounts table",
        Signature::Header(headers::feature_counts),
    ),
    ("OTU table", Signature::Header(headers::otu_table)),
    ("MZmine peak table", Signature::Header(headers::mzmine)),
    ("XCMS peak table", Signature::Header(headers::xcms)),
    (
        "spectra in columns",
        Signature::Transposed(headers::spectra),
    ),
];

/// Reads whatever a known layout has above its table.
pub(super) fn declare(lines: &mut Lines, options: &ReadOptions) -> Result<Declared, Error> {
    for (name, signature) in LAYOUTS {
        let declared = match signature {
            Signature::Preamble(read) => read(lines)?,
            Signature::Form(read) if !options.describes_a_table() => read(lines)?,
            _ => None,
        };
        if let Some(declared) = declared {
            return Ok(Declared {
                name: Some(name),
                ..declared
            });
        }
    }
    Ok(Declared::default())
}

/// Gives the columns their roles, if the header is that of a known layout.
pub(super) fn recognise(
    declared: &mut Declared,
    roles: &mut [Role],
    names: &mut Option<Vec<String>>,
    rows: &[Row<'_>],
    options: &ReadOptions,
) {
    let Some(names) = names.as_mut().filter(|_| declared.name.is_none()) else {
        return;
    };
    let may_have_axis = options.transpose && options.row_names != Some(false);
    // A plain table may have such names too, so only transposing confirms the layout.
    let is_labelled = options.label_column.is_some();
    let found = LAYOUTS
        .iter()
        .find_map(|(name, signature)| match signature {
            Signature::Header(read) if options.transpose => Some((*name, read(names, rows)?)),
            Signature::Header(read) if !is_labelled => {
                read(&mut names.clone(), rows).map(|_| (*name, Vec::new()))
            }
            Signature::Transposed(read) if may_have_axis => Some((*name, read(names, rows)?)),
            _ => None,
        });
    if let Some((name, given)) = found {
        (declared.name, declared.has_features_in_rows) = (Some(name), true);
        let pairs = roles.iter_mut().zip(given);
        pairs
            .filter(|pair| *pair.0 != Role::Empty)
            .for_each(|(role, given)| *role = given);
    }
    let mut unassigned = UnassignedReads::default();
    for (role, name) in roles.iter_mut().zip(names) {
        if unassigned.includes(name.as_bytes()) {
            *role = Role::Annotation;
        }
    }
}

//! Options applied to formats whose columns have numbers but no names.

use rp_core::AnySamples;

use super::names;
use super::number::{self, Style};
use crate::values::ValuesExt;
use crate::{Account, Dataset, Error, Labels, ReadOptions, Values};

/// Which columns of an array are labels or are dropped.
pub(super) struct Selection {
    label: Option<usize>,
    group: Option<usize>,
    /// Sorted and distinct; the columns of labels and groups are among them.
    removed: Vec<usize>,
    allow_missing: bool,
    skip_unlabelled: bool,
}

impl Selection {
    pub(super) fn new(
        width: usize,
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<Self, Error> {
        let find = |column: &str| names::find(column, None, width);
        let label = options.own_label_column().map(find).transpose()?;
        let mut removed = options
            .dropped
            .iter()
            .map(|c| find(c))
            .collect::<Result<Vec<_>, _>>()?;
        let group = options
            .group_column
            .as_deref()
            .filter(|_| options.label_file.is_none());
        let group = group.map(find).transpose()?;
        removed.extend(label.into_iter().chain(group));
        removed.sort_unstable();
        removed.dedup();
        if removed.len() == width {
            return Err(Error::no_features());
        }
        if let Some(label) = label {
            account.note(format!("labels from column {label}"));
        }
        account.skip(
            "dropped column",
            removed.len() - usize::from(label.is_some()),
        );
        Ok(Self {
            label,
            group,
            removed,
            skip_unlabelled: options.skip_unlabelled,
            allow_missing: options.allow_missing,
        })
    }

    /// Checks and splits rows, of which the first is row `first_row` of the file.
    pub(super) fn apply(&self, values: Values, first_row: usize) -> Result<Dataset, Error> {
        self.check(&values, first_row)?;
        let labels = self.label.map(|column| {
            let labels = number::labels(
                &values.column_texts(column),
                first_row,
                self.skip_unlabelled,
            );
            labels
                .map(Labels::new)
                .map_err(|error| error.at_column(column, None))
        });
        let group = |text: &String| number::label_or_blank(text.as_bytes(), Style::PLAIN);
        let groups = self
            .group
            .map(|column| values.column_texts(column).iter().map(group).collect());
        let values = match self.removed[..] {
            [] => values,
            _ => values.without_columns(&self.removed)?,
        };
        Ok(Dataset {
            labels: labels.transpose()?,
            groups,
            other_columns: self.removed.as_slice().into(),
            ..Dataset::new(values)
        })
    }

    fn check(&self, values: &Values, first_row: usize) -> Result<(), Error> {
        let quick = match values.samples() {
            AnySamples::F32(x) => x.check_finite(),
            AnySamples::F64(x) => x.check_finite(),
        };
        if quick.is_ok() {
            return Ok(());
        }
        for row in 0..values.rows() {
            for (column, value) in values.entries(row).filter(|(_, value)| !value.is_finite()) {
                let error = if Some(column) == self.label && !value.is_nan() {
                    Error::labels(format!("the label is {value}"))
                } else if self.removed.contains(&column) || value.is_nan() && self.allow_missing {
                    continue;
                } else if value.is_nan() {
                    Error::missing("NaN")
                } else {
                    Error::not_a_number(&value.to_string(), "")
                };
                return Err(error.at_row(first_row + row).at_column(column, None));
            }
        }
        Ok(())
    }
}

/// Applies all the options to a whole matrix, given as the file has it.
pub(super) fn arrange(
    values: Values,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Dataset, Error> {
    let values = if options.transpose {
        values.transposed()?
    } else {
        values
    };
    if values.rows() == 0 {
        return Err(Error::no_rows());
    }
    Selection::new(values.cols(), options, account)?.apply(values, 0)
}

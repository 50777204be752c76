//! Values with their names and labels.

use std::sync::Arc;

use rp_core::{AnySamples, CsrMatrix};

use crate::values::take_parts;
use crate::{Account, Error, IndexBase, Labels, Values, match_names};

/// Samples in rows, with whatever names and labels came with them.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    pub(crate) values: Values,
    pub(crate) row_names: Option<Vec<String>>,
    /// Shared by the chunks of one file.
    pub(crate) feature_names: Option<Arc<[String]>>,
    pub(crate) labels: Option<Labels>,
    pub(crate) label_name: Option<String>,
    pub(crate) groups: Option<Vec<String>>,
    /// The file's columns that are not features, in order.
    pub(crate) other_columns: Arc<[usize]>,
    pub(crate) index_base: Option<IndexBase>,
    pub(crate) account: Account,
}

impl Dataset {
    pub(crate) fn new(values: impl Into<Values>) -> Self {
        Self {
            values: values.into(),
            row_names: None,
            feature_names: None,
            labels: None,
            label_name: None,
            groups: None,
            other_columns: Arc::default(),
            index_base: None,
            account: Account::default(),
        }
    }

    /// Attaches `account`, completed with the size and the classes.
    pub(crate) fn with_account(mut self, mut account: Account) -> Self {
        (account.rows, account.features) = (self.rows(), self.features());
        if let Some(labels) = &self.labels {
            account.describe_labels(labels);
        }
        self.account = account;
        self
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.values.rows()
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.values.cols()
    }

    /// Borrows the numbers, as projections and learners take them.
    pub fn samples(&self) -> AnySamples<'_> {
        self.values.samples()
    }

    /// The numbers. Files of `f16` or `f32` give `f32`; everything else gives `f64`. Sparse files
    /// stay sparse.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The numbers, for changing in place. Names and labels fit only while the shape is kept.
    pub fn values_mut(&mut self) -> &mut Values {
        &mut self.values
    }

    /// Gives up the numbers, without a copy.
    pub fn into_values(self) -> Values {
        self.values
    }

    /// The name of each sample. Names may repeat.
    pub fn row_names(&self) -> Option<&[String]> {
        self.row_names.as_deref()
    }

    /// The name of each feature. A repeated name gets a suffix (`TP53`, `TP53.1`), so none repeats.
    pub fn feature_names(&self) -> Option<&[String]> {
        self.feature_names.as_deref()
    }

    /// The label of each sample.
    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref()
    }

    /// The name of the column or array of this file that held the labels.
    pub fn label_name(&self) -> Option<&str> {
        self.label_name.as_deref()
    }

    /// The group of each sample, if [a column](crate::ReadOptions::group_column) was named. None
    /// is blank.
    pub fn groups(&self) -> Option<&[String]> {
        self.groups.as_deref()
    }

    /// The number that a feature has among the file's columns.
    fn column_number(&self, feature: usize) -> usize {
        let others = self.other_columns.iter();
        others.fold(feature, |at, &other| at + usize::from(other <= at))
    }

    /// What picks a feature's column in the options: its name, if that is the file's own.
    pub(crate) fn column_of(&self, feature: usize) -> String {
        let number = self.column_number(feature);
        let names = self.feature_names().unwrap_or_default();
        let is_repeat = |name: &str, of: &str| {
            let suffix = name
                .strip_prefix(of)
                .and_then(|rest| rest.strip_prefix('.'));
            suffix.is_some_and(|suffix| suffix.parse::<usize>().is_ok())
        };
        let is_own = |name: &&String| {
            **name != format!("column {number}")
                && !name.contains(char::is_control)
                && !names
                    .iter()
                    .any(|other| is_repeat(name, other) || is_repeat(other, name))
        };
        names
            .get(feature)
            .filter(is_own)
            .cloned()
            .unwrap_or_else(|| number.to_string())
    }

    /// The feature that a name or number picks in the options.
    pub(crate) fn feature_of(&self, column: &str) -> Option<usize> {
        match_names(&[column], self.feature_names().unwrap_or_default())[0].or_else(|| {
            let number = column.parse().ok()?;
            Some(number - self.other_columns.binary_search(&number).err()?)
        })
    }

    /// The index base with which a LIBSVM file was read. Read its companions with the same one.
    pub fn index_base(&self) -> Option<IndexBase> {
        self.index_base
    }

    /// What was read and skipped. For a chunk, ask [`Chunks::account`](crate::Chunks::account).
    pub fn account(&self) -> &Account {
        &self.account
    }

    /// Pads rows read from LIBSVM with zeros, up to this many features. The other formats state
    /// their width, and keep it, as do named features.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn widen(&mut self, features: usize) -> Result<(), Error> {
        if let (Values::SparseF64(x), Some(_)) = (&mut self.values, self.index_base)
            && x.cols() < features
            && self.feature_names.is_none()
        {
            let (offsets, indices, values) = take_parts(x)?;
            *x = CsrMatrix::new(offsets, indices, values, features)?;
        }
        Ok(())
    }

    /// Copies these samples, in this order, with their names and labels.
    ///
    /// # Errors
    /// If one is not there, or memory runs out.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        let pick = |texts: &[String]| -> Vec<String> {
            rows.iter()
                .filter_map(|&row| texts.get(row).cloned())
                .collect()
        };
        let labels = |old: &Labels| Labels {
            texts: pick(&old.texts),
            keep_case: old.keep_case,
        };
        Ok(Self {
            values: self.values.select_rows(rows)?,
            row_names: self.row_names().map(pick),
            feature_names: self.feature_names.clone(),
            labels: self.labels().map(labels),
            label_name: self.label_name.clone(),
            groups: self.groups().map(pick),
            other_columns: self.other_columns.clone(),
            index_base: self.index_base,
            account: self.account.clone(),
        })
    }
}

impl<'a> From<&'a Dataset> for AnySamples<'a> {
    fn from(data: &'a Dataset) -> Self {
        data.samples()
    }
}

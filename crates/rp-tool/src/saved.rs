//! What `rp fit` keeps in a model file beside the model.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use rp_learners::ModelFile;
use serde::{Deserialize, Serialize};

use crate::text::{percent, significant};

/// The circumstances of a fit. A model saved by another program has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FitDetails {
    pub(crate) seed: Option<u64>,
    /// Columns that were left out by name, and so may be left out of new files.
    pub(crate) dropped: Vec<String>,
    pub(crate) training_error: Option<f64>,
    pub(crate) holdout: Option<Holdout>,
    /// Why a classifier has no certificate.
    pub(crate) uncertified: Option<String>,
}

/// How a model did on rows that it never saw.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Holdout {
    pub(crate) rows: usize,
    #[serde(flatten)]
    pub(crate) score: Score,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Score {
    Error(f64),
    Rmse(f64),
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Error(error) => write!(f, "error {}", percent(error)),
            Self::Rmse(rmse) => write!(f, "RMSE {}", significant(rmse, 4)),
        }
    }
}

impl FitDetails {
    const KEY: &str = "rp";

    pub(crate) fn store(&self, file: &mut ModelFile) -> Result<()> {
        file.extra
            .insert(Self::KEY.to_owned(), serde_json::to_string(self)?);
        Ok(())
    }
}

pub(crate) fn load(path: &Path) -> Result<(ModelFile, FitDetails)> {
    let name = || path.display().to_string();
    let file = match ModelFile::load(path) {
        Err(error @ rp_learners::Error::Io { .. }) => return Err(error.into()),
        file => file.with_context(name)?,
    };
    let details = file
        .extra
        .get(FitDetails::KEY)
        .map(|text| serde_json::from_str(text));
    let details = details.transpose().with_context(name)?.unwrap_or_default();
    Ok((file, details))
}

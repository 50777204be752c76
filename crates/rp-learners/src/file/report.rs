//! The report of a fit, which a later release may have added to.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::{Convergence, Note, Report};

/// Leaves out notes and reasons for stopping of unknown kinds, as no prediction depends on them.
pub(super) fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Report, D::Error> {
    let mut report = Value::deserialize(deserializer)?;
    if let Some(Value::Array(notes)) = report.get_mut("notes") {
        notes.retain(|note| Note::deserialize(note).is_ok());
    }
    if let Some(convergence) = report.get_mut("convergence")
        && Convergence::deserialize(&*convergence).is_err()
    {
        *convergence = Value::Null;
    }
    Report::deserialize(report).map_err(D::Error::custom)
}

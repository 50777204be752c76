//! The record of what was read and what was passed over.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::Labels;
use crate::error::some_of;

/// What was read, what was decided and what was skipped. It displays as one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Account {
    pub(crate) name: String,
    /// The format, then any compression and encoding.
    pub(crate) format: Vec<&'static str>,
    pub(crate) rows: usize,
    pub(crate) features: usize,
    labels: Option<String>,
    notes: Vec<String>,
    warnings: Vec<String>,
    skipped: BTreeMap<String, usize>,
}

impl Account {
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(crate) fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Readings that are allowed but may well be wrong. They are not part of the one line: show
    /// them apart.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Counts things left out. `what` is singular, and takes an "s" in the plural.
    pub(crate) fn skip(&mut self, what: &str, count: usize) {
        if count > 0 {
            *self.skipped.entry(what.into()).or_default() += count;
        }
    }

    pub(crate) fn describe_labels(&mut self, labels: &Labels) {
        let (mut seen, most) = (BTreeSet::new(), (labels.texts().len() / 2).min(10));
        let are_few = labels
            .texts()
            .iter()
            .all(|text| !seen.insert(text) || seen.len() <= most);
        if !are_few && labels.are_continuous() {
            self.labels = Some("numeric labels".into());
            return;
        }
        let classes = labels.classes();
        let names = classes.names();
        let noun = if names.len() == 1 { "class" } else { "classes" };
        self.labels = Some(format!("{} {noun} ({})", names.len(), some_of(names)));
        if !classes.respelt.is_empty() {
            self.note(format!(
                "took {} for another spelling of a label",
                some_of(&classes.respelt)
            ));
        }
    }
}

/// "1 row", "2 rows".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if !self.format.is_empty() {
            write!(f, " ({})", self.format.join(", "))?;
        }
        write!(
            f,
            ": {}, {}",
            counted(self.rows, "row"),
            counted(self.features, "feature")
        )?;
        if let Some(labels) = &self.labels {
            write!(f, ", {labels}")?;
        }
        for note in &self.notes {
            write!(f, "; {note}")?;
        }
        for (at, (what, &count)) in self.skipped.iter().enumerate() {
            write!(
                f,
                "{}{}",
                if at == 0 { "; skipped " } else { ", " },
                counted(count, what)
            )?;
        }
        Ok(())
    }
}

//! Lining up the features of a second file with those of a first, or of a model.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use rp_data::{Dataset, IndexBase, ReadOptions, Values, match_names};

use crate::console::Console;
use crate::options::set;
use crate::space::{column_name, column_number};
use crate::text::{counted, grouped, some_of};

/// The features that new rows must have.
pub(crate) struct Expected<'a> {
    /// Whose they are, such as "the model".
    pub(crate) owner: &'a str,
    pub(crate) count: usize,
    /// `None` matches by position.
    pub(crate) names: Option<&'a [String]>,
    /// Whether the new rows were read with `--transpose`.
    pub(crate) transposed: bool,
}

/// The columns to take, unless they are in order already.
pub(crate) struct Matching(Option<Vec<usize>>);

impl Expected<'_> {
    /// Leaves out, unread, the columns that are not wanted, and those that are named in `spare`.
    pub(crate) fn narrow<'s>(
        &self,
        options: ReadOptions,
        spare: impl IntoIterator<Item = &'s String>,
    ) -> ReadOptions {
        let mut names = self.names.unwrap_or_default().to_vec();
        // Columns are found in any case, so a label `y` must not take a feature `Y` with it.
        let is_spare = |spare: &&String| !names.iter().any(|name| name.eq_ignore_ascii_case(spare));
        let options = set(
            options,
            spare.into_iter().filter(is_spare),
            |options, name| options.drop_if_present(name),
        );
        // One more is read, to see whether the input has been projected to more dimensions.
        names.extend(self.next_projected_column());
        set(
            options,
            self.names.map(|_| &names[..]),
            ReadOptions::only_features,
        )
    }

    /// The name after the last of `rp1`, `rp2`, …, if the features have such names.
    fn next_projected_column(&self) -> Option<String> {
        let last = self
            .names?
            .iter()
            .filter_map(|name| column_number(name))
            .max()?;
        Some(column_name(last.checked_add(1)?))
    }

    /// Matches by name where both sides have names, and otherwise by position.
    pub(crate) fn find_in(&self, data: &Dataset, console: &Console) -> Result<Matching> {
        let (owner, found) = (self.owner, data.features());
        let Some((wanted, names)) = self.names.zip(data.feature_names()) else {
            ensure!(
                found == self.count,
                "{owner} has {}, but the input has {}{}",
                counted(self.count, "feature"),
                grouped(found),
                self.advice_on_width(data)
            );
            if self.names.is_some() {
                console.note("The input does not name its features, so they are taken in order.");
            }
            return Ok(Matching(None));
        };
        if wanted == names {
            return Ok(Matching(None));
        }
        let next = self.next_projected_column();
        if let Some(next) =
            next.filter(|next| names.iter().any(|name| name.eq_ignore_ascii_case(next)))
        {
            bail!(
                "the input has {next}, so it was projected to more dimensions than {owner}, and some \
                 of them cannot stand for all; project its rows again, giving the first file to --like"
            );
        }
        let places = match_names(wanted, names);
        let absent = wanted
            .iter()
            .zip(&places)
            .filter(|(_, place)| place.is_none());
        let absent: Vec<_> = absent.map(|(name, _)| name).collect();
        if !absent.is_empty() {
            let in_rows = data.row_names().is_some_and(|rows| {
                match_names(&rows[..rows.len().min(100)], &absent)
                    .iter()
                    .any(Option::is_some)
            });
            // Quoted, a name shows any invisible character that keeps it from matching.
            let used: HashSet<_> = places.iter().flatten().collect();
            let spare = (0..found)
                .filter(|at| !used.contains(at))
                .map(|at| &names[at]);
            let instead = match Vec::from_iter(spare) {
                spare if spare.is_empty() || in_rows => String::new(),
                spare => format!(", and has {} instead", some_of(&spare)),
            };
            bail!(
                "the input lacks {} of {owner}: {}{instead}{}",
                counted(absent.len(), "feature"),
                some_of(&absent),
                match found == self.count {
                    _ if in_rows => format!("; its rows have such names, so {}", self.turn()),
                    true =>
                        "; --by-position takes the columns in order, whatever their names".into(),
                    false if self.next_projected_column().is_some() =>
                        "; project its rows, giving the first file to --like".into(),
                    false => String::new(),
                }
            );
        }
        let places: Vec<_> = places.into_iter().flatten().collect();
        let mut note = "Matched the features by name".to_owned();
        if wanted
            .iter()
            .zip(&places)
            .any(|(name, &at)| *name != names[at])
        {
            note += ", though some are spelt another way";
        }
        if found > self.count {
            note += &format!(", leaving out {}", counted(found - self.count, "other"));
        }
        console.note(note + ".");
        let all: HashSet<_> = wanted.iter().map(String::as_str).collect();
        let is_repeat = |name: &&String| {
            name.strip_suffix(".1")
                .is_some_and(|stem| all.contains(stem))
        };
        if let Some(repeat) = wanted
            .iter()
            .find(is_repeat)
            .filter(|_| !places.is_sorted())
        {
            console.warn(format!(
                "the columns are in another order, and a repeated name such as {repeat:?} \
                 is matched by its order of appearance alone"
            ));
        }
        Ok(Matching(Some(places)))
    }

    fn advice_on_width(&self, data: &Dataset) -> String {
        if data.features() == self.count + 1 {
            "; if one column holds labels or names, leave it out with --drop COLUMN".into()
        } else if data.rows() == self.count {
            format!("; its rows would fit, so {}", self.turn())
        } else {
            String::new()
        }
    }

    fn turn(&self) -> &'static str {
        match self.transposed {
            true => "leave out --transpose",
            false => "add --transpose",
        }
    }
}

impl Matching {
    pub(crate) const IN_ORDER: Self = Self(None);

    pub(crate) fn apply(&self, values: Values) -> Result<Values> {
        Ok(match &self.0 {
            Some(columns) => values.select_cols(columns)?,
            None => values,
        })
    }
}

/// An index base as a model or a record keeps it.
pub(crate) fn index_base(stored: u8) -> IndexBase {
    [IndexBase::Zero, IndexBase::One][usize::from(stored)]
}

//! What each column of a file is for, as far as the options say.

use std::sync::Arc;

use super::names;
use crate::error::excerpt;
use crate::{Account, Error, ReadOptions, Setting};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Feature,
    /// The row's name, or a part of it.
    Name,
    Label,
    /// Describes the measurements, and is not one.
    Annotation,
    Dropped,
    /// Has no name and nothing in it, as after a trailing delimiter.
    Empty,
}

/// The role of each column, and its name if the file gives any.
pub(super) struct Roles {
    pub(super) roles: Vec<Role>,
    pub(super) names: Option<Vec<String>>,
    /// The column of groups, which may have another role too, but is no feature.
    pub(super) group: Option<usize>,
    /// Features that the user or a model asked for, which are never taken for anything else.
    pub(super) kept: Vec<bool>,
}

impl Roles {
    /// Lays the columns that the options name over the `roles` that the format gives.
    pub(super) fn choose(
        mut roles: Vec<Role>,
        names: Option<Vec<String>>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let (header, width) = (names.as_deref(), roles.len());
        let find = |column: &str| names::find(column, header, width);
        let mut kept = vec![false; width];
        for (at, name) in header.unwrap_or_default().iter().enumerate() {
            kept[at] = roles[at] == Role::Feature && !name.is_empty() && options.wants(name);
        }
        for column in &options.kept {
            let at = find(column)?;
            (roles[at], kept[at]) = (Role::Feature, true);
        }
        for name in &options.dropped_if_present {
            if let Some(at) = names::by_name(name, header.unwrap_or_default())? {
                roles[at] = Role::Dropped;
            }
        }
        for column in &options.dropped {
            roles[find(column)?] = Role::Dropped;
        }
        if options.points_to_labels() {
            roles
                .iter_mut()
                .filter(|role| **role == Role::Label)
                .for_each(|role| *role = Role::Annotation);
        }
        if let Some(column) = options.own_label_column() {
            roles[find(column)?] = Role::Label;
        }
        let group = match &options.group_column {
            Some(name) if options.label_file.is_some() => {
                names::by_name(name, header.unwrap_or_default())?
            }
            column => column.as_deref().map(find).transpose()?,
        };
        Ok(Self {
            roles,
            names,
            group,
            kept,
        })
    }

    /// Once the rows' names are known, leaves out the groups and whatever is not wanted. If no name
    /// is wanted, the table is left whole, for the caller to see what it has instead.
    pub(super) fn narrow(&mut self, options: &ReadOptions) -> Result<(), Error> {
        let is_narrowed =
            options.wanted_features.is_some() && self.all(Role::Feature).any(|at| self.kept[at]);
        for at in Vec::from_iter(self.all(Role::Feature)) {
            if Some(at) == self.group || is_narrowed && !self.kept[at] && self.name(at).is_some() {
                self.roles[at] = Role::Dropped;
            }
        }
        self.find(Role::Feature)
            .map(drop)
            .ok_or_else(Error::no_features)
    }

    pub(super) fn all(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(move |&at| self.roles[at] == role)
    }

    pub(super) fn find(&self, role: Role) -> Option<usize> {
        self.all(role).next()
    }

    pub(super) fn name(&self, column: usize) -> Option<&str> {
        Some(self.names.as_ref()?.get(column)?.as_str()).filter(|name| !name.is_empty())
    }

    pub(super) fn label_name(&self) -> Option<String> {
        self.name(self.find(Role::Label)?).map(str::to_owned)
    }

    pub(super) fn feature_names(&self) -> Option<Vec<String>> {
        let name = |at| {
            self.name(at)
                .map_or_else(|| format!("column {at}"), str::to_owned)
        };
        self.names
            .as_ref()
            .map(|_| self.all(Role::Feature).map(name).collect())
    }

    pub(super) fn other_columns(&self) -> Arc<[usize]> {
        (0..self.roles.len())
            .filter(|&at| self.roles[at] != Role::Feature)
            .collect()
    }

    /// What picks a column in the options.
    pub(super) fn argument(&self, column: usize) -> String {
        names::as_argument(column, self.names.as_deref())
    }

    /// Adds the ways to keep a column of text out of the features.
    pub(super) fn hint_at_text(&self, error: Error, column: usize, may_be_labels: bool) -> Error {
        let argument = self.argument(column);
        let label = Setting::LabelColumn(argument.clone());
        error
            .hint([Setting::DropColumn(argument)], "to leave it out")
            .hint(may_be_labels.then_some(label), "if it holds the labels")
    }

    /// Says what each `noun`, a column or a row of the file, was taken for. The names are of `whom`.
    pub(super) fn report(&self, noun: &str, whom: &str, account: &mut Account) {
        let sources = [self.find(Role::Name), self.find(Role::Label), self.group];
        for (at, what) in sources
            .into_iter()
            .zip([&*format!("{whom} names"), "labels", "groups"])
        {
            let Some(at) = at else { continue };
            let name = self.name(at).map(|name| format!(" ({:?})", excerpt(name)));
            account.note(format!(
                "{what} from {noun} {at}{}",
                name.unwrap_or_default()
            ));
        }
        let roles = [Role::Dropped, Role::Annotation, Role::Empty];
        for (role, kind) in roles.into_iter().zip(["dropped", "annotation", "empty"]) {
            let count = self.all(role).filter(|&at| Some(at) != self.group).count();
            account.skip(&format!("{kind} {noun}"), count);
        }
    }
}

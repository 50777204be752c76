//! The part of rp-data's catalogue that downloading needs.

use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Set {
    pub(super) name: String,
    pub(super) credit: String,
    pub(super) licence: String,
    pub(super) file: Vec<Pinned>,
}

/// A file, and what it must be.
#[derive(Deserialize)]
pub(super) struct Pinned {
    pub(super) path: String,
    pub(super) url: String,
    pub(super) sha256: String,
    pub(super) bytes: u64,
}

/// The sets of these names, or all of them if there are no names.
pub(super) fn select(catalogue: &Path, names: &[String]) -> Result<Vec<Set>> {
    #[derive(Deserialize)]
    struct Catalogue {
        set: Vec<Set>,
        #[serde(default)]
        benchmark_set: Vec<Set>,
    }
    let context = || format!("cannot read {}", catalogue.display());
    let text = fs::read_to_string(catalogue).with_context(context)?;
    let listed = toml::from_str::<Catalogue>(&text).with_context(context)?;
    let mut sets = Vec::from_iter(listed.set.into_iter().chain(listed.benchmark_set));

    let known: Vec<_> = sets.iter().map(|set| set.name.as_str()).collect();
    for name in names {
        ensure!(
            known.contains(&name.as_str()),
            "no data set {name:?}; there are {}",
            known.join(", ")
        );
    }
    sets.retain(|set| names.is_empty() || names.contains(&set.name));
    for Pinned { path, .. } in sets.iter().flat_map(|set| &set.file) {
        let stays_inside = Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        ensure!(stays_inside, "the path {path:?} leads out of the cache");
    }
    Ok(sets)
}

//! Layouts with features in rows that are known by the names of their columns.

use crate::read::number::Kind;
use crate::read::roles::Role;
use crate::read::sample::{Column, Row};

/// The column that names the features: the first, or the next after pandas' row numbers.
fn first(names: &[String], rows: &[Row<'_>]) -> usize {
    let is_unnamed = names.len() > 1 && matches!(&*plain(&names[0]), "" | "unnamed0");
    usize::from(is_unnamed && Column(rows, 0).numbers().are_a_run(3))
}

/// Of the columns after `first`, those that pass the test are samples.
fn roles(first: usize, width: usize, is_sample: impl Fn(usize) -> bool) -> Vec<Role> {
    let role = |at| match at {
        at if at == first => Role::Name,
        at if at > first && is_sample(at) => Role::Feature,
        _ => Role::Annotation,
    };
    (0..width).map(role).collect()
}

/// In lower case, with only its letters and digits, since R respells the rest.
fn plain(name: &str) -> String {
    name.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

fn find(names: &[String], wanted: &str) -> Option<usize> {
    // Every table's header is searched, so no name is copied.
    names.iter().position(|name| {
        let letters = name.bytes().filter(u8::is_ascii_alphanumeric);
        letters
            .map(|byte| byte.to_ascii_lowercase())
            .eq(wanted.bytes())
    })
}

/// Subread's featureCounts, perhaps cut down to the length. Extra attributes follow that.
pub(super) fn feature_counts(names: &mut [String], rows: &[Row<'_>]) -> Option<Vec<Role>> {
    let length = find(names, "length")?;
    let places = ["chr", "start", "end", "strand"].map(|name| find(names, name));
    let is_attribute = |&at: &usize| Column(rows, at).is_text();
    let last = length + (length + 1..names.len()).take_while(is_attribute).count();
    let is_sample = |at| !(length..=last).contains(&at) && !places.contains(&Some(at));
    let first = Some(first(names, rows)).filter(|&at| plain(&names[at]) == "geneid");
    (first.is_some() || !places.contains(&None))
        .then(|| roles(first.unwrap_or(0), names.len(), is_sample))
}

/// QIIME's classic table, as `biom convert --to-tsv` writes it, perhaps with the taxonomy last.
pub(super) fn otu_table(names: &mut [String], rows: &[Row<'_>]) -> Option<Vec<Role>> {
    const TAXONOMY: [&str; 4] = ["taxonomy", "consensuslineage", "taxon", "confidence"];
    let is_sample = |at: usize| !TAXONOMY.contains(&&*plain(&names[at]));
    let first = first(names, rows);
    matches!(&*plain(&names[first]), "otuid" | "xotuid")
        .then(|| roles(first, names.len(), is_sample))
}

/// MZmine's `row ID, row m/z, …, FILE Peak area`, or since version 3 `id, …, datafile:FILE:area`.
/// Areas are read if there are any, and else heights.
pub(super) fn mzmine(names: &mut [String], _: &[Row<'_>]) -> Option<Vec<Role>> {
    const MEASURES: [(&str, &str); 6] = [
        ("", " Peak area"),
        ("", ".Peak.area"),
        ("datafile:", ":area"),
        ("", " Peak height"),
        ("", ".Peak.height"),
        ("datafile:", ":height"),
    ];
    let is_modular =
        find(names, "mz").is_some() && names.iter().any(|name| name.starts_with("datafile:"));
    find(names, "rowmz")
        .map(drop)
        .or(is_modular.then_some(()))?;
    let samples = MEASURES.iter().find_map(|(start, end)| {
        let file = |name: &String| {
            let (head, rest) = name.split_at_checked(start.len())?;
            let (file, tail) = rest.split_at_checked(rest.len().checked_sub(end.len())?)?;
            (head.eq_ignore_ascii_case(start) && tail.eq_ignore_ascii_case(end))
                .then(|| file.to_owned())
        };
        Some(Vec::from_iter(names.iter().map(file)))
            .filter(|files| files.iter().any(Option::is_some))
    });
    let Some(samples) = samples else {
        // The suffixes have been taken off, as they often are to match a sheet of samples.
        let is_sample = |at: usize| {
            !["row ", "row."]
                .iter()
                .any(|start| names[at].to_lowercase().starts_with(start))
        };
        return Some(roles(0, names.len(), is_sample));
    };
    let roles = roles(0, names.len(), |at| samples[at].is_some());
    for (name, file) in names.iter_mut().zip(samples) {
        file.into_iter().for_each(|file| *name = file);
    }
    Some(roles)
}

/// XCMS's `peakTable`, `diffreport` and `featureDefinitions` with the values beside them, and
/// CAMERA's peak list. After `npeaks` comes a count of peaks for each class, named as the class is.
pub(super) fn xcms(names: &mut [String], rows: &[Row<'_>]) -> Option<Vec<Role>> {
    const OTHERS: [&str; 13] = [
        "mslevel", "peakidx", "metlin", "isotopes", "adduct", "pcgroup", "mz", "mzmed", "mzmin",
        "mzmax", "rt", "rtmed", "maxint",
    ];
    let limits = ["mzmin", "mzmax", "rtmin", "rtmax"].map(|name| find(names, name));
    let last = limits
        .into_iter()
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .max()?;
    let peaks = find(names, "npeaks");
    let is_count = |&at: &usize| {
        let fits = |row: &Row<'_>| match (row.kind(at), peaks.map(|peaks| row.kind(peaks))) {
            (Kind::Number(count), Some(Kind::Number(all))) => {
                count.fract() == 0.0 && (0.0..=all).contains(&count)
            }
            _ => false,
        };
        rows.iter().all(fits)
    };
    let after = peaks.map_or(last, |peaks| peaks.max(last)) + 1;
    let first = after + (after..names.len()).take_while(is_count).count();
    Some(roles(0, names.len(), |at| {
        at >= first && !OTHERS.contains(&&*plain(&names[at]))
    }))
}

/// An axis, such as `Wavelength (nm)`, and then a spectrum in each column. The axis may come again
/// before each spectrum, or in another unit.
pub(super) fn spectra(names: &mut [String], rows: &[Row<'_>]) -> Option<Vec<Role>> {
    const STARTS: [&str; 7] = [
        "wavelength",
        "wavenumber",
        "ramanshift",
        "chemicalshift",
        "frequency",
        "energy",
        "lambda",
    ];
    const UNITS: [&str; 9] = ["nm", "cm1", "1cm", "ppm", "mz", "ev", "hz", "2theta", "λ"];
    let is_axis = |at: usize| {
        let (name, axis) = (plain(&names[at]), Column(rows, at).numbers());
        (STARTS.iter().any(|start| name.starts_with(start)) || UNITS.contains(&&*name))
            && axis.are_monotone(rows.len())
    };
    let first = first(names, rows);
    let is_shared = |at: usize| {
        names[at] != names[first] || Column(rows, at).numbers().0 == Column(rows, first).numbers().0
    };
    let has_one_axis =
        is_axis(first) && (first + 1..names.len()).all(|at| !is_axis(at) || is_shared(at));
    has_one_axis.then(|| roles(first, names.len(), |at| !is_axis(at)))
}

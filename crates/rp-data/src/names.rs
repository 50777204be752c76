//! What a name says, and matching the names of one file with those of another.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

/// Where each of the `wanted` names is among `names`, in time linear in their lengths.
///
/// A name that is not there as it stands is looked for after Unicode normalisation (NFKC) and
/// without the spaces around it, then in any case, as a number (`900.50` is `900.5`), without a
/// leading `#`, as R respells it (`X1.a` is `1-a`), and without a file's folder and extension
/// (`bam/S1.bam` is `S1`). Such a match counts only if no other name on either side could be meant.
///
/// ```
/// let wanted = ["HLA-A", "tp53", "MYC"];
/// let places = rp_data::match_names(&wanted, &["TP53", "HLA.A"]);
/// assert_eq!(places, [Some(1), Some(0), None]);
/// ```
pub fn match_names(wanted: &[impl AsRef<str>], names: &[impl AsRef<str>]) -> Vec<Option<usize>> {
    let wanted: Vec<_> = wanted.iter().map(AsRef::as_ref).collect();
    places(&wanted, &Vec::from_iter(names.iter().map(AsRef::as_ref)))
}

fn places(wanted: &[&str], names: &[&str]) -> Vec<Option<usize>> {
    let exact: HashMap<_, _> = (0..names.len()).rev().map(|at| (names[at], at)).collect();
    // A table's reader trims names, so its `a` may be the wanted ` a` and not the wanted `a`.
    let padded = wanted
        .iter()
        .filter(|name| name.trim() != **name && !exact.contains_key(*name));
    let doubtful: HashSet<_> = padded.map(|name| name.trim()).collect();
    let place = |name: &&str| {
        exact
            .get(name)
            .copied()
            .filter(|_| !doubtful.contains(name))
    };
    let mut places: Vec<_> = wanted.iter().map(place).collect();
    for (respell, is_one_way) in RESPELLINGS {
        if !places.contains(&None) {
            break;
        }
        let taken: HashSet<_> = places.iter().flatten().copied().collect();
        let (ours, theirs) = (by_key(wanted, respell), by_key(names, respell));
        for (name, place) in wanted.iter().zip(&mut places).filter(|p| p.1.is_none()) {
            let key = respell(name);
            // `a-b` and `a+b` are both `a.b` to R, but neither is the other.
            let is_meant = |&at: &usize| {
                !taken.contains(&at)
                    && (!is_one_way || [name, names[at]].map(folded).contains(&key))
            };
            *place = ours[&key].and_then(|_| *theirs.get(&key)?).filter(is_meant);
        }
    }
    places
}

type Respelling = fn(&str) -> String;

/// From the strictest, each with whether one of the two names must already be so spelt.
const RESPELLINGS: [(Respelling, bool); 6] = [
    (normalised, false),
    (folded, false),
    (as_number, false),
    (unmarked, true),
    (as_in_r, true),
    (file_stem, true),
];

/// The first place of each key, or `None` if different names share it.
fn by_key(names: &[&str], respell: Respelling) -> HashMap<String, Option<usize>> {
    let mut places = HashMap::with_capacity(names.len());
    for (at, name) in names.iter().enumerate() {
        let place = places.entry(respell(name)).or_insert(Some(at));
        *place = place.filter(|&first| names[first] == *name);
    }
    places
}

/// Every spelling under which [`match_names`] could find a name.
pub(crate) fn spellings(name: &str) -> impl Iterator<Item = String> {
    // One with an invisible character more is no match, but is read so that an error can show it.
    let is_invisible = |c: char| !c.is_ascii() && c.escape_debug().len() > 1;
    let near = (!name.is_ascii()).then(|| folded(name).replace(is_invisible, ""));
    RESPELLINGS[1..]
        .iter()
        .map(move |(respell, _)| respell(name))
        .chain(near)
}

fn normalised(name: &str) -> String {
    let name = name.trim();
    match name.is_ascii() {
        true => name.into(),
        false => name.nfkc().collect(),
    }
}

pub(crate) fn folded(name: &str) -> String {
    normalised(name).to_lowercase()
}

/// Without the zeros that end a fraction. Those that start a number are part of a code.
fn as_number(name: &str) -> String {
    let name = name.trim();
    match name.contains('.') && name.bytes().all(|byte| b"0123456789.-".contains(&byte)) {
        true => name.trim_end_matches('0').trim_end_matches('.').into(),
        false => folded(name),
    }
}

/// A table's reader takes the `#` off the start of a header.
fn unmarked(name: &str) -> String {
    folded(name.trim().trim_start_matches('#'))
}

/// As R's `make.names` has it.
fn as_in_r(name: &str) -> String {
    let name = folded(name);
    let mut letters = name.chars();
    let starts_well = match (letters.next(), letters.next()) {
        (Some('.'), next) => !next.is_some_and(|c| c.is_ascii_digit()),
        (first, _) => first.is_some_and(char::is_alphabetic),
    };
    let valid = name.replace(|c: char| !c.is_alphanumeric() && c != '_', ".");
    if starts_well {
        valid
    } else {
        format!("x{valid}")
    }
}

/// The sample that a file of reads or spectra is named after.
fn file_stem(name: &str) -> String {
    const EXTENSIONS: [&str; 10] = [
        ".bam", ".sam", ".cram", ".cel", ".cel.gz", ".mzml", ".mzxml", ".mzdata", ".cdf", ".raw",
    ];
    const STAGES: [&str; 3] = ["aligned.sortedbycoord.out", "aligned.out", ".sorted"];
    let name = folded(name);
    let Some(path) = EXTENSIONS.iter().find_map(|end| name.strip_suffix(end)) else {
        return name;
    };
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let stem = STAGES.iter().find_map(|end| file.strip_suffix(end));
    stem.map_or(file, |stem| stem.trim_end_matches(['.', '_']))
        .into()
}

pub(crate) fn is_one_of(name: &str, words: &[&str]) -> bool {
    let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
    words.iter().any(|word| word.eq_ignore_ascii_case(&letters))
}

/// Whether a header cell announces identifiers, which are no feature even if they are numbers.
pub(crate) fn is_identifier(name: &str) -> bool {
    const WORDS: [&str; 28] = [
        "otuid",
        "featureid",
        "symbol",
        "genesymbol",
        "entrez",
        "probeset",
        "sampleno",
        "samplenumber",
        "id",
        "idref",
        "index",
        "row",
        "rowid",
        "rownames",
        "unnamed0",
        "name",
        "sample",
        "sampleid",
        "samplename",
        "subject",
        "subjectid",
        "patient",
        "patientid",
        "gene",
        "geneid",
        "entrezid",
        "probe",
        "probeid",
    ];
    is_one_of(name, &WORDS)
}

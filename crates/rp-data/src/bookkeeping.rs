//! Finding columns that count the rows, identify them or copy the labels, which would pass for good features.

use std::collections::{HashMap, HashSet};

use crate::error::some_of;
use crate::names::{is_identifier, is_one_of};
use crate::values::ValuesExt;
use crate::{Dataset, Error, Labels, ReadOptions, Setting, Values};

/// A column is doubted if fewer than this share of files like it would have one by chance.
const FALSE_ALARMS: f64 = 0.01;

/// Refuses features that are bookkeeping, but for those that the options ask for.
pub(crate) fn refuse(data: &Dataset, options: &ReadOptions) -> Result<(), Error> {
    let kept: HashSet<_> = options
        .kept
        .iter()
        .filter_map(|column| data.feature_of(column))
        .collect();
    let is_doubted = |&feature: &usize| {
        !kept.contains(&feature)
            && !data
                .feature_names()
                .is_some_and(|names| options.wants(&names[feature]))
    };
    for (found, what) in [
        (label_copies(data), "recodes the labels one to one"),
        (counters(data), "counts the rows"),
        (
            serial_numbers(data),
            "has whole numbers in order, in rows that are sorted by label",
        ),
        (identifiers(data), "is named like an identifier"),
    ] {
        let doubted = found.into_iter().filter(is_doubted).take(20);
        let columns: Vec<_> = doubted.map(|feature| data.column_of(feature)).collect();
        let subject = match columns.len() {
            0 => continue,
            1 => "column",
            _ => "each of the columns",
        };
        let reason = format!(
            "{subject} {} {what}, so as a feature it could give the labels away",
            some_of(&columns)
        );
        let each = |setting: fn(String) -> Setting| columns.iter().cloned().map(setting);
        return Err(Error::ambiguous(reason)
            .hint(each(Setting::DropColumn), "to leave it out")
            .hint(each(Setting::KeepColumn), "if it is a measurement"));
    }
    Ok(())
}

/// The features that could tell two rows apart. There may be billions of others.
fn stored_in(values: &Values, rows: [usize; 2]) -> Vec<usize> {
    let entries = rows.into_iter().flat_map(|row| values.entries(row));
    let mut features: Vec<_> = entries.map(|(feature, _)| feature).collect();
    features.sort_unstable();
    features.dedup();
    features
}

/// The rows and values of a feature that are not missing, with both zeros as one.
fn column(values: &Values, feature: usize) -> impl Iterator<Item = (usize, f64)> {
    let all = (0..values.rows()).map(move |row| (row, values.entry(row, feature) + 0.0));
    all.filter(|(_, value)| !value.is_nan())
}

/// Those of the `found` features, each with the logarithm of its chance, that are too unlikely among
/// all that could have passed the same test.
fn beyond_chance(
    mut found: Vec<(usize, f64)>,
    values: &Values,
    could_pass: impl Fn(usize) -> bool,
) -> Vec<usize> {
    if found.is_empty() {
        return Vec::new();
    }
    let trials = match values {
        Values::SparseF32(x) => x.cols().min(x.view().nonzeros()),
        Values::SparseF64(x) => x.cols().min(x.view().nonzeros()),
        _ => (0..values.cols()).filter(|&at| could_pass(at)).count(),
    };
    let most = FALSE_ALARMS.ln() - (trials.max(1) as f64).ln();
    found.retain(|&(_, ln_chance)| ln_chance < most);
    found.into_iter().map(|(feature, _)| feature).collect()
}

fn ln_factorial(n: usize) -> f64 {
    (2..=n).map(|factor| (factor as f64).ln()).sum()
}

/// Columns of whole numbers that never repeat, though their range has little room to spare.
fn counters(data: &Dataset) -> Vec<usize> {
    let (values, rows) = (data.values(), data.rows());
    // That n draws from the m whole numbers of the column's range all differ.
    let ln_chance = |feature: usize| {
        let (mut seen, mut least, mut most) = (HashSet::new(), f64::MAX, f64::MIN);
        for (_, value) in column(values, feature) {
            (least, most) = (least.min(value), most.max(value));
            let is_close = most - least < 4.0 * rows as f64;
            if value.fract() != 0.0 || !is_close || !seen.insert(value.to_bits()) {
                return None;
            }
        }
        let room = most - least + 1.0;
        let ln = (0..seen.len()).map(|used| (1.0 - used as f64 / room).ln());
        Some((feature, ln.sum::<f64>()))
    };
    let candidates = stored_in(values, [0, rows - 1]).into_iter();
    let found: Vec<_> = candidates.filter_map(ln_chance).collect();
    // Where most columns are so, they are ranks.
    if found.len() > 1 && 2 * found.len() > data.features() {
        return Vec::new();
    }
    let is_whole = |at| column(values, at).all(|(_, value)| value.fract() == 0.0);
    beyond_chance(found, values, is_whole)
}

/// Whether the label changes from one row to the next under half as often as in a random order.
fn are_in_runs(labels: &Labels) -> bool {
    let (classes, rows) = (labels.classes(), labels.texts().len() as f64);
    let alike: f64 = classes
        .counts()
        .iter()
        .map(|&count| (count as f64 / rows).powi(2))
        .sum();
    let changes = classes
        .indices()
        .chunk_by(|a, b| a == b)
        .count()
        .saturating_sub(1);
    (2 * changes) as f64 <= rows * (1.0 - alike)
}

/// Columns of whole numbers that follow the order of the rows, where the labels do too.
fn serial_numbers(data: &Dataset) -> Vec<usize> {
    /// On average, as for the visits of a patient. A dose or a grade has more.
    const MOST_REPEATS: usize = 4;
    let (values, rows) = (data.values(), data.rows());
    // That the column's values, shuffled, rise or fall.
    let ln_chance = |feature: usize| {
        let numbers = || (0..rows).map(move |row| values.entry(row, feature));
        if !numbers().is_sorted() && !numbers().is_sorted_by(|a, b| a >= b) {
            return None;
        }
        let numbers = Vec::from_iter(numbers());
        let runs = Vec::from_iter(numbers.chunk_by(|a, b| a == b).map(<[f64]>::len));
        let is_whole = numbers.iter().all(|value| value.fract() == 0.0);
        let ways: f64 = runs.iter().copied().map(ln_factorial).sum();
        (is_whole && runs.len() > 2 && runs.len() * MOST_REPEATS >= rows)
            .then(|| (feature, 2_f64.ln() + ways - ln_factorial(rows)))
    };
    let found = Vec::from_iter(
        stored_in(values, [0, rows - 1])
            .into_iter()
            .filter_map(ln_chance),
    );
    // Where most columns are so, the rows are a series.
    let is_series = found.len() > 1 && 2 * found.len() > data.features();
    if found.is_empty() || is_series || !data.labels().is_some_and(are_in_runs) {
        return Vec::new();
    }
    beyond_chance(found, values, |_| true)
}

/// Columns of whole numbers under such a name as `patient_id`. The counts of a word are mostly one value.
fn identifiers(data: &Dataset) -> Vec<usize> {
    const LEAST_VALUES: usize = 5;
    let (values, names) = (data.values(), data.feature_names().unwrap_or_default());
    let is_varied = |feature: usize| {
        let mut counts = HashMap::<u64, usize>::new();
        for (_, value) in column(values, feature) {
            *counts.entry(value.to_bits()).or_default() += 1;
        }
        let is_whole = counts
            .keys()
            .all(|&bits| f64::from_bits(bits).fract() == 0.0);
        is_whole
            && counts
                .values()
                .max()
                .is_some_and(|most| most * LEAST_VALUES <= data.rows())
    };
    let features = (0..names.len()).filter(|&feature| may_identify(&names[feature]));
    features.filter(|&feature| is_varied(feature)).collect()
}

/// Wider than what the readers take for row names, since here the user is asked.
fn may_identify(name: &str) -> bool {
    const CODES: [&str; 6] = ["mrn", "eid", "ptid", "seqn", "subjid", "usubjid"];
    const THINGS: [&str; 6] = [
        "case",
        "participant",
        "patient",
        "record",
        "sample",
        "subject",
    ];
    // A word of `record_id`, `id patient` or `recordId`, but not of `lipid` or `BID`.
    let has_id = name
        .split([' ', '_', '.', '-'])
        .any(|word| word.eq_ignore_ascii_case("id"))
        || ["Id", "ID"].iter().any(|end| {
            name.strip_suffix(end)
                .is_some_and(|stem| stem.ends_with(char::is_lowercase))
        });
    let lower = name.to_ascii_lowercase();
    let is_numbered = ["id", "no", "no.", "nr", "num", "number"]
        .iter()
        .any(|end| {
            lower
                .strip_suffix(end)
                .is_some_and(|stem| is_one_of(stem, &THINGS))
        });
    has_id || is_numbered || is_one_of(name, &CODES) || is_identifier(name)
}

/// Columns with one value for each class and another for every other class.
fn label_copies(data: &Dataset) -> Vec<usize> {
    let (values, Some(labels)) = (data.values(), data.labels()) else {
        return Vec::new();
    };
    let (classes, targets) = (labels.classes(), labels.numbers().ok());
    let (class_of, count) = (classes.indices(), classes.names().len());
    let Some(other) = class_of.iter().position(|&class| class != class_of[0]) else {
        return Vec::new();
    };
    // That the column's values, shuffled, fall into the classes.
    let ln_chance = |feature: usize| {
        let (mut codes, mut used) = (HashMap::new(), HashSet::new());
        for (row, value) in column(values, feature) {
            let (code, size) = codes.entry(class_of[row]).or_insert((value, 0));
            if *code != value || *size == 0 && !used.insert(value.to_bits()) {
                return None;
            }
            *size += 1;
        }
        let mut alike = HashMap::<usize, usize>::new();
        codes
            .values()
            .for_each(|code| *alike.entry(code.1).or_default() += 1);
        // Classes of one size may swap codes, unless the codes are the labels themselves.
        let is_same = targets
            .as_ref()
            .is_some_and(|y| column(values, feature).all(|(row, value)| value == y[row]));
        let ways = alike.iter().map(|(&size, &classes)| {
            classes as f64 * ln_factorial(size) + if is_same { 0.0 } else { ln_factorial(classes) }
        });
        let rows = codes.values().map(|code| code.1).sum();
        let ln_chance = ways.sum::<f64>() - ln_factorial(rows);
        (ln_chance < FALSE_ALARMS.ln()).then_some((feature, ln_chance))
    };
    // Two rows of a class rule out most columns, which a sparse matrix is slow to give in full.
    let twin = |row: usize| (row + 1..data.rows()).find(|&next| class_of[next] == class_of[row]);
    let pairs = [0, other].map(|row| [row, twin(row).unwrap_or(row)]);
    let agree = |&feature: &usize| {
        let gaps = pairs.map(|[a, b]| values.entry(a, feature) - values.entry(b, feature));
        gaps.iter().all(|gap| *gap == 0.0 || gap.is_nan())
    };
    let candidates = stored_in(values, [0, other]).into_iter().filter(agree);
    let found: Vec<_> = candidates.filter_map(ln_chance).collect();
    let has_few_values = |at| {
        let mut seen = HashSet::new();
        column(values, at).all(|(_, value)| !seen.insert(value.to_bits()) || seen.len() <= count)
    };
    beyond_chance(found, values, has_few_values)
}

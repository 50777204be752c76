//! The invariants of rp-data's readers.

use std::collections::HashSet;
use std::io::Cursor;
use std::panic;
use std::path::Path;
use std::sync::Once;

use rp_data::{Dataset, Error, ReadOptions, Values};

use crate::case::Case;
use crate::seal;

/// A few bytes may rightly describe a sparse matrix of more rows, which are slow to compare.
const MOST_ROWS: usize = 10_000;

/// Delimited text, plain or compressed, known layouts, and label files.
pub fn table(input: &[u8]) -> bool {
    let case = Case::new(input);
    !is_array(case.data) && !is_container(case.data) && check(&case, "data", case.data)
}

/// LIBSVM text.
pub fn libsvm(input: &[u8]) -> bool {
    let case = Case::new(input);
    case.data.contains(&b':') && check(&case, "data.libsvm", case.data)
}

/// Matrix Market text.
pub fn market(input: &[u8]) -> bool {
    let case = Case::new(input);
    case.data.starts_with(b"%%") && check(&case, "data.mtx", case.data)
}

/// `.npy` and `.npz` files, and archives made of members that each follow a line `--NAME`.
pub fn arrays(input: &[u8]) -> bool {
    let case = Case::new(input);
    match case.data {
        [b'-', b'-', members @ ..] => check(&case, "data.npz", &seal::archive(members)),
        data => is_array(data) && check(&case, "data", data),
    }
}

/// Parquet and `.xls` files, and workbooks made of members that each follow a line `--NAME`.
pub fn containers(input: &[u8]) -> bool {
    // rp-data turns a panic of the libraries that parse these into an error, so that is no finding.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let file = info.location().map_or("", panic::Location::file);
            if file.contains("rp-data") || file.contains("fuzz/src") {
                report(info);
            }
        }));
    });
    let case = Case::new(input);
    match case.data {
        [b'-', b'-', members @ ..] => check(&case, "data.xlsx", &seal::archive(members)),
        data => is_container(data) && check(&case, "data", data),
    }
}

fn is_container(data: &[u8]) -> bool {
    data.starts_with(b"PAR1") || data.starts_with(b"\xD0\xCF")
}

fn is_array(data: &[u8]) -> bool {
    matches!(data, [b'P', b'K', ..] | [0x93, ..])
}

/// A file reads the same whole, through a pipe and in chunks, or is refused in all three ways.
fn check(case: &Case<'_>, name: &str, bytes: &[u8]) -> bool {
    let path = case.folder.file(name, bytes);
    let whole = case.options.read(&path);
    if whole.as_ref().is_ok_and(|data| data.rows() > MOST_ROWS) || is_out_of_memory(&whole) {
        return false;
    }
    let piped = case.options.read_from(name, Cursor::new(bytes.to_vec()));
    let mut options = case.options.clone().chunk_rows(case.chunk_rows);
    // Chunks would otherwise settle the base from the first of them, as is documented.
    if let Some(base) = whole.as_ref().ok().and_then(Dataset::index_base) {
        options = options.index_base(base);
    }
    match (whole, piped, stream(&options, &path)) {
        (Ok(whole), Ok(piped), Ok(mut chunks)) => {
            let width = chunks.last().map(Dataset::features);
            // Rows that are skipped after the last chunk may still widen a LIBSVM file.
            if let Some(last) = chunks.last_mut().filter(|_| case.skips_rows) {
                last.widen(whole.features()).unwrap();
            }
            check_dataset(&whole, case.allows_missing);
            check_parts(&whole, &[piped]);
            check_parts(&whole, &chunks);
            let count = options.count(&path).unwrap();
            assert_eq!(count.rows(), whole.rows());
            assert_eq!(Some(count.features()), width);
            true
        }
        (Err(whole), Err(piped), Err(streamed)) => {
            [whole, piped, streamed].iter().for_each(check_message);
            false
        }
        // The first chunk of a LIBSVM file may settle another base than the whole does.
        (Err(_), Err(_), Ok(chunks)) if chunks.len() > 1 && chunks[0].index_base().is_some() => {
            false
        }
        // Only a whole file shows its bookkeeping.
        (Err(Error::Ambiguous { .. }), Err(_), Ok(_)) if case.is_training => false,
        (whole, piped, chunks) => panic!(
            "whole: {:?}\npiped: {:?}\nin chunks: {:?}",
            whole.err(),
            piped.err(),
            chunks.err()
        ),
    }
}

/// Only the offsets of the 10⁸ rows that a sparse matrix may have can exceed the fuzzer's heap.
fn is_out_of_memory(outcome: &Result<Dataset, Error>) -> bool {
    let Err(Error::Core(rp_core::Error::Allocation { bytes, .. })) = outcome else {
        return false;
    };
    assert!(*bytes < 1 << 30, "a small file asked for {bytes} bytes");
    true
}

fn stream(options: &ReadOptions, path: &Path) -> Result<Vec<Dataset>, Error> {
    options.chunks(path)?.collect()
}

fn check_message(error: &Error) {
    let message = error.to_string();
    assert!(!message.contains(char::is_control), "{message:?}");
}

fn check_dataset(data: &Dataset, allows_missing: bool) {
    assert!(data.rows() > 0 && data.features() > 0);
    for (column, bits) in rows(data).into_iter().flatten() {
        let value = f64::from_bits(bits);
        assert!(column < data.features());
        assert!(
            value.is_finite() || (allows_missing && value.is_nan()),
            "{value}"
        );
    }
    if let Some(names) = data.row_names() {
        assert_eq!(names.len(), data.rows());
    }
    if let Some(names) = data.feature_names() {
        assert_eq!(names.len(), data.features());
        assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len());
    }
    if let Some(labels) = data.labels() {
        assert_eq!(labels.texts().len(), data.rows());
        assert!(labels.texts().iter().all(|label| !label.is_empty()));
        assert_eq!(labels.classes().counts().iter().sum::<usize>(), data.rows());
    }
    assert!(
        data.groups()
            .is_none_or(|groups| groups.len() == data.rows())
    );
    let account = data.account().to_string();
    assert!(!account.contains(char::is_control), "{account:?}");
}

fn check_parts(whole: &Dataset, parts: &[Dataset]) {
    let names = |data: &Dataset| data.row_names().unwrap_or_default().to_vec();
    let labels = |data: &Dataset| data.labels().map_or(Vec::new(), |l| l.texts().to_vec());
    assert_eq!(rows(whole), Vec::from_iter(parts.iter().flat_map(rows)));
    assert_eq!(names(whole), Vec::from_iter(parts.iter().flat_map(names)));
    // Labels of LIBSVM that cannot be used are left out a chunk at a time.
    if whole.labels().is_some() || whole.index_base().is_none() {
        assert_eq!(labels(whole), Vec::from_iter(parts.iter().flat_map(labels)));
    }
    assert_eq!(parts.last().map(Dataset::features), Some(whole.features()));
    for part in parts {
        assert_eq!(part.feature_names(), whole.feature_names());
    }
}

/// Each row's stored columns and values, the values as bits so that NaN equals itself.
fn rows(data: &Dataset) -> Vec<Vec<(usize, u64)>> {
    let values = data.values().clone().into_f64().unwrap();
    let bits = |(column, value): (usize, f64)| (column, value.to_bits());
    let row = |i| match &values {
        Values::DenseF64(x) => x
            .row(i)
            .unwrap()
            .iter()
            .copied()
            .enumerate()
            .map(bits)
            .collect(),
        Values::SparseF64(x) => x.view().row(i).unwrap().iter().map(bits).collect(),
        narrow => panic!("{narrow:?} was not widened"),
    };
    (0..data.rows()).map(row).collect()
}

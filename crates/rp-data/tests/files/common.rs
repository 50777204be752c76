//! Shorthands for every test.

use std::fmt::Debug;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use rp_core::{CsrMatrix, Matrix};
use rp_data::{Dataset, Error, Hint, ReadOptions, Setting, Values};
use tempfile::TempDir;

/// The matrix in every fixture.
pub(crate) const X: [[f64; 3]; 2] = [[1.5, 0.0, -2.0], [0.0, 4.0, 0.25]];

pub(crate) fn options() -> ReadOptions {
    ReadOptions::new()
}

pub(crate) fn try_read(options: &ReadOptions, bytes: impl AsRef<[u8]>) -> Result<Dataset, Error> {
    options.read_from("test", Cursor::new(bytes.as_ref().to_vec()))
}

#[track_caller]
pub(crate) fn read(options: &ReadOptions, bytes: impl AsRef<[u8]>) -> Dataset {
    match try_read(options, &bytes) {
        Ok(data) => data,
        Err(error) => panic!("{error}\nin {:?}", String::from_utf8_lossy(bytes.as_ref())),
    }
}

/// Asserts a failure whose message and hints have all these parts.
#[track_caller]
pub(crate) fn fails<T: Debug>(outcome: Result<T, Error>, parts: &[&str]) {
    let error = outcome.unwrap_err();
    assert!(!error.to_string().contains(" --"), "{error} names a flag");
    let settings = Vec::from_iter(error.hints().iter().map(|hint| &hint.settings));
    mentions(&format!("{error} {settings:?}"), parts);
}

#[track_caller]
pub(crate) fn refused(options: &ReadOptions, bytes: impl AsRef<[u8]>, parts: &[&str]) {
    fails(try_read(options, bytes), parts);
}

/// The options with a hint's settings added.
pub(crate) fn follow(options: &ReadOptions, hint: &Hint) -> ReadOptions {
    let apply = |options: ReadOptions, setting: &Setting| match setting {
        Setting::AllowMissing => options.allow_missing(true),
        Setting::Array(name) => options.array(name),
        Setting::Decimal(mark) => options.decimal(*mark),
        Setting::DropColumn(column) => options.drop_column(column),
        Setting::Header(header) => options.header(*header),
        Setting::KeepColumn(column) => options.keep_column(column),
        Setting::KeepLabelCase => options.keep_label_case(true),
        Setting::LabelColumn(column) => options.label_column(column),
        Setting::RowNames(names) => options.row_names(*names),
        Setting::Sheet(name) => options.sheet(name),
        Setting::SkipLine(line) => options.skip_line(*line),
        Setting::SkipUnlabelled => options.skip_unlabelled(true),
        Setting::Transpose(transpose) => options.transpose(*transpose),
        other => panic!("{other:?} needs more than the hint says"),
    };
    hint.settings.iter().fold(options.clone(), apply)
}

/// Asserts a refusal, and reads again as its hint number `at` says.
#[track_caller]
pub(crate) fn after_hint(options: &ReadOptions, bytes: impl AsRef<[u8]>, at: usize) -> Dataset {
    let error = try_read(options, &bytes).unwrap_err();
    assert!(at < error.hints().len(), "{error} has too few hints");
    read(&follow(options, &error.hints()[at]), bytes)
}

#[track_caller]
pub(crate) fn reports(data: &Dataset, parts: &[&str]) {
    mentions(&data.account().to_string(), parts);
}

#[track_caller]
fn mentions(message: &str, parts: &[&str]) {
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "{message:?} lacks one of {parts:?}"
    );
    assert!(!message.contains('\n'), "{message:?} is not one line");
}

/// The values in full, whatever their storage.
pub(crate) fn rows(data: &Dataset) -> Vec<Vec<f64>> {
    let dense = |x: &Matrix<f64>, i| x.row(i).unwrap().to_vec();
    let sparse = |x: &CsrMatrix<f64>, i| {
        let mut row = vec![0.0; x.cols()];
        x.view()
            .row(i)
            .unwrap()
            .iter()
            .for_each(|(j, value)| row[j] += value);
        row
    };
    match data.values().clone().into_f64().unwrap() {
        Values::DenseF64(x) => (0..x.rows()).map(|i| dense(&x, i)).collect(),
        Values::SparseF64(x) => (0..x.rows()).map(|i| sparse(&x, i)).collect(),
        narrow => panic!("{narrow:?} was not widened"),
    }
}

pub(crate) fn labels(data: &Dataset) -> Vec<String> {
    let classes = data.labels().unwrap().classes();
    classes
        .indices()
        .iter()
        .map(|&class| classes.names()[class].clone())
        .collect()
}

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/files/fixtures")
        .join(name)
}

/// An `.npy` file, put together by hand.
pub(crate) fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let text = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [
        b"\x93NUMPY\x01\x00",
        &(text.len() as u16).to_le_bytes()[..],
        text.as_bytes(),
        data,
    ]
    .concat()
}

pub(crate) fn le_bytes(values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    values.into_iter().flat_map(f64::to_le_bytes).collect()
}

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub(crate) fn len(&self) -> usize {
        std::fs::read_dir(self.0.path()).unwrap().count()
    }
}

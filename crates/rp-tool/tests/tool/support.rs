//! A folder in which to run `rp`, and data to put in it.

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use rp_core::{Matrix, Purpose, Stream};
use rp_data::{ReadOptions, Values};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Folder(TempDir);

/// What a finished run printed.
#[derive(Debug, PartialEq)]
pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds [`genes`] as `genes.csv`.
    pub(crate) fn with_genes() -> Self {
        let folder = Self::new();
        folder.write("genes.csv", genes(40, 0));
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The numbers of a dense file.
    pub(crate) fn matrix(&self, name: &str) -> Matrix<f64> {
        let values = ReadOptions::new()
            .read(self.path(name))
            .unwrap()
            .into_values();
        match values.into_f64().unwrap() {
            Values::DenseF64(matrix) => matrix,
            _ => panic!("{name} is sparse"),
        }
    }

    /// `rp` with these arguments, which are parted by spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rp"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs with `input` on standard input.
    pub(crate) fn pipe(&self, arguments: &str, input: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A run that fails early does not wait for its input.
            scope.spawn(move || _ = stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        Run {
            status: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Expects success.
    #[track_caller]
    pub(crate) fn ok(&self, arguments: &str) -> Run {
        let run = self.pipe(arguments, "");
        assert_eq!(run.status, Some(0), "rp {arguments}: {}", run.err);
        run
    }

    /// Expects success with `--json`, and nothing but one object on standard output.
    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        let object: Value =
            serde_json::from_str(&self.ok(&format!("{arguments} --json")).out).unwrap();
        assert!(object.is_object());
        object
    }

    /// Expects this exit status, nothing on standard output, and each phrase in the message.
    #[track_caller]
    pub(crate) fn fails(&self, arguments: &str, status: i32, phrases: &[&str]) {
        let run = self.pipe(arguments, "");
        assert_eq!(
            (run.status, &*run.out),
            (Some(status), ""),
            "rp {arguments}: {}",
            run.err
        );
        assert_mentions(
            &run.err[run.err.find("error:").expect("a message")..],
            phrases,
        );
    }
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}

#[track_caller]
pub(crate) fn assert_close(got: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(got.len(), expected.len());
    for (got, expected) in got.iter().zip(expected) {
        assert!(
            (got - expected).abs() <= tolerance,
            "{got} is not {expected}"
        );
    }
}

/// Standard normal values.
pub(crate) fn noise(rows: usize, cols: usize, seed: u64) -> Matrix<f64> {
    let mut x = Matrix::zeros(rows, cols).unwrap();
    Stream::new(seed, Purpose::Synthetic, 0).fill_normal(x.as_mut_slice());
    x
}

/// Bare numbers, with commas.
pub(crate) fn csv(x: &Matrix<f64>) -> String {
    let line = |row: &[f64]| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n";
    x.as_slice().chunks(x.cols()).map(line).collect()
}

/// The class of each row of [`genes`].
pub(crate) fn tissue(row: usize) -> &'static str {
    ["tumour", "normal"][row % 2]
}

/// A table with columns `sample`, `tissue` and 60 genes `g0`, `g1`, …. In tumours the first 8
/// genes are 4 standard deviations higher, so the classes are 11 apart and any learner parts them.
pub(crate) fn genes(rows: usize, seed: u64) -> String {
    let x = noise(rows, 60, seed);
    let mut table = (0..60).fold("sample,tissue".to_owned(), |header, j| {
        format!("{header},g{j}")
    });
    for row in 0..rows {
        write!(table, "\ns{row},{}", tissue(row)).unwrap();
        for (j, value) in x.row(row).unwrap().iter().enumerate() {
            let signal = if tissue(row) == "tumour" && j < 8 {
                4.0
            } else {
                0.0
            };
            write!(table, ",{:.4}", value + signal).unwrap();
        }
    }
    table + "\n"
}

/// A table with the column `y` and then features `f0`, `f1`, …. NaN is written as a gap.
pub(crate) fn labelled(x: &Matrix<f64>, label: impl Fn(usize) -> String) -> String {
    let header = String::from_iter((0..x.cols()).map(|j| format!(",f{j}")));
    let rows = csv(x).replace("NaN", "NA");
    let rows = rows
        .lines()
        .enumerate()
        .map(|(row, line)| format!("{},{line}\n", label(row)));
    format!("y{header}\n{}", String::from_iter(rows))
}

/// Normal noise, changed entry by entry.
pub(crate) fn shaped(
    rows: usize,
    cols: usize,
    seed: u64,
    entry: impl Fn(usize, usize, f64) -> f64,
) -> Matrix<f64> {
    let z = noise(rows, cols, seed);
    Matrix::from_fn(rows, cols, |i, j| entry(i, j, z.row(i).unwrap()[j])).unwrap()
}

/// The classes 0 and 1 in turn.
pub(crate) fn parity(row: usize) -> String {
    (row % 2).to_string()
}

pub(crate) fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The folder of the public data sets, which `cargo xtask fetch` fills.
pub(crate) const CACHE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.cache/data");

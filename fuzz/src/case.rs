//! A fuzzer's bytes as read options and files.
//!
//! If the input starts with `~`, its first line holds options: words of a letter and a value, as in
//! `~t lclass r2`. With the option `f`, a label file follows the data after a line of `====`.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use rp_data::ReadOptions;
use tempfile::TempDir;

pub(crate) struct Case<'a> {
    pub(crate) options: ReadOptions,
    pub(crate) data: &'a [u8],
    pub(crate) allows_missing: bool,
    pub(crate) skips_rows: bool,
    pub(crate) is_training: bool,
    pub(crate) chunk_rows: usize,
    pub(crate) folder: Folder,
}

impl<'a> Case<'a> {
    pub(crate) fn new(input: &'a [u8]) -> Self {
        let (line, data) = match input.strip_prefix(b"~") {
            Some(rest) => split_once(rest, b"\n"),
            None => (&[][..], input),
        };
        let mut case = Self {
            options: ReadOptions::new(),
            data,
            allows_missing: false,
            skips_rows: false,
            is_training: false,
            chunk_rows: 2,
            folder: Folder::new(),
        };
        for word in String::from_utf8_lossy(line).split(' ').take(8) {
            if let Some((letter, value)) = word.split_at_checked(1) {
                case.options = case.option(letter, value).unwrap_or(case.options);
            }
        }
        case
    }

    fn option(&mut self, letter: &str, value: &str) -> Option<ReadOptions> {
        let options = self.options.clone();
        Some(match letter {
            "a" => options.array(value),
            "b" => options.index_base(value.parse().ok()?),
            "c" => options.keep_label_case(true),
            "d" => options.drop_column(value),
            "e" => options.drop_if_present(value),
            "f" => {
                let (data, labels) = split_once(self.data, b"====\n");
                self.data = data;
                options.label_file(self.folder.file("labels", labels))
            }
            "g" => options.group_column(value),
            "h" => options.header(value.is_empty()),
            "i" => options.ignore_new_features(true),
            "k" => options.skip_line(value.parse().ok()?),
            "l" => options.label_column(value),
            "m" => {
                self.allows_missing = true;
                options.allow_missing(true)
            }
            "n" => options.row_names(value.is_empty()),
            "o" => options.only_features(&Vec::from_iter(value.split(',').map(String::from))),
            "p" => options.decimal(value.parse().ok()?),
            "r" => {
                self.chunk_rows = value.parse().ok()?;
                options
            }
            "s" => options.delimiter(value.parse().ok()?),
            "t" => options.transpose(true),
            "u" => {
                self.skips_rows = true;
                options.skip_unlabelled(true)
            }
            "v" => options.keep_column(value),
            "w" => options.features(value.parse().ok()?),
            "x" => options.encoding(value),
            "y" => {
                self.is_training = true;
                options.training(true)
            }
            _ => return None,
        })
    }
}

/// What comes before and after the first `mark`; without one, everything comes before.
pub(crate) fn split_once<'a>(bytes: &'a [u8], mark: &[u8]) -> (&'a [u8], &'a [u8]) {
    match bytes.windows(mark.len()).position(|window| window == mark) {
        Some(at) => (&bytes[..at], &bytes[at + mark.len()..]),
        None => (bytes, &[]),
    }
}

/// A place for one input's files, in memory if the system has such a place.
pub(crate) struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        static PARENT: LazyLock<PathBuf> =
            LazyLock::new(|| match tempfile::tempdir_in("/dev/shm") {
                Ok(_) => "/dev/shm".into(),
                Err(_) => std::env::temp_dir(),
            });
        Self(tempfile::tempdir_in(&*PARENT).unwrap())
    }

    pub(crate) fn file(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, bytes).unwrap();
        path
    }
}

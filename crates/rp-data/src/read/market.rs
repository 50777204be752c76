//! Matrix Market: coordinate and array files of real, integer or pattern entries.

use rp_core::Matrix;

use super::array;
use super::lines::{Line, Lines};
use super::number::{self, Style, words};
use crate::values::from_triplets;
use crate::{Account, Dataset, Error, ReadOptions, Values, limits};

pub(super) fn recognise(sample: &[Line<'_>]) -> bool {
    // Anywhere in the first word: read as a table, the entries would pass for data.
    let first = sample.iter().find_map(|line| words(line.text).next());
    first.is_some_and(|word| {
        number::decode(word)
            .to_lowercase()
            .contains("%matrixmarket")
    })
}

pub(super) fn read(
    mut lines: Lines,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Dataset, Error> {
    account.format.insert(0, "Matrix Market");
    let (mut banner, mut body) = (None, None::<Body>);
    loop {
        let block = lines.block(usize::MAX, account)?;
        if block.is_empty() {
            break;
        }
        for line in block {
            let text = line.text.trim_ascii();
            let step = match (banner, &mut body) {
                _ if text.is_empty() => Ok(()),
                (None, _) => Banner::parse(text).map(|parsed| banner = Some(parsed)),
                _ if text.starts_with(b"%") => Ok(()),
                (Some(banner), None) => Body::new(banner, text).map(|sized| body = Some(sized)),
                (_, Some(body)) => body.push(text, options.allow_missing),
            };
            step.map_err(|error| error.at_line(line.number))?;
        }
    }
    array::arrange(body.ok_or_else(Error::no_rows)?.finish()?, options, account)
}

#[derive(Clone, Copy)]
struct Banner {
    is_sparse: bool,
    is_pattern: bool,
    /// What an entry is multiplied by to give its mirror image, if only one triangle is stored.
    mirror: Option<f64>,
}

impl Banner {
    fn parse(text: &[u8]) -> Result<Self, Error> {
        let text = number::decode(text).to_lowercase();
        let [_, "matrix", storage, field, symmetry] =
            text.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return Err(Error::malformed(
                "the banner must name a matrix, its format, field and symmetry",
            ));
        };
        let unknown = |word: &str| Err(Error::malformed(format!("{word:?} matrices are not read")));
        let is_sparse = match storage {
            "coordinate" => true,
            "array" => false,
            other => return unknown(other),
        };
        let is_pattern = match field {
            "real" | "double" | "integer" | "unsigned-integer" => false,
            "pattern" if is_sparse => true,
            other => return unknown(other),
        };
        let mirror = match symmetry {
            "general" => None,
            "symmetric" => Some(1.0),
            "skew-symmetric" => Some(-1.0),
            other => return unknown(other),
        };
        Ok(Self {
            is_sparse,
            is_pattern,
            mirror,
        })
    }

    /// The first row of `column` that an array file stores.
    fn first_row(self, column: usize) -> usize {
        self.mirror
            .map_or(0, |sign| column + usize::from(sign < 0.0))
    }
}

/// The entries so far. Memory grows with them, not with the claim.
struct Body {
    banner: Banner,
    rows: usize,
    cols: usize,
    claimed: u64,
    seen: u64,
    triplets: Vec<(usize, usize, f64)>,
    column_major: Vec<f64>,
}

impl Body {
    fn new(banner: Banner, text: &[u8]) -> Result<Self, Error> {
        let sizes: Option<Vec<u64>> = words(text).map(number::whole).collect();
        let (rows, cols, entries) = match (sizes.as_deref(), banner.is_sparse) {
            (Some(&[rows, cols, entries]), true) => (rows, cols, Some(entries)),
            (Some(&[rows, cols]), false) => (rows, cols, None),
            _ => return Err(Error::malformed("expected the size of the matrix")),
        };
        let height = limits::check("the number of rows", rows, limits::SPARSE_ROWS)?;
        let width = limits::check("the number of features", cols, limits::FEATURES)?;
        if banner.mirror.is_some() && rows != cols {
            return Err(Error::malformed(format!(
                "a {rows} × {cols} matrix cannot be symmetric"
            )));
        }
        let claimed = entries.unwrap_or(match banner.mirror {
            None => rows * cols,
            Some(sign) => rows * (rows + 1) / 2 - if sign < 0.0 { rows } else { 0 },
        });
        let (triplets, column_major) = Default::default();
        Ok(Self {
            banner,
            rows: height,
            cols: width,
            claimed,
            seen: 0,
            triplets,
            column_major,
        })
    }

    fn push(&mut self, text: &[u8], allow_missing: bool) -> Result<(), Error> {
        self.seen += 1;
        if self.seen > self.claimed {
            let reason = format!(
                "the header claims {} entries, but there are more",
                self.claimed
            );
            return Err(Error::malformed(reason));
        }
        let value = |word| Style::PLAIN.value(word, allow_missing);
        let mut words = words(text);
        let (row, col, value) = match (
            std::array::from_fn::<_, 4, _>(|_| words.next()),
            self.banner,
        ) {
            (
                [Some(word), None, ..],
                Banner {
                    is_sparse: false, ..
                },
            ) => {
                limits::reserve(&mut self.column_major, 1)?;
                self.column_major.push(value(word)?);
                return Ok(());
            }
            (
                [Some(i), Some(j), None, _],
                Banner {
                    is_pattern: true, ..
                },
            ) => (i, j, 1.0),
            (
                [Some(i), Some(j), Some(word), None],
                Banner {
                    is_sparse: true,
                    is_pattern: false,
                    ..
                },
            ) => (i, j, value(word)?),
            _ => return Err(Error::malformed("the entry has the wrong number of fields")),
        };
        let (row, col) = (index(row, self.rows)?, index(col, self.cols)?);
        limits::reserve(&mut self.triplets, 2)?;
        self.triplets.push((row, col, value));
        if let Some(sign) = self.banner.mirror.filter(|_| row != col) {
            self.triplets.push((col, row, sign * value));
        }
        Ok(())
    }

    fn finish(self) -> Result<Values, Error> {
        let Self {
            banner,
            rows,
            cols,
            claimed,
            seen,
            ..
        } = self;
        if seen < claimed {
            return Err(Error::malformed(format!(
                "the header claims {claimed} entries, but the file holds {seen}: it is cut short"
            )));
        }
        if rows == 0 {
            return Err(Error::no_rows());
        }
        if banner.is_sparse {
            return from_triplets(self.triplets, rows, cols).map(Values::from);
        }
        let mut matrix = Matrix::zeros(rows, cols)?;
        let entries = matrix.as_mut_slice();
        let places = (0..cols).flat_map(|j| (banner.first_row(j)..rows).map(move |i| (i, j)));
        for ((i, j), value) in places.zip(self.column_major) {
            if let Some(sign) = banner.mirror {
                entries[j * cols + i] = sign * value;
            }
            entries[i * cols + j] = value;
        }
        Ok(matrix.into())
    }
}

fn index(word: &[u8], len: usize) -> Result<usize, Error> {
    let index = number::whole(word).filter(|index| (1..=len as u64).contains(index));
    index.map(|index| index as usize - 1).ok_or_else(|| {
        let word = crate::error::excerpt(&number::decode(word));
        Error::malformed(format!("{word:?} is not an index from 1 to {len}"))
    })
}

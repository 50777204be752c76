//! What every format's reader offers.

use crate::values::ValuesExt;
use crate::{Account, Dataset, Error};

/// How much a [`Source`] may hand over at once.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub(super) bytes: usize,
    pub(super) rows: usize,
}

impl Budget {
    pub(super) const ALL: Self = Self {
        bytes: usize::MAX,
        rows: usize::MAX,
    };

    pub(super) fn rows_of(self, row_bytes: usize) -> usize {
        (self.bytes / row_bytes.max(1)).min(self.rows).max(1)
    }
}

/// A file whose format is known.
pub(super) trait Source: Send {
    /// The next rows, or `None` after the last.
    fn read(&mut self, budget: Budget, account: &mut Account) -> Result<Option<Dataset>, Error>;

    /// The number of rows, if it is known without reading them.
    fn rows(&self) -> Option<usize> {
        None
    }
}

/// A file that had to be read whole, handed out in pieces.
pub(super) struct Loaded {
    data: Option<Dataset>,
    rows: usize,
    next: usize,
}

impl Loaded {
    pub(super) fn source(data: Dataset) -> Box<dyn Source> {
        Box::new(Self {
            rows: data.rows(),
            data: Some(data),
            next: 0,
        })
    }
}

impl Source for Loaded {
    fn read(&mut self, budget: Budget, _: &mut Account) -> Result<Option<Dataset>, Error> {
        let Some(data) = self.data.as_ref().filter(|_| self.next < self.rows) else {
            return Ok(None);
        };
        let count = budget
            .rows_of(data.values.row_bytes())
            .min(self.rows - self.next);
        if count == self.rows {
            return Ok(self.data.take());
        }
        let rows: Vec<_> = (self.next..self.next + count).collect();
        self.next += count;
        data.select_rows(&rows).map(Some)
    }

    fn rows(&self) -> Option<usize> {
        Some(self.rows)
    }
}

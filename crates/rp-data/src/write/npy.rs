//! NumPy's `.npy`, written before its number of rows is known.

use std::fs::File;
use std::io::{self, Seek, Write};

use rp_core::{DenseView, Real};

use super::Output;

/// Room for any shape, and a multiple of 64 as the format asks.
const HEADER_BYTES: usize = 128;

#[derive(Debug)]
pub(super) struct Npy {
    /// Holds the data for an output that cannot go back to its header.
    spool: Option<File>,
}

impl Npy {
    pub(super) fn start(out: &mut Output) -> io::Result<Self> {
        if !out.can_rewind() {
            return Ok(Self {
                spool: Some(tempfile::tempfile()?),
            });
        }
        out.write_all(&[0; HEADER_BYTES])?;
        Ok(Self { spool: None })
    }

    pub(super) fn write_rows<T: Real>(
        &mut self,
        out: &mut Output,
        values: DenseView<'_, T>,
    ) -> io::Result<()> {
        let out: &mut dyn Write = self.spool.as_mut().map_or(out, |spool| spool);
        let mut bytes = Vec::new();
        for row in 0..values.rows() {
            let row_values = (0..values.cols())
                .filter_map(|col| values.get(row, col))
                .map(T::to_f64);
            match size_of::<T>() {
                4 => row_values.for_each(|value| bytes.extend((value as f32).to_le_bytes())),
                _ => row_values.for_each(|value| bytes.extend(value.to_le_bytes())),
            }
            if bytes.len() >= 1 << 18 {
                out.write_all(&bytes)?;
                bytes.clear();
            }
        }
        out.write_all(&bytes)
    }

    pub(super) fn finish(
        self,
        out: &mut Output,
        shape: (usize, usize),
        item_bytes: usize,
    ) -> io::Result<()> {
        let fields =
            format!("{{'descr': '<f{item_bytes}', 'fortran_order': False, 'shape': {shape:?}, }}");
        let mut header = b"\x93NUMPY\x01\x00".to_vec();
        header.extend((HEADER_BYTES as u16 - 10).to_le_bytes());
        header.extend(fields.bytes());
        header.resize(HEADER_BYTES - 1, b' ');
        header.push(b'\n');
        let Some(mut spool) = self.spool else {
            out.rewind()?;
            return out.write_all(&header);
        };
        out.write_all(&header)?;
        spool.rewind()?;
        io::copy(&mut spool, out).map(drop)
    }
}

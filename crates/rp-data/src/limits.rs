//! Sizes past which input is refused. `docs/file-formats.md` lists them for users.

use crate::Error;

/// Bytes in one line of text.
pub(crate) const LINE_BYTES: usize = 64 << 20;
/// Features in a row, and so the highest index of a sparse file.
pub(crate) const FEATURES: u64 = 1 << 32;
/// Rows that the header of a sparse matrix may claim: even an empty row takes memory.
pub(crate) const SPARSE_ROWS: u64 = 100_000_000;
/// Bytes in the header of an `.npy` file. NumPy's own reader stops at the same length.
pub(crate) const NPY_HEADER_BYTES: u64 = 10_000;
/// Memory for the xz decoder, in KiB. `xz -9` needs 65 MiB.
pub(crate) const XZ_KIB: u32 = 128 << 10;
/// The logarithm of the window of the Zstandard decoder: 128 MiB, as for `zstd --long`.
#[cfg(feature = "zstd")]
pub(crate) const ZSTD_WINDOW_LOG: u32 = 27;
/// Bytes in a quoted cell that goes on over several lines. A longer run is no cell.
pub(crate) const QUOTED_BYTES: usize = 64 << 10;
/// Rows of a sheet, as in Excel itself.
#[cfg(feature = "excel")]
pub(crate) const SHEET_ROWS: u64 = 1 << 20;
/// Cells in the rectangle from a sheet's corner to its last row and column.
#[cfg(feature = "excel")]
pub(crate) const SHEET_CELLS: u64 = 100_000_000;

/// The bytes that a file of this size may unpack to: `ratio` times as many, or 256 MiB.
#[cfg(any(feature = "excel", feature = "parquet"))]
pub(crate) fn unpacked_bytes(size: u64, ratio: u64) -> u64 {
    size.saturating_mul(ratio).max(256 << 20)
}
/// Real workbooks unpack to 5 to 20 times their size.
#[cfg(feature = "excel")]
pub(crate) const WORKBOOK_RATIO: u64 = 100;
/// Counts that are nearly all zero may well take a thousandth of their size as `f64`.
#[cfg(feature = "parquet")]
pub(crate) const PARQUET_RATIO: u64 = 5000;

/// Gives `got` as a `usize` if it is at most `most`.
pub(crate) fn check(what: &'static str, got: u64, most: u64) -> Result<usize, Error> {
    let most = most.min(usize::MAX as u64);
    if got > most {
        return Err(Error::Limit {
            place: Box::default(),
            what,
            got,
            most,
        });
    }
    Ok(got as usize)
}

/// Makes room for `more` items, without aborting if the memory cannot be had.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), Error> {
    items.try_reserve(more).map_err(|_| {
        let bytes = (items.len() as u128 + more as u128) * size_of::<T>() as u128;
        rp_core::Error::Allocation { bytes }.into()
    })
}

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

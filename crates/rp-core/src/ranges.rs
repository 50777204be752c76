//! Cutting ranges into pieces.

use std::ops::Range;

/// Consecutive pieces of `len`, the last of which may be shorter.
#[inline(always)]
pub(crate) fn chunks(
    range: Range<usize>,
    len: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    (0..range.len().div_ceil(len)).map(move |index| chunk(&range, len, index))
}

/// One of the [`chunks`].
#[inline(always)]
pub(crate) fn chunk(range: &Range<usize>, len: usize, index: usize) -> Range<usize> {
    let start = range.start + index * len;
    start..start + len.min(range.end - start)
}

/// The first `N` numbers of `range`, continuing past its end if it is shorter.
#[inline(always)]
pub(crate) fn numbers<const N: usize>(range: &Range<usize>) -> [usize; N] {
    std::array::from_fn(|offset| range.start.wrapping_add(offset))
}

//! The rows of a group that are still in doubt, as the bits of a word.

/// The rows in a group.
pub(super) const GROUP: usize = u32::BITS as usize;

/// A bit for each row that is not ruled out. It compiles to vector comparisons.
#[inline(always)]
pub(super) fn candidates(is_ruled_out: impl Fn(usize) -> bool) -> u32 {
    let mut ruled_out = 0;
    for lane in 0..GROUP {
        ruled_out |= u32::from(is_ruled_out(lane)) << lane;
    }
    !ruled_out
}

#[inline]
pub(super) fn set_bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

//! Searches that end after a bounded number of steps, whatever the predicate does.

use crate::Error;
use crate::argument::MAX_COUNT;

/// The least integer in `(below, above]` at which a monotone predicate holds, or `above`.
pub(crate) fn bisect_integers(mut below: u64, mut above: u64, holds: impl Fn(u64) -> bool) -> u64 {
    while above.saturating_sub(below) > 1 {
        let middle = below + (above - below) / 2;
        if holds(middle) {
            above = middle;
        } else {
            below = middle;
        }
    }
    above
}

/// The least float in `(below, above]` at which a monotone predicate holds, or `above`.
///
/// Non-negative floats are ordered as their bits are, so 63 steps reach the last bit at any scale.
pub(crate) fn bisect(below: f64, above: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let holds = |bits| holds(f64::from_bits(bits));
    f64::from_bits(bisect_integers(below.to_bits(), above.to_bits(), holds))
}

/// The least count from `first` on at which a monotone predicate holds.
pub(crate) fn least_count(
    name: &'static str,
    first: usize,
    holds: impl Fn(usize) -> bool,
) -> Result<usize, Error> {
    let (mut below, mut above) = (first - 1, first);
    while above > MAX_COUNT || !holds(above) {
        if above >= MAX_COUNT {
            return Err(unreachable(name));
        }
        (below, above) = (above, above.saturating_mul(2).min(MAX_COUNT));
    }
    Ok(bisect_integers(below as u64, above as u64, |n| holds(n as usize)) as usize)
}

/// The least count, at least 1, that is no smaller than the number which `computed` approximates.
pub(crate) fn round_up(name: &'static str, computed: f64) -> Result<usize, Error> {
    let count = (computed * (1.0 + 8.0 * f64::EPSILON)).ceil();
    if count <= MAX_COUNT as f64 {
        Ok((count as usize).max(1))
    } else {
        Err(unreachable(name))
    }
}

fn unreachable(name: &'static str) -> Error {
    let limit = MAX_COUNT;
    Error::Unreachable { name, limit }
}

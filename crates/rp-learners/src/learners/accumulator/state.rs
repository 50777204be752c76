//! An accumulator as bytes.
//!
//! After an 8-byte tag come little-endian 64-bit words: the version, the family's place in
//! `Family::NAMES` and its parameter (0 for none), k, d, the seed, the member, the number of extra
//! columns and of groups; each group's count; the means; the triangle's upper rows; and a checksum.

use rp_core::{Family, Projection};

use super::moments::Moments;
use crate::Error;
use crate::numeric::Rows;

const TAG: u64 = u64::from_le_bytes(*b"rp-accum");
const VERSION: u64 = 1;

/// FNV-1a over words. Each step is one-to-one, so any change within one word shows.
fn checksum(words: &[u64]) -> u64 {
    words.iter().fold(0xcbf2_9ce4_8422_2325, |hash, word| {
        (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(29)
    })
}

fn refuse(reason: &str) -> Error {
    Error::unsupported(format!(
        "these bytes are not a usable accumulator: {reason}"
    ))
}

impl Moments {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let (projection, family) = (self.projection, self.projection.family());
        let place = Family::NAMES
            .iter()
            .take_while(|name| **name != family.name())
            .count();
        let mut words = vec![
            TAG,
            VERSION,
            place as u64,
            family.parameter().map_or(0, u64::from),
        ];
        words.extend([
            projection.k() as u64,
            projection.features() as u64,
            projection.seed(),
            projection.member(),
        ]);
        words.extend([
            (self.means.cols() - projection.k()) as u64,
            self.counts.len() as u64,
        ]);
        words.extend(&self.counts);
        let upper = self
            .scatter
            .0
            .each_row()
            .enumerate()
            .flat_map(|(i, row)| &row[i..]);
        words.extend(
            self.means
                .as_slice()
                .iter()
                .chain(upper)
                .map(|value| value.to_bits()),
        );
        words.push(checksum(&words));
        words.into_iter().flat_map(u64::to_le_bytes).collect()
    }

    pub(super) fn from_bytes(bytes: &[u8], extra: usize) -> Result<Self, Error> {
        let (words, rest) = bytes.as_chunks();
        let words: Vec<u64> = words.iter().map(|word| u64::from_le_bytes(*word)).collect();
        let body = match words.as_slice() {
            [TAG, VERSION, body @ .., sum]
                if rest.is_empty() && *sum == checksum(&words[..words.len() - 1]) =>
            {
                body
            }
            [TAG, VERSION, ..] | [TAG] => return Err(refuse("they were cut short or altered")),
            [TAG, ..] => return Err(refuse("another version wrote them")),
            _ => return Err(refuse("they do not begin as one does")),
        };
        let [
            place,
            parameter,
            k,
            features,
            seed,
            member,
            columns,
            groups,
            body @ ..,
        ] = body
        else {
            return Err(refuse("they were cut short"));
        };
        let size = |word: &u64| usize::try_from(*word).unwrap_or(usize::MAX);
        if size(columns) != extra {
            return Err(refuse(
                "they hold the other kind, for classes or for targets",
            ));
        }
        let name = Family::NAMES
            .get(size(place))
            .ok_or_else(|| refuse("their family is unknown"))?;
        let family = Family::from_name(
            name,
            u32::try_from(*parameter).ok().filter(|&given| given > 0),
        )?;
        if family.parameter().map_or(0, u64::from) != *parameter {
            return Err(refuse("their family's parameter is out of range"));
        }
        let projection =
            Projection::new(family, size(k), size(features), *seed)?.with_member(*member);
        Self::from_words(projection, size(groups), extra, body)
    }

    fn from_words(
        projection: Projection,
        groups: usize,
        extra: usize,
        body: &[u64],
    ) -> Result<Self, Error> {
        let width = projection.k() as u128 + extra as u128;
        let expected = (width + 1).checked_mul(2 * groups as u128 + width);
        if expected != Some(2 * body.len() as u128) || (extra > 0 && groups != 1) {
            return Err(refuse("their length does not match their header"));
        }
        let (mut moments, (counts, values)) =
            (Self::new(projection, groups, extra)?, body.split_at(groups));
        let values: Vec<f64> = values.iter().copied().map(f64::from_bits).collect();
        let total = counts
            .iter()
            .try_fold(0_u64, |total, &count| total.checked_add(count));
        if total.is_none() || values.iter().any(|value| !value.is_finite()) {
            return Err(refuse("they hold a number out of range"));
        }
        moments.counts.copy_from_slice(counts);
        let upper = moments
            .scatter
            .0
            .each_row_mut()
            .enumerate()
            .flat_map(|(i, row)| &mut row[i..]);
        moments
            .means
            .as_mut_slice()
            .iter_mut()
            .chain(upper)
            .zip(values)
            .for_each(|(slot, value)| *slot = value);
        Ok(moments)
    }
}

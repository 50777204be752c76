//! Embeddings as text: on each line a word, which may be any mark at all, and then its vector.

use std::collections::HashSet;

use super::declared::{Declared, Heading};
use crate::read::dialect::Dialect;
use crate::read::lines::{Line, Lines};
use crate::read::names;
use crate::read::number::{self, Kind, Style, words};
use crate::read::roles::Role;
use crate::read::sample::Numbers;
use crate::{Delimiter, Error};

/// The numbers after a line's first word, if that is all there is.
fn vector(line: &Line<'_>) -> Option<Numbers> {
    let numbers = words(line.text)
        .skip(1)
        .map(|word| fast_float2::parse(word).ok());
    numbers
        .collect::<Option<_>>()
        .map(Numbers)
        .filter(|numbers| numbers.0.len() >= 2)
}

fn declared(width: usize, rows: Option<usize>) -> Declared {
    Declared {
        dialect: Some(Dialect {
            quote: None,
            ..Dialect::plain(Delimiter::Whitespace)
        }),
        heading: Heading::None,
        columns: vec![(Role::Name, 1), (Role::Feature, width)],
        rows,
        has_no_comments: true,
        ..Declared::default()
    }
}

/// word2vec, fastText and node2vec start with the numbers of words and dimensions.
pub(super) fn word2vec(lines: &mut Lines) -> Result<Option<Declared>, Error> {
    let sample = lines.sample()?;
    let size = |word| usize::try_from(number::whole(word)?).ok();
    let sizes = sample
        .first()
        .and_then(|line| words(line.text).map(size).collect::<Option<Vec<_>>>());
    let (Some(&[rows, width]), Some(first)) = (sizes.as_deref(), sample.get(1).and_then(vector))
    else {
        return Ok(None);
    };
    if first.0.len() != width {
        return Ok(None);
    }
    lines.next_if(|_| true)?;
    Ok(Some(declared(width, Some(rows))))
}

/// GloVe has no such line, so every line must fit, and the first and last must not be like a table's
/// header and totals.
pub(super) fn glove(lines: &mut Lines) -> Result<Option<Declared>, Error> {
    let mut sample = lines.sample()?;
    sample.retain(|line| !line.text.trim_ascii().is_empty());
    let spaced = |line: &Line<'_>| vector(line).filter(|_| !line.text.contains(&b'\t'));
    let Some(vectors) = sample
        .iter()
        .map(spaced)
        .collect::<Option<Vec<_>>>()
        .filter(|all| all.len() > 1)
    else {
        return Ok(None);
    };
    let firsts: Vec<_> = sample
        .iter()
        .filter_map(|line| words(line.text).next())
        .collect();
    let is_word = |word: &&&[u8]| {
        Style::PLAIN.classify(word) == Kind::Text
            && !matches!(word, [b'"', _, ..] | [.., _, b',' | b';'])
    };
    let (first, width) = (&vectors[0], vectors[0].0.len());
    let size = vectors[1..]
        .iter()
        .flat_map(|vector| &vector.0)
        .fold(0.0, |size, value| value.abs().max(size));
    let dwarfs_others = first.range().0 > 10.0 * size;
    let last = number::decode(firsts[firsts.len() - 1]);
    let ends_in_summary =
        names::is_summary(&last) && last.starts_with(char::is_uppercase) && firsts.len() < 200;
    let fits = vectors
        .iter()
        .all(|vector| vector.0.len() == width && vector.0.iter().all(|value| value.is_finite()))
        && 2 * HashSet::<_>::from_iter(firsts.iter().filter(is_word)).len() > firsts.len()
        && !first.are_whole()
        && !first.are_monotone(4)
        && !dwarfs_others
        && !ends_in_summary
        && !names::is_identifier(&number::decode(firsts[0]));
    Ok(fits.then(|| declared(width, None)))
}

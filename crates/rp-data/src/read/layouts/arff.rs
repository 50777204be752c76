//! Weka's ARFF: `@relation`, an `@attribute` for each column, and `@data`.

use super::declared::{Declared, Heading};
use crate::read::cells::Cells;
use crate::read::dialect::Dialect;
use crate::read::lines::{Line, Lines};
use crate::read::number::{self, Style, words};
use crate::read::roles::Role;
use crate::{Decimal, Delimiter, Error};

fn is_comment(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [] | [b'%', ..])
}

/// What follows a keyword that starts the line.
fn after<'a>(keyword: &str, line: &Line<'a>) -> Option<&'a [u8]> {
    let is_there = words(line.text)
        .next()?
        .eq_ignore_ascii_case(keyword.as_bytes());
    is_there.then(|| line.text.trim_ascii()[keyword.len()..].trim_ascii())
}

/// The labels are the nominal attribute named `class`, or else the last if that is nominal.
pub(super) fn read(lines: &mut Lines) -> Result<Option<Declared>, Error> {
    let sample = lines.sample()?;
    let first = sample.iter().find(|line| !is_comment(line.text));
    let is_all_comments = first.is_none() && sample.len() >= 200;
    if first.and_then(|line| after("@relation", line)).is_none() && !is_all_comments {
        return Ok(None);
    }
    let (mut names, mut are_nominal) = (Vec::new(), Vec::new());
    loop {
        let line = lines
            .next_if(|_| true)?
            .ok_or_else(|| Error::malformed("the ARFF file has no @data"))?;
        if after("@data", &line).is_some() {
            break;
        } else if let Some(attribute) = after("@attribute", &line) {
            let (name, is_nominal) = attribute_of(attribute);
            names.push(name);
            are_nominal.push(is_nominal);
        } else if !is_comment(line.text) && after("@relation", &line).is_none() {
            return Err(
                Error::malformed("the line is no declaration of ARFF that is read")
                    .at_line(line.number),
            );
        }
    }
    let last = names.len().checked_sub(1).ok_or_else(Error::no_features)?;
    let class = names
        .iter()
        .position(|name| name.eq_ignore_ascii_case("class"))
        .unwrap_or(last);
    let label = if are_nominal[class] {
        Role::Label
    } else {
        Role::Feature
    };

    let mut rows = lines.sample()?;
    rows.retain(|line| !is_comment(line.text));
    let quote = rows
        .iter()
        .flat_map(|line| line.text)
        .find(|byte| b"'\"".contains(byte));
    let dialect = Dialect::detect(&rows, None, Some(Decimal::Point))?;
    Ok(Some(Declared {
        dialect: Some(Dialect {
            quote: quote.copied().or(Some(b'\'')),
            style: Style::PLAIN,
            ..dialect
        }),
        heading: Heading::Names(names),
        columns: vec![
            (Role::Feature, class),
            (label, 1),
            (Role::Feature, last - class),
        ],
        has_no_comments: true,
        comments: Some(|text| match text.trim_ascii_start() {
            [b'{', ..] => Err(Error::malformed(
                "sparse ARFF is not read; save it as LIBSVM, or as dense ARFF",
            )),
            text => Ok(is_comment(text)),
        }),
        ..Declared::default()
    }))
}

/// An attribute's name, and whether its values are listed.
fn attribute_of(text: &[u8]) -> (String, bool) {
    let brace = text
        .iter()
        .position(|&byte| byte == b'{')
        .filter(|_| text.contains(&b'}'));
    let quote = text.first().copied().filter(|byte| b"'\"".contains(byte));
    let start = &text[..brace.filter(|_| quote.is_none()).unwrap_or(text.len())];
    let mut cells = Cells::new(start, Delimiter::Whitespace, quote);
    let name = cells
        .next()
        .map_or(String::new(), |cell| number::name(&cell.text));
    (
        name,
        brace.is_some() && cells.next().is_none_or(|kind| kind.text.starts_with(b"{")),
    )
}

//! What one cell of text holds.

use std::borrow::Cow;

use crate::{Decimal, Error, formula};

/// A cell's text. What is not UTF-8 is taken to be Windows-1252, as older spreadsheets write.
pub(super) fn decode(cell: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(cell) {
        Ok(text) => text.into(),
        Err(_) => {
            encoding_rs::WINDOWS_1252
                .decode_without_bom_handling(cell)
                .0
        }
    }
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}'))
}

/// A cell as a name.
pub(super) fn name(cell: &[u8]) -> String {
    formula::unguarded(trim(&decode(cell))).into()
}

/// A cell as a label, with a number's decimal mark and minus sign made plain.
pub(super) fn label(cell: &[u8], style: Style) -> Result<String, Error> {
    let text = name(cell);
    // "None", "-" and "." can be classes, although as values they would be missing.
    if ["", "NA", "N/A", "#N/A", "NaN", "?"]
        .iter()
        .any(|mark| mark.eq_ignore_ascii_case(&text))
    {
        return Err(Error::labels(format!(
            "the label is missing ({text:?}); give it, or leave the sample out"
        )));
    }
    Ok(match style.classify(cell) {
        Kind::Number(value) if text.contains([',', '−']) => value.to_string(),
        _ => text,
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Empty,
    Missing,
    /// Perhaps infinite, but not NaN.
    Number(f64),
    Text,
}

impl Kind {
    pub(super) fn number(self) -> Option<f64> {
        if let Self::Number(value) = self {
            Some(value)
        } else {
            None
        }
    }
}

/// How a file writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Style {
    pub(super) decimal: Decimal,
    /// Whether the other mark is known to group thousands, so that 1,234 is beyond doubt.
    pub(super) grouped: bool,
}

impl Style {
    pub(super) const PLAIN: Self = Self {
        decimal: Decimal::Point,
        grouped: false,
    };

    pub(super) fn classify(self, cell: &[u8]) -> Kind {
        const MISSING: [&str; 10] = [
            "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "None", "?", ".", "-",
        ];
        if let Some(value) = self.simple(cell) {
            return if value.is_nan() {
                Kind::Missing
            } else {
                Kind::Number(value)
            };
        }
        let text = decode(cell);
        match trim(&text) {
            "" => Kind::Empty,
            text if MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(text)) => Kind::Missing,
            "TRUE" | "True" | "true" => Kind::Number(1.0),
            "FALSE" | "False" | "false" => Kind::Number(0.0),
            text => self.parse_formatted(text).map_or(Kind::Text, Kind::Number),
        }
    }

    /// The value of a cell that must hold one. Missing is NaN, where that is allowed.
    pub(super) fn value(self, cell: &[u8], allow_missing: bool) -> Result<f64, Error> {
        match self.classify(cell) {
            Kind::Number(value) if value.is_finite() => Ok(value),
            Kind::Empty | Kind::Missing if allow_missing => Ok(f64::NAN),
            Kind::Empty | Kind::Missing => Err(Error::missing(&name(cell))),
            _ => Err(Error::not_a_number(&name(cell), "")),
        }
    }

    /// A number with nothing around it and no grouping.
    fn simple(self, cell: &[u8]) -> Option<f64> {
        if self.decimal == Decimal::Point {
            return fast_float2::parse(cell).ok();
        }
        let mut buffer = [0; 40];
        let swapped = buffer.get_mut(..cell.len())?;
        for (to, &from) in swapped.iter_mut().zip(cell) {
            *to = match from {
                b',' => b'.',
                b'.' => b',',
                other => other,
            };
        }
        fast_float2::parse(swapped).ok()
    }

    /// A number with a typographic minus, Fortran's exponent or grouped thousands.
    fn parse_formatted(self, text: &str) -> Option<f64> {
        let (mark, other) = match self.decimal {
            Decimal::Point => ('.', ','),
            Decimal::Comma => (',', '.'),
        };
        let digits = text.trim_start_matches(['+', '-', '−']);
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
            return None;
        }
        let sign = text[..text.len() - digits.len()].replace('−', "-");
        let (whole, fraction) = digits.split_at(digits.find(mark).unwrap_or(digits.len()));
        let groups: Vec<_> = whole
            .split([other, ' ', '\u{A0}', '\u{202F}', '\''])
            .collect();
        if let [first, rest @ ..] = &groups[..]
            && !rest.is_empty()
        {
            let in_doubt = rest.len() == 1 && fraction.is_empty() && whole.contains(other);
            let regular = (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && rest.iter().all(|group| group.len() == 3)
                && groups
                    .iter()
                    .all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
            if !regular || in_doubt && !self.grouped {
                return None;
            }
        }
        let fraction = fraction
            .replacen(mark, ".", 1)
            .replace("D+", "e+")
            .replace("D-", "e-");
        fast_float2::parse(format!("{sign}{}{fraction}", groups.concat()).replace('−', "-")).ok()
    }
}

/// An index or a count: digits only.
pub(super) fn whole(text: &[u8]) -> Option<u64> {
    let digit = |sum: u64, byte: &u8| {
        byte.is_ascii_digit().then(|| {
            sum.saturating_mul(10)
                .saturating_add(u64::from(byte - b'0'))
        })
    };
    text.first().and_then(|_| text.iter().try_fold(0, digit))
}

/// The runs of a line that hold no whitespace.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}

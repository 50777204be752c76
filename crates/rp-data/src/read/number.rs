//! What one cell of text holds.

use std::borrow::Cow;

use crate::{Decimal, Error, Setting, formula};

/// A cell's text. Its line has been checked, so nothing is lost.
pub(super) fn decode(cell: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(cell)
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}'))
}

/// A cell as a name.
pub(super) fn name(cell: &[u8]) -> String {
    formula::unguarded(trim(&decode(cell))).into()
}

/// A cell as a label or a group, with a number's decimal mark and minus sign made plain. It is
/// empty if it is missing.
pub(super) fn label_or_blank(cell: &[u8], style: Style) -> String {
    // "Na", "None", "-" and "." can be classes, although as values they would be missing.
    const MISSING: [&str; 9] = ["NA", "na", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "?"];
    let text = name(cell);
    match style.classify(cell) {
        _ if MISSING.contains(&&*text) || is_spreadsheet_error(&text) => String::new(),
        Kind::Number(value) if value.is_finite() => {
            let marked = match style.decimal {
                Decimal::Point => text.replace('−', "-"),
                Decimal::Comma => text.replace('−', "-").replace(',', "."),
            };
            // The digits stay as they are, unless some were grouped.
            match marked.parse() == Ok(value) || !text.contains([',', '.', '−']) {
                true => marked,
                false => value.to_string(),
            }
        }
        _ => text,
    }
}

/// As [`label_or_blank`], but a missing label is an error unless its sample is to be skipped.
pub(super) fn label(cell: &[u8], style: Style, may_lack: bool) -> Result<String, Error> {
    let label = label_or_blank(cell, style);
    if label.is_empty() && !may_lack {
        return Err(unlabelled(format!(
            "the label is missing ({:?})",
            name(cell)
        )));
    }
    Ok(label)
}

/// The labels of an array, of which the first is row `first`.
pub(super) fn labels(texts: &[String], first: usize, may_lack: bool) -> Result<Vec<String>, Error> {
    let read = |(row, text): (usize, &String)| {
        label(text.as_bytes(), Style::PLAIN, may_lack).map_err(|error| error.at_row(row))
    };
    (first..).zip(texts).map(read).collect()
}

pub(super) fn unlabelled(reason: impl Into<String>) -> Error {
    Error::labels(reason).hint(
        [Setting::SkipUnlabelled],
        "to leave out samples with no label",
    )
}

/// `#DIV/0!`, `#NAME?` and `#N/A`, in whatever language the spreadsheet speaks.
pub(super) fn is_spreadsheet_error(text: &str) -> bool {
    const NOT_AVAILABLE: [&str; 10] = [
        "N/A",
        "NV",
        "N/D",
        "N/B",
        "I/T",
        "Н/Д",
        "Δ/Υ",
        "YOK",
        "HIÁNYZIK",
        "NENÍ_K_DISPOZICI",
    ];
    text.strip_prefix('#').is_some_and(|word| {
        let is_shout = word.ends_with(['!', '?'])
            && word.contains(char::is_uppercase)
            && !word.contains(|c: char| c.is_lowercase() || c == ' ');
        is_shout || NOT_AVAILABLE.contains(&word)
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
        let Self::Number(value) = self else {
            return None;
        };
        Some(value)
    }

    pub(super) fn is_number(self) -> bool {
        self.number().is_some()
    }

    pub(super) fn is_text(self) -> bool {
        self == Self::Text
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

    /// The style of a file whose mark the user has named, so that the other may group thousands.
    pub(super) fn named(decimal: Decimal) -> Self {
        Self {
            decimal,
            grouped: true,
        }
    }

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
            text if is_spreadsheet_error(text) => Kind::Missing,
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

/// The decimal marks that would make a cell a number, if the user named them.
pub(super) fn marks_that_fit(cell: &[u8]) -> impl Iterator<Item = Decimal> {
    let fits = |&decimal: &Decimal| Style::named(decimal).classify(cell).number().is_some();
    [Decimal::Point, Decimal::Comma].into_iter().filter(fits)
}

pub(super) fn may_be_number(cell: &[u8]) -> bool {
    marks_that_fit(cell).next().is_some()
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

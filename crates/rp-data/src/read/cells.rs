//! Cutting a line into cells.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2};

use crate::{Delimiter, limits};

/// A cell without its quotes.
#[derive(Clone, Debug)]
pub(super) struct Cell<'a> {
    pub(super) text: Cow<'a, [u8]>,
    pub(super) is_quoted: bool,
}

/// The cells of one line.
pub(super) struct Cells<'a> {
    /// `None` after the last cell.
    rest: Option<&'a [u8]>,
    delimiter: Delimiter,
    byte: u8,
    quote: Option<u8>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(text: &'a [u8], delimiter: Delimiter, quote: Option<u8>) -> Self {
        let mut cells = Self {
            rest: Some(text),
            delimiter,
            byte: delimiter.byte(),
            quote,
        };
        cells.skip_whitespace();
        cells
    }

    /// Takes the next cell if it is a bare, finite number with a decimal point. Nearly every cell
    /// is, and parsing it finds its end, so its bytes are looked at only once.
    #[inline]
    pub(super) fn plain_number(&mut self) -> Option<f64> {
        let rest = self.rest?;
        // Signs are as good as random, so a branch on one would be mispredicted half the time.
        let sign = usize::from(*rest.first()? == b'-');
        let digits = Some(&rest[sign..]).filter(|digits| digits.first() >= Some(&b'.'))?;
        let (size, len) = fast_float2::parse_partial::<f64, _>(digits).ok()?;
        if !size.is_finite() || digits.get(len).is_some_and(|&next| next != self.byte) {
            return None;
        }
        self.advance(digits, len);
        Some(f64::from_bits(size.to_bits() | (sign as u64) << 63))
    }

    /// Steps past a cell of `len` bytes and the delimiter after it.
    #[inline]
    fn advance(&mut self, rest: &'a [u8], len: usize) {
        self.rest = rest.get(len + 1..);
        self.skip_whitespace();
    }

    #[inline]
    fn skip_whitespace(&mut self) {
        if self.delimiter == Delimiter::Whitespace {
            self.rest = self
                .rest
                .map(<[u8]>::trim_ascii_start)
                .filter(|rest| !rest.is_empty());
        }
    }

    /// Where the first delimiter is, or the end.
    fn end(&self, text: &[u8]) -> usize {
        let end = match self.delimiter {
            Delimiter::Whitespace => memchr2(b' ', b'\t', text),
            _ => memchr(self.byte, text),
        };
        end.unwrap_or(text.len())
    }

    /// The length and the text of the cell that starts `text`, if quotes enclose all of it. Quotes
    /// inside are doubled, or follow a backslash as R and Weka write them.
    fn quoted(&self, text: &'a [u8]) -> Option<(usize, Cow<'a, [u8]>)> {
        let quote = self.quote.filter(|quote| text.first() == Some(quote))?;
        let unquote = |escape: u8, close: usize| {
            let len = close + self.end(&text[close..]);
            let inner = &text[1..close - 1];
            text[close..len]
                .trim_ascii()
                .is_empty()
                .then(|| match inner.contains(&quote) {
                    true => (len, unescaped(inner, escape, quote).into()),
                    false => (len, inner.into()),
                })
        };
        let text = &text[..text.len().min(limits::QUOTED_BYTES)];
        closing_quote(text, quote)
            .and_then(|close| unquote(quote, close))
            .or_else(|| {
                let close = memchr_iter(quote, text)
                    .skip(1)
                    .find(|&at| text[at - 1] != b'\\')?;
                unquote(b'\\', close + 1)
            })
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cell<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let rest = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
        let quoted = self.quoted(rest);
        let is_quoted = quoted.is_some();
        let (len, text) = quoted.unwrap_or_else(|| {
            let len = self.end(rest);
            (len, rest[..len].trim_ascii_end().into())
        });
        self.advance(rest, len);
        Some(Cell { text, is_quoted })
    }
}

/// The length of the quoted run that starts `text`, with both quotes. Inside, quotes are doubled.
pub(super) fn closing_quote(text: &[u8], quote: u8) -> Option<usize> {
    let mut len = 0;
    while text.get(len) == Some(&quote) {
        len += memchr(quote, &text[len + 1..])? + 2;
    }
    Some(len)
}

fn unescaped(mut inner: &[u8], escape: u8, quote: u8) -> Vec<u8> {
    let mut text = Vec::with_capacity(inner.len());
    while let Some(&byte) = inner.first() {
        let is_pair = inner.starts_with(&[escape, quote]);
        text.push(if is_pair { quote } else { byte });
        inner = &inner[1 + usize::from(is_pair)..];
    }
    text
}

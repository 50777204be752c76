//! Cutting a line into cells.

use std::borrow::Cow;

use memchr::{memchr, memchr2};

use crate::Delimiter;
use crate::read::lines::quoted_len;

/// The cells of one line, without their quotes.
pub(in crate::read) struct Cells<'a> {
    /// `None` after the last cell.
    rest: Option<&'a [u8]>,
    delimiter: Delimiter,
    byte: u8,
}

impl<'a> Cells<'a> {
    pub(in crate::read) fn new(text: &'a [u8], delimiter: Delimiter) -> Self {
        let mut cells = Self {
            rest: Some(text),
            delimiter,
            byte: delimiter.byte(),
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
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cow<'a, [u8]>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let rest = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
        let quoted = quoted_len(rest).unwrap_or(0);
        let end = match self.delimiter {
            Delimiter::Whitespace => memchr2(b' ', b'\t', &rest[quoted..]),
            _ => memchr(self.byte, &rest[quoted..]),
        };
        let len = end.map_or(rest.len(), |end| quoted + end);
        self.advance(rest, len);
        Some(match rest[..len].trim_ascii_end() {
            cell if quoted == 0 => cell.into(),
            [b'"', inner @ .., b'"'] if !inner.contains(&b'"') => inner.into(),
            cell => unquote(cell, self.byte).into(),
        })
    }
}

fn unquote(cell: &[u8], delimiter: u8) -> Vec<u8> {
    let mut text = vec![0; cell.len()];
    let mut reader = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
    let (_, _, len) = reader.read_field(cell, &mut text);
    text.truncate(len);
    text
}

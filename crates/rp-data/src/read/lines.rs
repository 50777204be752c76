//! Cutting text into numbered lines, a block at a time.

use std::io::{ErrorKind, Read};
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memchr3};

use super::input::Reader;
use crate::{Account, Error, limits};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// One line without its ending. A quoted cell may carry it over several lines of the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    /// From 1.
    pub(super) number: u64,
    pub(super) text: &'a [u8],
}

impl Line<'_> {
    /// Whether it starts as a comment does, or as a declaration of Weka's ARFF. A spreadsheet's
    /// `#N/A` and its kin do not.
    pub(super) fn is_comment(&self) -> bool {
        const FAULTS: [&[u8]; 6] = [b"N/A", b"DIV/0!", b"VALUE!", b"REF!", b"NUM!", b"NAME?"];
        const ARFF: [&[u8]; 3] = [b"relation", b"attribute", b"data"];
        match self.text.trim_ascii_start() {
            [b'#', rest @ ..] => !FAULTS.iter().any(|fault| rest.starts_with(fault)),
            [b'!', ..] => true,
            [b'@', rest @ ..] => rest
                .split(u8::is_ascii_whitespace)
                .next()
                .is_some_and(|word| ARFF.iter().any(|known| known.eq_ignore_ascii_case(word))),
            _ => false,
        }
    }

    /// Whether it holds nothing but spaces, delimiters and empty quotes, or is a ruled line.
    pub(super) fn is_blank(&self) -> bool {
        let only = |marks: &[u8]| {
            let spacing = |byte| b" \t,;|\"\x0C\x1A".contains(byte);
            self.text
                .iter()
                .all(|byte| spacing(byte) || marks.contains(byte))
        };
        let ruled = |run: &[u8]| matches!(run, b"---" | b"===" | b"___");
        only(b"") || only(b"-=_+:") && self.text.windows(3).any(ruled)
    }
}

/// Where the next line starts.
#[derive(Clone, Copy)]
struct Position {
    offset: usize,
    number: u64,
}

/// Lines that end in LF, CRLF or CR, less those that the user asked to skip.
pub(super) struct Lines {
    reader: Reader,
    buffer: Vec<u8>,
    filled: usize,
    at: Position,
    exhausted: bool,
    skipped: Vec<u64>,
}

impl Lines {
    pub(super) fn new(reader: Reader, skipped: &[u64]) -> Self {
        // Enough long lines for every thread to have some.
        let bytes = (rayon::current_num_threads() << 21).clamp(4 << 20, 16 << 20);
        Self {
            reader,
            buffer: vec![0; bytes],
            filled: 0,
            at: Position {
                offset: 0,
                number: 1,
            },
            exhausted: false,
            skipped: skipped.to_vec(),
        }
    }

    /// The first lines, which stay to be read: enough from which to tell the layout.
    pub(super) fn sample(&mut self) -> Result<Vec<Line<'_>>, Error> {
        const LINES: usize = 200;
        const LONG_LINES: usize = 4;
        const BYTES: usize = 256 << 10;
        let mut spans = Vec::new();
        let (mut at, mut lines, mut bytes, mut long_lines) = (self.at, 0, 0, 0);
        while lines < LINES && long_lines < LONG_LINES {
            let Some(span) = self.next_span(&mut at)? else {
                if self.exhausted || self.filled >= limits::LINE_BYTES && !spans.is_empty() {
                    break;
                }
                self.fill()?;
                at.offset = at.offset.max(self.at.offset);
                continue;
            };
            let line = self.line(&span);
            if !line.is_blank() && !line.is_comment() {
                lines += 1;
                bytes += line.text.len();
                long_lines += usize::from(bytes > BYTES);
            } else if spans.len() >= 100 * LINES {
                continue;
            }
            spans.push(span);
        }
        Ok(spans.iter().map(|span| self.line(span)).collect())
    }

    /// Up to `most` further lines, and none only at the end.
    pub(super) fn block(
        &mut self,
        most: usize,
        account: &mut Account,
    ) -> Result<Vec<Line<'_>>, Error> {
        let (first, mut spans) = (self.at.number, Vec::new());
        while spans.len() < most.clamp(1, 1 << 16) {
            let mut at = self.at;
            let span = self.next_span(&mut at)?;
            self.at = at;
            match span {
                Some(span) => spans.push(span),
                None if self.exhausted || !spans.is_empty() => break,
                None => {
                    self.buffer.copy_within(self.at.offset..self.filled, 0);
                    self.filled -= std::mem::take(&mut self.at.offset);
                    self.fill()?;
                }
            }
        }
        let passed = first..self.at.number;
        account.skip(
            "chosen line",
            self.skipped.iter().filter(|n| passed.contains(n)).count(),
        );
        Ok(spans.iter().map(|span| self.line(span)).collect())
    }

    fn line(&self, (number, range): &(u64, Range<usize>)) -> Line<'_> {
        Line {
            number: *number,
            text: &self.buffer[range.clone()],
        }
    }

    /// The next line that is whole in the buffer and is not to be skipped.
    fn next_span(&self, at: &mut Position) -> Result<Option<(u64, Range<usize>)>, Error> {
        loop {
            let Position { offset, number } = *at;
            let rest = &self.buffer[offset..self.filled];
            let (len, breaks, ending) = match scan(rest) {
                Scan::Ends { len, breaks } => match &rest[len..] {
                    [b'\r'] if !self.exhausted => return Ok(None),
                    [b'\r', b'\n', ..] => (len, breaks, 2),
                    _ => (len, breaks, 1),
                },
                Scan::InQuotes if self.exhausted || rest.len() >= limits::LINE_BYTES => {
                    return Err(Error::malformed("a quote is never closed").at_line(number));
                }
                _ if self.exhausted && !rest.is_empty() => (rest.len(), 0, 0),
                _ if rest.len() >= limits::LINE_BYTES => {
                    let reason = format!("the line is past the limit of {} MiB", rest.len() >> 20);
                    return Err(Error::malformed(reason).at_line(number));
                }
                _ => return Ok(None),
            };
            *at = Position {
                offset: offset + len + ending,
                number: number + 1 + breaks,
            };
            if !self.skipped.contains(&number) {
                return Ok(Some((number, offset..offset + len)));
            }
        }
    }

    /// Reads until the buffer is full, first making it larger if it already is.
    fn fill(&mut self) -> Result<(), Error> {
        if self.filled == self.buffer.len() {
            let more = self.filled.min(limits::LINE_BYTES / 4);
            limits::reserve(&mut self.buffer, more)?;
            self.buffer.resize(self.filled + more, 0);
        }
        while self.filled < self.buffer.len() && !self.exhausted {
            match self.reader.read(&mut self.buffer[self.filled..]) {
                Ok(0) => self.exhausted = true,
                Ok(count) => self.filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::io(error)),
            }
        }
        if self.at.number == 1 && self.buffer[..self.filled].starts_with(BYTE_ORDER_MARK) {
            self.at.offset = BYTE_ORDER_MARK.len();
        }
        Ok(())
    }
}

enum Scan {
    /// The line has `len` bytes, among them `breaks` line breaks in quotes.
    Ends {
        len: usize,
        breaks: u64,
    },
    Unfinished,
    InQuotes,
}

/// Finds the end of the line that starts `text`.
fn scan(text: &[u8]) -> Scan {
    if matches!(text.first(), Some(b'#' | b'!' | b'%')) {
        let end = memchr2(b'\n', b'\r', text);
        return end.map_or(Scan::Unfinished, |len| Scan::Ends { len, breaks: 0 });
    }
    let (mut at, mut breaks) = (0, 0);
    while let Some(found) = memchr3(b'\n', b'\r', b'"', &text[at..]) {
        at += found;
        if text[at] != b'"' {
            return Scan::Ends { len: at, breaks };
        }
        // A quote inside a cell, as in 5" disk, is an ordinary character.
        let before = text[..at].iter().rfind(|&&byte| byte != b' ');
        if before.is_some_and(|byte| !b",;\t|".contains(byte)) {
            at += 1;
            continue;
        }
        let Some(len) = quoted_len(&text[at..]) else {
            return Scan::InQuotes;
        };
        breaks += memchr_iter(b'\n', &text[at..at + len]).count() as u64;
        at += len;
    }
    Scan::Unfinished
}

/// The length of the quoted run that starts `text`, with both quotes. Inside, quotes are doubled.
pub(super) fn quoted_len(text: &[u8]) -> Option<usize> {
    let mut len = 0;
    while text.get(len) == Some(&b'"') {
        len += memchr(b'"', &text[len + 1..])? + 2;
    }
    Some(len)
}

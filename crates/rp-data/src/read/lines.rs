//! Cutting text into numbered lines, a block at a time.

use std::io::{ErrorKind, Read};
use std::ops::Range;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memchr2, memchr3, memmem};

use super::cells::closing_quote;
use super::input::{Input, Reader};
use crate::{Account, Error, Setting, limits};

const DELIMITERS: &[u8] = b",;\t|";

/// One line of UTF-8 without its ending. A quoted cell may carry it over several lines of the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    /// From 1.
    pub(super) number: u64,
    pub(super) text: &'a [u8],
}

impl Line<'_> {
    /// Whether it starts as a comment does. It may be a row all the same.
    pub(super) fn is_marked(&self) -> bool {
        matches!(self.text.trim_ascii_start(), [b'#' | b'!', ..])
    }

    /// Whether it starts with `#` and a space, as a remark or a row that is commented out does.
    pub(super) fn is_remark(&self) -> bool {
        matches!(self.text.trim_ascii_start(), [b'#'] | [b'#', b' ', ..])
    }

    /// Whether it holds nothing but spaces, delimiters and empty quotes.
    pub(super) fn is_bare(&self) -> bool {
        self.text.iter().all(is_spacing)
    }

    /// Whether it is bare, or a ruled line.
    pub(super) fn is_blank(&self) -> bool {
        let is_ruled = |run: &[u8]| matches!(run, b"---" | b"===" | b"___");
        let is_rule = |byte| is_spacing(byte) || b"-=_+:".contains(byte);
        self.is_bare() || self.text.iter().all(is_rule) && self.text.windows(3).any(is_ruled)
    }
}

fn is_spacing(byte: &u8) -> bool {
    b" \t,;|\"\x0C\x1A".contains(byte)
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
    /// The encoding that is being turned into UTF-8, if any.
    pub(super) encoding: Option<&'static str>,
    /// Whether a quoted cell may hold line breaks, as it may in a delimited table alone.
    pub(super) has_quotes: bool,
}

impl Lines {
    /// The lines of a file in UTF-8, or in what its byte-order mark or else `encoding` says.
    pub(super) fn decode(
        input: Input,
        encoding: Option<&str>,
        skipped: &[u64],
    ) -> Result<Self, Error> {
        let find = |name: &str| {
            let allowed = "a name such as windows-1252, shift_jis or utf-16le";
            Encoding::for_label_no_replacement(name.as_bytes())
                .ok_or_else(|| Error::argument("the encoding", allowed, name))
        };
        let given = encoding.map(find).transpose()?;
        let encoding = Encoding::for_bom(&input.head).map(|mark| mark.0).or(given);
        if encoding.is_none_or(Encoding::is_ascii_compatible) && input.head.contains(&0) {
            let reason = "the file is binary, or UTF-16 with no byte-order mark";
            return Err(Error::malformed(reason)
                .at_line(1)
                .hint([Setting::Encoding], "if it is text, such as utf-16le"));
        }
        let encoding = encoding.filter(|&encoding| encoding != encoding_rs::UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true);
        Ok(Self {
            encoding: encoding.map(Encoding::name),
            ..Self::new(Box::new(decoder.build(input.reader)), skipped)
        })
    }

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
            encoding: None,
            has_quotes: false,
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
                at.offset -= self.fill()?;
                continue;
            };
            let line = self.line(&span);
            // Comments are not counted, until there are so many that they may be rows.
            let is_early = spans.len() < 100 * LINES && at.offset - self.at.offset < 16 * BYTES;
            if !(line.is_blank() || line.is_marked() && is_early) {
                lines += 1;
                bytes += line.text.len();
                long_lines += usize::from(bytes > BYTES);
            } else if !is_early {
                continue;
            }
            spans.push(span);
        }
        Ok(spans.iter().map(|span| self.line(span)).collect())
    }

    /// The next line, if there is one and it passes a test.
    pub(super) fn next_if(
        &mut self,
        test: impl Fn(&Line<'_>) -> bool,
    ) -> Result<Option<Line<'_>>, Error> {
        loop {
            let mut at = self.at;
            match self.next_span(&mut at)? {
                Some(span) if test(&self.line(&span)) => {
                    self.at = at;
                    return Ok(Some(self.line(&span)));
                }
                None if !self.exhausted => _ = self.fill()?,
                _ => return Ok(None),
            }
        }
    }

    /// How many of the lines read so far, from this one on, were skipped as the user asked.
    pub(super) fn skipped_since(&self, first: u64) -> usize {
        let passed = first..self.at.number;
        self.skipped.iter().filter(|n| passed.contains(n)).count()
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
                None => _ = self.fill()?,
            }
        }
        account.skip("chosen line", self.skipped_since(first));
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
            let end = match self.has_quotes {
                true => end_past_quotes(rest, self.exhausted),
                false => memchr2(b'\n', b'\r', rest).map(|len| (len, 0)),
            };
            let (len, breaks, ending) = match end {
                Some((len, breaks)) => match &rest[len..] {
                    [b'\r'] if !self.exhausted => return Ok(None),
                    [b'\r', b'\n', ..] => (len, breaks, 2),
                    _ => (len, breaks, 1),
                },
                _ if self.exhausted && self.has_quotes && ends_in_open_quote(rest) => {
                    let error = Error::malformed("a quote is never closed: the file is cut short");
                    return Err(error.at_line(number));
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
                self.check_text(&rest[..len])
                    .map_err(|error| error.at_line(number))?;
                return Ok(Some((number, offset..offset + len)));
            }
        }
    }

    fn check_text(&self, text: &[u8]) -> Result<(), Error> {
        let is_sound = match self.encoding {
            None => std::str::from_utf8(text).is_ok(),
            // The decoder puts this character for whatever it cannot read.
            Some(_) => memmem::find(text, "\u{FFFD}".as_bytes()).is_none(),
        };
        if is_sound {
            return Ok(());
        }
        let reason = format!("the text is not {}", self.encoding.unwrap_or("UTF-8"));
        Err(Error::malformed(reason).hint(
            [Setting::Encoding],
            "to name its encoding, such as windows-1252",
        ))
    }

    /// Forgets the lines that have been read, and reads until the buffer is full, first making it
    /// larger if it already is. Gives the number of bytes forgotten.
    fn fill(&mut self) -> Result<usize, Error> {
        let used = std::mem::take(&mut self.at.offset);
        self.buffer.copy_within(used..self.filled, 0);
        self.filled -= used;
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
        Ok(used)
    }
}

/// The length of the line that starts `text` and the number of line breaks in its quoted cells, if
/// its end is in sight. `is_all` says that no more text will come.
fn end_past_quotes(text: &[u8], is_all: bool) -> Option<(usize, u64)> {
    let (mut at, mut breaks) = (0, 0);
    loop {
        at += memchr3(b'\n', b'\r', b'"', &text[at..])?;
        if text[at] != b'"' {
            return Some((at, breaks));
        }
        // A quote inside a cell, as in 5" disk, is an ordinary character.
        let before = text[..at].iter().rfind(|&&byte| byte != b' ');
        if before.is_some_and(|byte| !DELIMITERS.contains(byte)) {
            at += 1;
            continue;
        }
        let run = &text[at..text.len().min(at + limits::QUOTED_BYTES)];
        let cell = match closing_quote(run, b'"') {
            Some(len) if len < run.len() || is_all => &run[..len],
            _ if !is_all && run.len() < limits::QUOTED_BYTES => return None,
            _ => &run[..1],
        };
        let ends_cell = |next: &u8| DELIMITERS.contains(next) || b"\r\n".contains(next);
        // So is one that would swallow a row: a line with a delimiter and a number.
        let is_row = |line: &[u8]| {
            let cells = || line.split(|byte| DELIMITERS.contains(byte));
            cells().count() > 1 && cells().any(is_numeral)
        };
        if memchr2(b'\n', b'\r', cell).is_none() {
            at += cell.len();
        } else if text.get(at + cell.len()).is_none_or(ends_cell)
            && !cell.split(|byte| b"\r\n".contains(byte)).any(is_row)
        {
            let ending = if memchr(b'\n', cell).is_some() {
                b'\n'
            } else {
                b'\r'
            };
            breaks += memchr_iter(ending, cell).count() as u64;
            at += cell.len();
        } else {
            at += 1;
        }
    }
}

fn ends_in_open_quote(text: &[u8]) -> bool {
    let mut cells = text.rsplit(|byte| DELIMITERS.contains(byte));
    let is_open = |cell: &[u8]| matches!(cell, [b'"', rest @ ..] if !rest.contains(&b'"'));
    cells.next().is_some_and(is_open) && memchr_iter(b'"', text).count() % 2 == 1
}

fn is_numeral(cell: &[u8]) -> bool {
    fast_float2::parse::<f64, _>(cell.trim_ascii()).is_ok()
}

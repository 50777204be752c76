//! The header of an `.npy` array, and its elements.

use std::io::{self, Read};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use rp_core::Real;

use crate::read::number;
use crate::{Error, limits};

/// What the header says, checked.
#[derive(Clone, Debug)]
pub(in crate::read) struct Header {
    pub(in crate::read) shape: Vec<usize>,
    pub(in crate::read) column_major: bool,
    kind: TypeChar,
    big_endian: bool,
    pub(super) item_bytes: usize,
    /// The length of the header itself.
    pub(super) bytes: u64,
}

impl Header {
    /// Reads the header of an array that takes `total` bytes in all, if that is known.
    pub(in crate::read) fn read(reader: &mut dyn Read, total: Option<u64>) -> Result<Self, Error> {
        let raw = raw_header(reader)?;
        let parsed = NpyHeader::from_reader(&raw[..]).map_err(|_| damaged())?;
        let DType::Plain(element) = parsed.dtype() else {
            return Err(Error::malformed(
                "the array has named fields; save a plain 2-D array",
            ));
        };
        if element.uses_pickled_array() {
            return Err(Error::malformed(
                "the array holds pickled Python objects, which are never read; \
                 save it after .astype(float), or .astype(str) for labels",
            ));
        }
        let dimension = |&len: &u64| limits::check("a dimension of the array", len, u64::MAX);
        let header = Self {
            shape: parsed
                .shape()
                .iter()
                .map(dimension)
                .collect::<Result<_, _>>()?,
            column_major: parsed.order() == Order::Fortran,
            kind: element.type_char(),
            big_endian: element.endianness() == Endianness::Big,
            item_bytes: element
                .num_bytes()
                .filter(|&bytes| bytes > 0)
                .ok_or_else(damaged)?,
            bytes: raw.len() as u64,
        };
        if let Some(total) = total {
            header.check_size(total.saturating_sub(header.bytes))?;
        }
        Ok(header)
    }

    /// Compares the claim with the `held` bytes that follow the header.
    pub(super) fn check_size(&self, held: u64) -> Result<(), Error> {
        let claimed = self.len() as u128 * self.item_bytes as u128;
        if claimed == u128::from(held) {
            return Ok(());
        }
        let cause = if claimed > held.into() {
            "it is cut short"
        } else {
            TOO_LONG
        };
        Err(Error::malformed(format!(
            "the header claims shape {:?}, or {claimed} bytes, but the file holds {held}: {cause}",
            self.shape
        )))
    }

    /// The number of elements.
    pub(in crate::read) fn len(&self) -> usize {
        self.shape
            .iter()
            .fold(1, |product, &len| product.saturating_mul(len))
    }

    /// Whether `f32` is the natural type for the elements.
    pub(in crate::read) fn is_single(&self) -> bool {
        self.kind == TypeChar::Float && self.item_bytes <= 4
    }

    /// Appends the next `count` elements. Memory grows with the data, not with the claim.
    pub(in crate::read) fn read_numbers<T: Real>(
        &self,
        reader: &mut dyn Read,
        count: usize,
        out: &mut Vec<T>,
    ) -> Result<(), Error> {
        const BLOCK_BYTES: usize = 1 << 18;
        let step = BLOCK_BYTES / self.item_bytes;
        // Refuses other types, even where there are no elements.
        self.decode(&mut [], out)?;
        let mut block = vec![0; step.min(count) * self.item_bytes];
        for start in (0..count).step_by(step) {
            let items = step.min(count - start);
            let block = &mut block[..items * self.item_bytes];
            reader.read_exact(block).map_err(cut_short)?;
            limits::reserve(out, items)?;
            self.decode(block, out)?;
        }
        Ok(())
    }

    pub(super) fn decode<T: Real>(&self, bytes: &mut [u8], out: &mut Vec<T>) -> Result<(), Error> {
        if self.big_endian {
            bytes
                .chunks_exact_mut(self.item_bytes)
                .for_each(<[u8]>::reverse);
        }
        macro_rules! read {
            ($element:ty, $value:ident => $wide:expr) => {
                out.extend(bytes.as_chunks().0.iter().map(|&item| {
                    let $value = <$element>::from_le_bytes(item);
                    T::from_f64($wide)
                }))
            };
        }
        match (&self.kind, self.item_bytes) {
            (TypeChar::Float, 2) => read!(half::f16, x => x.to_f64()),
            (TypeChar::Float, 4) => read!(f32, x => x.into()),
            (TypeChar::Float, 8) => read!(f64, x => x),
            (TypeChar::Int, 1) => read!(i8, x => x.into()),
            (TypeChar::Int, 2) => read!(i16, x => x.into()),
            (TypeChar::Int, 4) => read!(i32, x => x.into()),
            (TypeChar::Int, 8) => read!(i64, x => x as f64),
            (TypeChar::Uint | TypeChar::Bool, 1) => read!(u8, x => x.into()),
            (TypeChar::Uint, 2) => read!(u16, x => x.into()),
            (TypeChar::Uint, 4) => read!(u32, x => x.into()),
            (TypeChar::Uint, 8) => read!(u64, x => x as f64),
            (kind, bytes) => {
                return Err(Error::malformed(format!(
                    "the array holds {bytes}-byte elements of type {kind:?}; \
                     only f16, f32, f64, integers and booleans are read"
                )));
            }
        }
        Ok(())
    }

    /// All the elements, strings or numbers, as text.
    pub(in crate::read) fn read_texts(&self, reader: &mut dyn Read) -> Result<Vec<String>, Error> {
        fn texts<T: Real>(header: &Header, reader: &mut dyn Read) -> Result<Vec<String>, Error> {
            let mut numbers = Vec::<T>::new();
            header.read_numbers(reader, header.len(), &mut numbers)?;
            expect_end(reader)?;
            Ok(numbers.iter().map(T::to_string).collect())
        }
        match self.kind {
            TypeChar::ByteStr | TypeChar::UnicodeStr => {
                let mut bytes = Vec::new();
                reader.read_to_end(&mut bytes).map_err(Error::io)?;
                self.check_size(bytes.len() as u64)?;
                bytes
                    .chunks_exact(self.item_bytes)
                    .map(|item| self.string(item))
                    .collect()
            }
            // An f64 would merge identifiers of 16 digits or more.
            TypeChar::Int | TypeChar::Uint if self.item_bytes == 8 => {
                let mut bytes = Vec::new();
                reader.read_to_end(&mut bytes).map_err(Error::io)?;
                self.check_size(bytes.len() as u64)?;
                let read = if self.big_endian {
                    u64::from_be_bytes
                } else {
                    u64::from_le_bytes
                };
                let text = |&item| match self.kind {
                    TypeChar::Int => (read(item) as i64).to_string(),
                    _ => read(item).to_string(),
                };
                Ok(bytes.as_chunks().0.iter().map(text).collect())
            }
            _ if self.is_single() => texts::<f32>(self, reader),
            _ => texts::<f64>(self, reader),
        }
    }

    fn string(&self, item: &[u8]) -> Result<String, Error> {
        let code = if self.big_endian {
            u32::from_be_bytes
        } else {
            u32::from_le_bytes
        };
        let character = |&unit| char::from_u32(code(unit)).unwrap_or(char::REPLACEMENT_CHARACTER);
        let padded: String = match self.kind {
            TypeChar::ByteStr => String::from_utf8(item.into())
                .map_err(|_| Error::malformed("the array's text is not UTF-8"))?,
            _ => item.as_chunks().0.iter().map(character).collect(),
        };
        Ok(padded.trim_end_matches('\0').into())
    }
}

const TOO_LONG: &str = "more follows the array, as when several are saved into one file";

/// Reads on to the end, which is also where a decoder verifies its checksum.
pub(in crate::read) fn expect_end(reader: &mut dyn Read) -> Result<(), Error> {
    match io::copy(&mut reader.take(1), &mut io::sink()).map_err(Error::io)? {
        0 => Ok(()),
        _ => Err(Error::malformed(TOO_LONG)),
    }
}

pub(super) fn cut_short(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            Error::malformed("the file is cut short: it holds less than its header claims")
        }
        _ => Error::io(error),
    }
}

fn damaged() -> Error {
    Error::malformed("the .npy header is damaged")
}

/// The header's bytes, if npyz can safely parse them: it would allocate any length claimed,
/// recurse on any nesting and overflow on a huge shape.
fn raw_header(reader: &mut dyn Read) -> Result<Vec<u8>, Error> {
    let mut raw = Vec::new();
    let mut extend = |raw: &mut Vec<u8>, count: usize| {
        let start = raw.len();
        raw.resize(start + count, 0);
        reader.read_exact(&mut raw[start..]).map_err(cut_short)
    };
    extend(&mut raw, 8)?;
    let length_bytes = if raw[6] == 1 { 2 } else { 4 };
    extend(&mut raw, length_bytes)?;
    let length = raw[8..]
        .iter()
        .rev()
        .fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    extend(
        &mut raw,
        limits::check("the .npy header's length", length, limits::NPY_HEADER_BYTES)?,
    )?;

    let text = &raw[8 + length_bytes..];
    if text.contains(&b'[') {
        return Err(Error::malformed(
            "the array has named fields; save a plain 2-D array",
        ));
    }
    let shape = text
        .iter()
        .position(|&byte| byte == b'(')
        .map_or(&[][..], |at| &text[at + 1..]);
    let shape = shape.split(|&byte| byte == b')').next().unwrap_or_default();
    let nesting = text.iter().filter(|byte| b"({".contains(byte)).count();
    if nesting > 2 || !shape.iter().all(|byte| b"0123456789, L".contains(byte)) {
        return Err(damaged());
    }
    let lengths = shape
        .split(|byte| !byte.is_ascii_digit())
        .filter_map(number::whole);
    let elements = lengths.fold(1, |product: u64, len| product.saturating_mul(len.max(1)));
    limits::check("the number of elements claimed", elements, 1 << 56)?;
    // Python 2 wrote an L after a long integer.
    for at in 8 + length_bytes + 1..raw.len() - 1 {
        if raw[at] == b'L' && raw[at - 1].is_ascii_digit() && b",) ".contains(&raw[at + 1]) {
            raw[at] = b' ';
        }
    }
    Ok(raw)
}
